"""Fit the first pass: logistic regression on the gaps that the network would decide."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import nn

from seg.formats.container import Arrays
from seg.lexicon.features import FEATURE_ONE
from seg.model.first_pass import (
    BIGRAM_PLACES,
    CHARACTER_PLACES,
    FEATURE_SHIFT,
    SCORE_ONE,
    bigram_row,
)
from seg.model.labels import B, S
from seg.model.stored import Model
from seg.tools.evaluate import Scores
from seg.train.examples import UNLABELLED, Clauses
from seg.workspace.piece import FEATURES

_THRESHOLDS = (2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8)
_FEATURE_UNIT = FEATURE_ONE // 2
_SCALES = {
    "characters": SCORE_ONE,
    "bigrams": SCORE_ONE,
    "features": (SCORE_ONE << FEATURE_SHIFT) / _FEATURE_UNIT,
    "bias": SCORE_ONE,
}


def fit_first_pass(
    examples: Clauses,
    column: int,
    characters: int,
    bigram_rows: int,
    *,
    start: Arrays | None = None,
    epochs: int = 3,
    rate: float = 0.02,
    seed: int = 0,
) -> Arrays:
    """Learn one column of the labels. Return arrays by their last names, as `start` has them."""
    shapes = [(characters, CHARACTER_PLACES), (bigram_rows, BIGRAM_PLACES), (2 * FEATURES,), (1,)]
    weights = {name: torch.zeros(shape) for name, shape in zip(_SCALES, shapes, strict=True)}
    for name, array in (start or {}).items():
        weights[name][: len(array)] = torch.tensor(array) / _SCALES[name]
    parameters = [weight.requires_grad_() for weight in weights.values()]
    optimizer = torch.optim.AdamW(parameters, weight_decay=0 if start else 0.03, fused=True)
    random, ids = np.random.default_rng(seed), examples.character_ids

    def looked_up(name: str, rows: np.ndarray) -> torch.Tensor:
        places = torch.from_numpy(rows * rows.shape[1] + np.arange(rows.shape[1]))
        return weights[name].view(-1).index_select(0, places.flatten()).view(rows.shape).sum(1)

    for epoch in range(epochs):
        examples.draw(random)
        gaps = examples.open_gaps()
        gaps = random.permutation(gaps[examples.labels[gaps, column] != UNLABELLED])
        batches = np.array_split(gaps, max(len(gaps) // 8000, min(len(gaps), 100), 1))
        for index, batch in enumerate(batches):
            done = (epoch + (index + 0.5) / len(batches)) / epochs
            optimizer.param_groups[0]["lr"] = rate * min(done * 20, 1 - done)
            near = ids[batch[:, None] + np.arange(-2, 2)].astype(np.int64)
            features = np.hstack([examples.features[batch - 1], examples.features[batch]])
            scores = (
                looked_up("characters", near)
                + looked_up("bigrams", bigram_row(near[:, :-1], near[:, 1:], bigram_rows))
                + torch.from_numpy(features) / _FEATURE_UNIT @ weights["features"]
                + weights["bias"]
            )
            is_cut = torch.from_numpy(np.isin(examples.labels[batch, column], (B, S))).float()
            optimizer.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(scores, is_cut).backward()
            optimizer.step()
    return {
        name: np.rint(weight.detach().numpy() * _SCALES[name]).clip(-127, 127).astype(np.int8)
        for name, weight in weights.items()
    }


def stored_as(standard: str, arrays: Arrays) -> Arrays:
    return {f"first.{standard}.{name}": array for name, array in arrays.items()}


def first_pass_of(model: Model, standard: str) -> Arrays | None:
    if f"first.{standard}.bias" not in model.arrays:
        return None
    return {name: model.arrays[f"first.{standard}.{name}"] for name in _SCALES}


def set_threshold(model: Model, standard: str, threshold: float | None) -> None:
    model.standards[standard] = replace(model.standards[standard], threshold=threshold)


def choose_threshold(
    score: Callable[[float | None], Scores], slack: float, candidates: Sequence[float] = _THRESHOLDS
) -> float | None:
    """Return the lowest from which on the first pass costs at most `slack` F1, and no crossings."""
    alone, chosen = score(None), None
    for threshold in sorted(candidates, reverse=True):
        scores = score(threshold)
        if scores.f1 < alone.f1 - slack or scores.crossing > alone.crossing * 1.02 + 1:
            break
        chosen = threshold
    return chosen
