"""The calls that cut text and change the dictionary."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, chain
from typing import TYPE_CHECKING, Any

from seg.engine.entities import Entity
from seg.formats.limits import word_problem
from seg.lexicon.user_matches import DELETED
from seg.lexicon.user_words import pack
from seg.model.labellers import EntityModel
from seg.model.stored import Model, load_model
from seg.runtime import batches, pickles
from seg.runtime.learning import Learned, find_new_words
from seg.runtime.state import MainDictionary, Settings, State, check_standard, read_main_dictionary
from seg.runtime.user_tags import TagTable
from seg.runtime.views import (
    ALL,
    CONFIDENCE,
    ENTITIES,
    SEARCH,
    SEARCH_SPANS,
    WORD_SPANS,
    WORDS,
    View,
    view_for,
)
from seg.support.files import StrPath, as_text
from seg.support.lock import LOCK

if TYPE_CHECKING:
    from seg.formats.tables import Source

Text = str | bytes | bytearray
_BY_DICTIONARY, _BY_NETWORK = WORDS
_PARALLEL_FROM = 200_000  # characters


def state_of(segmenter: Segmenter) -> State:
    """Load it, if this is its first use. For seg's own layers."""
    if segmenter._state is None:
        with LOCK:
            if segmenter._state is None:
                segmenter._state = State(segmenter._settings, {}, segmenter._tags)
    return segmenter._state


def set_usual_standard(name: str, default: Segmenter) -> None:
    """Set the standard of tokenizers that are made from now on, and of the default one."""
    check_standard(settings := Settings(standard=name))
    if not default._has_own_standard:
        default._change(standard=name)
    Segmenter._settings = settings


