"""The dictionary-only cut: the most probable path through the dictionary's words.

Sums and ties follow jieba's, so its dictionary gives its tokens.
"""

import math

from seg.engine.lattice import NONE
from seg.lexicon.trie import Trie
from seg.lexicon.user_matches import FORCED, SPLIT, has
from seg.native.kernel import helper
from seg.native.struct import Struct
from seg.text.characters import HAN
from seg.workspace.gaps import BOUND, CUT, JOIN
from seg.workspace.piece import STEPS, Piece
from seg.workspace.stage import stage

_UNSCORED = -1e30
_FORCED_BONUS = 1e3


class Counts(Struct):
    lexicon: Trie
    user: Trie
    total: int


@helper
def _best_route(piece: Piece, first: int, end: int, unlisted: float, restart: bool) -> float:
    """Fill `route.ends`, negative for a word that is not listed; return the best route's score."""
    route, gaps, lengths = piece.route, piece.gaps, piece.matches.lengths
    route.totals[end] = 0
    unit_end = end
    for step in range(end - 1, first - 1, -1):
        if gaps[step + 1] < BOUND:
            unit_end = step + 1
        best, best_end = _UNSCORED, 0
        index = piece.lattice.firsts[step]
        while index != NONE and step + lengths[index] <= end:
            total = route.scores[index] + route.totals[step + lengths[index]]
            if total >= best:
                best, best_end = total, step + lengths[index]
            index = piece.lattice.nexts[index]
        # A Han character that the dictionary lacks stands alone only if it begins no word.
        alone = unlisted + route.totals[unit_end]
        if best <= _UNSCORED or (piece.steps.kinds[step] != HAN and alone > best):
            best, best_end = alone, -unit_end
        route.ends[step] = best_end
        # Rounding decides ties, so sums start again where jieba's do: between runs of Han.
        route.totals[step] = 0 if restart and piece.boundaries[step] else best
    return float(route.totals[first])


@helper
def _score_user_words(piece: Piece, counts: Counts, log_total: float) -> None:
    matches, scores, scored = piece.matches, piece.route.scores, piece.route.scored_slots
    for index in range(matches.first_user, matches.count):
        scores[index] = _UNSCORED
    for index in range(matches.first_user, matches.count):
        first, length, slot = matches.starts[index], matches.lengths[index], matches.slots[index]
        value, earlier = matches.values[index], scored[slot % STEPS]
        # A word is scored once in a piece, since that can take a route of its own.
        if matches.first_user <= earlier < index and matches.slots[earlier] == slot:
            if matches.values[earlier] == value:
                scores[index] = scores[earlier]
                continue
        scored[slot % STEPS] = index
        count = 0.0 if has(value, SPLIT) else float(counts.user.counts[slot])
        if not count:  # just enough to beat its parts
            parts = _best_route(piece, first, first + length, -log_total, False)
            count = 1.0 + int(math.exp(min(parts, 0.0) + log_total))
        scores[index] = math.log(count) - log_total
        if length > 1 and has(value, FORCED):
            scores[index] += _FORCED_BONUS * length * length


@stage(reads="steps gaps matches lattice", writes="boundaries", scratch="route")
def route(piece: Piece, counts: Counts) -> None:
    """研究生命 is 研究 and 生命, since their counts' product is above that of 研究生 and 命."""
    matches, boundaries, steps = piece.matches, piece.boundaries, piece.steps.count
    ends, log_total = piece.route.ends, math.log(max(counts.total, 1))
    for step in range(steps + 1):
        ends[step] = 0
    for index in range(matches.count):
        first = matches.starts[index]
        ends[first] = max(ends[first], first + matches.lengths[index])
    furthest = 0
    for step in range(steps + 1):
        boundaries[step] = (piece.gaps[step] == CUT) & (furthest <= step)
        furthest = max(furthest, ends[step])
    for index in range(matches.first_user):
        count = counts.lexicon.counts[matches.slots[index]]
        piece.route.scores[index] = math.log(count) - log_total
    _score_user_words(piece, counts, log_total)
    _best_route(piece, 0, steps, -log_total, True)
    word_end = 0
    for step in range(steps):
        boundaries[step] = step == abs(word_end)
        if step == abs(word_end):
            # A run of kana or marks is parted only by a dictionary word.
            if piece.gaps[step] == JOIN and word_end < 0 and ends[step] < 0:
                boundaries[step] = 0
            word_end = ends[step]
    boundaries[steps] = 1
