"""Fine-tune the teacher on gold corpora. A run that is killed resumes from its checkpoint."""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch.nn.functional import cross_entropy, pad
from tqdm import tqdm

from seg.support.errors import InputError
from seg.train.checkpoints import load_state, save_state
from seg.train.jobs import check_device
from seg.train.teacher.lessons import TAGS, Lesson
from seg.train.teacher.network import (
    BASE_MODEL,
    FROZEN_LAYERS,
    Teacher,
    WordList,
    batches_by_length,
    piece_spans,
)

_IGNORED = -100
_BATCH_CHARACTERS = 1800
_STEPS_PER_CHECKPOINT = 200
_RATE, _NEW_WEIGHTS_RATE, _DECAY_PER_LAYER = 1.3e-4, 1e-3, 0.92


def fit_teacher(
    lessons: Sequence[Lesson],
    words: WordList,
    output: Path,
    *,
    base_model: str = BASE_MODEL,
    layers: int = 12,
    device: str = "cpu",
) -> None:
    """Train for one epoch. There is a head for each kind of label that the lessons have."""
    check_device(device)
    found: dict[str, set[str]] = {}
    for lesson in lessons:
        for head, labels in lesson.labels.items():
            found.setdefault(head, set()).update(labels)
    heads = {head: sorted(labels) for head, labels in sorted(found.items())}
    pieces, targets = _examples(lessons, heads)
    batches = batches_by_length(pieces, _BATCH_CHARACTERS)
    random.Random(0).shuffle(batches)

    torch.manual_seed(0)
    teacher = Teacher(heads, words, base_model, layers).to(device).train()
    optimizer = _optimizer(teacher)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 100, 1.0) * (1 - step / len(batches))
    )
    parts: dict[str, Any] = {"teacher": teacher, "optimizer": optimizer, "schedule": schedule}
    checkpoint = output.with_suffix(".checkpoint")
    if checkpoint.exists():
        saved = load_state(checkpoint, set(parts), "not a teacher's checkpoint; delete it")
        try:
            for name, part in parts.items():
                part.load_state_dict(saved[name])
        except (RuntimeError, ValueError):
            raise InputError(
                f"{checkpoint}: made with other corpora or options; delete it"
            ) from None

    done = schedule.last_epoch
    bar = tqdm(batches[done:], "teacher", total=len(batches), initial=done, mininterval=5)
    for batch in bar:
        scores = teacher.scores(*teacher.encode([pieces[i] for i in batch]))
        target = torch.nn.utils.rnn.pad_sequence([targets[i] for i in batch], True, _IGNORED)
        target = target.flatten(0, 1).long().to(device)  # (characters, heads)
        by_head = teacher.by_head(scores.flatten(0, 1)).items()
        loss = torch.stack([
            cross_entropy(head, target[:, column], reduction="sum") * (0.5 if name == TAGS else 1)
            for column, (name, head) in enumerate(by_head)
        ]).sum() / _BATCH_CHARACTERS  # fmt: skip
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(teacher.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        if schedule.last_epoch % _STEPS_PER_CHECKPOINT == 0:
            save_state({name: part.state_dict() for name, part in parts.items()}, checkpoint)

    shape = {"heads": heads, "words": dict(words), "base_model": base_model, "layers": layers}
    save_state({"shape": shape, "weights": teacher.state_dict()}, output)
    checkpoint.unlink(missing_ok=True)


def _optimizer(teacher: Teacher) -> torch.optim.Optimizer:
    layers = teacher.bert.encoder.layer
    for frozen in (teacher.bert.embeddings, *layers[:FROZEN_LAYERS]):
        frozen.requires_grad_(False)
    groups = [
        {"params": list(layer.parameters()), "lr": _RATE * _DECAY_PER_LAYER**depth}
        for depth, layer in enumerate(reversed(layers[FROZEN_LAYERS:]))
    ]
    new = [*teacher.listed.parameters(), *teacher.output.parameters()]
    return torch.optim.AdamW([*groups, {"params": new, "lr": _NEW_WEIGHTS_RATE}], fused=True)


def load_teacher(path: Path) -> Teacher:
    problem = "not a teacher made by seg teach"
    saved = load_state(path, {"shape", "weights"}, problem)
    try:
        shape, weights = saved["shape"], saved["weights"]
        if is_first_format := "standards" in shape:  # which had no word lists
            heads = dict.fromkeys(shape.pop("standards"), "BMES") | {TAGS: shape.pop("tags")}
            shape |= {"heads": heads, "words": {}}
        teacher = Teacher(**shape)
        if is_first_format:
            weights["listed.weight"] = teacher.listed.weight
            weights["output.weight"] = pad(
                weights["output.weight"], (0, teacher.listed.in_features)
            )
        teacher.load_state_dict(weights)
    except (RuntimeError, LookupError, TypeError):
        raise InputError(f"{path}: {problem}") from None
    return teacher.eval()


def _examples(
    lessons: Sequence[Lesson], heads: Mapping[str, Sequence[str]]
) -> tuple[list[str], list[torch.Tensor]]:
    """Return pieces of text and, for each, its (characters, heads) targets."""
    ids = {head: {label: n for n, label in enumerate(labels)} for head, labels in heads.items()}
    pieces, targets = [], []
    for text, labels in lessons:
        target = torch.full((len(text), len(heads)), _IGNORED, dtype=torch.int16)
        for column, head in enumerate(heads):
            if head in labels:
                target[:, column] = torch.tensor([ids[head][label] for label in labels[head]])
        for start, end in piece_spans(text):
            pieces.append(text[start:end])
            targets.append(target[start:end])
    return pieces, targets
