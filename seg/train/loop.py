"""The training loop: it keeps the best epoch, and resumes from the last one."""

from __future__ import annotations

import copy
import math
import sys
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from tqdm import tqdm

from seg.model.labels import POSITIONS, B, E, S
from seg.support.errors import InputError
from seg.train.checkpoints import load_state, save_state
from seg.train.examples import UNLABELLED, Examples
from seg.train.network import Network, rows_in


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_rows: int
    learning_rate: float = 6e-3
    weight_decay: float = 0.01
    # The share of each embedding's ids that training reads as unknown.
    unknown: Mapping[str, float] = field(
        default_factory=lambda: {"character": 0.005, "bigram": 0.1}
    )
    seed: int = 0


class Epoch(NamedTuple):
    loss: float  # for each row
    f1: float  # on the development text, in percent; the mean over heads


def fit(
    network: Network,
    examples: Examples,
    development: Examples | None,
    schedule: Schedule,
    checkpoint: Path | None = None,
    *,
    resume: bool = False,
    progress: bool = True,
) -> list[Epoch]:
    """Train in place. Without development text, the last epoch is kept and F1 is not a number.

    The caller removes the checkpoint once the model is safely saved.
    """
    optimizer = torch.optim.AdamW(
        network.parameters(), weight_decay=schedule.weight_decay, fused=True
    )
    run = repr((schedule, network.architecture, network.dropout, _fingerprint(examples)))
    history: list[Epoch] = []
    best = copy.deepcopy(network.state_dict())
    if resume and checkpoint and checkpoint.exists():
        saved = load_state(checkpoint, {"run"}, "not a checkpoint; start again without resuming")
        if saved["run"] != run:
            raise InputError(f"{checkpoint}: made with another corpus or other options")
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
        history, best = [Epoch(*epoch) for epoch in saved["history"]], saved["best"]
    if development:
        development.draw()

    for epoch in range(len(history), schedule.epochs):
        label = f"epoch {epoch + 1}/{schedule.epochs}"
        loss = _run_epoch(network, optimizer, examples, schedule, epoch, label if progress else "")
        scores = score(network, development) if development else {}
        history.append(Epoch(loss, sum(scores.values()) / len(scores) if scores else math.nan))
        if not any(f1 > history[-1].f1 for _, f1 in history):
            best = copy.deepcopy(network.state_dict())
        if progress:
            report = "".join(f", development F1 ({name}) {f1:.2f}" for name, f1 in scores.items())
            print(f"{label}: loss {loss:.4f}{report}", file=sys.stderr)
        if checkpoint:
            state = {"run": run, "network": network.state_dict(), "history": [*map(tuple, history)]}
            save_state(state | {"optimizer": optimizer.state_dict(), "best": best}, checkpoint)
    network.load_state_dict(best)
    return history


def _fingerprint(examples: Examples) -> int:
    return zlib.crc32(examples.labels.data, zlib.crc32(examples.ids[0].data))


def _labelled(examples: Examples, rows: np.ndarray) -> list[np.ndarray]:
    """For each head, the sequences of a batch that have labels for it."""
    return [np.flatnonzero(known) for known in (examples.labels[rows] != UNLABELLED).any(0).T]


def _run_epoch(
    network: Network, optimizer: Any, examples: Examples, schedule: Schedule, epoch: int, label: str
) -> float:
    # Seeded by epoch, so that a resumed run is the run that was interrupted.
    random = np.random.default_rng([schedule.seed, epoch])
    torch.manual_seed(int(random.integers(2**62)))
    examples.draw(random)
    batches = examples.batches(schedule.batch_rows, random)
    network.train()
    total = count = 0.0
    bar = tqdm(batches, label, leave=False, unit="batch", disable=None if label else True)
    for index, sequences in enumerate(bar):
        done = (epoch + (index + 0.5) / len(batches)) / schedule.epochs
        for group in optimizer.param_groups:
            group["lr"] = schedule.learning_rate * min(done * 20, 1 - done)
        rows = rows_in(sequences)
        states = network(examples, rows, schedule.unknown)
        labels = torch.from_numpy(examples.labels[rows]).to(states.device).long()
        losses = []
        for column, chosen in enumerate(_labelled(examples, rows)):
            if len(chosen):
                some = states.index_select(1, torch.from_numpy(chosen).to(states.device))
                losses.append(
                    network.heads[column].loss(some, labels[:, chosen, column], UNLABELLED)
                )
                count += len(chosen) * len(rows)
        if losses:
            loss = torch.stack(losses).sum()
            optimizer.zero_grad()
            (loss / schedule.batch_rows).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            total += loss.item()
    if not math.isfinite(total):
        raise ValueError("training diverged; lower the learning rate")
    return total / max(count, 1)


@torch.no_grad()
def predict(network: Network, examples: Examples) -> np.ndarray:
    """Return (rows, heads) labels, UNLABELLED outside the sequences that have some."""
    network.eval()
    labels = np.full_like(examples.labels, UNLABELLED)
    for rows in map(rows_in, examples.batches(20_000)):
        states = network(examples, rows)
        for column, chosen in enumerate(_labelled(examples, rows)):
            if len(chosen):
                labels[rows[:, chosen], column] = network.heads[column].decode(states[:, chosen])
    return labels


def score(network: Network, examples: Examples) -> dict[str, float]:
    """Return each head's F1, on spans or else on rows. The rows between sequences do not count."""
    scores = {}
    columns = zip(predict(network, examples).T, examples.labels.T, strict=True)
    for name, head, (guess, gold) in zip(network.names, network.heads, columns, strict=True):
        if not (known := (guess != UNLABELLED) & (gold != UNLABELLED)).any():
            continue
        if not head.is_chain:
            scores[name] = 100 * float((guess[known] == gold[known]).mean())
            continue
        guessed, wanted = (_spans(row[known], head.scores.out_features) for row in (guess, gold))
        right = len(np.intersect1d(guessed, wanted, assume_unique=True))
        scores[name] = 200 * right / max(len(guessed) + len(wanted), 1)
    return scores


def _spans(labels: np.ndarray, count: int) -> np.ndarray:
    """Return each span's start, end and type as one number."""
    types, positions = np.divmod(labels, POSITIONS)
    typed = types < count // POSITIONS
    starts = np.flatnonzero(typed & np.isin(positions, (B, S)))
    ends = np.flatnonzero(typed & (positions >= E))
    spans: np.ndarray = starts << 32 | (ends - starts) << 4 | types[ends]
    return spans
