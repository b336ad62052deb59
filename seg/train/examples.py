"""Turn segmented sentences into the arrays that the network trains on.

Steps, ids and features come from the same kernels that cutting runs.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from seg.lexicon.matching import make_features, match
from seg.lexicon.trie import STRENGTH, Trie
from seg.lexicon.user_matches import screen
from seg.model.stored import MAX_CHARACTERS
from seg.model.symbols import Symbols, identify, make_symbols
from seg.native.struct import Bytes, Int32s
from seg.text.characters import decode, encode
from seg.text.piece import CUT, FEATURES, FREE, PAD, Piece, new_piece
from seg.text.units import EDGE, RARE_MARK, Rules, make_rules, scan
from seg.vocabulary import Vocabulary

PART_CHARACTERS = 50_000
UNLABELLED = 255
_LONGEST_CLAUSE = 64  # steps; longer ones are split between words
_SEPARATOR = "\n" * PAD  # so that no window reaches into another sentence


@dataclass
class Part:
    """Some sentences end to end, and for each standard a 1 at every offset where a word starts."""

    codes: Int32s
    cuts: dict[str, Bytes]
    source: str = ""
    tags: Bytes | None = None  # of the word that each character is in
    repeats: int = 1  # how often an epoch sees it
    # Gives each lexicon slot's strength as if this part had never been counted.
    strengths: Callable[[np.random.Generator], Bytes] | None = field(default=None, repr=False)

    def sentences(self, standard: str) -> list[list[str]]:
        text, cuts = decode(self.codes), np.flatnonzero(self.cuts.get(standard, ())).tolist()
        spaced = " ".join(text[start:end] for start, end in pairwise(cuts))
        return [line.split() for line in spaced.split("\n") if line.strip()]


def make_part(labellings: dict[str, Sequence[Sequence[str]]], source: str = "") -> Part:
    """Take the same sentences as each standard cuts them. The last one's spelling is kept."""
    cuts = {}
    for standard, sentences in labellings.items():
        words = [word for sentence in sentences for word in (*_SEPARATOR, *sentence)]
        words += _SEPARATOR
        ends = np.cumsum(np.fromiter(map(len, words), np.int64, len(words)))
        cuts[standard] = np.zeros(ends[-1] + 1, np.uint8)
        cuts[standard][ends] = cuts[standard][0] = 1
    if len({len(offsets) for offsets in cuts.values()}) > 1:
        raise ValueError(f"{source}: the standards' labels are not of the same text")
    return Part(encode("".join(words)), cuts, source)


def in_groups(
    sentences: Iterable[list[str]], characters: int = PART_CHARACTERS
) -> Iterator[list[list[str]]]:
    group, size = [], 0
    for sentence in sentences:
        group.append(sentence)
        size += sum(map(len, sentence))
        if size >= characters:
            yield group
            group, size = [], 0
    if group:
        yield group


class Reader:
    """Runs the text and lexicon kernels over parts."""

    def __init__(self, characters: Int32s, tries: Sequence[Trie], width: int = FEATURES) -> None:
        self.rules: Rules = make_rules(characters, units=True)
        self.tries = tries
        self.piece = new_piece(width)

    def pieces(self, part: Part, *, matching: bool = True) -> Iterator[Piece]:
        """Yield the piece after each scan. Only its first `kept` steps are new."""
        piece = self.piece
        piece.codes, piece.position, piece.end = part.codes, 0, len(part.codes)
        while piece.position < piece.end:
            scan(self.rules, piece)
            for trie in self.tries if matching else ():
                match(trie, piece)
                if trie.is_user:
                    screen(trie, piece)
            piece.kept = piece.steps
            edges = np.flatnonzero(piece.symbols[: piece.steps - PAD] == EDGE)
            if piece.starts[piece.steps] < piece.end and len(edges):
                piece.kept = edges[-1] + 1
            yield piece
            piece.position = piece.starts[piece.kept]

    def apply_units(self, part: Part, standard: str) -> int:
        """Make a standard's cuts obey the units; return how many that changed."""
        cuts, old = np.zeros_like(part.cuts[standard]), part.cuts[standard]
        for piece in self.pieces(part):
            make_features(self.rules, piece)
            starts, gaps = piece.starts[: piece.kept + 1], piece.gaps[: piece.kept + 1]
            cuts[starts] = np.where(gaps == FREE, old[starts], gaps == CUT)
        part.cuts[standard] = cuts
        return int(np.count_nonzero(cuts != old))


class Vocabularies(NamedTuple):
    characters: np.ndarray  # symbols
    bigrams: np.ndarray  # (bigrams, 2) character ids


NO_VOCABULARIES = Vocabularies(np.zeros(0, np.int32), np.zeros((0, 2), np.uint16))


def grow_vocabularies(
    known: Vocabularies, reader: Reader, parts: Sequence[Part], min_count: int, max_bigrams: int
) -> Vocabularies:
    """Append the parts' common characters and bigrams. Those already known keep their ids."""
    counts: Counter[str] = Counter({chr(EDGE): min_count, chr(RARE_MARK): min_count})
    for part in parts:
        symbols = [p.symbols[: p.kept].copy() for p in reader.pieces(part, matching=False)]
        distinct, times = np.unique(np.concatenate(symbols), return_counts=True)
        counts.update(dict(zip(map(chr, distinct.tolist()), times.tolist(), strict=True)))
    old = [*map(chr, known.characters.tolist())]
    added = _commonest(counts, old, min_count, MAX_CHARACTERS - len(old))
    characters = encode("".join(old + added))

    table = make_symbols(characters, known.bigrams)
    keys = []
    for part in parts:
        for piece in reader.pieces(part, matching=False):
            identify(table, piece)
            ids = piece.ids[PAD : PAD + piece.kept + 1].astype(np.uint32)
            keys.append(ids[:-1] << 16 | ids[1:])
    distinct, times = np.unique(np.concatenate(keys), return_counts=True)
    common = times >= min_count
    pairs = np.stack([distinct[common] >> 16, distinct[common] & 0xFFFF], axis=1)
    counts = Counter(dict(zip(_as_tokens(pairs), times[common].tolist(), strict=True)))
    old = _as_tokens(known.bigrams)
    added = _commonest(counts, old, min_count, max_bigrams)
    return Vocabularies(characters, encode("".join(old + added)).astype(np.uint16).reshape(-1, 2))


