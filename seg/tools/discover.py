"""Propose words that the dictionary lacks."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from seg.runtime.segmenter import state_of
from seg.support.han import HAN_RANGES
from seg.tokenizer import Tokenizer

_HAN_WORD = re.compile(f"[{HAN_RANGES}]{{2,12}}")
_NUMBER = re.compile("第?[零〇一二两三四五六七八九十百千万亿点几数多余分之]+[年月份日号时分个]*")


def discover(tokenizer: Tokenizer, lines: Iterable[str]) -> list[tuple[str, int]]:
    """Return (word, count), best first: words that the network finds often, and is sure of."""
    counts: Counter[str] = Counter()
    sureness: defaultdict[str, float] = defaultdict(float)
    for line in lines:
        for word, probability in tokenizer.cut_with_confidence(line):
            if len(word) > 1:
                counts[word] += 1
                sureness[word] += probability
    known = state_of(tokenizer)
    scores = {
        word: sureness[word] * (sureness[word] / count) ** 3
        for word, count in counts.items()
        if _HAN_WORD.fullmatch(word)
        and not (_NUMBER.fullmatch(word) or known.lexicon.count(word))
        and known.user.kind(word) is None
    }
    return [(word, counts[word]) for word in sorted(scores, key=lambda w: (-scores[w], w))]
