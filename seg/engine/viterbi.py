"""The best legal path of labels through a run, under each row's constraint.

A run starts and ends as if beside the head's `outside` label, and networks are trained that way.
"""

from typing import Any

from seg.engine.network import Head
from seg.native.emitter import Emitter, Lanes
from seg.native.kernel import helper, primitive
from seg.native.struct import Int64s
from seg.workspace.piece import Run
from seg.workspace.stage import stage

IMPOSSIBLE = -(1 << 44)


@primitive
def _extend_four(
    emit: Emitter, paths: Any, at: Any, before: Any, before_at: Any, moves: Any, move_at: Any,
    labels: Any, scores: Any, score_at: Any, penalties: Any, penalty_at: Any,
) -> None:  # fmt: skip
    builder = emit.builder

    def from_four(first: Any, best: list[Lanes]) -> list[Lanes]:
        sums = []
        for label in (emit.offset(first, extra) for extra in range(4)):
            start = emit.broadcast(before.get(builder.add(before_at, label)), 4)
            sums.append(start + moves.load(builder.add(move_at, builder.mul(label, labels)), 4))
        return [best[0].maximum(sums[0].maximum(sums[1]).maximum(sums[2].maximum(sums[3])))]

    (best,) = emit.loop(labels, 4, [emit.constant(64, [-(1 << 62)] * 4)], from_four)
    paths.store(at, best + (scores.load(score_at, 4).resize(64) + penalties.load(penalty_at, 4)))


@helper
def extend(
    paths: Int64s, at: int, before: Int64s, before_at: int, moves: Int64s,
    run: Run, head: Head, row: int, constraint: int,
) -> None:  # fmt: skip
    """Extend the best paths to each label by one row, and store their scores from `at` on."""
    labels = head.labels
    for label in range(0, labels, 4):
        _extend_four(
            paths, at + label, before, before_at, moves, label, labels,
            run.scores, row * labels + label, head.penalties, constraint * labels + label,
        )  # fmt: skip


@helper
def _start(paths: Int64s, at: int, head: Head) -> None:
    for label in range(head.labels):
        paths[at + label] = IMPOSSIBLE * (label != head.outside)


@stage(reads="rows scores constraints", updates="decoded", writes="forward labels")
def viterbi(run: Run, head: Head) -> None:
    """If 研究生命 scores B E B E above B M E S, its labels are those of 研究 and 生命."""
    if run.decoded:
        return
    run.decoded = 1
    forward, moves, labels = run.forward, head.moves, head.labels
    _start(forward, 0, head)
    for row in range(run.rows):
        at = row * labels
        extend(forward, at + labels, forward, at, moves, run, head, row, run.constraints[row])
    following, row = head.outside, run.rows
    while row:
        best, highest = 0, -(1 << 62)
        for label in range(labels):
            total = forward[row * labels + label] + head.moves_back[following * labels + label]
            best, highest = (label if total > highest else best), max(total, highest)
        row -= 1
        run.labels[row] = following = best


@helper
def fill_backward(run: Run, head: Head) -> None:
    backward, labels, row = run.backward, head.labels, run.rows
    _start(backward, row * labels, head)
    while row:
        row -= 1
        at, constraint = row * labels, run.constraints[row]
        extend(backward, at, backward, at + labels, head.moves_back, run, head, row, constraint)
