"""Compile a kernel with numba into an LLVM module that runs without numba.

Structs and their arrays get numba types of their own. They have no reference counts and raise
no exceptions, which is what frees the code from numba's runtime.
"""

from __future__ import annotations

import inspect
import operator
from collections.abc import Callable
from functools import cache
from typing import Any, get_type_hints

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba import types
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate
from numba.core.typing.templates import infer_getattr as type_attributes
from numba.core.typing.templates import infer_global as type_function
from numba.extending import (
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_jitable,
    register_model,
)

from seg.native.emitter import Emitter, Lanes, Span, Vector
from seg.native.kernel import Kernel, new_helpers, new_primitives
from seg.native.struct import Struct, dtype_of
from seg.native.target import Target

_WORD = ir.IntType(64)
_OPTIONS = {"error_model": "numpy", "_nrt": False}
_target: Target  # of the kernel being compiled


class StructType(types.Type):
    def __init__(self, struct: type[Struct]) -> None:
        self.struct = struct
        super().__init__(f"seg.{struct.__name__}")


class SpanType(types.Type):
    def __init__(self, element: types.Type) -> None:
        self.element = element
        # Integers are all widened to int64, which keeps unsigned arithmetic out of kernels.
        self.value = types.int64 if isinstance(element, types.Integer) else element
        super().__init__(f"seg.Span[{element}]")


class VectorType(types.Type):
    def __init__(self, vector: type[Vector]) -> None:
        self.llvm = ir.VectorType(ir.IntType(vector.bits), vector.lanes)
        super().__init__(f"seg.{vector.__name__}")


register_model(StructType)(lambda dmm, t: models.PrimitiveModel(dmm, t, _WORD.as_pointer()))
register_model(VectorType)(lambda dmm, t: models.PrimitiveModel(dmm, t, t.llvm))
register_model(SpanType)(
    lambda dmm, t: models.StructModel(
        dmm, t, [("data", types.CPointer(t.element)), ("length", types.int64)]
    )
)


def _numba_type(annotation: Any) -> types.Type:
    if dtype := dtype_of(annotation):
        return SpanType(numba.from_dtype(dtype))
    if annotation is type(None):
        return types.void
    if isinstance(annotation, type) and issubclass(annotation, Struct):
        return StructType(annotation)
    if isinstance(annotation, type) and issubclass(annotation, Vector):
        return VectorType(annotation)
    return types.int64  # integers, and the addresses of Python objects


@type_attributes
class _Fields(AttributeTemplate):
    key = StructType

    def generic_resolve(self, record: StructType, name: str) -> types.Type | None:
        field = record.struct.layout.get(name)
        return _numba_type(field[1]) if field else None


@lower_getattr_generic(StructType)
def _get_field(context: Any, builder: Any, record: StructType, words: Any, name: str) -> Any:
    word, annotation, _ = record.struct.layout[name]
    field = context.get_value_type(_numba_type(annotation))
    return builder.load(builder.bitcast(builder.gep(words, [_WORD(word)]), field.as_pointer()))


@lower_setattr_generic(StructType)
def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    word = signature.args[0].struct.layout[name][0]
    value = context.cast(builder, args[1], signature.args[1], types.int64)
    builder.store(value, builder.gep(args[0], [_WORD(word)]))


def _declare(function: Any, signature_for: Callable[..., Any]) -> None:
    def generic(self: Any, args: tuple[Any, ...], kwargs: Any) -> Any:
        return signature_for(*args)

    type_function(function)(type("Template", (AbstractTemplate,), {"generic": generic}))


def _on_spans(signature_for: Callable[..., Any]) -> Callable[..., Any]:
    return lambda span, *_: signature_for(span) if isinstance(span, SpanType) else None


_declare(len, _on_spans(lambda span: types.int64(span)))
_declare(operator.getitem, _on_spans(lambda span: span.value(span, types.int64)))
_declare(operator.setitem, _on_spans(lambda span: types.void(span, types.int64, span.value)))


@cache
def _instruction_sets(target: Target) -> frozenset[str]:
    return target.instruction_sets()


def _emitter(builder: Any) -> Emitter:
    return Emitter(builder, _instruction_sets(_target), _target.check_bounds)


@lower_builtin(len, SpanType)
def _length(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.extract_value(args[0], 1)


@lower_builtin(operator.getitem, SpanType, types.int64)
def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    span = signature.args[0]
    element = builder.load(Span(_emitter(builder), args[0]).pointer(args[1], 1))
    return context.cast(builder, element, span.element, span.value)


@lower_builtin(operator.setitem, SpanType, types.int64, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    span = signature.args[0]
    element = context.cast(builder, args[2], span.value, span.element)
    builder.store(element, Span(_emitter(builder), args[0]).pointer(args[1], 1))
    return context.get_dummy_value()


def _register_primitive(emit: Callable[..., Any]) -> None:
    names = list(inspect.signature(emit).parameters)[1:]
    result = _numba_type(get_type_hints(emit)["return"])

    def signature_for(*args: Any) -> Any:
        return result(*(types.int64 if isinstance(a, types.Integer) else a for a in args))

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        emitter = _emitter(builder)
        wrappers: dict[type, Any] = {SpanType: Span, VectorType: Lanes}
        values = [
            wrappers[type(kind)](emitter, value) if type(kind) in wrappers else value
            for kind, value in zip(signature.args, args, strict=True)
        ]
        value = emit(emitter, *values)
        return context.get_dummy_value() if value is None else getattr(value, "vector", value)

    _declare(emit, signature_for)
    lower_builtin(emit, *[types.Any] * len(names))(lower)


def compile_kernel(kernel: Kernel[..., Any], target: Target) -> Any:
    """Return an optimised module whose one public function bears the kernel's name."""
    global _target
    _target = target
    while new_primitives:
        _register_primitive(new_primitives.pop())
    while new_helpers:
        register_jitable(forceinline=True, no_cfunc_wrapper=True, **_OPTIONS)(new_helpers.pop())

    *arguments, result = map(_numba_type, get_type_hints(kernel.function).values())
    # NUMBA_DISABLE_JIT is for debugging other code; these kernels cannot run uncompiled.
    disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, 0
    try:
        compiled = numba.cfunc(result(*arguments), **_OPTIONS)(kernel.function)
    finally:
        numba.config.DISABLE_JIT = disabled
    module = llvm.parse_assembly(compiled.inspect_llvm())
    for value in (*module.functions, *module.global_variables):
        if value.name == compiled.native_name:
            value.name = kernel.name
        elif not value.is_declaration:
            value.linkage = "internal"
    # No kernel raises, so this drops the calls into numba's runtime that would report it.
    passes = llvm.create_new_module_pass_manager()
    passes.add_ipsccp_pass()
    passes.add_simplify_cfg_pass()
    passes.add_global_dead_code_eliminate_pass()
    machine = target.machine()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    if needed := [f.name for f in module.functions if f.name.startswith(("numba_", "NRT_"))]:
        raise RuntimeError(f"{kernel.name} may raise or allocate: it needs {needed}")
    return module