def _as_tokens(pairs: np.ndarray) -> list[str]:
    return [chr(first) + chr(second) for first, second in pairs.tolist()]


def _commonest(counts: Counter[str], known: list[str], min_count: int, limit: int) -> list[str]:
    for token in known:
        del counts[token]
    return Vocabulary(min_count, max_size=limit + 1, padding=None).fit_counts(counts).tokens[1:]


class Examples:
    """The steps of some parts as flat arrays, and the clauses that batches are made of."""

    def __init__(
        self, reader: Reader, parts: Sequence[Part], symbols: Symbols, standards: Sequence[str]
    ) -> None:
        self._reader, self._parts = reader, parts
        columns = [self._read(part, symbols, standards) for part in parts]
        ids, bigram_ids, tags, clauses = zip(*columns, strict=True)
        self.ids, self.bigram_ids = np.concatenate(ids), np.concatenate(bigram_ids)
        self.tags = np.concatenate(tags)  # (steps, standards) BMES, or UNLABELLED
        offsets = np.cumsum([0, *map(len, ids)])
        self.clauses = np.concatenate([  # (clauses, 2) first step and length
            np.tile(spans + np.array([offset, 0]), (part.repeats, 1))
            for part, spans, offset in zip(parts, clauses, offsets, strict=False)
        ])  # fmt: skip
        self.features = np.zeros((len(self.ids), FEATURES), np.uint8)

    def _read(self, part: Part, symbols: Symbols, standards: Sequence[str]) -> list[np.ndarray]:
        rows = []
        for piece in self._reader.pieces(part, matching=False):
            identify(symbols, piece)
            arrays = piece.ids[PAD:], piece.bigram_ids[PAD:], piece.starts, piece.symbols
            rows.append([array[: piece.kept].copy() for array in arrays])
        ids, bigram_ids, starts, step_symbols = map(np.concatenate, zip(*rows, strict=True))
        is_edge = step_symbols == EDGE
        cuts = {standard: cuts[starts] == 1 for standard, cuts in part.cuts.items()}
        clauses = _clauses(is_edge, np.logical_and.reduce(list(cuts.values())))
        tags = np.full((len(ids), len(standards)), UNLABELLED, np.uint8)
        for column, standard in enumerate(standards):
            if standard in cuts:
                first = cuts[standard]
                first[clauses[:, 0]] = first[clauses.sum(1)] = True
                tags[:, column] = np.array([[1, 2], [0, 3]])[first * 1, np.roll(first, -1) * 1]
        return [ids.astype(np.uint16), bigram_ids, tags, clauses]

    def draw_features(self, random: np.random.Generator | None = None, drop: float = 0) -> None:
        """Compute the features. With `random`, as training sees them: some matches hidden."""
        row = 0
        for part in self._parts:
            strengths = part.strengths(random) if random and part.strengths else None
            for piece in self._reader.pieces(part):
                values, count = piece.match_values[: piece.matches], piece.lexicon_matches
                if strengths is not None:
                    values[:count] = strengths[piece.match_slots[:count]]
                if random:
                    values[random.random(len(values), np.float32) < drop] &= ~STRENGTH
                make_features(self._reader.rules, piece)
                features = piece.features[: piece.kept * FEATURES]
                self.features[row : row + piece.kept] = features.reshape(-1, FEATURES)
                row += piece.kept

    def batches(self, steps: int, random: np.random.Generator | None = None) -> list[np.ndarray]:
        """Return (clauses, 2) arrays. A batch's clauses are equally long, so need no padding."""
        clauses = random.permutation(self.clauses) if random else self.clauses
        clauses = clauses[np.argsort(clauses[:, 1], kind="stable")]
        batches = []
        for group in np.split(clauses, np.flatnonzero(np.diff(clauses[:, 1])) + 1):
            batches += np.array_split(group, min(-(-group[:, 1].sum() // steps), len(group)))
        return [batches[i] for i in random.permutation(len(batches))] if random else batches


def _clauses(is_edge: np.ndarray, is_cut: np.ndarray) -> np.ndarray:
    starts, ends = np.flatnonzero(np.diff(is_edge)).reshape(-1, 2).T + 1
    is_long = ends - starts > _LONGEST_CLAUSE
    spans = []
    for start, end in zip(starts[is_long].tolist(), ends[is_long].tolist(), strict=True):
        while end - start > _LONGEST_CLAUSE:
            cuts = np.flatnonzero(is_cut[start + 1 : start + _LONGEST_CLAUSE + 1])
            length = int(cuts[-1]) + 1 if len(cuts) else _LONGEST_CLAUSE
            spans.append((start, length))
            start += length
        spans.append((start, end - start))
    short = np.stack([starts, ends - starts], axis=1)[~is_long]
    return np.concatenate([short, np.array(spans, np.int64).reshape(-1, 2)])
