"""A word with its tag. Kernels make these, so the class lies here and not in `seg.posseg`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any


class _Fields:
    __slots__ = ("flag", "word")  # in this order in memory
    flag: str
    word: str


class _Open(_Fields):
    """Takes other attributes too, as jieba's pairs do."""


class pair(_Open):
    """A word and its tag. It unpacks, and sorts by word."""

    __module__ = "seg.posseg"

    def __init__(self, word: str, flag: str) -> None:
        self.word = word
        self.flag = flag

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        return {"word": self.word, "flag": self.flag} | vars(_Open)["__dict__"].__get__(self)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, value)

    def __iter__(self) -> Iterator[str]:
        return iter((self.word, self.flag))

    def __str__(self) -> str:
        return f"{self.word}/{self.flag}"

    def __repr__(self) -> str:
        return f"pair({self.word!r}, {self.flag!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, pair) and tuple(self) == tuple(other)

    def __lt__(self, other: pair) -> bool:
        return self.word < other.word

    def __hash__(self) -> int:
        return hash(self.word)

    def encode(self, encoding: str) -> bytes:
        return str(self).encode(encoding)
