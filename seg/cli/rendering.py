"""What the `seg` command writes for each line."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterable, Iterator
from json.encoder import encode_basestring as quoted
from typing import Any

from seg.engine.results import PLAIN, SPAN, TAG
from seg.runtime.segmenter import Segmenter, state_of
from seg.runtime.views import view

_LONG_LINE = 200_000  # characters; such a line's output is written as it is made


class Renderer:
    def __init__(self, tokenizer: Segmenter, options: Namespace) -> None:
        self._options, has_tags = options, options.pos is not None
        listing = "all" if options.cut_all and not has_tags else "words"
        fields = (TAG if has_tags else PLAIN) | (SPAN if options.jsonl else PLAIN)
        self._pipeline = state_of(tokenizer).pipeline(view(listing, fields, not options.no_hmm))
        self._between = ", " if options.jsonl else options.delimiter

    def batch(self, lines: list[str]) -> Iterable[str]:
        if max(map(len, lines)) > _LONG_LINE:
            return (text for line in lines for text in self._long_line(line))
        rows = map(self._joined, self._pipeline.lists(self._pipeline.prepare(lines)))
        if self._options.jsonl:
            rows = map('{{"text": {}, "tokens": [{}]}}'.format, map(quoted, lines), rows)
        return ["\n".join(rows) + "\n"]

    def _long_line(self, line: str) -> Iterator[str]:
        yield f'{{"text": {quoted(line)}, "tokens": [' if self._options.jsonl else ""
        for number, block in enumerate(filter(None, self._pipeline.blocks(line))):
            yield self._between * bool(number) + self._joined(block)
        yield "]}\n" if self._options.jsonl else "\n"

    def _joined(self, results: list[Any]) -> str:
        fields = self._pipeline.fields
        if fields == TAG:
            results = list(map(self._options.pos.join, results))
        elif fields == SPAN:
            results = [f'{{"word": {quoted(w)}, "start": {s}, "end": {e}}}' for w, s, e in results]
        elif fields:
            results = [
                f'{{"word": {quoted(word)}, "start": {start}, "end": {end}, "tag": {quoted(tag)}}}'
                for word, tag, start, end in results
            ]
        return self._between.join(results)
