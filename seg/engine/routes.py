"""The dictionary-only cut: the most probable path through the dictionary's words.

Sums and ties follow jieba's, so its dictionary gives its tokens.
"""

import math

from seg.lexicon.trie import LABEL_SHIFT, WORD, Trie
from seg.lexicon.user_matches import FORCED
from seg.native.kernel import helper, kernel
from seg.native.struct import Struct
from seg.text.characters import HAN
from seg.text.piece import CUT, GLUE, JOIN, Piece

NONE = -1
_UNSCORED = -1e30
_FORCED_BONUS = 1e3


class Counts(Struct):
    lexicon: Trie
    user: Trie
    total: int


@helper
def link_by_start(piece: Piece) -> None:
    """Chain the words at each step: `walk_nodes` holds the first, `match_order` the next."""
    firsts, gaps = piece.walk_nodes, piece.gaps
    for step in range(piece.steps):
        firsts[step] = NONE
    for index in range(piece.matches):
        first = piece.match_starts[index]
        end = first + piece.match_lengths[index]
        if piece.match_values[index] & WORD and gaps[first] != GLUE and gaps[end] != GLUE:
            piece.match_order[index] = firsts[first]
            firsts[first] = index


@helper
def _best_route(piece: Piece, first: int, end: int, unlisted: float, restart: bool) -> float:
    """Fill `walk_starts` with the end of the best word at each step; return the route's score.

    The end is negative where that word is not in the dictionary.
    """
    routes, gaps = piece.sums, piece.gaps
    routes[end] = 0
    unit_end = end
    for step in range(end - 1, first - 1, -1):
        if gaps[step + 1] != GLUE:
            unit_end = step + 1
        best, best_end = _UNSCORED, 0
        index = piece.walk_nodes[step]
        while index != NONE:
            word_end = step + piece.match_lengths[index]
            if word_end <= end:
                total = piece.match_scores[index] + routes[word_end]
                if total > best or (total == best and word_end > best_end):
                    best, best_end = total, word_end
            index = piece.match_order[index]
        # A Han character that the dictionary lacks stands alone only if it begins no word.
        alone = unlisted + routes[unit_end]
        if best <= _UNSCORED or (piece.kinds[step] != HAN and alone > best):
            best, best_end = alone, -unit_end
        piece.walk_starts[step] = best_end
        # Rounding decides ties, so sums start again where jieba's do: between runs of Han.
        routes[step] = 0 if restart and piece.boundaries[step] else best
    return float(routes[first])


@kernel
def route(counts: Counts, piece: Piece) -> None:
    link_by_start(piece)
    boundaries, scores, steps = piece.boundaries, piece.match_scores, piece.steps
    log_total = math.log(max(counts.total, 1))
    for step in range(steps + 1):
        boundaries[step] = piece.gaps[step] == CUT
    for index in range(piece.lexicon_matches, piece.matches):
        scores[index] = _UNSCORED
    for index in range(piece.matches):
        first, length = piece.match_starts[index], piece.match_lengths[index]
        for gap in range(first + 1, first + length):
            boundaries[gap] = 0
        is_user = index >= piece.lexicon_matches
        count = float((counts.user if is_user else counts.lexicon).counts[piece.match_slots[index]])
        if is_user and not count:  # just enough to beat its parts
            parts = _best_route(piece, first, first + length, -log_total, False)
            count = 1.0 + int(math.exp(min(parts, 0.0) + log_total))
        scores[index] = math.log(count) - log_total
        if is_user and length > 1 and piece.match_values[index] >> LABEL_SHIFT == FORCED:
            scores[index] += _FORCED_BONUS * length * length
    _best_route(piece, 0, steps, -log_total, True)
    word_end = 0
    for step in range(steps):
        boundaries[step] = step == abs(word_end)
        if step == abs(word_end):
            # A run of kana or marks is parted only by a dictionary word.
            if piece.gaps[step] == JOIN and word_end < 0 and piece.walk_starts[step] < 0:
                boundaries[step] = 0
            word_end = piece.walk_starts[step]
    boundaries[steps] = 1
