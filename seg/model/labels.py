"""The labels that networks give: where a step lies in a word or an entity, and a word's tag."""

import numpy as np

B, M, E, S = range(4)  # the beginning, a middle, the end, or a step alone
POSITIONS = 4

# A tag's number is its place here. Models read those numbers, so new tags go at the end.
TAGS = tuple(
    "x eng m n v u d vn p nr a r ns c q t f j b l ad i ng s nz nt an y vg z k vd tg ag dg o h e "
    "uj ul uz ug uv ud".split()
)
MARK, LATIN, NUMBER = range(3)  # the tags of words with no Han character, which go by rule
ENTITY_TYPES = ("PER", "LOC", "ORG")


def legal_moves(labels: int) -> np.ndarray:
    """Return (from, to) booleans. Label 4t + p is position p in type t; one more means no type."""
    types, positions = np.divmod(np.arange(labels), POSITIONS)
    positions[labels // POSITIONS * POSITIONS :] = S
    ends, begins = positions >= E, (positions == B) | (positions == S)
    return np.where(ends[:, None], begins, ~begins & (types[:, None] == types))
