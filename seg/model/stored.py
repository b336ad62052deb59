"""A model as it is stored: shapes, vocabularies, weights, heads and provenance."""

from __future__ import annotations

import math
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from seg.formats.container import Arrays, read_container, write_container
from seg.lexicon.lexicon import FIRST_EDITION
from seg.lexicon.trie import STRENGTH
from seg.model.architecture import (
    MAX_WEIGHT,
    Architecture,
    Embedding,
    Expected,
    check_arrays,
    invalid,
    require,
)
from seg.model.first_pass import first_pass_arrays
from seg.model.labels import POSITIONS
from seg.model.symbols import check_vocabularies, vocabulary_arrays
from seg.support.files import StrPath
from seg.workspace.piece import MAX_WORD_LENGTH, PAD

FORMAT, VERSION = "seg model", 2
SHIPPED_MODEL = Path(__file__).with_name("default.safetensors")
_LIMITS = {"hidden": (1, 1024), "layers": (1, 8), "character_width": (1, 1024),
           "bigram_width": (0, 1024), "character_reach": (0, PAD - 1),
           "bigram_reach": (1, PAD - 1)}  # fmt: skip


@dataclass(frozen=True)
class Shape:
    """A reach is how many characters or bigrams the input takes on either side."""

    hidden: int = 32
    layers: int = 1
    character_width: int = 64
    bigram_width: int = 16
    character_reach: int = 0
    bigram_reach: int = 1
    features_in: bool = True  # the dictionary features are part of the BiLSTM's input
    features_out: bool = True  # they are joined to its output
    crf: bool = True

    def __post_init__(self) -> None:
        for name, (low, high) in _LIMITS.items():
            value = getattr(self, name)
            if not isinstance(value, int) or not low <= value <= high:
                raise ValueError(f"{name} must be a whole number from {low} to {high}: {value!r}")

    @property
    def architecture(self) -> Architecture:
        return Architecture(
            (Embedding("character", self.character_width, 2 * self.character_reach + 1),),
            (Embedding("bigram", self.bigram_width, 2 * self.bigram_reach),),
            self.hidden, self.layers, self.features_in, self.features_out,
        )  # fmt: skip


@dataclass(frozen=True)
class Standard:
    units: bool  # whether jieba's rules for letters, digits and marks bind the decoder
    tolerance: float  # the most that a user word may cost for each gap inside it
    threshold: float | None = None  # the first pass is sure from this log odds on, if there is one


@dataclass(eq=False)
class Model:
    shape: Shape
    standards: dict[str, Standard]
    folding: tuple[str, str]  # characters, and what each folds to
    arrays: Arrays
    words: dict[str, int] = field(default_factory=dict)  # strengths that overrule the lexicon's
    provenance: dict[str, Any] = field(default_factory=dict)
    lexicon: str = FIRST_EDITION  # the edition that it was trained with

    def save(self, path: StrPath) -> None:
        self.check()
        description = {
            "shape": asdict(self.shape),
            "standards": {name: asdict(standard) for name, standard in self.standards.items()},
            **{name: getattr(self, name) for name in ("folding", "words", "provenance", "lexicon")},
        }
        write_container(path, FORMAT, VERSION, description, self.arrays)

    def check(self) -> None:
        """Raise ValueError unless compiled code can safely index into every array."""
        check_arrays(self.arrays, self.expected_arrays())
        check_vocabularies(self.arrays)
        sources, targets = self.folding
        strings = (sources, targets, self.lexicon, *self.words)
        require(all(isinstance(s, str) for s in strings), "a word is not a string")
        require(len(sources) == len(targets), "the folding table is uneven")
        require(all(0 < len(w) <= MAX_WORD_LENGTH for w in self.words), "a word's length is wrong")
        require(
            all(type(n) is int and 0 < n <= STRENGTH for n in self.words.values()),
            "a strength is wrong",
        )
        require("default" in self.standards, "there is no default standard")
        for standard in self.standards.values():
            require(isinstance(standard.units, bool), "units is not true or false")
            require(math.isfinite(standard.tolerance), "a tolerance is not finite")
            require(0 <= standard.tolerance < MAX_WEIGHT, "a tolerance is out of range")
            require(0 <= (standard.threshold or 0) < MAX_WEIGHT, "a threshold is out of range")

    def expected_arrays(self) -> Expected:
        vocabularies, rows = vocabulary_arrays(self.arrays)
        heads = dict.fromkeys(self.standards, POSITIONS)
        for name, standard in self.standards.items():
            if standard.threshold is not None:
                vocabularies |= first_pass_arrays(self.arrays, name)
        return vocabularies | self.shape.architecture.expected_arrays(rows, heads)


def load_model(path: StrPath) -> Model:
    """Read and check a model file. Nothing in it is ever run."""
    description, arrays = read_container(path, FORMAT, VERSION)
    with invalid(path, FORMAT):
        sources, targets = description["folding"]
        model = Model(
            Shape(**description["shape"]),
            {name: Standard(**fields) for name, fields in description["standards"].items()},
            (sources, targets),
            arrays,
            dict(description["words"]),
            dict(description["provenance"]),
            description["lexicon"] if description["version"] > 1 else FIRST_EDITION,
        )
        model.check()
    return model


@cache
def shipped_model() -> Model:
    return load_model(SHIPPED_MODEL)
