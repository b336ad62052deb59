"""Compile a kernel into machine code that runs without numba.

Structs and their arrays get numba types of their own. They have no reference counts and raise
no exceptions, which is what frees the code from numba's runtime. numba only turns Python into LLVM
IR: it is optimised here, for any target and whatever numba's own settings are.
"""

from __future__ import annotations

import inspect
import operator
from collections.abc import Callable
from types import FunctionType
from typing import Any, get_type_hints

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba import types
from numba.core import compiler, errors
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate
from numba.core.typing.templates import infer_getattr as type_attributes
from numba.core.typing.templates import infer_global as type_function
from numba.extending import (
    lower_builtin,
    lower_cast,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)

from seg.native.emitter import Emitter, Lanes, Span, Vector
from seg.native.source import HELPERS, PRIMITIVES, Access, Source
from seg.native.struct import Struct, dtype_of
from seg.native.target import Target

_WORD = ir.IntType(64)


class StructType(types.Type):
    def __init__(self, struct: type[Struct], access: Access | None = None, path: str = "") -> None:
        """`path` leads to it from the Struct that `access` speaks of."""
        self.struct, self.access, self.path = struct, access, path
        super().__init__(f"seg.{struct.__name__}")

    @property
    def key(self) -> Any:
        return self.struct, self.access, self.path

    def read_only(self, name: str) -> str:
        path = self.path + name
        return path if self.access and path not in self.access.writable else ""


class SpanType(types.Type):
    def __init__(self, element: types.Type, read_only: str = "") -> None:
        self.element, self.read_only = element, read_only
        # Integers are all widened to int64, which keeps unsigned arithmetic out of kernels.
        self.value = types.int64 if isinstance(element, types.Integer) else element
        super().__init__(f"seg.Span[{element}]{read_only}")

    def unify(self, context: Any, other: types.Type) -> types.Type | None:
        alike = isinstance(other, SpanType) and other.element == self.element
        return SpanType(self.element, max(self.read_only, other.read_only)) if alike else None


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
lower_cast(SpanType, SpanType)(lambda context, builder, old, new, value: value)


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


def _field_type(record: StructType, name: str) -> types.Type:
    if name not in record.struct.layout:
        raise errors.TypingError(f"{record.struct.__name__} has no field {name!r}")
    kind, path = _numba_type(record.struct.layout[name].kind), record.path + name
    if isinstance(kind, StructType):
        return StructType(kind.struct, record.access, f"{path}.") if record.access else kind
    if record.access and path not in record.access.readable:
        raise errors.TypingError(f"touches {path!r}, which it does not declare")
    return SpanType(kind.element, record.read_only(name)) if isinstance(kind, SpanType) else kind


@type_attributes
class _Fields(AttributeTemplate):
    key = StructType

    def generic_resolve(self, record: StructType, name: str) -> types.Type:
        return _field_type(record, name)


@lower_getattr_generic(StructType)
def _get_field(context: Any, builder: Any, record: StructType, words: Any, name: str) -> Any:
    field = record.struct.layout[name]
    place = builder.gep(words, [_WORD(field.word)])
    if field.kind is int:
        return _emitter(builder).tag(builder.load(place), "field")
    kind = context.get_value_type(_field_type(record, name))
    value = builder.load(builder.bitcast(place, kind.as_pointer()))
    # Kernels set only integers, so LLVM may take this load out of any loop.
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


@lower_setattr_generic(StructType)
def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    record = signature.args[0]
    if path := record.read_only(name):
        raise PermissionError(f"writes {path!r}, which it declares only as read")
    value = context.cast(builder, args[1], signature.args[1], types.int64)
    place = builder.gep(args[0], [_WORD(record.struct.layout[name].word)])
    _emitter(builder).tag(builder.store(value, place), "field")


def _declare(function: Any, signature_for: Callable[..., Any]) -> None:
    def generic(self: Any, args: tuple[Any, ...], kwargs: Any) -> Any:
        return signature_for(*args)

    type_function(function)(type("Template", (AbstractTemplate,), {"generic": generic}))


def _on_spans(signature_for: Callable[..., Any]) -> Callable[..., Any]:
    return lambda span, *_: signature_for(span) if isinstance(span, SpanType) else None


_declare(len, _on_spans(lambda span: types.int64(span)))
_declare(operator.getitem, _on_spans(lambda span: span.value(span, types.int64)))
_declare(operator.setitem, _on_spans(lambda span: types.void(span, types.int64, span.value)))


def _emitter(builder: Any) -> Emitter:
    return Emitter(builder, _unit.instruction_sets, _unit.target.check_bounds)


