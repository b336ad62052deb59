"""The `seg` command."""

from __future__ import annotations

import errno
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from seg.support.extras import MissingExtra

# Each command's module is imported only when it is asked for.
COMMANDS = {
    "evaluate": "inspect",
    "explain": "inspect",
    "discover": "inspect",
    "keywords": "keywords",
    "idf": "keywords",
    "compile": "compile",
    "train": "training",
    "embed": "training",
    "label": "training",
    "teach": "training",
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    if arguments[:1] == ["run"]:  # the program's errors and warnings are its own
        from seg.cli.run import run

        return run(arguments[1:])
    name = arguments.pop(0) if arguments and arguments[0] in COMMANDS else "cut"
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
            getattr(import_module(f"seg.cli.{COMMANDS.get(name, name)}"), name)(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        if _is_closed_pipe(error):
            # The reader has all it wants. Python flushes once more at exit, so give it a sink.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        _say(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return 1
    except (ValueError, MissingExtra) as error:
        _say(str(error))
        return 1
    return 0


def _is_closed_pipe(error: OSError) -> bool:
    on_windows = os.name == "nt" and error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or on_windows


def _say(message: str) -> None:
    print(f"seg: {message}", file=sys.stderr)
