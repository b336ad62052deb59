"""`seg [FILE ...]`: cut text line by line."""

from __future__ import annotations

import os
import re
import warnings
from argparse import Namespace
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import seg
from seg.cli import COMMANDS
from seg.cli.options import (
    Files,
    add_tokenizer_options,
    line_batches,
    make_parser,
    make_tokenizer,
    positive,
    rereadable,
    write,
)
from seg.cli.rendering import Renderer
from seg.cli.tables import add_table_options, table_of, texts_of
from seg.support.threads import count_workers
from seg.tokenizer import Tokenizer

_MODES = {
    "search": "give search mode's words",
    "terms": "give terms for a search index",
    "compact_terms": "the same, without single characters and pairs",
    "entities": "give the people, places and organisations",
}
_BARE = {"-d": "--delimiter= ", "--delimiter": "--delimiter= ", "-p": "--pos=_", "--pos": "--pos=_"}


def cut(arguments: list[str]) -> None:
    epilog = f"Other commands, each with its own --help: {', '.join([*COMMANDS, 'run'])}."
    parser = make_parser("", "Cut Chinese text into words, line by line.", epilog=epilog)
    add = parser.add_argument
    add("files", nargs="*", action=Files, metavar="FILE", help="default: standard input")
    add("-d", "--delimiter", nargs="?", default=" / ", const=" ", metavar="DELIM",
        help="between words (default: ' / '; alone: a space)")  # fmt: skip
    add("-p", "--pos", nargs="?", const="_", metavar="DELIM", help="add tags, after DELIM or '_'")
    add("-n", "--no-hmm", action="store_true", help="use the dictionary alone")
    one_of = parser.add_mutually_exclusive_group().add_argument
    one_of("-a", "--cut-all", action="store_true", help="give every dictionary word")
    for mode, does in _MODES.items():
        one_of(
            f"--{mode.replace('_', '-')}", dest="mode", action="store_const", const=mode, help=does
        )
    one_of(
        "--least-sure", type=positive, metavar="N", help="list N clauses to correct and train on"
    )
    parser.set_defaults(mode="words")
    add("--learn", action="store_true", help="first adopt the names and terms that recur")
    add("--drop-stop-words", action="store_true", help="leave out stop words and punctuation")
    add("--stop-words", action=Files, default=[], metavar="FILE", help="those, and a file's too")
    add("--jsonl", action="store_true", help="write JSON Lines, with offsets")
    add_table_options(parser)
    add("--into", metavar="NAME", help="the name of the column or field that is added")
    add("--workers", type=positive, help="threads (default: every core)")
    add("-q", "--quiet", action="store_true", help="no progress bar and no warnings")
    add("-V", "--version", action="version", version=f"seg {seg.__version__}")
    add_tokenizer_options(parser)
    options = parser.parse_intermixed_args(_with_files_apart(arguments))
    if options.pos is not None and options.mode not in ("words", "entities"):
        parser.error("-p tags words, so cannot go with --search or --terms")
    if options.column is not None and options.jsonl:
        parser.error("--column writes a CSV file, so cannot go with --jsonl")
    if options.mode == "entities" and options.no_hmm:
        parser.error("--entities needs the network, so cannot go with -n")
    if options.quiet:
        warnings.simplefilter("ignore")
    tokenizer = make_tokenizer(options, [*(options.files or ["-"]), *options.stop_words])
    if not options.learn:
        _write_results(tokenizer, options)
        return
    with rereadable(options.files) as options.files:
        tokenizer.learn(texts_of(options))
        _write_results(tokenizer, options)


def _new_name(options: Namespace) -> str:
    usual = "tags" if options.pos is not None and options.mode == "words" else options.mode
    return options.into or {"search": "words", "compact_terms": "terms"}.get(usual, usual)


def _write_results(tokenizer: Tokenizer, options: Namespace) -> None:
    if options.least_sure:
        from seg.tools.doubts import least_sure

        clauses = least_sure(tokenizer, texts_of(options), options.least_sure)
        write("".join(" ".join(words) + "\n" for words in clauses))
        return
    renderer, workers = Renderer(tokenizer, options), count_workers(options.workers)
    if table := table_of(options, _new_name(options)):
        _stream(
            lambda rows: table.written(rows, renderer.each(table.texts(rows))),
            table.batches(),
            workers,
        )
    else:
        _stream(
            renderer.lines, line_batches(options.files, options.encoding, options.quiet), workers
        )


def _with_files_apart(arguments: list[str]) -> list[str]:
    """A file's name after a bare -d or -p is not the delimiter."""
    return [
        _BARE[argument] if argument in _BARE and _names_a_file(following) else argument
        for argument, following in pairwise([*arguments, ""])
    ]


def _names_a_file(text: str) -> bool:
    exists = os.path.exists(text) and not os.path.isdir(text) and any(map(str.isalnum, text))
    return exists or bool(re.search(r"[\w*?]\.[A-Za-z]\w*$", text))


def _stream(render: Callable[[Any], Iterable[str]], batches: Iterable[Any], workers: int) -> None:
    """Write each batch as soon as it is done, even while reading blocks, as it does on a pipe."""

    def write_out(rendered: Future[Iterable[str]]) -> None:
        for text in rendered.result():
            write(text)

    pending: deque[Future[None]] = deque()
    with ThreadPoolExecutor(1) as writer, ThreadPoolExecutor(workers) as cutters:
        for lines in batches:
            pending.append(writer.submit(write_out, cutters.submit(render, lines)))
            while pending and (pending[0].done() or len(pending) > 2 * workers):
                pending.popleft().result()
        for written in pending:
            written.result()
