"""Turn a stored model into the integer tables that the kernels read."""

from __future__ import annotations

import numpy as np

from seg.engine.network import Head, Network
from seg.engine.vectors import (
    BLOCK,
    COPY,
    GATE_ONE,
    GATES,
    GROUP,
    INPUT_LEVELS,
    INPUT_ZERO,
    WEIGHT_ONE,
)
from seg.lexicon.matching import FEATURE_ONE
from seg.model.stored import Model, Shape
from seg.native.struct import aligned, aligned_zeros
from seg.text.piece import FEATURES

_MAX_SHIFT = 12
_ROWS_AT_ONCE = 16  # too few for BLAS to start threads, which crawl on a busy machine


def round_up(size: int, multiple: int) -> int:
    return max(-(-size // multiple), 1) * multiple


def pad(array: np.ndarray, size: int, axis: int = -1) -> np.ndarray:
    widths = [(0, 0)] * array.ndim
    widths[axis] = (0, size - array.shape[axis])
    return np.pad(array, widths)


def fixed(array: np.ndarray, one: float, dtype: type[np.signedinteger]) -> np.ndarray:
    """Round to fixed point, in which `one` stands for 1."""
    limit = min(np.iinfo(dtype).max, 2**30)
    return aligned(np.rint(array * np.float64(one)).clip(-limit, limit), dtype)


def multiplied(embeddings: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return embeddings @ weights.T in Q10. In doubles, every CPU rounds it the same way."""
    table = aligned_zeros(len(embeddings) * len(weights), np.int16).reshape(len(embeddings), -1)
    columns = np.ascontiguousarray(weights.T, np.float64) * GATE_ONE
    for start in range(0, len(embeddings), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        product = embeddings[rows].astype(np.float64) @ columns
        table[rows] = np.rint(product, product).clip(-32767, 32767, product)
    return table.reshape(-1)


def state_width(shape: Shape) -> int:
    return 2 * round_up(shape.hidden, BLOCK) + BLOCK


def over_states(weight: np.ndarray, shape: Shape) -> np.ndarray:
    """Lay (outputs, forward + backward + features) weights over a padded row of states."""
    hidden = round_up(shape.hidden, BLOCK)
    forward, backward, features = np.split(weight, [shape.hidden, 2 * shape.hidden], axis=1)
    return np.hstack([pad(forward, hidden), pad(backward, hidden), pad(features, BLOCK)])


def for_project(weight: np.ndarray) -> np.ndarray:
    """Order (outputs, states) weights as `project` reads them, four outputs at a time."""
    weight = pad(weight, round_up(len(weight), 4), axis=0)
    blocks = weight.reshape(len(weight) // 4, 4, -1, BLOCK).transpose(0, 2, 1, 3)
    return fixed(blocks, WEIGHT_ONE, np.int16)


def make_head(model: Model, standard: str) -> Head:
    weight, bias, transitions = (
        model.arrays[f"head.{standard}.{name}"] for name in ("weight", "bias", "transitions")
    )
    return Head(
        width=state_width(model.shape),
        weights=for_project(over_states(weight, model.shape)),
        biases=fixed(bias, GATE_ONE, np.int32),
        transitions=fixed(transitions, GATE_ONE, np.int64),
        tolerance=round(model.standards[standard].tolerance * GATE_ONE),
    )


def make_network(model: Model) -> Network:
    shape, arrays = model.shape, model.arrays
    hidden, bigram_width = round_up(shape.hidden, BLOCK), round_up(shape.bigram_width, COPY)
    feature_inputs = FEATURES if shape.features_in else GROUP
    layers = []
    for layer in range(shape.layers):
        inputs, recurrent, bias = (
            _in_blocks(arrays[f"lstm.{layer}.{name}"], shape.hidden)
            for name in ("input", "recurrent", "bias")
        )
        if layer == 0:
            characters, bigrams, features = np.split(inputs, np.cumsum(shape.input_widths[:2]), 1)
            bigrams = bigrams.reshape(len(inputs), 2 * shape.bigram_reach, shape.bigram_width)
            inputs = pad(bigrams * arrays["bigram_scale"], bigram_width)
            features = pad(features, feature_inputs)
        else:
            inputs = pad(inputs.reshape(len(inputs), 2, -1), hidden)
            features = np.zeros((len(inputs), GROUP))
        inputs = inputs.reshape(len(inputs), -1)
        layers.append(_quantize(inputs, features, pad(recurrent, hidden), bias[:, 0]))
    weights, biases, shifts = (np.concatenate(parts) for parts in zip(*layers, strict=True))

    # Multiplying the characters in ahead of time makes each a look-up. A table like it for
    # bigrams would not stay in the cache.
    by_place = np.vstack(np.split(characters, 2 * shape.character_reach + 1, axis=1))
    embeddings = arrays["bigram_embeddings"]
    if shape.bigram_width != bigram_width:
        embeddings = pad(embeddings, bigram_width)
    return Network(
        layers=shape.layers,
        hidden=hidden,
        character_reach=shape.character_reach,
        bigram_reach=shape.bigram_reach,
        bigram_width=bigram_width,
        feature_inputs=feature_inputs,
        character_gates=multiplied(arrays["character_embeddings"], by_place),
        bigram_embeddings=embeddings.reshape(-1),
        weights=aligned(weights, np.int8),
        biases=fixed(biases, 1, np.int32),
        shifts=aligned(shifts, np.int32),
    )


def _in_blocks(array: np.ndarray, hidden: int) -> np.ndarray:
    """(2, 4 * hidden, ...) in torch's order -> (2 * blocks * GATES, inputs), sigmoids' halved."""
    gates = array.astype(np.float64).reshape(2, 4, hidden, -1)
    gates = pad(gates, round_up(hidden, BLOCK), axis=2) * np.reshape([0.5, 0.5, 1, 0.5], (4, 1, 1))
    blocks = gates.reshape(2, 4, -1, BLOCK, gates.shape[-1]).transpose(0, 2, 1, 3, 4)
    return blocks.reshape(-1, gates.shape[-1])


def _quantize(
    inputs: np.ndarray, features: np.ndarray, recurrent: np.ndarray, bias: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return int8 weights, biases and shifts; each gate gets the finest scale that fits."""
    runs = (inputs / INPUT_LEVELS, features / FEATURE_ONE, recurrent / INPUT_LEVELS)
    per_byte = np.hstack(runs) * GATE_ONE
    zeros = np.repeat([INPUT_ZERO, 0, INPUT_ZERO], [run.shape[1] for run in runs])
    _, exponents = np.frexp(np.abs(per_byte).max(1) / 127)
    shifts = np.clip(-exponents, 0, _MAX_SHIFT)
    scales = 2.0**shifts
    weights = np.rint(per_byte * scales[:, None]).clip(-127, 127)
    biases = bias * GATE_ONE * scales - weights @ zeros + scales // 2
    grouped = weights.reshape(-1, GATES, weights.shape[1] // GROUP, GROUP).transpose(0, 2, 1, 3)
    return grouped.reshape(-1), biases, shifts
