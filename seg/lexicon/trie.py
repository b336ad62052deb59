"""A trie in a hash table: a node is a slot, keyed by its parent's slot and its character.

Nodes never move, and each appears with one store that releases all before it, so a trie can be
read while it grows.
"""

from typing import Any

import numpy as np

from seg.lexicon.hashing import LOAD, empty_table, find, publish
from seg.native.cpython import (
    code_at,
    drop_reference,
    give_to_list,
    item_at,
    list_length,
    new_list,
    new_number,
    string_length,
    value_of,
)
from seg.native.kernel import helper, kernel
from seg.native.struct import Bytes, Int32s, Int64s, Struct, UInt32s, lazy_zeros
from seg.text.characters import folded, folds

# A node's value.
VALUE_BITS = 15
STRENGTH = 15  # how surely the word, where it is found, is a word there; 0 hides it from features
WORD = 1 << 4
PREFIX = 1 << 5
MIXED = 1 << 6  # a lexicon word that is not all Han
_LABEL_SHIFT = 7  # above that, the lexicon's tag class or the kind of a user's entry
TAG_CLASSES = 128
IN_JIEBA = 1 << 14  # a lexicon word that jieba's dictionary has

ROOT = -1
_OPENING_BYTES = 1 << 17  # small enough to stay in the second-level cache
_BLOCK = 1 << 15
MAX_COUNT = 2**32 - 1
VALUE_MASK = (1 << VALUE_BITS) - 1


@helper
def strength_of(value: int) -> int:
    return value & STRENGTH


@helper
def is_word(value: int) -> int:
    return (value & WORD) // WORD


@helper
def is_prefix(value: int) -> int:
    return (value & PREFIX) // PREFIX


@helper
def label_of(value: Any) -> Any:
    return value >> _LABEL_SHIFT


@helper
def tag_class_of(value: int) -> int:
    return label_of(value) & (TAG_CLASSES - 1)


def make_value(strength: int, label: int = 0, mixed: bool = False) -> int:
    return label << _LABEL_SHIFT | MIXED * mixed | strength


class Trie(Struct):
    characters: Int32s  # gives the folding
    slots: Int64s
    counts: UInt32s  # by slot
    roots: Int64s  # by folded code: slot << VALUE_BITS | value, which saves every walk a look-up
    openings: Bytes  # of a user trie: a bit for the hash of each word's first two characters
    nodes: int
    longest: int
    is_user: int
    folds: int

    def has_room(self, nodes: int) -> bool:
        return self.nodes + nodes <= LOAD * len(self.slots)


def empty_trie(characters: Int32s, nodes: int, is_user: bool = False) -> Trie:
    trie = trie_over(characters, empty_table(nodes), 0, is_user)
    trie.counts = np.zeros(len(trie.slots), np.uint32)
    return trie


def trie_over(characters: Int32s, slots: Int64s, longest: int, is_user: bool = False) -> Trie:
    """It has no counts yet."""
    roots, counts = lazy_zeros(len(characters), np.int64), np.zeros(0, np.uint32)
    # A block at a time: freed memory stays with the process, and this runs at every start.
    for start in range(0, len(slots) if longest else 0, _BLOCK):
        some = slots[start : start + _BLOCK]
        places = start + np.flatnonzero((some > 0) & (some < child_key(ROOT + 1, 0) << VALUE_BITS))
        letters = (slots[places] >> VALUE_BITS) - child_key(ROOT, 0)
        roots[letters] = places << VALUE_BITS | slots[places] & VALUE_MASK
    return Trie(
        characters=characters, slots=slots, counts=counts, roots=roots, nodes=0, longest=longest,
        openings=lazy_zeros(_OPENING_BYTES, np.uint8), is_user=is_user,
        folds=folds(characters),
    )  # fmt: skip


@helper
def child_key(parent: int, letter: int) -> int:
    return (parent + 2) << 21 | letter


def parent_and_letter(key: Any) -> tuple[Any, Any]:
    return (key >> 21) - 2, key & ((1 << 21) - 1)


@helper
def opening_bit(first: int, second: int) -> int:
    return (first * 0x9E3B + second) & (8 * _OPENING_BYTES - 1)


def content(value: int, count: int) -> int:
    return min(count, MAX_COUNT) << VALUE_BITS | value


@kernel
def insert(trie: Trie, words: list[str], contents: list[int]) -> None:
    """Set each word's `content`. The caller has made room."""
    for index in range(list_length(words)):
        packed = value_of(item_at(contents, index))
        _insert_word(trie, item_at(words, index), packed & VALUE_MASK, packed >> VALUE_BITS)


@helper
def _insert_word(trie: Trie, word: str, value: int, count: int) -> None:
    slots = trie.slots
    length = string_length(word)
    trie.longest = max(trie.longest, length)
    node, letter = ROOT, 0
    for index in range(length):
        code = code_at(word, index)
        last, letter = letter, folded(code, trie.characters[code])
        key = child_key(node, letter)
        node, old = find(slots, key, VALUE_BITS)
        trie.nodes += not old
        if index == 1:
            trie.openings[opening_bit(last, letter) >> 3] |= 1 << (opening_bit(last, letter) & 7)
        if index < length - 1:
            publish(slots, node, key << VALUE_BITS | old | PREFIX)
        else:
            trie.counts[node] = count
            publish(slots, node, key << VALUE_BITS | (old & PREFIX) | value | WORD)
        if index == 0:
            publish(trie.roots, letter, node << VALUE_BITS | slots[node] & VALUE_MASK)


@kernel
def look_up(trie: Trie, word: str) -> int:
    """Return the slot of a word or a prefix of one, or -1."""
    return _slot_of(trie, word)


@kernel
def counts_of(trie: Trie, words: list[str]) -> Any:
    """Return a list of each word's count, or 0."""
    counts = new_list(list_length(words))
    for index in range(list_length(words) if counts else 0):
        slot = _slot_of(trie, item_at(words, index))
        count = new_number(trie.counts[slot] if slot >= 0 else 0)
        if not count:
            drop_reference(counts)
            return 0
        give_to_list(counts, index, count)
    return counts


@helper
def _slot_of(trie: Trie, word: str) -> int:
    node, value = ROOT, 0
    for index in range(string_length(word)):
        node, value = descend(trie, node, code_at(word, index))
        if not value:
            break
    return node if value else -1


@helper
def descend(trie: Trie, node: int, code: int) -> tuple[int, int]:
    """Return the slot and value of a node's child; the value is 0 if there is none."""
    return find(trie.slots, child_key(node, folded(code, trie.characters[code])), VALUE_BITS)


def value_at(trie: Trie, slot: int) -> int:
    return int(trie.slots[slot]) & VALUE_MASK
