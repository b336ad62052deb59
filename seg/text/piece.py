"""The working memory that the stages of a cut hand to one another.

Text goes through in pieces of at most STEPS steps. A step is what the network reads at a time: a
grapheme cluster, a run of letters or a run of digits. Gap `i` lies before step `i`.
"""

from itertools import accumulate

import numpy as np

from seg.native.struct import CACHE_LINE, Bytes, Floats, Int16s, Int32s, Int64s, Struct, lazy_zeros

STEPS = 1024
MAX_WORD_LENGTH = 256
FEATURES = 16
FACTS = 10
PAD = 4  # steps of padding on either side, for the network's window
SHORT_TEXT = 4096  # characters that are cut in a single call
BLOCK = 16384  # words after which a longer cut returns to Python
CACHED_STRINGS = 1 << 15

# What a gap allows. The network may cut or join at a FREE or a LOOSE gap, but no user word can end
# at a LOOSE one. Only a user word can part a JOIN, and nothing can part a GLUE.
LOOSE, FREE, CUT, JOIN, GLUE = range(5)

_MATCHES = 2 * STEPS * MAX_WORD_LENGTH  # of two tries
_WORDS = BLOCK + _MATCHES + STEPS


class Piece(Struct):
    # The texts, end to end, and how far the cut has come.
    codes: Int32s
    text_ends: Int64s
    text: int
    position: int
    end: int
    word_start: int
    covered: int  # full mode: the end of the last word given out

    steps: int
    kept: int  # the steps whose words are final; the next piece reads the rest again
    starts: Int64s  # (steps + 1) offsets into codes
    letters: Int32s  # the first code of each step, folded
    symbols: Int32s  # each step as the network knows it
    kinds: Bytes
    gaps: Bytes  # (steps + 1)
    boundaries: Bytes  # (steps + 1) 1 where a word starts

    # Dictionary words in the piece: the lexicon's, then the user's; each by length, then start.
    matches: int
    lexicon_matches: int
    reach: int  # the longest word of any trie
    match_starts: Int32s
    match_lengths: Int32s
    match_slots: Int32s
    match_values: Int32s
    match_scores: Floats
    match_order: Int32s
    walk_starts: Int32s
    walk_nodes: Int32s
    walk_keys: Int64s
    features: Bytes  # (steps, FEATURES)

    ids: Int32s  # (PAD + steps + PAD)
    bigram_ids: Int32s  # (PAD + steps + PAD) of each step and the next
    bigrams: Bytes  # (PAD + steps + PAD, bigram width)
    outputs: Bytes  # (2, 1 + steps + 1, 2 * hidden) of two layers, as 7-bit inputs
    cells: Int16s
    states: Int16s  # (steps, 2 * hidden + features) of the last layer
    scores: Int32s  # (steps, BMES)
    decoded: int
    forward: Int64s  # (steps + 1, BMES) best score up to and including step - 1
    backward: Int64s  # (steps, BMES) best score after each step
    sums: Floats  # (steps + 1, 8) scratch for routes and probabilities

    facts: Int32s  # (words, FACTS) what the tag head reads
    fact_rows: int

    words: int
    word_starts: Int64s
    word_ends: Int64s
    word_keys: Int64s
    word_tags: Int32s
    word_probabilities: Floats
    strings: Int64s  # (CACHED_STRINGS, 2) short words' codes and objects


def new_piece(width: int) -> Piece:
    """Allocate for networks with at most `width` values a step. Pages cost only once used."""
    rows = STEPS + 2 * PAD
    lengths = {
        "codes": SHORT_TEXT,
        "text_ends": 1,
        "features": rows * FEATURES,
        "bigrams": rows * width,
        "outputs": 2 * rows * width,
        "cells": rows + 2 * width,
        "states": rows * width,
        "scores": 4 * rows,
        "forward": 4 * rows,
        "backward": 4 * rows,
        "facts": FACTS * rows,
        "sums": 8 * rows,
        "strings": 2 * CACHED_STRINGS,
    }
    arrays = {name: dtype for name, (_, _, dtype) in Piece.layout.items() if dtype}
    usual = {"match": _MATCHES + 1, "word": _WORDS}
    sizes = {
        name: lengths.get(name, usual.get(name.split("_")[0], rows)) * dtype.itemsize
        for name, dtype in arrays.items()
    }
    # Arrays start on different lines of a page, or they would fight for the same cache sets.
    strides = [(size // CACHE_LINE + 1 | 1) * CACHE_LINE for size in sizes.values()]
    memory, piece = lazy_zeros(sum(strides), np.uint8), Piece()  # type: ignore[call-arg]
    for name, start in zip(arrays, accumulate(strides, initial=0), strict=False):
        setattr(piece, name, memory[start : start + sizes[name]].view(arrays[name]))
    return piece
