"""The labels that a CRF gives: where a step lies in a word, or in an entity of some type."""

import numpy as np

B, M, E, S = range(4)  # the beginning, a middle, the end, or a step alone
POSITIONS = 4


def legal_moves(labels: int) -> np.ndarray:
    """Return (from, to) booleans. Label 4t + p is position p in type t; one more means no type."""
    types, positions = np.divmod(np.arange(labels), POSITIONS)
    positions[labels // POSITIONS * POSITIONS :] = S
    ends, begins = positions >= E, (positions == B) | (positions == S)
    return np.where(ends[:, None], begins, ~begins & (types[:, None] == types))
