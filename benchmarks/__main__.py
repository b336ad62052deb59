"""Print the documented figures as Markdown tables. Run nothing else beside it."""

from __future__ import annotations

import warnings
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path

import seg

USUAL = ("accuracy", "jobs", "speed", "resources")

parser = ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("data", type=Path, help="a folder laid out as data/README.md describes")
parser.add_argument(
    "parts", nargs="*", default=USUAL,
    help=f"{', '.join(USUAL)} (the default), chart, training, training.parts; "
    "or one table, such as speed.stages",
)  # fmt: skip
parser.add_argument("--cases", type=Path, help="also score a JSON Lines file of cases")
options = parser.parse_intermixed_args()
warnings.simplefilter("ignore", seg.DictionaryWarning)  # the public word lists have flaws
for part in options.parts:
    module, _, function = part.partition(".")
    getattr(import_module(f"benchmarks.{module}"), function or "run")(options.data)
if options.cases:
    import_module("benchmarks.accuracy").cases(options.cases)
