"""Train the network that finds entities on a user's labels, from scratch or from another model."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import torch

from seg.formats.container import Arrays
from seg.formats.entities import Labelled, read_entities
from seg.model.labellers import MAX_TYPES, EntityModel, shipped_entity_model
from seg.runtime.networks import Stages, reading_of
from seg.runtime.segmenter import state_of
from seg.support.errors import InputError
from seg.support.files import StrPath
from seg.tokenizer import Tokenizer
from seg.tools.evaluate import Scores, evaluate_entities
from seg.train.jobs import Job
from seg.train.loop import Epoch, Schedule, fit
from seg.train.network import Network
from seg.train.parts import Reader, make_part
from seg.train.validation import Validation, split_off
from seg.train.vocabularies import NO_VOCABULARIES, grow_vocabularies, vocabularies_of
from seg.train.words import Sentences, entity_pieces, grow_words, in_batches

SIZES = {"hidden": 32, "place": 32, "character": 64, "bigram": 8, "word": 16}
_MOST_ADDED = 200_000  # bigrams, and words
_NEW_LABEL_BIAS = -4.0


def empty_model(
    reader: Reader,
    up_to_entities: Stages,
    rows: Sequence[Labelled],
    base: EntityModel | None,
    sizes: dict[str, int],
    min_count: int = 2,
    most: tuple[int, int] = (_MOST_ADDED, _MOST_ADDED),
) -> EntityModel:
    """Return a model with types and vocabularies, but no weights. `most`: bigrams, and words."""
    known = base.names if base else []
    types = known + sorted({label for row in rows for _, _, label in row.spans} - set(known))
    if len(types) > MAX_TYPES:
        raise InputError(f"there would be {len(types)} types of entity; the limit is {MAX_TYPES}")
    batches = list(in_batches(rows))
    parts = [make_part({"default": [[row.text] for row in batch]}) for batch in batches]
    old = vocabularies_of(base.arrays) if base else NO_VOCABULARIES
    arrays = grow_vocabularies(old, reader, parts, min_count, most[0])._asdict()
    pieces = chain.from_iterable(entity_pieces(up_to_entities, batch) for batch in batches)
    words = base.arrays["words"] if base else np.zeros(0, np.uint32)
    arrays["words"] = grow_words(words, pieces, min_count, most[1])
    return EntityModel(types, base.sizes if base else sizes, arrays)


def _with_more_labels(base: EntityModel, labels: int) -> Arrays:
    """New types go before the last label, and start out unlikely."""
    arrays, extra = dict(base.arrays), [base.labels - 1] * (labels - base.labels)
    for part, fill in (("weight", 0), ("bias", _NEW_LABEL_BIAS), ("transitions", 0)):
        arrays[f"head.labels.{part}"] = np.insert(arrays[f"head.labels.{part}"], extra, fill, 0)
    arrays["head.labels.transitions"] = np.insert(arrays["head.labels.transitions"], extra, 0, 1)
    return arrays


@dataclass
class _Fitter:
    base: EntityModel | None
    hidden: int | None
    job: Job

    def fit(
        self, rows: Sequence[Labelled], held_out: Sequence[Labelled] = (), is_final: bool = False
    ) -> tuple[EntityModel, list[Epoch]]:
        state, job, base = state_of(Tokenizer(standard="default")), self.job, self.base
        stages, sizes = (
            state.plans.up_to_entities(),
            SIZES | {"hidden": self.hidden or SIZES["hidden"]},
        )
        model = empty_model(Reader(state.lexicon.trie), stages, rows, base, sizes)
        reading, types = reading_of(model), model.names
        held_out = [Labelled(t, [s for s in spans if s[2] in types]) for t, spans in held_out]
        examples = Sentences(stages, rows, reading, types)
        development = Sentences(stages, held_out, reading, types) if held_out else None

        torch.manual_seed(job.seed)
        dropout = 0.3 if job.dropout is None else job.dropout
        network = Network(
            model.architecture, model.rows(), {"labels": model.labels}, dropout=dropout
        )
        if base:
            network.start_from(_with_more_labels(base, model.labels), {"labels": "labels"})
        steps = max(int(examples.sequences[:, 1].sum()), 1)
        is_gentle = base is not None and model.labels == base.labels
        schedule = Schedule(
            epochs=job.epochs or min(max(6_000_000 // steps, 3), 5 if is_gentle else 15),
            batch_rows=min(max(steps // 400, 200), 4000),
            learning_rate=job.learning_rate or (2e-3 if is_gentle else 8e-3),
            weight_decay=0 if base else 0.05,
            unknown={"character": 0.02, "bigram": 0.25, "word": 0.25},
            seed=job.seed,
        )
        history = fit(
            network.to(job.device), examples, development, schedule,
            job.checkpoint if is_final else None,
            resume=job.resume, progress=job.progress and is_final,
        )  # fmt: skip
        model.arrays |= network.to_arrays()
        return model, history


def _scores(model: EntityModel, rows: Iterable[Labelled], types: set[str]) -> Scores:
    """Only the types that the corpus labels count."""
    by_type = evaluate_entities(Tokenizer(entity_model=model).entities, rows)
    return sum((scores for name, scores in by_type.items() if name in types), Scores())


def train_entities(
    corpus: StrPath | Sequence[StrPath],
    output: StrPath,
    *,
    base: StrPath | None = None,
    dev: StrPath | None = None,
    encoding: str = "utf-8",
    hidden: int | None = None,
    dropout: float | None = None,
    epochs: int | None = None,
    learning_rate: float | None = None,
    device: str = "cpu",
    seed: int = 0,
    resume: bool = False,
    allow_worse: bool = False,
    plot: StrPath | None = None,
    progress: bool = True,
) -> list[Epoch]:
    """Do for entities what `train` does for words. `base` is "default" or a file."""
    if base is not None and hidden:
        raise ValueError("a model that is adapted keeps its shape; drop --hidden")
    if not 0 < (hidden or 1) <= 256:
        raise ValueError(f"hidden must be from 1 to 256: {hidden}")
    job = Job(output, dropout, epochs, learning_rate, device, seed, resume, plot, progress)
    paths = job.check(corpus, dev, [None if base == "default" else base])
    origin = None
    if base is not None:
        origin = shipped_entity_model() if base == "default" else EntityModel.load(base)
    held_out = list(read_entities(dev, encoding)) if dev else []
    given = chain.from_iterable(read_entities(path, encoding) for path in paths)
    rows = [row for row in (given if dev else split_off(given, held_out)) if row.text]
    if not (types := {label for row in rows for _, _, label in row.spans}):
        raise InputError(f"{paths[0]}, line 1: it has no entities")

    fitter = _Fitter(origin, hidden, job)
    model, history = fitter.fit(rows, held_out, is_final=True)
    validation = Validation[Labelled](lambda row: row.text, lambda m, some: _scores(m, some, types))
    refit = (lambda some: fitter.fit(some)[0]) if origin else None
    validation.prepare(model, lambda: rows, held_out, refit)
    model.provenance = {
        "corpora": [Path(path).name for path in paths],
        "adapted_from": origin.provenance if origin else None,
    }
    job.finish(model, validation.report(origin), history, allow_worse)
    return history
