"""Grapheme clusters (Unicode's UAX #29) as a state machine that a kernel can run."""

from functools import cache
from itertools import product

import numpy as np

from seg.native.struct import Int32s

# Later patterns override earlier ones. Class 0 is every other character.
PATTERNS = {
    "other": "",
    "cr": r"\r",
    "lf": r"\n",
    "control": r"\p{GCB=Control}",
    "extend": r"\p{GCB=Extend}",
    "conjunct_extend": r"\p{InCB=Extend}",
    "linker": r"[\p{InCB=Linker}&&\p{GCB=Extend}]",
    "letter_linker": r"[\p{InCB=Linker}--\p{GCB=Extend}]",
    "zwj": r"\p{GCB=ZWJ}",
    "spacing_mark": r"\p{GCB=SpacingMark}",
    "prepend": r"\p{GCB=Prepend}",
    "flag": r"\p{GCB=Regional_Indicator}",
    "picture": r"\p{Extended_Pictographic}",
    "consonant": r"\p{InCB=Consonant}",
    "l": r"\p{GCB=L}",
    "v": r"[\p{GCB=V}\p{GCB=LV}]",
    "lv": r"\p{GCB=LV}",
    "t": r"\p{GCB=T}",
    "lvt": r"\p{GCB=LVT}",
}
_CLASSES = list(PATTERNS)
_STATES = ["control", "picture_zwj", "picture_linked", "picture_linked_zwj"]
_STATES += [c for c in _CLASSES if c != "control"]
_ROW = 32
PLAIN = _STATES.index("other") * _ROW  # the state in which a character of class 0 changes nothing
_EXTENDS = ("extend", "conjunct_extend", "linker")
_FOLLOWERS = {
    "l": ("l", "v", "lv", "lvt"),
    "v": ("v", "t"),
    "lv": ("v", "t"),
    "t": ("t",),
    "lvt": ("t",),
    "flag": ("flag",),
    "picture_zwj": ("picture",),
    "linker": ("consonant",),
    "picture_linked": ("consonant",),
    "picture_linked_zwj": ("consonant", "picture"),
}


def _joins(state: str, following: str) -> bool:
    if {state, following} & {"cr", "lf", "control"}:
        return (state, following) == ("cr", "lf")
    always = (*_EXTENDS, "zwj", "spacing_mark")
    return state == "prepend" or following in (*always, *_FOLLOWERS.get(state, ()))


def _next_state(state: str, following: str) -> str:
    """A linker need not follow a consonant: where Unicode versions differ, this joins more."""
    in_picture = state in ("picture", "picture_linked")
    if in_picture and following == "zwj":
        return "picture_zwj" if state == "picture" else "picture_linked_zwj"
    if following in ("linker", "letter_linker"):
        return "picture_linked" if in_picture and following == "linker" else "linker"
    if "link" in state and following in ("conjunct_extend", "zwj"):
        return state if in_picture else "linker"
    if in_picture and following in _EXTENDS:
        return "picture"
    return "other" if state == following == "flag" else following


@cache
def state_machine() -> Int32s:
    """Return `moves`: moves[state + class] is 2 * next state + (1 if it joins). Start at 0."""
    moves = np.zeros(len(_STATES) * _ROW, np.int32)
    for (row, state), (column, following) in product(enumerate(_STATES), enumerate(_CLASSES)):
        next_row = _STATES.index(_next_state(state, following)) * _ROW
        moves[row * _ROW + column] = 2 * next_row + _joins(state, following)
    return moves
