"""Train the shipped network for entities, on the gold and on the teacher's labels."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch

from seg.formats.entities import Labelled, read_entities
from seg.model.labellers import EntityModel
from seg.runtime.networks import reading_of
from seg.runtime.plans import Plans
from seg.train.entities import SIZES, empty_model
from seg.train.examples import Examples
from seg.train.loop import Schedule, fit
from seg.train.network import Network
from seg.train.parts import Reader
from seg.train.recipe.corpora import ENTITY_SETS, Corpora
from seg.train.recipe.teaching import Labels
from seg.train.recipe.windows import having
from seg.train.teacher.lessons import ENTITIES
from seg.train.words import Sentences

_GOLD_REPEATS = {"msra": 2, "cluener": 2, "resume": 1, "weibo": 3, "uner_gsdsimp": 3}


@dataclass(frozen=True)
class Settings:
    sizes: dict[str, int] = field(default_factory=SIZES.copy)
    most: tuple[int, int] = (150_000, 80_000)  # bigrams, and words
    named_share: float = 0.9  # of the teacher's sentences with an entity that an epoch sees
    plain_share: float = 0.2  # and of those with none
    swaps: int = 1  # copies of the gold with other names in
    dropout: float = 0.15
    schedule: Schedule = Schedule(
        8, 8000, 1e-2, 0.05, {"character": 0.01, "bigram": 0.2, "word": 0.2}
    )


class _Mixture(Examples):
    """All the gold in every epoch, and a fresh sample of the teacher's labels."""

    def __init__(
        self, gold: Sequence[Sentences], taught: Sentences | None, settings: Settings
    ) -> None:
        distinct = list(dict.fromkeys([*gold, *filter(None, [taught])]))
        self.join([(part.ids, part.labels, part.sequences) for part in distinct])
        placed = {p: p.sequences + [at, 0] for p, at in zip(distinct, self.origins, strict=False)}
        self._pools = [(np.concatenate([placed[part] for part in gold]), 1.0)]
        if taught:
            named = having(placed[taught], self.labels[:, 0] != self.labels.max())
            plain = placed[taught][~np.isin(placed[taught][:, 0], named[:, 0])]
            self._pools += [(named, settings.named_share), (plain, settings.plain_share)]

    def draw(self, random: np.random.Generator | None = None) -> None:
        assert random is not None
        drawn = [pool[random.random(len(pool)) < share] for pool, share in self._pools]
        self.sequences = np.concatenate(drawn)


def _with_other_names(rows: Sequence[Labelled], copies: int) -> Iterator[Labelled]:
    """Swap each name for another of its type from the same set, so that context has to count."""
    rng, names = random.Random(0), defaultdict(list)
    for text, spans in rows:
        for start, end, kind in spans:
            names[kind].append(text[start:end])
    distinct = {
        kind: sorted({name for name in own if len(name) > 1}) for kind, own in names.items()
    }
    for text, spans in [row for row in rows if row.spans] * copies:
        new, moved, done = "", [], 0
        for start, end, kind in spans:
            name = rng.choice(distinct[kind]) if end - start > 1 else text[start:end]
            new += text[done:start] + name
            moved.append((len(new) - len(name), len(new), kind))
            done = end
        yield Labelled(new + text[done:], moved)


def train_entity_model(
    corpora: Corpora,
    labels: Labels,
    plans: Plans,
    settings: Settings,
    checkpoint: Path,
    device: str,
) -> EntityModel:
    gold = {name: corpora.entities(name) for name in ENTITY_SETS}
    swapped = [row for rows in gold.values() for row in _with_other_names(rows, settings.swaps)]
    files = (files[ENTITIES] for parts in labels.values() for files in parts)
    taught = [row for file in files for row in read_entities(file)]
    # The vocabularies go to the text round names, and to the gold.
    rows = [row for own in gold.values() for row in own] * 3 + [row for row in taught if row.spans]
    stages = plans.up_to_entities()
    model = empty_model(
        Reader(plans.lexicon.trie), stages, rows, None, settings.sizes, 4, settings.most
    )

    def examples_of(some: Sequence[Labelled]) -> Sentences:
        return Sentences(stages, some, reading_of(model), model.names)

    parts = [
        part for name, own in gold.items() for part in [examples_of(own)] * _GOLD_REPEATS[name]
    ]
    parts += [examples_of(swapped)] if swapped else []
    examples = _Mixture(parts, examples_of(taught) if taught else None, settings)
    held_out = [row for name in ENTITY_SETS for row in corpora.entities(name, "dev")[:700]]
    torch.manual_seed(0)
    network = Network(
        model.architecture, model.rows(), {"labels": model.labels}, dropout=settings.dropout
    )
    fit(
        network.to(device),
        examples,
        examples_of(held_out),
        settings.schedule,
        checkpoint,
        resume=True,
    )
    model.arrays |= network.to_arrays()
    return model
