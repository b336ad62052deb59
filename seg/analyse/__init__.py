"""Keywords by TF-IDF and TextRank, and an analyser for Whoosh."""

from collections.abc import Container, Iterable
from importlib.util import find_spec
from typing import Any, TypeVar
from unicodedata import category

from seg.analyse.documents import count_idf
from seg.analyse.stop_words import STOP_WORDS
from seg.analyse.textrank import TextRank
from seg.analyse.tfidf import TFIDF
from seg.runtime.batches import check_many
from seg.support.files import StrPath

default_tfidf = TFIDF()
default_textrank = TextRank()

# As in jieba, these two functions hide the modules of the same names.
extract_tags = tfidf = default_tfidf.extract_tags
textrank = default_textrank.textrank
set_idf_path = default_tfidf.set_idf_path

extract_phrases = default_tfidf.extract_phrases
set_idf = default_tfidf.set_idf

__all__ = [
    "STOP_WORDS", "TFIDF", "TextRank", "count_idf", "default_textrank", "default_tfidf",
    "extract_phrases", "extract_tags", "set_idf", "set_idf_path", "set_stop_words", "textrank",
    "tfidf", "without_stop_words",
]  # fmt: skip

Item = TypeVar("Item")


def without_stop_words(cut: Iterable[Item], stop_words: Container[str] | None = None) -> list[Item]:
    """Drop stop words, punctuation and spaces from any cut: of words, pairs or tuples.

    The stop words are `STOP_WORDS` and those of `set_stop_words`, unless others are given.
    """
    check_many(cut, "words")
    unwanted = default_tfidf.stop_words if stop_words is None else stop_words

    def is_wanted(item: Any) -> bool:
        word = item if isinstance(item, str) else next(iter(item))
        if word in unwanted or word.lower() in unwanted:
            return False
        return word.isalnum() or any(category(c)[0] in "LN" or category(c) == "So" for c in word)

    return list(filter(is_wanted, cut))


def set_stop_words(stop_words_path: StrPath, *, encoding: str = "utf-8") -> None:
    """Add a file's words to those that both extractors skip."""
    for extractor in (default_tfidf, default_textrank):
        extractor.set_stop_words(stop_words_path, encoding=encoding)


def __getattr__(name: str) -> Any:
    if name == "ChineseAnalyzer" and find_spec("whoosh"):
        from seg.analyse.analyzer import ChineseAnalyzer

        return ChineseAnalyzer
    raise AttributeError(f"module 'seg.analyse' has no attribute {name!r}")
