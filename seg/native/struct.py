"""Records of arrays and integers that Python and kernels both read.

A kernel takes a record as one pointer, so a call costs the same however much it is given.
"""

import ctypes
import mmap
from collections.abc import Iterator
from inspect import get_annotations
from typing import Any, ClassVar, NamedTuple, Self, dataclass_transform, get_args, get_origin

import numpy as np
import numpy.typing as npt

Bytes = npt.NDArray[np.uint8]
Int8s = npt.NDArray[np.int8]
Int16s = npt.NDArray[np.int16]
Int32s = npt.NDArray[np.int32]
UInt32s = npt.NDArray[np.uint32]
Int64s = npt.NDArray[np.int64]
Floats = npt.NDArray[np.float64]

CACHE_LINE = 64


def dtype_of(annotation: Any) -> np.dtype[Any] | None:
    """Return the element type of an array annotation, and None for any other."""
    if get_origin(annotation) is not get_origin(Bytes):
        return None
    element = get_args(annotation)[-1]
    return np.dtype((get_args(element) or [element])[0])


def aligned_zeros(length: int, dtype: npt.DTypeLike) -> npt.NDArray[Any]:
    """Return zeros that start on a cache line; a vector load across two lines costs double."""
    size = length * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(dtype)


def lazy_zeros(length: int, dtype: npt.DTypeLike) -> npt.NDArray[Any]:
    """Return zeros whose pages take memory only once written. numpy's would be huge pages."""
    memory = mmap.mmap(-1, max(length, 1) * np.dtype(dtype).itemsize, access=mmap.ACCESS_COPY)
    return np.frombuffer(memory, dtype, length)


def aligned(array: npt.NDArray[Any], dtype: npt.DTypeLike) -> npt.NDArray[Any]:
    """Return a flat copy that starts on a cache line."""
    copy = aligned_zeros(array.size, dtype)
    copy.reshape(array.shape)[...] = array
    return copy


class _Size(NamedTuple):
    length: int
    per_width: int


def sized(length: int = 0, *, per_width: int = 0) -> Any:
    """Say how many elements `Struct.allocate` gives an array: `length + per_width * width`."""
    return _Size(length, per_width)


class Field(NamedTuple):
    word: int  # a field takes two words: the integer or address, then an array's length
    kind: Any
    dtype: np.dtype[Any] | None
    size: _Size | None


class _Integer:
    """An integer field. It lives in the record's memory, since kernels may write it."""

    def __init__(self, word: int) -> None:
        self._word = word

    def __get__(self, record: "Struct", owner: type) -> Any:
        return self if record is None else record._words[self._word]


@dataclass_transform(kw_only_default=True)
class Struct:
    """Subclasses annotate fields: `int`, a flat array, or another Struct. Integers start at 0."""

    layout: ClassVar[dict[str, Field]] = {}
    address: ClassVar[int]
    _words: ClassVar[Any]

    def __init_subclass__(cls) -> None:
        cls.layout = {}
        for index, (name, kind) in enumerate(get_annotations(cls, eval_str=True).items()):
            size = vars(cls).get(name)
            cls.layout[name] = Field(2 * index, kind, dtype_of(kind), size or None)
            if kind is int:
                setattr(cls, name, _Integer(2 * index))

    def __init__(self, **fields: Any) -> None:
        words = (ctypes.c_int64 * (2 * len(self.layout)))()
        vars(self).update(_words=words, address=ctypes.addressof(words))
        for name, value in fields.items():
            setattr(self, name, value)
        for name, field in self.layout.items():
            if field.kind is not int and name not in fields:
                raise TypeError(f"{type(self).__name__} needs its field {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self.layout:
            raise AttributeError(f"{type(self).__name__} has no field {name!r}")
        word, kind, dtype, _ = self.layout[name]
        if kind is int:
            self._words[word] = value
            return
        if dtype is None:
            if not isinstance(value, kind):
                raise TypeError(f"{name} must be a {kind.__name__}, not {type(value).__name__}")
            self._words[word] = value.address
        elif value.dtype == dtype and value.ndim == 1 and value.flags.c_contiguous:
            self._words[word : word + 2] = [value.ctypes.data, len(value)]
        else:
            raise TypeError(f"{name} must be a flat, contiguous array of {dtype}")
        vars(self)[name] = value  # keeps the memory alive

    @classmethod
    def leaves(cls) -> Iterator[tuple[str, Field]]:
        """Yield every integer and array, with its dotted path."""
        for name, field in cls.layout.items():
            if field.kind is int or field.dtype:
                yield name, field
            else:
                yield from ((f"{name}.{path}", leaf) for path, leaf in field.kind.leaves())

    @classmethod
    def allocate(cls, width: int = 0) -> Self:
        """Make one with every array at its declared size. Pages cost memory only once used."""
        places, end = {}, 0
        for path, field in cls.leaves():
            if field.dtype:
                if field.size is None:
                    raise TypeError(f"{cls.__name__}.{path} has no size; give it one with sized()")
                size = (field.size.length + field.size.per_width * width) * field.dtype.itemsize
                places[path] = slice(end, end + size)
                # Arrays start on different lines of a page, or they would fight for cache sets.
                end += (size // CACHE_LINE + 1 | 1) * CACHE_LINE
        memory = lazy_zeros(end, np.uint8)

        def build(struct: Any, prefix: str) -> Any:
            return struct(**{
                name: memory[places[prefix + name]].view(dtype) if dtype
                else build(kind, f"{prefix}{name}.")
                for name, (_, kind, dtype, _) in struct.layout.items()
                if kind is not int
            })  # fmt: skip

        return build(cls, "")
