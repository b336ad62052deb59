"""All that a tokenizer knows once it has loaded, and the pipelines that cut with it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from re import Pattern

from seg.engine.pipeline import Pipeline
from seg.engine.routes import Counts
from seg.lexicon.lexicon import Entries, Lexicon, exact_lexicon, shipped_lexicon
from seg.lexicon.trie import Trie
from seg.lexicon.user_matches import ADDED, COMPETES, DELETED, FORCED, HINT, SPLIT
from seg.lexicon.user_words import UserWords, hints, pack, unpack
from seg.model.labellers import EntityModel
from seg.model.stored import Model, shipped_model
from seg.runtime.networks import FIRST_TAG_NAMES
from seg.runtime.plans import JIEBA, Plans
from seg.runtime.user_tags import TagTable, UserTags
from seg.runtime.views import WORDS, View
from seg.support.errors import InputError
from seg.support.files import StrPath
from seg.support.lock import LOCK
from seg.text.characters import character_table
from seg.text.patterns import NO_TAG, Patterns

MainDictionary = tuple[Entries, int]  # a file's entries and their total count


def read_main_dictionary(path: StrPath, encoding: str) -> MainDictionary:
    from seg.formats.tables import read_dictionary

    table = read_dictionary(os.fspath(path), encoding)
    if not table.words:
        raise InputError(f"{path}, line 1: the dictionary is empty")
    counts = [1 if count is None else count for count in table.numbers]
    return dict(zip(table.words, zip(counts, table.tags, strict=True), strict=True)), sum(counts)


@dataclass(frozen=True)
class Settings:
    """What a tokenizer was told, apart from words. None stands for what seg ships."""

    model: Model | None = None
    standard: str = "default"
    main: MainDictionary | None = None
    dictionary_path: str | None = None
    keep_urls: bool = False
    patterns: tuple[tuple[Pattern[str], str | None], ...] = ()
    entity_model: EntityModel | None = None


def check_standard(settings: Settings) -> None:
    if settings.standard not in ("default", JIEBA):  # which need no model to be read
        names = [*(settings.model or shipped_model()).standards, JIEBA]
        if settings.standard not in names:
            known = ", ".join(map(repr, names))
            raise ValueError(f"this model has no standard {settings.standard!r}; it has {known}")


class State:
    """It follows from the settings, the user's entries and their tags."""

    def __init__(self, settings: Settings, entries: dict[str, int], tags: TagTable) -> None:
        self.settings, self.model = settings, settings.model or shipped_model()
        check_standard(settings)
        shipped, self.characters = shipped_lexicon(), character_table(*self.model.folding)
        shipped.as_of(self.model.lexicon)
        self.lexicon: Lexicon = exact_lexicon(*settings.main) if settings.main else shipped
        # The network keeps the lexicon it was trained with, so a tiny file cannot wreck it.
        own = settings.main[0] if settings.main else {}
        counts = zip(own.items(), shipped.counts(list(own)) if own else [], strict=True)
        listed = {word: details for (word, details), n in counts if details[0] and not n}
        background = hints(self.model.words)
        background |= {word: pack(COMPETES, count) for word, (count, _) in listed.items()}
        self.user = UserWords(self.characters, background, entries)
        listed_tags = {word: tag for word, (_, tag) in listed.items() if tag}
        self.tags = UserTags([*FIRST_TAG_NAMES], tags, listed_tags, self.characters)
        self.plans = self._plans(self.user.trie, None)

    def change(self, settings: Settings) -> None:
        """Take settings with the same model and main dictionary."""
        self.settings = settings
        self.plans = self._plans(self.user.trie, self.plans.user_tags)

    @property
    def total(self) -> int:
        return self.lexicon.total + self.user.total

    def _plans(self, user: Trie | None, user_tags: Trie | None) -> Plans:
        settings, trie = self.settings, self.lexicon.trie
        # Without user words the lexicon fills the place, and no stage reads it as the user's.
        counts = Counts(lexicon=trie, user=user or trie, total=min(self.total, 2**62))
        tagged = [(p, self.tags.number(tag) if tag else NO_TAG) for p, tag in settings.patterns]
        patterns = Patterns(tagged, settings.keep_urls) if tagged or settings.keep_urls else None
        return Plans(
            self.model, settings.standard, shipped_lexicon(), counts, patterns, self.tags.names,
            user_tags, settings.entity_model,
        )  # fmt: skip

    def pipeline(self, view: View) -> Pipeline:
        if self.tags.table.is_stale and view.has_tags:
            with LOCK:
                trie = self.tags.follow()
                if trie is not self.plans.user_tags:
                    self.plans = self._plans(self.user.trie, trie)
        return self.plans[view]

    def add(
        self,
        words: list[str],
        counts: Sequence[int | None],
        tags: Sequence[str | None],
        force: bool = False,
        cuts: Mapping[str, tuple[int, ...]] | None = None,
    ) -> None:
        """Add rows, given as columns. A count of 0 deletes; a word with `cuts` is split there."""
        entries: dict[str, int] = {}
        kind = ADDED | FORCED * force
        # The trie is asked first, since the rows take a while to load.
        rows = zip(words, counts, tags, self.lexicon.counts(words), strict=True)
        with LOCK:
            for word, count, tag, listed in rows:
                if count and listed >= count and tag and not force and word not in entries:
                    if self._is_untouched_main_entry(word, count, tag):
                        continue
                entries.pop(word, None)
                entries[word] = pack(DELETED if count == 0 else kind, count)
            for word, offsets in (cuts or {}).items():
                entries[word] = pack(COMPETES | SPLIT | FORCED * force, None, offsets)
            self.update(entries)
            del entries  # a large file's peak of memory is here
            if any(tags):
                added = self.user.entries
                tagged = zip(words, tags, strict=True)
                self.tags.table.update((w, t) for w, t in tagged if t and w in added)

    def _is_untouched_main_entry(self, word: str, count: int, tag: str) -> bool:
        is_main = self.lexicon.has_row((word, count, tag))
        return is_main and self.user.kind(word) in (None, HINT, COMPETES)

    def update(self, entries: dict[str, int]) -> None:
        with LOCK:
            trie = self.user.trie
            self.user.update(entries)
            if self.user.trie is trie:
                self.plans.counts.total = min(self.total, 2**62)
            else:
                self.plans = self._plans(self.user.trie, self.plans.user_tags)

    def count(self, word: str) -> int:
        """The word's count, which a user's lower one never reduces; 0 if it has none."""
        packed = self.user.entries.get(word)
        entry = None if packed is None else unpack(packed)
        if (self.user.kind(word) or 0) & (DELETED | SPLIT):
            return entry.times if entry and entry.kind & DELETED else 0
        if entry is None:
            return self.lexicon.count(word)
        return max(entry.times, self.lexicon.count(word)) or self._count_to_join(word)

    @cached_property
    def _lexicon_alone(self) -> Pipeline:
        return self._plans(None, None)[WORDS[False]]

    def _count_to_join(self, word: str) -> int:
        """Just enough for an uncounted word to beat the parts that the lexicon cuts it into."""
        parts = self._lexicon_alone.results(word)
        return self.count_of_parts(parts) + 1 if len(parts) > 1 else 1

    def count_of_parts(self, parts: Iterable[str]) -> int:
        """How often the parts would meet by chance."""
        expected = float(self.total)
        for part in parts:
            expected *= (self.count(part) or 1) / self.total
        return int(expected)
