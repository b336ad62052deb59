"""A tokenizer's own words: kept as plain data, which pickles, and in a trie, which cuts."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from itertools import chain

from seg.lexicon.trie import (
    LABEL_SHIFT,
    MAX_COUNT,
    PREFIX,
    WORD,
    Trie,
    content,
    empty_trie,
    insert,
    look_up,
    value_at,
)
from seg.lexicon.user_matches import DELETED, HINT, USER_STRENGTH
from seg.native.struct import Int32s
from seg.text.piece import MAX_WORD_LENGTH

MAX_WORDS = 10_000_000
MAX_CHARACTERS = 40_000_000  # twice as many nodes must fit a slot's 27 bits
SHARED_COUNTS = 1 << 14  # counts repeat, and a million ints of their own would take 32 MB
_FIRST_NODES = 4096

# An entry is one int, a quarter of a tuple's size: count, offsets to cut at, label.
_CUTS_SHIFT, _COUNT_SHIFT = 3, 35


@lru_cache(SHARED_COUNTS)
def entry(label: int, count: int | None = None, cuts: int = 0) -> int:
    return (count or 0) << _COUNT_SHIFT | (cuts & MAX_COUNT) << _CUTS_SHIFT | label


def hints(strengths: Mapping[str, int]) -> dict[str, int]:
    """Return the entries of a model's own words. A hint's count is its strength."""
    return {word: entry(HINT, strength) for word, strength in strengths.items()}


def label_of(packed: int) -> int:
    return packed & ((1 << _CUTS_SHIFT) - 1)


def count_of(packed: int) -> int:
    """0 means that none was given."""
    return packed >> _COUNT_SHIFT


@lru_cache(SHARED_COUNTS)
def _content(packed: int) -> int:
    label = label_of(packed)
    # A deleted word has no use for a count, so its place holds the offsets to cut at.
    count = packed >> _CUTS_SHIFT & MAX_COUNT if label == DELETED else count_of(packed)
    strength = count if label == HINT else USER_STRENGTH
    return content(label << LABEL_SHIFT | strength, count)


def word_problem(word: str) -> str | None:
    if len(word) > MAX_WORD_LENGTH:
        return f"{word[:20]!r}... has {len(word)} characters; the limit is {MAX_WORD_LENGTH}"
    return None


class UserWords:
    """Callers hold LOCK to change it. Readers need no lock, but must keep the trie they use."""

    def __init__(
        self, characters: Int32s, background: Mapping[str, int], entries: dict[str, int]
    ) -> None:
        """`background` has the words that come with the model or the dictionary file."""
        self._characters, self._background = characters, background
        self.entries = entries  # oldest first, so that the last of two spellings wins
        self.total = sum(map(count_of, entries.values()))
        self.trie = self._rebuilt(0) if background or entries else None

    def update(self, entries: dict[str, int]) -> None:
        """Add or replace entries. The dict may be kept, since a copy can be large."""
        if not entries:
            return
        nodes = sum(map(len, entries))
        trie = self.trie if self.trie and self.trie.has_room(nodes) else self._rebuilt(nodes)
        self._insert(trie, entries)
        self.trie = trie
        replaced = [self.entries.pop(word) for word in entries.keys() & self.entries.keys()]
        self.total += sum(map(count_of, entries.values())) - sum(map(count_of, replaced))
        if self.entries:
            self.entries.update(entries)
        else:
            self.entries = entries

    def label(self, word: str) -> int | None:
        """Return the label of the word in any of its spellings."""
        value = self._value(word)
        return value >> LABEL_SHIFT if value & WORD else None

    def begins(self, prefix: str) -> bool:
        return bool(self._value(prefix) & PREFIX)

    def _value(self, word: str) -> int:
        trie = self.trie
        slot = look_up.native(trie.address, word) if trie else -1
        return value_at(trie, slot) if trie and slot >= 0 else 0

    def _rebuilt(self, extra: int) -> Trie:
        held = sum(map(len, chain(self._background, self.entries)))
        if held + extra > MAX_CHARACTERS:
            raise ValueError(f"user words may have {MAX_CHARACTERS:,} characters in all")
        trie = empty_trie(self._characters, 2 * held + extra + _FIRST_NODES, is_user=True)
        self._insert(trie, self._background)
        self._insert(trie, self.entries)
        return trie

    @staticmethod
    def _insert(trie: Trie, entries: Mapping[str, int]) -> None:
        insert.native(trie.address, list(entries), list(map(_content, entries.values())))
