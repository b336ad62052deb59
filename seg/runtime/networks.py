"""Stored models as the kernels read them, and the stages that run each."""

from __future__ import annotations

from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from seg.engine import network
from seg.engine.boundaries import constrain, read_boundaries
from seg.engine.network import Head
from seg.engine.quantize import make_head, make_network, width_of
from seg.engine.tagger import Tagger, make_tagger
from seg.engine.viterbi import viterbi
from seg.model.labels import POSITIONS, B, S
from seg.model.rows import describe_rows, take_every_step
from seg.model.stored import Model, shipped_model
from seg.model.symbols import Symbols, identify, make_symbols
from seg.support.lock import LOCK
from seg.text.characters import character_table
from seg.text.units import make_rules
from seg.workspace.gaps import GAP_KINDS, is_cut, is_joined
from seg.workspace.stage import BoundStage


def _allowed_after_gaps() -> np.ndarray:
    begins = np.isin(np.arange(POSITIONS), (B, S))
    return np.array([begins if is_cut(gap) else ~begins | (not is_joined(gap))
                     for gap in range(GAP_KINDS)])  # fmt: skip


def describing(symbols: Symbols) -> list[BoundStage]:
    return [identify.on(symbols), take_every_step.on(), describe_rows.on(symbols)]


class Cutter:
    """The network that cuts. Tokenizers with the same model share one."""

    def __init__(self, model: Model) -> None:
        shape, arrays = model.shape, model.arrays
        self.characters = character_table(*model.folding)
        self.rules = {units: make_rules(self.characters, units) for units in (False, True)}
        self.symbols = make_symbols(
            arrays["characters"], arrays["bigrams"], shape.character_reach, shape.bigram_reach
        )
        self.network = make_network(shape.architecture, arrays)
        self.heads: dict[str, Head] = {
            name: make_head(shape.architecture, arrays, name, _allowed_after_gaps())
            for name in model.standards
        }
        self.width = width_of(self.network)
        self.margin = max(shape.character_reach, shape.bigram_reach)

    @cached_property
    def tagger(self) -> Tagger:
        return make_tagger(shipped_model())

    def scoring(self, standard: str) -> list[BoundStage]:
        return [
            *describing(self.symbols),
            network.embed.on(self.network, "cutting"),
            network.run_lstm.on(self.network, "cutting"),
            network.score.on(self.heads[standard], "cutting"),
            constrain.on(),
        ]

    def decoding(self, standard: str) -> list[BoundStage]:
        return [viterbi.on(self.heads[standard], "cutting"), read_boundaries.on()]


_CUTTERS: WeakKeyDictionary[Model, Cutter] = WeakKeyDictionary()


def cutter_for(model: Model) -> Cutter:
    with LOCK:
        if model not in _CUTTERS:
            _CUTTERS[model] = Cutter(model)
        return _CUTTERS[model]
