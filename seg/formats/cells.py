"""What one cell of a word table can be: a number, a tag, the name of a column, or text."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

BLANKS = " \t\r\n\x0b\x0c\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000\u2060\ufeff" + "".join(
    map(chr, range(0x2000, 0x200C))
)
# jieba's tags and PKU's. Any other tag is taken too, where it cannot be part of the word.
KNOWN_TAGS = frozenset(
    "a ad ag an b c d df dg e eng f g h i j k l m mg mq n ng nr nrfg nrt ns nt nw nx nz o p q r "
    "rg rr rz s t tg u ud ug uj ul uv uz v vd vg vi vn vq w x y z zg".split()
)
_TAG_NAMES = {
    "n": "名词 名詞", "v": "动词 動詞", "a": "形容词 形容詞", "d": "副词 副詞", "r": "代词 代詞",
    "m": "数词 數詞", "q": "量词 量詞", "p": "介词 介詞", "c": "连词 連詞", "u": "助词 助詞",
    "i": "成语 成語", "nr": "人名", "ns": "地名", "nt": "机构名 機構名", "nz": "专有名词 專有名詞",
}  # fmt: skip
_NAMED_TAGS = {name: tag for tag, names in _TAG_NAMES.items() for name in names.split()}

WORD, NUMBER, TAG = "word", "number", "tag"
_COLUMN_NAMES = {  # the surest first, where a header has two for one role
    WORD: "word words term terms token tokens keyword keywords stopword stopwords phrase entry "
    "词 词语 词条 词汇 单词 关键词 术语 停用词 詞 詞語 詞條 詞彙 單詞 關鍵詞 停用詞 text name 名称",
    NUMBER: "idf count counts freq frequency weight score times df "
    "词频 频率 频次 频数 次数 权重 詞頻 頻率 次數 權重",
    TAG: "tag tags pos flag label type category 词性 标签 类型 类别 詞性 標籤",
}
_ROLES = {
    name: (role, rank)
    for role, names in _COLUMN_NAMES.items()
    for rank, name in enumerate(names.split())
}
_TOTALS = frozenset(["total", "totals", "sum", "grand total", *"合计 总计 总和 合計 總計".split()])
_NO_VALUE = ("nan", "inf", "null", "none")  # as exports write a missing number
_TAG = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,30}")
_NUMBERS = {  # by decimal mark
    mark: re.compile(
        rf"[-+]?(?:\d{{1,3}}(?:[{groups}'\s]\d{{3}}){{1,8}}|\d{{1,30}}|(?=[{mark}]\d))"
        rf"(?:[{mark}]\d{{1,30}})?(?:[eE][+-]?\d\d?)?"
    )
    for mark, groups in ((".", ",，"), (",", "."))
}
_BULLETS = frozenset("-*•·●▪")
_ORDINAL = re.compile(r"[(（]?(\d{1,9})[.、)）:：．]?")


def read_number(cell: str, decimal_mark: str = ".") -> int | float | None:
    cell = cell.replace("．", ".")
    if not cell or not _NUMBERS[decimal_mark].fullmatch(cell):
        return None
    digits = re.sub(r"[,，'\s]" if decimal_mark == "." else r"[.'\s]", "", cell).replace(",", ".")
    return int(digits) if digits.lstrip("+-").isdecimal() else float(digits)


def is_number(cell: str) -> bool:
    return bool(cell) and any(p.fullmatch(cell.replace("．", ".")) for p in _NUMBERS.values())


def read_ordinal(cell: str) -> int | None:
    """Read a row's number, written as 3, 3. or (3)."""
    match = _ORDINAL.fullmatch(cell)
    return int(match[1]) if match else None


def known_tag(cell: str) -> str | None:
    return cell.lower() if cell.lower() in KNOWN_TAGS else _NAMED_TAGS.get(cell)


def read_tag(cell: str) -> str | None:
    is_name = _TAG.fullmatch(cell) and cell.lower() not in _NO_VALUE
    return known_tag(cell) or (cell if is_name else None)


def role_named(cell: str) -> tuple[str, int] | None:
    """Return the role of a column with this heading, and its rank among that role's names."""
    return _ROLES.get(re.sub(r"\(.*\)|（.*）|^#|[_ ]", "", cell).lower())


def is_total(cell: str) -> bool:
    return cell.lower().rstrip(":：") in _TOTALS


def cuts_in(word: str, cell: str) -> tuple[int, ...] | None:
    """If the cell spells the word in parts, as 研究 生命 or 研究/生命, return where they meet."""
    for parts in (cell.split(), [part.strip() for part in re.split("[/|]", cell)]):
        if len(parts) > 1 and all(parts) and "".join(parts) == word:
            return tuple(len("".join(parts[:end])) for end in range(1, len(parts)))
    return None


def most(items: Sequence[Any], test: Callable[[Any], object]) -> bool:
    return 2 * sum(bool(test(item)) for item in items) > len(items)


def repeats(column: Sequence[str]) -> bool:
    return len(column) > 1 and 2 * len(set(column)) <= len(column)


def is_index(column: Sequence[str]) -> bool:
    """Say whether it numbers or bullets the rows."""
    numbers = [read_ordinal(cell) for cell in column[:40]]
    steps = [b - a for a, b in pairwise(numbers) if a is not None and b is not None]
    return len(column) > 1 and (2 * steps.count(1) > len(numbers) - 1 or set(column) <= _BULLETS)


def decimal_mark(numbers: Sequence[str], are_counts: bool) -> str:
    """11,2 can only be a fraction, and a count of 395.499 among 812 and 95 can only be whole."""
    commas, points = ([cell for cell in numbers if mark in cell] for mark in ",.")
    if commas:
        is_fraction = most(commas, lambda cell: read_number(cell) is None)
        return "," if is_fraction or not (are_counts or points) else "."
    are_grouped = all(re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+", cell) for cell in points)
    longest = max((len(cell) for cell in numbers if cell.isdecimal()), default=0)
    are_whole = 0 < longest <= 3 or any(cell.count(".") > 1 for cell in points)
    return "," if are_counts and points and are_grouped and are_whole else "."
