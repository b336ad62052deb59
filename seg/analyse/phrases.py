"""Find key phrases: runs of two to four words that name a thing, and recur."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterable
from typing import Any

_LONGEST = 4  # words
_HEADS = ("n", "vn", "eng", "j", "an", "l")  # the beginnings of the tags that can end a phrase
_MODIFIERS = (*_HEADS, "a", "b", "v")

Phrase = tuple[str, ...]


def count_phrases(
    pairs: Iterable[Any], candidates: Callable[[list[str]], list[str]]
) -> Counter[Phrase]:
    counts: Counter[Phrase] = Counter()
    run: deque[str] = deque(maxlen=_LONGEST)  # each with the space before it, if it is Latin
    last = ""
    for word, tag in pairs:
        if word == " " and last.isascii() and last.strip():
            last = word
            continue
        is_part = tag.startswith(_MODIFIERS) and tag != "ad" and bool(candidates([word]))
        if not is_part or (last == " " and not word.isascii()):
            run.clear()
        if is_part:
            run.append(" " + word if last == " " and run else word)
            for start in range(len(run) - 1 if tag.startswith(_HEADS) else 0):
                first, *others = list(run)[start:]
                counts[(first.lstrip(), *others)] += 1
        last = word
    recurring = {phrase: count for phrase, count in counts.items() if count > 1}
    # A phrase counts only where it is not part of a longer one that recurs.
    inside: Counter[Phrase] = Counter()
    for phrase, count in recurring.items():
        for part in (phrase[:-1], (phrase[1].lstrip(), *phrase[2:])):
            inside[part] = max(inside[part], count)
    return Counter({p: count for p, count in recurring.items() if count - inside[p] > 1})
