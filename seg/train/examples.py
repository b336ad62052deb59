"""The arrays that a network trains on: rows, and the sequences that batches are made of."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from seg.model.labels import B, E, M, S
from seg.model.symbols import Symbols
from seg.runtime.networks import Stages, describing_steps
from seg.train.parts import Part, Reader
from seg.workspace.piece import FEATURES, Piece, Run

UNLABELLED = 255
_LONGEST_CLAUSE = 64  # steps; longer ones are split between words


class Examples:
    ids: list[np.ndarray]  # for each lookup, (rows)
    features: np.ndarray  # (rows, FEATURES), for a network that reads them
    labels: np.ndarray  # (rows, heads), or UNLABELLED
    sequences: np.ndarray  # (sequences, 2) first row and length

    def draw(self, random: np.random.Generator | None = None) -> None:
        """Get ready for an epoch. With `random`, as training sees the text."""

    def batches(self, rows: int, random: np.random.Generator | None = None) -> list[np.ndarray]:
        """Return (sequences, 2) arrays. In each, all are equally long, so need no padding."""
        spans = (
            self.sequences[random.permutation(len(self.sequences))] if random else self.sequences
        )
        spans = spans[np.argsort(spans[:, 1], kind="stable")]
        batches = []
        for group in np.split(spans, np.flatnonzero(np.diff(spans[:, 1])) + 1) * bool(len(spans)):
            batches += np.array_split(group, min(-(-group[:, 1].sum() // rows), len(group)))
        return [batches[i] for i in random.permutation(len(batches))] if random else batches

    def join(self, parts: Sequence[tuple[list[np.ndarray], np.ndarray, np.ndarray]]) -> None:
        """Take each part's ids, labels and sequences."""
        ids, labels, sequences = zip(*parts, strict=True)
        self.ids = [np.concatenate(column) for column in zip(*ids, strict=True)]
        self.labels = np.concatenate(labels)
        self.origins = np.cumsum([0, *map(len, labels)])  # each part's first row
        self.sequences = np.concatenate(
            [spans + [origin, 0] for spans, origin in zip(sequences, self.origins, strict=False)]
        )


def rows_of(run: Run, lookups: int, count: int) -> np.ndarray:
    """Return the run's first rows as (count, lookups + 1): the ids, then whether it is a break."""
    return np.column_stack([run.ids[: count * lookups].reshape(-1, lookups), run.breaks[:count]])


def columns_of(ids: np.ndarray) -> list[np.ndarray]:
    """Most ids fit 16 bits, which halves the memory."""
    return [c.astype(np.uint16 if c.max(initial=0) < 2**16 else np.int32) for c in ids.T]


def positions_of(is_first: np.ndarray) -> np.ndarray:
    """Return B, M, E or S for each row, given where spans begin."""
    return np.array([[M, E], [B, S]], np.uint8)[is_first * 1, np.roll(is_first, -1) * 1]


def sequences_between(is_break: np.ndarray, may_split: np.ndarray, longest: int) -> np.ndarray:
    starts, ends = np.flatnonzero(np.diff(np.r_[True, is_break, True])).reshape(-1, 2).T
    is_long = ends - starts > longest
    spans = []
    for start, end in zip(starts[is_long].tolist(), ends[is_long].tolist(), strict=True):
        while end - start > longest:
            cuts = np.flatnonzero(may_split[start + 1 : start + longest + 1])
            length = int(cuts[-1]) + 1 if len(cuts) else longest
            spans.append((start, length))
            start += length
        spans.append((start, end - start))
    short = np.stack([starts, ends - starts], axis=1)[~is_long]
    return np.concatenate([short, np.array(spans, np.int64).reshape(-1, 2)])


class Clauses(Examples):
    """For the network that cuts: a row is a step, and a head is a standard."""

    def __init__(
        self,
        reader: Reader,
        parts: Sequence[Part],
        symbols: Symbols,
        standards: Sequence[str],
        hiding: float = 0,
    ) -> None:
        """`hiding` is the share of dictionary matches that training does not see."""
        self.reader, self.parts, self.symbols, self.hiding = reader, parts, symbols, hiding
        self.join([self._read(part, standards) for part in parts])
        self.features = np.zeros((len(self.labels), FEATURES), np.uint8)
        self.character_ids = self.ids[symbols.character_reach]

    def _read(
        self, part: Part, standards: Sequence[str]
    ) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
        lookups = 2 * (self.symbols.character_reach + self.symbols.bigram_reach) + 1
        pieces = [
            (rows_of(piece.cutting, lookups, piece.kept), piece.steps.starts[: piece.kept].copy())
            for piece in self.reader.pieces(part, describing_steps(self.symbols))
        ]
        rows, starts = map(np.concatenate, zip(*pieces, strict=True))
        cuts = {standard: cuts[starts] == 1 for standard, cuts in part.cuts.items()}
        agreed = np.logical_and.reduce(list(cuts.values()))
        clauses = sequences_between(rows[:, -1] == 1, agreed, _LONGEST_CLAUSE)
        labels = np.full((len(rows), len(standards)), UNLABELLED, np.uint8)
        for column, standard in enumerate(standards):
            if standard in cuts:
                first = cuts[standard]
                first[clauses[:, 0]] = first[clauses.sum(1)] = True
                labels[:, column] = positions_of(first)
        return columns_of(rows[:, :-1]), labels, np.tile(clauses, (part.repeats, 1))

    def draw(self, random: np.random.Generator | None = None) -> None:
        for index in range(len(self.parts)):
            for _ in self.drawn_pieces(index, random):
                pass

    def drawn_pieces(
        self, index: int, random: np.random.Generator | None, then: Stages | None = None
    ) -> Iterator[tuple[int, Piece]]:
        """Draw one part's features. Yield each piece, with the row of its first step."""
        row = self.origins[index]
        for piece in self.reader.pieces(self.parts[index], then, random=random, hiding=self.hiding):
            features = piece.features[: piece.kept * FEATURES]
            self.features[row : row + piece.kept] = features.reshape(-1, FEATURES)
            yield row, piece
            row += piece.kept

    def open_gaps(self) -> np.ndarray:
        """Return the row after each gap inside a sequence."""
        firsts, lengths = self.sequences[:, 0] + 1, self.sequences[:, 1] - 1
        before = (np.cumsum(lengths) - lengths).astype(np.int32)
        gaps = np.repeat(firsts.astype(np.int32) - before, lengths)
        return gaps + np.arange(len(gaps), dtype=np.int32)
