"""A main dictionary: the shipped lexicon, or a file that takes its place."""

from __future__ import annotations

import sys
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import starmap
from pathlib import Path

import numpy as np

from seg.container import Arrays, read_container, write_container
from seg.lexicon.trie import Trie, content, counts_of, empty_trie, insert, trie_over
from seg.native.struct import Int32s
from seg.text.characters import character_table

FORMAT, VERSION = "seg lexicon", 1
DICTIONARY_NAME = "dict.txt"
TRIE_NAME = "lexicon/trie.safetensors"
PACKAGE = Path(__file__).parent.parent

Entries = dict[str, tuple[int, str | None]]  # word -> (count, tag)
_Row = tuple[str, int, str | None]


class Lexicon:
    """The trie serves cutting. The rows, which are slow to load, keep spellings and tags."""

    def __init__(self, trie: Trie, total: int, rows: Callable[[], Iterable[_Row]]) -> None:
        self.trie = trie
        self.total = total
        self.entries: Callable[[], Entries] = cache(lambda: {w: (n, tag) for w, n, tag in rows()})
        self._row_hashes = cache(lambda: np.sort(np.fromiter(map(hash, rows()), np.int64)).data)
        self.prefixes = cache(lambda: prefixes_of(self.entries()))

    def count(self, word: str) -> int:
        """Return the count of a word as the trie folds it, or 0."""
        return self.counts([word])[0]

    def counts(self, words: list[str]) -> list[int]:
        return counts_of.native(self.trie.address, words)

    def has_row(self, row: _Row) -> bool:
        """Compares 64-bit hashes, which take 3 MB where the entries take 100."""
        hashes, wanted = self._row_hashes(), hash(row)
        return hashes[bisect(hashes, wanted) - 1] == wanted


def prefixes_of(words: Iterable[str]) -> set[str]:
    return {word[:end] for word in words for end in range(1, len(word))}


def build_trie(characters: Int32s, words: Mapping[str, tuple[int, int]]) -> Trie:
    """Return a trie, as small as it can be, of word -> (value, count)."""
    trie = empty_trie(characters, len(prefixes_of(words).union(words)))
    insert(trie, list(words), list(starmap(content, words.values())))
    return trie


def exact_lexicon(entries: Entries, total: int) -> Lexicon:
    """Return a lexicon that matches without folding."""
    words = {word: (0, count) for word, (count, _) in entries.items() if count}
    trie = build_trie(character_table(), words)
    return Lexicon(trie, total, lambda: ((word, *details) for word, details in entries.items()))


def save_trie(trie: Trie, total: int, folding: tuple[str, str], folder: Path) -> None:
    description = {"total": total, "longest": trie.longest, "folding": folding}
    arrays: Arrays = {"slots": trie.slots, "counts": trie.counts}
    write_container(folder / TRIE_NAME, FORMAT, VERSION, description, arrays)


def load_lexicon(folder: Path) -> Lexicon:
    """Map the lexicon that a recipe wrote in a folder laid out like the package."""
    description, arrays = read_container(folder / TRIE_NAME, FORMAT, VERSION, mapped=True)
    characters = character_table(*description["folding"])
    trie = trie_over(characters, arrays["slots"], arrays["counts"], description["longest"])

    def rows() -> Iterator[_Row]:
        with (folder / DICTIONARY_NAME).open(encoding="utf-8") as lines:
            for word, count, tag in map(str.split, lines):
                yield word, int(count), sys.intern(tag)

    return Lexicon(trie, description["total"], rows)


@cache
def shipped_lexicon() -> Lexicon:
    return load_lexicon(PACKAGE)
