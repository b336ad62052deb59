"""Decide which user words come out whole, and part those that are deleted or split.

A word's cost is how far the best path's score drops when boundaries are required at its two
ends. It is accepted if that is within the tolerance for each gap inside it.
"""

import math

from seg.engine.boundaries import LAYOUT, copy_constraints
from seg.engine.network import Head
from seg.engine.viterbi import IMPOSSIBLE, extend, fill_backward
from seg.formats.limits import MAX_CUT
from seg.lexicon.trie import Trie
from seg.lexicon.user_matches import COMPETES, DELETED, FORCED, SPLIT, has
from seg.model.labels import POSITIONS, B, E, S
from seg.model.rows import has_row
from seg.native.kernel import helper
from seg.native.struct import Int64s, Struct
from seg.workspace.gaps import BOUND, CUT, FREE, GLUE, JOIN
from seg.workspace.piece import Piece, Run
from seg.workspace.stage import stage

NOT_WEIGHED, ACCEPTED, TOO_COSTLY, OVERLAPPED = range(4)  # `piece.verdicts.outcomes`

_PLAIN_COUNT = 100  # counts above this raise the tolerance
_RAISE_PER_DECADE, _MAX_RAISE = 0.125, 0.5
_PATHS = f"{LAYOUT} cutting.scores cutting.forward"


class Weighing(Struct):
    head: Head
    user: Trie
    tolerance: int


@helper
def tolerance_for(tolerance: int, steps: int, count: int) -> float:
    raised = _RAISE_PER_DECADE * math.log10(max(count, _PLAIN_COUNT) / _PLAIN_COUNT)
    return tolerance * max(steps - 1, 1) * (1 + min(raised, _MAX_RAISE))


@helper
def _best_with_cut(run: Run, head: Head, before: Int64s, at: int, row: int) -> int:
    """The best score of a whole path that has a boundary before `row`, and `before` up to it."""
    best = 4 * IMPOSSIBLE
    for label in (B, S):
        after = run.backward[POSITIONS * row + label]
        if row < run.rows:  # the boundary is required, whatever the gap allows
            after -= head.penalties[POSITIONS * run.constraints[row] + label]
        for last in (E, S):
            best = max(best, before[at + last] + head.moves[POSITIONS * last + label] + after)
    return best


@helper
def _cost(piece: Piece, head: Head, first: int, length: int) -> int:
    run, paths, row = piece.cutting, piece.contest.paths, piece.rows[first]
    extend(paths, 0, run.forward, POSITIONS * row, head.moves, run, head, row, CUT)
    for inner in range(row + 1, row + length):
        extend(paths, 0, paths, 0, head.moves, run, head, inner, run.constraints[inner])
    best = _best_with_cut(run, head, run.forward, POSITIONS * run.rows, run.rows)
    return max(best - _best_with_cut(run, head, paths, 0, row + length), 0)


@helper
def _is_opposed(piece: Piece, gap: int) -> bool:
    """The network has no say at an end that lies in a run of kana or of marks."""
    return piece.gaps[gap] == FREE and not piece.boundaries[gap]


@helper
def _is_read(piece: Piece, first: int, end: int) -> bool:
    """Say whether one window holds it. If none does, the first pass found cuts at both ends."""
    has_ends = has_row(piece, first) and has_row(piece, end - 1)
    return has_ends and piece.rows[end - 1] - piece.rows[first] == end - 1 - first


@helper
def _is_taken(piece: Piece, first: int, end: int) -> bool:
    """No word accepted so far is shorter, so any that overlaps holds one of the ends."""
    return bool(piece.contest.taken[first] | piece.contest.taken[end - 1])


