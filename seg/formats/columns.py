"""Word tables with a delimiter: find it, and what each column is, from the whole file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from seg.formats import cells
from seg.formats.cells import NUMBER, TAG, WORD, is_number, most, repeats
from seg.formats.rows import TITLE_LINES, Line, Row, Unreadable, split_cells
from seg.support.han import has_han

# Words may hold the later ones, so those part columns only if every other column is explained.
_LIKELY, _POSSIBLE = ",;|", "，；、/:："
DELIMITERS = "\t;；|,，、/:："
Column = Sequence[str]


@dataclass
class Columns:
    delimiter: str
    places: dict[str, int] = field(default_factory=dict)  # by role
    header: list[str] | None = None
    first_line: int = 1  # a title and the header lie above it
    decimal_mark: str = "."
    note: tuple[int, str] | None = None

    def read(self, text: str) -> Row:
        row = split_cells(text, self.delimiter)
        if row == self.header:  # as in files joined end to end
            return Row("")
        word, figure, tag = (
            row[self.places[role]] if self.places.get(role, len(row)) < len(row) else ""
            for role in (WORD, NUMBER, TAG)
        )
        number = cells.read_number(figure, self.decimal_mark)
        note = f"{figure!r} is not a number; {word!r} is kept" if figure and number is None else ""
        if not word and any(map(has_han, row)):
            note = "it has nothing in the column of words, and is skipped"
        cuts = next(filter(None, (cells.cuts_in(word, c) for c in row if len(c) > len(word))), None)
        return Row(word, number, cells.known_tag(tag) or tag or None, cuts, note)


def header_places(row: list[str], below: Sequence[list[str]]) -> dict[str, int] | None:
    """Return the columns that a row names, if the rows below bear it out."""
    named = [(found, place) for place, c in enumerate(row) if (found := cells.role_named(c))]
    places = {role: place for (role, _), place in sorted(named, reverse=True)}
    if WORD not in places or len(row) < 2 or (below and not most(below, lambda r: len(r) > 1)):
        return None
    if NUMBER in places and (filled := [r for r in below if any(r[places[NUMBER] :][:1])]):
        return places if most(filled, lambda r: any(map(is_number, r))) else None
    # A lone name such as 名称 may be a word, with its count or tag beside it.
    is_data = any(is_number(cell) or cells.known_tag(cell) for cell in row)
    return None if is_data and len(places) == 1 else places


def find_columns(delimiter: str, lines: Sequence[Line], are_counts: bool) -> Columns | None:
    """Return None if the delimiter does not part these lines into columns."""
    columns, rows = Columns(delimiter), [split_cells(text, delimiter) for _, text in lines]
    for index, row in enumerate(rows[:TITLE_LINES]):
        if len(row) > 1 and is_number(row[-1]) and has_han(row[0]) and len(row[0]) < 8:
            break  # a row of data, so no header can follow
        if places := header_places(row, rows[index + 1 :]):
            columns = Columns(delimiter, places, row, lines[index][0] + 1)
            lines, rows = lines[index + 1 :], rows[index + 1 :]
            break
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not columns.header and 2 * widths.total() <= len(rows):
        return None
    width = max(len(columns.header or ()), *(n for n, k in widths.items() if 10 * k > len(rows)), 2)
    table = [(row + [""] * width)[:width] for row in rows if len(row) > 1]
    line = next((n for (n, _), row in zip(lines, rows, strict=True) if len(row) > 1), 1)
    if table and not _assign(columns, list(zip(*table, strict=True)), line, are_counts):
        return None
    if NUMBER in columns.places:
        numbers = [row[columns.places[NUMBER]] for row in table]
        columns.decimal_mark = cells.decimal_mark(numbers, are_counts)
    return columns


def wordiness(column: Column) -> tuple[bool, bool]:
    """The column of words is the first that ranks highest by this."""
    return most(column, has_han), not repeats(column)


def _assign(columns: Columns, table: Sequence[Column], line: int, are_counts: bool) -> bool:
    """Give the columns their roles. Say False if the delimiter is rather a part of the words."""
    places, delimiter = columns.places, columns.delimiter
    filled = {p: kept for p, column in enumerate(table) if (kept := [c for c in column if c])}
    numeric = [p for p in filled if 2 * sum(map(is_number, filled[p])) >= len(filled[p])]
    indices = [p for p in filled if cells.is_index(filled[p])]
    tags = [p for p in filled if most(filled[p], cells.known_tag)]
    texts = [p for p in filled if p not in (*numeric, *indices, *tags)]
    if not filled or (delimiter in _POSSIBLE and not any(wordiness(filled[p])[0] for p in texts)):
        return bool(columns.header)
    word = places.setdefault(WORD, max(texts or filled, key=lambda p: wordiness(filled[p])))
    if columns.header:
        if not are_counts and (figures := [p for p in numeric if p > word]):
            places.setdefault(NUMBER, figures[0])
        return True
    if len(filled) == 1 and most(filled[word], re.compile("'.+'").fullmatch):
        return False  # a list, copied from code
    if delimiter in ",，" and word + 1 in numeric:
        if most(filled[word], re.compile(r".*\s\d{1,3}").fullmatch):  # as in 词 1,200 and 词 11,2
            return False

    figures = [p for p in numeric if p > word or (p < word and p not in indices)]
    figures.sort(key=lambda p: (not are_counts and "".join(filled[p]).isdecimal(), p < word))
    others = [p for p in texts if p != word]
    splits = [p for p in others if any(map(cells.cuts_in, table[word], table[p]))]
    own_tags = [p for p in others if p > word and _are_tags(filled[p], p - 1 in figures)]
    for role, found in ((NUMBER, figures), (TAG, [p for p in tags if p != word] + own_tags)):
        places |= {role: found[0]} if found else {}

    # Any other text is notes, unless it looks as much like words as the words do.
    unexplained = [p for p in others if p not in (*splits, *own_tags)]
    rivals = [p for p in unexplained if wordiness(filled[p]) == wordiness(filled[word])]
    rivals = [p for p in rivals if not figures or p < figures[0]]
    if rivals and delimiter in _POSSIBLE and (len(rivals) == 1 or delimiter in "/:："):
        return False
    if rivals and not figures and (delimiter in _LIKELY + _POSSIBLE or rivals[1:]):
        raise Unreadable(line, "cannot tell which field is the word; put one word on each line, "
                         "or add a header such as word,count,tag")  # fmt: skip
    if rivals or (unexplained and delimiter in _POSSIBLE):
        columns.note = line, left_out(filled[word][0], filled[(rivals or unexplained)[0]][0])
    return True


def left_out(word: str, other: str) -> str:
    return (
        f"{word!r} is read as the word, and the column of {other!r} is left out; "
        "add a header such as word,count,tag to settle it"
    )


def _are_tags(column: Column, after_number: bool) -> bool:
    if most(column, cells.read_tag):
        return after_number or repeats(column) or most(column, lambda c: c.isupper() or len(c) < 5)
    return after_number and repeats(column) and max(map(len, column)) <= 4
