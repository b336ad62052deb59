"""Word tables in jieba's form: a word, which may hold spaces, then perhaps a count and a tag.

Whether `iPhone 15` is a phrase or a word and its count is decided from the whole file.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from seg.formats import cells
from seg.formats.cells import BLANKS, KNOWN_TAGS, is_number, known_tag, most
from seg.formats.columns import header_places, left_out, wordiness
from seg.formats.rows import TITLE_LINES, Line, Row, split_cells
from seg.support.han import has_han

_INDEX = re.compile(r"([(（]?\d+(?:[、)）．]|\.(?!\d)|\s)|[-*•·●▪]\s)\s*(?=\S)")
_NUMBER_LIKE = re.compile(r"[-+]?\d")


class _Parts(NamedTuple):
    """A row, read as if every token at its end that can be a count or a tag is one."""

    body: list[str]
    number: str = ""
    tag: str = ""
    is_sure: bool = True  # or else it may all be one phrase


def _parts(text: str, with_tags: bool) -> _Parts:
    tokens = text.split()
    end = len(tokens)
    while end > 1:
        token, before = tokens[end - 1], tokens[end - 2]
        is_own_tag = end == len(tokens) and (has_han(before) or is_number(before)) and (
            cells.read_tag(token) and (token.islower() or token.isupper())
        )  # fmt: skip
        is_tag = with_tags and (is_own_tag or known_tag(token))
        if not (is_number(token) or is_tag):
            break
        end -= 1
    # A phrase keeps what cannot be a further column: `Windows NT 100`, `Mate 60 3 nz`.
    pattern = "".join("n" if is_number(token) else "t" for token in tokens[end:])
    if not has_han(tokens[end - 1]) or pattern in ("nnt", "tnt"):
        while len(pattern) > 1 and (
            pattern.startswith("nn") or pattern == "tnt" or tokens[end][0].isupper()
        ):
            end, pattern = end + 1, pattern[1:]
    number = next(filter(is_number, tokens[end:]), "")
    tag = next((token for token in tokens[end:] if not is_number(token)), "")
    if has_han(tokens[end - 1]):
        is_sure = bool(number or not tag or known_tag(tag) and len(tag) > 1 or not tag.isupper())
    else:
        is_sure = bool(number and known_tag(tag)) or not pattern
    return _Parts(tokens[:end], number, tag, is_sure)


@dataclass
class Spaced:
    with_tags: bool
    first_line: int = 1
    decimal_mark: str = "."
    is_indexed: bool = False
    is_quoted: bool = False
    number_first: bool = False
    word_place: int | None = None  # among the body's tokens, if the others are further columns
    counted: float = 0  # the share of rows that have a number, and of those that have a tag
    tagged: float = 0
    has_model_numbers: bool = False  # phrases that end in a number
    note: tuple[int, str] | None = None

    @property
    def is_plain(self) -> bool:
        """Say whether a Han word, a count and a lower-case tag are just that."""
        is_usual = not (self.is_indexed or self.number_first) and self.word_place is None
        return is_usual and self.counted > 0.5

    def parts(self, text: str) -> _Parts:
        if self.is_indexed and (index := _INDEX.match(text)):
            text = text[index.end() :]
        if self.number_first and len(tokens := text.split(None, 1)) > 1 and is_number(tokens[0]):
            return _parts(tokens[1], self.with_tags)._replace(number=tokens[0], is_sure=True)
        if self.is_quoted and (quoted := re.match(r"""("(?:[^"]|"")+"|'[^']+'),?(?!\S)""", text)):
            word = quoted[1][1:-1].replace('""', '"')
            return _parts("词" + text[quoted.end() :], self.with_tags)._replace(body=[word])
        return _parts(text, self.with_tags)

    def read(self, line: str) -> Row:
        text = line.strip(BLANKS)
        if row := _prescribed(text) or self._pasted(line):
            return row
        body, number, tag, is_sure = self.parts(text)
        if self.word_place is not None and self.word_place < len(body):
            body = [body[self.word_place]]
        row = Row(
            " ".join(body),
            cells.read_number(number, self.decimal_mark),
            known_tag(tag) or tag or None,
        )
        if len(body) > 2 and (end := _end_of_columns(body)):
            row = self.read(" ".join(body[:end]))
            return row._replace(note=_two_ways(text, row.word, " ".join(body)))
        if len(body) > 1 and not number:
            return self._with_number_inside(text, body, row)
        share = self.counted if number else self.tagged
        is_odd_one = bool(number) and not tag and share <= 0.5 and row.number != 0
        if share == 1 or (is_sure and not is_odd_one):
            return row
        phrase = " ".join([*body, *text.split()[-(bool(number) + bool(tag)) :]])
        is_like_others = share > 0.5 or (
            number and has_han(body[-1]) and not self.has_model_numbers
        )
        if is_like_others:
            return row._replace(note=_two_ways(text, row.word, phrase))
        return Row(phrase, note=_two_ways(text, phrase, row.word))

    def _with_number_inside(self, text: str, body: list[str], row: Row) -> Row:
        if self.counted >= 0.5 and has_han(body[-2]) and _NUMBER_LIKE.match(body[-1]):
            word = " ".join(body[:-1])
            return Row(word, None, row.tag, note=f"{body[-1]!r} is not a number; {word!r} is kept")
        if row.tag and self.tagged <= 0.5 and not has_han(body[-1]):  # as in "Windows 11 S"
            return Row(text, note=_two_ways(text, text, row.word))
        if is_number(body[0]):
            return row._replace(note=_two_ways(text, row.word, " ".join(body[1:])))
        return row

    def _pasted(self, line: str) -> Row | None:
        """Read a row of a table that stands in the list. A tab ends the word for certain."""
        mark = next((mark for mark in "\t,，" if mark in line.lstrip(BLANKS)), None)
        if mark is None or (mark != "\t" and " " in line.strip(BLANKS)):
            return None
        word, *others = [*filter(None, split_cells(line.lstrip(BLANKS), mark))] or [""]
        strays = [cell for cell in others if not (is_number(cell) or cells.read_tag(cell))]
        if mark != "\t" and (not others or is_number(word) or strays or not (
            any(map(is_number, others)) or all(map(known_tag, others))
        )):  # fmt: skip
            return None
        number = cells.read_number(next(filter(is_number, others), ""), self.decimal_mark)
        cuts = next(filter(None, (cells.cuts_in(word, cell) for cell in strays)), None)
        note = f"{strays[0]!r} is not a number or a tag; {word!r} is kept" if strays else ""
        tag = next(filter(None, map(cells.read_tag, others)), None)
        is_zero_count = self.with_tags and number == 0  # in a table, that means "not counted"
        return Row(word, None if is_zero_count else number, tag, cuts, "" if cuts else note)


