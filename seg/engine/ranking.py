"""PageRank over a weighted graph, and over words that are linked where they stand close."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from seg.native.kernel import helper, kernel
from seg.native.struct import Floats, Struct

_ROUNDS = 16


class _Graph(Struct):
    """One array, since each costs a microsecond to make. It holds the damping; (nodes) ranks,
    degrees and shares; then (mentions) positions and nodes, or (links, 3) from, to and weight.
    """

    data: Floats


@helper
def _pass_shares(data: Floats, sums: int, nodes: int, mentions: int, span: int) -> None:
    """Add each node's share to the sums of its neighbours."""
    shares, given = 1 + 2 * nodes, 1 + 3 * nodes
    for at in range(given + 2 * mentions, len(data), 3):
        data[sums + int(data[at + 1])] += data[shares + int(data[at])] * data[at + 2]
    for first in range(given, given + mentions):
        second = first + 1
        while second < given + mentions and data[second] - data[first] < span:
            a, b = int(data[mentions + first]), int(data[mentions + second])
            data[sums + a] += data[shares + b]
            data[sums + b] += data[shares + a]
            second += 1


@kernel
def _rank(graph: _Graph, nodes: int, mentions: int, span: int) -> None:
    data, damping = graph.data, graph.data[0]
    ranks, degrees, shares = 1, 1 + nodes, 1 + 2 * nodes
    for turn in range(_ROUNDS + 1):  # the first turn sums the weights
        for node in range(nodes):
            rank, degree = data[ranks + node] if turn > 1 else 1.0, data[degrees + node]
            data[shares + node] = damping * rank / degree if degree else 1.0 - min(turn, 1)
            data[ranks + node] = 1 - damping if degree else 0
        _pass_shares(data, ranks if turn else degrees, nodes, mentions, span)


def _ranked(
    given: Sequence[float], count: int, damping: float, mentions: int = 0, span: int = 0
) -> list[float]:
    graph = _Graph(data=np.array([damping, *[0] * (3 * count), *given], np.float64))
    _rank.native(graph.address, count, mentions, span)
    ranks: list[float] = graph.data[1 : 1 + count].tolist()
    return ranks


def rank_nodes(links: Sequence[tuple[int, int, float]], count: int, damping: float) -> list[float]:
    """Take (from, to, weight) links. Return the rank of each of `count` nodes; 0 if it has none."""
    return _ranked(list(chain.from_iterable(links)), count, damping)


def rank_mentions(
    positions: list[int], nodes: list[int], count: int, span: int, damping: float
) -> list[float]:
    """The same, where two mentions are linked if both lie within `span` positions."""
    return _ranked(positions + nodes, count, damping, len(nodes), span)
