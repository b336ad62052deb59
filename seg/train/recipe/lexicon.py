"""Build the lexicon from jieba's word list, CC-CEDICT and the words of the training text."""

from __future__ import annotations

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import reduce
from pathlib import Path

import numpy as np

from seg.lexicon.lexicon import (
    DICTIONARY_NAME,
    EDITION_BITS,
    TRIE_NAME,
    Lexicon,
    build_trie,
    save_trie,
)
from seg.lexicon.trie import (
    IN_JIEBA,
    TAG_CLASSES,
    VALUE_BITS,
    WORD,
    Trie,
    look_up,
    make_value,
    parent_and_letter,
    trie_over,
)
from seg.native.struct import Bytes
from seg.support.files import read_lines
from seg.support.han import HAN_RANGES, is_han
from seg.support.outputs import write_text
from seg.text.characters import character_table
from seg.train.evidence import Evidence
from seg.train.parts import Part
from seg.train.recipe.corpora import CEDICT, jieba_entries
from seg.train.recipe.sources import Sources

_MIN_COUNT = 4  # for a word that only the training text has
_SECOND_TAG_SHARE = 0.1
_HAN = f"[{HAN_RANGES}]"
_NEW_WORD = re.compile(f"{_HAN}{{1,8}}|[A-Za-z]{{1,3}}{_HAN}{{1,2}}|{_HAN}{{1,3}}[A-Za-z]{{1,3}}")
_NUMBER_TAGS = ("m", "t")


def build_lexicon(
    corpora: Path, sources: Sources, folding: tuple[str, str], previous: Lexicon, folder: Path
) -> None:
    """Write dict.txt, the trie and its earlier editions."""
    characters, fold = character_table(*folding), str.maketrans(*folding)
    if not np.array_equal(characters, previous.trie.characters):
        raise ValueError("this OpenCC folds characters unlike the one that users' models share")
    entries = jieba_entries()
    cedict, priors = _headwords(corpora, fold), _priors(corpora, fold)
    tags: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (word, tag), count in sources.tag_counts.items():
        tags[word][tag] = count

    # Spellings that fold alike share a node, which takes the commonest one's count and tag.
    listed = {w.translate(fold): e for w, e in sorted(entries.items(), key=lambda item: item[1])}
    in_jieba = set(listed)
    found = [
        word
        for word, count in sources.word_counts.items()
        if count >= _MIN_COUNT and word not in priors and is_han(word) and len(word) <= 8
        and _commonest(tags[word]) not in _NUMBER_TAGS
    ]  # fmt: skip

    candidates = build_trie(characters, dict.fromkeys([*priors, *found], (0, 0)))
    evidence = Evidence(candidates, priors, _MIN_COUNT)
    by_slot = evidence.strengths(reduce(np.add, map(evidence.count, sources.training)))
    strengths = {word: int(by_slot[look_up(candidates, word)]) for word in [*priors, *found]}
    words = [word for word, strength in strengths.items() if strength]
    for word in words:
        if word not in listed:
            listed[word] = max(sources.word_counts[word], 2), _commonest(tags[word])
            entries[cedict.get(word, word)] = listed[word]

    classes = {word: _tag_class(tags[word], listed[word][1]) for word in words}
    ranked = Counter(classes.values()).most_common(TAG_CLASSES - 2)
    labels = {name: label for label, (name, _) in enumerate(ranked, 2)}  # 0: no word; 1: rare
    contents = {
        word: (
            make_value(strengths[word], labels.get(classes[word], 1), not is_han(word))
            | IN_JIEBA * (word in in_jieba),
            listed[word][0],
        )
        for word in words
    }
    trie, earlier = _with_earlier_editions(contents, previous)
    edition = hashlib.sha256(trie.slots.tobytes() + trie.counts.tobytes()).hexdigest()[:12]
    earlier.pop(edition, None)
    (folder / TRIE_NAME).parent.mkdir(parents=True, exist_ok=True)
    save_trie(trie, sum(count for count, _ in entries.values()), folding, edition, earlier, folder)
    lines = (f"{word} {count} {tag}\n" for word, (count, tag) in sorted(entries.items()))
    write_text(folder / DICTIONARY_NAME, "".join(lines))


def hold_out(corpora: Path, parts: list[Part], lexicon: Lexicon, folding: tuple[str, str]) -> None:
    """Give every part the strengths that training shows it."""
    evidence = Evidence(lexicon.trie, _priors(corpora, str.maketrans(*folding)), _MIN_COUNT)
    evidence.hold_out(parts, as_stranger=0.5, forgetting=0.3)


def _headwords(corpora: Path, fold: Mapping[int, int]) -> dict[str, str]:
    return {w.translate(fold): w for w in read_lines(corpora / CEDICT) if _NEW_WORD.fullmatch(w)}


def _priors(corpora: Path, fold: Mapping[int, int]) -> dict[str, float]:
    """The share of its occurrences in which a listed word is taken for one, before any text."""
    by_count = sorted(jieba_entries().items(), key=lambda item: item[1])
    priors = {word.translate(fold): 0.3 + 0.08 * np.log10(count) for word, (count, _) in by_count}
    return priors | {w: min(priors.get(w, 0.35) + 0.2, 0.8) for w in _headwords(corpora, fold)}


def _with_earlier_editions(
    contents: dict[str, tuple[int, int]], previous: Lexicon
) -> tuple[Trie, dict[str, Bytes]]:
    """A word that only an earlier edition has keeps its node, which this edition takes for none."""
    old_bits = {**previous.earlier(), previous.edition: previous.trie.slots & EDITION_BITS}
    old_slots = np.flatnonzero(previous.trie.slots)
    spelt = _spellings(previous.trie, old_slots)
    was_word = reduce(np.bitwise_or, old_bits.values())[old_slots] & WORD
    retired = [
        w for w, old in zip(spelt, was_word.tolist(), strict=True) if old and w not in contents
    ]
    trie = build_trie(previous.trie.characters, contents | dict.fromkeys(sorted(retired), (0, 0)))
    slots = [look_up(trie, word) for word in spelt]
    earlier = {edition: np.zeros(len(trie.slots), np.uint8) for edition in old_bits}
    for edition, bits in old_bits.items():
        earlier[edition][slots] = bits[old_slots]
    trie.slots[[look_up(trie, word) for word in retired]] &= ~WORD
    trie.roots = trie_over(trie.characters, trie.slots, trie.longest).roots
    return trie, earlier


def _spellings(trie: Trie, slots: np.ndarray) -> list[str]:
    parents, letters = (column.tolist() for column in parent_and_letter(trie.slots >> VALUE_BITS))

    def spelt(slot: int) -> str:
        return "" if slot < 0 else spelt(parents[slot]) + chr(letters[slot])

    return list(map(spelt, slots.tolist()))


def _commonest(tags: Counter[str]) -> str:
    return max(tags, key=tags.__getitem__, default="n")


def _tag_class(tags: Counter[str], listed_tag: str) -> str:
    """Name the tags that a word can take, for the tag head."""
    if tags.total() < _MIN_COUNT:
        return f"listed {listed_tag}"
    return " ".join(tag for tag, n in tags.most_common(2) if n > _SECOND_TAG_SHARE * tags.total())
