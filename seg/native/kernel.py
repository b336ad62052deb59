"""Declare kernels without importing numba.

numba takes longer to import than seg takes to start, so it is imported only to compile a
kernel that has no cached machine code.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, get_type_hints

from seg.native.loader import load
from seg.native.source import HELPERS, PRIMITIVES, Access, Source
from seg.native.struct import Struct
from seg.support.lock import LOCK

P = ParamSpec("P")
R = TypeVar("R")

KERNELS: list[Kernel[..., Any]] = []


class Kernel(Generic[P, R]):
    """A function compiled on its own. Arguments are Structs, integers and Python objects.

    One that takes or returns an object is called with the GIL held; all others release it.
    """

    def __init__(self, function: Callable[P, R], access: Access | None = None) -> None:
        """`access` limits what it may touch in its first argument."""
        self.name = f"{function.__module__}.{function.__name__}"
        *arguments, result = get_type_hints(function).values()
        self.source = Source(self.name, function, tuple(arguments), result, access)
        self._address = 0
        self._native: Callable[..., R] | None = None
        KERNELS.append(self)

    @property
    def address(self) -> int:
        if not self._address:
            with LOCK:
                self._address = self._address or load(self.source)
        return self._address

    @property
    def native(self) -> Callable[..., R]:
        """The bare function, which takes each Struct's address and checks nothing."""
        if self._native is None:
            types = [_c_type(kind) for kind in (self.source.result, *self.source.arguments)]
            prototype = ctypes.PYFUNCTYPE if ctypes.py_object in types else ctypes.CFUNCTYPE
            self._native = prototype(*types)(self.address)
        return self._native

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        for argument, kind in zip(args, self.source.arguments, strict=True):
            if _is_struct(kind) and not isinstance(argument, kind):
                raise TypeError(f"{self.name} takes {kind.__name__}, not {type(argument).__name__}")
        return self.native(*[a.address if isinstance(a, Struct) else a for a in args])


def _is_struct(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Struct)


def _c_type(annotation: Any) -> Any:
    if annotation is type(None):
        return None
    if annotation is int:
        return ctypes.c_int64
    return ctypes.c_void_p if _is_struct(annotation) else ctypes.py_object


kernel = Kernel


def helper(function: Callable[P, R]) -> Callable[P, R]:
    """Let kernels call a plain function; it is inlined."""
    HELPERS.append(function)
    return function


def primitive(emit: Callable[Concatenate[Any, P], R]) -> Callable[P, R]:
    """Let kernels call a function that emits LLVM IR. Its first parameter is an `Emitter`."""
    PRIMITIVES.append(emit)
    return emit  # type: ignore[return-value]
