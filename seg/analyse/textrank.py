"""Keywords by TextRank (Mihalcea and Tarau, 2004)."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable
from typing import Any

from seg import posseg
from seg.analyse.keywords import KeywordExtractor, best_first, by_pair, spellings
from seg.engine.ranking import rank_mentions, rank_nodes
from seg.runtime.segmenter import Text


class UndirectWeightedGraph:
    d = 0.85  # the damping

    def __init__(self) -> None:
        self.graph: defaultdict[Any, list[tuple[Any, Any, float]]] = defaultdict(list)

    def addEdge(self, start: Hashable, end: Hashable, weight: float) -> None:
        self.graph[start].append((start, end, weight))
        self.graph[end].append((end, start, weight))

    def rank(self) -> dict[Any, float]:
        numbers = {node: number for number, node in enumerate(self.graph)}
        edges = [(numbers[a], numbers[b], w) for own in self.graph.values() for a, b, w in own]
        return defaultdict(float, _scaled(numbers, rank_nodes(edges, len(numbers), self.d)))


def _scaled(numbers: dict[Any, int], ranks: list[float]) -> dict[Any, float]:
    """To jieba's scale, on which the best has 1. Nodes with no link are left out."""
    floor = min(filter(None, ranks), default=0) / 10
    top = max(ranks, default=0) - floor
    return {node: (ranks[n] - floor) / top for node, n in numbers.items() if ranks[n]}


class TextRank(KeywordExtractor):
    pos_filt = frozenset(("ns", "n", "vn", "v"))

    def __init__(self) -> None:
        super().__init__()
        self.tokenizer: Any = posseg.dt
        self.postokenizer: Any = posseg.dt
        self.span = 5  # words are linked if both lie within so many words

    def pairfilter(self, wp: Any) -> bool:
        """Say whether a word may be a keyword. A subclass may decide otherwise."""
        return wp.flag in self.pos_filt and bool(self.candidates([wp.word]))

    def textrank(
        self,
        sentence: Text,
        topK: int | None = 20,
        withWeight: bool = False,
        allowPOS: Collection[str] = ("ns", "n", "vn", "v"),
        withFlag: bool = False,
    ) -> list[Any]:
        """Return what `TFIDF.extract_tags` does. The best word's weight is 1."""
        self.pos_filt = allowed = frozenset(allowPOS)
        pairs = list(self.tokenizer.cut(sentence))
        if getattr(self.pairfilter, "__func__", None) is TextRank.pairfilter:
            tagged = {at: pair.word for at, pair in enumerate(pairs) if pair.flag in allowed}
            counting = set(self.candidates(tagged.values()))
        else:
            tagged = {at: pair.word for at, pair in enumerate(pairs) if self.pairfilter(pair)}
            counting = set(tagged.values())
        others = spellings(list(tagged.values()))
        nodes: dict[str, int] = {}
        numbers = {
            word: nodes.setdefault(same, len(nodes))
            for word in dict.fromkeys(tagged.values())
            if (same := others.get(word, word)) in counting
        }
        positions = [at for at, word in tagged.items() if word in numbers]
        if len(positions) < 2:
            return []
        mentions = [numbers[tagged[at]] for at in positions]
        ranks = rank_mentions(positions, mentions, len(nodes), self.span, UndirectWeightedGraph.d)
        weights = _scaled(nodes, ranks)
        if withFlag:
            weights = by_pair(weights, map(pairs.__getitem__, positions))
        return best_first(weights, topK, withWeight)

    extract_tags = textrank
