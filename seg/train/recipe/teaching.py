"""Train the teacher on all the gold, and have it label the raw text."""

from __future__ import annotations

from pathlib import Path

from seg.support.files import read_lines
from seg.train.recipe import corpora as paths
from seg.train.recipe.corpora import Corpora, word_list
from seg.train.teacher.fit import fit_teacher
from seg.train.teacher.label import label_files
from seg.train.teacher.lessons import Lesson, entity_lessons, with_labels_of, word_lessons

Labels = dict[str, list[dict[str, Path]]]  # for each source and part, its corpora by kind
_ENTITY_REPEATS = {"msra": 2, "cluener": 2, "resume": 2, "weibo": 3}


def lessons_from(corpora: Corpora) -> list[Lesson]:
    def words(name: str, standard: str = "pku") -> list[Lesson]:
        return word_lessons(corpora.training(name), standard)

    # People's Daily draws entities' edges unlike the other sets do, so it gets a head of its own.
    january = with_labels_of(
        words(paths.JANUARY), entity_lessons(corpora.entities("pd1998"), "compounds")
    )
    ud = with_labels_of(
        words(paths.UD_TRAIN, "ud"), entity_lessons(corpora.entities("uner_gsdsimp"))
    )
    lessons = january + words(paths.FEBRUARY) + ud * 3 + words(paths.CANTONESE) * 2
    for name, repeats in _ENTITY_REPEATS.items():
        lessons += entity_lessons(corpora.entities(name)) * repeats
    return lessons


def teacher_labels(corpora: Corpora, work: Path, most_parts: int | None, device: str) -> Labels:
    teacher = work / "teacher.pt"
    if not teacher.exists():
        words = word_list(read_lines(corpora.folder / paths.CEDICT))
        fit_teacher(lessons_from(corpora), words, teacher, device=device)
    texts = corpora.raw_texts()
    return label_files(teacher, texts, work / "labels", most_parts=most_parts, device=device)
