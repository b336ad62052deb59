"""Count an IDF table from documents."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping

from seg.analyse.keywords import KeywordExtractor, keyword_key
from seg.runtime.segmenter import Text
from seg.tokenizer import Tokenizer, dt


def count_idf(
    documents: Iterable[Text], *, min_documents: int = 1, tokenizer: Tokenizer | None = None
) -> dict[str, float]:
    """Return log(documents / those that have the word), for each word that can be a keyword."""
    return idf_of_cuts((tokenizer or dt).cut_batch(documents), min_documents, keyword_key)


def idf_of_cuts(
    cuts: Iterable[list[str]], min_documents: int, key: Callable[[str], str]
) -> dict[str, float]:
    """Spellings with the same `key` are counted as one word. Blank documents do not count."""
    keys: dict[str, str] = {}
    counts: Counter[str] = Counter()
    documents = 0
    for words in map(set, cuts):
        documents += any(map(str.strip, words))
        keys |= {word: key(word) for word in words if word not in keys}
        counts.update({keys[word] for word in words})
    extractor = KeywordExtractor()
    extractor.stop_words = set()
    listed = sorted(extractor.candidates({*map(keyword_key, keys)}))
    return {
        word: math.log(documents / count)
        for word in listed
        if (count := counts[key(word)]) >= max(min_documents, 1)
    }


def idf_text(table: Mapping[str, float]) -> str:
    """In jieba's form, unless a word has a space in it."""
    between = "\t" if any(" " in word for word in table) else " "
    return "".join(f"{word}{between}{value:.4g}\n" for word, value in table.items())
