"""Keywords by TF-IDF and TextRank, and an analyser for Whoosh."""

from importlib.util import find_spec
from typing import Any

from seg.analyse.textrank import TextRank
from seg.analyse.tfidf import TFIDF
from seg.support.files import StrPath

default_tfidf = TFIDF()
default_textrank = TextRank()

# As in jieba, these two functions hide the modules of the same names.
extract_tags = tfidf = default_tfidf.extract_tags
textrank = default_textrank.textrank
set_idf_path = default_tfidf.set_idf_path

__all__ = [
    "TFIDF", "TextRank", "default_textrank", "default_tfidf", "extract_tags", "set_idf_path",
    "set_stop_words", "textrank", "tfidf",
]  # fmt: skip


def set_stop_words(stop_words_path: StrPath, *, encoding: str = "utf-8") -> None:
    """Add a file's words, one a line, to those that both extractors skip."""
    for extractor in (default_tfidf, default_textrank):
        extractor.set_stop_words(stop_words_path, encoding=encoding)


def __getattr__(name: str) -> Any:
    if name == "ChineseAnalyzer" and find_spec("whoosh"):
        from seg.analyse.analyzer import ChineseAnalyzer

        return ChineseAnalyzer
    raise AttributeError(f"module 'seg.analyse' has no attribute {name!r}")
