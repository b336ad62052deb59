"""Read one row of a dictionary file: a word, and perhaps a count and a tag, in any order."""

from __future__ import annotations

import csv
import math
import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

# jieba's tags and PKU's. Any other tag is taken too, where it cannot be part of the word.
KNOWN_TAGS = frozenset(
    "a ad ag an b c d df dg e eng f g h i j k l m mg mq n ng nr nrfg nrt ns nt nw nx nz o p q r "
    "rg rr rz s t tg u ud ug uj ul uv uz v vd vg vi vn vq w x y z zg".split()
)
_COLUMN_NAMES = {
    "word": "word words term terms token entry phrase name text keyword keywords "
    "词 词语 词条 词汇 单词 关键词 术语 名称 詞 詞語 詞條 詞彙 單詞 關鍵詞",
    "count": "count counts freq frequency weight df idf "
    "词频 频率 频次 频数 次数 权重 詞頻 頻率 次數 權重",
    "tag": "tag tags pos flag type label 词性 标签 类型 类别 詞性 標籤",
}
_COLUMNS = {name: column for column, names in _COLUMN_NAMES.items() for name in names.split()}
_COUNT = re.compile(
    r"\+?(?:\d{1,3}(?:[,，'\s]\d{3}){1,8}|\d{1,30})(?:\.\d{1,30})?(?:[eE][+-]?\d\d?)?"
)
_TAG = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,30}")
_NO_VALUE = ("nan", "inf", "null", "none")  # as exports write a missing count
_HAN = re.compile("[\u3400-\u9fff\U00020000-\U0003ffff]")
_NUMBER_LIKE = re.compile(r"[-+]?\d")
BLANKS = " \t\r\n\x0b\x0c\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000\u2060\ufeff" + "".join(
    map(chr, range(0x2000, 0x200C))
)

# Why a row separated by spaces might instead be one phrase.
COUNT_AFTER, COUNT_BEFORE, TAG_AFTER, BAD_COUNT = "count", "leading count", "tag", "bad count"


class Row(NamedTuple):
    word: str
    number: int | None = None
    tag: str | None = None
    doubt: str | None = None
    unreadable: str | None = None  # what stood where a count should


def read_count(field: str) -> int | None:
    if not _COUNT.fullmatch(field):
        return None
    digits = re.sub(r"[,，'\s]", "", field)
    return int(digits) if digits.isdecimal() else math.ceil(float(digits))


def _read_tag(field: str) -> str | None:
    if field.lower() in KNOWN_TAGS:
        return field.lower()
    return field if _TAG.fullmatch(field) and field.lower() not in _NO_VALUE else None


def split_fields(line: str, delimiter: str) -> list[str]:
    fields = line.split(delimiter)
    if '"' in line:
        try:
            fields = next(
                csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True)
            )
        except csv.Error:  # the quotation mark is part of a word
            pass
    return [field.strip(BLANKS) for field in fields]


def is_column_name(field: str) -> bool:
    return field.lower() in _COLUMNS


def header_columns(fields: Sequence[str]) -> dict[str, int] | None:
    """Return where the word, count and tag are, if the fields are the names of columns."""
    names = [re.sub(r"\(.*\)|（.*）|^#", "", field).strip().lower() for field in fields]
    columns = {_COLUMNS[n]: place for place, n in reversed([*enumerate(names)]) if n in _COLUMNS}
    return columns if len(columns) > 1 and "word" in columns else None


def is_table_row(fields: Sequence[str]) -> bool:
    """Say whether all but one of the fields are empty, a count or a known tag."""
    counts = sum(read_count(field) is not None for field in fields)
    words = [f for f in fields if f and read_count(f) is None and f.lower() not in KNOWN_TAGS]
    return len(words) == 1 or (len(words) == 2 and counts > 0 and bool(_read_tag(words[1])))


def table_row(fields: Sequence[str], columns: dict[str, int] | None) -> Row:
    if columns:
        word, count, tag = (
            fields[columns[name]] if columns.get(name, len(fields)) < len(fields) else ""
            for name in _COLUMN_NAMES
        )
        number = read_count(count)
        return Row(
            word, number, _read_tag(tag) or tag or None, None, count if number is None else None
        )
    filled = [field for field in fields if field]
    if not filled:
        return Row("")
    # The word is the first field that looks least like a count or a tag.
    place = min(
        range(len(filled)),
        key=lambda i: 2 * bool(_COUNT.fullmatch(filled[i])) + (filled[i].lower() in KNOWN_TAGS),
    )
    others = filled[place + 1 :] + filled[:place][::-1]
    number = next((n for n in map(read_count, others) if n is not None), None)
    found_tag = next(filter(None, map(_read_tag, others)), None)
    # Columns after the count are notes. Anything before it may be part of the word or the count.
    before_count = takewhile(lambda field: read_count(field) is None, others)
    strays = [field for field in before_count if not _read_tag(field)]
    return Row(filled[place], number, found_tag, None, strays[0] if strays else None)


def spaced_row(line: str) -> Row:
    """Read jieba's format, in which the word may have spaces of its own."""
    word, number, tag, doubt = line, None, None, None
    while len(parts := word.rsplit(None, 1)) == 2:
        rest, field = parts
        after_han = bool(_HAN.search(rest.split()[-1]))
        if number is None and (count := read_count(field)) is not None:
            number = count
            doubt = None if after_han or tag in KNOWN_TAGS else COUNT_AFTER
        elif tag is None and (found := _read_tag(field)):
            after_count = number is None and read_count(rest.split()[-1]) is not None
            if found in KNOWN_TAGS:
                sure = after_count or after_han or (field.islower() and number is not None)
            elif (after_han or after_count) and (field.islower() or field.isupper()):
                sure = field.islower() or after_count
            else:
                break
            tag, doubt = found, None if sure else TAG_AFTER
            if not sure and number is not None:  # as in "Windows NT 100"
                tag, doubt = None, None
                break
        else:
            if after_han and number is None and _NUMBER_LIKE.match(field):
                return Row(rest, None, tag, BAD_COUNT, field)
            break
        word = rest
    if number is None and len(parts := word.split(None, 1)) == 2:
        if (number := read_count(parts[0])) is not None:
            word, doubt = parts[1], COUNT_BEFORE
    return Row(word, number, tag, doubt)
