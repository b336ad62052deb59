"""The data, and the printing, that the benchmarks share."""

from __future__ import annotations

import logging
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import jieba

from seg.formats.corpus import read_corpus

jieba.setLogLevel(logging.ERROR)

TEST_SETS = {
    "PKU": "pku/test.txt",
    "MSR": "msr/test.txt",
    "CityU": "cityu/test.txt",
    "UD": "ud_gsdsimp/test.txt",
    "novel DL": "novels/dl-test.txt",
    "novel FR": "novels/fr-test.txt",
    "patent": "patent/test.txt",
}
MORE_SETS = {"Cantonese": "hkcancor/test.txt", "medical": "medical_forum/test.txt"}
OUT_OF_DOMAIN = ("novel DL", "novel FR", "patent")


def gold(data: Path, *names: str) -> list[list[str]]:
    paths = (data / "gold" / (TEST_SETS | MORE_SETS)[name] for name in names)
    return [s.words for path in paths for s in read_corpus(path, format="words", check=False)]


def load_lac() -> Any:
    """LAC 2.1.2 imports a module that PaddlePaddle 2.6 has renamed."""
    paddle: Any = import_module("paddle")
    sys.modules["paddle.fluid"] = paddle.fluid = paddle.base
    sys.modules["paddle.fluid.core"] = paddle.base.core
    return import_module("LAC").LAC(mode="lac")


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def seconds(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best_of(rounds: int, *works: Callable[[], Any]) -> list[float]:
    """Time the works in turn, so that a busy moment slows them alike; keep each one's best."""
    times = [[seconds(work) for work in works] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


# VmHWM starts afresh at exec; ru_maxrss would include the parent's memory.
_REPORT_PEAK = """import atexit, sys
atexit.register(lambda: print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0], file=sys.stderr))
"""  # noqa: E501


def process(code: str, **options: Any) -> tuple[float, float, str]:
    """Run code in a new process (Linux); return its seconds, its peak MB and its output."""
    options.setdefault("stdout", subprocess.PIPE)
    # An installed package has its bytecode, so a checkout must be allowed to keep its own.
    options["env"] = options.get("env", os.environ) | {"PYTHONDONTWRITEBYTECODE": ""}
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", _REPORT_PEAK + code], stderr=subprocess.PIPE, text=True, **options
    )
    elapsed = time.perf_counter() - start
    if done.returncode:
        raise RuntimeError(done.stderr)
    return elapsed, int(done.stderr.split()[-1]) * 1024 / 1e6, done.stdout
