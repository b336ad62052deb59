"""Build the lexicon from jieba's word list, CC-CEDICT and the words of the training text."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from functools import reduce
from pathlib import Path

import numpy as np

from seg.lexicon.lexicon import DICTIONARY_NAME, FIRST_EDITION, TRIE_NAME, build_trie, save_trie
from seg.lexicon.trie import Trie, look_up, make_value
from seg.model.stored import TAGGER_CLASSES
from seg.support.files import read_lines
from seg.support.han import HAN_RANGES, is_han
from seg.support.outputs import write_text
from seg.text.characters import character_table
from seg.train.evidence import Evidence
from seg.train.recipe.sources import Sources, jieba_entries

CEDICT = "lexicon/cc-cedict/words_simp.txt"
_MIN_COUNT = 4  # for a word that only the training text has
_SECOND_TAG_SHARE = 0.1
_HAN = f"[{HAN_RANGES}]"
_NEW_WORD = re.compile(f"{_HAN}{{1,8}}|[A-Za-z]{{1,3}}{_HAN}{{1,2}}|{_HAN}{{1,3}}[A-Za-z]{{1,3}}")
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
        if count >= _MIN_COUNT and word not in priors and is_han(word) and len(word) <= 8
        and _commonest(tags[word]) not in _NUMBER_TAGS
    ]  # fmt: skip

    evidence = Evidence(
        build_trie(characters, dict.fromkeys([*priors, *found], (0, 0))), priors, _MIN_COUNT
    )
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
        word: make_value(
            int(strengths[look_up(evidence.trie, word)]),
            labels.get(classes[word], 1),
            not is_han(word),
        )
        for word in words
    }
    trie = build_trie(characters, {word: (values[word], listed[word][0]) for word in words})
    (folder / TRIE_NAME).parent.mkdir(parents=True, exist_ok=True)
    save_trie(trie, sum(count for count, _ in entries.values()), folding, FIRST_EDITION, {}, folder)
    lines = (f"{word} {count} {tag}\n" for word, (count, tag) in sorted(entries.items()))
    write_text(folder / DICTIONARY_NAME, "".join(lines))
    Evidence(trie, priors, _MIN_COUNT).hold_out(sources.training, as_stranger=0.5)
    return trie


def _commonest(tags: Counter[str]) -> str:
    return max(tags, key=tags.__getitem__, default="n")


def _tag_class(tags: Counter[str], listed_tag: str) -> str:
    """Name the tags that a word can take, for the tag head."""
    if tags.total() < _MIN_COUNT:
        return f"listed {listed_tag}"
    return " ".join(tag for tag, n in tags.most_common(2) if n > _SECOND_TAG_SHARE * tags.total())
