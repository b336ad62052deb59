"""Train the network mostly on what it will read, and most on what is hard."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from seg.engine.first_pass import FirstPass
from seg.lexicon.trie import STRENGTH
from seg.model.labels import B, S
from seg.model.rows import BETWEEN_WINDOWS
from seg.runtime.networks import describing_steps
from seg.train.examples import UNLABELLED, Clauses, Examples

_STRONG = 12  # such a word's characters are that word more than three times in four


def false_friends(clauses: Clauses) -> np.ndarray:
    """Mark the rows where a strong word's characters stand, and the labels cut them apart."""
    marked = np.zeros(len(clauses.labels), bool)
    for index, part in enumerate(clauses.parts):
        if (cuts := part.cuts.get("default", part.cuts.get("pku"))) is None:
            continue
        for row, piece in clauses.drawn_pieces(index, None):
            matches, count = piece.matches, piece.matches.count
            firsts, lengths = matches.starts[:count], matches.lengths[:count]
            is_strong = (matches.values[:count] & STRENGTH >= _STRONG) & (firsts < piece.kept)
            word_of = np.cumsum(cuts[piece.steps.starts[: piece.steps.count]])
            is_cut_apart = word_of[firsts] != word_of[firsts + lengths - 1]
            marked[row + firsts[is_strong & is_cut_apart & (lengths <= 3)]] = True
    return marked


def having(sequences: np.ndarray, marked: np.ndarray) -> np.ndarray:
    """Return the sequences that have a marked row."""
    before = np.concatenate([[0], np.cumsum(marked, dtype=np.int32)])
    return sequences[before[sequences.sum(1)] > before[sequences[:, 0]]]


class Windows(Examples):
    """The windows round the first pass's doubts, and a share of the whole clauses."""

    def __init__(
        self,
        clauses: Clauses,
        firsts: Sequence[FirstPass],
        whole_share: float,
        hard: np.ndarray,
        hard_repeats: int,
    ) -> None:
        """Take each head's first pass. A window that has a `hard` row comes so many more times."""
        self._clauses, self._firsts, self._whole_share = clauses, firsts, whole_share
        self.ids, self.labels, self.features = clauses.ids, clauses.labels, clauses.features
        begins = np.isin(self.labels, (B, S, UNLABELLED))
        self._agreed = np.flatnonzero(np.append(begins.all(1), True)).astype(np.int32)
        self.hard, self.hard_repeats = hard, hard_repeats

    def draw(self, random: np.random.Generator | None = None) -> None:
        assert random is not None
        clauses, windows = self._clauses, []
        for index, part in enumerate(clauses.parts):
            rows = self.labels[clauses.origins[index] : clauses.origins[index + 1]]
            heads = np.flatnonzero((rows != UNLABELLED).any(0))
            head = int(heads[0] if random.random() < 0.5 else random.choice(heads))
            stages = describing_steps(clauses.symbols, self._firsts[head])
            read = [
                row + steps[(steps < piece.kept) & (run.breaks[: run.rows] != BETWEEN_WINDOWS)]
                for row, piece in clauses.drawn_pieces(index, random, stages)
                for run in [piece.cutting]
                for steps in [run.steps[: run.rows]]
            ]
            windows += [self._spans(np.concatenate(read))] * part.repeats
        found = np.concatenate(windows)
        whole = clauses.sequences[random.random(len(clauses.sequences)) < self._whole_share]
        self.sequences = np.concatenate(
            [found, whole, *[having(found, self.hard)] * self.hard_repeats]
        )

    def _spans(self, rows: np.ndarray) -> np.ndarray:
        """Where the first pass is wrong, widen a window to cuts that every standard has."""
        firsts, lasts = rows[np.diff(rows, prepend=-2) > 1], rows[np.diff(rows, append=2**40) > 1]
        firsts = self._agreed[np.searchsorted(self._agreed, firsts, "right") - 1]
        ends = self._agreed[np.searchsorted(self._agreed, lasts + 1)]
        return np.stack([firsts, ends - firsts], axis=1)[ends - firsts <= 64]