def _end_of_columns(tokens: list[str]) -> int:
    """Return where a remark begins, after a # or after a count and a tag; or else 0."""
    for place, token in enumerate(tokens[1:], 1):
        has_both = place > 2 and is_number(tokens[place - 2]) and tokens[place - 1] in KNOWN_TAGS
        if has_both or token in ("#", "//") or (token[0] == "#" and is_number(tokens[place - 1])):
            return place
    return 0


def _two_ways(text: str, word: str, other: str) -> str:
    return (
        f"{text!r} is read as the word {word!r}, but could mean {other!r}; "
        "put a tab after the word to settle it"
    )


def _prescribed(text: str) -> Row | None:
    """Read a row such as `从马上跳 => 从 马 上 跳`."""
    if not (row := re.fullmatch(r"(\S+?)\s*(=>|=|->|→)\s*(\S.*)", text)):
        return None
    if cuts := cells.cuts_in(row[1], row[3]):
        return Row(row[1], cuts=cuts)
    if row[2] == "=>" and has_han(row[1]):
        return Row("", note=f"the parts after => do not spell {row[1]!r}, so the row is skipped")
    return None


def find_spacing(lines: Sequence[Line], are_counts: bool) -> Spaced:
    spaced = Spaced(with_tags=are_counts)
    lines = [(n, text.strip(BLANKS)) for n, text in lines if not _prescribed(text.strip(BLANKS))]
    for index, (number, text) in enumerate(lines[:TITLE_LINES]):
        if _is_header(text.split(), index, [later for _, later in lines[index + 1 :]]):
            spaced.first_line, lines = number + 1, lines[index + 1 :]
            break
        if has_han(text) and len(text) < 20 and _parts(text, are_counts).number:
            break
    texts = [text for _, text in lines]
    if not texts:
        return spaced
    heads = [found[1].strip() for found in map(_INDEX.match, texts) if found]
    spaced.is_indexed = 2 * len(heads) > len(texts) and cells.is_index(heads)
    spaced.is_quoted = most(texts, re.compile(r"""(["']).+\1""").match)
    if not spaced.is_indexed and len(texts) > 1:
        bodies = [row.body for row in map(spaced.parts, texts) if not row.number]
        spaced.number_first = 2 * sum(len(b) > 1 and is_number(b[0]) for b in bodies) > len(texts)

    rows = [spaced.parts(text) for text in texts]
    spaced.counted = sum(bool(row.number) for row in rows) / len(rows)
    spaced.tagged = sum(bool(row.tag) for row in rows) / len(rows)
    if any(row.number and row.tag and row.is_sure for row in rows):
        spaced.counted = max(spaced.counted, 0.6)
    spaced.has_model_numbers = any(row.number and not row.is_sure for row in rows)
    if len(rows) < 3 and not any(row.is_sure for row in rows):  # too few to bear each other out
        spaced.counted, spaced.tagged = (
            min(share, 0.9) for share in (spaced.counted, spaced.tagged)
        )
    spaced.decimal_mark = cells.decimal_mark([row.number for row in rows], are_counts)
    _find_word_place(spaced, [row.body for row in rows], lines[0][0])
    return spaced


def _is_header(row: list[str], index: int, below: list[str]) -> bool:
    if len(row) == 1:  # a column's name, above words in another script
        return (
            not index
            and row[0].isascii()
            and bool(cells.role_named(row[0]))
            and most(below, has_han)
        )
    if sum(not cells.role_named(cell) for cell in row) > len(row) // 3:
        return False
    return bool(below and header_places(row, [text.split() for text in below]))


def _find_word_place(spaced: Spaced, bodies: list[list[str]], line: int) -> None:
    """If nearly every word would have spaces in the same places, they may part columns."""
    width, times = Counter(map(len, bodies)).most_common(1)[0]
    if width < 2 or times < max(3, 0.9 * len(bodies)):
        return
    table = list(zip(*(body for body in bodies if len(body) == width), strict=True))
    place = max(range(width), key=lambda p: wordiness(table[p]))
    others = table[:place] + table[place + 1 :]
    if not wordiness(table[place])[0]:
        return
    if all(cells.repeats(c) or (c[0].isascii() and "".join(c).islower()) for c in others):
        spaced.word_place, spaced.note = place, (line, left_out(table[place][0], others[0][0]))
    else:
        spaced.note = (
            line,
            (
                f"every row is read as one phrase, such as {' '.join(c[0] for c in table)!r}; "
                "put tabs between columns, or after each phrase, to settle it"
            ),
        )
