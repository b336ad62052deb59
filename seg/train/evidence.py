"""Learn each word's strength: how often its characters, where they occur, are that word.

While training, each part is shown strengths counted without it, or the network would learn that
the lexicon is never wrong and never lacks a word.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from seg.lexicon.lexicon import build_trie
from seg.lexicon.trie import STRENGTH, Trie, look_up
from seg.native.struct import Bytes
from seg.text.characters import decode
from seg.train.parts import Part, Reader
from seg.workspace.piece import MAX_WORD_LENGTH, Piece

_PRIOR_WEIGHT = 1.5  # occurrences
_MIN_CONSISTENCY = 0.5
_RARE = 30  # times that it is a word
_ADAPTING_AS_STRANGER = 0.15


class Evidence:
    """Counts, by slot, how often each word's characters occur and how often they are the word."""

    def __init__(self, trie: Trie, priors: dict[str, float], min_count: int) -> None:
        """Words without a prior count only once they have been words `min_count` times."""
        self.trie, self._min_count = trie, min_count
        self._reader = Reader(trie)
        self._priors = np.zeros(len(trie.slots), np.float32)  # 0 for words on no list
        self._priors[[look_up(trie, word) for word in priors]] = list(priors.values())

    def count(self, part: Part) -> np.ndarray:
        """Return (2, slots): the times that it is a word in `pku` or `default`, and all times."""
        labellings = [cuts for standard, cuts in part.cuts.items() if standard != "ud"]
        if not labellings:
            return np.zeros((2, len(self._priors)), np.int32)
        slots, starts, ends = np.hstack([
            _in_piece(piece, piece.matches.slots) for piece in self._reader.pieces(part)
        ])  # fmt: skip
        is_word = np.zeros(len(slots), bool)
        for cuts in labellings:
            word_of = np.cumsum(cuts, dtype=np.int32)
            is_word |= (cuts[starts] & cuts[ends] == 1) & (word_of[ends] - word_of[starts] == 1)
        counts = [np.bincount(s, minlength=len(self._priors)) for s in (slots[is_word], slots)]
        return np.array(counts, np.int32)

    def strengths(self, counts: np.ndarray, slots: np.ndarray | slice = slice(None)) -> Bytes:
        """Return 1 to STRENGTH, or 0 for a word that these counts would not admit."""
        (words, times), priors = counts, self._priors[slots]
        share = (words + _PRIOR_WEIGHT * np.where(priors, priors, 0.5)) / (times + _PRIOR_WEIGHT)
        admitted = (priors > 0) | ((words >= self._min_count) & (words >= _MIN_CONSISTENCY * times))
        return ((1 + np.rint(share * (STRENGTH - 1))) * admitted).astype(np.uint8)

    def hold_out(self, parts: list[Part], as_stranger: float, forgetting: float = 0) -> Bytes:
        """Give each part two views: without itself, or (`as_stranger` of the time) its source.

        The second is how the lexicon looks to text of a domain that it has never met.
        Either view lacks a share `forgetting` of the rare words, as new text has more unknown ones.
        Return the strengths with nothing left out.
        """
        by_source: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros((), np.int32))
        own = []
        for part in parts:
            counts = self.count(part)
            by_source[part.source] = by_source[part.source] + counts
            slots = np.flatnonzero(counts[1])
            own.append((slots, counts[:, slots]))
        total = np.sum(list(by_source.values()), axis=0)
        everything = self.strengths(total)
        strangers = {source: self.strengths(total - counts) for source, counts in by_source.items()}
        for part, (slots, counts) in zip(parts, own, strict=True):
            without = self.strengths(total[:, slots] - counts, slots)
            view = partial(_either, as_stranger, strangers[part.source], everything, slots, without)
            rare = slots[total[0, slots] < _RARE]
            part.strengths = partial(_forgetting, view, rare, forgetting) if forgetting else view
        return everything


def _either(
    share: float,
    stranger: Bytes,
    everything: Bytes,
    slots: np.ndarray,
    own: Bytes,
    random: np.random.Generator,
) -> Bytes:
    if random.random() < share:
        return stranger
    strengths = everything.copy()
    strengths[slots] = own
    return strengths


def _forgetting(
    view: Callable[[np.random.Generator], Bytes],
    rare: np.ndarray,
    share: float,
    random: np.random.Generator,
) -> Bytes:
    strengths = view(random).copy()
    strengths[rare[random.random(len(rare)) < share]] = 0
    return strengths


def learn_words(
    reader: Reader, parts: list[Part], held_out: Sequence[Part], folding: tuple[str, str]
) -> tuple[Reader, dict[str, int]]:
    """Fit the strengths to a user's corpus.

    Return a reader to train with, and the folded words whose strength is new or has changed.
    """
    fold = str.maketrans(*folding)
    known = dict(pair for part in (*parts, *held_out) for pair in _matches(reader, part, fold))
    found = {
        word.translate(fold)
        for part in parts
        for sentence in part.sentences("default")
        for word in sentence
        if 1 < len(word) <= MAX_WORD_LENGTH and word.isalpha() and not word.isascii()
    }
    words = sorted(found | known.keys())
    characters = reader.rules.characters
    priors = {word: max(strength - 1, 0.1) / (STRENGTH - 1) for word, strength in known.items()}
    evidence = Evidence(build_trie(characters, dict.fromkeys(words, (0, 0))), priors, min_count=1)
    strengths = evidence.hold_out(parts, _ADAPTING_AS_STRANGER)
    slots = [look_up(evidence.trie, word) for word in words]
    evidence.trie.slots[slots] |= strengths[slots]
    learned = zip(words, strengths[slots].tolist(), strict=True)
    changed = {word: strength for word, strength in learned if strength != known.get(word, 0)}
    return Reader(evidence.trie), changed


def _matches(reader: Reader, part: Part, fold: Mapping[int, int]) -> Iterator[tuple[str, int]]:
    text = decode(part.codes).translate(fold)
    for piece in reader.pieces(part):
        values, starts, ends = _in_piece(piece, piece.matches.values)
        rows = np.stack([starts, ends, values & STRENGTH], axis=1)[values & STRENGTH > 0]
        yield from ((text[start:end], strength) for start, end, strength in rows.tolist())


def _in_piece(piece: Piece, detail: np.ndarray) -> np.ndarray:
    """Return (3, matches): a detail of each match that is final, its start and its end."""
    count, offsets = piece.matches.count, piece.steps.starts
    first = piece.matches.starts[:count]
    ends = offsets[first + piece.matches.lengths[:count]]
    return np.stack([detail[:count], offsets[first], ends])[:, first < piece.kept]
