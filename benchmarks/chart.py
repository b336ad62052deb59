"""Draw accuracy against speed for seg and whichever peers are installed."""

from __future__ import annotations

from collections import deque
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean

import jieba
import rjieba
from matplotlib.figure import Figure

import seg
from benchmarks.accuracy import Cut, score_all
from benchmarks.common import best_of, table
from benchmarks.speed import samples

CHART = Path(__file__).parent.parent / "docs" / "accuracy-speed.png"


def _cutters() -> dict[str, Cut]:
    cutters: dict[str, Cut] = {"jieba": jieba.lcut, "rjieba": rjieba.cut}
    if find_spec("thulac"):
        model = import_module("thulac").thulac(seg_only=True)
        cutters["THULAC"] = lambda text: [word for word, _ in model.cut(text)]
    return cutters | {"seg": seg.lcut}


def run(data: Path) -> None:
    cutters = _cutters()
    texts = [text for sizes in samples(data, 40_000).values() for text in sizes["paragraphs"]]

    def cut_all(cut: Cut) -> None:
        deque(map(cut, texts), maxlen=0)

    times = best_of(3, *(partial(cut_all, cut) for cut in cutters.values()))
    rows = []
    for (name, cut), time in zip(cutters.items(), times, strict=True):
        scores = score_all(data, cut)
        f1, crossings = fmean(s.f1 for s in scores), fmean(s.crossings for s in scores)
        rows.append((name, times[0] / time, f1, crossings))
    table("Accuracy against speed", ["", "speed, jieba = 1", "mean F1", "mean crossings"], rows)

    figure = Figure(figsize=(9, 3.4), dpi=110, layout="constrained")
    for place, title in (
        (1, "Mean F1 (higher is better)"),
        (2, "Crossings per 1000 words (lower is better)"),
    ):
        axes = figure.add_subplot(1, 2, place, title=title, xscale="log")
        axes.set_xlabel("speed of one call on one core, jieba = 1")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.margins(0.18)
        axes.grid(alpha=0.25)
        for name, speed, *values in rows:
            point = speed, values[place - 1]
            axes.scatter(*point, color="tab:red" if name == "seg" else "tab:gray", zorder=2)
            axes.annotate(name, point, xytext=(0, 7), textcoords="offset points", ha="center")
    figure.savefig(CHART)
