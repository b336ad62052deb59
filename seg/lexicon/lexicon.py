"""A main dictionary: the shipped lexicon, or a file that takes its place.

A network learns to read one edition of the lexicon, and its model names that edition. The lexicon
keeps what every earlier edition said of each word, so a model gives the same words for good.
"""

from __future__ import annotations

import sys
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import starmap
from pathlib import Path

import numpy as np

from seg.formats.container import Arrays, read_container, write_container
from seg.lexicon.trie import (
    MIXED,
    PREFIX,
    STRENGTH,
    WORD,
    Trie,
    content,
    counts_of,
    empty_trie,
    insert,
    trie_over,
)
from seg.native.struct import Bytes, Int32s, UInt32s, aligned
from seg.support.errors import InputError
from seg.support.files import PACKAGE
from seg.support.lock import LOCK
from seg.text.characters import character_table

FORMAT, VERSION = "seg lexicon", 1
DICTIONARY_NAME = "dict.txt"
TRIE_NAME = "lexicon/trie.safetensors"
# Most programs need neither of these, so they load late.
COUNTS_NAME, EDITIONS_NAME = "lexicon/counts.safetensors", "lexicon/editions.safetensors"
FIRST_EDITION = "0.1.0"  # that of models in format 1, which name none
EDITION_BITS = STRENGTH | WORD | PREFIX | MIXED  # all that the features read of a node

Entries = dict[str, tuple[int, str | None]]  # word -> (count, tag)
_Row = tuple[str, int, str | None]


class Lexicon:
    """The trie serves cutting. The rows, which are slow to load, keep spellings and tags."""

    def __init__(
        self,
        trie: Trie,
        total: int,
        rows: Callable[[], Iterable[_Row]],
        edition: str = "",
        earlier: Callable[[], Mapping[str, Bytes]] = dict,
        counts: Callable[[], UInt32s] | None = None,
    ) -> None:
        """`earlier` gives each earlier edition's EDITION_BITS, by slot; `counts`, the trie's."""
        self.trie, self.total, self.edition, self.earlier = trie, total, edition, earlier
        self.entries: Callable[[], Entries] = cache(lambda: {w: (n, tag) for w, n, tag in rows()})
        self._row_hashes = cache(lambda: np.sort(np.fromiter(map(hash, rows()), np.int64)).data)
        self.prefixes = cache(lambda: prefixes_of(self.entries()))
        self._tries, self._read_counts = {edition: trie}, counts

    def load_counts(self) -> None:
        """Call this before any kernel reads `trie.counts`."""
        with LOCK:
            if self._read_counts:
                self.trie.counts, self._read_counts = self._read_counts(), None

    def as_of(self, edition: str) -> Trie:
        """Return the trie as a model that was trained with that edition must see it."""
        if edition not in self._tries:
            if (bits := self.earlier().get(edition)) is None:
                raise InputError(
                    f"the model was trained with the lexicon {edition!r}, and this seg has "
                    f"{self.edition!r}; use the seg that trained it, or a later one"
                )
            trie = self.trie
            slots = aligned(trie.slots, np.int64)
            slots &= ~EDITION_BITS
            slots |= bits
            self._tries[edition] = trie_over(trie.characters, slots, trie.longest)
        return self._tries[edition]

    def count(self, word: str) -> int:
        """Return the count of a word as the trie folds it, or 0."""
        return self.counts([word])[0]

    def counts(self, words: list[str]) -> list[int]:
        if self._read_counts:
            self.load_counts()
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


def save_trie(
    trie: Trie, total: int, folding: tuple[str, str], edition: str, earlier: Arrays, folder: Path
) -> None:
    description = {"total": total, "longest": trie.longest, "folding": folding, "edition": edition}
    write_container(folder / TRIE_NAME, FORMAT, VERSION, description, {"slots": trie.slots})
    for name, arrays in ((COUNTS_NAME, {"counts": trie.counts}), (EDITIONS_NAME, earlier)):
        write_container(folder / name, FORMAT, VERSION, {"edition": edition}, arrays)


def load_lexicon(folder: Path) -> Lexicon:
    """Read the lexicon that a recipe wrote in a folder laid out like the package."""
    description, arrays = read_container(folder / TRIE_NAME, FORMAT, VERSION)
    characters = character_table(*description["folding"])
    trie = trie_over(characters, arrays["slots"], description["longest"])
    edition = description["edition"]

    def rows() -> Iterator[_Row]:
        with (folder / DICTIONARY_NAME).open(encoding="utf-8") as lines:
            for word, count, tag in map(str.split, lines):
                yield word, int(count), sys.intern(tag)

    def late(name: str) -> Arrays:
        later, arrays = read_container(folder / name, FORMAT, VERSION)
        check_edition(later["edition"], edition)
        return arrays

    return Lexicon(
        trie, description["total"], rows, edition, lambda: late(EDITIONS_NAME),
        lambda: late(COUNTS_NAME)["counts"],
    )  # fmt: skip


def check_edition(found: str, loaded: str) -> None:
    """For the package's files that load late, and fit only the lexicon that they came with."""
    if found != loaded:
        raise InputError("seg's files have changed since this process loaded them; restart it")


@cache
def shipped_lexicon() -> Lexicon:
    return load_lexicon(PACKAGE)
