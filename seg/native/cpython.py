"""The calls that kernels make to the interpreter, to read a `str` and to build a list of them.

Inside a kernel an object is its address, and 0 means that an exception has been set.
"""

from typing import Any

from seg.native.emitter import Emitter
from seg.native.kernel import primitive

FUNCTIONS = (
    "PyEval_RestoreThread",
    "PyEval_SaveThread",
    "PyList_New",
    "PyList_SetItem",
    "PyUnicode_AsUCS4",
    "PyUnicode_FromKindAndData",
    "PyUnicode_GetLength",
    "PyUnicode_ReadChar",
    "Py_DecRef",
    "Py_IncRef",
)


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
def give_to_list(emit: Emitter, items: Any, index: Any, item: Any) -> None:
    """The list takes over the caller's reference."""
    emit.call("PyList_SetItem", emit.ir.IntType(32), items, index, item)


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
