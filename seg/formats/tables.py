"""The one reader of word tables: dictionaries, IDF tables and stop words, as people save them.

The whole file is read before anything is used. A row is stored only as it was understood; where it
could mean something else, a warning names its line.
"""

from __future__ import annotations

import math
import os
import re
import warnings
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import dropwhile, islice
from typing import IO, Any

from seg.formats.cells import BLANKS, NUMBER, WORD, is_number, is_total, most, role_named
from seg.formats.columns import DELIMITERS, Columns, find_columns
from seg.formats.limits import MAX_CUT, MAX_FILE_SIZE, MAX_ROWS, SHARED_COUNTS, word_problem
from seg.formats.rows import LONGEST_LINE, TITLE_LINES, Line, Row, Unreadable, is_blank, whole_rows
from seg.formats.spaced import Spaced, find_spacing
from seg.support.errors import DictionaryWarning, InputError
from seg.support.files import StrPath, decode, split_lines, undecodable
from seg.support.han import HAN_RANGES, has_han
from seg.workspace.piece import MAX_WORD_LENGTH

Source = StrPath | IO[str] | IO[bytes] | Iterable[str] | Iterable[bytes]

_MAX_WARNINGS = 20
_SAMPLED_ROWS = 1500
# Nearly every row of a large file is of this kind, and needs no more thought.
_PLAIN_WORD = f"([{HAN_RANGES}]{{1,{MAX_WORD_LENGTH}}})"
_PLAIN_ROWS = {
    "words": re.compile(_PLAIN_WORD + "()()"),
    " ": re.compile(_PLAIN_WORD + "(?: ([1-9][0-9]{0,17}))?(?: ([a-z]+))?"),
    **{mark: re.compile(_PLAIN_WORD + mark + "([1-9][0-9]{0,17})()") for mark in ",\t"},
}


@dataclass
class WordTable:
    """Rows as columns. A number is None where the row has none."""

    name: str
    words: list[str] = field(default_factory=list)
    numbers: list[Any] = field(default_factory=list)
    tags: list[str | None] = field(default_factory=list)
    cuts: dict[str, tuple[int, ...]] = field(default_factory=dict)  # of words to give in parts
    notes: list[tuple[int, str]] = field(default_factory=list)

    def warn(self) -> None:
        for number, note in sorted(self.notes)[:_MAX_WARNINGS]:
            warnings.warn(f"{self.name}, line {number}: {note}", DictionaryWarning, stacklevel=4)
        if (more := len(self.notes) - _MAX_WARNINGS) > 0:
            warnings.warn(f"{self.name}: {more} more lines like those", DictionaryWarning, 4)


def read_dictionary(source: Source, encoding: str = "utf-8") -> WordTable:
    """Its numbers are counts, of which 0 deletes the word."""
    table = _read(source, encoding, are_counts=True)
    table.warn()
    return table


def read_idf(source: Source, encoding: str = "utf-8") -> dict[str, float]:
    table = _read(source, encoding, are_counts=False)
    if not table.words:
        raise InputError(f"{table.name}, line 1: the IDF table is empty")
    table.warn()
    return dict(zip(table.words, map(float, table.numbers), strict=True))


def read_words(source: Source, encoding: str = "utf-8") -> list[str]:
    table = _read(source, encoding, are_counts=True)
    table.warn()
    return table.words


def _read(source: Source, encoding: str, are_counts: bool) -> WordTable:
    name, lines = source_lines(source, encoding)
    table = WordTable(name)
    try:
        layout = _find_layout(lines, are_counts)
        _fill(table, lines, layout, are_counts)
    except Unreadable as problem:
        raise InputError("{}, line {}: {}".format(name, *problem.args)) from None
    return table


def source_lines(source: Any, encoding: str) -> tuple[str, list[str]]:
    """Return the name and the lines of a path, an open file or an iterable of lines."""
    if isinstance(source, str | os.PathLike):
        with open(source, "rb") as file:
            return source_lines(file, encoding)
    name = str(getattr(source, "name", "<lines>"))
    if hasattr(source, "read"):
        try:
            content = source.read(MAX_FILE_SIZE + 1)
        except UnicodeDecodeError as error:
            raise undecodable(name, error) from None
        if len(content) > MAX_FILE_SIZE:
            raise InputError(f"{name}: larger than the limit of {MAX_FILE_SIZE:,} bytes")
        text = content if isinstance(content, str) else decode(content, name, encoding)
        lines = split_lines(text) if text.count("\n") <= MAX_ROWS else None
    elif isinstance(source, Iterable) and not isinstance(source, bytes | bytearray):
        lines = []
        for number, line in enumerate(islice(source, MAX_ROWS + 1), 1):
            if not isinstance(line, str | bytes):
                raise TypeError(f"{name}, line {number}: expected str, not {type(line).__name__}")
            lines.append(line if isinstance(line, str) else decode(line, name, encoding, number))
    else:
        raise TypeError(f"expected a path, a file or lines, not {type(source).__name__}")
    if lines is None or len(lines) > MAX_ROWS:
        raise InputError(f"{name}, line {MAX_ROWS + 1}: the limit is {MAX_ROWS:,} lines")
    return name, lines


