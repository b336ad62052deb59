"""The `jieba` standard: join the network's words back into those of jieba's dictionary.

This is jieba's most probable route, taken over words and not characters, so nothing is split.
"""

import math

from seg.engine.lattice import NONE
from seg.engine.routes import Counts
from seg.lexicon.trie import IN_JIEBA, ROOT, descend, is_word, strength_of
from seg.native.kernel import helper
from seg.text.characters import DIGIT
from seg.workspace.gaps import CUT
from seg.workspace.piece import Piece
from seg.workspace.stage import stage

# A weak pair such as 不是 is split by convention. When the network splits a strong one, such as
# 将来, it means it.
_WEAK = 8


@helper
def _log_count(piece: Piece, counts: Counts, first: int, end: int) -> float:
    node, value, position = ROOT, 1, piece.steps.starts[first]
    while value and position < piece.steps.starts[end]:
        node, value = descend(counts.lexicon, node, piece.text.codes[position])
        position += 1
    return math.log(max(counts.lexicon.counts[node] * is_word(value), 1))


@helper
def _gain(piece: Piece, counts: Counts, index: int, log_total: float) -> float:
    """How much more probable the match is than its parts; 0 if a user or a rule parted them."""
    first = piece.matches.starts[index]
    # A lone character after a number belongs with that: 28日/电 has no 日电.
    if first and piece.steps.kinds[first - 1] == DIGIT and piece.boundaries[first + 1]:
        return 0.0
    gain = math.log(counts.lexicon.counts[piece.matches.slots[index]]) - log_total
    end = first + piece.matches.lengths[index]
    for gap in range(first + 1, end + 1):
        if piece.boundaries[gap]:
            if gap < end and piece.gaps[gap] == CUT:
                return 0.0
            gain -= _log_count(piece, counts, first, gap) - log_total
            first = gap
    return gain


@stage(reads="text.codes steps gaps matches", updates="boundaries", scratch="joins")
def join_words(piece: Piece, counts: Counts) -> None:
    """工作/人员 becomes 工作人员, and 不/是 becomes 不是."""
    matches, joins, boundaries = piece.matches, piece.joins, piece.boundaries
    steps, words = piece.steps.count, 0
    for gap in range(steps + 1):
        words += boundaries[gap]
        joins.words_to[gap], joins.firsts[gap] = words, NONE
    lowest, highest = steps, 0
    for index in range(matches.first_user - 1, -1, -1):
        first, length, value = matches.starts[index], matches.lengths[index], matches.values[index]
        if length == 1:
            break
        end = first + length
        spans_words = joins.words_to[end] - joins.words_to[first] > 1
        may_join = (value & IN_JIEBA != 0) & ((length > 2) | (strength_of(value) <= _WEAK))
        if boundaries[first] & boundaries[end] & spans_words & may_join & is_word(value):
            joins.nexts[index], joins.firsts[first] = joins.firsts[first], index
            lowest, highest = min(lowest, first), max(highest, end)

    log_total, total = math.log(max(counts.total, 1)), 0.0
    for step in range(highest, lowest - 1, -1):
        index, joins.lengths[step] = joins.firsts[step], 1
        while index != NONE:
            length = matches.lengths[index]
            joined = _gain(piece, counts, index, log_total) + joins.totals[step + length]
            if joined > total:
                total, joins.lengths[step] = joined, length
            index = joins.nexts[index]
        joins.totals[step] = total
    step = lowest
    while step < highest:
        for gap in range(step + 1, step + joins.lengths[step]):
            boundaries[gap] = 0
        step += joins.lengths[step]
