"""`Tokenizer`, with the inner parts of jieba's that programs reach for, and the default one."""

from __future__ import annotations

import math
import os
import threading
from typing import IO, Any

from seg.lexicon.lexicon import DICTIONARY_NAME, prefixes_of
from seg.runtime.frequencies import Frequencies
from seg.runtime.segmenter import Segmenter, state_of
from seg.runtime.views import ALL_SPANS, WORDS
from seg.support.files import PACKAGE, StrPath


class Tokenizer(Segmenter):
    """Cuts Chinese text into words. Safe to share between threads, and to pickle.

    Args:
        dictionary: a file that replaces the lexicon in the dictionary-only modes. The network
            takes its new words as user words.
        standard: what counts as a word: "default", "jieba", "pku" or "ud".
        model: a file written by `seg train`.
        keep_urls: keep URLs and e-mail addresses whole.
        entity_model: a file written by `seg train --entities`.
    """

    # seg keeps no dictionary cache, so these do nothing.
    tmp_dir: StrPath | None = None
    cache_file: StrPath | None = None

    def __init_subclass__(cls) -> None:
        # As in jieba, a subclass's `cut` also decides what its `lcut` gives.
        for lazy in ("cut", "cut_for_search"):
            if lazy in vars(cls) and "l" + lazy not in vars(cls):
                setattr(cls, "l" + lazy, _as_list(lazy))

    def __repr__(self) -> str:
        return f"<Tokenizer dictionary={self.dictionary!r} standard={self.standard!r}>"

    @property
    def lock(self) -> Any:
        """For programs to use as they like. seg never waits for it."""
        return vars(self).setdefault("lock", threading.RLock())

    @lock.setter
    def lock(self, lock: Any) -> None:
        vars(self)["lock"] = lock

    @property
    def user_word_tag_tab(self) -> dict[str, str]:
        return self._tags

    @user_word_tag_tab.setter
    def user_word_tag_tab(self, tags: dict[str, str]) -> None:
        self._tags.update(tags)

    @property
    def dictionary(self) -> str | None:
        return self._settings.dictionary_path

    @dictionary.setter
    def dictionary(self, path: StrPath | None) -> None:
        if path is not None and os.path.abspath(path) != self.dictionary:
            self.set_dictionary(path)

    # Programs assign these three to skip or repeat jieba's slow start, which seg does not have.
    @property
    def FREQ(self) -> Frequencies:
        return Frequencies(self)

    @FREQ.setter
    def FREQ(self, counts: Any) -> None:
        """Words whose counts differ from today's are added."""
        current = self.FREQ
        if not isinstance(counts, Frequencies):
            current.update({w: n for w, n in counts.items() if n != current.get(w, 0)})

    @property
    def total(self) -> int:
        return state_of(self).total

    @total.setter
    def total(self, _: int) -> None:
        pass

    @property
    def initialized(self) -> bool:
        return self._state is not None

    @initialized.setter
    def initialized(self, _: bool) -> None:
        pass

    def initialize(self, dictionary: StrPath | None = None) -> None:
        """Load now rather than at the first cut. Optional."""
        self.dictionary = dictionary
        state_of(self).plans[WORDS[True]]

    def check_initialized(self) -> None:
        state_of(self)

    def get_dict_file(self) -> IO[bytes]:
        return open(self.dictionary or PACKAGE / DICTIONARY_NAME, "rb")

    @staticmethod
    def gen_pfdict(f: IO[bytes]) -> tuple[dict[str, int], int]:
        from seg.formats.tables import read_dictionary

        with f:
            table = read_dictionary(f)
        counts = {word: n or 0 for word, n in zip(table.words, table.numbers, strict=True)}
        return dict.fromkeys(prefixes_of(counts), 0) | counts, sum(counts.values())

    def get_FREQ(self, k: str, d: Any = None) -> Any:
        return self.FREQ.get(k, d)

    def get_DAG(self, sentence: str) -> dict[int, list[int]]:
        """Return, for each offset, the inclusive ends of the words that start there."""
        state = state_of(self)
        graph = {at: [at] if state.count(letter) else [] for at, letter in enumerate(sentence)}
        for word, start, end in state.plans[ALL_SPANS].each(sentence):
            if len(word) > 1 and state.count(word):
                graph[start].append(end - 1)
        return {start: ends or [start] for start, ends in graph.items()}

    def calc(
        self, sentence: str, DAG: dict[int, list[int]], route: dict[int, tuple[float, int]]
    ) -> None:
        """Fill route[start] with the best path's log probability and its first word's end."""
        state = state_of(self)
        route[len(sentence)] = (0, 0)
        for start in sorted(DAG, reverse=True):
            counts = {end: state.count(sentence[start : end + 1]) or 1 for end in DAG[start]}
            route[start] = max(
                (math.log(count) - math.log(state.total) + route[end + 1][0], end)
                for end, count in counts.items()
            )


def _as_list(method: str) -> Any:
    def as_list(self: Tokenizer, *args: Any, **kwargs: Any) -> list[str]:
        return list(getattr(self, method)(*args, **kwargs))

    as_list.__name__ = "l" + method  # bound methods pickle by name
    return as_list


dt = Tokenizer()
