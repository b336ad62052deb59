"""Words with part-of-speech tags: `cut`'s words, jieba's tag set, chosen in context."""

from __future__ import annotations

from collections.abc import Iterator, MutableMapping
from typing import Any

from seg import compat
from seg.engine.modes import TAGS
from seg.files import StrPath, as_text
from seg.tokenizer import Text, Tokenizer


class pair:
    """A word and its tag. It unpacks, and sorts by word."""

    def __init__(self, word: str, flag: str) -> None:
        self.word = word
        self.flag = flag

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


class _WordTags(MutableMapping[str, str]):
    """`word_tag_tab`: each word's listed tag. A tag written here wins, as a user word's does."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._known = tokenizer.known_words()

    def __getitem__(self, word: str) -> str:
        tag = self._known.tags.get(word) or self._known.lexicon.entries()[word][1]
        return tag or "x"

    def __setitem__(self, word: str, tag: str) -> None:
        self._known.set_tags([(word, tag)])

    def __delitem__(self, word: str) -> None:
        self._known.set_tags([(word, "")])

    def __iter__(self) -> Iterator[str]:
        return iter(self._known.lexicon.entries() | self._known.tags)

    def __len__(self) -> int:
        return len(self._known.lexicon.entries() | self._known.tags)


class POSTokenizer:
    """Tags the words of a Tokenizer, whose other methods it passes on."""

    def __init__(self, tokenizer: Tokenizer | None = None) -> None:
        self.tokenizer = tokenizer or Tokenizer()

    def __repr__(self) -> str:
        return f"<POSTokenizer of {self.tokenizer!r}>"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "tokenizer":  # as while it is being unpickled
            raise AttributeError(name)
        if name in ("cut_for_search", "lcut_for_search", "tokenize"):
            raise NotImplementedError(f"{name} gives no tags; call it on .tokenizer")
        return getattr(self.tokenizer, name)

    @property
    def word_tag_tab(self) -> MutableMapping[str, str]:
        return _WordTags(self.tokenizer)

    def cut(self, sentence: Text, HMM: bool = True, use_paddle: bool = False) -> Iterator[pair]:
        """Yield a `pair` for each word. A user word's own tag wins."""
        return self._pairs(as_text(sentence), bool(HMM))

    def lcut(self, sentence: Text, HMM: bool = True, use_paddle: bool = False) -> list[pair]:
        return list(self.cut(sentence, HMM))

    def _pairs(self, text: str, by_network: bool) -> Iterator[pair]:
        known = self.tokenizer.known_words()
        modes, own_tags = known.modes, known.folded_tags()
        rows, names = modes[TAGS, by_network].each(text, rows=True), modes.tag_names
        if not own_tags:
            return (pair(word, names[tag]) for word, tag in rows)
        folding = known.folding
        return (pair(w, own_tags.get(w.translate(folding)) or names[tag]) for w, tag in rows)


dt = POSTokenizer(compat.dt)
cut = dt.cut
lcut = dt.lcut


def initialize(dictionary: StrPath | None = None) -> None:
    dt.tokenizer.initialize(dictionary)
