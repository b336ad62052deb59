"""Fit how much a user word may cost, on development text."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from seg.engine.routes import Counts
from seg.lexicon.lexicon import Lexicon
from seg.lexicon.user_matches import ADDED
from seg.lexicon.user_words import UserWords, pack
from seg.model.stored import Model
from seg.runtime.networks import FIRST_TAG_NAMES
from seg.runtime.plans import Plans
from seg.runtime.views import WORDS
from seg.support.han import is_han
from seg.tools.evaluate import Scores, evaluate
from seg.train.parts import Part
from seg.train.recipe.corpora import jieba_entries

_CANDIDATES = np.arange(1, 12.1, 0.5).tolist()
# For each 1000 words. Text of a domain that training never saw suffers about twice as much.
_ADDED_CROSSINGS = 1.5


def fit_tolerances(model: Model, lexicon: Lexicon, development: Sequence[Part]) -> None:
    """Give each standard the highest tolerance at which a careless dictionary does little harm."""
    entries = jieba_entries().items()
    careless = [
        word for word, (count, _) in entries if count <= 3 and len(word) == 2 and is_han(word)
    ]
    for name, standard in model.standards.items():
        sentences = [words for part in development for words in part.sentences(name)]
        new = {
            w
            for words in sentences
            for w in words
            if len(w) > 1 and is_han(w) and not lexicon.count(w)
        }
        plain, harmed, helped = (plans_with(model, name, lexicon, ws) for ws in ((), careless, new))
        limit = _score(plain, 0, sentences, new).crossings + _ADDED_CROSSINGS
        chosen = _CANDIDATES[0]
        for tolerance in _CANDIDATES:
            if _score(harmed, tolerance, sentences, new).crossings > limit:
                break
            chosen = tolerance
        whole = _score(helped, chosen, sentences, new).unknown_recall or 0
        print(f"{name}: tolerance {chosen}; {whole:.1f}% of new user words whole", file=sys.stderr)
        model.standards[name] = replace(standard, tolerance=chosen)


def plans_with(model: Model, standard: str, lexicon: Lexicon, words: Iterable[str]) -> Plans:
    user = UserWords(lexicon.trie.characters, {}, dict.fromkeys(words, pack(ADDED))).trie
    counts = Counts(lexicon=lexicon.trie, user=user or lexicon.trie, total=lexicon.total)
    return Plans(model, standard, lexicon, counts, None, list(FIRST_TAG_NAMES))


def _score(plans: Plans, tolerance: float, sentences: list[list[str]], new: set[str]) -> Scores:
    standards = plans.model.standards
    standards[plans.standard] = replace(standards[plans.standard], tolerance=tolerance)
    plans.clear()
    return evaluate(plans[WORDS[True]].results, sentences, lambda word: word not in new)
