"""Train the network that tags words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import numpy as np
import torch

from seg.lexicon.lexicon import Lexicon
from seg.model.labellers import TaggerModel
from seg.model.labels import TAGS
from seg.runtime.networks import reading_of
from seg.train.loop import Schedule, fit
from seg.train.network import Network
from seg.train.parts import Part, Reader
from seg.train.recipe.windows import having
from seg.train.vocabularies import NO_VOCABULARIES, grow_vocabularies
from seg.train.words import TaggedWords, grow_words, tagged_pieces

_PKU_EVERY = 6  # parts; so that it can tag a finer grain too
_UNUSUAL = 0.08, 15  # such as 地 for "land": under this share of a word's tags, but this often


@dataclass(frozen=True)
class Settings:
    sizes: dict[str, int] = field(
        default_factory=lambda: {"hidden": 32, "character": 48, "class": 32, "inner": 8, "word": 16}
    )
    words: int = 70_000
    hard_repeats: int = 0
    dropout: float = 0.05
    schedule: Schedule = Schedule(10, 6000, 1.2e-2, 0.05, {"character": 0.005})


SECOND_ROUND = Settings(
    hard_repeats=2, schedule=replace(Settings.schedule, epochs=4, learning_rate=5e-3)
)


def train_tagger(
    training: Sequence[Part],
    development: Sequence[Part],
    lexicon: Lexicon,
    start: TaggerModel | None,
    settings: Settings,
    checkpoint: Path,
    device: str,
) -> TaggerModel:
    reader, parts = Reader(lexicon.trie), [part for part in training if part.tags]
    if start:
        arrays = dict(start.arrays)
    else:
        arrays = grow_vocabularies(NO_VOCABULARIES, reader, parts, 5, 0)._asdict()
        pieces = chain.from_iterable(tagged_pieces(reader, part, "default", []) for part in parts)
        arrays["words"] = grow_words(np.zeros(0, np.uint32), pieces, 3, settings.words)
    model = TaggerModel(list(TAGS), settings.sizes, arrays, lexicon.edition)

    reading = reading_of(model)
    mixed = [(part, "default" if (n + 1) % _PKU_EVERY else "pku") for n, part in enumerate(parts)]
    held_out = TaggedWords(
        reader, [(part, "default") for part in development if part.tags], reading
    )
    torch.manual_seed(0)
    network = Network(
        model.architecture, model.rows(), {"labels": model.labels}, is_chain=False,
        dropout=settings.dropout,
    )  # fmt: skip
    if start:
        network.start_from(start.arrays, {"labels": "labels"})
    examples = TaggedWords(reader, mixed, reading)
    hard = having(examples.sequences, examples.unusual(*_UNUSUAL))
    examples.sequences = np.concatenate([examples.sequences, *[hard] * settings.hard_repeats])
    fit(network.to(device), examples, held_out, settings.schedule, checkpoint, resume=True)
    model.arrays |= network.to_arrays()
    return model
