"""Cut one column of a CSV file, or one field of JSON Lines, and write the rows back."""

from __future__ import annotations

import csv
import io
import json
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from seg.cli.options import line_batches, shown_name
from seg.formats.cells import BLANKS, is_number
from seg.support.errors import InputError

_TITLE_ROWS = 10
_BATCH_ROWS = 1000
_FORMULA = re.compile(r"[\t\r]|\s*[-=+@＝＋－＠]")


def as_text_cell(cell: str) -> str:
    """A spreadsheet would run a cell that begins like a formula, unless a quote comes first."""
    return f"'{cell}" if _FORMULA.match(cell) and len(cell) > 1 and not is_number(cell) else cell


def add_table_options(parser: ArgumentParser) -> None:
    parser.set_defaults(quiet=False)
    one_of = parser.add_mutually_exclusive_group().add_argument
    one_of("--column", metavar="NAME", help="take the text from this column of a CSV file")
    one_of("--field", metavar="NAME", help="or from this field of JSON Lines")


def table_of(options: Namespace, new_name: str = "\0") -> Any:
    """Return None for plain text. `new_name` is that of the column or field to add, if any."""
    if options.column is None and options.field is None:
        return None
    return (JsonLines if options.column is None else CsvTable)(options, new_name)


def texts_of(options: Namespace) -> Iterator[str]:
    if table := table_of(options):
        return chain.from_iterable(map(table.texts, table.batches()))
    return chain.from_iterable(line_batches(options.files, options.encoding, options.quiet))


class CsvTable:
    """Every row goes out with as many cells as the header, and then the new one."""

    def __init__(self, options: Namespace, new_name: str) -> None:
        self._options, self._new_name = options, new_name
        self._header: list[str] = []
        self._delimiter, self._place = ",", 0
        csv.field_size_limit(2**31 - 1)

    def batches(self) -> Iterator[str | list[list[str]]]:
        for path in self._options.files or ["-"]:
            name, options = shown_name(path), self._options
            batches = line_batches([path], options.encoding, options.quiet, verbatim=True)
            lines = chain.from_iterable(batches)
            top = list(islice(lines, _TITLE_ROWS))
            # Excel reads a file as UTF-8 only if it begins with the mark.
            has_mark = any(line[:1] == "\ufeff" for line in top[:1]) or options.encoding != "utf-8"
            top[:1] = [line.removeprefix("\ufeff") for line in top[:1]]
            first, delimiter = self._find_header(name, top)
            is_spaced = 0 < top[first].count(f"{delimiter} ") == top[first].count(delimiter)
            reader = csv.reader(
                chain(top, lines), delimiter=delimiter, skipinitialspace=is_spaced, strict=True
            )
            try:
                *titles, header = islice(reader, first + 1)
                if not self._header:
                    self._start(name, header, delimiter)
                    yield "\ufeff" * has_mark + self._text([*titles, [*header, self._new_name]])
                elif header != self._header:
                    raise csv.Error("its columns are not those of the first file")
                yield from iter(lambda: list(islice(self._rows(reader), _BATCH_ROWS)), [])  # noqa: B023
            except csv.Error as error:
                raise InputError(f"{name}, line {reader.line_num}: {error}") from None

    def _find_header(self, name: str, top: list[str]) -> tuple[int, str]:
        """Return how many rows lie above it, and the delimiter that makes the most of it."""
        tables = {mark: list(csv.reader(top, delimiter=mark)) for mark in ",\t;|"}
        found = [
            (index, -len(row), mark)
            for mark, rows in tables.items()
            for index, row in enumerate(rows)
            if self._places(row)
        ]
        if not found:
            widest = max((row for rows in tables.values() for row in rows), key=len, default=[])
            known = ", ".join(map(repr, widest[:20])) or "none"
            raise InputError(f"{name}, line 1: no column {self._options.column!r}; it has {known}")
        first = min(found)[0]
        rivals = [(width, mark != ",", mark) for index, width, mark in found if index == first]
        return first, min(rivals)[2]

    def _places(self, row: list[str]) -> list[int]:
        """Where the row names the column: exactly or, failing that, in another case."""
        column, names = self._options.column, list(enumerate(_names(row)))
        exact = [place for place, name in names if name == column]
        return exact or [place for place, name in names if name.lower() == column.lower()]

    def _start(self, name: str, header: list[str], delimiter: str) -> None:
        column, new = self._options.column, self._new_name
        if len(self._places(header)) > 1:
            raise InputError(f"{name}, line 1: two columns are named {column!r}")
        if new in _names(header):
            raise InputError(f"{name}, line 1: it has a column {new!r}; name another with --into")
        self._header, self._delimiter, self._place = header, delimiter, self._places(header)[0]

    def _rows(self, reader: Iterable[list[str]]) -> Iterator[list[str]]:
        width = len(self._header)
        for row in reader:
            if any(row[width:]):
                raise csv.Error(f"it has {len(row)} cells, and the header {width}; quote the text")
            yield (row + [""] * width)[:width] if row else row

    def texts(self, rows: str | list[list[str]]) -> list[str]:
        return [] if isinstance(rows, str) else [row[self._place] if row else "" for row in rows]

    def written(self, rows: str | list[list[str]], results: Iterable[str]) -> Iterable[str]:
        if isinstance(rows, str):
            return [rows]
        return [self._text(row and [*row, cell] for row, cell in zip(rows, results, strict=True))]

    def _text(self, rows: Iterable[list[str]]) -> str:
        writer = csv.writer(text := io.StringIO(), delimiter=self._delimiter)
        writer.writerows(map(as_text_cell, row) for row in rows)
        return text.getvalue()


def _names(row: list[str]) -> list[str]:
    return [cell.strip(BLANKS) for cell in row]


class JsonLines:
    """A line goes out as it came in, with the new field before its last brace."""

    def __init__(self, options: Namespace, new_name: str) -> None:
        self._options, self._new_name = options, new_name

    def batches(self) -> Iterator[list[tuple[str, Any]]]:
        for path in self._options.files or ["-"]:
            first = 1
            for lines in line_batches([path], self._options.encoding, self._options.quiet):
                records = []
                for number, line in enumerate(lines, first):
                    try:
                        records += [(line.strip(), self._text_in(line))] if line.strip() else []
                    except (ValueError, RecursionError) as error:
                        yield records
                        cause = f"not JSON: {error.msg}" if hasattr(error, "msg") else error
                        raise InputError(f"{shown_name(path)}, line {number}: {cause}") from None
                first += len(lines)
                yield records

    def _text_in(self, line: str) -> str | None:
        record, field, new = json.loads(line), self._options.field, self._new_name
        if not isinstance(record, dict):
            raise ValueError("not a JSON object")
        if field not in record:
            raise ValueError(f"no field {field!r}; it has {', '.join(map(repr, record)) or 'none'}")
        if not isinstance(text := record[field], str | None):
            raise ValueError(f"the field {field!r} holds {type(text).__name__}, not text")
        if new in record:
            raise ValueError(f"it has a field {new!r}; name another with --into")
        return text

    def texts(self, records: list[tuple[str, Any]]) -> list[str]:
        return [text or "" for _, text in records]

    def written(self, records: list[tuple[str, Any]], results: Iterable[str]) -> Iterable[str]:
        name = json.dumps(self._new_name, ensure_ascii=False)
        return ["".join(
            f"{line[:-1]}, {name}: {'null' if text is None else f'[{result}]'}}}\n"
            for (line, text), result in zip(records, results, strict=False)
        )]  # fmt: skip
