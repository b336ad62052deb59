"""Build the lexicon from jieba's word list, CC-CEDICT and the words of the training text.

A word's strength is how often its characters, where they occur, are that word. While training,
each part is shown strengths counted without it, or the network would learn that the lexicon is
never wrong and never lacks a word.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import partial, reduce
from pathlib import Path

import numpy as np
import regex

from seg.files import read_lines, write_text
from seg.lexicon.lexicon import DICTIONARY_NAME, TRIE_NAME, build_trie, save_trie
from seg.lexicon.trie import LABEL_SHIFT, MIXED, STRENGTH, Trie, look_up
from seg.model.stored import TAGGER_CLASSES
from seg.native.struct import Bytes
from seg.text.characters import character_table
from seg.train.examples import Part, Reader
from seg.train.recipe.sources import Sources, jieba_entries

CEDICT = "lexicon/cc-cedict/words_simp.txt"
_MIN_COUNT, _MIN_CONSISTENCY = 4, 0.5  # for a word that only the training text has
_PRIOR_WEIGHT = 1.5  # occurrences
_SECOND_TAG_SHARE = 0.1
_HAN = regex.compile(r"\p{Han}+")
_NEW_WORD = regex.compile(r"\p{Han}{1,8}|[A-Za-z]{1,3}\p{Han}{1,2}|\p{Han}{1,3}[A-Za-z]{1,3}")
_NUMBER_TAGS = ("m", "t")


def build_lexicon(corpora: Path, sources: Sources, folding: tuple[str, str], folder: Path) -> Trie:
    """Write dict.txt and the trie, and give every training part its own strengths."""
    characters, fold = character_table(*folding), str.maketrans(*folding)
    entries = jieba_entries()
    cedict = {w.translate(fold): w for w in read_lines(corpora / CEDICT) if _NEW_WORD.fullmatch(w)}
    tags: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (word, tag), count in sources.tag_counts.items():
        tags[word][tag] = count

    # Spellings that fold alike share a node, which takes the commonest one's count and tag.
    listed = {w.translate(fold): e for w, e in sorted(entries.items(), key=lambda item: item[1])}
    priors = {word: 0.3 + 0.08 * np.log10(count) for word, (count, _) in listed.items()}
    priors |= {word: min(priors.get(word, 0.35) + 0.2, 0.8) for word in cedict}
    found = [
        word
        for word, count in sources.word_counts.items()
        if count >= _MIN_COUNT and word not in priors and _HAN.fullmatch(word) and len(word) <= 8
        and _commonest(tags[word]) not in _NUMBER_TAGS
    ]  # fmt: skip

    evidence = _Evidence(build_trie(characters, dict.fromkeys([*priors, *found], (0, 0))), priors)
    strengths = evidence.strengths(reduce(np.add, map(evidence.count, sources.training)))
    words = [*priors, *(word for word in found if strengths[look_up(evidence.trie, word)])]
    for word in words:
        if word not in listed:
            listed[word] = max(sources.word_counts[word], 2), _commonest(tags[word])
            entries[cedict.get(word, word)] = listed[word]

    classes = {word: _tag_class(tags[word], listed[word][1]) for word in words}
    ranked = Counter(classes.values()).most_common(TAGGER_CLASSES - 2)
    labels = {name: label for label, (name, _) in enumerate(ranked, 2)}  # 0: no word; 1: rare
    values = {
        word: int(strengths[look_up(evidence.trie, word)])
        | MIXED * (not _HAN.fullmatch(word))
        | labels.get(classes[word], 1) << LABEL_SHIFT
        for word in words
    }
    trie = build_trie(characters, {word: (values[word], listed[word][0]) for word in words})
    (folder / TRIE_NAME).parent.mkdir(parents=True, exist_ok=True)
    save_trie(trie, sum(count for count, _ in entries.values()), folding, folder)
    lines = (f"{word} {count} {tag}\n" for word, (count, tag) in sorted(entries.items()))
    write_text(folder / DICTIONARY_NAME, "".join(lines))
    _Evidence(trie, priors).hold_out(sources.training)
    return trie


def _commonest(tags: Counter[str]) -> str:
    return max(tags, key=tags.__getitem__, default="n")


def _tag_class(tags: Counter[str], listed_tag: str) -> str:
    """Name the tags that a word can take, for the tag head."""
    if tags.total() < _MIN_COUNT:
        return f"listed {listed_tag}"
    return " ".join(tag for tag, n in tags.most_common(2) if n > _SECOND_TAG_SHARE * tags.total())


class _Evidence:
    """Counts, by slot, how often each word's characters occur and how often they are the word."""

    def __init__(self, trie: Trie, priors: dict[str, float]) -> None:
        self.trie = trie
        self._reader = Reader(trie.characters, [trie])
        self._priors = np.zeros(len(trie.slots), np.float32)  # 0 for words on no list
        self._priors[[look_up(trie, word) for word in priors]] = list(priors.values())

    def count(self, part: Part) -> np.ndarray:
        """Return (2, slots): the times that it is a word in `pku` or `default`, and all times."""
        labellings = [cuts for standard, cuts in part.cuts.items() if standard != "ud"]
        if not labellings:
            return np.zeros((2, len(self._priors)), np.int32)
        rows = []
        for piece in self._reader.pieces(part):
            first = piece.match_starts[: piece.matches]
            end = piece.starts[first + piece.match_lengths[: piece.matches]]
            row = np.stack([piece.match_slots[: piece.matches], piece.starts[first], end])
            rows.append(row[:, first < piece.kept])
        slots, starts, ends = np.hstack(rows)
        is_word = np.zeros(len(slots), bool)
        for cuts in labellings:
            word_of = np.cumsum(cuts, dtype=np.int32)
            is_word |= (cuts[starts] & cuts[ends] == 1) & (word_of[ends] - word_of[starts] == 1)
        counts = [np.bincount(s, minlength=len(self._priors)) for s in (slots[is_word], slots)]
        return np.array(counts, np.int32)

    def strengths(self, counts: np.ndarray, slots: np.ndarray | slice = slice(None)) -> Bytes:
        """Return 1 to STRENGTH, or 0 for a word that these counts would not admit."""
        (words, times), priors = counts, self._priors[slots]
        share = (words + _PRIOR_WEIGHT * np.where(priors, priors, 0.5)) / (times + _PRIOR_WEIGHT)
        admitted = (priors > 0) | ((words >= _MIN_COUNT) & (words >= _MIN_CONSISTENCY * times))
        return ((1 + np.rint(share * (STRENGTH - 1))) * admitted).astype(np.uint8)

    def hold_out(self, parts: list[Part]) -> None:
        """Give each part two views: without itself, and without its whole source.

        The second is how the lexicon looks to text of a domain that it has never met.
        """
        by_source: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros((), np.int32))
        own = []
        for part in parts:
            counts = self.count(part)
            by_source[part.source] = by_source[part.source] + counts
            slots = np.flatnonzero(counts[1])
            own.append((slots, counts[:, slots]))
        total = np.sum(list(by_source.values()), axis=0)
        everything = self.strengths(total)
        strangers = {source: self.strengths(total - counts) for source, counts in by_source.items()}
        for part, (slots, counts) in zip(parts, own, strict=True):
            without = self.strengths(total[:, slots] - counts, slots)
            part.strengths = partial(_either, strangers[part.source], everything, slots, without)


def _either(
    stranger: Bytes, everything: Bytes, slots: np.ndarray, own: Bytes, random: np.random.Generator
) -> Bytes:
    if random.random() < 0.5:
        return stranger
    strengths = everything.copy()
    strengths[slots] = own
    return strengths
