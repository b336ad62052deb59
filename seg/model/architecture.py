"""The form that all of seg's networks share: embeddings, a BiLSTM, and linear heads."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from seg.formats.container import Arrays
from seg.support.errors import InputError
from seg.support.files import StrPath
from seg.workspace.piece import FEATURES

VECTOR_ZERO, VECTOR_LEVELS = 64, 63  # a stored byte b means (b - 64) / 63 * scale
MAX_WEIGHT = 1e4

Expected = dict[str, tuple[str, tuple[int, ...]]]  # each array's dtype and shape


class Embedding(NamedTuple):
    """A table whose row 0 is the unknown's. Each row of a run looks `lookups` ids up in it."""

    name: str
    width: int
    lookups: int = 1


class Architecture(NamedTuple):
    """The BiLSTM reads the vectors of `small`, then those of `large`, then the features."""

    small: tuple[Embedding, ...]  # floats; multiplied by the input weights at load
    large: tuple[Embedding, ...]  # 7-bit; the product would not stay in the processor's cache
    hidden: int
    layers: int = 1
    features_in: bool = False  # the dictionary features are part of the BiLSTM's input
    features_out: bool = False  # they are joined to its output

    @property
    def columns(self) -> list[Embedding]:
        """The table that each of a row's ids is for."""
        return [table for table in (*self.small, *self.large) for _ in range(table.lookups)]

    @property
    def input_width(self) -> int:
        return sum(table.width for table in self.columns) + FEATURES * self.features_in

    @property
    def output_width(self) -> int:
        return 2 * self.hidden + FEATURES * self.features_out

    def expected_arrays(self, rows: Mapping[str, int], labels: Mapping[str, int]) -> Expected:
        """Take each table's rows and each head's labels. Gates are in torch's order."""
        gates = 4 * self.hidden
        expected: Expected = {}
        floats: dict[str, tuple[int, ...]] = {}
        for dtype, tables in (("float16", self.small), ("uint8", self.large)):
            expected |= {f"{t.name}_embeddings": (dtype, (rows[t.name], t.width)) for t in tables}
        floats |= {f"{table.name}_scale": (table.width,) for table in self.large}
        for layer in range(self.layers):
            inputs = 2 * self.hidden if layer else self.input_width
            floats[f"lstm.{layer}.input"] = (2, gates, inputs)
            floats[f"lstm.{layer}.recurrent"] = (2, gates, self.hidden)
            floats[f"lstm.{layer}.bias"] = (2, gates)
        for name, count in labels.items():
            floats[f"head.{name}.weight"] = (count, self.output_width)
            floats[f"head.{name}.bias"] = (count,)
            floats[f"head.{name}.transitions"] = (count, count)
        return expected | {name: ("float32", size) for name, size in floats.items()}


@contextmanager
def invalid(path: StrPath, kind: str) -> Iterator[None]:
    """Whatever goes wrong in making sense of a file's contents is the file's fault."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path}: not a valid {kind}: {cause}") from None


def require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def within(array: np.ndarray, highest: int) -> bool:
    return bool(array.min(initial=0) >= 0 and array.max(initial=0) <= highest)


def check_arrays(arrays: Arrays, expected: Expected) -> None:
    for name, (dtype, shape) in expected.items():
        array = arrays[name]
        require(array.dtype == dtype and array.shape == shape, f"{name} is not {dtype}{shape}")
        if array.dtype.kind == "f":
            # As integers, floats keep the order of their sizes, and half floats are much faster.
            for kind, limit in (("i", MAX_WEIGHT), ("u", -MAX_WEIGHT)):
                bits = f"{kind}{array.itemsize}"
                is_within = array.view(bits).max(initial=0) < np.array(limit, dtype).view(bits)
                require(bool(is_within), f"{name} is out of range")
        elif name.endswith("_embeddings"):
            require(within(array, VECTOR_ZERO + VECTOR_LEVELS), f"{name} is out of range")
