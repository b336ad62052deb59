"""The inner parts of jieba's Tokenizer that its users reach for, as views of seg's."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator, MutableMapping
from typing import IO, TYPE_CHECKING, Any

from seg.engine.modes import ALL
from seg.files import StrPath
from seg.lexicon.lexicon import DICTIONARY_NAME, PACKAGE, prefixes_of
from seg.native.kernel import LOCK

if TYPE_CHECKING:
    from seg.dictionary import Dictionary


class Frequencies(MutableMapping[str, int]):
    """`FREQ`: each word's count, and 0 for a mere prefix. Writing to it adds or deletes a word."""

    def __init__(self, tokenizer: JiebaAttributes) -> None:
        self._tokenizer = tokenizer

    def __getitem__(self, word: str) -> int:
        known = self._tokenizer.known_words()
        if word in known.user.entries:
            return known.count(word)
        if details := known.lexicon.entries().get(word):
            return details[0] if known.count(word) else 0
        if isinstance(word, str) and (word in known.lexicon.prefixes() or known.user.begins(word)):
            return 0
        raise KeyError(word)

    def __setitem__(self, word: str, count: int) -> None:
        self._tokenizer.add_word(word, count)

    def __delitem__(self, word: str) -> None:
        self._tokenizer.add_word(word, 0)

    def _keys(self) -> dict[str, Any]:
        known = self._tokenizer.known_words()
        with LOCK:
            words = known.lexicon.entries() | known.user.entries
            return words | dict.fromkeys(known.lexicon.prefixes() | prefixes_of(known.user.entries))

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


class JiebaAttributes:
    """A base of Tokenizer. seg keeps no dictionary cache, so those settings do nothing."""

    tmp_dir: StrPath | None = None
    cache_file: StrPath | None = None
    lock: Any = LOCK
    _dictionary_path: str | None = None
    _loaded: Dictionary | None

    if TYPE_CHECKING:

        def known_words(self) -> Dictionary: ...
        def add_word(self, word: str, freq: Any = None) -> None: ...
        def set_dictionary(self, dictionary_path: StrPath) -> None: ...

    @property
    def user_word_tag_tab(self) -> dict[str, str]:
        tags: dict[str, str] = vars(self).setdefault("_tags", {})
        return tags

    @user_word_tag_tab.setter
    def user_word_tag_tab(self, tags: dict[str, str]) -> None:
        self.known_words().set_tags(tags.items())

    @property
    def dictionary(self) -> str | None:
        return self._dictionary_path

    @dictionary.setter
    def dictionary(self, path: StrPath | None) -> None:
        if path is not None and os.path.abspath(path) != self._dictionary_path:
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
        return self.known_words().total

    @total.setter
    def total(self, _: int) -> None:
        pass

    @property
    def initialized(self) -> bool:
        return self._loaded is not None

    @initialized.setter
    def initialized(self, _: bool) -> None:
        pass

    def initialize(self, dictionary: StrPath | None = None) -> None:
        """Load now rather than at the first cut. Optional."""
        self.dictionary = dictionary
        self.known_words().modes["words", True]

    def check_initialized(self) -> None:
        self.known_words()

    def get_dict_file(self) -> IO[bytes]:
        return open(self._dictionary_path or PACKAGE / DICTIONARY_NAME, "rb")

    @staticmethod
    def gen_pfdict(f: IO[bytes]) -> tuple[dict[str, int], int]:
        from seg.lexicon.dictionary_file import read_dictionary

        with f:
            table = read_dictionary(f)
        counts = {word: n or 0 for word, n in zip(table.words, table.counts, strict=True)}
        return dict.fromkeys(prefixes_of(counts), 0) | counts, sum(counts.values())

    def get_FREQ(self, k: str, d: Any = None) -> Any:
        return self.FREQ.get(k, d)

    def get_DAG(self, sentence: str) -> dict[int, list[int]]:
        """Return, for each offset, the inclusive ends of the words that start there."""
        known = self.known_words()
        graph = {at: [at] if known.count(letter) else [] for at, letter in enumerate(sentence)}
        for word, start, end in known.modes[ALL, False].each(sentence, rows=True):
            if len(word) > 1 and known.count(word):
                graph[start].append(end - 1)
        return {start: ends or [start] for start, ends in graph.items()}

    def calc(
        self, sentence: str, DAG: dict[int, list[int]], route: dict[int, tuple[float, int]]
    ) -> None:
        """Fill route[start] with the best path's log probability and its first word's end."""
        known = self.known_words()
        route[len(sentence)] = (0, 0)
        for start in sorted(DAG, reverse=True):
            counts = {end: known.count(sentence[start : end + 1]) or 1 for end in DAG[start]}
            route[start] = max(
                (math.log(count) - math.log(known.total) + route[end + 1][0], end)
                for end, count in counts.items()
            )
