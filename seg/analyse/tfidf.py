"""Keywords by their share of the text times their inverse document frequency."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from seg import posseg
from seg.analyse.keywords import KeywordExtractor, best_first, by_pair, keyword_key
from seg.analyse.phrases import count_phrases
from seg.runtime.segmenter import Text, state_of
from seg.runtime.views import LONG_WORDS
from seg.support.files import StrPath, as_text
from seg.tokenizer import Tokenizer, dt

DEFAULT_IDF = Path(__file__).with_name("idf.txt")
_get_abs_path = os.path.abspath


@cache
def _shipped_idf() -> dict[str, float]:
    fields = DEFAULT_IDF.read_text(encoding="utf-8").split()
    return dict(zip(fields[::2], map(float, fields[1::2]), strict=True))


def _median(table: Mapping[str, float]) -> float:
    if not table:
        raise ValueError("the IDF table is empty")
    return sorted(table.values())[len(table) // 2]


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
        self.path, self.idf_freq, self.median_idf = new_idf_path, table, _median(table)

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

    def set_idf(self, table: Mapping[str, float]) -> None:
        """Use a table such as `count_idf` returns."""
        self.median_idf, self.idf_freq = _median(table), dict(table)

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
            words = self.candidates(long_words(self.tokenizer, sentence))
        table = self.idf_freq
        weights: dict[Any, float] = {}
        for word in words:
            value = table.get(word) or self.idf_of(word)
            weights[word] = weights[word] + value if word in weights else value
        if withWeight:
            weights = {word: weight / len(words) for word, weight in weights.items()}
        if allowPOS and withFlag:
            weights = by_pair(weights, pairs)
        return best_first(weights, topK, withWeight)

    def extract_phrases(
        self, sentence: Text, topK: int | None = 10, withWeight: bool = False
    ) -> list[Any]:
        """Return the best runs of words that name a thing and recur, as `extract_tags` does."""
        counts = count_phrases(self.postokenizer.cut(sentence), self.candidates)
        total = counts.total()
        weights = {
            "".join(words): count * sum(self.idf_of(word.strip()) for word in words) / total
            for words, count in counts.items()
        }
        return best_first(weights, topK, withWeight)

    def idf_of(self, word: str) -> float:
        table = self.idf_freq
        return table[word] if word in table else table.get(keyword_key(word), self.median_idf)


def long_words(tokenizer: Any, text: Text) -> Iterable[str]:
    """Return a cut, perhaps less its single characters. Any object with a `cut` will do."""
    if type(tokenizer) is Tokenizer and "cut" not in tokenizer.__dict__:
        text = text if type(text) is str else as_text(text)
        pipeline = state_of(tokenizer).plans[LONG_WORDS]
        words = pipeline.short(text)
        return pipeline.gather(text) if words is None else words
    return tokenizer.cut(text)
