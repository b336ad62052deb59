"""Derive the `default` standard, and jieba's tags, from People's Daily's."""

from __future__ import annotations

from pathlib import Path

from seg.formats.corpus import Sentence, read_corpus
from seg.lexicon.lexicon import prefixes_of, shipped_lexicon
from seg.model.labels import TAGS
from seg.model.stored import shipped_model
from seg.support.outputs import write_text
from seg.train.parts import Reader, make_part
from seg.train.recipe.corpora import jieba_entries

_JOINED_TAGS, _JOINED_LENGTH = ("nt", "ns", "nz", "i"), 4
_PARTICLES = {"的": "uj", "了": "ul", "着": "uz", "过": "ug", "地": "uv", "得": "ud"}
_RENAMED = {"w": "x", "nx": "eng", "vvn": "vn"}


def jieba_tag(folded_word: str, tag: str) -> str:
    tag = tag.lower()
    # PKU tags a final 了 as modal, but programs written for jieba look for `ul`.
    tag = _PARTICLES.get(folded_word, tag) if tag in ("u", "y") else _RENAMED.get(tag, tag)
    return tag if tag in TAGS else tag[0] if tag[0] in TAGS else "n"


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
            joined_tags.append(jieba_tag(word, tag))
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
