"""Keywords by TextRank (Mihalcea and Tarau, 2004)."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from seg import posseg
from seg.analyse.keywords import KeywordExtractor, best_first, by_pair
from seg.engine.ranking import rank_nodes
from seg.tokenizer import Text


class TextRank(KeywordExtractor):
    def __init__(self) -> None:
        super().__init__()
        self.tokenizer: Any = posseg.dt
        self.postokenizer: Any = posseg.dt
        self.span = 5  # words are linked if both lie within so many words

    def textrank(
        self,
        sentence: Text,
        topK: int | None = 20,
        withWeight: bool = False,
        allowPOS: Collection[str] = ("ns", "n", "vn", "v"),
        withFlag: bool = False,
    ) -> list[Any]:
        """Return what `TFIDF.extract_tags` does. The best word's weight is 1."""
        allowed = frozenset(allowPOS)
        pairs = list(self.tokenizer.cut(sentence))
        tagged = {at: pair.word for at, pair in enumerate(pairs) if pair.flag in allowed}
        nodes = {word: n for n, word in enumerate(self.candidates(dict.fromkeys(tagged.values())))}
        positions = [at for at, word in tagged.items() if word in nodes]
        if len(positions) < 2:
            return []
        ranks = rank_nodes(
            positions, [nodes[tagged[at]] for at in positions], len(nodes), self.span
        )
        floor = min(filter(None, ranks), default=0) / 10  # jieba's scale
        top = max(ranks) - floor
        weights: dict[Any, float] = {
            word: (ranks[node] - floor) / top for word, node in nodes.items() if ranks[node]
        }
        if withFlag:
            weights = by_pair(weights, map(pairs.__getitem__, positions))
        return best_first(weights, topK, withWeight)

    extract_tags = textrank
