"""`seg [FILE ...]`: cut text line by line."""

from __future__ import annotations

import heapq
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
from seg.tokenizer import Tokenizer

_BARE = {"-d": "--delimiter= ", "--delimiter": "--delimiter= ", "-p": "--pos=_", "--pos": "--pos=_"}


def cut(arguments: list[str]) -> None:
    epilog = f"Other commands, each with its own --help: {', '.join([*COMMANDS, 'run'])}."
    parser = make_parser("", "Cut Chinese text into words, line by line.", epilog=epilog)
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="default: standard input")
    add("-d", "--delimiter", nargs="?", default=" / ", const=" ", metavar="DELIM",
        help="between words (default: ' / '; alone: a space)")  # fmt: skip
    add("-p", "--pos", nargs="?", const="_", metavar="DELIM", help="add tags, after DELIM or '_'")
    add("-a", "--cut-all", action="store_true", help="give every dictionary word")
    add("-n", "--no-hmm", action="store_true", help="use the dictionary alone")
    add("--jsonl", action="store_true", help="write JSON Lines, with offsets")
    add("--least-sure", type=positive, metavar="N", help="list the N least sure lines, to correct")
    add("--workers", type=positive, help="threads (default: every core)")
    add("-q", "--quiet", action="store_true", help="no progress bar and no warnings")
    add("-V", "--version", action="version", version=f"seg {seg.__version__}")
    add_tokenizer_options(parser)
    options = parser.parse_intermixed_args(_with_files_apart(arguments))
    if options.quiet:
        warnings.simplefilter("ignore")
    tokenizer = make_tokenizer(options, options.files or ["-"])
    batches = line_batches(options.files, options.encoding, options.quiet)
    if options.least_sure:
        write(_least_sure(tokenizer, chain.from_iterable(batches), options.least_sure))
    else:
        _stream(Renderer(tokenizer, options).batch, batches, count_workers(options.workers))


def _with_files_apart(arguments: list[str]) -> list[str]:
    """A file's name after a bare -d or -p is not the delimiter."""
    return [
        _BARE[argument] if argument in _BARE and _names_a_file(following) else argument
        for argument, following in pairwise([*arguments, ""])
    ]


def _names_a_file(text: str) -> bool:
    exists = os.path.exists(text) and not os.path.isdir(text) and any(map(str.isalnum, text))
    return exists or bool(re.search(r"\w\.[A-Za-z]\w*$", text))


def _stream(
    render: Callable[[list[Any]], Iterable[str]], batches: Iterable[list[Any]], workers: int
) -> None:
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


def _least_sure(tokenizer: Tokenizer, lines: Iterable[str], count: int) -> str:
    """The lines whose worst word is least probable, each once, in the format that trains."""
    kept: list[tuple[float, str]] = []  # a heap with the surest on top
    listed = set()
    for line in lines:
        scored = [(p, word) for word, p in tokenizer.cut_with_confidence(line) if word.strip()]
        text = " ".join(word for _, word in scored)
        if scored and text not in listed:
            listed.add(text)
            heapq.heappush(kept, (-min(scored)[0], text))
            if len(kept) > count:
                listed.remove(heapq.heappop(kept)[1])
    return "".join(f"{text}\n" for _, text in sorted(kept, reverse=True))