@lower_builtin(len, SpanType)
def _length(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.extract_value(args[0], 1)


@lower_builtin(operator.getitem, SpanType, types.int64)
def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    span = signature.args[0]
    element = Span(_emitter(builder), args[0]).get(args[1])
    return context.cast(builder, element, span.element, span.value)


@lower_builtin(operator.setitem, SpanType, types.int64, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    span = signature.args[0]
    element = context.cast(builder, args[2], span.value, span.element)
    Span(_emitter(builder), args[0], span.read_only).set(args[1], element)
    return context.get_dummy_value()


def _widened(args: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(types.int64 if isinstance(a, types.Integer) else types.unliteral(a) for a in args)


def _register_primitive(emit: Callable[..., Any]) -> None:
    result = _numba_type(get_type_hints(emit)["return"])

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        emitter = _emitter(builder)
        values = [
            Span(emitter, value, kind.read_only) if isinstance(kind, SpanType)
            else Lanes(emitter, value) if isinstance(kind, VectorType) else value
            for kind, value in zip(signature.args, args, strict=True)
        ]  # fmt: skip
        value = emit(emitter, *values)
        return context.get_dummy_value() if value is None else getattr(value, "vector", value)

    _declare(emit, lambda *args: result(*_widened(args)))
    lower_builtin(emit, *[types.Any] * (len(inspect.signature(emit).parameters) - 1))(lower)


def _register_helper(function: Callable[..., Any]) -> None:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        compiled = _unit.lowered(function, signature.args)
        context.active_code_library.add_linking_library(compiled.library)
        return context.call_internal_no_propagate(builder, compiled.fndesc, signature, args)[1]

    _declare(function, lambda *args: _unit.lowered(function, _widened(args)).signature)
    lower_builtin(function, *[types.Any] * len(inspect.signature(function).parameters))(lower)


def _least(first: Any, second: Any) -> None: ...


def _most(first: Any, second: Any) -> None: ...


def _register_choice(choose: Callable[..., None], comparison: str) -> None:
    def signature_for(*args: Any) -> Any:
        kind = types.float64 if types.float64 in args else types.int64
        return kind(kind, kind)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        compare = builder.icmp_signed if args[0].type == _WORD else builder.fcmp_ordered
        return builder.select(compare(comparison, args[1], args[0]), args[1], args[0])

    _declare(choose, signature_for)
    lower_builtin(choose, types.Any, types.Any)(lower)


def _whole(number: Any) -> None: ...


_register_choice(_least, "<")
_register_choice(_most, ">")
_declare(_whole, lambda number: types.int64(types.int64))  # numba casts the argument
lower_builtin(_whole, types.int64)(lambda context, builder, signature, args: args[0])
# numba would compile its own versions of these as it does users' code, by its own settings.
_BUILT_INS = {"min": _least, "max": _most, "int": _whole}


class _Library:
    """Stands where numba expects a library, which would optimise and load the code at once."""

    def __init__(self) -> None:
        self.modules: list[str] = []
        self.needed: dict[Any, None] = {}
        self.recorded_timings = None
        self._reload_init: set[Any] = set()

    def create_ir_module(self, name: str) -> Any:
        return ir.Module(name)

    def add_ir_module(self, module: Any) -> None:
        self.modules.append(str(module))

    def add_linking_library(self, library: Any) -> None:
        if isinstance(library, _Library):  # any other is numba's runtime
            self.needed |= library.needed | {library: None}


class _Unit:
    """The functions lowered for one target."""

    def __init__(self, target: Target) -> None:
        self.target, self.instruction_sets = target, target.instruction_sets()
        self._lowered: dict[Any, Any] = {}

    def lowered(self, function: Any, arguments: tuple[Any, ...], result: Any = None) -> Any:
        if (function, arguments) not in self._lowered:
            flags = compiler.Flags()
            flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
            flags.forceinline, flags.error_model, flags.debuginfo = True, "numpy", False
            copy = FunctionType(function.__code__, function.__globals__ | _BUILT_INS)
            self._lowered[function, arguments] = compiler.compile_extra(
                cpu_target.typing_context, cpu_target.target_context, copy, arguments, result,
                flags, {}, library=_Library(),
            )  # fmt: skip
        return self._lowered[function, arguments]


_unit: _Unit  # of the kernel being compiled
_units: dict[Target, _Unit] = {}
_registered: set[Any] = set()


def _entry(name: str, compiled: Any) -> str:
    """Return a module with one function that C can call."""
    context, signature = cpu_target.target_context, compiled.signature
    is_void = signature.return_type == types.void
    result = ir.VoidType() if is_void else context.get_value_type(signature.return_type)
    arguments = [context.get_value_type(argument) for argument in signature.args]
    entry = ir.Function(ir.Module(), ir.FunctionType(result, arguments), name)
    entry.attributes.add("nounwind")
    builder = ir.IRBuilder(entry.append_basic_block())
    _, value = context.call_internal_no_propagate(builder, compiled.fndesc, signature, entry.args)
    builder.ret_void() if is_void else builder.ret(value)
    return str(entry.module)


def optimised(source: Source, target: Target) -> Any:
    """Return a module whose one public function bears the kernel's name."""
    global _unit
    for functions, register in ((PRIMITIVES, _register_primitive), (HELPERS, _register_helper)):
        for function in set(functions) - _registered:
            register(function)
        _registered.update(functions)
    arguments = [_numba_type(argument) for argument in source.arguments]
    if source.access:
        arguments[0] = StructType(source.arguments[0], source.access)
    with global_compiler_lock:
        _unit = _units.get(target) or _units.setdefault(target, _Unit(target))
        try:
            compiled = _unit.lowered(source.function, tuple(arguments), _numba_type(source.result))
        except (errors.TypingError, PermissionError) as error:
            raise TypeError(f"{source.name} does not compile: {error}") from None

    machine, module = target.machine(), llvm.parse_assembly(_entry(source.name, compiled))
    module.triple, module.data_layout = target.triple, str(machine.target_data)
    for library in (compiled.library, *compiled.library.needed):
        for part in map(llvm.parse_assembly, library.modules):
            part.triple, part.data_layout = module.triple, module.data_layout
            module.link_in(part)
    for value in (*module.functions, *module.global_variables):
        if value.name != source.name and not value.is_declaration:
            value.linkage = "internal"
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_unrolling = tuning.loop_vectorization = False  # the loops that matter are short
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
    if needed := [f.name for f in module.functions if f.name.startswith(("numba_", "NRT_", "_ZN"))]:
        raise TypeError(f"{source.name} may raise or allocate: it needs {needed}")
    return module


def machine_code(source: Source, target: Target) -> bytes:
    return bytes(target.machine().emit_object(optimised(source, target)))
