"""Make Python strings of the words in a piece."""

from typing import Any

from seg.lexicon.table import home
from seg.native.cpython import add_reference, drop_reference, give_to_list, new_list, new_string
from seg.native.kernel import helper
from seg.text.piece import CACHED_STRINGS, Piece

_LONGEST_CACHED = 3  # three code points fit a 64-bit key


@helper
def word_list(piece: Piece) -> Any:
    """Most words are short and come again, and sharing a string is faster than making one."""
    codes, starts, ends, cache = piece.codes, piece.word_starts, piece.word_ends, piece.strings
    words = new_list(piece.words)
    for index in range(piece.words if words else 0):
        start, last = starts[index], ends[index] - 1
        length = last + 1 - start
        second = (codes[min(start + 1, last)] + 1) * (length > 1)
        key = codes[start] + 1 | second << 21 | (codes[last] + 1) * (length > 2) << 42
        slot = home(key, 8 * CACHED_STRINGS) // 4
        word = cache[slot + 1]
        if cache[slot] == key and length <= _LONGEST_CACHED:
            add_reference(word)
        else:
            word = new_string(codes, start, length)
            if not word:
                drop_reference(words)
                return 0
            if length <= _LONGEST_CACHED:
                add_reference(word)
                drop_reference(cache[slot + 1])
                cache[slot], cache[slot + 1] = key, word
        give_to_list(words, index, word)
    return words
