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
_LABEL_BITS = 6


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


@primitive
def best_label(emit: Emitter, scores: Any, at: Any, more: Any, more_at: Any, labels: Any) -> Any:
    """Return the first label with the highest sum of two rows."""
    builder = emit.builder

    def next_four(first: Any, best: list[Lanes]) -> list[Lanes]:
        sums = scores.load(builder.add(at, first), 4).resize(64)
        sums += more.load(builder.add(more_at, first), 4)
        numbers = emit.broadcast(first, 4) + emit.constant(64, range(4))
        return [best[0].maximum((sums << _LABEL_BITS) - numbers)]

    (best,) = emit.loop(labels, 4, [emit.constant(64, [-(1 << 62)] * 4)], next_four)
    best = best[:2].maximum(best[2:])
    highest = best[:1].maximum(best[1:]).scalar()
    return builder.and_(builder.neg(highest), emit.word((1 << _LABEL_BITS) - 1))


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
        following = best_label(forward, row * labels, head.moves_back, following * labels, labels)
        row -= 1
        run.labels[row] = following


@helper
def fill_backward(run: Run, head: Head) -> None:
    backward, labels, row = run.backward, head.labels, run.rows
    _start(backward, row * labels, head)
    while row:
        row -= 1
        at, constraint = row * labels, run.constraints[row]
        extend(backward, at, backward, at + labels, head.moves_back, run, head, row, constraint)
