"""The CRF's probability of each tag and of each word, under the constraints on the gaps."""

import math

from seg.engine.network import Head
from seg.engine.vectors import GATE_ONE
from seg.engine.viterbi import B, E, M, S
from seg.native.kernel import helper, kernel
from seg.text.piece import CUT, JOIN, Piece

# A row of `piece.sums`: log sums over the paths up to and including the step before this gap,
# then over the paths from this gap on; both by the tag of that step.
ROW, BACKWARD = 8, 4
_NEVER = -1e30


@helper
def _move(head: Head, piece: Piece, before: int, tag: int, step: int) -> float:
    """The score of reaching `tag` at `step`. Past the last step there is only S."""
    starts_word = tag in (B, S)
    gap = piece.gaps[step]
    if starts_word != (before >= E) or (gap >= JOIN if starts_word else gap == CUT):
        return _NEVER
    if step == piece.steps:
        return float(head.transitions[4 * before + S] / GATE_ONE if tag == S else _NEVER)
    return float((head.transitions[4 * before + tag] + piece.scores[4 * step + tag]) / GATE_ONE)


@helper
def _log_add(a: float, b: float) -> float:
    low, high = min(a, b), max(a, b)
    return high + math.log1p(math.exp(low - high)) if low > high - 40 else high


@kernel
def weigh_words(head: Head, piece: Piece) -> None:
    """Fill `piece.sums`, and `piece.word_probabilities` for the words just listed."""
    sums, steps = piece.sums, piece.steps
    for tag in range(4):
        sums[tag] = 0 if tag == S else _NEVER
        sums[ROW * (steps + 1) + BACKWARD + tag] = 0
    for step in range(steps + 1):
        gap = steps - step
        for tag in range(4):
            forward = backward = _NEVER
            for other in range(4):
                reaching = sums[ROW * step + other] + _move(head, piece, other, tag, step)
                forward = _log_add(forward, reaching)
                leaving = sums[ROW * (gap + 1) + BACKWARD + other] + _move(
                    head, piece, tag, other, gap
                )
                backward = _log_add(backward, leaving)
            sums[ROW * (step + 1) + tag], sums[ROW * gap + BACKWARD + tag] = forward, backward

    word, end = piece.words, piece.kept
    for first in range(piece.kept - 1, -1, -1):
        if not piece.boundaries[first] or not piece.boundaries[piece.kept]:
            continue
        tag = S if end == first + 1 else B
        total = sums[ROW * (first + 1) + tag]
        for step in range(first + 1, end):
            before, tag = tag, E if step == end - 1 else M
            total += _move(head, piece, before, tag, step)
        total += sums[ROW * end + BACKWARD + tag] - sums[BACKWARD + S]
        word, end = word - 1, first
        piece.word_probabilities[word] = min(math.exp(total), 1.0)
