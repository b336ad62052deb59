"""`seg [FILE ...]`: cut text line by line."""

from __future__ import annotations

import os
import re
import warnings
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, pairwise
from typing import Any

import seg
from seg.cli import COMMANDS
from seg.cli.options import (
    add_tokenizer_options,
    line_batches,
    make_parser,
    make_tokenizer,
    positive,
    write,
)
from seg.cli.rendering import Renderer
from seg.support.threads import count_workers

_MODES = {
    "search": "give search mode's words",
    "terms": "give terms for a search index",
    "compact_terms": "the same, without single characters and pairs",
}
_BARE = {"-d": "--delimiter= ", "--delimiter": "--delimiter= ", "-p": "--pos=_", "--pos": "--pos=_"}


def cut(arguments: list[str]) -> None:
    epilog = f"Other commands, each with its own --help: {', '.join([*COMMANDS, 'run'])}."
    parser = make_parser("", "Cut Chinese text into words, line by line.", epilog=epilog)
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="default: standard input")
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
    add("--drop-stop-words", action="store_true", help="leave out stop words and punctuation")
    add("--stop-words", action="append", default=[], metavar="FILE", help="those, and a file's too")
    add("--jsonl", action="store_true", help="write JSON Lines, with offsets")
    table = parser.add_mutually_exclusive_group().add_argument
    table("--column", metavar="NAME", help="cut this column of a CSV file, and add the result")
    table("--field", metavar="NAME", help="the same for a field of JSON Lines")
    add("--into", metavar="NAME", help="the name of the column or field that is added")
    add("--workers", type=positive, help="threads (default: every core)")
    add("-q", "--quiet", action="store_true", help="no progress bar and no warnings")
    add("-V", "--version", action="version", version=f"seg {seg.__version__}")
    add_tokenizer_options(parser)
    options = parser.parse_intermixed_args(_with_files_apart(arguments))
    if options.pos is not None and options.mode not in ("words", "entities"):
        parser.error("-p tags words, so cannot go with --search or --terms")
    if options.column is not None and (options.jsonl or options.least_sure):
        parser.error("--column writes a CSV file, so cannot go with --jsonl or --least-sure")
    if options.field is not None and options.least_sure:
        parser.error("--least-sure reads plain text, so cannot go with --field")
    if options.quiet:
        warnings.simplefilter("ignore")
    tokenizer = make_tokenizer(options, [*(options.files or ["-"]), *options.stop_words])
    batches = line_batches(options.files, options.encoding, options.quiet)
    if options.least_sure:
        from seg.tools.doubts import least_sure

        clauses = least_sure(tokenizer, chain.from_iterable(batches), options.least_sure)
        write("".join(" ".join(words) + "\n" for words in clauses))
        return
    renderer, workers = Renderer(tokenizer, options), count_workers(options.workers)
    if options.column is None and options.field is None:
        _stream(renderer.lines, batches, workers)
    else:
        from seg.cli.tables import CsvTable, JsonLines

        rows = (JsonLines if options.column is None else CsvTable)(renderer, options)
        _stream(rows.render, rows.batches(), workers)


def _with_files_apart(arguments: list[str]) -> list[str]:
    """A file's name after a bare -d or -p is not the delimiter."""
    return [
        _BARE[argument] if argument in _BARE and _names_a_file(following) else argument
        for argument, following in pairwise([*arguments, ""])
    ]


def _names_a_file(text: str) -> bool:
    exists = os.path.exists(text) and not os.path.isdir(text) and any(map(str.isalnum, text))
    return exists or bool(re.search(r"\w\.[A-Za-z]\w*$", text))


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
