"""The recipe's data: where each corpus lies, and which part of it may be trained on."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property
from importlib.metadata import distribution
from pathlib import Path

from seg.formats.corpus import Sentence, read_corpus
from seg.formats.entities import Labelled, read_entities
from seg.support.files import read_lines
from seg.support.han import HAN_RANGES

JANUARY, FEBRUARY = "gold/pd1998/199801.pos.txt", "gold/pd1998/199802.txt"
UD_TRAIN, UD_DEVELOPMENT = "gold/ud_gsdsimp/train.txt", "gold/ud_gsdsimp/dev.txt"
CANTONESE = "gold/hkcancor/train.txt"
CEDICT, CHARACTER_VECTORS = "lexicon/cc-cedict/words_simp.txt", "lexicon/char_vec.txt"
ENTITY_SETS = ("msra", "cluener", "resume", "weibo", "uner_gsdsimp")
_HELD_OUT_LINES = {JANUARY: 1000, CANTONESE: 500}
_LONG_CLAUSE = re.compile(f"[{HAN_RANGES}]{{12,}}")


def jieba_entries() -> dict[str, tuple[int, str]]:
    path = Path(str(distribution("jieba").locate_file("jieba/dict.txt")))
    return {word: (int(n), tag) for word, n, tag in map(str.split, read_lines(path))}


def word_list(headwords: Iterable[str] = ()) -> dict[str, tuple[int, bool]]:
    """What the teacher reads: each word's count in jieba's list, and whether it is a headword."""
    entries, known = jieba_entries(), set(headwords)
    words = sorted(word for word in known | entries.keys() if 1 < len(word) <= 8)
    return {word: (entries.get(word, (0,))[0], word in known) for word in words}


class Corpora:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def raw_texts(self) -> list[Path]:
        return sorted((self.folder / "raw").glob("*.txt*"))

    def training(self, name: str) -> list[Sentence]:
        """People's Daily shares some sentences with the entity sets' test parts; those are out."""
        sentences = self._split(name)[0]
        return [
            s for s in sentences if self._unseen.isdisjoint(_LONG_CLAUSE.findall("".join(s.words)))
        ]

    def development(self, name: str) -> list[Sentence]:
        training, held_out = self._split(name)
        return held_out or training

    def _split(self, name: str) -> tuple[list[Sentence], list[Sentence]]:
        sentences = list(read_corpus(self.folder / name))
        end = len(sentences) - min(_HELD_OUT_LINES.get(name, 0), len(sentences) // 10)
        return sentences[:end], sentences[end:]

    @cached_property
    def _unseen(self) -> set[str]:
        rows = (
            row for name in ENTITY_SETS for p in ("dev", "test") for row in self.entities(name, p)
        )
        return {clause for row in rows for clause in _LONG_CLAUSE.findall(row.text)}

    def entities(self, name: str, part: str = "train") -> list[Labelled]:
        rows = list(read_entities(self.folder / "entities" / name / f"{part}.jsonl"))
        if (name, part) != ("msra", "train"):
            return rows
        # In a third of this copy, a name of two characters has its second twice: 国国 for 中国.
        return [
            Labelled(text, spans)
            for text, spans in rows
            if not any(
                end - start == 2 and text[start] == text[start + 1] for start, end, _ in spans
            )
        ]
