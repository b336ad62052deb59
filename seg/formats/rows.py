"""The lines of a word table, and what is read from one."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from seg.formats.cells import BLANKS

LONGEST_LINE = 10_000
TITLE_LINES = 6  # how far down a header may stand
_LINES_IN_A_CELL = 50
_FILLER = BLANKS + ",;，；|"
_RULE = re.compile(r"[:|+\s]*[-=]{3}[-=:|+\s]*")

Line = tuple[int, str]  # its number, and its text


class Row(NamedTuple):
    word: str
    number: int | float | None = None
    tag: str | None = None
    cuts: tuple[int, ...] | None = None
    note: str = ""  # what the user should be told


class Unreadable(Exception):
    """Takes a line's number, and the cause."""


def is_blank(text: str) -> bool:
    """Say whether it is empty, a comment, a rule, or a row of empty cells."""
    text = text.strip(BLANKS)
    if len(text) < 2:
        return not text
    return not text.strip(_FILLER) or text.startswith(("# ", "```")) or bool(_RULE.fullmatch(text))


def split_cells(text: str, delimiter: str) -> list[str]:
    parts = text.split(delimiter)
    if '"' in text:
        try:
            parts = next(
                csv.reader([text], delimiter=delimiter, skipinitialspace=True, strict=True)
            )
        except csv.Error:  # the quotation mark is part of a word
            pass
    return [part.strip(BLANKS) for part in parts]


def whole_rows(lines: Sequence[str], delimiter: str) -> Iterator[Line]:
    """Number the lines, and join those that a quoted cell runs over."""
    mark, inside = re.escape(delimiter), '(?:[^"]|"")*+'
    opens, closes = re.compile(f'(?:^|{mark}) *"{inside}$'), re.compile(f'{inside}" *(?:{mark}|$)')
    numbered = enumerate(lines, 1)
    for number, text in numbered:
        if '"' in text and text.count('"') % 2 and len(text) < LONGEST_LINE and opens.search(text):
            later = lines[number : number + _LINES_IN_A_CELL]
            end = next((n for n, line in enumerate(later, 1) if line.count('"') % 2), 0)
            if end and closes.match(later[end - 1]):
                text = " ".join([text, *(line for _, line in islice(numbered, end))])
        yield number, text
