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
_NO_WORD, _UNCASED = object(), object()
_MOST_FORMS, _LONGEST_REMEMBERED = 80_000, 32
_forms: dict[str, object] = {}  # a plain dict, which is twice as fast as lru_cache


def keyword_key(word: str) -> str:
    """Spellings that differ only in case or width are one keyword."""
    return unicodedata.normalize("NFKC", word).lower()


def _form_of(word: str) -> object:
    """Return _NO_WORD, _UNCASED or the word's key, and remember it."""
    if len(_forms) >= _MOST_FORMS:
        _forms.clear()
    if len(word) < 2 or (word.isnumeric() if word.isalpha() else _NO_KEYWORD.fullmatch(word)):
        form = _NO_WORD
    else:
        form = _UNCASED if word.lower() == word.upper() else keyword_key(word)
    if len(word) <= _LONGEST_REMEMBERED:
        _forms[word] = form
    return form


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
        """Keep the words that can be keywords: no single character, number, mark or stop word.

        Each comes in its commonest spelling.
        """
        stop_words, kept, cased = self.stop_words, [], []
        for word in words:
            if word not in stop_words:
                form = _forms.get(word) or _form_of(word)
                if form is _UNCASED:
                    kept.append(word)
                elif form is not _NO_WORD and form not in stop_words:
                    kept.append(word)
                    cased.append(word)
        if len(cased) > 1 and (others := spellings(cased)):
            return list(map(others.get, kept, kept))
        return kept


def spellings(words: list[str]) -> dict[str, str]:
    """Return the commonest spelling of each word that has several here."""
    forms = {word: _forms.get(word) or _form_of(word) for word in words}
    if len(set(forms.values())) == len(forms):
        return {}
    ranked = [word for word, _ in Counter(words).most_common() if type(forms[word]) is str]
    chosen = {forms[word]: word for word in reversed(ranked)}
    return {word: chosen[forms[word]] for word in ranked}


def best_first(weights: Mapping[Any, float], limit: int | None, with_weight: bool) -> list[Any]:
    ranked = list(weights)
    if len(ranked) > 1:
        ranked.sort(key=weights.__getitem__, reverse=True)
    if limit:
        del ranked[limit:]
    return [(key, weights[key]) for key in ranked] if with_weight else ranked


def by_pair(weights: Mapping[str, float], pairs: Iterable[Any]) -> dict[Any, float]:
    """Key the weights by each word's commonest pair: tags vary, but a keyword is listed once."""
    commonest = {pair.word: pair for pair, _ in reversed(Counter(pairs).most_common())}
    return {commonest[word]: weight for word, weight in weights.items()}
