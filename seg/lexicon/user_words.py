"""A tokenizer's own words: kept as plain data, which pickles, and in a trie, which cuts."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from seg.formats.limits import MAX_CUT, SHARED_COUNTS
from seg.lexicon.trie import (
    MAX_COUNT,
    Trie,
    content,
    empty_trie,
    insert,
    is_prefix,
    is_word,
    label_of,
    look_up,
    make_value,
    value_at,
)
from seg.lexicon.user_matches import DELETED, HINT, SPLIT, USER_STRENGTH
from seg.native.struct import Int32s

MAX_CHARACTERS = 40_000_000  # twice as many nodes must fit a slot's 27 bits
_FIRST_NODES = 4096
_CUTS_SHIFT, _COUNT_SHIFT = 5, 37


class Entry(NamedTuple):
    """Tables hold it packed into one int, which is a quarter of the size."""

    kind: int
    times: int = 0  # its count; 0 if none was given. A hint's is its strength
    cuts: Sequence[int] = ()  # offsets, for a word that is deleted or split


@lru_cache(SHARED_COUNTS)
def pack(kind: int, times: int | None = None, cuts: tuple[int, ...] = ()) -> int:
    bits = sum(1 << offset for offset in set(cuts) if offset <= MAX_CUT)
    return (times or 0) << _COUNT_SHIFT | bits << _CUTS_SHIFT | kind


@lru_cache(SHARED_COUNTS)
def unpack(packed: int) -> Entry:
    bits = packed >> _CUTS_SHIFT & MAX_COUNT
    cuts = tuple(offset for offset in range(bits.bit_length()) if bits >> offset & 1)
    return Entry(packed & ((1 << _CUTS_SHIFT) - 1), _times(packed), cuts)


def _times(packed: int) -> int:
    return packed >> _COUNT_SHIFT


def hints(strengths: Mapping[str, int]) -> dict[str, int]:
    """Return the entries of a model's own words."""
    return {word: pack(HINT, strength) for word, strength in strengths.items()}


@lru_cache(SHARED_COUNTS)
def _content(packed: int) -> int:
    kind, times, cuts = unpack(packed)
    # A word that is deleted or split has no use for a count, so that place holds its cuts.
    count = sum(1 << offset for offset in cuts) if kind & (DELETED | SPLIT) else times
    return content(make_value(times if kind == HINT else USER_STRENGTH, kind), count)


class GrowingTrie:
    """Callers hold LOCK to change it. Readers need no lock, but must keep the trie they use."""

    def __init__(
        self,
        characters: Int32s,
        background: Mapping[str, int],
        entries: dict[str, int],
        to_content: Callable[[int], int],
    ) -> None:
        self._characters, self._background, self._to_content = characters, background, to_content
        self.entries = entries  # oldest first, so that the last of two spellings wins
        self.trie = self._rebuilt(0) if background or entries else None

    def update(self, entries: dict[str, int]) -> list[int]:
        """Add entries, and return those replaced. The dict may be kept, as a copy can be large."""
        if not entries:
            return []
        nodes = sum(map(len, entries))
        trie = self.trie if self.trie and self.trie.has_room(nodes) else self._rebuilt(nodes)
        self._insert(trie, entries)
        self.trie = trie
        replaced = [self.entries.pop(word) for word in entries.keys() & self.entries.keys()]
        if self.entries:
            self.entries.update(entries)
        else:
            self.entries = entries
        return replaced

    def _rebuilt(self, extra: int) -> Trie:
        held = sum(map(len, chain(self._background, self.entries)))
        if held + extra > MAX_CHARACTERS:
            raise ValueError(f"user words may have {MAX_CHARACTERS:,} characters in all")
        trie = empty_trie(self._characters, 2 * held + extra + _FIRST_NODES, is_user=True)
        self._insert(trie, self._background)
        self._insert(trie, self.entries)
        return trie

    def _insert(self, trie: Trie, entries: Mapping[str, int]) -> None:
        insert.native(trie.address, list(entries), list(map(self._to_content, entries.values())))


class UserWords(GrowingTrie):
    def __init__(
        self, characters: Int32s, background: Mapping[str, int], entries: dict[str, int]
    ) -> None:
        """`background` has the words that come with the model or the dictionary file."""
        super().__init__(characters, background, entries, _content)
        self.total = sum(map(_times, entries.values()))

    def update(self, entries: dict[str, int]) -> list[int]:
        added = sum(map(_times, entries.values()))
        replaced = super().update(entries)
        self.total += added - sum(map(_times, replaced))
        return replaced

    def kind(self, word: str) -> int | None:
        """Return the kind of the word's entry, in any of its spellings."""
        value = self._value(word)
        return label_of(value) if is_word(value) else None

    def begins(self, prefix: str) -> bool:
        return bool(is_prefix(self._value(prefix)))

    def _value(self, word: str) -> int:
        trie = self.trie
        slot = look_up.native(trie.address, word) if trie else -1
        return value_at(trie, slot) if trie and slot >= 0 else 0
