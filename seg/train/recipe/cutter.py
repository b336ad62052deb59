"""Train the network that cuts, for all three standards, on the windows that first passes leave."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch

from seg.engine.first_pass import make_first_pass
from seg.formats.container import Arrays
from seg.lexicon.lexicon import Lexicon
from seg.model.labels import POSITIONS
from seg.model.stored import Model, Shape, Standard
from seg.model.symbols import make_symbols
from seg.train.embeddings import start_from_vectors
from seg.train.examples import Clauses
from seg.train.first_pass import fit_first_pass, stored_as
from seg.train.loop import Schedule, fit
from seg.train.network import Network
from seg.train.parts import Part, Reader
from seg.train.recipe.windows import Windows, false_friends, having
from seg.train.vocabularies import NO_VOCABULARIES, grow_vocabularies, vocabularies_of

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

_FIRST_PASS_ROWS = {"default": 1 << 18, "pku": 1 << 17, "ud": 1 << 16}
STANDARDS = tuple(_FIRST_PASS_ROWS)
_HIDDEN_MATCHES = 0.03  # held-out strengths already show it a lexicon with gaps


@dataclass(frozen=True)
class Settings:
    shape: Shape = Shape(character_width=96, bigram_width=8)
    bigrams: int = 80_000
    first_pass_epochs: int = 3
    training_threshold: float = 3.0
    whole_share: float = 0.3
    hard_repeats: int = 1
    dropout: float = 0.1
    schedule: Schedule = Schedule(10, 8000, 1.5e-2, 0.1, {"character": 0.01, "bigram": 0.2})


def clauses_of(parts: Sequence[Part], lexicon: Lexicon, arrays: Arrays) -> Clauses:
    symbols = make_symbols(*vocabularies_of(arrays))
    return Clauses(Reader(lexicon.trie), parts, symbols, STANDARDS, _HIDDEN_MATCHES)


def add_first_passes(arrays: Arrays, clauses: Clauses, hard: np.ndarray, epochs: int) -> None:
    """A clause that has a `hard` row counts twice."""
    usual, characters = clauses.sequences, vocabularies_of(arrays).rows["character"]
    clauses.sequences = np.concatenate([usual, having(usual, hard)])
    for column, (name, rows) in enumerate(_FIRST_PASS_ROWS.items()):
        arrays |= stored_as(name, fit_first_pass(clauses, column, characters, rows, epochs=epochs))
    clauses.sequences = usual


def train_cutter(
    training: Sequence[Part],
    development: Sequence[Part],
    lexicon: Lexicon,
    folding: tuple[str, str],
    vectors: KeyedVectors,
    settings: Settings,
    checkpoint: Path,
    device: str,
) -> Model:
    reader = Reader(lexicon.trie)
    vocabularies = grow_vocabularies(NO_VOCABULARIES, reader, training, 3, settings.bigrams)
    arrays = vocabularies._asdict()
    clauses = clauses_of(training, lexicon, arrays)
    hard, threshold = false_friends(clauses), settings.training_threshold
    add_first_passes(arrays, clauses, hard, settings.first_pass_epochs)

    firsts = [make_first_pass(arrays, name, threshold) for name in STANDARDS]
    windows = Windows(clauses, firsts, settings.whole_share, hard, settings.hard_repeats)
    torch.manual_seed(0)
    heads = dict.fromkeys(STANDARDS, POSITIONS)
    network = Network(
        settings.shape.architecture, vocabularies.rows, heads, dropout=settings.dropout
    )
    start_from_vectors(network, vocabularies, vectors, folding)
    held_out = Clauses(reader, development, clauses.symbols, STANDARDS)
    fit(network.to(device), windows, held_out, settings.schedule, checkpoint, resume=True)

    standards = {name: Standard(name == "default", 0.0, threshold) for name in STANDARDS}
    return Model(settings.shape, standards, folding, arrays | network.to_arrays(),
                 provenance={"settings": asdict(settings)}, lexicon=lexicon.edition)  # fmt: skip
