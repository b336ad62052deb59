"""What a kernel is compiled from, and a fingerprint of it.

The fingerprint is of the code and constants in memory, since that is what gets compiled. Files on
disk may have changed since they were imported, or may not exist.
"""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Callable
from functools import cache
from types import CodeType, FunctionType, ModuleType, NoneType
from typing import Any, NamedTuple

from seg.native import emitter
from seg.native.struct import Struct, dtype_of

HELPERS: list[Callable[..., Any]] = []
PRIMITIVES: list[Callable[..., Any]] = []

# The compiler imports numba, so it runs only when needed. Its code is read now, with the rest.
_COMPILER_SPEC: Any = importlib.util.find_spec("seg.native.compiler")
_COMPILER_CODE: CodeType = _COMPILER_SPEC.loader.get_code(_COMPILER_SPEC.name)
_digests: dict[Any, str] = {}


class Access(NamedTuple):
    """Dotted paths of a Struct's fields. Those that can be written can be read too."""

    readable: frozenset[str]
    writable: frozenset[str]


class Source(NamedTuple):
    name: str
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    result: Any
    access: Access | None


@cache
def compiler() -> Any:
    if _COMPILER_SPEC.name not in sys.modules:
        sys.modules[_COMPILER_SPEC.name] = module = importlib.util.module_from_spec(_COMPILER_SPEC)
        try:
            exec(_COMPILER_CODE, vars(module))
        except BaseException:
            del sys.modules[_COMPILER_SPEC.name]
            raise
    return sys.modules[_COMPILER_SPEC.name]


def fingerprint(source: Source) -> str:
    """Return text that differs whenever the machine code could."""
    return _shared() + _described(source)


@cache
def _shared() -> str:
    return _digest((_COMPILER_CODE, emitter.Emitter, emitter.Span, emitter.Lanes))


def hash_of(data: bytes) -> bytes:
    """The eight bytes by which Python checks its own compiled code. hashlib would cost 4 MB."""
    return importlib.util.source_hash(data)


def _digest(thing: Any) -> str:
    return hash_of(_described(thing).encode()).hex()


def _described(thing: Any) -> str:
    if type(thing) in (str, int, NoneType):
        return ascii(thing)
    if isinstance(thing, tuple | list):
        return f"({','.join(map(_described, thing))})"
    if isinstance(thing, dict):
        return _described(list(thing.items()))
    if isinstance(thing, frozenset | set):
        return ascii(sorted(map(ascii, thing)))
    if isinstance(thing, CodeType):
        return ascii((thing.co_code.hex(), thing.co_names)) + _described(thing.co_consts)
    if isinstance(thing, FunctionType | type):
        if thing not in _digests:
            _digests[thing] = thing.__qualname__  # all that it says of itself, if it recurs
            if thing.__module__.partition(".")[0] not in sys.stdlib_module_names:
                _digests[thing] += _digest(_parts(thing))
        return _digests[thing]
    if repr(thing) == object.__repr__(thing):  # no kernel can use it, and its address varies
        return type(thing).__name__
    return thing.__name__ if isinstance(thing, ModuleType) else ascii(thing)


def _parts(thing: Any) -> list[Any]:
    if isinstance(thing, FunctionType):
        used = _names(thing.__code__)
        values = [thing.__globals__[name] for name in used if name in thing.__globals__]
        # A kernel may reach a constant through its module, as in `gaps.CUT`.
        ours = [v for v in values if isinstance(v, ModuleType) and v.__name__.startswith("seg.")]
        values += [vars(module)[name] for module in ours for name in used if name in vars(module)]
        annotations = [dtype_of(kind) or kind for kind in thing.__annotations__.values()]
        cells = [cell.cell_contents for cell in thing.__closure__ or ()]
        return [thing.__code__, thing.__defaults__, annotations, values, cells]
    if issubclass(thing, Struct):
        return [(name, f.dtype.str if f.dtype else f.kind) for name, f in thing.layout.items()]
    members = vars(thing).items()
    return [(k, v) for k, v in members if isinstance(v, FunctionType | int) and "lineno" not in k]


def _names(code: CodeType) -> list[str]:
    inner = (name for part in code.co_consts if isinstance(part, CodeType) for name in _names(part))
    return [*code.co_names, *inner]
