"""Make Python objects of the words in a piece."""

from typing import Any

from seg.lexicon.table import home, prefetch
from seg.native.cpython import (
    add_reference,
    drop_reference,
    give_to_list,
    give_to_tuple,
    new_list,
    new_number,
    new_string,
    new_tuple,
)
from seg.native.kernel import helper
from seg.text.piece import CACHED_STRINGS, Piece

# What stands for each word: itself, or a tuple of it and its offsets, tag number or probability.
PLAIN, WITH_SPAN, WITH_TAG, WITH_PROBABILITY = range(4)

_LONGEST_CACHED = 3  # three code points fit a 64-bit key


@helper
def _cache_slot(key: int) -> int:
    return home(key, 8 * CACHED_STRINGS) >> 2


@helper
def result_list(piece: Piece, form: int, first: int) -> Any:
    """List the words from `first` on.

    Most words are short and come again, and sharing a string is faster than making one.
    """
    codes, starts, ends = piece.codes, piece.word_starts, piece.word_ends
    cache, keys, count = piece.strings, piece.word_keys, piece.words
    for index in range(first, count):
        start, last = starts[index], ends[index] - 1
        second = (codes[min(start + 1, last)] + 1) * (last > start)
        key = codes[start] + 1 | second << 21 | (codes[last] + 1) * (last > start + 1) << 42
        keys[index] = key if last - start < _LONGEST_CACHED else -1
        prefetch(cache, _cache_slot(keys[index]))

    results = new_list(count - first)
    for index in range(first, count if results else 0):
        key, slot = keys[index], _cache_slot(keys[index])
        item = cache[slot + 1]
        if cache[slot] == key:
            add_reference(item)
        else:
            item = new_string(codes, starts[index], ends[index] - starts[index])
            if item and key > 0:
                add_reference(item)
                drop_reference(cache[slot + 1])
                cache[slot], cache[slot + 1] = key, item
        if item and form != PLAIN:
            item = _row(piece, form, index, item)
        if not item:
            drop_reference(results)
            return 0
        give_to_list(results, index - first, item)
    return results


@helper
def _row(piece: Piece, form: int, index: int, word: Any) -> Any:
    size = 3 if form == WITH_SPAN else 2
    row = new_tuple(size)
    if not row:
        drop_reference(word)
        return 0
    give_to_tuple(row, 0, word)
    for place in range(1, size):
        if form == WITH_PROBABILITY:
            number = new_number(piece.word_probabilities[index])
        elif form == WITH_TAG:
            number = new_number(piece.word_tags[index])
        else:
            number = new_number(piece.word_starts[index] if place == 1 else piece.word_ends[index])
        if not number:
            drop_reference(row)
            return 0
        give_to_tuple(row, place, number)
    return row
