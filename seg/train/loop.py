"""The training loop: it keeps the best epoch, and resumes from the last one."""

from __future__ import annotations

import copy
import math
import pickle
import sys
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from tqdm import tqdm

from seg.files import InputError, replacing
from seg.train.examples import UNLABELLED, Examples
from seg.train.network import Network, steps_of


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_steps: int
    learning_rate: float = 6e-3
    embedding_share: float = 1.0  # of the learning rate
    weight_decay: float = 0.01
    hidden_matches: float = 0.1  # the share of dictionary matches that training does not see
    unknown_bigrams: float = 0.1
    seed: int = 0


class Epoch(NamedTuple):
    loss: float  # for each step
    f1: float  # on the development text, in percent; the mean over standards


def fit(
    network: Network,
    examples: Examples,
    development: Examples,
    schedule: Schedule,
    checkpoint: Path,
    *,
    resume: bool = False,
    progress: bool = True,
) -> list[Epoch]:
    """Train in place. The caller removes the checkpoint once the model is safely saved."""
    groups = [
        {"params": [*network.lstm.parameters(), *network.heads.parameters()], "share": 1.0},
        {
            "params": [network.characters.weight, network.bigrams.weight],
            "share": schedule.embedding_share,
        },
    ]
    optimizer = torch.optim.AdamW(groups, weight_decay=schedule.weight_decay, fused=True)
    run = repr((schedule, network.shape, network.dropout, _fingerprint(examples)))
    history: list[Epoch] = []
    best = copy.deepcopy(network.state_dict())
    if resume and checkpoint.exists():
        saved = _load_checkpoint(checkpoint, run)
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
        history, best = [Epoch(*epoch) for epoch in saved["history"]], saved["best"]
    development.draw_features()

    for epoch in range(len(history), schedule.epochs):
        label = f"epoch {epoch + 1}/{schedule.epochs}"
        loss = _run_epoch(network, optimizer, examples, schedule, epoch, label if progress else "")
        scores = score(network, development)
        history.append(Epoch(loss, sum(scores.values()) / len(scores)))
        if history[-1].f1 >= max(f1 for _, f1 in history):
            best = copy.deepcopy(network.state_dict())
        if progress:
            report = ", ".join(f"{standard} {f1:.2f}" for standard, f1 in scores.items())
            print(f"{label}: loss {loss:.4f}, development F1: {report}", file=sys.stderr)
        state = {"run": run, "network": network.state_dict(), "optimizer": optimizer.state_dict()}
        with replacing(checkpoint) as partial:
            torch.save(state | {"history": [*map(tuple, history)], "best": best}, partial)
    network.load_state_dict(best)
    return history


def _fingerprint(examples: Examples) -> int:
    return zlib.crc32(examples.tags.data, zlib.crc32(examples.ids.data))


def _load_checkpoint(path: Path, run: str) -> dict[str, Any]:
    try:
        saved: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
        same_run = saved["run"] == run
    except (pickle.UnpicklingError, RuntimeError, EOFError, OSError, LookupError, TypeError):
        raise InputError(f"{path}: not a checkpoint; start again without resuming") from None
    if not same_run:
        raise InputError(f"{path}: made with another corpus or other options; cannot resume it")
    return saved


def _run_epoch(
    network: Network, optimizer: Any, examples: Examples, schedule: Schedule, epoch: int, label: str
) -> float:
    # Seeded by epoch, so that a resumed run is the run that was interrupted.
    random = np.random.default_rng([schedule.seed, epoch])
    torch.manual_seed(int(random.integers(2**62)))
    examples.draw_features(random, schedule.hidden_matches)
    batches = examples.batches(schedule.batch_steps, random)
    network.train()
    total = count = 0.0
    bar = tqdm(batches, label, leave=False, unit="batch", disable=None if label else True)
    for index, clauses in enumerate(bar):
        done = (epoch + (index + 0.5) / len(batches)) / schedule.epochs
        for group in optimizer.param_groups:
            group["lr"] = schedule.learning_rate * group["share"] * min(done * 20, 1 - done)
        steps = steps_of(clauses)
        states = network(examples, steps, schedule.unknown_bigrams)
        tags = torch.from_numpy(examples.tags[steps]).to(states.device)
        loss = states.new_zeros(())
        for column, head in enumerate(network.heads):
            labelled = torch.nonzero(tags[0, :, column] != UNLABELLED)[:, 0]
            if len(labelled):
                chosen = states.index_select(1, labelled)
                loss = loss + head.loss(chosen, tags[:, labelled, column].long())  # type: ignore[operator]
                count += len(labelled) * len(steps)
        optimizer.zero_grad()
        (loss / schedule.batch_steps).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        total += loss.item()
    if not math.isfinite(total):
        raise ValueError("training diverged; lower the learning rate")
    return total / count


@torch.no_grad()
def predict(network: Network, examples: Examples) -> np.ndarray:
    """Return (steps, standards) tags, UNLABELLED wherever the examples have none."""
    network.eval()
    tags = np.full_like(examples.tags, UNLABELLED)
    for clauses in examples.batches(20_000):
        steps = steps_of(clauses)
        states = network(examples, steps)
        for column, head in enumerate(network.heads):
            labelled = np.flatnonzero(examples.tags[steps[0], column] != UNLABELLED)
            if len(labelled):
                tags[steps[:, labelled], column] = head.decode(states[:, labelled])  # type: ignore[operator]
    return tags


def score(network: Network, examples: Examples) -> dict[str, float]:
    """Return each standard's F1 on the words inside clauses; clause marks are always right."""
    scores = {}
    predicted = predict(network, examples)
    for standard, guess, gold in zip(network.standards, predicted.T, examples.tags.T, strict=True):
        if (known := guess != UNLABELLED).any():
            ends = [np.flatnonzero(tags[known] >= 2) + 1 for tags in (guess, gold)]
            guessed, wanted = (end << 32 | np.diff(end, prepend=0) for end in ends)
            right = len(np.intersect1d(guessed, wanted, assume_unique=True))
            scores[standard] = 200 * right / (len(guessed) + len(wanted))
    return scores
