"""`seg [FILE ...]`: cut text line by line."""

from __future__ import annotations

import heapq
import json
import warnings
from argparse import Namespace
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import accumulate, chain, pairwise
from typing import Any

import seg
from seg.batch import count_workers
from seg.cli import COMMANDS
from seg.cli.options import (
    add_tokenizer_options,
    line_batches,
    make_parser,
    make_tokenizer,
    positive,
    write,
)
from seg.engine.modes import ALL, WORDS
from seg.posseg import POSTokenizer
from seg.tokenizer import Tokenizer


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
    options = parser.parse_intermixed_args(arguments)
    if options.quiet:
        warnings.simplefilter("ignore")
    tokenizer = make_tokenizer(options)
    batches = line_batches(options.files, options.encoding, options.quiet)
    if options.least_sure:
        write(_least_sure(tokenizer, chain.from_iterable(batches), options.least_sure))
    else:
        _stream(partial(_format, tokenizer, options), batches, count_workers(options.workers))


def _stream(format: Callable[[list[str]], str], batches: Iterable[list[str]], workers: int) -> None:
    """Write each batch as soon as it is done, even while reading blocks, as it does on a pipe."""
    pending: deque[Future[None]] = deque()
    with ThreadPoolExecutor(1) as writer, ThreadPoolExecutor(workers) as cutters:
        for lines in batches:
            pending.append(
                writer.submit(lambda f: write(f.result()), cutters.submit(format, lines))
            )
            while pending and (pending[0].done() or len(pending) > 2 * workers):
                pending.popleft().result()
        for written in pending:
            written.result()


def _format(tokenizer: Tokenizer, options: Namespace, lines: list[str]) -> str:
    rows: Iterable[str]
    if options.jsonl:
        records = ({"text": line, "tokens": _tokens(tokenizer, options, line)} for line in lines)
        rows = (json.dumps(record, ensure_ascii=False) for record in records)
    elif options.pos is not None:
        tagged = (POSTokenizer(tokenizer).cut(line, not options.no_hmm) for line in lines)
        rows = (
            options.delimiter.join([pair.word + options.pos + pair.flag for pair in pairs])
            for pairs in tagged
        )
    else:
        words = tokenizer.cut_batch(lines, 1, cut_all=options.cut_all, HMM=not options.no_hmm)
        rows = map(options.delimiter.join, words)
    return "\n".join(rows) + "\n"


def _tokens(tokenizer: Tokenizer, options: Namespace, line: str) -> list[dict[str, Any]]:
    if options.pos is not None:
        pairs = POSTokenizer(tokenizer).lcut(line, not options.no_hmm)
        spans = pairwise(accumulate((len(pair.word) for pair in pairs), initial=0))
        return [
            {"word": pair.word, "start": start, "end": end, "tag": pair.flag}
            for pair, (start, end) in zip(pairs, spans, strict=True)
        ]
    pipeline = tokenizer.pipeline((ALL, False) if options.cut_all else (WORDS, not options.no_hmm))
    rows = pipeline.each(line, rows=True)
    return [{"word": word, "start": start, "end": end} for word, start, end in rows]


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
