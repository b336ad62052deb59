"""Turn the matches into the 16 dictionary features.

They say that a step is the head of a word of 2, 3, 4, 5 or more steps; inside one of 3, 4, 5, 6 or
more; the tail of one of 2, 3, 4, 5 or more; or a word alone. Each holds the strength of the
strongest such word, as a byte of which FEATURE_ONE stands for 1.
"""

from typing import Any

from seg.lexicon.trie import MIXED, strength_of
from seg.native.emitter import Emitter
from seg.native.kernel import helper, primitive
from seg.text.characters import HAN
from seg.text.units import Rules
from seg.workspace.gaps import CUT, FREE, GLUE, JOIN
from seg.workspace.piece import FEATURES, Piece
from seg.workspace.stage import stage

HEAD, MIDDLE, TAIL, SINGLE = 0, 5, 10, 15
FEATURE_ONE = 128
_STRENGTH_STEP = 8
_LONG = 7  # words from this length on have the same features


@primitive
def clear_features(emit: Emitter, features: Any, at: Any) -> None:
    features.store(at, emit.constant(8, [0] * FEATURES))


@helper
def _open_mixed_word(piece: Piece, first: int, last: int) -> None:
    gaps, kinds = piece.gaps, piece.steps.kinds
    if gaps[first] != GLUE != gaps[last + 1]:
        for gap in range(first + 1, last + 1):
            if gaps[gap] == CUT:
                gaps[gap] = FREE if kinds[gap] == HAN or kinds[gap - 1] == HAN else JOIN


@stage(reads="steps matches", writes="features", updates="gaps")
def make_features(piece: Piece, rules: Rules) -> None:
    """In 研究生, 究 is the tail of a word of two and the middle of a word of three.

    Also opens the gaps inside lexicon words that are not all Han, such as T恤 and C++.
    """
    features, matches = piece.features, piece.matches
    for step in range(piece.steps.count):
        clear_features(features, step * FEATURES)
    done_from = done_to = done_strength = 0  # long words overlap, and need not repeat each other
    for index in range(matches.count):
        first, length, value = matches.starts[index], matches.lengths[index], matches.values[index]
        strength = strength_of(value) * _STRENGTH_STEP
        last = first + length - 1
        size = min(length, 6) - 2
        head = first * FEATURES + (HEAD + size if length > 1 else SINGLE)
        features[head] = max(features[head], strength)
        if length == 1:
            continue
        tail = last * FEATURES + TAIL + size
        features[tail] = max(features[tail], strength)
        step = first + 1
        if length >= _LONG:
            if done_from <= step < done_to and strength <= done_strength:
                step = done_to
            done_from, done_to, done_strength = first + 1, last, strength
        while step < last:
            middle = step * FEATURES + MIDDLE + min(length, _LONG) - 3
            features[middle] = max(features[middle], strength)
            step += 1
        if value & MIXED and rules.units:
            _open_mixed_word(piece, first, last)
