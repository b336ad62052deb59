"""Train the first pass and the network that cut, for all three standards."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from seg.engine.first_pass import make_first_pass
from seg.lexicon.lexicon import Lexicon
from seg.model.labels import POSITIONS
from seg.model.stored import Model, Shape, Standard
from seg.model.symbols import make_symbols
from seg.runtime.views import WORDS
from seg.tools.evaluate import Scores, evaluate
from seg.train.embeddings import load_vectors, start_from_vectors
from seg.train.examples import Clauses
from seg.train.first_pass import choose_threshold, fit_first_pass, set_threshold, stored_as
from seg.train.loop import Schedule, fit
from seg.train.network import Network
from seg.train.parts import Part, Reader
from seg.train.recipe.tolerance import fit_tolerances, plans_with
from seg.train.recipe.windows import Windows, false_friends, having
from seg.train.vocabularies import NO_VOCABULARIES, grow_vocabularies, vocabularies_of

STANDARDS = ("default", "pku", "ud")
_HIDDEN_MATCHES = 0.03  # held-out strengths already show it a lexicon with gaps


@dataclass(frozen=True)
class Settings:
    shape: Shape = Shape(character_width=96, bigram_width=8)
    most: tuple[int, int] = (72_000, 5300)  # bigrams, and characters, which take 700 bytes each
    first_pass_rows: tuple[int, ...] = (1 << 18, 1 << 17, 1 << 16)  # for each standard
    first_pass_epochs: int = 3
    training_threshold: float = 3.0
    whole_share: float = 0.3
    hard_repeats: int = 1
    dropout: float = 0.1
    schedule: Schedule = Schedule(10, 8000, 1.5e-2, 1, 0.1, {"character": 0.01, "bigram": 0.2})
    slack: float = 0.15  # the F1 that the first pass may cost


SECOND_ROUND = Settings(
    first_pass_epochs=2,
    whole_share=0.25,
    schedule=replace(Settings.schedule, epochs=11, learning_rate=1e-2),
)


def train_cutter(
    training: Sequence[Part],
    development: Sequence[Part],
    lexicon: Lexicon,
    folding: tuple[str, str],
    start: Model | Path,
    settings: Settings,
    checkpoint: Path,
    device: str,
) -> Model:
    """Start from a model, or from a file of character vectors.

    The first passes always start afresh: fitted further, they grow too sure of unknown names.
    """
    reader = Reader(lexicon.trie)
    if isinstance(start, Model):
        vocabularies = vocabularies_of(start.arrays)
    else:
        vocabularies = grow_vocabularies(NO_VOCABULARIES, reader, training, 3, *settings.most)
    symbols, arrays = make_symbols(*vocabularies), vocabularies._asdict()
    clauses = Clauses(reader, training, symbols, STANDARDS, _HIDDEN_MATCHES)
    hard, usual = false_friends(clauses), clauses.sequences

    clauses.sequences = np.concatenate([usual, *[having(usual, hard)] * settings.hard_repeats])
    for column, (name, rows) in enumerate(zip(STANDARDS, settings.first_pass_rows, strict=True)):
        characters, epochs = vocabularies.rows["character"], settings.first_pass_epochs
        arrays |= stored_as(name, fit_first_pass(clauses, column, characters, rows, epochs=epochs))
    clauses.sequences = usual

    firsts = [make_first_pass(arrays, name, settings.training_threshold) for name in STANDARDS]
    windows = Windows(clauses, firsts, settings.whole_share, hard, settings.hard_repeats)
    torch.manual_seed(0)
    heads = dict.fromkeys(STANDARDS, POSITIONS)
    network = Network(
        settings.shape.architecture, vocabularies.rows, heads, dropout=settings.dropout
    )
    if isinstance(start, Model):
        network.start_from(start.arrays, {name: name for name in STANDARDS})
    else:
        start_from_vectors(network, vocabularies, load_vectors(start), folding)
    held_out = Clauses(reader, development, symbols, STANDARDS)
    fit(network.to(device), windows, held_out, settings.schedule, checkpoint, resume=True)

    standards = {name: Standard(name == "default", 0.0) for name in STANDARDS}
    model = Model(settings.shape, standards, folding, arrays | network.to_arrays(),
                  provenance={"settings": asdict(settings)}, lexicon=lexicon.edition)  # fmt: skip
    for name in STANDARDS:
        sentences = [words for part in development for words in part.sentences(name)]
        score = partial(_score, model, name, lexicon, sentences)
        set_threshold(model, name, threshold := choose_threshold(score, settings.slack))
        print(f"{name}: the first pass's threshold is {threshold}", file=sys.stderr)
    fit_tolerances(model, lexicon, development)
    return model


def _score(
    model: Model, name: str, lexicon: Lexicon, sentences: list[list[str]], threshold: float | None
) -> Scores:
    set_threshold(model, name, threshold)
    return evaluate(plans_with(model, name, lexicon, ())[WORDS[True]].results, sentences)
