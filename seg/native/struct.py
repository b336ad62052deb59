"""Records of arrays and integers that Python and kernels both read.

A kernel takes a record as one pointer, so a call costs the same however much it is given.
"""

import ctypes
import inspect
import mmap
from typing import Any, ClassVar, dataclass_transform, get_args, get_origin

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
    memory = mmap.mmap(-1, length * np.dtype(dtype).itemsize, access=mmap.ACCESS_COPY)
    return np.frombuffer(memory, dtype)


def aligned(array: npt.NDArray[Any], dtype: npt.DTypeLike) -> npt.NDArray[Any]:
    """Return a flat copy that starts on a cache line."""
    copy = aligned_zeros(array.size, dtype)
    copy.reshape(array.shape)[...] = array
    return copy


class _Integer:
    """An integer field. It lives in the record's memory, since kernels may write it."""

    def __init__(self, word: int) -> None:
        self._word = word

    def __get__(self, record: "Struct", owner: type) -> Any:
        return self if record is None else record._words[self._word]


@dataclass_transform(kw_only_default=True)
class Struct:
    """Subclasses annotate fields: `int`, a flat array, or another Struct.

    A field takes two words: the integer or address, then an array's length.
    """

    layout: ClassVar[dict[str, tuple[int, Any, np.dtype[Any] | None]]]

    def __init_subclass__(cls) -> None:
        fields = inspect.get_annotations(cls).items()
        cls.layout = {name: (2 * i, kind, dtype_of(kind)) for i, (name, kind) in enumerate(fields)}
        for name, (word, kind, _) in cls.layout.items():
            if kind is int:
                setattr(cls, name, _Integer(word))

    def __init__(self, **fields: Any) -> None:
        self._words = (ctypes.c_int64 * (2 * len(self.layout)))()
        self.address = ctypes.addressof(self._words)
        for name, value in fields.items():
            setattr(self, name, value)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self.layout:
            word, kind, dtype = self.layout[name]
            if kind is int:
                self._words[word] = value
                return
            if dtype is None:
                self._words[word] = value.address
            elif value.dtype == dtype and value.ndim == 1 and value.flags.c_contiguous:
                self._words[word : word + 2] = [value.ctypes.data, len(value)]
            else:
                raise TypeError(f"{name} must be a flat, contiguous array of {dtype}")
        self.__dict__[name] = value  # keeps the memory alive
