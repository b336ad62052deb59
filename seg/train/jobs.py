"""What every training command does before it trains, and after."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import torch

from seg.formats.corpus import corpus_files
from seg.support.files import StrPath
from seg.support.outputs import check_outputs, replacing
from seg.train.loop import Epoch
from seg.train.validation import Report


class WorseModel(ValueError):
    """Adapting did harm, so nothing was written."""

    __module__ = "seg.train"


def check_device(device: str) -> None:
    try:
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(f"cannot use device {device!r}: {str(error).splitlines()[0]}") from None


@dataclass
class Job:
    output: StrPath
    dropout: float | None
    epochs: int | None
    learning_rate: float | None
    device: str
    seed: int
    resume: bool
    plot: StrPath | None
    progress: bool

    @property
    def checkpoint(self) -> Path | None:
        """A pipe or a device has no place beside it for one."""
        is_file = os.path.isfile(self.output) or not os.path.exists(self.output)
        return Path(f"{os.fspath(self.output)}.checkpoint") if is_file else None

    def check(
        self, corpus: StrPath | Sequence[StrPath], dev: StrPath | None, others: Iterable[Any]
    ) -> list[StrPath]:
        """Refuse now what would fail later. Return the corpus's paths."""
        rates = self.epochs or 1, self.learning_rate or 1
        if not 0 <= (self.dropout or 0) < 1 or self.seed < 0 or min(rates) <= 0:
            raise ValueError(
                "dropout must be from 0 to below 1; seed, epochs and rate not negative"
            )
        check_device(self.device)
        if not (paths := [corpus] if isinstance(corpus, str | os.PathLike) else list(corpus)):
            raise ValueError("no corpus was given")
        files = chain.from_iterable(map(corpus_files, filter(None, [*paths, dev])))
        check_outputs([self.output, self.checkpoint, self.plot], [*files, *others])
        if self.plot and Path(self.plot).suffix.lower() not in (".png", ".svg", ".pdf", ".jpg"):
            raise ValueError(f"{self.plot}: a plot's name must end in .png, .svg, .pdf or .jpg")
        return paths

    def finish(self, model: Any, report: Report, history: list[Epoch], allow_worse: bool) -> None:
        if report.is_worse and not allow_worse:
            raise WorseModel(
                f"{self.output} was not written, since adapting made it worse. {report}. Correct "
                "more sentences, or pass --allow-worse (allow_worse=True)"
            )
        if report.sentences:
            model.provenance["development_f1"] = round(report.f1, 2)
        model.save(self.output)
        if self.checkpoint:
            self.checkpoint.unlink(missing_ok=True)
        if self.plot:
            _plot(history, Path(self.plot))
        if self.progress:
            print(f"wrote {self.output}: {report}", file=sys.stderr)


def _plot(history: list[Epoch], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3), layout="constrained")
    columns = zip(("training loss", "development F1"), zip(*history, strict=True), strict=True)
    for place, (title, values) in enumerate(columns, 1):
        axes = figure.add_subplot(1, 2, place, title=title, xlabel="epoch")
        axes.plot(range(1, len(values) + 1), values, marker="o")
        axes.locator_params(axis="x", integer=True)
    with replacing(path) as partial:
        figure.savefig(partial, format=path.suffix[1:].lower())
