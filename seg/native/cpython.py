"""The calls that kernels make to the interpreter, to read a `str` and to build their results.

Inside a kernel an object is its address, and 0 means that an exception has been set.
"""

import ctypes
from collections.abc import Callable
from typing import Any

from seg.native.emitter import Emitter
from seg.native.kernel import Kernel, primitive

_ONE_ARGUMENT = 0x0008  # METH_O
# In words from an object's start: a list's pointer to its items, a tuple's items, and `__slots__`.
_LIST_ITEMS = list.__basicsize__ // 8 - 2
TUPLE_ITEMS = tuple.__basicsize__ // 8
SLOTS = object.__basicsize__ // 8
HAS_GIL = object.__basicsize__ == 16  # free-threaded builds give objects a longer header


class _MethodDef(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


_definitions: dict[Kernel[..., Any], _MethodDef] = {}  # each must outlive its functions
_new_function = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
)(("PyCFunction_NewEx", ctypes.pythonapi))


def as_builtin(kernel: Kernel[[Any, Any], Any], first: object) -> Callable[[Any], Any]:
    """Bind a kernel of two objects to the first. Calling this costs a tenth of a ctypes call."""
    if kernel not in _definitions:
        definition = _MethodDef(kernel.name.encode(), kernel.address, _ONE_ARGUMENT, None)
        _definitions.setdefault(kernel, definition)
    return _new_function(ctypes.addressof(_definitions[kernel]), first, None)


@primitive
def release_gil(emit: Emitter) -> Any:
    return emit.call("PyEval_SaveThread", emit.word)


@primitive
def acquire_gil(emit: Emitter, thread: Any) -> None:
    emit.call("PyEval_RestoreThread", emit.ir.VoidType(), thread)


@primitive
def add_reference(emit: Emitter, thing: Any) -> None:
    if not HAS_GIL:
        emit.call("Py_IncRef", emit.ir.VoidType(), thing)
        return
    # Py_INCREF, inline. The low half of an immortal object's count is negative, and stays.
    builder, half = emit.builder, emit.ir.IntType(32)
    place = builder.inttoptr(thing, half.as_pointer())
    count = builder.load(place)
    builder.store(builder.add(count, builder.lshr(builder.not_(count), half(31))), place)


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


def _word_of(emit: Emitter, address: Any, index: Any) -> Any:
    return emit.builder.gep(emit.builder.inttoptr(address, emit.word.as_pointer()), [index])


@primitive
def prefetch_object(emit: Emitter, thing: Any) -> None:
    """Harmless for 0."""
    emit.prefetch(_word_of(emit, thing, emit.word(0)))


@primitive
def give_to_list(emit: Emitter, items: Any, index: Any, item: Any) -> None:
    """Fill a place in a new list, which takes over the caller's reference."""
    array = emit.builder.load(_word_of(emit, items, emit.word(_LIST_ITEMS)))
    emit.builder.store(item, _word_of(emit, array, index))


@primitive
def new_tuple(emit: Emitter, length: Any) -> Any:
    return emit.call("PyTuple_New", emit.word, length)


@primitive
def new_instance(emit: Emitter, kind: Any) -> Any:
    return emit.call("PyType_GenericAlloc", emit.word, kind, emit.word(0))


@primitive
def give_to(emit: Emitter, holder: Any, place: Any, item: Any) -> None:
    """Fill a new tuple from TUPLE_ITEMS on, or a new instance from SLOTS on."""
    emit.builder.store(item, _word_of(emit, holder, place))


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
