"""Read the recipe's corpora, and derive the `default` standard from the PKU one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib.metadata import distribution
from itertools import accumulate, groupby
from pathlib import Path

import numpy as np

from seg.formats.corpus import Sentence, read_corpus
from seg.lexicon.lexicon import prefixes_of, shipped_lexicon
from seg.model.stored import shipped_model
from seg.support.files import read_lines
from seg.support.han import is_han
from seg.support.outputs import write_text
from seg.train.parts import PART_CHARACTERS, Part, Reader, in_groups, make_part

JANUARY, FEBRUARY = "gold/pd1998/199801.pos.txt", "gold/pd1998/199802.txt"
UD_TRAIN, UD_DEVELOPMENT = "gold/ud_gsdsimp/train.txt", "gold/ud_gsdsimp/dev.txt"
_HELD_OUT_LINES = 1000

_JOINED_TAGS, _JOINED_LENGTH = ("nt", "ns", "nz", "i"), 4
_PARTICLES = {"的": "uj", "了": "ul", "着": "uz", "过": "ug", "地": "uv", "得": "ud"}
_RENAMED = {"w": "x", "nx": "eng", "vvn": "vn", "na": "n", "yg": "y", "bg": "b"}


def jieba_entries() -> dict[str, tuple[int, str]]:
    path = Path(str(distribution("jieba").locate_file("jieba/dict.txt")))
    return {word: (int(n), tag) for word, n, tag in map(str.split, read_lines(path))}


def held_out(january: list[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """Split off the end of January, which neither the teacher nor the network trains on."""
    size = min(_HELD_OUT_LINES, len(january) // 10)
    return january[:-size], january[-size:]


def is_han_word(word: str) -> bool:
    return len(word) > 1 and is_han(word)


def rare_jieba_words() -> list[str]:
    """jieba's doubtful two-character words: they stand for a careless user dictionary."""
    entries = jieba_entries().items()
    return [
        word for word, (count, _) in entries if count <= 3 and len(word) == 2 and is_han_word(word)
    ]


class DefaultStandard:
    """Cuts at jieba's grain: full names and listed compounds are single words."""

    def __init__(self, folding: tuple[str, str]) -> None:
        self.fold = str.maketrans(*folding)
        self._compounds = {
            word.translate(self.fold): tag
            for word, (_, tag) in jieba_entries().items()
            if tag in _JOINED_TAGS and len(word) >= _JOINED_LENGTH
        }
        self._prefixes = prefixes_of(self._compounds)

    def convert(self, sentence: Sentence) -> Sentence:
        """Return folded words with jieba's tags. The units are applied later, to whole parts."""
        words, tags = " ".join(sentence.words).translate(self.fold).split(" "), sentence.tags or []
        joined_words, joined_tags, start = [], [], 0
        while start < len(words):
            word, tag, end = words[start], tags[start].lower(), start + 1
            if tag == "nr" and len(word) <= 2 and tags[end : end + 1] == ["nr"]:
                word, end = word + words[end], end + 1
            run, run_end = words[start], start + 1
            while run in self._prefixes and run_end < len(words):
                run, run_end = run + words[run_end], run_end + 1
                if run in self._compounds and run_end >= end:
                    word, tag, end = run, self._compounds[run], run_end
            joined_words.append(word)
            # PKU tags a final 了 as modal, but programs written for jieba look for `ul`.
            tag = _PARTICLES.get(word, tag) if tag in ("u", "y") else tag
            joined_tags.append(_RENAMED.get(tag, tag))
            start = end
        return Sentence(joined_words, joined_tags)


def derive_default(labels: Path) -> None:
    """Write a teacher's `pku` labels again in the `default` standard, for users to adapt it."""
    standard, trie = DefaultStandard(shipped_model().folding), shipped_lexicon().trie
    reader = Reader(trie)
    (labels / "default").mkdir(exist_ok=True)
    for file in (labels / "pku").glob("*.txt"):
        sentences = list(read_corpus(file, format="tagged", check=False))
        converted = [standard.convert(sentence).words for sentence in sentences]
        part = make_part({"default": converted, "pku": [sentence.words for sentence in sentences]})
        part.cuts["default"] = reader.with_units(part, "default")
        lines = (" ".join(words) + "\n" for words in part.sentences("default"))
        write_text(labels / "default" / file.name, "".join(lines))


@dataclass
class Sources:
    training: list[Part] = field(default_factory=list)
    development: list[Part] = field(default_factory=list)
    word_counts: Counter[str] = field(default_factory=Counter)  # folded, in the training parts
    tag_counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    tag_ids: dict[str, int] = field(default_factory=dict)


def read_sources(
    corpora: Path, labels: Path | None, folding: tuple[str, str], share: float = 1.0
) -> Sources:
    """Read the gold corpora and `share` of the teacher's labels, less the development text."""
    sources, standard = Sources(), DefaultStandard(folding)

    def add_tagged(sentences: Sequence[Sentence], source: str, ud: Path | None, held: bool) -> None:
        converted = [standard.convert(sentence) for sentence in sentences]
        labellings = {
            "default": converted,
            **({"ud": [*read_corpus(ud, format="words", check=False)]} if ud else {}),
        }
        labellings["pku"] = list(sentences)
        part = make_part({k: [s.words for s in v] for k, v in labellings.items()}, source)
        pairs = [pair for words, tags in converted for pair in zip(words, tags or (), strict=True)]
        ids = [sources.tag_ids.setdefault(tag, len(sources.tag_ids)) for _, tag in pairs]
        part.tags = np.zeros(len(part.codes), np.uint8)
        part.tags[part.codes != ord("\n")] = np.repeat(ids, [len(word) for word, _ in pairs])
        (sources.development if held else sources.training).append(part)
        if not held:
            sources.tag_counts.update(pairs)
            sources.word_counts.update(word for word, _ in pairs)

    january, development = held_out(list(read_corpus(corpora / JANUARY)))
    for group in _grouped(january):
        add_tagged(group, "january", None, held=False)
    add_tagged(development, "january", None, held=True)
    for path, name, source, parts in (
        (FEBRUARY, "pku", "february", sources.training),
        (UD_TRAIN, "ud", "ud", sources.training),
        (UD_DEVELOPMENT, "ud", "ud", sources.development),
    ):
        for words in in_groups(sentence.words for sentence in read_corpus(corpora / path)):
            parts.append(make_part({name: words}, source))
            if name == "pku":
                sources.word_counts.update(w.translate(standard.fold) for s in words for w in s)

    files = sorted((labels / "pku").glob("*.txt")) if labels else []
    for source, found in groupby(files, lambda file: file.name.split("-")[0]):
        first, *others = found
        for file in (first, *others[: round(share * len(others))]):
            sentences = list(read_corpus(file, format="tagged", check=False))
            add_tagged(sentences, source, file.parent.parent / "ud" / file.name, file is first)
    return sources


def _grouped(sentences: Sequence[Sentence]) -> Iterator[list[Sentence]]:
    ends = accumulate(sum(map(len, sentence.words)) for sentence in sentences)
    for _, group in groupby(zip(sentences, ends, strict=True), lambda s: s[1] // PART_CHARACTERS):
        yield [sentence for sentence, _ in group]
