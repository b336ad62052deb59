"""What the `seg` command writes for each text."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from json.encoder import encode_basestring as quoted
from typing import Any

from seg.engine.results import PLAIN, SPAN, TAG
from seg.runtime.segmenter import Segmenter, state_of
from seg.runtime.views import MODES, view

_LONG_LINE = 200_000  # characters; such a line's output is written as it is made

# By a result's fields, how a list of them is written in JSON.
_JSON: dict[int, Callable[[list[Any]], Iterable[str]]] = {
    PLAIN: lambda words: map(quoted, words),
    TAG: lambda rows: [f'{{"word": {quoted(w)}, "tag": {quoted(tag)}}}' for w, tag in rows],
    SPAN: lambda rows: [f'{{"word": {quoted(w)}, "start": {s}, "end": {e}}}' for w, s, e in rows],
    TAG | SPAN: lambda rows: [
        f'{{"word": {quoted(word)}, "start": {start}, "end": {end}, "tag": {quoted(tag)}}}'
        for word, tag, start, end in rows
    ],
}


def _entities_as_json(rows: list[Any]) -> Iterable[str]:
    return [
        f'{{"text": {quoted(text)}, "label": {quoted(label)}, "start": {start}, "end": {end}}}'
        for text, label, start, end in rows
    ]


class Renderer:
    def __init__(self, tokenizer: Segmenter, options: Namespace) -> None:
        self._options, are_entities = options, options.mode == "entities"
        self._is_json = options.jsonl or options.field is not None
        has_tags = options.pos is not None or are_entities
        has_spans = options.jsonl or (are_entities and self._is_json)
        listing = "all" if options.cut_all and not has_tags else MODES[options.mode][0]
        wanted = view(listing, TAG * has_tags | SPAN * has_spans, not options.no_hmm)
        self._pipeline = state_of(tokenizer).pipeline(wanted)
        self._between = ", " if self._is_json else options.delimiter
        self._as_json = _entities_as_json if are_entities else _JSON[wanted.fields]
        self._opening = '{"text": %s, "' + ("entities" if are_entities else "tokens") + '": ['
        self._keep = _stop_word_filter(options)

    def each(self, texts: list[str]) -> Iterator[str]:
        """Yield each text's results, joined. In JSON, they lack the brackets round them."""
        return map(self._joined, self._pipeline.lists(self._pipeline.prepare(texts or [""])))

    def lines(self, lines: list[str]) -> Iterable[str]:
        if max(map(len, lines)) > _LONG_LINE:
            return (text for line in lines for text in self._long_line(line))
        rows: Iterable[str] = self.each(lines)
        if self._is_json:
            pairs = zip(map(quoted, lines), rows, strict=True)
            rows = [f"{self._opening % line}{row}]}}" for line, row in pairs]
        return ["\n".join(rows) + "\n"]

    def _long_line(self, line: str) -> Iterator[str]:
        yield self._opening % quoted(line) if self._is_json else ""
        for number, text in enumerate(filter(None, map(self._joined, self._pipeline.blocks(line)))):
            yield self._between * bool(number) + text
        yield "]}\n" if self._is_json else "\n"

    def _joined(self, results: list[Any]) -> str:
        results = self._keep(results) if self._keep else results
        if self._is_json:
            return self._between.join(self._as_json(results))
        if self._pipeline.fields:
            mark = "_" if self._options.pos is None else self._options.pos
            return self._between.join(map(mark.join, results))
        return self._between.join(results)


def _stop_word_filter(options: Namespace) -> Callable[[list[Any]], list[Any]] | None:
    if not (options.drop_stop_words or options.stop_words):
        return None
    from seg import analyse

    for path in options.stop_words:
        analyse.set_stop_words(path, encoding=options.dict_encoding)
    return analyse.without_stop_words
