"""A safetensors file with a JSON description, a format version and a checksum."""

from __future__ import annotations

import json
import math
import os
import zlib
from io import BufferedReader
from typing import Any

import numpy as np

from seg.native.struct import aligned_zeros
from seg.support.errors import InputError
from seg.support.files import StrPath
from seg.support.outputs import write_bytes

Arrays = dict[str, np.ndarray]
MAX_FILE_SIZE = 2**31
_MAX_HEADER_SIZE = 100_000_000  # safetensors' own limit
_DTYPES = {"I64": "<i8", "I32": "<i4", "U32": "<u4", "U16": "<u2", "I16": "<i2", "U8": "u1",
           "I8": "i1", "F32": "<f4", "F16": "<f2"}  # fmt: skip


def write_container(
    path: StrPath, kind: str, version: int, description: dict[str, Any], arrays: Arrays
) -> None:
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    text = json.dumps({"format": kind, "version": version, **description})
    arrays["checksum"] = np.array([_checksum(text, arrays)], np.uint32)
    header: dict[str, Any] = {"__metadata__": {"seg": text}}
    codes, start = {np.dtype(dtype): code for code, dtype in _DTYPES.items()}, 0
    for name, array in arrays.items():
        span = [start, start := start + array.nbytes]
        header[name] = {"dtype": codes[array.dtype], "shape": array.shape, "data_offsets": span}
    encoded = json.dumps(header).encode()
    parts = [len(encoded).to_bytes(8, "little"), encoded, *(a.tobytes() for a in arrays.values())]
    write_bytes(path, b"".join(parts))


def read_container(path: StrPath, kind: str, version: int) -> tuple[dict[str, Any], Arrays]:
    """Return the description and the arrays, or say why the file cannot be trusted.

    The file is read and not mapped, since overwriting a mapped file crashes its readers. Each array
    gets memory of its own, so one that is no longer needed can be freed.
    """
    with open(path, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        header_size = int.from_bytes(file.read(8), "little")
        if size > MAX_FILE_SIZE:
            raise InputError(f"{path}: larger than the {MAX_FILE_SIZE >> 30} GiB limit")
        if header_size > _MAX_HEADER_SIZE or file.peek(1)[:1] != b"{":
            raise InputError(f"{path}: not a {kind} file")
        if 8 + header_size > size:
            raise InputError(f"{path}: truncated within its header")
        try:
            header = json.loads(file.read(header_size))
            text = header.pop("__metadata__")["seg"]
            description = json.loads(text)
            _check_kind(path, description, kind, version)
            expected = max(entry["data_offsets"][1] for entry in header.values())
            if expected != (found := size - 8 - header_size):
                problem = "truncated" if expected > found else "altered"
                raise InputError(f"{path}: {problem}: {found} bytes of data, not {expected}")
            spans = (entry["data_offsets"] for entry in header.values())
            if sum(abs(end - start) for start, end in spans) > found:
                raise ValueError("its arrays overlap")
            arrays = {name: _array(file, 8 + header_size, **e) for name, e in header.items()}
            checksum = arrays.pop("checksum").item()
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(f"{path}: altered, or not a {kind} file ({error!r})") from None
    if checksum != _checksum(text, arrays):
        raise InputError(f"{path}: altered: its checksum does not match")
    return description, arrays


def _check_kind(path: StrPath, description: dict[str, Any], kind: str, version: int) -> None:
    if description["format"] != kind:
        raise InputError(f"{path}: a {description['format']} file, not a {kind} file")
    if description["version"] > version:
        raise InputError(
            f"{path}: format version {description['version']} is newer than this seg reads "
            f"({version}); upgrade seg"
        )


def _array(
    file: BufferedReader, origin: int, dtype: str, shape: list[int], data_offsets: list[int]
) -> np.ndarray:
    start, end = data_offsets
    if not 0 <= start <= end or math.prod(shape) * np.dtype(_DTYPES[dtype]).itemsize != end - start:
        raise ValueError("an array's shape and size disagree")
    memory = aligned_zeros(end - start, np.uint8)
    file.seek(origin + start)
    file.readinto(memory.data)
    return memory.view(_DTYPES[dtype]).reshape(shape)


def _checksum(text: str, arrays: Arrays) -> int:
    checksum = zlib.crc32(ascii(text).encode())
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(ascii((name, array.dtype.str, array.shape)).encode(), checksum)
        checksum = zlib.crc32(array.reshape(-1).view(np.uint8).data, checksum)
    return checksum
