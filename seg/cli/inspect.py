"""`seg evaluate`, `seg explain` and `seg discover`."""

from __future__ import annotations

import os
from itertools import chain

from seg.cli.options import (
    Files,
    add_tokenizer_options,
    line_batches,
    make_parser,
    make_tokenizer,
    positive,
    write,
    write_to,
)
from seg.cli.tables import add_table_options, texts_of
from seg.formats.corpus import FORMATS, corpus_files, read_corpus
from seg.formats.entities import read_entities
from seg.runtime.learning import find_new_words
from seg.runtime.segmenter import state_of
from seg.support.han import has_han
from seg.tools import evaluate as evaluation
from seg.tools import explain as explanation


def evaluate(arguments: list[str]) -> None:
    parser = make_parser("evaluate", "Score seg against text that is already segmented.")
    parser.add_argument("gold", metavar="GOLD", help="in any format that seg train reads")
    parser.add_argument("--format", choices=FORMATS, help="default: as most lines are")
    parser.add_argument("--entities", action="store_true", help="score entities, not words")
    add_tokenizer_options(parser)
    options = parser.parse_args(arguments)
    tokenizer = make_tokenizer(options, corpus_files(options.gold))
    if options.entities:
        rows = read_entities(options.gold, options.encoding)
        write(_entity_report(evaluation.evaluate_entities(tokenizer.entities, rows)))
        return
    state = state_of(tokenizer)

    def is_known(word: str) -> bool:
        is_listed = state.lexicon.count(word) > 0 or state.user.kind(word) is not None
        return is_listed or not has_han(word)

    corpus = read_corpus(options.gold, format=options.format, encoding=options.encoding)
    scores = evaluation.evaluate(tokenizer.lcut, (s.words for s in corpus), is_known)
    unknown = "-" if scores.unknown_recall is None else f"{scores.unknown_recall:.2f}"
    write(
        f"precision       {scores.precision:6.2f}\n"
        f"recall          {scores.recall:6.2f}\n"
        f"F1              {scores.f1:6.2f}\n"
        f"unknown recall  {unknown:>6}  of {scores.unknown} Han words that the dictionary lacks\n"
        f"crossings       {scores.crossings:6.2f}  per 1000 of {scores.gold} words\n"
    )


def _entity_report(by_type: dict[str, evaluation.Scores]) -> str:
    rows = [*sorted(by_type.items()), ("all", sum(by_type.values(), evaluation.Scores()))]
    return f"{'':10}precision  recall      F1    gold\n" + "".join(
        f"{name:10}{s.precision:9.2f}{s.recall:8.2f}{s.f1:8.2f}{s.gold:8}\n" for name, s in rows
    )


def explain(arguments: list[str]) -> None:
    parser = make_parser("explain", "Show why a text is cut as it is.")
    parser.add_argument("text", metavar="TEXT", help="the text itself, or a file; - for input")
    parser.add_argument("-w", "--word", action="append", default=[], help="add a user word")
    add_tokenizer_options(parser)
    options = parser.parse_args(arguments)
    is_file = options.text == "-" or os.path.isfile(options.text)
    tokenizer = make_tokenizer(options, [options.text] * is_file)
    for word in options.word:
        tokenizer.add_word(word, force=options.force)
    batches = line_batches([options.text], options.encoding) if is_file else [[options.text]]
    for line in chain.from_iterable(batches):
        write(explanation.explain(tokenizer, line) + "\n" * (1 + is_file))


def discover(arguments: list[str]) -> None:
    parser = make_parser("discover", "Propose new words, best first, as a user dictionary.")
    parser.add_argument(
        "files", nargs="*", action=Files, metavar="TEXT", help="default: standard input"
    )
    parser.add_argument("--top", type=positive, default=1000, metavar="N", help="default: 1000")
    parser.add_argument("--min-count", type=positive, default=1, metavar="N", help="default: 1")
    parser.add_argument("-o", "--output", help="default: standard output")
    add_table_options(parser)
    add_tokenizer_options(parser)
    options = parser.parse_intermixed_args(arguments)
    tokenizer = make_tokenizer(options, options.files or ["-"], options.output)
    found = find_new_words(state_of(tokenizer), texts_of(options), options.min_count)[: options.top]
    text = "".join(f"{word} {count} {tag}\n" for word, count, tag in found)
    write_to(options.output, text)
