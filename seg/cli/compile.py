"""`seg compile`: compile every kernel ahead of time."""

from __future__ import annotations

from argparse import ArgumentParser

from seg.native.target import kinds
from seg.runtime.ahead import compile_ahead


def compile(arguments: list[str]) -> None:
    description = "Compile now, so that a container or a read-only install never has to."
    parser = ArgumentParser("seg compile", description=description)
    parser.add_argument(
        "--cpu", action="append", default=[], choices=[*kinds(), "all"],
        help="a kind of CPU to compile for; repeatable (default: this one)",
    )  # fmt: skip
    parser.add_argument("--into-package", action="store_true", help="and not into the user's cache")
    options = parser.parse_args(arguments)
    print(compile_ahead(options.cpu, into_package=options.into_package))
