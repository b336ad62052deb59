"""Score a segmenter against gold words or entities."""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass
from itertools import accumulate, pairwise

from seg.formats.entities import Labelled


@dataclass
class Scores:
    gold: int = 0
    output: int = 0
    right: int = 0
    crossing: int = 0  # output words that overlap a gold word, with neither inside the other
    unknown: int = 0
    unknown_right: int = 0

    def __add__(self, other: Scores) -> Scores:
        return Scores(*map(operator.add, astuple(self), astuple(other)))

    @property
    def precision(self) -> float:
        return 100 * self.right / max(self.output, 1)

    @property
    def recall(self) -> float:
        return 100 * self.right / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 200 * self.right / max(self.gold + self.output, 1)

    @property
    def unknown_recall(self) -> float | None:
        return 100 * self.unknown_right / self.unknown if self.unknown else None

    @property
    def crossings(self) -> float:
        """For each 1000 gold words."""
        return 1000 * self.crossing / max(self.gold, 1)


def spans(words: Iterable[str]) -> list[tuple[int, int]]:
    return list(pairwise(accumulate(map(len, words), initial=0)))


def evaluate(
    cut: Callable[[str], Iterable[str]],
    sentences: Iterable[Sequence[str]],
    is_known: Callable[[str], object] = lambda _: True,
) -> Scores:
    """Cut each sentence's words, joined with nothing between them, and compare spans."""
    scores = Scores()
    for words in sentences:
        gold, output = spans(words), set(spans(cut("".join(words))))
        boundaries = {0, *(end for _, end in gold)}
        scores.gold += len(gold)
        scores.output += len(output)
        for word, span in zip(words, gold, strict=True):
            scores.right += span in output
            if not is_known(word):
                scores.unknown += 1
                scores.unknown_right += span in output
        scores.crossing += sum(
            not boundaries.isdisjoint(range(start + 1, end))
            for start, end in output
            if start not in boundaries or end not in boundaries
        )
    return scores


def evaluate_entities(
    find: Callable[[str], Iterable[tuple[str, str, int, int]]], rows: Iterable[Labelled]
) -> dict[str, Scores]:
    """Return each type's scores. An entity is right if its span and its type both are."""
    scores: defaultdict[str, Scores] = defaultdict(Scores)
    for text, gold in rows:
        for _, _, label in gold:
            scores[label].gold += 1
        wanted = set(gold)
        for _, label, start, end in find(text):
            scores[label].output += 1
            scores[label].right += (start, end, label) in wanted
    return scores
