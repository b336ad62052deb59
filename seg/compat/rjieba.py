"""The interface of rjieba, jieba's Rust port."""

from __future__ import annotations

from seg.posseg import POSTokenizer
from seg.runtime.segmenter import replace_main_dictionary, state_of
from seg.tokenizer import Tokenizer, dt


class Jieba:
    def __init__(self, tokenizer: Tokenizer | None = None) -> None:
        self._tokenizer = tokenizer or Tokenizer()

    @staticmethod
    def empty() -> Jieba:
        (jieba := Jieba()).clear()
        return jieba

    def clear(self) -> None:
        replace_main_dictionary(self._tokenizer, ({}, 0), None)

    def cut(self, text: str, hmm: bool = True) -> list[str]:
        return self._tokenizer.lcut(text, HMM=hmm)

    def cut_all(self, text: str) -> list[str]:
        return self._tokenizer.lcut(text, cut_all=True)

    def cut_for_search(self, text: str, hmm: bool = True) -> list[str]:
        return self._tokenizer.lcut_for_search(text, hmm)

    def tag(self, text: str, hmm: bool = True) -> list[tuple[str, str]]:
        return [(pair.word, pair.flag) for pair in POSTokenizer(self._tokenizer).lcut(text, hmm)]

    def tokenize(
        self, text: str, mode: str = "default", hmm: bool = True
    ) -> list[tuple[str, int, int]]:
        return list(self._tokenizer.tokenize(text, mode.lower(), hmm))

    def add_word(self, word: str, freq: int | None = None, tag: str | None = None) -> int:
        self._tokenizer.add_word(word, freq, tag)
        return state_of(self._tokenizer).count(word)

    def has_word(self, word: str) -> bool:
        return state_of(self._tokenizer).count(word) > 0

    def suggest_freq(self, segment: str) -> int:
        return self._tokenizer.suggest_freq(segment)


_default = Jieba(dt)
add_word, clear, cut, cut_all = _default.add_word, _default.clear, _default.cut, _default.cut_all
cut_for_search, has_word, tag = _default.cut_for_search, _default.has_word, _default.tag
suggest_freq, tokenize = _default.suggest_freq, _default.tokenize
