"""The network's vector arithmetic. "Qn" means a fixed-point number with n bits of fraction."""

from typing import Any

from seg.model.architecture import VECTOR_LEVELS, VECTOR_ZERO
from seg.native.emitter import Emitter, Lanes, Vector, register_lanes
from seg.native.kernel import primitive
from seg.workspace.piece import FEATURES

UNITS = 32  # hidden units that one call handles
GATES = 4 * UNITS
GROUP = 4  # inputs that one instruction takes for each gate
COPY = 8  # bytes that `copy_bytes` moves at a time
GATE_ONE = 1 << 10  # gates, cells and scores are Q10
WEIGHT_ONE = 1 << 8  # the weights of `project` are Q8

# tanh(4t) = 1 - (1 + t * P(t))^8 to within 0.0004 for t in [0, 1]; a minimax fit of P.
_TANH = (-0.75690258, 1.64790412, -1.00490244, -0.495764)


class Gates(Vector):
    bits, lanes = 16, GATES


@primitive
def gate_sums(
    emit: Emitter, weights: Any, biases: Any, shifts: Any, block: Any, at: Any,
    first: Any, first_at: Any, first_size: Any,
    second: Any, second_at: Any, second_size: Any,
) -> Gates:  # fmt: skip
    """Multiply two runs of input bytes by a block's int8 weights, (inputs / 4, GATES, 4)."""
    builder, lanes = emit.builder, register_lanes(emit)
    row = builder.mul(block, emit.word(GATES))
    runs = ((first, first_at, first_size), (second, second_at, second_size))
    parts = []
    # Eight registers of sums at a time: enough to hide latency, few enough not to spill.
    for tile in range(0, GATES, 8 * lanes):
        gates = range(tile, tile + 8 * lanes, lanes)
        sums = [biases.load(emit.offset(row, gate), lanes) for gate in gates]
        start = at
        for inputs, input_at, size in runs:

            def add_group(index: Any, sums: list[Lanes]) -> list[Lanes]:
                group = inputs.load(builder.add(input_at, index), GROUP).scalar()  # noqa: B023
                spread = emit.broadcast(group, lanes).view(8)
                base = builder.add(start, builder.mul(index, emit.word(GATES)))  # noqa: B023
                rows = [weights.load(emit.offset(base, g * GROUP), lanes * GROUP) for g in gates]  # noqa: B023
                return [s.add_dot_products(spread, w) for s, w in zip(sums, rows, strict=True)]

            sums = emit.loop(size, GROUP, sums, add_group)
            start = builder.add(start, builder.mul(size, emit.word(GATES)))
        scaled = [
            s >> shifts.load(emit.offset(row, g), lanes) for s, g in zip(sums, gates, strict=True)
        ]
        parts.append(emit.concatenate(scaled).narrow_saturating())
    return emit.concatenate(parts)  # type: ignore[return-value]


@primitive
def add_row(emit: Emitter, gates: Any, table: Any, at: Any) -> Gates:
    return gates.add_saturating(table.load(at, GATES))


def _tanh(x: Lanes) -> Lanes:
    """Q10 to Q15."""
    t = x.magnitude(4 * GATE_ONE - 1) << 3
    first, *others = (round(coefficient * (1 << 14)) for coefficient in _TANH)
    value = t.multiply_fraction(first)
    for coefficient in others:
        value = (value + coefficient).multiply_fraction(t)
    rest = (value << 1) + 32767
    for _ in range(3):
        rest = rest.multiply_fraction(rest)
    size = -rest + 32767
    return x.compare("<", 0).select(-size, size)


def _sigmoid(half: Lanes) -> Lanes:
    """Of twice `half`: the weights of these gates are stored halved."""
    return (_tanh(half) >> 1) + (1 << 14)


@primitive
def step_cells(emit: Emitter, gates: Any, cells: Any, column: Any) -> None:
    """Advance a block of LSTM cells. `cells` has each block's Q10 cells, then its output gates."""
    at = emit.builder.add(column, column)
    enter, forget, candidate, show = gates.split(UNITS)
    kept = _sigmoid(forget).multiply_fraction(cells.load(at, UNITS))
    added = _sigmoid(enter).multiply_fraction(_tanh(candidate)).multiply_fraction(GATE_ONE)
    cells.store(at, kept.add_saturating(added))
    cells.store(emit.offset(at, UNITS), show)


@primitive
def reset_cells(emit: Emitter, cells: Any, column: Any) -> None:
    cells.store(emit.builder.add(column, column), emit.constant(16, [0] * 2 * UNITS))


@primitive
def show_cells(
    emit: Emitter, cells: Any, column: Any, outputs: Any, output_at: Any, states: Any, state_at: Any
) -> None:
    """Store a block's output, as input bytes and as Q15 states."""
    cell, show = cells.load(emit.builder.add(column, column), 2 * UNITS).split(UNITS)
    state = _sigmoid(show).multiply_fraction(_tanh(cell))
    states.store(state_at, state)
    outputs.store(output_at, (state.multiply_fraction(VECTOR_LEVELS) + VECTOR_ZERO).resize(8))


@primitive
def copy_bytes(emit: Emitter, target: Any, at: Any, source: Any, source_at: Any, size: Any) -> None:
    def copy(index: Any, nothing: list[Lanes]) -> list[Lanes]:
        chunk = source.load(emit.builder.add(source_at, index), COPY)
        target.store(emit.builder.add(at, index), chunk)
        return nothing

    emit.loop(size, COPY, [], copy)


@primitive
def copy_features(emit: Emitter, target: Any, at: Any, features: Any, source_at: Any) -> None:
    target.store(at, features.load(source_at, FEATURES))


@primitive
def append_features(emit: Emitter, states: Any, state_at: Any, features: Any, at: Any) -> None:
    """Store a step's features as a block of Q15 states."""
    values = features.load(at, FEATURES).resize(16) << 8
    states.store(state_at, emit.concatenate([values, emit.constant(16, [0] * FEATURES)]))


@primitive
def project(
    emit: Emitter, scores: Any, score_at: Any, biases: Any, bias_at: Any,
    weights: Any, at: Any, states: Any, state_at: Any, size: Any,
) -> None:  # fmt: skip
    """Four Q10 scores: biases plus `size` Q15 states times weights, (size / UNITS, 4, UNITS)."""
    builder = emit.builder

    def add_block(index: Any, sums: list[Lanes]) -> list[Lanes]:
        block = states.load(builder.add(state_at, index), UNITS)
        rows = weights.load(builder.add(at, builder.mul(index, emit.word(4))), 4 * UNITS)
        return [s + block.multiply_pairs(w) for s, w in zip(sums, rows.split(UNITS), strict=True)]

    sums = emit.loop(size, UNITS, [emit.constant(32, [0] * (UNITS // 2))] * 4, add_block)
    # Interleave and add until the lanes run score 0, 1, 2, 3, 0, 1, 2, 3; then fold in halves.
    for stride in (1, 2):
        low = [
            quad + side + pair + lane
            for quad in range(0, 16, 4)
            for pair in range(0, 2, stride)
            for side in (0, 16)
            for lane in range(stride)
        ]
        high = [lane + 2 for lane in low]
        pairs = zip(sums[::2], sums[1::2], strict=True)
        sums = [a.shuffle(b, low) + a.shuffle(b, high) for a, b in pairs]
    total = sums[0]
    while len(total) > 4:
        total = total[: len(total) // 2] + total[len(total) // 2 :]
    scores.store(score_at, (total >> 13) + biases.load(bias_at, 4))
