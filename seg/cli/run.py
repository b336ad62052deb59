"""`seg run`: run a program that imports jieba, on seg."""

from __future__ import annotations

import os
import runpy
import sys

from seg.compat.importer import SHIM, install_as_jieba

_USAGE = """usage: seg run SCRIPT [ARGUMENT ...]
       seg run -m MODULE [ARGUMENT ...]

Run a Python program unchanged, with `import jieba` giving seg."""


def run(arguments: list[str]) -> int:
    is_module = arguments[:1] == ["-m"]
    program = arguments[is_module:]
    if not program or program[0].startswith("-"):
        asked = program[:1] in (["-h"], ["--help"])
        print(_USAGE, file=sys.stdout if asked else sys.stderr)
        return 0 if asked else 2
    if not is_module and not os.path.exists(program[0]):
        print(f"seg: {program[0]}: No such file or directory", file=sys.stderr)
        return 2
    # The program sees the arguments and the import path that `python` would give it.
    sys.argv = program
    home = os.getcwd() if is_module else os.path.dirname(os.path.realpath(program[0]))
    sys.path[: not sys.flags.safe_path] = [home]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [SHIM, os.environ.get("PYTHONPATH")]))
    install_as_jieba()
    if is_module:
        runpy.run_module(program[0], run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(program[0], run_name="__main__")
    return 0
