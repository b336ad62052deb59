"""The calls that kernels make to the interpreter, to read a `str` and to build their results.

Inside a kernel an object is its address, and 0 means that an exception has been set.
"""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

from seg.native.emitter import Emitter
from seg.native.kernel import LOCK, Kernel, primitive

FUNCTIONS = (
    "PyEval_RestoreThread",
    "PyEval_SaveThread",
    "PyFloat_FromDouble",
    "PyList_GetItem",
    "PyList_New",
    "PyList_SetItem",
    "PyList_Size",
    "PyLong_AsLongLong",
    "PyLong_FromLongLong",
    "PyTuple_New",
    "PyTuple_SetItem",
    "PyUnicode_AsUCS4",
    "PyUnicode_FromKindAndData",
    "PyUnicode_GetLength",
    "PyUnicode_ReadChar",
    "Py_DecRef",
    "Py_IncRef",
)
_ONE_ARGUMENT = 0x0008  # METH_O


class _MethodDef(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


@cache  # a definition must outlive its functions
def _definition(kernel: Kernel[..., Any]) -> _MethodDef:
    return _MethodDef(kernel.name.encode(), kernel.address, _ONE_ARGUMENT, None)


def as_builtin(kernel: Kernel[[Any, Any], Any], first: object) -> Callable[[Any], Any]:
    """Bind a kernel of two objects to the first. Calling this costs a tenth of a ctypes call."""
    prototype = ctypes.PYFUNCTYPE(
        ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
    )
    make = prototype(("PyCFunction_NewEx", ctypes.pythonapi))
    with LOCK:  # or two threads could each make a definition, and the cache keep only one
        return make(ctypes.addressof(_definition(kernel)), first, None)


@primitive
def release_gil(emit: Emitter) -> Any:
    return emit.call("PyEval_SaveThread", emit.word)


@primitive
def acquire_gil(emit: Emitter, thread: Any) -> None:
    emit.call("PyEval_RestoreThread", emit.ir.VoidType(), thread)


@primitive
def add_reference(emit: Emitter, thing: Any) -> None:
    emit.call("Py_IncRef", emit.ir.VoidType(), thing)


@primitive
def drop_reference(emit: Emitter, thing: Any) -> None:
    """Does nothing for 0."""
    emit.call("Py_DecRef", emit.ir.VoidType(), thing)


@primitive
def new_list(emit: Emitter, length: Any) -> Any:
    return emit.call("PyList_New", emit.word, length)


@primitive
def list_length(emit: Emitter, items: Any) -> Any:
    return emit.call("PyList_Size", emit.word, items)


@primitive
def item_at(emit: Emitter, items: Any, index: Any) -> Any:
    """The list keeps the reference."""
    return emit.call("PyList_GetItem", emit.word, items, index)


@primitive
def give_to_list(emit: Emitter, items: Any, index: Any, item: Any) -> None:
    """The list takes over the caller's reference."""
    emit.call("PyList_SetItem", emit.ir.IntType(32), items, index, item)


@primitive
def new_tuple(emit: Emitter, length: Any) -> Any:
    return emit.call("PyTuple_New", emit.word, length)


@primitive
def give_to_tuple(emit: Emitter, items: Any, index: Any, item: Any) -> None:
    emit.call("PyTuple_SetItem", emit.ir.IntType(32), items, index, item)


@primitive
def new_number(emit: Emitter, value: Any) -> Any:
    name = "PyLong_FromLongLong" if value.type == emit.word else "PyFloat_FromDouble"
    return emit.call(name, emit.word, value)


@primitive
def value_of(emit: Emitter, integer: Any) -> Any:
    return emit.call("PyLong_AsLongLong", emit.word, integer)


@primitive
def string_length(emit: Emitter, text: Any) -> Any:
    return emit.call("PyUnicode_GetLength", emit.word, text)


@primitive
def code_at(emit: Emitter, text: Any, index: Any) -> Any:
    code = emit.call("PyUnicode_ReadChar", emit.ir.IntType(32), text, index)
    return emit.builder.zext(code, emit.word)


@primitive
def copy_codes(emit: Emitter, text: Any, codes: Any, length: Any) -> None:
    target = codes.pointer(emit.word(0), 0)
    emit.call("PyUnicode_AsUCS4", emit.word, text, target, length, emit.ir.IntType(32)(0))


@primitive
def new_string(emit: Emitter, codes: Any, start: Any, length: Any) -> Any:
    four_bytes = emit.ir.IntType(32)(4)
    data = codes.pointer(start, 1)
    return emit.call("PyUnicode_FromKindAndData", emit.word, four_bytes, data, length)
