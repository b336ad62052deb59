"""Turn a stored network into the integer tables that the kernels read."""

from __future__ import annotations

import numpy as np

from seg.engine.network import Head, Network
from seg.engine.vectors import COPY, GATE_ONE, GATES, GROUP, UNITS, WEIGHT_ONE
from seg.engine.viterbi import IMPOSSIBLE
from seg.formats.container import Arrays
from seg.lexicon.features import FEATURE_ONE
from seg.model.architecture import VECTOR_LEVELS, VECTOR_ZERO, Architecture
from seg.model.labels import legal_moves
from seg.native.struct import aligned, aligned_zeros

_MAX_SHIFT = 12
# So few multiplications that BLAS starts no threads, which crawl on a busy machine.
_SMALL_PRODUCT = 1 << 17


def round_up(size: int, multiple: int) -> int:
    return max(-(-size // multiple), 1) * multiple


def pad(array: np.ndarray, size: int, axis: int = -1) -> np.ndarray:
    if array.shape[axis] == size:
        return array
    shape = list(array.shape)
    shape[axis] = size - shape[axis]
    return np.concatenate([array, np.zeros(shape, array.dtype)], axis)


def fixed(array: np.ndarray, one: float, dtype: type[np.signedinteger]) -> np.ndarray:
    """Round to fixed point, in which `one` stands for 1."""
    limit = min(np.iinfo(dtype).max, 2**30)
    return aligned(np.rint(array * np.float64(one)).clip(-limit, limit), dtype)


def multiply(embeddings: np.ndarray, weights: np.ndarray, table: np.ndarray) -> None:
    """Fill a table with embeddings @ weights.T in Q10. In doubles, every CPU rounds it alike."""
    table = table.reshape(len(embeddings), -1, UNITS)
    tiles = weights.reshape(-1, UNITS, weights.shape[1]).transpose(0, 2, 1) * np.float64(GATE_ONE)
    tiles = np.ascontiguousarray(tiles)  # (tiles, width, UNITS)
    rows = max(_SMALL_PRODUCT // tiles[0].size, 1)
    for start in range(0, len(embeddings), rows):
        product = embeddings[start : start + rows].astype(np.float64) @ tiles
        np.rint(product, product).clip(-32767, 32767, product)
        table[start : start + rows] = product.transpose(1, 0, 2)


def state_width(architecture: Architecture) -> int:
    return 2 * round_up(architecture.hidden, UNITS) + UNITS


def over_states(weight: np.ndarray, hidden: int) -> np.ndarray:
    """Lay (outputs, forward + backward + features) weights over a padded row of states."""
    padded = round_up(hidden, UNITS)
    forward, backward, features = np.split(weight, [hidden, 2 * hidden], axis=1)
    return np.hstack([pad(forward, padded), pad(backward, padded), pad(features, UNITS)])


def for_project(weight: np.ndarray) -> np.ndarray:
    """Order (outputs, states) weights as `project` reads them, four outputs at a time."""
    weight = pad(weight, round_up(len(weight), 4), axis=0)
    blocks = weight.reshape(len(weight) // 4, 4, -1, UNITS).transpose(0, 2, 1, 3)
    return fixed(blocks, WEIGHT_ONE, np.int16)


def make_head(architecture: Architecture, arrays: Arrays, name: str, allowed: np.ndarray) -> Head:
    """`allowed` has a row of booleans, one a label, for each constraint."""
    weight, bias, transitions = (
        arrays[f"head.{name}.{part}"] for part in ("weight", "bias", "transitions")
    )
    labels = round_up(len(bias), 4)

    def square(array: np.ndarray) -> np.ndarray:
        return pad(pad(array, labels), labels, 0)

    moves = fixed(square(transitions), GATE_ONE, np.int64).reshape(labels, labels)
    moves[~square(legal_moves(len(bias)))] = IMPOSSIBLE
    return Head(
        labels=labels,
        outside=len(bias) - 1,
        width=state_width(architecture),
        features_out=architecture.features_out,
        weights=for_project(over_states(weight, architecture.hidden)),
        biases=fixed(pad(bias, labels), GATE_ONE, np.int32),
        moves=moves.ravel(),
        moves_back=aligned(moves.T, np.int64),
        penalties=aligned(~pad(allowed, labels) * IMPOSSIBLE, np.int64),
    )


def make_network(architecture: Architecture, arrays: Arrays) -> Network:
    hidden, columns = round_up(architecture.hidden, UNITS), architecture.columns
    small = sum(table.lookups for table in architecture.small)

    def weights_of(layer: int, name: str) -> np.ndarray:
        return _in_blocks(arrays[f"lstm.{layer}.{name}"], architecture.hidden)

    ends = np.cumsum([table.width for table in columns])
    *by_column, features = np.split(weights_of(0, "input"), ends, axis=1)
    sizes = [len(arrays[f"{table.name}_embeddings"]) * len(features) for table in columns[:small]]
    gate_rows, origins = aligned_zeros(sum(sizes), np.int16), []
    for table, weights, end, size in zip(columns, by_column, np.cumsum(sizes), sizes, strict=False):
        multiply(arrays[f"{table.name}_embeddings"], weights, gate_rows[end - size : end])
        origins.append(int(end - size))

    vectors: list[np.ndarray] = []
    for table in architecture.large:
        origins += [sum(map(len, vectors))] * table.lookups
        vectors.append(pad(arrays[f"{table.name}_embeddings"], round_up(table.width, COPY)).ravel())
    scaled = [
        pad(weights * arrays[f"{table.name}_scale"], round_up(table.width, COPY))
        for table, weights in zip(columns[small:], by_column[small:], strict=True)
    ]

    layers, inputs = [], np.hstack(scaled)
    input_size = inputs.shape[1] + features.shape[1]
    for layer in range(architecture.layers):
        if layer:
            inputs = pad(weights_of(layer, "input").reshape(len(inputs), 2, -1), hidden)
            inputs, features = inputs.reshape(len(inputs), -1), features[:, :0]
        recurrent, bias = pad(weights_of(layer, "recurrent"), hidden), weights_of(layer, "bias")
        layers.append(_quantize(inputs, features, recurrent, bias[:, 0]))
    weights, biases, shifts = (np.concatenate(parts) for parts in zip(*layers, strict=True))
    return Network(
        layers=architecture.layers,
        hidden=hidden,
        lookups=len(columns),
        small_lookups=small,
        input_size=input_size,
        origins=np.array(origins, np.int64),
        widths=np.array([8 * hidden] * small + [w.shape[1] for w in scaled], np.int64),
        gate_rows=gate_rows,
        vectors=vectors[0] if len(vectors) == 1 else np.concatenate(vectors),
        weights=aligned(weights, np.int8),
        biases=fixed(biases, 1, np.int32),
        shifts=aligned(shifts, np.int32),
    )


def width_of(network: Network) -> int:
    """Return the `width` of a piece that has room for it."""
    return max(2 * network.hidden + UNITS, network.input_size)


def _in_blocks(array: np.ndarray, hidden: int) -> np.ndarray:
    """(2, 4 * hidden, ...) in torch's order -> (2 * blocks * GATES, inputs), sigmoids' halved."""
    gates = array.astype(np.float64).reshape(2, 4, hidden, -1)
    gates = pad(gates, round_up(hidden, UNITS), axis=2) * np.reshape([0.5, 0.5, 1, 0.5], (4, 1, 1))
    blocks = gates.reshape(2, 4, -1, UNITS, gates.shape[-1]).transpose(0, 2, 1, 3, 4)
    return blocks.reshape(-1, gates.shape[-1])


def _quantize(
    inputs: np.ndarray, features: np.ndarray, recurrent: np.ndarray, bias: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return int8 weights, biases and shifts; each gate gets the finest scale that fits."""
    runs = (inputs / VECTOR_LEVELS, features / FEATURE_ONE, recurrent / VECTOR_LEVELS)
    per_byte = np.hstack(runs) * GATE_ONE
    zeros = np.repeat([VECTOR_ZERO, 0, VECTOR_ZERO], [run.shape[1] for run in runs])
    _, exponents = np.frexp(np.abs(per_byte).max(1) / 127)
    shifts = np.clip(-exponents, 0, _MAX_SHIFT)
    scales = 2.0**shifts
    weights = np.rint(per_byte * scales[:, None]).clip(-127, 127)
    biases = bias * GATE_ONE * scales - weights @ zeros + scales // 2
    grouped = weights.reshape(-1, GATES, weights.shape[1] // GROUP, GROUP).transpose(0, 2, 1, 3)
    return grouped.reshape(-1), biases, shifts
