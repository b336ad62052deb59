"""Words with part-of-speech tags: `cut`'s words, jieba's tag set, chosen in context."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, MutableMapping
from typing import Any

import numpy as np

from seg.engine.pair import pair
from seg.runtime.batches import check_many
from seg.runtime.segmenter import Text, state_of
from seg.runtime.views import GIVEN_WORDS, PAIRS, TAGGED_SPANS
from seg.support.files import StrPath, as_text
from seg.text.characters import encode
from seg.text.patterns import already_cut
from seg.tokenizer import Tokenizer
from seg.tokenizer import dt as _default

__all__ = ["POSTokenizer", "cut", "dt", "initialize", "lcut", "pair", "tag", "tokenize"]


class _WordTags(MutableMapping[str, str]):
    """`word_tag_tab`: each word's listed tag. A tag written here wins, as a user word's does."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._own, self._lexicon = tokenizer.user_word_tag_tab, state_of(tokenizer).lexicon

    def __getitem__(self, word: str) -> str:
        return self._own.get(word) or self._lexicon.entries()[word][1] or "x"

    def __setitem__(self, word: str, tag: str) -> None:
        self._own[word] = tag

    def __delitem__(self, word: str) -> None:
        self._own[word] = ""

    def __iter__(self) -> Iterator[str]:
        return iter(self._lexicon.entries() | self._own)

    def __len__(self) -> int:
        return len(self._lexicon.entries() | self._own)


class POSTokenizer:
    """Tags the words of a Tokenizer, whose other methods it passes on."""

    def __init__(self, tokenizer: Tokenizer | None = None) -> None:
        self.tokenizer = tokenizer or Tokenizer()

    def __repr__(self) -> str:
        return f"<POSTokenizer of {self.tokenizer!r}>"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "tokenizer":  # as while it is being unpickled
            raise AttributeError(name)
        if name in ("cut_for_search", "lcut_for_search"):
            raise NotImplementedError(f"{name} gives no tags; call it on .tokenizer")
        return getattr(self.tokenizer, name)

    @property
    def word_tag_tab(self) -> MutableMapping[str, str]:
        return _WordTags(self.tokenizer)

    def cut(self, sentence: Text, HMM: bool = True, use_paddle: bool = False) -> Iterator[pair]:
        """Yield a `pair` for each word. A user word's own tag wins."""
        pipeline = state_of(self.tokenizer).pipeline(PAIRS[1 if HMM else 0])
        return pipeline.each(sentence if type(sentence) is str else as_text(sentence))

    def lcut(self, sentence: Text, HMM: bool = True, use_paddle: bool = False) -> list[pair]:
        if type(self).cut is not POSTokenizer.cut:  # as in jieba, a subclass's `cut` decides
            return list(self.cut(sentence, HMM))
        pipeline = state_of(self.tokenizer).pipeline(PAIRS[1 if HMM else 0])
        return pipeline.results(sentence if type(sentence) is str else as_text(sentence))

    def tokenize(self, sentence: str, *, HMM: bool = True) -> Iterator[tuple[str, str, int, int]]:
        """Yield (word, tag, start, end), with offsets in code points."""
        return state_of(self.tokenizer).pipeline(TAGGED_SPANS[bool(HMM)]).each(as_text(sentence))

    def tag(self, words: Iterable[Text]) -> list[pair]:
        """Tag the words of a text that is already cut, and keep them as they are."""
        check_many(words, "words")
        given = list(map(as_text, words))
        starts = np.cumsum([0, *map(len, given)])
        pipeline = state_of(self.tokenizer).pipeline(GIVEN_WORDS)
        found, _ = pipeline.find_all(already_cut(encode("".join(given)), np.unique(starts)))
        # Two words that part a run of letters or digits share its tag.
        places = np.searchsorted(found.ends, starts[:-1], "right").tolist()
        tags, names = found.tags.tolist(), pipeline.tag_names
        return [pair(w, names[tags[at]] if w else "x") for w, at in zip(given, places, strict=True)]

    def initialize(self, dictionary: StrPath | None = None) -> None:
        self.tokenizer.initialize(dictionary)

    def load_word_tag(self, f: Any) -> None:
        """Take the tags of a dictionary file, without its words."""
        from seg.formats.tables import read_dictionary

        table = read_dictionary(f)
        rows = zip(table.words, table.tags, strict=True)
        self.tokenizer.user_word_tag_tab.update((word, tag) for word, tag in rows if tag)

    def makesure_userdict_loaded(self) -> None:
        """Does nothing: a user's tags always take effect at once."""


dt = POSTokenizer(_default)
cut = dt.cut
lcut = dt.lcut
tag = dt.tag
tokenize = dt.tokenize
initialize = dt.initialize
