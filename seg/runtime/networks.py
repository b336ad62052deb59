"""Stored models as the kernels read them, and the stages that run each."""

from __future__ import annotations

from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from seg.engine import entities, network
from seg.engine.boundaries import read_boundaries
from seg.engine.first_pass import FirstPass, add_first_pass, doubt_user_words, first_pass
from seg.engine.quantize import make_head, make_network, width_of
from seg.engine.tags import allowed_tags, choose_tags
from seg.engine.viterbi import viterbi
from seg.model.labellers import EntityModel, Labeller, TaggerModel
from seg.model.labels import POSITIONS, TAGS, B, S
from seg.model.rows import describe_rows, take_every_step, take_windows, widen_to_every_step
from seg.model.stored import Model
from seg.model.symbols import Symbols, identify, make_symbols
from seg.model.words import Reading, describe_sentences, describe_words, make_reading
from seg.support.lock import LOCK
from seg.text.characters import character_table
from seg.text.units import make_rules
from seg.workspace.gaps import GAP_KINDS, is_cut, is_joined
from seg.workspace.stage import BoundStage

Stages = list[BoundStage]
Loaded = TypeVar("Loaded", "Cutter", "Tagger", "EntityFinder")

# The tags that make a user's word an entity. All have the same numbers in every tokenizer.
_ENTITY_TAGS = {"nr": "PER", "ns": "LOC", "nt": "ORG", "nrt": "PER", "nrfg": "PER"}
FIRST_TAG_NAMES = tuple(dict.fromkeys([*TAGS, *_ENTITY_TAGS]))


def _allowed_after_gaps() -> np.ndarray:
    begins = np.isin(np.arange(POSITIONS), (B, S))
    return np.array([begins if is_cut(gap) else ~begins | (not is_joined(gap))
                     for gap in range(GAP_KINDS)])  # fmt: skip


def describing_steps(
    symbols: Symbols, first: FirstPass | None = None, has_user_words: bool = False
) -> Stages:
    choosing = [take_every_step.on()]
    if first:
        choosing = [
            first_pass.on(first),
            *[doubt_user_words.on()] * has_user_words,
            take_windows.on(),
        ]
    return [identify.on(symbols), *choosing, describe_rows.on(symbols)]


def describing_every_step_instead(symbols: Symbols) -> Stages:
    return [identify.on(symbols), widen_to_every_step.on(), describe_rows.on(symbols)]


def reading_of(model: Labeller) -> Reading:
    arrays = model.arrays
    return make_reading(make_symbols(arrays["characters"], arrays["bigrams"]), arrays["words"])


def describing_words(reading: Reading) -> Stages:
    return [identify.on(reading.symbols), describe_words.on(reading)]


def describing_sentences(reading: Reading) -> Stages:
    return [identify.on(reading.symbols), describe_sentences.on(reading)]


class Cutter:
    def __init__(self, model: Model) -> None:
        shape, arrays = model.shape, model.arrays
        self._shape, self.characters = shape, character_table(*model.folding)
        self.rules = {units: make_rules(self.characters, units) for units in (False, True)}
        self.symbols = make_symbols(
            arrays["characters"], arrays["bigrams"], shape.character_reach, shape.bigram_reach
        )
        self.network = make_network(shape.architecture, arrays)
        self.heads = {
            name: make_head(shape.architecture, arrays, name, _allowed_after_gaps())
            for name in model.standards
        }
        self.margin = max(shape.character_reach, shape.bigram_reach)

    def scoring(self, standard: str, has_first_pass: bool) -> Stages:
        """The stages from the rows' ids to their scores."""
        head = self.heads[standard]
        return [
            network.embed.on(self.network, "cutting"),
            *[network.join_features_to_inputs.on(self.network)] * self._shape.features_in,
            network.run_lstm.on(self.network, "cutting"),
            *[network.join_features_to_states.on(head)] * self._shape.features_out,
            network.score.on(head, "cutting"),
            *[add_first_pass.on()] * has_first_pass,
        ]

    def decoding(self, standard: str) -> Stages:
        return [viterbi.on(self.heads[standard], "cutting"), read_boundaries.on()]


class _Labelling:
    def __init__(self, model: Labeller, allowed: np.ndarray, part: str) -> None:
        self.reading = reading_of(model)
        self.network = make_network(model.architecture, model.arrays)
        self.head = make_head(model.architecture, model.arrays, "labels", allowed)
        self.scoring = [
            network.embed.on(self.network, part),
            network.run_lstm.on(self.network, part),
            network.score.on(self.head, part),
        ]


class Tagger(_Labelling):
    def __init__(self, model: TaggerModel) -> None:
        super().__init__(model, allowed_tags(), "tagging")
        self.stages = [*describing_words(self.reading), *self.scoring, choose_tags.on(self.head)]


class EntityFinder(_Labelling):
    def __init__(self, model: EntityModel) -> None:
        super().__init__(model, entities.allowed_labels(model.labels), "naming")
        self.names = model.names
        numbers = {name: number for number, name in enumerate(model.names)}
        by_tag = [
            numbers.get(_ENTITY_TAGS.get(tag, ""), entities.NO_TYPE) for tag in FIRST_TAG_NAMES
        ]
        types = entities.Types(by_tag=np.array(by_tag, np.int32), outside=model.labels - 1)
        self.stages = [
            *describing_sentences(self.reading),
            *self.scoring,
            entities.constrain_entities.on(types),
            viterbi.on(self.head, "naming"),
            entities.list_entities.on(types),
        ]


_LOADED: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()


def loaded(kind: type[Loaded], model: Any) -> Loaded:
    """Tokenizers with the same model share one."""
    with LOCK:
        if model not in _LOADED:
            _LOADED[model] = kind(model)
        return _LOADED[model]


def width_for(stages: Stages) -> int:
    return max((width_of(b.struct) for b in stages if b.stage is network.run_lstm), default=0)
