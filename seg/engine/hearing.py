"""Decide which user words come out whole, and part the deleted ones.

A word's cost is how far the best path's score drops when boundaries are required at its two
ends. It is accepted if that is within the tolerance for each gap inside it.
"""

import math

from seg.engine.network import Head
from seg.engine.viterbi import IMPOSSIBLE, B, E, M, S, Tags, advance
from seg.lexicon.trie import LABEL_SHIFT, Trie
from seg.lexicon.user_matches import DELETED, FORCED
from seg.native.kernel import helper, kernel
from seg.native.struct import Int64s, Struct
from seg.text.piece import CUT, FREE, GLUE, JOIN, Piece

# What `piece.match_order` says of a user match afterwards.
NOT_HEARD, ACCEPTED, TOO_COSTLY, OVERLAPPED = range(4)

_PLAIN_COUNT = 100  # counts above this raise the tolerance
_RAISE_PER_DECADE, _MAX_RAISE = 0.125, 0.5


class Hearing(Struct):
    head: Head
    user: Trie


@helper
def tolerance_for(tolerance: int, steps: int, count: int) -> float:
    raised = _RAISE_PER_DECADE * math.log10(max(count, _PLAIN_COUNT) / _PLAIN_COUNT)
    return tolerance * max(steps - 1, 1) * (1 + min(raised, _MAX_RAISE))


@helper
def _best_around(moves: Int64s, piece: Piece, before: Tags, gap: int) -> int:
    """The best score of a whole path that reaches `gap` as `before` and has a boundary there."""
    if gap == piece.steps:
        return max(before[E] + moves[4 * E + S], before[S] + moves[4 * S + S])
    after = advance(before, moves, piece.scores, gap, CUT)
    return max(after[B] + piece.backward[4 * gap + B], after[S] + piece.backward[4 * gap + S])


@helper
def _forward_at(piece: Piece, gap: int) -> Tags:
    forward, at = piece.forward, 4 * gap
    return forward[at + B], forward[at + M], forward[at + E], forward[at + S]


@helper
def _fill_backward(moves: Int64s, piece: Piece) -> None:
    backward, scores, step = piece.backward, piece.scores, piece.steps - 1
    b, m, e, s = IMPOSSIBLE, IMPOSSIBLE, IMPOSSIBLE, 0
    while step >= 0:
        at = 4 * step
        b, m, e, s = (
            max(m + moves[4 * B + M], e + moves[4 * B + E]),
            max(m + moves[4 * M + M], e + moves[4 * M + E]),
            max(b + moves[4 * E + B], s + moves[4 * E + S]),
            max(b + moves[4 * S + B], s + moves[4 * S + S]),
        )
        backward[at + B], backward[at + M], backward[at + E], backward[at + S] = b, m, e, s
        parting = IMPOSSIBLE * (piece.gaps[step] >= JOIN)
        joining = IMPOSSIBLE * (piece.gaps[step] == CUT)
        b, s = b + scores[at + B] + parting, s + scores[at + S] + parting
        m, e = m + scores[at + M] + joining, e + scores[at + E] + joining
        step -= 1


@kernel
def weigh(hearing: Hearing, piece: Piece) -> None:
    """Put each user match's cost in `piece.match_scores`."""
    moves, gaps, boundaries = hearing.head.transitions, piece.gaps, piece.boundaries
    best, prepared = 0, False
    for index in range(piece.lexicon_matches, piece.matches):
        first = piece.match_starts[index]
        end = first + piece.match_lengths[index]
        piece.match_scores[index] = 0
        # The network has no say at an end that lies in a run of kana or of marks.
        opposed = (gaps[first] == FREE and not boundaries[first]) or (
            gaps[end] == FREE and not boundaries[end]
        )
        if not opposed or end == first + 1 or piece.match_values[index] >> LABEL_SHIFT <= DELETED:
            continue
        if not prepared:
            prepared = True
            _fill_backward(moves, piece)
            best = _best_around(moves, piece, _forward_at(piece, piece.steps), piece.steps)
        paths = _forward_at(piece, first)
        for step in range(first, end):
            paths = advance(paths, moves, piece.scores, step, gaps[step] if step > first else CUT)
        piece.match_scores[index] = max(best - _best_around(moves, piece, paths, end), 0)


