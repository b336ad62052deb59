"""`seg run`: run a program that imports jieba, on seg."""

from __future__ import annotations

import os
import runpy
import sys
from importlib.metadata import entry_points
from typing import Any

from seg.compat.importer import SHIM, install_as_jieba

_USAGE = """usage: seg run [--standard NAME] SCRIPT [ARGUMENT ...]
       seg run [--standard NAME] -m MODULE [ARGUMENT ...]

Run a Python program unchanged, with `import jieba`, `jieba_fast` and `rjieba` giving seg.
SCRIPT is a file, or a command that a package has installed. NAME is jieba by default."""


def run(arguments: list[str]) -> Any:
    standard = None
    if arguments and arguments[0].startswith("--standard"):
        _, standard, *arguments = [*arguments[0].split("=", 1), *arguments[1:], ""]
        arguments = arguments[:-1]
    is_module = arguments[:1] == ["-m"]
    program = arguments[is_module:]
    if not program or program[0].startswith("-"):
        asked = program[:1] in (["-h"], ["--help"])
        print(_USAGE, file=sys.stdout if asked else sys.stderr)
        return 0 if asked else 2
    is_file = is_module or os.path.isfile(program[0])
    commands = [] if is_file else list(entry_points(group="console_scripts", name=program[0]))
    try:
        if not (is_module or commands or os.path.exists(program[0])):
            raise ValueError(
                f"{program[0]}: neither a file nor a command of this Python's packages"
            )
        install_as_jieba(standard)
    except ValueError as error:
        print(f"seg: {error}", file=sys.stderr)
        return 2
    # The program sees the arguments and the import path that `python` would give it.
    sys.argv = program
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [SHIM, os.environ.get("PYTHONPATH")]))
    if commands:
        return commands[0].load()()
    home = os.getcwd() if is_module else os.path.dirname(os.path.realpath(program[0]))
    sys.path[1 : 1 + (not sys.flags.safe_path)] = [home]  # the shim comes first
    if is_module:
        runpy.run_module(program[0], run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(program[0], run_name="__main__")
    return 0
