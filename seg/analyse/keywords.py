"""What the keyword extractors share: which words count, and the shape of their results."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from seg.analyse.stop_words import STOP_WORDS
from seg.support.files import StrPath

# What has no letter, and the numbers and dates that some standards keep in one word.
_NO_KEYWORD = re.compile(r"[\W\d_]+[十百千万亿萬億年月日号號时時分秒]*")


def keyword_key(word: str) -> str:
    """Spellings that differ only in case or width are one keyword."""
    return unicodedata.normalize("NFKC", word).lower()


class KeywordExtractor:
    STOP_WORDS = set(STOP_WORDS)

    def __init__(self) -> None:
        self.stop_words = set(self.STOP_WORDS)

    def set_stop_words(self, stop_words_path: StrPath, *, encoding: str = "utf-8") -> None:
        """Add a file's words."""
        from seg.formats.tables import read_words

        words = read_words(stop_words_path, encoding)
        self.stop_words = {*self.stop_words, *words, *map(keyword_key, words)}

    def extract_tags(self, *args: Any, **kwargs: Any) -> list[Any]:
        raise NotImplementedError

    def candidates(self, words: Iterable[str]) -> list[str]:
        """Keep the words that can be keywords: no single character, number, mark or stop word."""
        stop_words = self.stop_words
        return [
            word
            for word in words
            if len(word) > 1
            and word not in stop_words
            and not (word.isnumeric() if word.isalpha() else _NO_KEYWORD.fullmatch(word))
        ]

    def spellings(self, words: list[str]) -> dict[str, str | None]:
        """For candidates in a cased script: the commonest spelling, or None for a stop word."""
        joined = "".join(words)
        if joined.lower() != joined.upper():
            counts = Counter(word for word in words if word.lower() != word.upper())
            keys = {word: keyword_key(word) for word, _ in counts.most_common()}
            chosen = {key: word for word, key in reversed(keys.items())}
            return {w: None if key in self.stop_words else chosen[key] for w, key in keys.items()}
        return {}


def best_first(weights: Mapping[Any, float], limit: int | None, with_weight: bool) -> list[Any]:
    ranked = sorted(weights, key=weights.__getitem__, reverse=True)[: limit or None]
    return [(key, weights[key]) for key in ranked] if with_weight else ranked


def by_pair(weights: Mapping[str, float], pairs: Iterable[Any]) -> dict[Any, float]:
    """Key the weights by each word's commonest pair: tags vary, but a keyword is listed once."""
    commonest = {pair.word: pair for pair, _ in reversed(Counter(pairs).most_common())}
    return {commonest[word]: weight for word, weight in weights.items()}
