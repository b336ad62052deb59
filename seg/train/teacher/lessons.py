"""Turn labelled text into a label for each character, for each of the teacher's heads."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from seg.formats.corpus import Sentence
from seg.formats.entities import Labelled

TAGS, ENTITIES = "tags", "entities"  # heads; each standard has one too


class Lesson(NamedTuple):
    text: str
    labels: dict[str, Sequence[str]]  # by head


def _positions(length: int) -> str:
    return "S" if length == 1 else "B" + "M" * (length - 2) + "E"


def word_lessons(sentences: Iterable[Sentence], standard: str) -> list[Lesson]:
    """Tags are taken only in the `pku` standard."""
    lessons = []
    for words, tags in sentences:
        lessons.append(
            Lesson("".join(words), {standard: "".join(map(_positions, map(len, words)))})
        )
        if tags and standard == "pku":
            lessons[-1].labels[TAGS] = [
                t for word, t in zip(words, tags, strict=True) for _ in word
            ]
    return lessons


def entity_lessons(rows: Iterable[Labelled], head: str = ENTITIES) -> list[Lesson]:
    lessons = []
    for text, spans in rows:
        labels = ["O"] * len(text)
        for start, end, kind in spans:
            labels[start:end] = [f"{position}-{kind}" for position in _positions(end - start)]
        kept = [label for letter, label in zip(text, labels, strict=True) if not letter.isspace()]
        lessons += [Lesson("".join(text.split()), {head: kept})] * bool(kept)
    return lessons


def with_labels_of(lessons: list[Lesson], others: Iterable[Lesson]) -> list[Lesson]:
    """Where both have the same text, one pass over it can teach both."""
    extra = {lesson.text: lesson.labels for lesson in others}
    return [Lesson(text, labels | extra.get(text, {})) for text, labels in lessons]
