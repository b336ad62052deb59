"""The words that a tokenizer knows, and the pipelines that cut with them."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from seg.engine.modes import WORDS, Modes, engine_for
from seg.engine.routes import Counts
from seg.files import InputError, StrPath
from seg.lexicon.lexicon import Entries, Lexicon, exact_lexicon, shipped_lexicon
from seg.lexicon.trie import Trie
from seg.lexicon.user_matches import ADDED, DELETED, FORCED, HINT, LISTED
from seg.lexicon.user_words import UserWords, count_of, entry, hints, label_of
from seg.model.stored import Model, shipped_model
from seg.native.kernel import LOCK

MainDictionary = tuple[Entries, int]  # a file's entries and their total count


def read_main_dictionary(path: StrPath, encoding: str) -> MainDictionary:
    from seg.lexicon.dictionary_file import read_dictionary

    table = read_dictionary(os.fspath(path), encoding)
    if not table.words:
        raise InputError(f"{path}, line 1: the dictionary is empty")
    counts = [1 if count is None else count for count in table.counts]
    return dict(zip(table.words, zip(counts, table.tags, strict=True), strict=True)), sum(counts)


class Dictionary:
    """Only the constructor's arguments and the user's entries are state; the rest is derived."""

    def __init__(
        self,
        model: Model | None,
        standard: str,
        main: MainDictionary | None,
        keep_urls: bool,
        entries: dict[str, int],
        tags: dict[str, str],
    ) -> None:
        self.model, self.standard, self.keep_urls = model or shipped_model(), standard, keep_urls
        if standard not in self.model.standards:
            known = ", ".join(map(repr, self.model.standards))
            raise ValueError(f"this model has no standard {standard!r}; it has {known}")
        self.tags = tags
        self._folded_tags: dict[str, str] | None = None
        self.folding = str.maketrans(*self.model.folding)
        shipped = shipped_lexicon()
        self.lexicon: Lexicon = exact_lexicon(*main) if main else shipped
        # The network keeps the lexicon it was trained with, so a tiny file cannot wreck it.
        own = main[0] if main else {}
        counts = zip(own.items(), shipped.counts(list(own)) if own else [], strict=True)
        self.listed = {word: details for (word, details), n in counts if details[0] and not n}
        background = hints(self.model.words)
        background |= {word: entry(LISTED, count) for word, (count, _) in self.listed.items()}
        self.user = UserWords(engine_for(self.model).characters, background, entries)
        self.modes = self._make_modes(self.user.trie)
        self._lexicon_alone: Modes | None = None

    @property
    def total(self) -> int:
        return self.lexicon.total + self.user.total

    def _make_modes(self, user: Trie | None) -> Modes:
        # Without user words the lexicon fills the place, and no stage reads it as the user's.
        user = user or self.lexicon.trie
        counts = Counts(lexicon=self.lexicon.trie, user=user, total=min(self.total, 2**62))
        return Modes(self.model, self.standard, shipped_lexicon().trie, counts, self.keep_urls)

    def add(
        self, words: list[str], counts: list[int | None], tags: list[str | None], force: bool
    ) -> None:
        """Add rows, given as columns. A count of 0 deletes."""
        entries: dict[str, int] = {}
        label = FORCED if force else ADDED
        # The trie is asked first, since the rows take a while to load.
        rows = zip(words, counts, tags, self.lexicon.counts(words), strict=True)
        with LOCK:
            for word, count, tag, listed in rows:
                if count and listed >= count and tag and not force and word not in entries:
                    if self._is_untouched_main_entry(word, count, tag):
                        continue
                entries.pop(word, None)
                entries[word] = entry(DELETED if count == 0 else label, count)
            self.update(entries)
            del entries  # a large file's peak of memory is here
            if any(tags):
                added = self.user.entries
                self.set_tags((w, t) for w, t in zip(words, tags, strict=True) if t and w in added)

    def set_tags(self, pairs: Iterable[tuple[str, str]]) -> None:
        with LOCK:
            if self._folded_tags is not None:
                pairs = list(pairs)
                self._folded_tags |= self._fold_keys(pairs)
            self.tags.update(pairs)

    def _is_untouched_main_entry(self, word: str, count: int, tag: str) -> bool:
        is_main = self.lexicon.has_row((word, count, tag))
        return is_main and self.user.label(word) in (None, HINT, LISTED)

    def update(self, entries: dict[str, int]) -> None:
        with LOCK:
            trie = self.user.trie
            self.user.update(entries)
            if self.user.trie is trie:
                self.modes.counts.total = min(self.total, 2**62)
            else:
                self.modes = self._make_modes(self.user.trie)

    def folded_tags(self) -> dict[str, str]:
        """The tags that the user gave, by folded word."""
        if self._folded_tags is None:
            with LOCK:
                listed = ((word, tag) for word, (_, tag) in self.listed.items())
                self._folded_tags = self._fold_keys([*listed, *self.tags.items()])
        return self._folded_tags

    def _fold_keys(self, pairs: Iterable[tuple[str, Any]]) -> dict[str, str]:
        return {word.translate(self.folding): tag for word, tag in pairs if tag}

    def count(self, word: str) -> int:
        """The word's count, which a user's lower one never reduces; 0 if it has none."""
        packed = self.user.entries.get(word)
        if self.user.label(word) == DELETED:
            return count_of(packed) if packed and label_of(packed) == DELETED else 0
        if packed is None:
            return self.lexicon.count(word)
        return max(count_of(packed), self.lexicon.count(word)) or self._count_to_join(word)

    def _count_to_join(self, word: str) -> int:
        """Just enough for an uncounted word to beat the parts that the lexicon cuts it into."""
        if self._lexicon_alone is None:
            self._lexicon_alone = self._make_modes(None)
        parts = self._lexicon_alone[WORDS, False].words(word)
        return self.count_of_parts(parts) + 1 if len(parts) > 1 else 1

    def count_of_parts(self, parts: Iterable[str]) -> int:
        """How often the parts would meet by chance."""
        expected = float(self.total)
        for part in parts:
            expected *= (self.count(part) or 1) / self.total
        return int(expected)

    def parts(self, word: str) -> list[str]:
        return self.modes[WORDS, False].words(word)
