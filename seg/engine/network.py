"""A BiLSTM and its scores, in integers. These stages run every network."""

from seg.engine.vectors import (
    GATES,
    UNITS,
    add_row,
    append_features,
    copy_bytes,
    copy_features,
    gate_sums,
    project,
    reset_cells,
    show_cells,
    step_cells,
)
from seg.lexicon.hashing import prefetch
from seg.native.struct import Bytes, Int8s, Int16s, Int32s, Int64s, Struct
from seg.workspace.piece import FEATURES, STEPS, Piece, Run
from seg.workspace.stage import stage


class Network(Struct):
    """Widths are padded: `hidden` to UNITS, and vectors to COPY."""

    layers: int
    hidden: int
    lookups: int
    small_lookups: int  # the first columns of ids, which index `gate_rows`
    input_size: int  # the bytes of the other columns' vectors, and of the features
    origins: Int64s  # (lookups) where each column's table starts
    widths: Int64s  # (lookups) the size of a row of it
    gate_rows: Int16s  # rows of (2, blocks, GATES): embeddings times input weights
    vectors: Bytes
    weights: Int8s  # for each layer: (2, blocks, inputs / GROUP, GATES, GROUP)
    biases: Int32s  # (layers, 2, blocks, GATES)
    shifts: Int32s  # the same; each gate's sum is shifted right into Q10


class Head(Struct):
    labels: int  # padded to a multiple of four
    outside: int  # the label that stands before and after every run
    width: int  # of a row of states
    features_out: int
    weights: Int16s
    biases: Int32s
    moves: Int64s  # (from, to); IMPOSSIBLE where a move is illegal
    moves_back: Int64s  # (to, from)
    penalties: Int64s  # (constraints, labels) 0 or IMPOSSIBLE


@stage(reads="rows ids", writes="inputs")
def embed(run: Run, network: Network) -> None:
    """Gather each row's 7-bit inputs into one run of bytes."""
    ids, lookups, size, at = run.ids, network.lookups, network.input_size, 0
    for column in range(lookups):
        origin, width = network.origins[column], network.widths[column]
        if column < network.small_lookups:
            for row in range(run.rows):
                start = origin + ids[row * lookups + column] * width
                for gate in range(0, 2 * GATES, UNITS):  # a block of one gate fills a cache line
                    prefetch(network.gate_rows, start + gate)
        else:
            for row in range(run.rows):
                start = origin + ids[row * lookups + column] * width
                copy_bytes(run.inputs, row * size + at, network.vectors, start, width)
            at += width


@stage(reads="rows breaks ids inputs", writes="states", scratch="cells layers")
def run_lstm(run: Run, network: Network) -> None:
    """The two directions take turns, and a block's output is worked out one turn late, beside the
    next block's sums. That way the processor never waits for a whole chain of activations.
    """
    weights, biases, shifts = network.weights, network.biases, network.shifts
    outputs, cells, states, rows = run.layers, run.cells, run.states, run.rows
    hidden = network.hidden
    blocks, row_size = hidden // UNITS, 2 * hidden
    state_size = row_size + UNITS

    # The first layer reads the embeddings; later ones, the layer below.
    inputs, input_at, input_size = run.inputs, 0, network.input_size
    small_lookups, weight_at = network.small_lookups, 0
    for layer in range(network.layers if rows else 0):
        output_at = ((layer & 1) * (STEPS + 2) + 1) * row_size
        block_weights = (input_size + hidden) * GATES
        late_column, late_output, late_state = 0, output_at, 0
        for time in range(-1, rows):
            block = 0
            while block < 2 * blocks:
                backward = block >= blocks
                row = rows - 1 - time if backward else time
                column = block * UNITS
                here = output_at + row * row_size
                if time < 0 or run.breaks[row]:
                    show_cells(cells, late_column, outputs, late_output, states, late_state)
                    reset_cells(cells, column)
                else:
                    gates = gate_sums(
                        weights, biases, shifts, layer * 2 * blocks + block,
                        weight_at + block * block_weights,
                        inputs, input_at + row * input_size, input_size,
                        outputs, here + (row_size + hidden if backward else -row_size), hidden,
                    )  # fmt: skip
                    for lookup in range(small_lookups):
                        start = run.ids[row * network.lookups + lookup] * (2 * blocks * GATES)
                        start += network.origins[lookup] + block * GATES
                        gates = add_row(gates, network.gate_rows, start)
                    show_cells(cells, late_column, outputs, late_output, states, late_state)
                    step_cells(gates, cells, column)
                late_column, late_output = column, here + column
                late_state = max(row, 0) * state_size + column
                block += 1
        show_cells(cells, late_column, outputs, late_output, states, late_state)
        weight_at += 2 * blocks * block_weights
        inputs, input_at, input_size, small_lookups = outputs, output_at, row_size, 0


@stage(reads="features cutting.rows cutting.steps", updates="cutting.inputs")
def join_features_to_inputs(piece: Piece, network: Network) -> None:
    run, size = piece.cutting, network.input_size
    for row in range(run.rows):
        source = run.steps[row] * FEATURES
        copy_features(run.inputs, (row + 1) * size - FEATURES, piece.features, source)


@stage(reads="features cutting.rows cutting.steps", updates="cutting.states")
def join_features_to_states(piece: Piece, head: Head) -> None:
    run = piece.cutting
    for row in range(run.rows):
        source = run.steps[row] * FEATURES
        append_features(run.states, (row + 1) * head.width - UNITS, piece.features, source)


@stage(reads="rows states", writes="scores")
def score(run: Run, head: Head) -> None:
    width, labels = head.width, head.labels
    size = width if head.features_out else width - UNITS
    for row in range(run.rows):
        for label in range(0, labels, 4):
            project(
                run.scores, row * labels + label, head.biases, label, head.weights, label * width,
                run.states, row * width, size,
            )  # fmt: skip
