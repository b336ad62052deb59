"""A main dictionary: the shipped lexicon, or a file that takes its place."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path

from seg.container import Arrays, read_container, write_container
from seg.lexicon.trie import MAX_COUNT, Trie, empty_trie, insert, look_up, trie_over
from seg.native.struct import Int32s
from seg.text.characters import character_table

FORMAT, VERSION = "seg lexicon", 1
DICTIONARY_NAME = "dict.txt"
TRIE_NAME = "lexicon/trie.safetensors"
PACKAGE = Path(__file__).parent.parent

Entries = dict[str, tuple[int, str | None]]  # word -> (count, tag)


class Lexicon:
    """The trie serves cutting. `entries`, which is slow to load, keeps spellings and tags."""

    def __init__(self, trie: Trie, total: int, entries: Callable[[], Entries]) -> None:
        self.trie = trie
        self.total = total
        self.entries = cache(entries)
        self.prefixes = cache(lambda: prefixes_of(self.entries()))

    def count(self, word: str) -> int:
        """Return the count of a word as the trie folds it, or 0."""
        slot = look_up.native(self.trie.address, word)
        return int(self.trie.counts[slot]) if slot >= 0 else 0


def prefixes_of(words: Iterable[str]) -> set[str]:
    return {word[:end] for word in words for end in range(1, len(word))}


def build_trie(characters: Int32s, words: Mapping[str, tuple[int, int]]) -> Trie:
    """Return a trie, as small as it can be, of word -> (value, count)."""
    trie = empty_trie(characters, len(prefixes_of(words).union(words)))
    for word, (value, count) in words.items():
        insert.native(trie.address, word, value, min(count, MAX_COUNT))
    return trie


def exact_lexicon(entries: Entries, total: int) -> Lexicon:
    """Return a lexicon that matches without folding."""
    words = {word: (0, count) for word, (count, _) in entries.items() if count}
    return Lexicon(build_trie(character_table(), words), total, lambda: entries)


def save_trie(trie: Trie, total: int, folding: tuple[str, str], folder: Path) -> None:
    description = {"total": total, "longest": trie.longest, "folding": folding}
    arrays: Arrays = {"slots": trie.slots, "counts": trie.counts}
    write_container(folder / TRIE_NAME, FORMAT, VERSION, description, arrays)


def load_lexicon(folder: Path) -> Lexicon:
    """Map the lexicon that a recipe wrote in a folder laid out like the package."""
    description, arrays = read_container(folder / TRIE_NAME, FORMAT, VERSION, mapped=True)
    characters = character_table(*description["folding"])
    trie = trie_over(characters, arrays["slots"], arrays["counts"], description["longest"])

    def entries() -> Entries:
        fields = (folder / DICTIONARY_NAME).read_text(encoding="utf-8").split()
        details = zip(map(int, fields[1::3]), map(sys.intern, fields[2::3]), strict=True)
        return dict(zip(fields[::3], details, strict=True))

    return Lexicon(trie, description["total"], entries)


@cache
def shipped_lexicon() -> Lexicon:
    return load_lexicon(PACKAGE)
