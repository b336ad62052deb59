"""Read a dictionary file as people save it. The whole file is read before anything is used."""

from __future__ import annotations

import os
import re
import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import IO, Any

from seg.files import DictionaryWarning, InputError, StrPath, decode, split_lines, undecodable
from seg.lexicon import rows
from seg.lexicon.rows import BLANKS, Row
from seg.lexicon.user_words import MAX_WORDS, SHARED_COUNTS, word_problem
from seg.text.piece import MAX_WORD_LENGTH

Source = StrPath | IO[str] | IO[bytes] | Iterable[str] | Iterable[bytes]

MAX_FILE_SIZE = 500_000_000
_MAX_LINE_LENGTH = 10_000
_MAX_WARNINGS = 20
_SAMPLE_ROWS, _TITLE_ROWS = 200, 5
_USUAL_TAGS = {None, *rows.KNOWN_TAGS}
_COMMAS = ",;，；|"
# Nearly every row of a large file is of this kind, and needs no more thought.
_PLAIN_ROW = re.compile(
    f"([\u3400-\u9fff]{{1,{MAX_WORD_LENGTH}}})(?:[ \t]([1-9][0-9]{{0,17}}))?(?:[ \t]([a-z]+))?"
)


@dataclass
class Table:
    """Rows as columns. A count of 0 deletes the word; None means that it was not counted."""

    words: list[str] = field(default_factory=list)
    counts: list[int | None] = field(default_factory=list)
    tags: list[str | None] = field(default_factory=list)


def read_dictionary(source: Source, encoding: str = "utf-8") -> Table:
    name, lines = source_lines(source, encoding)
    delimiter, columns, first = _layout(name, lines)
    titles = [] if first else _titles(name, lines, delimiter)
    notes = [(n, f"{lines[n - 1].strip(BLANKS)!r} is skipped as a title") for n in titles]
    first = max(titles, default=first)
    table, doubts = Table(), {}
    shared_tags: dict[str | None, str | None] = {}
    shared_count = lru_cache(SHARED_COUNTS)(int)
    plain_row = _PLAIN_ROW.fullmatch if columns is None else lambda _: None
    for number, line in enumerate(islice(lines, first, None), first + 1):
        if plain := plain_row(line):
            word, digits, tag = plain.groups()
            count = shared_count(digits) if digits else None
        else:
            row = _read_row(name, number, line, delimiter, columns)
            word, count, tag = row[:3]
            if not word:
                continue
            if row.doubt:
                doubts[len(table.words)] = number, row
            elif row.unreadable:
                notes.append(
                    (number, f"{row.unreadable!r} is not a count or a tag; {word!r} is kept")
                )
        table.words.append(word)
        table.counts.append(count)
        table.tags.append(shared_tags.setdefault(tag, tag))
    notes += _settle(table, doubts, lines)
    for number, note in sorted(notes)[:_MAX_WARNINGS]:
        warnings.warn(f"{name}, line {number}: {note}", DictionaryWarning, stacklevel=3)
    if (more := len(notes) - _MAX_WARNINGS) > 0:
        warnings.warn(f"{name}: {more} more lines like those", DictionaryWarning, stacklevel=3)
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
        lines = split_lines(text) if text.count("\n") <= MAX_WORDS else None
    elif isinstance(source, Iterable) and not isinstance(source, bytes | bytearray):
        lines = []
        for number, line in enumerate(islice(source, MAX_WORDS + 1), 1):
            if not isinstance(line, str | bytes):
                raise TypeError(f"{name}, line {number}: expected str, not {type(line).__name__}")
            lines.append(line if isinstance(line, str) else decode(line, name, encoding, number))
    else:
        raise TypeError(f"expected a path, a file or lines, not {type(source).__name__}")
    if lines is None or len(lines) > MAX_WORDS:
        raise InputError(f"{name}, line {MAX_WORDS + 1}: the limit is {MAX_WORDS:,} lines")
    return name, lines


