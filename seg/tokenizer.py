"""Tokenizer: a model, a lexicon, the user's words, and the ways to cut."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from seg import batch
from seg.dictionary import Dictionary, MainDictionary, read_main_dictionary
from seg.engine.modes import ALL, CONFIDENCE, SEARCH, WORDS, Mode
from seg.engine.pipeline import Pipeline
from seg.files import StrPath, as_text
from seg.jieba_attributes import JiebaAttributes
from seg.lexicon.user_matches import DELETED
from seg.lexicon.user_words import entry, word_problem
from seg.model.stored import Model, load_model
from seg.native.kernel import LOCK

if TYPE_CHECKING:
    from seg.lexicon.dictionary_file import Source

Text = str | bytes | bytearray
_NETWORK, _DICTIONARY, _ALL = (WORDS, True), (WORDS, False), (ALL, False)
_PARALLEL_FROM = 200_000  # characters


class Tokenizer(JiebaAttributes):
    """Cuts Chinese text into words. Safe to share between threads, and to pickle.

    Args:
        dictionary: a file that replaces the lexicon in the dictionary-only modes. The network
            takes its new words as user words.
        standard: what counts as a word: "default" (jieba's grain), "pku" or "ud".
        model: a file written by `seg train`.
        keep_urls: keep URLs and e-mail addresses whole.
    """

    # Defaults live on the class, since subclasses of jieba's often skip its constructor.
    workers = 1  # threads for one long text; see enable_parallel
    _standard = "default"
    _keep_urls = False
    _model: Model | None = None
    _main: MainDictionary | None = None
    _loaded: Dictionary | None = None

    def __init__(
        self,
        dictionary: StrPath | None = None,
        *,
        standard: str = "default",
        model: StrPath | Model | None = None,
        keep_urls: bool = False,
    ) -> None:
        self._standard, self._keep_urls = standard, bool(keep_urls)
        self._model = model if isinstance(model, Model | None) else load_model(model)
        if dictionary is not None:
            Tokenizer.set_dictionary(self, dictionary)
        elif model is not None or standard != "default":
            self.known_words()

    def __init_subclass__(cls) -> None:
        # As in jieba, a subclass's `cut` also decides what its `lcut` gives.
        for lazy in ("cut", "cut_for_search"):
            if lazy in vars(cls) and "l" + lazy not in vars(cls):
                setattr(cls, "l" + lazy, _as_list(lazy))

    def __repr__(self) -> str:
        return f"<Tokenizer dictionary={self.dictionary!r} standard={self._standard!r}>"

    def known_words(self) -> Dictionary:
        """The lexicon and the user's words, loaded on first use. For seg's own layers."""
        if self._loaded is None:
            with LOCK:
                self._loaded = self._loaded or self._load(self._main, {}, self.user_word_tag_tab)
        return self._loaded

    def _load(
        self, main: MainDictionary | None, entries: dict[str, int], tags: dict[str, str]
    ) -> Dictionary:
        return Dictionary(self._model, self._standard, main, self._keep_urls, entries, tags)

    def pipeline(self, mode: Mode) -> Pipeline:
        return (self._loaded or self.known_words()).modes[mode]

    def __getstate__(self) -> dict[str, Any]:
        with LOCK:
            state: dict[str, Any] = dict(vars(self), _tags=dict(self.user_word_tag_tab))
            loaded = state.pop("_loaded", None)
            return state | {"_entries": dict(loaded.user.entries) if loaded else {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if entries := vars(self).pop("_entries"):
            with LOCK:
                self._loaded = self._load(self._main, entries, self.user_word_tag_tab)

    @property
    def standard(self) -> str:
        return self._standard

    @property
    def keep_urls(self) -> bool:
        return self._keep_urls

    @keep_urls.setter
    def keep_urls(self, keep: bool) -> None:
        with LOCK:
            entries, self._keep_urls = self.known_words().user.entries, bool(keep)
            self._loaded = self._load(self._main, entries, self.user_word_tag_tab)

    def cut(
        self, sentence: Text, cut_all: bool = False, HMM: bool = True, use_paddle: bool = False
    ) -> Iterator[str]:
        """Yield the words, which join back to the text exactly.

        `HMM=False` uses the dictionary alone; `cut_all=True` gives all its words, overlapping.
        """
        return self._lazily(sentence, _ALL if cut_all else _NETWORK if HMM else _DICTIONARY)

    def lcut(
        self, sentence: Text, cut_all: bool = False, HMM: bool = True, use_paddle: bool = False
    ) -> list[str]:
        """`cut`, as a list."""
        text = sentence if type(sentence) is str else as_text(sentence)
        mode = _ALL if cut_all else _NETWORK if HMM else _DICTIONARY
        pipeline = (self._loaded or self.known_words()).modes[mode]
        words = pipeline.short_words(text)
        if words is None:
            return pipeline.words(text) if self.workers == 1 else list(self._lazily(text, mode))
        return words

    def cut_for_search(self, sentence: Text, HMM: bool = True) -> Iterator[str]:
        """Yield each word after the dictionary words of two and three characters inside it."""
        return self._lazily(sentence, (SEARCH, bool(HMM)))

    def lcut_for_search(self, sentence: Text, HMM: bool = True) -> list[str]:
        """`cut_for_search`, as a list."""
        return self.pipeline((SEARCH, bool(HMM))).words(as_text(sentence))

    def _lazily(self, sentence: Text, mode: Mode) -> Iterator[str]:
        text = sentence if type(sentence) is str else as_text(sentence)
        pipeline = (self._loaded or self.known_words()).modes[mode]
        if self.workers == 1 or len(text) < _PARALLEL_FROM:
            return pipeline.each(text)
        runs = batch.cut_texts(lambda: pipeline, batch.runs_of_lines(text), self.workers)
        return (word for words in runs for word in words)

    def tokenize(
        self, unicode_sentence: str, mode: str = "default", HMM: bool = True
    ) -> Iterator[tuple[str, int, int]]:
        """Yield (word, start, end). Any `mode` but "default" gives `cut_for_search`'s words."""
        if isinstance(unicode_sentence, (bytes, bytearray)):
            raise ValueError(
                "tokenize counts characters, so it takes a str; decode the bytes first"
            )
        view = WORDS if mode == "default" else SEARCH
        return self.pipeline((view, bool(HMM))).each(as_text(unicode_sentence), True)

    def cut_with_confidence(self, sentence: Text) -> Iterator[tuple[str, float]]:
        """Yield `cut`'s words, each with the CRF's probability of exactly that span."""
        return self.pipeline((CONFIDENCE, True)).each(as_text(sentence), True)

    def cut_batch(
        self,
        texts: Iterable[Text],
        workers: int | None = None,
        *,
        cut_all: bool = False,
        HMM: bool = True,
    ) -> Iterator[list[str]]:
        """Yield `lcut` of each text, in order, using `workers` threads (default: every core)."""
        mode = _ALL if cut_all else _NETWORK if HMM else _DICTIONARY
        return batch.cut_texts(lambda: self.pipeline(mode), texts, workers)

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
        if tag is not None and not isinstance(tag, str):
            raise TypeError(f"tag must be a str, not {type(tag).__name__}")
        if checked := _checked(word):
            with LOCK:
                self.known_words().add([checked], [count], [tag], force)

    def del_word(self, word: Text) -> None:
        """Never give this word again, unless it is a single unit."""
        self.add_word(word, 0)

    def load_userdict(self, f: Source, *, force: bool = False, encoding: str = "utf-8") -> None:
        """Add the words of a path, an open file or an iterable of lines: all, or on error none."""
        from seg.lexicon.dictionary_file import read_dictionary

        table = read_dictionary(f, encoding)
        with LOCK:
            self.known_words().add(table.words, table.counts, table.tags, force)

    def suggest_freq(self, segment: Text | Iterable[Text], tune: bool = False) -> int:
        """Return the count that would join a word, or split a sequence of parts; `tune` does it."""
        known = self.known_words()
        if isinstance(segment, Text):
            word = _checked(segment)
            parts = known.parts(word)
            joined = known.count_of_parts(parts) + 1 if len(parts) > 1 else 1
            count = max(joined, known.count(word))
            if tune:
                self.add_word(word, count)
            return count
        parts = [as_text(part) for part in segment]
        word = _checked("".join(parts))
        count = min(known.count_of_parts(parts), known.count(word))
        if tune and word:
            cuts = sum(1 << offset for offset in set(accumulate(map(len, parts[:-1]))))
            known.update({word: entry(DELETED, count, cuts)})
        return count

    def set_dictionary(self, dictionary_path: StrPath, *, encoding: str = "utf-8") -> None:
        """Replace the main dictionary (see the class). As in jieba, this drops added words."""
        main = read_main_dictionary(dictionary_path, encoding)
        with LOCK:
            self._loaded = self._load(main, {}, self.user_word_tag_tab)
            self.user_word_tag_tab.clear()
            self._main, self._dictionary_path = main, os.path.abspath(dictionary_path)


def _checked(word: Text) -> str:
    text = as_text(word)
    # Spaces around a word are never meant; they come from reading lines.
    text = text.strip().removeprefix("\ufeff")
    if problem := word_problem(text):
        raise ValueError(problem)
    return text


def _as_list(method: str) -> Any:
    def as_list(self: Tokenizer, *args: Any, **kwargs: Any) -> list[str]:
        return list(getattr(self, method)(*args, **kwargs))

    as_list.__name__ = "l" + method  # bound methods pickle by name
    return as_list
