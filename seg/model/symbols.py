"""Give each step of a piece its character id and bigram id, for training and for cutting."""

import sys

import numpy as np

from seg.lexicon.table import build_table, find, home, prefetch
from seg.native.kernel import helper, kernel
from seg.native.struct import Int32s, Int64s, Struct, lazy_zeros
from seg.text.characters import HAN
from seg.text.piece import PAD, Piece
from seg.text.units import EDGE, RARE_MARK

_ROW_BITS = 28


class Symbols(Struct):
    ids: Int32s  # by symbol; 0 is unknown
    bigrams: Int64s


@helper
def _bigram_key(first: int, second: int) -> int:
    return (first << 16 | second) + 1


def make_symbols(characters: np.ndarray, bigrams: np.ndarray) -> Symbols:
    """`characters` and `bigrams` (pairs of ids) take the ids 1, 2, 3 and so on."""
    ids = lazy_zeros(sys.maxunicode + 1, np.int32)
    ids[characters] = np.arange(1, len(characters) + 1)
    keys = np.asarray(_bigram_key(*bigrams.astype(np.int64).T))
    return Symbols(ids=ids, bigrams=build_table(keys, np.arange(1, len(keys) + 1), _ROW_BITS))


@kernel
def identify(symbols: Symbols, piece: Piece) -> None:
    table, bigrams, ids, bigram_ids = symbols.ids, symbols.bigrams, piece.ids, piece.bigram_ids
    steps, step_symbols, kinds = piece.steps, piece.symbols, piece.kinds
    previous = table[EDGE]
    for row in range(steps + 2 * PAD):
        step = row - PAD
        current = table[EDGE]
        if 0 <= step < steps:
            current = table[step_symbols[step]]
            if not current and kinds[step] != HAN:
                current = table[RARE_MARK]
        ids[row] = current
        prefetch(bigrams, home(_bigram_key(previous, current), len(bigrams)))
        previous = current
    for row in range(steps + 2 * PAD - 1):
        bigram_ids[row] = find(bigrams, _bigram_key(ids[row], ids[row + 1]), _ROW_BITS)[1]
