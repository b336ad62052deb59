"""A Whoosh analyser: search-mode words, lower-cased and stemmed."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from typing import Any

from whoosh import analysis
from whoosh.lang.porter import stem

from seg.tokenizer import dt

STOP_WORDS = analysis.STOP_WORDS | {"的", "了", "和"}


class ChineseTokenizer(analysis.Tokenizer):
    def __call__(self, text: str, **options: Any) -> Iterator[Any]:
        token = analysis.Token(
            removestops=options.get("removestops", True), mode=options.get("mode", "")
        )
        for word, start, end in dt.tokenize(text, "search"):
            # One Han character can be a word; one letter, digit or mark is noise.
            if any(map(str.isalnum, word)) and (len(word) > 1 or not word.isascii()):
                token.text = token.original = word
                token.pos, token.startchar, token.endchar = start, start, end
                yield token


def ChineseAnalyzer(
    stoplist: Collection[str] = STOP_WORDS,
    minsize: int = 1,
    stemfn: Callable[[str], str] = stem,
    cachesize: int = 50000,
) -> Any:
    return analysis.CompositeAnalyzer(
        ChineseTokenizer(),
        analysis.LowercaseFilter(),
        analysis.StopFilter(stoplist, minsize),
        analysis.StemFilter(stemfn, cachesize=cachesize),
    )
