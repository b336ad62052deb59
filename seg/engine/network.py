"""The BiLSTM and its BMES scores, in integers."""

from seg.engine.vectors import (
    BLOCK,
    GATES,
    GROUP,
    add_rows,
    append_features,
    copy_bytes,
    gate_sums,
    project,
    reset_cells,
    show_cells,
    step_cells,
)
from seg.lexicon.table import prefetch
from seg.native.kernel import kernel
from seg.native.struct import Bytes, Int8s, Int16s, Int32s, Int64s, Struct
from seg.text.piece import FEATURES, PAD, STEPS, Piece
from seg.text.units import EDGE


class Network(Struct):
    """Widths are padded: `hidden` to BLOCK and `bigram_width` to COPY."""

    layers: int
    hidden: int
    character_reach: int
    bigram_reach: int
    bigram_width: int
    feature_inputs: int
    character_gates: Int16s  # (ids, window, 2, blocks, GATES) embeddings times input weights
    bigram_embeddings: Bytes  # (bigram ids, bigram_width)
    weights: Int8s  # for each layer: (2, blocks, inputs / GROUP, GATES, GROUP)
    biases: Int32s  # (layers, 2, blocks, GATES)
    shifts: Int32s  # the same; each gate's sum is shifted right into Q10


class Head(Struct):
    width: int  # of a row of states
    weights: Int16s
    biases: Int32s
    transitions: Int64s  # (from, to)
    tolerance: int


@kernel
def embed(network: Network, piece: Piece) -> None:
    """Gather the bigram vectors, so that a step's window of them is one run of bytes."""
    width, embeddings = network.bigram_width, network.bigram_embeddings
    bigrams, bigram_ids = piece.bigrams, piece.bigram_ids
    character_gates, ids = network.character_gates, piece.ids
    character_size = (2 * network.character_reach + 1) * 8 * network.hidden
    for row in range(PAD - network.bigram_reach, PAD + piece.steps + network.bigram_reach - 1):
        copy_bytes(bigrams, row * width, embeddings, bigram_ids[row] * width, width)
        for gate in range(0, 2 * GATES, BLOCK):  # a block of one gate fills a cache line
            prefetch(character_gates, ids[row] * character_size + gate)


@kernel
def run_lstm(network: Network, piece: Piece) -> None:
    """Fill `piece.states`.

    The two directions take turns, and a block's output is worked out one turn late, beside the
    next block's sums. That way the processor never waits for a whole chain of activations.
    """
    weights, biases, shifts = network.weights, network.biases, network.shifts
    outputs, cells, states, features = piece.outputs, piece.cells, piece.states, piece.features
    symbols, ids, character_gates = piece.symbols, piece.ids, network.character_gates
    steps, hidden = piece.steps, network.hidden
    blocks, row = hidden // BLOCK, 2 * hidden
    state_row = row + BLOCK

    # The first layer reads bigrams, features and characters; later ones, the layer below.
    inputs, input_row = piece.bigrams, network.bigram_width
    input_at = (PAD - network.bigram_reach) * input_row
    input_size = 2 * network.bigram_reach * input_row
    feature_size, window = network.feature_inputs, 2 * network.character_reach + 1
    id_at, weight_at = PAD - network.character_reach, 0
    for layer in range(network.layers):
        output_at = ((layer & 1) * (STEPS + 2) + 1) * row
        block_weights = (input_size + feature_size + hidden) * GATES
        late_column, late_output, late_state = 0, output_at, 0
        for time in range(-1, steps):
            block = 0
            while block < 2 * blocks:
                backward = block >= blocks
                step = steps - 1 - time if backward else time
                column = block * BLOCK
                here = output_at + step * row + column
                state_at = max(step, 0) * state_row + column
                if time < 0 or symbols[step] == EDGE:
                    show_cells(cells, late_column, outputs, late_output, states, late_state)
                    reset_cells(cells, column)
                else:
                    before = output_at + step * row + (row + hidden if backward else -row)
                    gates = gate_sums(
                        weights, biases, shifts, layer * 2 * blocks + block,
                        weight_at + block * block_weights,
                        inputs, input_at + step * input_row, input_size,
                        features, step * FEATURES, feature_size,
                        outputs, before, hidden,
                    )  # fmt: skip
                    if layer == 0:
                        gates = add_rows(
                            gates, character_gates, block * GATES, 2 * blocks * GATES,
                            ids, id_at + step, window,
                        )  # fmt: skip
                    show_cells(cells, late_column, outputs, late_output, states, late_state)
                    step_cells(gates, cells, column)
                late_column, late_output, late_state = column, here, state_at
                block += 1
        show_cells(cells, late_column, outputs, late_output, states, late_state)
        weight_at += 2 * blocks * block_weights
        inputs, input_row, input_at, input_size = outputs, row, output_at, row
        feature_size = GROUP


@kernel
def score(head: Head, piece: Piece) -> None:
    """Join the features to the states, and fill `piece.scores`."""
    states, features, scores = piece.states, piece.features, piece.scores
    width, weights, biases = head.width, head.weights, head.biases
    for step in range(piece.steps):
        append_features(states, (step + 1) * width - BLOCK, features, step * FEATURES)
        project(scores, 4 * step, biases, 0, weights, 0, states, step * width, width)