@stage(
    reads=f"steps.count matches rows boundaries {_PATHS}",
    updates="gaps cutting.constraints cutting.decoded",
    writes="verdicts cutting.backward",
    scratch="contest",
)
def accept(piece: Piece, weighing: Weighing) -> None:
    """Bind the decoder to the words that win: longer ones first, then cheaper ones.

    In 产品和服务, a user's 和服 would need a cut inside 服务, which costs too much.
    """
    matches, costs, outcomes = piece.matches, piece.verdicts.costs, piece.verdicts.outcomes
    queue, taken, gaps = piece.contest.queue, piece.contest.taken, piece.gaps
    if matches.count == matches.first_user:
        return
    for step in range(piece.steps.count):
        taken[step] = 0
    index, winners, has_backward = matches.count - 1, 0, False
    while index >= matches.first_user:
        length, waiting = matches.lengths[index], 0
        while index >= matches.first_user and matches.lengths[index] == length:
            first, value = matches.starts[index], matches.values[index]
            end, cost = first + length, 0
            if not has(value, COMPETES) or length == 1:
                outcomes[index] = NOT_WEIGHED
            elif _is_taken(piece, first, end) or max(gaps[first], gaps[end]) >= BOUND:
                outcomes[index] = OVERLAPPED
            else:
                if (_is_opposed(piece, first) or _is_opposed(piece, end)) and _is_read(
                    piece, first, end
                ):
                    if not has_backward:
                        fill_backward(piece.cutting, weighing.head)
                    cost, has_backward = _cost(piece, weighing.head, first, length), True
                outcomes[index] = TOO_COSTLY
                # Most words cost nothing, and reading a count is a cache miss.
                if not cost or has(value, FORCED) or cost <= allowance(piece, weighing, index):
                    place = waiting  # the queue is kept dearest first
                    while place and costs[queue[place - 1]] < cost:
                        queue[place] = queue[place - 1]
                        place -= 1
                    queue[place] = index
                    waiting += 1
            costs[index] = cost
            index -= 1
        while waiting:
            waiting -= 1
            first = matches.starts[queue[waiting]]
            outcomes[queue[waiting]] = OVERLAPPED
            if not _is_taken(piece, first, first + length):
                outcomes[queue[waiting]] = ACCEPTED
                piece.contest.winners[winners] = queue[waiting]
                winners += 1
                for step in range(first, first + length):
                    taken[step] = 1
    for winner in range(winners):
        index = piece.contest.winners[winner]
        _bind(piece, matches.starts[index], matches.starts[index] + matches.lengths[index])
    if winners:
        copy_constraints(piece)


@helper
def allowance(piece: Piece, weighing: Weighing, index: int) -> float:
    matches = piece.matches
    count = 0 if has(matches.values[index], SPLIT) else weighing.user.counts[matches.slots[index]]
    return tolerance_for(weighing.tolerance, matches.lengths[index], count)


@helper
def _bind(piece: Piece, first: int, end: int) -> None:
    run = piece.cutting
    for gap in range(first, end + 1):
        is_end = gap == first or gap == end
        piece.gaps[gap] = CUT if is_end else max(piece.gaps[gap], BOUND)
        if piece.boundaries[gap] != is_end:
            run.decoded = 0


@helper
def _came_out(piece: Piece, first: int, end: int) -> bool:
    gap = first + 1
    while gap < end and not piece.boundaries[gap]:
        gap += 1
    return bool(gap == end and piece.boundaries[first] and piece.boundaries[end])


@helper
def _cut_as_asked(piece: Piece, user: Trie, index: int) -> bool:
    """Cut a match at the offsets that its entry gives; say whether that parted it."""
    starts, first, parted = piece.steps.starts, piece.matches.starts[index], False
    asked = user.counts[piece.matches.slots[index]]  # a bit for each offset
    for gap in range(first + 1, first + piece.matches.lengths[index]):
        offset = starts[gap] - starts[first]
        if offset <= MAX_CUT and asked >> offset & 1 and _can_part(piece, gap):
            piece.boundaries[gap], piece.gaps[gap], parted = 1, CUT, True
    return parted


@helper
def _can_part(piece: Piece, gap: int) -> bool:
    kinds = piece.steps.kinds
    return piece.gaps[gap] != GLUE and (piece.gaps[gap] != JOIN or kinds[gap] != kinds[gap - 1])


@stage(reads="steps matches", updates="gaps boundaries")
def part_split(piece: Piece, user: Trie) -> None:
    matches = piece.matches
    for index in range(matches.first_user, matches.count):
        first = matches.starts[index]
        if has(matches.values[index], SPLIT):
            if _came_out(piece, first, first + matches.lengths[index]):
                _cut_as_asked(piece, user, index)


@stage(
    reads=f"steps matches rows cutting.constraints {_PATHS}",
    updates="gaps boundaries cutting.backward",
)
def part_deleted(piece: Piece, weighing: Weighing) -> None:
    """Cut each deleted word that came out: where the user said, or else at its weakest gap."""
    matches, run, has_backward = piece.matches, piece.cutting, False
    # Longest first, since a part may be a deleted word too.
    for index in range(matches.count - 1, matches.first_user - 1, -1):
        first = matches.starts[index]
        end = first + matches.lengths[index]
        if not has(matches.values[index], DELETED) or not _came_out(piece, first, end):
            continue
        if piece.gaps[first + 1] == BOUND or _cut_as_asked(piece, weighing.user, index):
            continue
        if not has_backward:
            fill_backward(run, weighing.head)
        weakest, highest, has_backward = first, 4 * IMPOSSIBLE, True
        for gap in range(first + 1, end):
            if _can_part(piece, gap) and piece.gaps[gap] != BOUND:
                row = piece.rows[gap]
                chance = _best_with_cut(run, weighing.head, run.forward, POSITIONS * row, row)
                if chance > highest:
                    weakest, highest = gap, chance
        piece.boundaries[weakest], piece.gaps[weakest] = 1, CUT
