"""Fit one model to a user's sentences, from scratch or from another model."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import torch

from seg.formats.container import Arrays
from seg.lexicon.lexicon import shipped_lexicon
from seg.lexicon.user_words import UserWords, hints
from seg.model.stored import Model, Shape, Standard
from seg.model.symbols import make_symbols
from seg.text.characters import character_table
from seg.train.embeddings import start_from_vectors
from seg.train.evidence import learn_words
from seg.train.examples import Clauses
from seg.train.first_pass import first_pass_of, fit_first_pass, stored_as
from seg.train.jobs import Job
from seg.train.loop import Epoch, Schedule, fit
from seg.train.network import Network
from seg.train.parts import PART_CHARACTERS, Part, Reader, in_groups, make_part
from seg.train.validation import NothingToLearn
from seg.train.vocabularies import NO_VOCABULARIES, Vocabularies, grow_vocabularies, vocabularies_of

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

_MAX_BIGRAMS = 300_000
_FEW_STEPS = 200_000  # a trained network soon learns so few by heart
_ADAPTING_PART = 600  # characters; each part learns of its words from all the others
_HIDDEN_MATCHES = 0.1
_KEPT_OF_BASE = 0.3  # going back this far keeps the gain, and undoes much of the harm elsewhere


@dataclass
class Fitter:
    origin: Model  # lends its folding and tolerance; and, when adapting, all else
    standard: str
    adapting: bool
    shape: Shape
    job: Job
    words: dict[str, int] = field(default_factory=dict)
    vectors: KeyedVectors | None = None

    def parts(self, sentences: Iterable[list[str]]) -> list[Part]:
        groups = in_groups(sentences, _ADAPTING_PART if self.adapting else PART_CHARACTERS)
        return [make_part({"default": list(map(_spaced, group))}) for group in groups]

    def fit(
        self,
        parts: list[Part],
        held_out: Sequence[Part] = (),
        is_final: bool = False,
    ) -> tuple[Model, list[Epoch]]:
        origin, shape, words = self.origin, self.shape, dict(self.words)
        edition = origin.lexicon if self.adapting else shipped_lexicon().edition
        own = UserWords(character_table(*origin.folding), hints(words), {}).trie
        reader = Reader(shipped_lexicon().as_of(edition), own)
        # jieba's rules for letters, digits and marks stay on unless the corpus contradicts them.
        units = all(
            np.array_equal(reader.with_units(p, "default"), p.cuts["default"]) for p in parts
        )
        known = NO_VOCABULARIES
        if self.adapting:
            reader, learned = learn_words(reader, parts, held_out, origin.folding)
            words |= learned
            known = vocabularies_of(origin.arrays)
        most_bigrams = _MAX_BIGRAMS * bool(shape.bigram_width)
        vocabularies = grow_vocabularies(known, reader, parts, 2, most_bigrams)
        symbols = make_symbols(*vocabularies, shape.character_reach, shape.bigram_reach)
        examples = Clauses(reader, parts, symbols, ["default"], _HIDDEN_MATCHES)
        development = Clauses(reader, held_out, symbols, ["default"]) if held_out else None
        if not (steps := int(examples.sequences[:, 1].sum())):
            raise NothingToLearn("it has no words")

        network = self._network(vocabularies, steps).to(self.job.device)
        schedule, start = self._schedule(steps), copy.deepcopy(network.state_dict())
        history = fit(
            network,
            examples,
            development,
            schedule,
            self.job.checkpoint if is_final else None,
            resume=self.job.resume,
            progress=self.job.progress and is_final,
        )
        if self.adapting and steps < _FEW_STEPS:
            for name, weights in network.state_dict().items():
                weights.lerp_(start[name], _KEPT_OF_BASE)
        standards = {"default": Standard(units, origin.standards[self.standard].tolerance)}
        arrays = network.to_arrays() | vocabularies._asdict()
        arrays |= stored_as("default", self._first_pass(examples, vocabularies, steps))
        return Model(
            shape, standards, origin.folding, arrays, words=words, lexicon=edition
        ), history

    def _first_pass(self, examples: Clauses, vocabularies: Vocabularies, steps: int) -> Arrays:
        """It has no threshold, and so no effect, until validation gives it one."""
        start = first_pass_of(self.origin, self.standard) if self.adapting else None
        if not start and steps < _FEW_STEPS:
            return {}
        rows = len(start["bigrams"]) if start else 1 << min((steps // 8).bit_length(), 18)
        characters = vocabularies.rows["character"]
        rate = 0.05 if steps < _FEW_STEPS else 0.02
        return fit_first_pass(
            examples, 0, characters, rows, start=start, rate=rate, seed=self.job.seed
        )

    def _network(self, vocabularies: Vocabularies, steps: int) -> Network:
        dropout = 0.4 if self.adapting and steps < _FEW_STEPS else 0.25
        torch.manual_seed(self.job.seed)
        network = Network(
            self.shape.architecture, vocabularies.rows, {"default": 4}, crf=self.shape.crf,
            dropout=dropout if self.job.dropout is None else self.job.dropout,
        )  # fmt: skip
        if self.adapting:
            network.start_from(self.origin.arrays, {"default": self.standard})
        if self.vectors is not None:
            if not start_from_vectors(network, vocabularies, self.vectors, self.origin.folding):
                raise NothingToLearn("none of its characters is among the vectors")
        return network

    def _schedule(self, steps: int) -> Schedule:
        """Small corpora get small batches and more epochs; large networks, a gentler rate."""
        large = self.shape.architecture.input_width > 400
        budget = 5_000_000 if large else 9_000_000
        return Schedule(
            epochs=self.job.epochs or min(max(budget // steps, 3), 4 if self.adapting else 20),
            batch_rows=min(max(steps // 700, 250), 4000),
            learning_rate=self.job.learning_rate or (4e-3 if large else 8e-3),
            weight_decay=0 if self.adapting else 0.05,
            seed=self.job.seed,
        )


def _spaced(words: list[str]) -> list[str]:
    """Put back the space that must have stood between two Latin words or numbers."""
    spaced = words[:1]
    for word in words[1:]:
        meeting = spaced[-1][-1] + word[0]
        spaced += [" ", word] if max(meeting) < "\u3000" and meeting.isalnum() else [word]
    return spaced
