"""Read the gold and the teacher's labels into parts, and count their words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from seg.formats.corpus import Sentence, read_corpus
from seg.model.labels import TAGS
from seg.train.parts import Part, in_groups, make_part
from seg.train.recipe import corpora as paths
from seg.train.recipe.corpora import Corpora
from seg.train.recipe.names import Names
from seg.train.recipe.standards import DefaultStandard, jieba_tag
from seg.train.recipe.teaching import Labels

GOLD = ("january", "february", "ud", "hkcancor")
_TAG_NUMBERS = {tag: number for number, tag in enumerate(TAGS)}


def _grouped(sentences: Sequence[Sentence]) -> Iterator[list[Sentence]]:
    return in_groups(sentences, size=lambda sentence: sum(map(len, sentence.words)))


def add_tags(part: Part, standard: str, pairs: Sequence[tuple[str, str]]) -> None:
    """Take each of the part's words with its tag."""
    numbers = np.repeat([_TAG_NUMBERS[tag] for _, tag in pairs], [len(word) for word, _ in pairs])
    part.tags[standard] = np.zeros(len(part.codes), np.uint8)
    part.tags[standard][part.codes != ord("\n")] = numbers


class Sources:
    def __init__(self, corpora: Corpora, labels: Labels, folding: tuple[str, str]) -> None:
        self.training: list[Part] = []
        self.development: list[Part] = []
        self.word_counts: Counter[str] = Counter()  # folded, in the training parts
        self.tag_counts: Counter[tuple[str, str]] = Counter()
        self.names = Names()
        self._standard = DefaultStandard(folding)

        for group in _grouped(corpora.training(paths.JANUARY)):
            self._add_tagged(group, "january")
        self.development.append(self.tagged_part(corpora.development(paths.JANUARY), "january"))
        for parts, sentences, source, standards in (
            (self.training, corpora.training(paths.FEBRUARY), "february", ["pku"]),
            (self.training, corpora.training(paths.UD_TRAIN), "ud", ["ud"]),
            (self.training, corpora.training(paths.CANTONESE), "hkcancor", ["default", "pku"]),
            (self.development, corpora.development(paths.UD_DEVELOPMENT), "ud", ["ud"]),
            (self.development, corpora.development(paths.CANTONESE), "hkcancor", ["default"]),
        ):
            for some in in_groups(sentence.words for sentence in sentences):
                parts.append(make_part(dict.fromkeys(standards, some), source))
                if "pku" in standards:
                    self.word_counts.update(self._folded([w for words in some for w in words]))

        def read(file: Path, format: str) -> list[Sentence]:
            return list(read_corpus(file, format=format, check=False))

        for source, parts_of_source in labels.items():
            for files in parts_of_source:
                pku, ud = read(files["pku"], "tagged"), read(files["ud"], "words")
                if files is parts_of_source[0]:
                    self.development.append(self.tagged_part(pku, source, ud))
                else:
                    self._add_tagged(pku, source, ud)

    def _folded(self, words: list[str]) -> list[str]:
        return " ".join(words).translate(self._standard.fold).split(" ")

    def _add_tagged(self, pku: list[Sentence], source: str, ud: Sequence[Sentence] = ()) -> None:
        converted = list(map(self._standard.convert, pku))
        self.training.append(self._part(converted, pku, source, ud))
        pairs = [pair for words, tags in converted for pair in zip(words, tags or (), strict=True)]
        self.tag_counts.update(pairs)
        self.word_counts.update(word for word, _ in pairs)
        self.names.collect(Sentence(self._folded(words), tags) for words, tags in pku)

    def tagged_part(self, pku: list[Sentence], source: str, ud: Sequence[Sentence] = ()) -> Part:
        return self._part(list(map(self._standard.convert, pku)), pku, source, ud)

    def _part(
        self, default: list[Sentence], pku: list[Sentence], source: str, ud: Sequence[Sentence]
    ) -> Part:
        labellings = {"default": default, "ud": ud, "pku": pku}
        part = make_part({k: [s.words for s in v] for k, v in labellings.items() if v}, source)
        for standard in ("default", "pku"):
            words = [word for sentence in labellings[standard] for word in sentence.words]
            tags = [tag for sentence in labellings[standard] for tag in sentence.tags or ()]
            if standard == "pku":
                tags = list(map(jieba_tag, self._folded(words), tags))
            add_tags(part, standard, list(zip(words, tags, strict=True)))
        return part
