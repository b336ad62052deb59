"""Fine-tune the teacher on gold corpora. A run that is killed resumes from its checkpoint."""

from __future__ import annotations

import pickle
import random
from collections.abc import Iterable, Mapping
from pathlib import Path

import torch
from torch.nn.functional import cross_entropy
from tqdm import tqdm

from seg.formats.corpus import Sentence
from seg.support.errors import InputError
from seg.support.outputs import check_outputs, replacing
from seg.train.teacher.network import BASE_MODEL, Teacher, batches_by_length, piece_spans

_IGNORED = -100
_FROZEN_LAYERS = 2  # saves a sixth of the time
_BATCH_CHARACTERS = 1400
_STEPS_PER_CHECKPOINT = 200


def fit_teacher(
    corpora: Mapping[str, Iterable[Sentence]],
    output: Path,
    *,
    base_model: str = BASE_MODEL,
    layers: int = 8,
    device: str = "cpu",
) -> None:
    """Train for one epoch on `corpora`, keyed by standard. Tags come from the `pku` corpus."""
    check_outputs([output], [])
    sentences = {standard: list(corpus) for standard, corpus in corpora.items()}
    tags = sorted({tag for sentence in sentences["pku"] for tag in sentence.tags or ()})
    if not tags:
        raise ValueError("the teacher learns tags too, so its corpus must be word/tag text")
    pieces, targets = _examples(sentences, tags)
    batches = batches_by_length(pieces, _BATCH_CHARACTERS)
    random.Random(0).shuffle(batches)

    torch.manual_seed(0)
    teacher = Teacher(list(corpora), tags, base_model, layers).to(device).train()
    for frozen in (teacher.bert.embeddings, *teacher.bert.encoder.layer[:_FROZEN_LAYERS]):
        frozen.requires_grad_(False)
    trained = [parameter for parameter in teacher.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(trained, lr=1.5e-4, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 50, 1.0) * (1 - step / len(batches))
    )
    parts = {"teacher": teacher, "optimizer": optimizer, "schedule": schedule}
    checkpoint = output.with_suffix(".checkpoint")
    if checkpoint.exists():
        for name, state in torch.load(checkpoint, map_location=device, weights_only=True).items():
            parts[name].load_state_dict(state)  # type: ignore[attr-defined]

    done = schedule.last_epoch
    for batch in tqdm(batches[done:], "teacher", total=len(batches), initial=done, mininterval=5):
        with torch.autocast(torch.device(device).type, torch.bfloat16):
            scores = teacher(teacher.encode([pieces[i] for i in batch]).to(device))
        target = torch.nn.utils.rnn.pad_sequence([targets[i] for i in batch], True, _IGNORED)
        target = target.flatten(0, 1).long().to(device)  # (characters, heads)
        heads = scores.float().flatten(0, 1).split([4] * len(sentences) + [len(tags)], dim=1)
        losses = [cross_entropy(s, target[:, h], reduction="sum") for h, s in enumerate(heads)]
        loss = (sum(losses[:-1]) + 0.5 * losses[-1]) / _BATCH_CHARACTERS
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimizer.step()
        schedule.step()
        if schedule.last_epoch % _STEPS_PER_CHECKPOINT == 0:
            with replacing(checkpoint) as partial:
                torch.save({n: part.state_dict() for n, part in parts.items()}, partial)  # type: ignore[attr-defined]

    shape = {"standards": list(corpora), "tags": tags, "base_model": base_model, "layers": layers}
    with replacing(output) as partial:
        torch.save({"shape": shape, "weights": teacher.state_dict()}, partial)
    checkpoint.unlink(missing_ok=True)


def load_teacher(path: Path) -> Teacher:
    try:
        saved = torch.load(path, map_location="cpu", weights_only=True)
        teacher = Teacher(**saved["shape"])
        teacher.load_state_dict(saved["weights"])
    except (pickle.UnpicklingError, RuntimeError, EOFError, LookupError, TypeError):
        raise InputError(f"{path}: not a teacher made by seg teach") from None
    return teacher.eval()


def _examples(
    sentences: Mapping[str, list[Sentence]], tags: list[str]
) -> tuple[list[str], list[torch.Tensor]]:
    """Return pieces of text and, for each, its (characters, heads) targets."""
    tag_ids = {tag: index for index, tag in enumerate(tags)}
    pieces, targets = [], []
    for column, (standard, corpus) in enumerate(sentences.items()):
        for words, word_tags in corpus:
            text = "".join(words)
            target = torch.full((len(text), len(sentences) + 1), _IGNORED, dtype=torch.int16)
            bmes = [t for w in words for t in ([3] if len(w) == 1 else [0, *[1] * (len(w) - 2), 2])]
            target[:, column] = torch.tensor(bmes)
            if standard == "pku" and word_tags:
                tagged = zip(words, word_tags, strict=True)
                target[:, -1] = torch.tensor([tag_ids[tag] for word, tag in tagged for _ in word])
            for start, end in piece_spans(text):
                pieces.append(text[start:end])
                targets.append(target[start:end])
    return pieces, targets
