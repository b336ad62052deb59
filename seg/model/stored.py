"""A model as it is stored: shapes, vocabularies, weights, heads and provenance."""

from __future__ import annotations

import math
import sys
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from seg.container import Arrays, read_container, write_container
from seg.files import InputError, StrPath
from seg.lexicon.trie import STRENGTH
from seg.text.piece import FEATURES, MAX_WORD_LENGTH, PAD

FORMAT, VERSION = "seg model", 1
SHIPPED_MODEL = Path(__file__).with_name("default.safetensors")
MAX_CHARACTERS = 2**16 - 1  # bigrams are pairs of 16-bit ids
BIGRAM_ZERO, BIGRAM_LEVELS = 64, 63  # a stored byte b means (b - 64) / 63 * scale
_MAX_WEIGHT = 1e4
_LIMITS = {"hidden": (1, 1024), "layers": (1, 8), "character_width": (1, 1024),
           "bigram_width": (0, 1024), "character_reach": (0, PAD - 1),
           "bigram_reach": (1, PAD - 1)}  # fmt: skip

# The tag head reads four characters (before, first, last, after) and three words' lexicon
# classes (before, this, after).
TAGGER_CHARACTERS, TAGGER_WORDS, TAGGER_CLASSES, TAGGER_LENGTHS = 4, 3, 256, 6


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
    def input_widths(self) -> tuple[int, int, int]:
        """The first layer's input: characters, bigrams, features."""
        characters = (2 * self.character_reach + 1) * self.character_width
        return characters, 2 * self.bigram_reach * self.bigram_width, FEATURES * self.features_in

    @property
    def output_width(self) -> int:
        return 2 * self.hidden + FEATURES * self.features_out


@dataclass(frozen=True)
class Standard:
    units: bool  # whether jieba's rules for letters, digits and marks bind the decoder
    tolerance: float  # the most that a user word may cost for each gap inside it


@dataclass(eq=False)
class Model:
    shape: Shape
    standards: dict[str, Standard]
    folding: tuple[str, str]  # characters, and what each folds to
    arrays: Arrays
    tags: list[str] = field(default_factory=list)  # of the tag head, if there is one
    words: dict[str, int] = field(default_factory=dict)  # strengths that overrule the lexicon's
    provenance: dict[str, Any] = field(default_factory=dict)

    def save(self, path: StrPath) -> None:
        self.check()
        description = {
            "shape": asdict(self.shape),
            "standards": {name: asdict(standard) for name, standard in self.standards.items()},
            **{name: getattr(self, name) for name in ("folding", "tags", "words", "provenance")},
        }
        write_container(path, FORMAT, VERSION, description, self.arrays)

    def check(self) -> None:
        """Raise ValueError unless compiled code can safely index into every array."""
        arrays = self.arrays
        for name, (dtype, shape) in self._expected_arrays().items():
            array = arrays[name]
            _require(array.dtype == dtype and array.shape == shape, f"{name} is not {dtype}{shape}")
            if array.dtype.kind == "f":
                _require(bool((np.abs(array) < _MAX_WEIGHT).all()), f"{name} is out of range")
        characters, bigrams = arrays["characters"], arrays["bigrams"]
        _require(len(characters) <= MAX_CHARACTERS, "too many characters")
        _require(_within(characters, sys.maxunicode), "a character is not a code point")
        _require(_within(bigrams, len(characters)), "a bigram names an unknown character")
        _require(_within(arrays["bigram_embeddings"], 127), "a bigram vector is out of range")
        sources, targets = self.folding
        strings = (sources, targets, *self.tags, *self.words)
        _require(all(isinstance(s, str) for s in strings), "a word or tag is not a string")
        _require(len(sources) == len(targets), "the folding table is uneven")
        _require(all(0 < len(w) <= MAX_WORD_LENGTH for w in self.words), "a word's length is wrong")
        _require(
            all(type(n) is int and 0 < n <= STRENGTH for n in self.words.values()),
            "a strength is wrong",
        )
        _require("default" in self.standards, "there is no default standard")
        for standard in self.standards.values():
            _require(isinstance(standard.units, bool), "units is not true or false")
            _require(math.isfinite(standard.tolerance), "a tolerance is not finite")
            _require(0 <= standard.tolerance < _MAX_WEIGHT, "a tolerance is out of range")

    def _expected_arrays(self) -> dict[str, tuple[str, tuple[int, ...]]]:
        shape, gates = self.shape, 4 * self.shape.hidden
        characters, bigrams = len(self.arrays["characters"]), len(self.arrays["bigrams"])
        # Row 0 of each embedding table is the unknown's. Gates and directions are in torch's order.
        expected: dict[str, tuple[str, tuple[int, ...]]] = {
            "characters": ("int32", (characters,)),
            "bigrams": ("uint16", (bigrams, 2)),
            "character_embeddings": ("float16", (characters + 1, shape.character_width)),
            "bigram_embeddings": ("uint8", (bigrams + 1, shape.bigram_width)),
        }
        floats: dict[str, tuple[int, ...]] = {"bigram_scale": (shape.bigram_width,)}
        for layer in range(shape.layers):
            inputs = 2 * shape.hidden if layer else sum(shape.input_widths)
            floats[f"lstm.{layer}.input"] = (2, gates, inputs)
            floats[f"lstm.{layer}.recurrent"] = (2, gates, shape.hidden)
            floats[f"lstm.{layer}.bias"] = (2, gates)
        for name in self.standards:
            floats[f"head.{name}.weight"] = (4, shape.output_width)
            floats[f"head.{name}.bias"] = (4,)
            floats[f"head.{name}.transitions"] = (4, 4)
        if self.tags:
            hidden, width = self.arrays["tagger.character_weight"].shape[1:]
            _require(0 < hidden <= 256 and len(self.tags) <= 256, "the tag head is too large")
            expected["tagger.characters"] = ("float16", (characters + 1, width))
            floats["tagger.character_weight"] = (TAGGER_CHARACTERS, hidden, width)
            floats["tagger.classes"] = (TAGGER_WORDS, TAGGER_CLASSES, hidden)
            floats["tagger.lengths"] = (TAGGER_LENGTHS, hidden)
            floats["tagger.state_weight"] = (2, hidden, shape.output_width)
            floats["tagger.weight"] = (len(self.tags), hidden)
            floats["tagger.bias"] = (len(self.tags),)
        return expected | {name: ("float32", size) for name, size in floats.items()}


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def _within(array: np.ndarray, highest: int) -> bool:
    return bool(array.min(initial=0) >= 0 and array.max(initial=0) <= highest)


def load_model(path: StrPath) -> Model:
    """Read and check a model file. Nothing in it is ever run."""
    description, arrays = read_container(path, FORMAT, VERSION, mapped=path is SHIPPED_MODEL)
    try:
        sources, targets = description["folding"]
        model = Model(
            Shape(**description["shape"]),
            {name: Standard(**fields) for name, fields in description["standards"].items()},
            (sources, targets),
            arrays,
            list(description["tags"]),
            dict(description["words"]),
            dict(description["provenance"]),
        )
        model.check()
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path}: not a valid seg model: {cause}") from None
    return model


@cache
def shipped_model() -> Model:
    return load_model(SHIPPED_MODEL)
