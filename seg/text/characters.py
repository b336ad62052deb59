"""One table that gives each code point its folded form, its kind and its grapheme class."""

import sys
from functools import cache
from itertools import pairwise

import numpy as np

from seg.native.kernel import helper
from seg.native.struct import Int32s, lazy_zeros
from seg.support.files import PACKAGE

OTHER, HAN, SCRIPT, CONNECTOR, DASH, LETTER, DIGIT, SPACE, STOP = range(9)
KINDS = 16
SEPARATOR = sys.maxunicode + 1  # parts texts that share a piece; no text or word can hold it
# Rows of a first code point, and the kind and grapheme class that hold from there on. Shipping
# them keeps tokens the same whichever version of Unicode is installed.
PROPERTIES = PACKAGE / "text" / "characters.txt"
_FOLDS = SEPARATOR + 1  # the place in a table that says whether it folds anything
_CODE_BITS = 21
_GRAPHEME_SHIFT = _CODE_BITS + 4


@helper
def folded(code: int, entry: int) -> int:
    return code ^ (entry & ((1 << _CODE_BITS) - 1))


@helper
def kind_of(entry: int) -> int:
    return (entry >> _CODE_BITS) & (KINDS - 1)


@helper
def grapheme_class(entry: int) -> int:
    return entry >> _GRAPHEME_SHIFT


def folds(table: Int32s) -> bool:
    return bool(table[_FOLDS])


def encode(text: str) -> Int32s:
    """Return the code points of any string, lone surrogates included."""
    return np.array([text], f"U{len(text) + 1}").view(np.int32)[:-1]


def decode(codes: Int32s) -> str:
    return codes.astype("<i4", copy=False).tobytes().decode("utf-32-le", "surrogatepass")


@cache
def character_table(sources: str = "", targets: str = "") -> Int32s:
    """Return the table in which each character of `sources` folds to its match in `targets`."""
    table = lazy_zeros(_FOLDS + 1, np.int32)
    numbers = map(int, PROPERTIES.read_bytes().split())
    rows = list(zip(numbers, numbers, numbers, strict=True))
    for (start, kind, grapheme), (end, _, _) in pairwise(rows):
        if kind or grapheme:  # most pages are never touched, so cost no memory
            table[start:end] = kind << _CODE_BITS | grapheme << _GRAPHEME_SHIFT
    table[SEPARATOR], table[_FOLDS] = table[0], bool(sources)
    table[encode(sources)] |= encode(sources) ^ encode(targets)
    return table
