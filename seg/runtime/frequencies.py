"""A tokenizer's words and counts, as one mapping."""

from __future__ import annotations

from collections.abc import Iterator, MutableMapping
from typing import Any

from seg.lexicon.lexicon import prefixes_of
from seg.runtime.segmenter import Segmenter, state_of
from seg.support.lock import LOCK


class Frequencies(MutableMapping[str, int]):
    """`FREQ`: each word's count, and 0 for a mere prefix. Writing to it adds or deletes a word."""

    def __init__(self, tokenizer: Segmenter) -> None:
        self._tokenizer = tokenizer

    def __getitem__(self, word: str) -> int:
        state = state_of(self._tokenizer)
        if word in state.user.entries:
            return state.count(word)
        if details := state.lexicon.entries().get(word):
            return details[0] if state.count(word) else 0
        if isinstance(word, str) and (word in state.lexicon.prefixes() or state.user.begins(word)):
            return 0
        raise KeyError(word)

    def __setitem__(self, word: str, count: int) -> None:
        self._tokenizer.add_word(word, count)

    def __delitem__(self, word: str) -> None:
        self._tokenizer.add_word(word, 0)

    def _keys(self) -> dict[str, Any]:
        state = state_of(self._tokenizer)
        with LOCK:
            words = state.lexicon.entries() | state.user.entries
            return words | dict.fromkeys(state.lexicon.prefixes() | prefixes_of(state.user.entries))

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys())

    def __len__(self) -> int:
        return len(self._keys())

    def __bool__(self) -> bool:
        return True

    def copy(self) -> dict[str, int]:
        return dict(self)

    def clear(self) -> None:
        raise TypeError("FREQ cannot be emptied; call set_dictionary, or make a new Tokenizer")
