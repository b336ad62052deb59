"""Label text with the networks, and leave to the teacher only the passages that they doubt.

The teacher is thousands of times slower, and has little to teach where they are sure.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from seg.formats.corpus import Sentence
from seg.runtime import views
from seg.runtime.plans import Plans
from seg.support.han import is_han
from seg.train.recipe.standards import DefaultStandard
from seg.train.teacher.label import Maker
from seg.train.teacher.lessons import ENTITIES

# A sentence, or enough of its clauses to make sense.
_PASSAGE = re.compile(r"[^\s。！？!?]{1,16}[^\s。！？!?，；,;]*[。！？!?，；,;]*[”」』]?|\S")
_DOUBTED_SHARE = 0.16  # of the characters
_NAMES = {"nr": "PER", "ns": "LOC", "nt": "ORG"}
# In expected wrong words: two standards at odds, and a tag at odds with the entities.
_DOUBT_OF_STANDARDS, _DOUBT_OF_NAME = 0.5, 0.25
_THOROUGH = 8.0  # a threshold at which the network reads nearly everything
_PLAIN_EVERY = 4  # of the sure passages with no entity, one in so many is kept for entities


class _Reading(NamedTuple):
    doubt: float  # for each character
    text: str
    rows: dict[str, str]  # by kind of corpus


class Reviewer:
    kinds = ["pku", "ud", ENTITIES]

    def __init__(self, teacher: Maker, plans: Plans) -> None:
        standards = {
            name: replace(standard, threshold=standard.threshold and _THOROUGH)
            for name, standard in plans.model.standards.items()
        }
        model = replace(plans.model, standards=standards)
        self._plans = {name: replace(plans, model=model, standard=name) for name in standards}
        self._teacher, self._standard = teacher, DefaultStandard(model.folding)

    def label(self, lines: Sequence[str]) -> dict[str, list[str]]:
        passages = (text for line in lines for text in _PASSAGE.findall(line))
        readings = [self._read(text, n % _PLAIN_EVERY == 0) for n, text in enumerate(passages)]
        readings.sort(key=lambda reading: reading.doubt)
        doubted, budget = [], _DOUBTED_SHARE * sum(len(reading.text) for reading in readings)
        while budget > 0:
            doubted.append(readings.pop().text)
            budget -= len(doubted[-1])
        taught = self._teacher.label(doubted)
        return {
            kind: taught[kind] + [rows[kind] for _, _, rows in readings if kind in rows]
            for kind in self.kinds
        }

    def _read(self, text: str, keep_plain: bool) -> _Reading:
        def seen(standard: str, view: views.View) -> list[Any]:
            return self._plans[standard][view].results(text)

        words, chances = zip(*seen("default", views.CONFIDENCE), strict=True)
        pku = seen("pku", views.TAGGED_SPANS[True])
        derived = self._standard.convert(Sentence([w[0] for w in pku], [w[1] for w in pku]))
        found = [(start, end, label) for _, label, start, end in seen("default", views.ENTITIES)]
        tagged = {
            (start, end, _NAMES[tag])
            for _, tag, start, end in seen("default", views.TAGGED_SPANS[True])
            if tag in _NAMES
        }
        doubt = (
            len(chances) - sum(chances)
            + _DOUBT_OF_STANDARDS * (_han_lengths(words) != _han_lengths(derived.words))
            + _DOUBT_OF_NAME * len(tagged.symmetric_difference(found))
        )  # fmt: skip
        rows = {
            "pku": " ".join(f"{word}/{tag}" for word, tag, _, _ in pku),
            "ud": " ".join(seen("ud", views.WORDS[True])),
        }
        if found or keep_plain:
            rows[ENTITIES] = json.dumps({"text": text, "entities": found}, ensure_ascii=False)
        return _Reading(doubt / (len(text) + 4), text, rows)


def _han_lengths(words: Iterable[str]) -> list[int]:
    """The standards treat letters and digits differently, so only the other words compare."""
    return [len(word) for word in words if len(word) > 1 and is_han(word)]
