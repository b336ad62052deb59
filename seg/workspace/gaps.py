"""What a gap between two steps allows. Gap `i` lies before step `i`."""

from seg.native.kernel import helper

LOOSE = 0  # the network chooses, but no user word can end here
FREE = 1  # the network chooses
LIKELY_CUT = 2  # the first pass chose; a user word may reopen the question
CUT = 3
LIKELY_JOIN = 4
JOIN = 5  # in a run of kana or marks: only a user word can part it
BOUND = 6  # in a user word that won or a pattern's match: search mode still finds words inside
GLUE = 7  # in a unit, which nothing parts
GAP_KINDS = 8


@helper
def is_open(gap: int) -> bool:
    return gap <= FREE


@helper
def is_cut(gap: int) -> bool:
    return gap >> 1 == CUT >> 1


@helper
def is_joined(gap: int) -> bool:
    return gap >= LIKELY_JOIN


@helper
def is_likely(gap: int) -> bool:
    return (gap == LIKELY_CUT) | (gap == LIKELY_JOIN)


@helper
def is_in_unit(gap: int) -> bool:
    """Say whether it lies inside a Latin word or a number."""
    return (gap == LOOSE) | (gap == GLUE)