def _layout(name: str, lines: list[str]) -> tuple[str | None, dict[str, int] | None, int]:
    """Return the table's delimiter, its header's columns, and the index of the first row."""
    filled = (row for row in enumerate(lines) if row[1].strip(BLANKS + _COMMAS))
    sample = [
        (i, line[:_MAX_LINE_LENGTH].strip(BLANKS)) for i, line in islice(filled, _SAMPLE_ROWS)
    ]
    for index, line in sample[:_TITLE_ROWS]:
        for delimiter in ("\t", *_COMMAS):
            fields = rows.split_fields(lines[index][:_MAX_LINE_LENGTH], delimiter)
            if columns := rows.header_columns(fields):
                return delimiter, columns, index + 1
        if rows.header_columns(line.split()):
            return None, None, index + 1
        if re.search(r"[\s,;]\d+($|[\s,;][a-z]*$)", line):  # a row, so there is no header
            break
    for delimiter in _COMMAS:
        split = [(i, rows.split_fields(text, delimiter)) for i, text in sample if "\t" not in text]
        split = [(index, fields) for index, fields in split if len(fields) > 1]
        if 2 * sum(rows.is_table_row(fields) for _, fields in split) > len(sample):
            return delimiter, None, 0
        if delimiter == "," and len(split) == len(sample) > 0 and all(len(f) > 2 for _, f in split):
            raise InputError(
                f"{name}, line {split[0][0] + 1}: cannot tell which field is the word; put one "
                "word on each line, or add a header such as word,count,tag"
            )
    tabbed = 2 * sum("\t" in line for _, line in sample) > len(sample)
    return "\t" if tabbed else None, None, 0


def _titles(name: str, lines: list[str], delimiter: str | None) -> list[int]:
    """Return the numbers of uncounted lines that stand apart, above rows that all have counts."""
    filled = (row for row in enumerate(lines, 1) if row[1].strip(BLANKS + _COMMAS))
    sample = [(n, _read_row(name, n, line, delimiter, None)) for n, line in islice(filled, 20)]
    counted = [n for n, row in sample if row.word and row.number is not None and not row.doubt]
    others = [(n, row) for n, row in sample if row.word and n not in counted]
    if not others or len(others) > 3 or len(counted) < 3 or others[-1][0] > counted[0]:
        return []
    last, row = others[-1]
    is_header = rows.is_column_name(row.word) and (row.unreadable or row.tag not in _USUAL_TAGS)
    return [n for n, _ in others] if is_header or last + 1 < counted[0] else []


def _read_row(
    name: str, number: int, line: str, delimiter: str | None, columns: dict[str, int] | None
) -> Row:
    if "\0" in line:
        raise InputError(
            f"{name}, line {number}: holds a NUL byte; if it is UTF-16, say so (utf-16)"
        )
    if len(line) > _MAX_LINE_LENGTH:
        raise InputError(f"{name}, line {number}: {word_problem(line)}")
    text = line.strip(BLANKS)
    if text.startswith(("# ", "```")) or not text:
        return Row("")
    mark = delimiter if delimiter and delimiter in line else "\t" if "\t" in text else None
    if mark is None and " " not in text and not text[0].isdigit():
        # A row of a table, pasted into a plain list.
        mark = next((c for c in ",，" if c in text and rows.is_table_row(text.split(c))), None)
    if mark or (delimiter and text[0] == '"'):
        row = rows.table_row(rows.split_fields(line, mark or "\t"), columns if mark else None)
        row = row._replace(number=row.number or None)
    else:
        row = rows.spaced_row(text)
        if row.doubt and (delimiter or "\t" in line):  # in a table, a space parts nothing
            row = Row(text)
    if problem := word_problem(text if row.doubt else row.word):
        raise InputError(f"{name}, line {number}: {problem}")
    return row._replace(word=" ".join(row.word.split()))


def _settle(
    table: Table, doubts: dict[int, tuple[int, Row]], lines: list[str]
) -> list[tuple[int, str]]:
    """Read rows such as "iPhone 15" as the file's other rows suggest; say so unless all agree."""
    if not doubts:
        return []
    kinds = Counter(row.doubt for _, row in doubts.values())
    clear = len(table.words) - len(doubts)
    counted = sum(n is not None and i not in doubts for i, n in enumerate(table.counts))
    tagged = sum(tag is not None and i not in doubts for i, tag in enumerate(table.tags))
    notes = []
    for index, (number, row) in doubts.items():
        alike = tagged if row.doubt == rows.TAG_AFTER else counted
        if row.doubt == rows.COUNT_BEFORE:
            is_phrase = 2 * kinds[row.doubt] <= len(table.words)
            certain = not is_phrase and kinds[row.doubt] > 1
        elif row.doubt == rows.BAD_COUNT:
            is_phrase, certain = 2 * alike <= clear, False
        else:
            is_phrase = alike == 0 < clear
            certain = alike == clear > 0 or (not clear and kinds[row.doubt] > 2)
        text = lines[number - 1].strip(BLANKS)
        if is_phrase:
            table.words[index], table.counts[index], table.tags[index] = text, None, None
        if not certain:
            other = row.word if is_phrase else text
            notes.append((
                number,
                f"{text!r} is read as the word {table.words[index]!r}, but could mean {other!r}; "
                "put a tab after the word to settle it",
            ))  # fmt: skip
    return notes
