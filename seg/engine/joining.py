"""The `jieba` standard: join the network's words back into those of jieba's dictionary.

This is jieba's most probable route, taken over words and not characters, so nothing is split.
"""

import math

from seg.engine.lattice import NONE
from seg.engine.routes import Counts
from seg.lexicon.hashing import prefetch
from seg.lexicon.trie import IN_JIEBA, is_word, strength_of
from seg.native.kernel import helper
from seg.text.characters import DIGIT
from seg.workspace.gaps import CUT
from seg.workspace.piece import Piece
from seg.workspace.stage import stage

# A weak pair such as 不是 is split by convention. When the network splits a strong one, such as
# 将来, it means it.
_WEAK = 8


@helper
def _find_joins(piece: Piece) -> int:
    """List the matches that would join whole words, and note each word's own match. No branches."""
    matches, joins, boundaries = piece.matches, piece.joins, piece.boundaries
    steps, words, found = piece.steps.count, 0, 0
    for gap in range(steps + 1):
        words += boundaries[gap]
        joins.words_to[gap], joins.firsts[gap], joins.own[gap] = words, NONE, NONE
    for index in range(matches.first_user):
        first, length, value = matches.starts[index], matches.lengths[index], matches.values[index]
        is_whole = boundaries[first] & boundaries[first + length] & is_word(value)
        words = (joins.words_to[first + length] - joins.words_to[first]) * is_whole
        may_join = (value & IN_JIEBA != 0) & ((length > 2) | (strength_of(value) <= _WEAK))
        joins.own[first if words == 1 else steps] = index
        joins.found[found] = index
        found += (words > 1) & may_join
    return found


@helper
def _count(piece: Piece, counts: Counts, index: int) -> float:
    return 1 if index == NONE else max(counts.lexicon.counts[piece.matches.slots[index]], 1)


@helper
def _gain(piece: Piece, counts: Counts, index: int) -> float:
    """How many times as probable the match is as its parts; 1 if a user or rule parted them."""
    first = piece.matches.starts[index]
    # A lone character after a number belongs with that: 28日/电 has no 日电.
    if first and piece.steps.kinds[first - 1] == DIGIT and piece.boundaries[first + 1]:
        return 1.0
    gain = _count(piece, counts, index) / _count(piece, counts, piece.joins.own[first])
    for gap in range(first + 1, first + piece.matches.lengths[index]):
        if piece.boundaries[gap]:
            if piece.gaps[gap] == CUT:
                return 1.0
            gain *= max(counts.total, 1) / _count(piece, counts, piece.joins.own[gap])
    return gain


@stage(reads="steps gaps matches", updates="boundaries", scratch="joins")
def join_words(piece: Piece, counts: Counts) -> None:
    """工作/人员 becomes 工作人员, and 不/是 becomes 不是."""
    matches, joins = piece.matches, piece.joins
    lowest, highest = piece.steps.count, 0
    for place in range(_find_joins(piece) - 1, -1, -1):
        index = joins.found[place]
        first, end = matches.starts[index], matches.starts[index] + matches.lengths[index]
        joins.nexts[index], joins.firsts[first] = joins.firsts[first], index
        lowest, highest = min(lowest, first), max(highest, end)
        for needed in (index, joins.own[first], joins.own[end - 1], joins.own[max(end - 2, 0)]):
            prefetch(counts.lexicon.counts, matches.slots[max(needed, 0)])

    total, chosen = 0.0, highest
    for step in range(highest, lowest - 1, -1):
        index = joins.firsts[step]
        while index != NONE:
            length = matches.lengths[index]
            joined = math.log(_gain(piece, counts, index)) + joins.totals[step + length]
            if joined > total:
                total, chosen, joins.lengths[step] = joined, step, length
            index = joins.nexts[index]
        joins.totals[step], joins.chosen[step] = total, chosen
    while chosen < highest:
        end = chosen + joins.lengths[chosen]
        for gap in range(chosen + 1, end):
            piece.boundaries[gap] = 0
        chosen = joins.chosen[end]