@kernel
def accept(hearing: Hearing, piece: Piece) -> None:
    """Bind the decoder to the words that win: longer ones first, then cheaper ones."""
    if piece.matches == piece.lexicon_matches:
        return
    starts, lengths, costs = piece.match_starts, piece.match_lengths, piece.match_scores
    gaps, verdicts, queue, taken = (
        piece.gaps,
        piece.match_order,
        piece.walk_starts,
        piece.walk_nodes,
    )
    for step in range(piece.steps):
        taken[step] = 0
    index = piece.matches - 1
    while index >= piece.lexicon_matches:
        length, waiting = lengths[index], 0
        while index >= piece.lexicon_matches and lengths[index] == length:
            label = piece.match_values[index] >> LABEL_SHIFT
            verdicts[index] = NOT_HEARD
            if label > DELETED and length > 1:
                verdicts[index] = TOO_COSTLY
                # Most words cost nothing, and reading a count is a cache miss.
                wins = label == FORCED or not costs[index]
                if not wins:
                    count = hearing.user.counts[piece.match_slots[index]]
                    wins = costs[index] <= tolerance_for(hearing.head.tolerance, length, count)
                if wins:
                    place = waiting  # the queue is kept dearest first
                    while place and costs[queue[place - 1]] < costs[index]:
                        queue[place] = queue[place - 1]
                        place -= 1
                    queue[place] = index
                    waiting += 1
            index -= 1
        while waiting:
            waiting -= 1
            first = starts[queue[waiting]]
            end = first + length
            # No word accepted so far is shorter, so any that overlaps holds one of the ends.
            if taken[first] or taken[end - 1]:
                verdicts[queue[waiting]] = OVERLAPPED
                continue
            verdicts[queue[waiting]] = ACCEPTED
            for gap in range(first, end + 1):
                is_end = gap in (first, end)
                gaps[gap] = CUT if is_end else GLUE
                if piece.boundaries[gap] != is_end:
                    piece.decoded = 0
                if gap < end:
                    taken[gap] = 1


@kernel
def part_deleted(hearing: Hearing, piece: Piece) -> None:
    """Cut each deleted word that came out: where the user said, or else at its weakest gap."""
    moves, gaps, boundaries = hearing.head.transitions, piece.gaps, piece.boundaries
    prepared = False
    # Longest first, since a part may be a deleted word too.
    for index in range(piece.matches - 1, piece.lexicon_matches - 1, -1):
        if piece.match_values[index] >> LABEL_SHIFT != DELETED:
            continue
        first = piece.match_starts[index]
        end = first + piece.match_lengths[index]
        whole = boundaries[first] and boundaries[end]
        for gap in range(first + 1, end):
            whole = whole and not boundaries[gap]
        if not whole:
            continue
        if not prepared:
            prepared = True
            _fill_backward(moves, piece)
        asked = hearing.user.counts[piece.match_slots[index]]  # a bit for each offset to cut at
        weakest, highest = first, 4 * IMPOSSIBLE
        for gap in range(first + 1, end):
            if gaps[gap] == GLUE or (
                gaps[gap] == JOIN and piece.kinds[gap] == piece.kinds[gap - 1]
            ):
                continue
            chance = _best_around(moves, piece, _forward_at(piece, gap), gap)
            if asked >> min(piece.starts[gap] - piece.starts[first], 32) & 1:
                boundaries[gap], gaps[gap], chance = 1, CUT, -IMPOSSIBLE
            if chance > highest:
                weakest, highest = gap, chance
        boundaries[weakest], gaps[weakest] = 1, CUT
