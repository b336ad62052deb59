"""Keywords by their share of the text times their inverse document frequency."""

from __future__ import annotations

import math
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

from seg import compat, posseg
from seg.analyse.keywords import KeywordExtractor, best_first, by_pair
from seg.files import InputError, StrPath, read_lines
from seg.lexicon.rows import BLANKS, header_columns, split_fields
from seg.tokenizer import Text

DEFAULT_IDF = Path(__file__).with_name("idf.txt")
_TITLE_ROWS = 5


def read_idf(path: StrPath, encoding: str = "utf-8") -> dict[str, float]:
    """Read rows of a word and its IDF, parted by a space, a tab, a comma or a semicolon."""
    rows = [row for row in enumerate(read_lines(path, encoding), 1) if row[1].strip(BLANKS + ",;")]
    table: dict[str, float] = {}
    for index, (number, line) in enumerate(rows):
        if entry := _idf_row(line):
            table[entry[0]] = entry[1]
        elif table or not any(_is_header(later) for _, later in rows[index:_TITLE_ROWS]):
            raise InputError(f"{path}, line {number}: {line[:40]!r} is not a word and its IDF")
    if not table:
        raise InputError(f"{path}, line 1: the IDF table is empty")
    return table


def _readings(line: str) -> list[list[str]]:
    tables = [split_fields(line, mark) for mark in "\t,;" if mark in line]
    return [line.strip(BLANKS).rsplit(None, 1), *([f for f in row if f] for row in tables)][::-1]


def _is_header(line: str) -> bool:
    return any(map(header_columns, _readings(line)))


def _idf_row(line: str) -> tuple[str, float] | None:
    for fields in _readings(line):
        for word, number in (fields, fields[::-1]) if len(fields) == 2 else ():
            try:
                if math.isfinite(float(number)):
                    return word, float(number)
            except ValueError:
                continue
    return None


@cache
def _shipped_idf() -> dict[str, float]:
    fields = DEFAULT_IDF.read_text(encoding="utf-8").split()
    return dict(zip(fields[::2], map(float, fields[1::2]), strict=True))


class TFIDF(KeywordExtractor):
    """`idf_freq` and `median_idf`, which unknown words get, load when first used."""

    idf_freq: dict[str, float]
    median_idf: float

    def __init__(self, idf_path: StrPath | None = None) -> None:
        super().__init__()
        self.tokenizer: Any = compat.dt
        self.postokenizer: Any = posseg.dt
        if idf_path is not None:
            self.set_idf_path(idf_path)

    def __getattr__(self, name: str) -> Any:
        if name == "idf_freq":
            return vars(self).setdefault(name, dict(_shipped_idf()))
        if name == "median_idf":
            return vars(self).setdefault(name, _median(_shipped_idf()))
        raise AttributeError(name)

    def set_idf_path(self, idf_path: StrPath, *, encoding: str = "utf-8") -> None:
        self.idf_freq = read_idf(idf_path, encoding)
        self.median_idf = _median(self.idf_freq)

    def extract_tags(
        self,
        sentence: Text,
        topK: int | None = 20,
        withWeight: bool = False,
        allowPOS: Collection[str] = (),
        withFlag: bool = False,
    ) -> list[Any]:
        """Return the `topK` best words (all for 0 or None), or (word, weight) `withWeight`.

        `allowPOS` keeps only words with those tags, and then `withFlag` gives pairs for words.
        """
        if allowPOS:
            allowed = frozenset(allowPOS)
            pairs = [pair for pair in self.postokenizer.cut(sentence) if pair.flag in allowed]
            words = self.candidates(pair.word for pair in pairs)
        else:
            cut = getattr(self.tokenizer, "lcut", None) or self.tokenizer.cut
            words = self.candidates(cut(sentence))
        weights: dict[Any, float] = {}
        idf, unknown, total = self.idf_freq, self.median_idf, len(words)
        for word in words:
            weights[word] = weights.get(word, 0) + idf.get(word, unknown) / total
        if allowPOS and withFlag:
            weights = by_pair(weights, pairs)
        return best_first(weights, topK, withWeight)


def _median(table: dict[str, float]) -> float:
    return sorted(table.values())[len(table) // 2]
