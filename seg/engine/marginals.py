"""The CRF's probability of each label and of each word, under the constraints on the gaps."""

import math

import numpy as np

from seg.engine.network import Head
from seg.engine.vectors import GATE_ONE
from seg.engine.viterbi import IMPOSSIBLE
from seg.model.labels import POSITIONS, B, E, M, S
from seg.native.kernel import helper
from seg.native.struct import Floats, Struct
from seg.workspace.gaps import CUT
from seg.workspace.piece import Piece
from seg.workspace.stage import stage

_FLOOR = -120.0  # no legal score counts as further below the best, so that no sum can vanish


class Odds(Struct):
    head: Head
    unit: int  # the score that counts as one log odds
    moves: Floats  # (from, to) the exponentials of the head's


def make_odds(head: Head, passes: float) -> Odds:
    """The scores are the sum of so many passes' log odds, and their mean is what counts."""
    unit = round(GATE_ONE * passes)
    moves = np.exp(np.maximum((head.moves - head.moves.max()) / unit, _FLOOR))
    return Odds(head=head, unit=unit, moves=moves * (head.moves > IMPOSSIBLE))


@helper
def _store_scaled(sums: Floats, at: int, b: float, m: float, e: float, s: float) -> None:
    scale = 1 / (b + m + e + s)
    sums[at + B], sums[at + M], sums[at + E], sums[at + S] = (
        b * scale,
        m * scale,
        e * scale,
        s * scale,
    )


@helper
def _sum_paths(piece: Piece, odds: Odds) -> None:
    """Row r of `forward` is over the paths before row r; of `backward`, over those after it."""
    run, moves, penalties = piece.cutting, odds.moves, odds.head.penalties
    weights, forward = piece.marginals.weights, piece.marginals.forward
    backward = piece.marginals.backward
    _store_scaled(forward, 0, 0.0, 0.0, 0.0, 1.0)
    for row in range(run.rows):
        at, allowed = POSITIONS * row, POSITIONS * run.constraints[row]
        top = IMPOSSIBLE
        for label in range(POSITIONS):
            top = max(top, run.scores[at + label] + penalties[allowed + label])
        for label in range(POSITIONS):
            below = max((run.scores[at + label] - top) / odds.unit, _FLOOR)
            weights[at + label] = 0.0 if penalties[allowed + label] else math.exp(below)
        b, m, e, s = forward[at + B], forward[at + M], forward[at + E], forward[at + S]
        _store_scaled(
            forward, at + POSITIONS,
            (e * moves[4 * E + B] + s * moves[4 * S + B]) * weights[at + B],
            (b * moves[4 * B + M] + m * moves[4 * M + M]) * weights[at + M],
            (b * moves[4 * B + E] + m * moves[4 * M + E]) * weights[at + E],
            (e * moves[4 * E + S] + s * moves[4 * S + S]) * weights[at + S],
        )  # fmt: skip
    b, m, e, s = 0.0, 0.0, 0.0, 1.0
    for at in range(POSITIONS * (run.rows - 1), -1, -POSITIONS):
        _store_scaled(
            backward, at,
            m * moves[4 * B + M] + e * moves[4 * B + E],
            m * moves[4 * M + M] + e * moves[4 * M + E],
            b * moves[4 * E + B] + s * moves[4 * E + S],
            b * moves[4 * S + B] + s * moves[4 * S + S],
        )  # fmt: skip
        b, m = backward[at + B] * weights[at + B], backward[at + M] * weights[at + M]
        e, s = backward[at + E] * weights[at + E], backward[at + S] * weights[at + S]


@helper
def label_chance(piece: Piece, row: int, label: int) -> float:
    forward, backward, at = piece.marginals.forward, piece.marginals.backward, POSITIONS * row
    total = 0.0
    for other in range(POSITIONS):
        total += forward[at + POSITIONS + other] * backward[at + other]
    return float(forward[at + POSITIONS + label] * backward[at + label] / total)


@stage(
    reads="steps.count boundaries cutting.rows cutting.steps cutting.scores cutting.constraints",
    writes="marginals chances",
)
def weigh_chances(piece: Piece, odds: Odds) -> None:
    """A word's first step gets its label's probability; each later one, its label's given the last.

    For 生命, those are P(生 is B) and P(命 is E | 生 is B), and their product is the word's.
    """
    run, weights, backward = piece.cutting, piece.marginals.weights, piece.marginals.backward
    _sum_paths(piece, odds)
    for step in range(piece.steps.count):
        piece.chances[step] = 1.0
    last = S
    for row in range(run.rows):
        step, at = run.steps[row], POSITIONS * row
        ends = row + 1 == run.rows or _begins(piece, row + 1)
        if _begins(piece, row):
            last = S if ends else B
            piece.chances[step] = label_chance(piece, row, last)
        else:
            goes_on = odds.moves[4 * last + M] * weights[at + M] * backward[at + M]
            stops = odds.moves[4 * last + E] * weights[at + E] * backward[at + E]
            last = E if ends else M
            piece.chances[step] = (stops if ends else goes_on) / (stops + goes_on)


@helper
def _begins(piece: Piece, row: int) -> bool:
    run = piece.cutting
    return bool(piece.boundaries[run.steps[row]]) or run.constraints[row] == CUT
