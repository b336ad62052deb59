"""A small vocabulary for writing vector code as LLVM IR.

All arithmetic is on integers and is defined lane by lane, so every CPU gives the same result.
Where a CPU has an instruction for an operation it is named; elsewhere the operation is spelt out.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ClassVar


class Vector:
    """Subclasses name the vector types that kernels may hold in a variable."""

    bits: ClassVar[int]
    lanes: ClassVar[int]


class Emitter:
    def __init__(self, builder: Any, instruction_sets: frozenset[str], check_bounds: bool) -> None:
        from llvmlite import ir

        self.ir = ir
        self.builder = builder
        self.instruction_sets = instruction_sets
        self.check_bounds = check_bounds
        self.word = ir.IntType(64)

    def vector_type(self, bits: int, lanes: int) -> Any:
        return self.ir.VectorType(self.ir.IntType(bits), lanes)

    def constant(self, bits: int, values: Sequence[int]) -> Lanes:
        return Lanes(self, self.vector_type(bits, len(values))(list(values)))

    def offset(self, index: Any, extra: int) -> Any:
        return self.builder.add(index, self.word(extra))

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        module = self.builder.module
        signature = self.ir.FunctionType(result, [argument.type for argument in arguments])
        function = module.globals.get(name) or self.ir.Function(module, signature, name)
        return self.builder.call(function, arguments)

    def prefetch(self, pointer: Any) -> None:
        read, keep, data = map(self.ir.IntType(32), (0, 3, 1))
        line = self.builder.bitcast(pointer, self.ir.IntType(8).as_pointer())
        self.call("llvm.prefetch.p0", self.ir.VoidType(), line, read, keep, data)

    def tag(self, access: Any, kind: str) -> Any:
        """Tell LLVM that a load or store never touches memory of another kind."""
        module = self.builder.module
        node = module.add_metadata([kind, module.add_metadata(["seg"]), self.word(0)])
        access.set_metadata("tbaa", module.add_metadata([node, node, self.word(0)]))
        return access

    def broadcast(self, scalar: Any, lanes: int) -> Lanes:
        single = self.ir.VectorType(scalar.type, 1)(None)
        return Lanes(self, self.builder.insert_element(single, scalar, self.word(0)))[[0] * lanes]

    def concatenate(self, parts: Sequence[Lanes]) -> Lanes:
        """Join a power of two of equal vectors."""
        if len(parts) == 1:
            return parts[0]
        half = len(parts) // 2
        first, second = self.concatenate(parts[:half]), self.concatenate(parts[half:])
        return first.shuffle(second, range(2 * len(first)))

    def loop(
        self, count: Any, stride: int, state: list[Lanes], body: Callable[..., list[Lanes]]
    ) -> list[Lanes]:
        """Emit `for index in range(0, count, stride): state = body(index, state)`; count > 0."""
        builder, before = self.builder, self.builder.block
        inside, after = builder.append_basic_block(), builder.append_basic_block()
        builder.branch(inside)
        builder.position_at_end(inside)
        initial = [self.word(0), *(lanes.vector for lanes in state)]
        index, *carried = phis = [builder.phi(value.type) for value in initial]
        result = body(index, [Lanes(self, phi) for phi in carried])
        following = [self.offset(index, stride), *(lanes.vector for lanes in result)]
        for phi, first, later in zip(phis, initial, following, strict=True):
            phi.add_incoming(first, before)
            phi.add_incoming(later, builder.block)
        back = builder.cbranch(builder.icmp_signed("<", following[0], count), inside, after)
        # Unrolling these loops costs compile time and gains nothing.
        module = builder.module
        hint = module.add_metadata([self.ir.MetaDataString(module, "llvm.loop.unroll.disable")])
        loop = self.ir.MDValue(module, [], name=str(len(module.metadata)))
        loop.operands = (loop, hint)
        back.set_metadata("llvm.loop", loop)
        builder.position_at_end(after)
        return result


class Span:
    """An array inside a kernel."""

    def __init__(self, emitter: Emitter, value: Any, read_only: str = "") -> None:
        """`read_only` is the name of a field that the kernel may not write."""
        self._emitter, self._read_only = emitter, read_only
        self._data = emitter.builder.extract_value(value, 0)
        self._length = emitter.builder.extract_value(value, 1)

    def pointer(self, index: Any, elements: int) -> Any:
        emitter, builder = self._emitter, self._emitter.builder
        if emitter.check_bounds:
            below = builder.icmp_signed("<", index, emitter.word(0))
            above = builder.icmp_signed(">", emitter.offset(index, elements), self._length)
            with builder.if_then(builder.or_(below, above), likely=False):
                emitter.call("abort", emitter.ir.VoidType())
        return builder.gep(self._data, [index], inbounds=True)

    def _vector_pointer(self, index: Any, lanes: int) -> Any:
        vector = self._emitter.ir.VectorType(self._data.type.pointee, lanes)
        return self._emitter.builder.bitcast(self.pointer(index, lanes), vector.as_pointer())

    def _tagged(self, access: Any) -> Any:
        return self._emitter.tag(access, str(self._data.type.pointee))

    def _check_writable(self) -> None:
        if self._read_only:
            raise PermissionError(f"writes {self._read_only!r}, which it declares only as read")

    def get(self, index: Any) -> Any:
        return self._tagged(self._emitter.builder.load(self.pointer(index, 1)))

    def set(self, index: Any, element: Any) -> None:
        self._check_writable()
        self._tagged(self._emitter.builder.store(element, self.pointer(index, 1)))

    def load(self, index: Any, lanes: int) -> Lanes:
        pointer = self._vector_pointer(index, lanes)
        return Lanes(self._emitter, self._tagged(self._emitter.builder.load(pointer, align=1)))

    def store(self, index: Any, lanes: Lanes) -> None:
        self._check_writable()
        pointer = self._vector_pointer(index, len(lanes))
        self._tagged(self._emitter.builder.store(lanes.vector, pointer, align=1))


class Lanes:
    """A vector of signed integers. An `int` operand stands for that value in every lane."""

    def __init__(self, emitter: Emitter, vector: Any) -> None:
        self._emitter = emitter
        self._builder = emitter.builder
        self.vector = vector
        self.bits: int = vector.type.element.width

    def __len__(self) -> int:
        return int(self.vector.type.count)

    def _of(self, vector: Any) -> Lanes:
        return Lanes(self._emitter, vector)

    def _like(self, other: Lanes | int) -> Lanes:
        if isinstance(other, int):
            return self._emitter.constant(self.bits, [other] * len(self))
        return other

    def _intrinsic(self, name: str, other: Lanes | int) -> Lanes:
        name = f"llvm.{name}.v{len(self)}i{self.bits}"
        operand = self._like(other).vector
        return self._of(self._emitter.call(name, self.vector.type, self.vector, operand))

    def __add__(self, other: Lanes | int) -> Lanes:
        return self._of(self._builder.add(self.vector, self._like(other).vector))

    def __sub__(self, other: Lanes | int) -> Lanes:
        return self._of(self._builder.sub(self.vector, self._like(other).vector))

    def __neg__(self) -> Lanes:
        return self._like(0) - self

    def __mul__(self, other: Lanes | int) -> Lanes:
        return self._of(self._builder.mul(self.vector, self._like(other).vector))

    def __lshift__(self, other: Lanes | int) -> Lanes:
        return self._of(self._builder.shl(self.vector, self._like(other).vector))

    def __rshift__(self, other: Lanes | int) -> Lanes:
        return self._of(self._builder.ashr(self.vector, self._like(other).vector))

    def __getitem__(self, lanes: slice | Sequence[int]) -> Lanes:
        return self.shuffle(self, range(len(self))[lanes] if isinstance(lanes, slice) else lanes)

    def shuffle(self, other: Lanes, lanes: Sequence[int]) -> Lanes:
        mask = self._emitter.constant(32, lanes).vector
        return self._of(self._builder.shuffle_vector(self.vector, other.vector, mask))

    def split(self, lanes: int) -> list[Lanes]:
        return [self[start : start + lanes] for start in range(0, len(self), lanes)]

    def resize(self, bits: int) -> Lanes:
        """Sign-extend or truncate each lane."""
        if bits == self.bits:
            return self
        convert = self._builder.sext if bits > self.bits else self._builder.trunc
        return self._of(convert(self.vector, self._emitter.vector_type(bits, len(self))))

    def view(self, bits: int) -> Lanes:
        vector_type = self._emitter.vector_type(bits, len(self) * self.bits // bits)
        return self._of(self._builder.bitcast(self.vector, vector_type))

    def scalar(self) -> Any:
        """All the lanes as one integer."""
        return self._builder.bitcast(self.vector, self._emitter.ir.IntType(len(self) * self.bits))

    def compare(self, operator: str, other: Lanes | int) -> Lanes:
        return self._of(self._builder.icmp_signed(operator, self.vector, self._like(other).vector))

    def select(self, if_true: Lanes, if_false: Lanes) -> Lanes:
        return self._of(self._builder.select(self.vector, if_true.vector, if_false.vector))

    def minimum(self, other: Lanes | int) -> Lanes:
        return self._intrinsic("smin", other)

    def maximum(self, other: Lanes | int) -> Lanes:
        return self._intrinsic("smax", other)

    def magnitude(self, limit: int) -> Lanes:
        """The absolute value, at most `limit`; right for the most negative lane too."""
        return self.compare("<", 0).select(-self, self)._intrinsic("umin", limit)

    def add_saturating(self, other: Lanes) -> Lanes:
        return self._intrinsic("sadd.sat", other)

    def narrow_saturating(self) -> Lanes:
        """int32 to int16."""
        return self.minimum(32767).maximum(-32768).resize(16)

    def multiply_fraction(self, other: Lanes | int) -> Lanes:
        """int16 times int16 / 32768, rounded. The two are never both -32768."""
        other = self._like(other)
        for needs, name, lanes in (
            ("avx512bw", "llvm.x86.avx512.pmul.hr.sw.512", 32),
            ("avx2", "llvm.x86.avx2.pmul.hr.sw", 16),
            ("ssse3", "llvm.x86.ssse3.pmul.hr.sw.128", 8),
            ("neon", "llvm.aarch64.neon.sqrdmulh.v8i16", 8),
        ):
            if needs in self._emitter.instruction_sets:
                pairs = zip(self.split(lanes), other.split(lanes), strict=True)
                return self._emitter.concatenate([a._call(name, 16, b) for a, b in pairs])
        return ((self.resize(32) * other.resize(32) + (1 << 14)) >> 15).resize(16)

    def multiply_pairs(self, other: Lanes | int) -> Lanes:
        """Multiply int16 lanes and add neighbours, giving half as many int32 lanes."""
        products = self.resize(32) * self._like(other).resize(32)
        return products[0::2] + products[1::2]

    def add_dot_products(self, inputs: Lanes, weights: Lanes) -> Lanes:
        """Add to each int32 lane the dot product of four input bytes and four weight bytes.

        Inputs are 0 to 127, so signed and unsigned instructions agree and none saturates.
        """
        has = self._emitter.instruction_sets
        if "avx512vnni" in has or "avxvnni" in has:
            name = f"llvm.x86.avx512.vpdpbusd.{32 * len(self)}"
            # LLVM reads this form, with int32 operands, in every version.
            return self._call(name, 32, inputs.view(32), weights.view(32))
        if "dotprod" in has:
            return self._call("llvm.aarch64.neon.sdot.v4i32.v16i8", 32, inputs, weights)
        if "ssse3" in has:
            names = {4: "ssse3.pmadd.ub.sw.128", 8: "avx2.pmadd.ub.sw", 16: "avx512.pmaddubs.w.512"}
            return self + inputs._call(f"llvm.x86.{names[len(self)]}", 16, weights).multiply_pairs(
                1
            )
        a, b = inputs.view(16), weights.view(16)
        pairs = ((a << 8) >> 8) * ((b << 8) >> 8) + (a >> 8) * (b >> 8)
        return self + pairs.multiply_pairs(1)

    def _call(self, name: str, bits: int, *others: Lanes) -> Lanes:
        result = self._emitter.vector_type(bits, len(self) * self.bits // bits)
        operands = [lanes.vector for lanes in (self, *others)]
        return self._of(self._emitter.call(name, result, *operands))


def register_lanes(emitter: Emitter) -> int:
    """How many int32 lanes `add_dot_products` takes at a time."""
    has = emitter.instruction_sets
    return 16 if "avx512bw" in has else 8 if "avx2" in has else 4
