"""Words that are given in advance, as spans: what a pattern matches, or text already cut."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from seg.native.kernel import helper
from seg.native.struct import Int32s, Int64s
from seg.workspace.gaps import BOUND, CUT, is_in_unit
from seg.workspace.piece import Piece, Text
from seg.workspace.stage import stage

SPAN_START, SPAN_END, SPAN_TAG, SPAN_SIZE = range(4)  # a row of `Text.spans`
NO_TAG = -1


@cache
def _address() -> re.Pattern[str]:
    url = r"(?<![a-z\d])(?:[a-z\d]++://|www\.)[-\w.~:/?#@!$&*+,;=%]*[\w/=~#-]"
    mail = r"(?<![-\w.%+])[-_.%+]*+([a-z\d][-\w.%+]*(?<=[a-z\d])@[a-z\d-]++\.[a-z\d.-]*[a-z\d])"
    return re.compile(f"({url})|{mail}", re.ASCII | re.IGNORECASE)


class Patterns:
    def __init__(self, tagged: Sequence[tuple[re.Pattern[str], int]], addresses: bool) -> None:
        self._tagged, self._addresses = tagged, addresses

    def spans(self, text: str, origin: int = 0) -> list[int]:
        """Return rows for `Text.spans`. Of two that overlap, the first wins, then the longer."""
        found = [
            (match.start(), -match.end(), order, tag)
            for order, (pattern, tag) in enumerate(self._tagged)
            for match in pattern.finditer(text)
        ]
        if self._addresses and ("@" in text or "://" in text or "w." in text or "W." in text):
            places = (match.span(match.lastindex or 0) for match in _address().finditer(text))
            found += [(start, -end, len(self._tagged), NO_TAG) for start, end in places]
        rows: list[int] = []
        done = 0
        for start, minus_end, _, tag in sorted(found):
            if done <= start < -minus_end:
                rows += origin + start, origin - minus_end, tag
                done = -minus_end
        return rows


@helper
def first_span_after(text: Text, offset: int) -> int:
    """Return the place in `text.spans` of the first that ends after the offset."""
    low, high = 0, len(text.spans) // SPAN_SIZE
    while low < high:
        middle = (low + high) >> 1
        if text.spans[middle * SPAN_SIZE + SPAN_END] <= offset:
            low = middle + 1
        else:
            high = middle
    return low * SPAN_SIZE


@stage(reads="text steps", updates="gaps")
def bind_spans(piece: Piece) -> None:
    """A span that begins or ends inside a Latin word or a number takes in the rest of it."""
    spans, starts, gaps = piece.text.spans, piece.steps.starts, piece.gaps
    at, gap, count = first_span_after(piece.text, starts[0]), 0, piece.steps.count
    while at < len(spans) and spans[at + SPAN_START] < starts[count]:
        while starts[gap] <= spans[at + SPAN_START]:
            gap += 1
        if gap and not is_in_unit(gaps[gap - 1]):  # at 0, it began in an earlier piece
            gaps[gap - 1] = CUT
        while gap < count and starts[gap] < spans[at + SPAN_END]:
            gaps[gap] = max(gaps[gap], BOUND)
            gap += 1
        if not is_in_unit(gaps[gap]):
            gaps[gap] = CUT
        at += SPAN_SIZE


@stage(reads="text steps", writes="boundaries")
def follow_spans(piece: Piece) -> None:
    """Take the spans for the words, which is how text that is already cut gets in."""
    spans, starts = piece.text.spans, piece.steps.starts
    at = first_span_after(piece.text, starts[0])
    for gap in range(piece.steps.count):
        while spans[at + SPAN_END] <= starts[gap]:
            at += SPAN_SIZE
        piece.boundaries[gap] = spans[at + SPAN_START] == starts[gap]
    piece.boundaries[piece.steps.count] = 1


def already_cut(codes: Int32s, cuts: Int64s) -> Text:
    """Take the offsets of all the boundaries, those at both ends included."""
    spans = np.stack([cuts[:-1], cuts[1:], np.full(len(cuts) - 1, NO_TAG)], axis=1)
    return Text(codes=codes, ends=cuts[-1:].astype(np.int64), spans=spans.astype(np.int64).ravel())
