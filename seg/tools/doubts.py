"""Choose the clauses whose correction would teach a model the most for each character read."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator

from seg.runtime.segmenter import Segmenter
from seg.support.han import has_han

_CLAUSE_MARKS = frozenset("，。！？；,!?;")
_SURE = 0.9
_LONGEST, _OVERHEAD = 24, 4  # characters; to take in a new clause costs as much as to read some
_EXAMPLES = 3  # kept of each doubt
_MOST_DOUBTS = 200_000
_AFTER_ONE_EXAMPLE = 0.3  # of a doubt's weight is left

Clause = tuple[tuple[str, ...], frozenset[str]]  # its words, and its doubts


def least_sure(tokenizer: Segmenter, lines: Iterable[str], count: int) -> list[tuple[str, ...]]:
    """Return the words of short clauses, best first, that between them show the commonest doubts.

    A doubt is an unsure word. Its weight is the errors that it is expected to cause in the text.
    """
    weights: Counter[str] = Counter()
    examples: dict[str, set[Clause]] = {}
    for line in lines:
        for scored in _clauses(tokenizer.cut_with_confidence(line)):
            doubts = dict(_doubts(scored))
            weights.update(doubts)
            for doubt in doubts:
                if len(own := examples.setdefault(doubt, set())) < _EXAMPLES:
                    own.add((tuple(word for word, _ in scored), frozenset(doubts)))
        if len(weights) > _MOST_DOUBTS:
            weights = Counter(dict(weights.most_common(_MOST_DOUBTS // 2)))
            examples = {doubt: examples[doubt] for doubt in weights}

    def worth(clause: Clause) -> float:
        words, doubts = clause
        return sum(weights[d] for d in sorted(doubts)) / (len("".join(words)) + _OVERHEAD)

    # Worth only falls, so a clause that is still the best when looked at again is the best.
    clauses = {clause[0]: clause for own in examples.values() for clause in own}
    heap = sorted((-worth(clause), words) for words, clause in clauses.items())
    chosen: list[tuple[str, ...]] = []
    while heap and len(chosen) < count:
        listed, words = heapq.heappop(heap)
        if (now := worth(clauses[words])) < -listed:
            heapq.heappush(heap, (-now, words))
            continue
        chosen.append(words)
        for doubt in clauses[words][1]:
            weights[doubt] *= _AFTER_ONE_EXAMPLE  # type: ignore[assignment]
    return chosen


def _clauses(scored: Iterable[tuple[str, float]]) -> Iterator[list[tuple[str, float]]]:
    """A long clause is parted between two sure words. Mere repetition is left out."""
    clause: list[tuple[str, float]] = []
    size = 0
    for word, chance in (*scored, (" ", 1.0)):
        is_break = word.isspace() or word in _CLAUSE_MARKS
        is_seam = size >= _LONGEST and (min(chance, clause[-1][1]) > _SURE or size >= 2 * _LONGEST)
        if is_break or is_seam:
            if size > 1 and 2 * len(set("".join(word for word, _ in clause))) > size:
                yield clause
            clause, size = [], 0
        if not is_break:
            clause.append((word, chance))
            size += len(word)


def _doubts(scored: list[tuple[str, float]]) -> Iterator[tuple[str, float]]:
    for place, (word, chance) in enumerate(scored):
        if chance < _SURE and has_han(word):
            if len(word) == 1:  # what is in doubt is whether it joins its less sure neighbour
                others = [at for at in (place - 1, place + 1) if 0 <= at < len(scored)]
                other = min(others, key=lambda at: scored[at][1], default=place)
                word = scored[min(place, other)][0] + scored[max(place, other)][0]
            yield word, 1 - chance
