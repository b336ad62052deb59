"""TextRank over the words of a text, linked where they stand close together."""

import numpy as np

from seg.native.kernel import kernel
from seg.native.struct import Floats, Struct

_DAMPING, _ROUNDS = 0.85, 16


class _Graph(Struct):
    data: Floats  # positions and nodes of the mentions; then the nodes' ranks, degrees and shares


@kernel
def _rank(graph: _Graph, mentions: int, nodes: int, span: int) -> None:
    data = graph.data
    ranks, degrees, shares = 2 * mentions, 2 * mentions + nodes, 2 * mentions + 2 * nodes
    for turn in range(_ROUNDS + 1):  # the first turn counts the links
        sums = ranks if turn else degrees
        for node in range(nodes if turn else 0):
            rank = data[ranks + node] if turn > 1 else 1.0
            data[shares + node] = _DAMPING * rank / max(data[degrees + node], 1)
            data[ranks + node] = 1 - _DAMPING if data[degrees + node] else 0
        for first in range(mentions):
            second = first + 1
            while second < mentions and data[second] - data[first] < span:
                a, b = int(data[mentions + first]), int(data[mentions + second])
                data[sums + a] += data[shares + b] if turn else 1
                data[sums + b] += data[shares + a] if turn else 1
                second += 1


def rank_nodes(positions: list[int], nodes: list[int], count: int, span: int) -> list[float]:
    """Return the rank of each of `count` nodes; 0 for one with no other mention within `span`."""
    graph = _Graph(data=np.array(positions + nodes + [0] * (3 * count), np.float64))
    _rank.native(graph.address, len(nodes), count, span)
    ranks: list[float] = graph.data[2 * len(nodes) : 2 * len(nodes) + count].tolist()
    return ranks
