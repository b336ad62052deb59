"""The best legal path of BMES tags under the constraints on each gap.

A piece starts and ends as if beside an S, and the network is trained that way.
"""

from seg.engine.network import Head
from seg.native.kernel import helper, kernel
from seg.native.struct import Int32s, Int64s
from seg.text.piece import CUT, JOIN, Piece

B, M, E, S = range(4)
IMPOSSIBLE = -(1 << 44)

Tags = tuple[int, int, int, int]


@helper
def advance(before: Tags, moves: Int64s, scores: Int32s, step: int, gap: int) -> Tags:
    """Extend the best paths that end in each tag over `gap` and through `step`."""
    b, m, e, s = before
    parting = IMPOSSIBLE * (gap >= JOIN)
    joining = IMPOSSIBLE * (gap == CUT)
    at = 4 * step
    return (
        max(e + moves[4 * E + B], s + moves[4 * S + B]) + (scores[at + B] + parting),
        max(b + moves[4 * B + M], m + moves[4 * M + M]) + (scores[at + M] + joining),
        max(b + moves[4 * B + E], m + moves[4 * M + E]) + (scores[at + E] + joining),
        max(e + moves[4 * E + S], s + moves[4 * S + S]) + (scores[at + S] + parting),
    )


@kernel
def viterbi(head: Head, piece: Piece) -> None:
    """Fill `piece.forward` and `piece.boundaries`, unless they are still right."""
    if piece.decoded:
        return
    piece.decoded = 1
    moves, scores, gaps, forward = head.transitions, piece.scores, piece.gaps, piece.forward
    boundaries, steps = piece.boundaries, piece.steps
    best = (IMPOSSIBLE, IMPOSSIBLE, IMPOSSIBLE, 0)
    for step in range(steps + 1):
        at = 4 * step
        forward[at + B], forward[at + M], forward[at + E], forward[at + S] = best
        if step < steps:
            best = advance(best, moves, scores, step, gaps[step])
    tag, gap = S, steps
    while gap >= 0:
        starts_word = (0b1001 >> tag) & 1
        boundaries[gap] = starts_word
        # Each tag can follow only two: B or M, or else E or S.
        first = 2 * starts_word
        by_first = forward[4 * gap + first] + moves[4 * first + tag]
        tag = first + (forward[4 * gap + first + 1] + moves[4 * first + 4 + tag] > by_first)
        gap -= 1
