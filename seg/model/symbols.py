"""Give each row of a run its character and bigram ids, for training and for cutting."""

import sys
from typing import Any

import numpy as np

from seg.formats.container import Arrays
from seg.lexicon.hashing import build_table, find, home, prefetch
from seg.model.architecture import Expected, require, within
from seg.native.kernel import helper
from seg.native.struct import Int32s, Int64s, Struct, lazy_zeros
from seg.text.characters import HAN
from seg.text.units import EDGE, RARE_MARK
from seg.workspace.piece import PAD, Piece, Run
from seg.workspace.stage import stage

MAX_CHARACTERS = 2**16 - 1  # bigrams are pairs of 16-bit ids
_ROW_BITS = 28
_BLOCK = 1 << 12


class Symbols(Struct):
    """A reach is how many characters or bigrams a row reads on either side."""

    ids: Int32s  # by symbol; 0 is unknown
    bigrams: Int64s
    character_reach: int
    bigram_reach: int


def vocabulary_arrays(arrays: Arrays) -> tuple[Expected, dict[str, int]]:
    """Return what a model's two vocabularies must be, and the rows of their embeddings."""
    characters, bigrams = len(arrays["characters"]), len(arrays["bigrams"])
    expected: Expected = {
        "characters": ("int32", (characters,)),
        "bigrams": ("uint16", (bigrams, 2)),
    }
    return expected, {"character": characters + 1, "bigram": bigrams + 1}


def check_vocabularies(arrays: Arrays) -> None:
    characters = arrays["characters"]
    require(len(characters) <= MAX_CHARACTERS, "too many characters")
    require(within(characters, sys.maxunicode), "a character is not a code point")
    require(within(arrays["bigrams"], len(characters)), "a bigram names an unknown character")


@helper
def _bigram_key(first: Any, second: Any) -> Any:
    return (first << 16 | second) + 1


def make_symbols(
    characters: np.ndarray, bigrams: np.ndarray, character_reach: int = 0, bigram_reach: int = 1
) -> Symbols:
    """`characters` and `bigrams` (pairs of ids) take the ids 1, 2, 3 and so on."""
    ids = lazy_zeros(sys.maxunicode + 1, np.int32)
    ids[characters] = np.arange(1, len(characters) + 1)
    keys = lazy_zeros(len(bigrams), np.int64)  # which the system takes back
    for start in range(0, len(keys), _BLOCK):
        pairs = bigrams[start : start + _BLOCK].astype(np.int64)
        keys[start : start + _BLOCK] = _bigram_key(*pairs.T)
    table = build_table(keys, _ROW_BITS)
    return Symbols(
        ids=ids, bigrams=table, character_reach=character_reach, bigram_reach=bigram_reach
    )


@stage(reads="steps", writes="step_ids")
def identify(piece: Piece, symbols: Symbols) -> None:
    table, ids, steps = symbols.ids, piece.step_ids, piece.steps
    edge, rare_mark = table[EDGE], table[RARE_MARK]
    for place in range(PAD):
        ids[place] = ids[PAD + steps.count + place] = edge
    for step in range(steps.count):
        known = table[steps.symbols[step]]
        ids[PAD + step] = known | rare_mark * ((known == 0) & (steps.kinds[step] != HAN))


@helper
def look_up_windows(run: Run, symbols: Symbols, step_ids: Int32s, first: int, lookups: int) -> None:
    """Write each row's characters and then its bigrams, from column `first` of `run.ids` on.

    With reaches of 0 and 1, the row of 究 in 研究生 gets the ids of 究, 研究 and 究生.
    """
    ids, bigrams, column = run.ids, symbols.bigrams, first
    for offset in range(PAD - symbols.bigram_reach, PAD + symbols.bigram_reach):
        for row in range(run.rows):
            step = run.steps[row] + offset
            prefetch(bigrams, home(_bigram_key(step_ids[step], step_ids[step + 1]), len(bigrams)))
    for offset in range(PAD - symbols.character_reach, PAD + symbols.character_reach + 1):
        for row in range(run.rows):
            ids[row * lookups + column] = step_ids[run.steps[row] + offset]
        column += 1
    for offset in range(PAD - symbols.bigram_reach, PAD + symbols.bigram_reach):
        for row in range(run.rows):
            step = run.steps[row] + offset
            key = _bigram_key(step_ids[step], step_ids[step + 1])
            ids[row * lookups + column] = find(bigrams, key, _ROW_BITS)[1]
        column += 1
