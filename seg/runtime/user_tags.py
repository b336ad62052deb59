"""The tags that users give to words: a dict that they may edit, and a trie that follows it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from seg.formats.limits import word_problem
from seg.lexicon.trie import Trie, content
from seg.lexicon.user_words import GrowingTrie
from seg.native.struct import Int32s
from seg.support.lock import LOCK


def _noting_all(method: Callable[..., Any]) -> Callable[..., Any]:
    def noting(table: TagTable, *args: Any) -> Any:
        with LOCK:
            table.is_stale = table.needs_rebuilding = True
            return method(table, *args)

    return noting


class TagTable(dict[str, str]):
    """`user_word_tag_tab`. It notes its changes, so that tagging need not look for them."""

    is_stale = True
    needs_rebuilding = True
    written: dict[str, str]  # since the trie last followed it

    def update(self, *args: Any, **kwargs: str) -> None:
        with LOCK:
            self.is_stale = True
            if self.needs_rebuilding:
                super().update(*args, **kwargs)
            else:
                super().update(changes := dict(*args, **kwargs))
                self.written |= changes

    def __setitem__(self, word: str, tag: str) -> None:
        self.update({word: tag})

    def __ior__(self, other: Any) -> TagTable:  # type: ignore[override, misc]
        self.update(other)
        return self

    def setdefault(self, word: str, tag: Any = None, /) -> Any:
        if word not in self:
            self[word] = tag
        return self[word]

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    __delitem__, clear = _noting_all(dict.__delitem__), _noting_all(dict.clear)
    pop, popitem = _noting_all(dict.pop), _noting_all(dict.popitem)


class UserTags:
    """Callers hold LOCK."""

    def __init__(
        self, names: list[str], table: TagTable, listed: Mapping[str, str], characters: Int32s
    ) -> None:
        """`listed` has the tags of a main dictionary's own words."""
        self.table, self._listed, self._characters = table, listed, characters
        self.names = names  # by number; only ever appended to, as kernels read it
        self._numbers = {name: number for number, name in enumerate(names)}
        self._growing = self._over({})
        table.is_stale = table.needs_rebuilding = True

    def number(self, tag: str) -> int:
        if tag not in self._numbers:
            self._numbers[tag] = len(self.names)
            self.names.append(tag)
        return self._numbers[tag]

    def follow(self) -> Trie | None:
        """Return the trie, brought up to date."""
        table = self.table
        if table.needs_rebuilding:
            self._growing = self._over(self._entries([*self._listed.items(), *table.items()]))
        elif table.is_stale:
            self._growing.update(self._entries(table.written.items()))
        table.is_stale, table.needs_rebuilding, table.written = False, False, {}
        return self._growing.trie

    def _over(self, entries: dict[str, int]) -> GrowingTrie:
        return GrowingTrie(self._characters, {}, entries, lambda count: content(0, count))

    def _entries(self, pairs: Iterable[tuple[str, str]]) -> dict[str, int]:
        return {
            word: self.number(tag) + 1 if tag else 0
            for word, tag in pairs
            if isinstance(word, str) and word and not word_problem(word)
        }
