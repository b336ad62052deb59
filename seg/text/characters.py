"""One table that gives each code point its folded form, its kind and its grapheme class."""

import sys
from collections.abc import Iterator
from functools import cache

import numpy as np
import regex

from seg.native.kernel import helper
from seg.native.struct import Int32s, lazy_zeros
from seg.text import graphemes

OTHER, HAN, SCRIPT, CONNECTOR, DASH, LETTER, DIGIT, SPACE, STOP = range(9)
KINDS = 16
# Later patterns override earlier ones.
_KIND_PATTERNS = {
    SCRIPT: r"\p{L}",  # kana, Hangul, Thai and the like
    LETTER: r"[\p{Lu}\p{Ll}\p{Lt}]",
    HAN: r"[[\p{Han}--\p{So}]○]",  # the circle is a common way to write zero
    DIGIT: r"\p{Nd}",
    CONNECTOR: r"[+#&._%\-＋＃＆．＿％－]",
    DASH: r"[—―…]",
    SPACE: r"[\s\p{GCB=Control}\p{Cs}]",
    STOP: r"[，。！？；,!?;]",
}
SEPARATOR = sys.maxunicode + 1  # parts texts that share a piece; no text or word can hold it
_CODE_BITS = 21
_GRAPHEME_SHIFT = _CODE_BITS + 4
# Planes with characters in them. The table's other pages are never touched, so cost no memory.
_IDEOGRAPHS = (range(0x4E00, 0xA000), range(0x20000, 0x33480))
_SEARCHED = (range(0x4E00), range(0xA000, 0x20000), range(0xE0000, 0xE1000))


@helper
def folded(code: int, entry: int) -> int:
    return code ^ (entry & ((1 << _CODE_BITS) - 1))


@helper
def kind_of(entry: int) -> int:
    return (entry >> _CODE_BITS) & (KINDS - 1)


@helper
def grapheme_class(entry: int) -> int:
    return entry >> _GRAPHEME_SHIFT


def encode(text: str) -> Int32s:
    """Return the code points of any string, lone surrogates included."""
    return np.frombuffer(text.encode("utf-32", "surrogatepass"), np.int32, offset=4)


def decode(codes: Int32s) -> str:
    return codes.astype("<i4", copy=False).tobytes().decode("utf-32-le", "surrogatepass")


@cache
def character_table(sources: str = "", targets: str = "") -> Int32s:
    """Return the table in which each character of `sources` folds to its match in `targets`."""
    table = lazy_zeros(SEPARATOR + 1, np.int32)
    for codes in _IDEOGRAPHS:
        table[codes.start : codes.stop] = HAN << _CODE_BITS
    for codes, properties in zip(_SEARCHED, _properties(), strict=True):
        table[codes.start : codes.stop] = properties
    table[SEPARATOR] = table[0]
    table[encode(sources)] |= encode(sources) ^ encode(targets)
    return table


@cache
def _properties() -> list[Int32s]:
    planes = []
    for codes in _SEARCHED:
        text = decode(np.arange(codes.start, codes.stop, dtype=np.int32))
        kinds, classes = np.zeros((2, len(codes)), np.int32)
        for kind, pattern in _KIND_PATTERNS.items():
            for run in _runs(pattern, text):
                kinds[run] = kind
        for grapheme, pattern in enumerate(graphemes.PATTERNS.values()):
            for run in _runs(pattern, text):
                classes[run] = grapheme
        planes.append(kinds << _CODE_BITS | classes << _GRAPHEME_SHIFT)
    return planes


def _runs(pattern: str, text: str) -> Iterator[slice]:
    if pattern:
        for match in regex.finditer(f"{pattern}+", text, regex.VERSION1):
            yield slice(*match.span())
