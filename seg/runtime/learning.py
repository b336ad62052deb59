"""Find the names and terms that recur in a text and that no dictionary has."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

from seg.engine.pipeline import Pipeline
from seg.engine.unlisted import list_user_matches
from seg.engine.views import cut_into_units
from seg.lexicon.lexicon import build_trie
from seg.lexicon.matching import match
from seg.lexicon.user_words import GrowingTrie
from seg.runtime.batches import in_jobs
from seg.runtime.state import State
from seg.runtime.views import UNLISTED
from seg.text.seams import settle
from seg.text.units import make_rules, scan

_NUMBER = re.compile(
    "[第上下数數]?[零〇○一二两兩三四五六七八九十百千万萬亿億点點几幾数數多余餘分之半]+[年月份日号號时時分个個]*"
)
_STRETCH = 500_000  # characters; a word is looked for from the start of the one that it is found in
_LEAST_SHARE = 0.25  # of the times that its characters occur, a word's probabilities must sum to


class Learned(NamedTuple):
    word: str
    count: int  # type: ignore[assignment]
    tag: str


class _Counts:
    def __init__(self, state: State) -> None:
        self._finder, self._characters = state.pipeline(UNLISTED), state.characters
        self._seen = GrowingTrie(self._characters, {}, {}, int)
        self.sureness: dict[str, float] = {}
        self.tags: Counter[tuple[str, str]] = Counter()
        self.occurrences: Counter[str] = Counter()

    def read(self, texts: list[str]) -> None:
        text, sureness = "\n".join(texts), self.sureness
        for found in self._finder.blocks(text):
            self.tags.update([(word, tag) for word, tag, _ in found])
            self._seen.update({word: 0 for word, _, _ in found if word not in sureness})
            for word, _, chance in found:
                sureness[word] = sureness.get(word, 0) + chance
        if self._seen.trie:
            stages = [
                scan.on(make_rules(self._characters, True)),
                match.on(build_trie(self._characters, {})),
                match.on(self._seen.trie),
                cut_into_units.on(),
                settle.on(),
                list_user_matches.on(),
            ]
            self.occurrences.update(chain.from_iterable(Pipeline(stages).blocks(text)))


def find_new_words(state: State, texts: Iterable[Any], min_count: int) -> list[Learned]:
    """Read the texts once. Return the words best first: those found often, and surely."""
    counts = _Counts(state)
    for job in in_jobs(texts, _STRETCH):
        counts.read(job)
    times: Counter[str] = Counter()
    commonest: dict[str, str] = {}
    for (word, tag), count in counts.tags.most_common():
        times[word] += count
        commonest.setdefault(word, tag)
    scores = {
        word: sureness * (sureness / times[word]) ** 3
        for word, sureness in counts.sureness.items()
        if times[word] >= min_count
        and sureness >= _LEAST_SHARE * counts.occurrences[word]
        and not _NUMBER.fullmatch(word)
        and not state.lexicon.count(word)
        and state.user.kind(word) is None
    }
    ranked = sorted(scores, key=lambda word: (-scores[word], word))
    return [Learned(word, times[word], commonest[word]) for word in ranked]
