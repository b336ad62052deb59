"""Read text with its entities: JSON Lines of spans, or a column of BIO labels."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from seg.formats.corpus import LineError, corpus_files
from seg.support.errors import InputError
from seg.support.files import StrPath, read_lines

Span = tuple[int, int, str]  # start, end and type

_SPAN_KEYS = ("entities", "spans", "labels", "label")
_LABEL_ROW = re.compile(
    r"(\S+?|\s)(?:[\t ,]+\S+)*?[\t ,]+(?:[Oo]|([BIMESULbimesul])[-_](\S+))[\s,]*"
)
_HEADER = re.compile(r"(?i)\W*(char|character|token|word|text)s?[\t ,]+(label|tag|ner)s?\W*")


class Labelled(NamedTuple):
    text: str
    spans: list[Span]  # in order


def read_entities(path: StrPath, encoding: str = "utf-8") -> Iterator[Labelled]:
    """Yield the rows of a file, or of each file in a folder."""
    empty = True
    for file in corpus_files(path):
        lines = read_lines(file, encoding)
        first = next((line.strip() for line in lines if line.strip()), "")
        try:
            for row in (_read_records if re.match(r'\{\s*"', first) else _read_column)(lines):
                empty = False
                yield row
        except LineError as error:
            raise InputError(f"{file}, {error}") from None
    if empty:
        raise InputError(f"{path}, line 1: the corpus is empty")


def _read_records(lines: list[str]) -> Iterator[Labelled]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line.lstrip("\ufeff"))
            text, key = record["text"], next(key for key in _SPAN_KEYS if key in record)
            if not isinstance(text, str):
                raise TypeError
            spans = sorted(_span(number, text, given) for given in record[key] or ())
        except json.JSONDecodeError as error:
            raise LineError(number, f"not JSON: {error.msg}") from None
        except (LookupError, TypeError, ValueError, StopIteration, AttributeError, RecursionError):
            wanted = '{"text": ..., "entities": [[start, end, label], ...]}'
            raise LineError(number, f"not a row such as {wanted}") from None
        for before, after in pairwise(spans):
            if after[0] < before[1]:
                raise LineError(number, f"the spans {list(before)} and {list(after)} overlap")
        yield Labelled(text, spans)


def _span(line: int, text: str, given: Any) -> Span:
    quoted = None
    if isinstance(given, dict):
        quoted = given.get("text")
        given = given["start"], given["end"], given.get("label") or given["type"]
    start, end, label = given
    if not (type(start) is type(end) is int and isinstance(label, str) and label.strip()):
        raise TypeError
    if not 0 <= start < end <= len(text):
        problem = f"is empty or out of range in a text of {len(text)} characters"
        raise LineError(line, f"the span {[start, end, label]} {problem}")
    if quoted not in (None, text[start:end]):
        problem = f"holds {text[start:end]!r}, not {quoted!r}; count code points, end excluded"
        raise LineError(line, f"the span {[start, end, label]} {problem}")
    return start, end, label.strip()


def _read_column(lines: list[str]) -> Iterator[Labelled]:
    """A character or a word on each line, with its label last. BIO, BIOES and BMES will all do."""
    text, is_open = "", False
    spans: list[Span] = []
    for number, line in enumerate([*lines, ""], 1):
        if not line.strip(" \t,") or line.startswith("-DOCSTART-"):
            if text:
                yield Labelled(text, spans)
            text, spans, is_open = "", [], False
            continue
        if not (row := len(line) < 1000 and _LABEL_ROW.fullmatch(line.lstrip("\ufeff"))):
            if not text and (_HEADER.fullmatch(line) or line.startswith("# ")):
                continue
            raise LineError(number, f"{line[:20]!r} is not a token and a label such as B-PER or O")
        token, position, label = row[1], (row[2] or "O").upper(), row[3]
        goes_on = is_open and spans[-1][2] == label
        if position in "MEL" and not goes_on:
            raise LineError(number, f"the label {position}-{label} continues no such entity")
        if position != "O":
            start = spans.pop()[0] if goes_on and position in "IMEL" else len(text)
            spans.append((start, len(text) + len(token), label))
        text, is_open = text + token, position in "BIM"
