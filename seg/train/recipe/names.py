"""Swap people's names into other clauses, most of all where they collide with a listed word.

Running text seldom has 代表 before 白丽华, so a network learns to trust that 表白 is a word.
"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from seg.formats.corpus import Sentence
from seg.support.han import is_han

_CLAUSE_MARKS = frozenset("。,!?;")
_SURNAME_FROM = 5  # different given names that it must come with
_COLLIDING = 0.4  # the share of swaps that try for a collision, on either side
_TRIES = 40


def _collide(before: str, after: str, is_listed: Callable[[str], bool]) -> bool:
    return any(map(is_listed, (before + after[0], before[-1] + after, before[-1] + after[0])))


class Names:
    """Takes folded sentences in People's Daily's standard, where a name is two words."""

    def __init__(self) -> None:
        self._full: set[tuple[str, str]] = set()
        self._clauses: dict[
            tuple[str, ...], tuple[list[str], int]
        ] = {}  # tags, and the name's place

    def collect(self, sentences: Iterable[Sentence]) -> None:
        for words, tags in sentences:
            if not tags or "nr" not in tags:
                continue
            ends = [-1, *(n for n, word in enumerate(words) if word in _CLAUSE_MARKS), len(words)]
            for start, end in zip(ends, ends[1:], strict=False):
                some, own = words[start + 1 : end], tags[start + 1 : end]
                at = own.index("nr") if own.count("nr") == 2 else len(own)
                if own[at : at + 2] == ["nr", "nr"] and is_han(some[at] + some[at + 1]):
                    if max(len(some[at]), len(some[at + 1])) <= 2 and 3 < len(some) <= 16:
                        self._full.add((some[at], some[at + 1]))
                        self._clauses[tuple(some)] = own, at

    def swapped(self, count: int, is_listed: Callable[[str], bool]) -> Iterator[Sentence]:
        rng, full = random.Random(0), sorted(self._full)
        kinds = Counter(surname for surname, _ in full)
        full = [name for name in full if kinds[name[0]] >= _SURNAME_FROM]
        surnames = sorted({surname for surname, _ in full})
        given = sorted({name for _, name in full})
        for words in rng.choices(list(self._clauses), k=count) if full else ():
            tags, at = self._clauses[words]
            surname, name = rng.choice(full)[0], rng.choice(given)
            if at and rng.random() < _COLLIDING:
                tried = (rng.choice(full)[0] for _ in range(_TRIES))
                surname = next((s for s in tried if _collide(words[at - 1], s, is_listed)), surname)
            elif rng.random() < _COLLIDING / 2:
                surname = rng.choice(surnames)
            if at + 2 < len(words) and rng.random() < _COLLIDING:
                tried = (rng.choice(given) for _ in range(_TRIES))
                name = next((n for n in tried if _collide(n, words[at + 2], is_listed)), name)
            if not is_listed(surname + name):
                yield Sentence([*words[:at], surname, name, *words[at + 2 :]], tags)