class Segmenter:
    """`seg.Tokenizer` adds jieba's attributes to this."""

    # Defaults live on the class, since subclasses of jieba's often skip its constructor.
    workers = 1  # threads for one long text; see enable_parallel
    _settings = Settings()
    _state: State | None = None
    _has_own_standard = False

    def __init__(
        self,
        dictionary: StrPath | None = None,
        *,
        standard: str | None = None,
        model: StrPath | Model | None = None,
        keep_urls: bool = False,
        entity_model: StrPath | EntityModel | None = None,
    ) -> None:
        if not isinstance(entity_model, EntityModel | None):
            entity_model = EntityModel.load(entity_model)
        loaded = model if isinstance(model, Model | None) else load_model(model)
        usual = Segmenter._settings.standard if loaded is None else "default"
        self._settings = Settings(
            loaded, standard or usual, keep_urls=bool(keep_urls), entity_model=entity_model
        )
        self._has_own_standard = standard is not None
        if dictionary is not None:
            Segmenter.set_dictionary(self, dictionary)
        elif model is not None or standard not in (None, "default"):
            state_of(self)

    @property
    def _tags(self) -> TagTable:
        tags: TagTable = vars(self).setdefault("_tag_table", TagTable())
        return tags

    def __getstate__(self) -> dict[str, Any]:
        own = ("_settings", "_state", "_tag_table", "_has_own_standard", "lock")
        others = {name: value for name, value in vars(self).items() if name not in own}
        with LOCK:
            entries = self._state.user.entries if self._state else {}
            contents = pickles.Contents(self._settings, entries, dict(self._tags), others)
            return pickles.to_pickle(contents)

    def __setstate__(self, saved: dict[str, Any]) -> None:
        self._settings, entries, tags, others = pickles.from_pickle(saved)
        vars(self).update(others)
        self._tags.update(tags)
        if entries:
            with LOCK:
                self._state = State(self._settings, entries, self._tags)

    def _change(self, **changes: Any) -> None:
        with LOCK:
            settings = replace(self._settings, **changes)
            check_standard(settings)
            self._settings = settings
            if self._state:
                self._state.change(settings)

    @property
    def standard(self) -> str:
        return self._settings.standard

    @standard.setter
    def standard(self, name: str) -> None:
        self._change(standard=name)
        self._has_own_standard = True

    @property
    def keep_urls(self) -> bool:
        return self._settings.keep_urls

    @keep_urls.setter
    def keep_urls(self, keep: bool) -> None:
        self._change(keep_urls=bool(keep))

    def cut(
        self, sentence: Text, cut_all: bool = False, HMM: bool = True, use_paddle: bool = False
    ) -> Iterator[str]:
        """Yield the words, which join back to the text exactly.

        `HMM=False` uses the dictionary alone; `cut_all=True` gives all its words, overlapping.
        """
        view = ALL if cut_all else _BY_NETWORK if HMM else _BY_DICTIONARY
        if self.workers == 1 and type(sentence) is str:  # the usual case, with one call less
            return (self._state or state_of(self)).plans[view].each(sentence)
        return self._lazily(sentence, view)

    def lcut(
        self, sentence: Text, cut_all: bool = False, HMM: bool = True, use_paddle: bool = False
    ) -> list[str]:
        """`cut`, as a list."""
        text = sentence if type(sentence) is str else as_text(sentence)
        view = ALL if cut_all else _BY_NETWORK if HMM else _BY_DICTIONARY
        pipeline = (self._state or state_of(self)).plans[view]
        words = pipeline.short(text)
        if words is None:
            return pipeline.gather(text) if self.workers == 1 else list(self._lazily(text, view))
        return words

    def cut_for_search(self, sentence: Text, HMM: bool = True) -> Iterator[str]:
        """Yield each word after the dictionary words of two and three characters inside it."""
        return self._lazily(sentence, SEARCH[1 if HMM else 0])

    def lcut_for_search(self, sentence: Text, HMM: bool = True) -> list[str]:
        """`cut_for_search`, as a list."""
        text = sentence if type(sentence) is str else as_text(sentence)
        return (self._state or state_of(self)).plans[SEARCH[1 if HMM else 0]].results(text)

    def _lazily(self, sentence: Text, view: View) -> Iterator[str]:
        text = sentence if type(sentence) is str else as_text(sentence)
        pipeline = (self._state or state_of(self)).plans[view]
        # A user's pattern may match across lines.
        if self.workers == 1 or len(text) < _PARALLEL_FROM or self._settings.patterns:
            return pipeline.each(text)
        runs = batches.cut_texts(lambda: pipeline, batches.runs_of_lines(text), self.workers)
        return (word for word in chain.from_iterable(runs))

    def tokenize(
        self, unicode_sentence: str, mode: str = "default", HMM: bool = True
    ) -> Iterator[tuple[str, int, int]]:
        """Yield (word, start, end). Any `mode` but "default" gives `cut_for_search`'s words."""
        if type(unicode_sentence) is not str:
            if isinstance(unicode_sentence, bytes | bytearray):
                raise ValueError("tokenize counts characters, so it takes a str; decode the bytes")
            as_text(unicode_sentence)
        view = (WORD_SPANS if mode == "default" else SEARCH_SPANS)[1 if HMM else 0]
        return (self._state or state_of(self)).plans[view].each(unicode_sentence)

    def cut_with_confidence(self, sentence: Text) -> Iterator[tuple[str, float]]:
        """Yield `cut`'s words, each with the probability of exactly that span."""
        return (self._state or state_of(self)).plans[CONFIDENCE].each(as_text(sentence))

    def cut_batch(
        self,
        texts: Iterable[Text],
        workers: int | None = None,
        *,
        mode: str = "words",
        cut_all: bool = False,
        HMM: bool = True,
    ) -> Iterator[list[Any]]:
        """Yield a list for each text, in order, using `workers` threads (default: every core).

        `mode` is "words", "search", "terms", "compact_terms", "tags" or "entities".
        """
        view = view_for(mode, cut_all, HMM)
        lists = batches.cut_texts(lambda: state_of(self).pipeline(view), texts, workers)
        return map(_as_entities, lists) if view is ENTITIES else lists

    def entities(self, text: Text) -> list[Entity]:
        """Return the people, places and organisations, in order and never overlapping."""
        return _as_entities(state_of(self).pipeline(ENTITIES).results(as_text(text)))

    def learn(self, texts: Text | Iterable[Text], *, min_count: int = 3) -> list[Learned]:
        """Read a document or a corpus once, and add the names and terms that recur in it.

        Return them as (word, count, tag), best first.
        """
        many = [texts] if isinstance(texts, Text) else texts
        batches.check_many(many)
        found = find_new_words(state_of(self), many, min_count)
        with LOCK:
            tags = [new.tag for new in found]
            state_of(self).add([new.word for new in found], [None] * len(found), tags)
        return found

    def add_word(
        self, word: Text, freq: Any = None, tag: str | None = None, *, force: bool = False
    ) -> None:
        """Add a word, at once. It comes out whole unless the network strongly objects.

        A large `freq` makes it a little harder to overrule, and 0 deletes it. With `force`, the
        network has no say.
        """
        count = None if freq is None else int(freq)
        if count is not None and count < 0:
            raise ValueError(f"freq cannot be negative: {freq}")
        _check_tag(tag)
        if checked := _checked(word):
            with LOCK:
                state_of(self).add([checked], [count], [tag], bool(force))

    def del_word(self, word: Text) -> None:
        """Never give this word again, unless it is a single unit."""
        self.add_word(word, 0)

    def add_pattern(self, regex: str | re.Pattern[str], tag: str | None = None) -> None:
        """Keep whatever a regular expression matches whole, in every mode."""
        _check_tag(tag)
        try:
            pattern = re.compile(regex)
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"the pattern {regex!r} is not valid: {error}") from None
        if not isinstance(pattern.pattern, str):
            raise TypeError(f"the pattern {regex!r} must be a str, not bytes")
        with LOCK:
            self._change(patterns=tuple((dict(self._settings.patterns) | {pattern: tag}).items()))

    def load_userdict(self, f: Source, *, force: bool = False, encoding: str = "utf-8") -> None:
        """Add the words of a path, an open file or an iterable of lines: all, or on error none."""
        from seg.formats.tables import read_dictionary

        table = read_dictionary(f, encoding)
        with LOCK:
            state_of(self).add(table.words, table.numbers, table.tags, bool(force), table.cuts)

    def suggest_freq(self, segment: Text | Iterable[Text], tune: bool = False) -> int:
        """Return the count that would join a word, or split a sequence of parts; `tune` does it."""
        state = state_of(self)
        if isinstance(segment, Text):
            word = _checked(segment)
            parts = state.plans[_BY_DICTIONARY].results(word)
            joined = state.count_of_parts(parts) + 1 if len(parts) > 1 else 1
            count = max(joined, state.count(word))
            if tune:
                self.add_word(word, count)
            return count
        parts = [as_text(part) for part in segment]
        word = _checked("".join(parts))
        count = min(state.count_of_parts(parts), state.count(word))
        if tune and word:
            state.update({word: pack(DELETED, count, tuple(accumulate(map(len, parts[:-1]))))})
        return count

    def set_dictionary(self, dictionary_path: StrPath, *, encoding: str = "utf-8") -> None:
        """Replace the main dictionary (see the class). As in jieba, this drops added words."""
        main = read_main_dictionary(dictionary_path, encoding)
        replace_main_dictionary(self, main, os.path.abspath(dictionary_path))


def replace_main_dictionary(segmenter: Segmenter, main: MainDictionary, path: str | None) -> None:
    with LOCK:
        settings = replace(segmenter._settings, main=main, dictionary_path=path)
        segmenter._state, segmenter._settings = State(settings, {}, segmenter._tags), settings
        segmenter._tags.clear()


def _as_entities(rows: list[Any]) -> list[Entity]:
    return [tuple.__new__(Entity, row) for row in rows]


def _check_tag(tag: object) -> None:
    if tag is not None and not isinstance(tag, str):
        raise TypeError(f"tag must be a str, not {type(tag).__name__}")


def _checked(word: Text) -> str:
    # Spaces around a word are never meant; they come from reading lines.
    text = as_text(word).strip().removeprefix("\ufeff")
    if problem := word_problem(text):
        raise ValueError(problem)
    return text
