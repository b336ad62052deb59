"""From words to a model's input: n-grams and integer ids."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import SupportsIndex

from seg.support.errors import InputError
from seg.support.files import StrPath, decode
from seg.support.outputs import write_text

_FORMAT, _VERSION = "seg vocabulary", 1
_SETTINGS = ("min_count", "max_count", "max_size", "padding", "unknown")


def ngrams(tokens: Iterable[str], n: int) -> list[tuple[str, ...]]:
    """Return every run of `n` tokens, in order. A string counts as its characters."""
    if n < 1:
        raise ValueError(f"n must be at least 1, not {n}")
    items = list(tokens)
    return [tuple(items[start : start + n]) for start in range(len(items) - n + 1)]


class Vocabulary:
    """Numbers tokens: padding first (unless it is None), then unknown, then by falling count.

    `max_size` counts those special ids too. Tokens of equal count are in code point order.
    """

    def __init__(
        self,
        min_count: int = 1,
        max_count: int | None = None,
        max_size: int | None = None,
        *,
        padding: str | None = "<pad>",
        unknown: str = "<unk>",
    ) -> None:
        self._specials = [unknown] if padding is None else [padding, unknown]
        if max_size is not None and max_size < len(self._specials):
            raise ValueError(f"max_size must leave room for {self._specials}, not be {max_size}")
        if max_count is not None and max_count < min_count:
            raise ValueError(f"max_count ({max_count}) is below min_count ({min_count})")
        self.min_count, self.max_count, self.max_size = min_count, max_count, max_size
        self.padding, self.unknown = padding, unknown
        self.padding_id = None if padding is None else 0
        self.unknown_id = len(self._specials) - 1
        self._number([])

    def _number(self, words: list[str]) -> None:
        self.tokens = self._specials + words
        # Text that happens to spell a special token gets an id of its own, like any other.
        self._ids = {word: index for index, word in enumerate(words, len(self._specials))}

    def fit(self, sentences: Iterable[Iterable[str]]) -> Vocabulary:
        """Count the tokens of some sentences, replacing what was there."""
        counts: Counter[str] = Counter()
        for sentence in sentences:
            counts.update(_tokens(sentence))
        return self.fit_counts(counts)

    def fit_counts(self, counts: Mapping[str, int]) -> Vocabulary:
        highest = float("inf") if self.max_count is None else self.max_count
        ranked = sorted(
            (-n, token) for token, n in counts.items() if self.min_count <= n <= highest
        )
        room = None if self.max_size is None else self.max_size - len(self._specials)
        self._number([token for _, token in ranked[:room]])
        return self

    def encode(self, tokens: Iterable[str], length: int | None = None) -> list[int]:
        """Return ids, cut or padded at the end to `length` if that is given."""
        ids = [self._ids.get(token, self.unknown_id) for token in _tokens(tokens)]
        if length is None:
            return ids
        if length < 0 or self.padding_id is None:
            raise ValueError("a fixed length must be 0 or more, and needs a padding token")
        return ids[:length] + [self.padding_id] * (length - len(ids))

    def decode(self, ids: Iterable[SupportsIndex]) -> list[str]:
        """Return the tokens, without padding."""
        numbers = [int(index) for index in ids]
        if wrong := [index for index in numbers if not 0 <= index < len(self)]:
            raise ValueError(f"id {wrong[0]} is outside this vocabulary of {len(self)}")
        return [self.tokens[index] for index in numbers if index != self.padding_id]

    def __len__(self) -> int:
        return len(self.tokens)

    def __contains__(self, token: object) -> bool:
        return token in self._ids

    def __getitem__(self, token: str) -> int:
        return self._ids.get(token, self.unknown_id)

    def save(self, path: StrPath) -> None:
        saved = {"format": _FORMAT, "version": _VERSION}
        saved |= {name: getattr(self, name) for name in _SETTINGS}
        saved["tokens"] = self.tokens[len(self._specials) :]
        write_text(path, json.dumps(saved, ensure_ascii=False))

    @classmethod
    def load(cls, path: StrPath) -> Vocabulary:
        text = decode(Path(path).read_bytes(), path)
        try:
            saved = json.loads(text)
            if saved["format"] != _FORMAT or saved["version"] > _VERSION:
                raise ValueError("it has another format, or a newer version")
            vocabulary = cls(**{name: saved[name] for name in _SETTINGS})
            vocabulary._number(saved["tokens"])
        except (ValueError, LookupError, TypeError) as error:
            raise InputError(f"{path}: not a seg vocabulary: {error}") from None
        return vocabulary


def _tokens(tokens: Iterable[str]) -> Iterable[str]:
    if isinstance(tokens, str):
        raise TypeError("expected a list of tokens, not a str; use seg.lcut(text) or list(text)")
    return tokens