def _sample(lines: list[str], head: Iterator[Line]) -> list[Line]:
    """The first rows and an even spread of the others speak for the file."""
    rows = list(islice(head, _SAMPLED_ROWS))
    later = range(rows[-1][0] if rows else 0, len(lines), len(lines) // _SAMPLED_ROWS + 1)
    rows += [(index + 1, lines[index]) for index in later] * (len(rows) == _SAMPLED_ROWS)
    return [(number, text[:LONGEST_LINE]) for number, text in rows if not is_blank(text)]


def _find_layout(lines: list[str], are_counts: bool) -> Columns | Spaced:
    sample = _sample(lines, enumerate(lines, 1))
    text = "\n".join(line for _, line in sample)
    if re.match(r"""\s*[\[{][\[{\s]*(["']).+\1\s*[,:\]]""", text[:LONGEST_LINE]):
        raise Unreadable(sample[0][0], "this is JSON or code; put one word on each line")
    for delimiter in filter(text.__contains__, DELIMITERS):
        rows = _sample(lines, whole_rows(lines, delimiter)) if '"' in text else sample
        if columns := find_columns(delimiter, rows, are_counts):
            return columns
    return find_spacing(sample, are_counts)


def _fill(table: WordTable, lines: list[str], layout: Columns | Spaced, are_counts: bool) -> None:
    rows: Iterator[Line] = enumerate(lines, 1)
    if isinstance(layout, Columns):
        rows = whole_rows(lines, layout.delimiter)
        is_usual = layout.places == {WORD: 0, NUMBER: 1}
        plain_row = _PLAIN_ROWS.get(layout.delimiter) if is_usual else None
    else:
        plain_row = _PLAIN_ROWS[" " if layout.is_plain else "words"]
    is_plain = plain_row.fullmatch if plain_row and are_counts else lambda _: None
    table.notes += filter(None, [layout.note])
    shared_count, shared_tags = lru_cache(SHARED_COUNTS)(int), dict[Any, Any]({"": None})
    value: float | None
    numbers = array("i")  # of the line that each word is on
    for number, line in dropwhile(lambda row: row[0] < layout.first_line, rows):
        if plain := is_plain(line):
            word, digits, tag = plain.groups()
            value = shared_count(digits) if digits else None
        else:
            word, value, tag, cuts, note = _read_row(number, line, layout, are_counts)
            table.notes += [(number, note)] * bool(note)
            if not word:
                continue
            if cuts or word in table.cuts:
                table.cuts[word] = cuts or ()
        numbers.append(number)
        table.words.append(word)
        table.numbers.append(value)
        table.tags.append(shared_tags.setdefault(tag, tag))
    table.cuts = {word: cuts for word, cuts in table.cuts.items() if cuts}
    for place in sorted(_margins(table, lines, numbers), reverse=True):
        del table.words[place], table.numbers[place], table.tags[place], numbers[place]
    if not are_counts and None in table.numbers:
        number = numbers[table.numbers.index(None)]
        raise Unreadable(number, f"{lines[number - 1][:40]!r} is not a word and its IDF")


def _read_row(number: int, line: str, layout: Columns | Spaced, are_counts: bool) -> Row:
    if "\0" in line:
        raise Unreadable(number, "holds a NUL byte; if it is UTF-16, say so (utf-16)")
    if len(line) > LONGEST_LINE:
        raise Unreadable(number, word_problem(line))
    # Counting the tokens of a text gives a row for the space too.
    if is_blank(line) or (not are_counts and line[0] in BLANKS and is_number(line.strip(BLANKS))):
        return Row("")
    if isinstance(layout, Spaced):
        row = layout.read(line)
    elif layout.delimiter in line:
        row = layout.read(line)
        row = row._replace(number=None) if are_counts and not row.number else row
    else:  # in a table, a space parts nothing unless the row is plainly in jieba's form
        row = Spaced(are_counts, is_quoted=True, counted=0.9).read(line)
        row = Row(line.strip(BLANKS)) if row.note else row
    word = " ".join(row.word.split())
    if problem := word_problem(word):
        raise Unreadable(number, problem)
    if row.cuts and row.cuts[-1] > MAX_CUT:
        raise Unreadable(number, f"a word can be split only in its first {MAX_CUT} characters")
    if are_counts and row.number is not None:
        if row.number < 0:
            return Row(word, None, row.tag, note=f"{row.number} is not a count; {word!r} is kept")
        row = row._replace(number=math.ceil(row.number))
    return row._replace(word=word)


def _margins(table: WordTable, lines: list[str], numbers: Sequence[int]) -> Iterator[int]:
    """Yield the places of the titles above counted rows, and of a total below them."""
    words, counts = table.words, table.numbers
    if len(words) > 2 and counts[-1] is not None and is_total(words[-1]):
        if counts[-1] >= max(filter(None, counts), default=0):
            yield len(words) - 1
    # A title stands apart or names columns, and is unlike the counted rows below it.
    top = min(len(words) - 3, TITLE_LINES)
    gaps = [place for place in range(1, top + 1) if numbers[place] > numbers[place - 1] + 1]
    is_heading = top > 0 and any(map(role_named, re.split(r"[\s,;]", lines[numbers[0] - 1])))
    first = gaps[0] if gaps else int(is_heading)
    below = range(first, min(len(words), _SAMPLED_ROWS))
    if not first or any(counts[place] is None for place in below):
        return
    is_tagged, is_han = most(below, table.tags.__getitem__), most(words[first:99], has_han)
    for place, number in enumerate(numbers[:first]):
        text, is_counted = lines[number - 1].strip(BLANKS), counts[place] is not None
        if is_counted and (has_han(text) or not is_han or (is_tagged and table.tags[place])):
            continue
        table.notes = [note for note in table.notes if note[0] != number]
        if re.search(r"[\s,;:：]", text) and (gaps or not is_counted):
            table.notes.append((number, f"{text!r} is skipped as a title"))
            yield place
        elif gaps:
            table.notes.append((number, f"{text!r} is read as a word, but could be a title"))
