"""Declare kernels without importing numba.

numba takes longer to import than seg takes to start, so it is imported only to compile a
kernel that has no cached machine code.
"""

from __future__ import annotations

import ctypes
import os
import threading
from collections.abc import Callable
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, get_type_hints

from seg.native.struct import Struct

P = ParamSpec("P")
R = TypeVar("R")

# Guards all loading and all changes to dictionaries. It is held across a fork, so that a child
# never starts in the middle of either.
LOCK = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=LOCK.acquire, after_in_parent=LOCK.release,
                        after_in_child=LOCK.release)  # fmt: skip

# What the compiler has yet to hear of.
new_helpers: list[Callable[..., Any]] = []
new_primitives: list[Callable[..., Any]] = []


class Kernel(Generic[P, R]):
    """A function compiled on its own. Arguments are Structs, integers and Python objects.

    One that takes or returns an object is called with the GIL held; all others release it.
    """

    def __init__(self, function: Callable[P, R]) -> None:
        self.function = function
        self.name = f"{function.__module__}.{function.__name__}"
        self._address = 0
        self._native: Callable[..., R] | None = None

    @property
    def address(self) -> int:
        if not self._address:
            from seg.native.loader import load

            with LOCK:
                self._address = self._address or load(self)
        return self._address

    @property
    def native(self) -> Callable[..., R]:
        """The bare function, which takes each Struct's address."""
        if self._native is None:
            *arguments, result = map(_c_type, get_type_hints(self.function).values())
            holds_gil = ctypes.py_object in (*arguments, result)
            prototype = ctypes.PYFUNCTYPE if holds_gil else ctypes.CFUNCTYPE
            self._native = prototype(result, *arguments)(self.address)
        return self._native

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.native(*[a.address if isinstance(a, Struct) else a for a in args])


def _c_type(annotation: Any) -> Any:
    if annotation is type(None):
        return None
    if annotation is int:
        return ctypes.c_int64
    is_struct = isinstance(annotation, type) and issubclass(annotation, Struct)
    return ctypes.c_void_p if is_struct else ctypes.py_object


kernel = Kernel


def helper(function: Callable[P, R]) -> Callable[P, R]:
    """Let kernels call a plain function; it is inlined."""
    new_helpers.append(function)
    return function


def primitive(emit: Callable[Concatenate[Any, P], R]) -> Callable[P, R]:
    """Let kernels call a function that emits LLVM IR. Its first parameter is an `Emitter`."""
    new_primitives.append(emit)
    return emit  # type: ignore[return-value]
