"""Options, input and output that the commands share."""

from __future__ import annotations

import codecs
import glob
import io
import os
import re
import sys
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, BinaryIO

from seg.support.files import undecodable
from seg.support.outputs import STANDARD_INPUT, STANDARD_OUTPUT, Place, check_outputs, write_text
from seg.tokenizer import Tokenizer

_AFTER_LINE = re.compile(r"(?<=\n)|(?<=\r)(?!\n)")
_COPIED_FROM: dict[str, str] = {}  # so that messages name what the user did
_READ_SIZE = 1 << 17
_PROGRESS_AFTER = 5_000_000  # bytes


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def known_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ArgumentTypeError(f"unknown encoding {name!r}") from None
    return codecs.lookup(name).name


class Files(Action):
    """Collects file names. Windows' shells leave it to the program to expand *.txt."""

    def __call__(self, parser: Any, options: Namespace, names: Any, flag: Any = None) -> None:
        found = list(getattr(options, self.dest, None) or ())
        for name in [names] if isinstance(names, str) else names:
            pattern = name.replace("[", "[[]")  # there, brackets are plain characters
            found += (os.name == "nt" and sorted(glob.glob(pattern))) or [name]
        setattr(options, self.dest, found)


def make_parser(command: str, description: str, **details: Any) -> ArgumentParser:
    parser = ArgumentParser(f"seg {command}".strip(), description=description, **details)
    parser.add_argument(
        "--encoding", default="utf-8", type=known_encoding, help="of the text (default: utf-8)"
    )
    return parser


def add_tokenizer_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-D", "--dict", help="replace the main dictionary")
    add("-u", "--user-dict", action=Files, default=[], help="add a user dictionary; repeatable")
    add("--dict-encoding", default="utf-8", type=known_encoding, help="default: utf-8")
    add("--force", action="store_true", help="let user words overrule the network")
    add("--standard", default="default", help="default, jieba, pku or ud")
    add("--model", help="a model made by seg train")
    add("--entity-model", help="a model made by seg train --entities")
    add("--pattern", action="append", default=[], metavar="REGEX", help="keep its matches whole")
    add("--keep-urls", action="store_true", help="keep URLs and e-mail addresses whole")


def make_tokenizer(options: Namespace, inputs: Sequence[Place], output: Place = None) -> Tokenizer:
    """First make sure that the output, or else standard output, is none of the files read."""
    read = [STANDARD_INPUT if name == "-" else name for name in inputs]
    read += [*options.user_dict, options.dict, options.model, options.entity_model]
    check_outputs([output or STANDARD_OUTPUT], read)
    tokenizer = Tokenizer(
        standard=options.standard,
        model=options.model,
        keep_urls=options.keep_urls,
        entity_model=options.entity_model,
    )
    if options.dict:
        tokenizer.set_dictionary(options.dict, encoding=options.dict_encoding)
    for path in options.user_dict:
        tokenizer.load_userdict(path, force=options.force, encoding=options.dict_encoding)
    for pattern in options.pattern:
        tokenizer.add_pattern(pattern)
    return tokenizer


def write(text: str) -> None:
    """Output is UTF-8 whatever the locale."""
    sys.stdout.buffer.write(text.encode(errors="backslashreplace"))
    sys.stdout.buffer.flush()


def write_to(path: str | None, text: str) -> None:
    write_text(path, text) if path else write(text)


def shown_name(path: str) -> str:
    return "standard input" if path == "-" else _COPIED_FROM.get(path, path)


def line_batches(
    paths: Sequence[str], encoding: str, quiet: bool = False, verbatim: bool = False
) -> Iterator[list[str]]:
    """Yield the lines of files, or of standard input, as soon as they can be read.

    `verbatim` keeps their endings, and a byte order mark.
    """
    sizes = [os.stat(path).st_size for path in paths if path != "-"]  # fails before any output
    with _progress(0 if quiet else sum(sizes)) as advance:
        for path in paths or ["-"]:
            with _opened(path) as file:
                yield from _batches(file, shown_name(path), encoding, advance, verbatim)


@contextmanager
def rereadable(paths: Sequence[str]) -> Iterator[list[str]]:
    """Yield the paths, with a temporary copy in place of each pipe."""
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        names = list(paths or ["-"])
        for place, path in enumerate(names):
            if path == "-" or not os.path.isfile(path):
                names[place] = os.path.join(folder, str(place))
                _COPIED_FROM[names[place]] = shown_name(path)
                with _opened(path) as source, open(names[place], "wb") as copy:
                    shutil.copyfileobj(source, copy)
        yield names


def _opened(path: str) -> AbstractContextManager[BinaryIO]:
    return nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb")


def _batches(
    file: Any, name: str, encoding: str, advance: Callable[[int], object], verbatim: bool
) -> Iterator[list[str]]:
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), not verbatim)
    unfinished: list[str] = []
    number = 1
    while True:
        data = file.read1(_READ_SIZE)
        advance(len(data))
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeDecodeError as error:
            raise undecodable(name, error, number) from None
        *lines, rest = _AFTER_LINE.split(text) if verbatim else text.split("\n")
        if not data and (rest or (any(unfinished) and not lines)):
            lines.append(rest)
        if lines:
            lines[0], unfinished = "".join([*unfinished, lines[0]]), []
            if number == 1 and not verbatim:
                lines[0] = lines[0].removeprefix("\ufeff")
            number += len(lines)
            yield lines
        unfinished.append(rest)
        if not data:
            return


@contextmanager
def _progress(size: int) -> Iterator[Callable[[int], object]]:
    # A bar would garble words that go to the same terminal.
    if size < _PROGRESS_AFTER or not sys.stderr.isatty() or sys.stdout.isatty():
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(total=size, unit="B", unit_scale=True) as bar:
        yield bar.update
