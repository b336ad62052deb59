"""Stages: kernels that declare which fields of the piece they touch.

The compiler holds a stage to its declaration, and `check_order` holds a list of stages to theirs.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple, get_type_hints

from seg.native.kernel import Kernel
from seg.native.source import Access
from seg.native.struct import Struct
from seg.workspace.piece import Piece


@cache
def _fields(struct: Any, names: str) -> frozenset[str]:
    """Expand names such as "steps matches.values" to the integers and arrays under them."""
    under = _paths(struct)
    if unknown := [name for name in names.split() if name not in under]:
        raise AttributeError(f"{struct.__name__} has no field {unknown[0]!r}")
    return frozenset(path for name in names.split() for path in under[name])


@cache
def _paths(struct: type[Struct]) -> dict[str, list[str]]:
    under: dict[str, list[str]] = {}
    for path, _ in struct.leaves():
        for name in accumulate(path.split("."), "{}.{}".format):
            under.setdefault(name, []).append(path)
    return under


class Stage(Kernel[..., None]):
    """Takes the piece or a part of it, and perhaps one Struct of its own."""

    def __init__(
        self, function: Callable[..., None], reads: str, writes: str, updates: str, scratch: str
    ) -> None:
        memory = next(iter(get_type_hints(function).values()))
        self.needs = _fields(memory, f"{reads} {updates}")
        self.gives, self.spoils = _fields(memory, writes), _fields(memory, scratch)
        writable = self.gives | self.spoils | _fields(memory, updates)
        super().__init__(function, Access(self.needs | writable, writable))

    def on(self, struct: Struct | None = None, part: str = "") -> BoundStage:
        """Bind its Struct, and the field of the piece that it works on if not on the whole."""
        memory, *wanted = self.source.arguments
        if not isinstance(struct, wanted[0] if wanted else type(None)):
            takes = wanted[0].__name__ if wanted else "no Struct"
            raise TypeError(f"{self.name} takes {takes}, not {type(struct).__name__}")
        if part and part not in Piece.layout:
            raise AttributeError(f"Piece has no field {part!r}")
        if (given := Piece.layout[part].kind if part else Piece) is not memory:
            raise TypeError(f"{self.name} works on a {memory.__name__}, not on {given.__name__}")
        return BoundStage(self, struct, part)


def stage(
    *, reads: str = "", writes: str = "", updates: str = "", scratch: str = ""
) -> Callable[[Callable[..., None]], Stage]:
    """Declare a stage. Each argument names fields, with spaces between.

    It `reads` or `updates` what earlier stages wrote, `writes` its own results from nothing, and
    leaves `scratch` with no meaning for any other.
    """
    return lambda function: Stage(function, reads, writes, updates, scratch)


class BoundStage(NamedTuple):
    stage: Stage
    struct: Any
    part: str

    def paths(self, fields: frozenset[str]) -> list[str]:
        return sorted(f"{self.part}.{field}".lstrip(".") for field in fields)


def check_order(stages: Sequence[BoundStage]) -> None:
    """Raise ValueError unless each stage finds what it needs, and none spoils another's work."""
    writers = dict.fromkeys(_fields(Piece, "text output.count"), "the caller")
    for bound in stages:
        name = bound.stage.name
        for path in bound.paths(bound.stage.needs):
            if path not in writers:
                raise ValueError(f"{name} reads {path!r}, which no stage before it writes")
        for path in bound.paths(bound.stage.gives | bound.stage.spoils):
            if writers.get(path, name) != name:
                raise ValueError(f"{name} overwrites {path!r}, which {writers[path]} wrote")
        writers |= dict.fromkeys(bound.paths(bound.stage.gives), name)
    if "kept" not in writers:
        raise ValueError("no stage writes 'kept', so the cut would never move on")
