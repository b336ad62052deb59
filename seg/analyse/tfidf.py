"""Keywords by their share of the text times their inverse document frequency."""

from __future__ import annotations

import os
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

from seg import posseg
from seg.analyse.keywords import KeywordExtractor, best_first, by_pair
from seg.runtime.segmenter import Text
from seg.support.files import StrPath
from seg.tokenizer import dt

DEFAULT_IDF = Path(__file__).with_name("idf.txt")
_get_abs_path = os.path.abspath


@cache
def _shipped_idf() -> dict[str, float]:
    fields = DEFAULT_IDF.read_text(encoding="utf-8").split()
    return dict(zip(fields[::2], map(float, fields[1::2]), strict=True))


class IDFLoader:
    """A table and its median, which unknown words get."""

    def __init__(self, idf_path: StrPath | None = None) -> None:
        self.path: StrPath = ""
        self.idf_freq: dict[str, float] = {}
        self.median_idf = 0.0
        if idf_path:
            self.set_new_path(idf_path)

    def set_new_path(self, new_idf_path: StrPath, *, encoding: str = "utf-8") -> None:
        if Path(new_idf_path) == DEFAULT_IDF:
            table = dict(_shipped_idf())
        else:
            from seg.formats.tables import read_idf

            table = read_idf(new_idf_path, encoding)
        self.path, self.idf_freq = new_idf_path, table
        self.median_idf = sorted(table.values())[len(table) // 2]

    def get_idf(self) -> tuple[dict[str, float], float]:
        return self.idf_freq, self.median_idf


class TFIDF(KeywordExtractor):
    """`idf_loader`, and from it `idf_freq` and `median_idf`, load when first used."""

    idf_loader: IDFLoader
    idf_freq: dict[str, float]
    median_idf: float

    def __init__(self, idf_path: StrPath | None = None) -> None:
        super().__init__()
        self.tokenizer: Any = dt
        self.postokenizer: Any = posseg.dt
        if idf_path is not None:
            self.set_idf_path(idf_path)

    def __getattr__(self, name: str) -> Any:
        if name == "idf_loader":
            return vars(self).setdefault(name, IDFLoader(DEFAULT_IDF))
        if name in ("idf_freq", "median_idf"):
            return vars(self).setdefault(name, getattr(self.idf_loader, name))
        raise AttributeError(name)

    def set_idf_path(self, idf_path: StrPath, *, encoding: str = "utf-8") -> None:
        loader = vars(self).get("idf_loader") or IDFLoader()
        loader.set_new_path(idf_path, encoding=encoding)
        self.idf_loader, (self.idf_freq, self.median_idf) = loader, loader.get_idf()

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
