"""A safetensors file with a JSON description, a format version and a checksum."""

from __future__ import annotations

import json
import math
import mmap
import os
import zlib
from typing import Any

import numpy as np

from seg.files import InputError, StrPath, replacing
from seg.native.struct import CACHE_LINE, aligned

Arrays = dict[str, np.ndarray]
MAX_FILE_SIZE = 2**31
_MAX_HEADER_SIZE = 100_000_000  # safetensors' own limit
_DTYPES = {"I64": "<i8", "I32": "<i4", "U32": "<u4", "U16": "<u2", "U8": "u1", "I8": "i1",
           "F32": "<f4", "F16": "<f2"}  # fmt: skip


def write_container(
    path: StrPath, kind: str, version: int, description: dict[str, Any], arrays: Arrays
) -> None:
    from safetensors.numpy import save

    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    text = json.dumps({"format": kind, "version": version, **description})
    arrays["checksum"] = np.array([_checksum(text, arrays)], np.uint32)
    data = save(arrays, {"seg": text})
    # Lengthen the header with spaces, as the format allows, so that mapped arrays are aligned.
    header_end = 8 + int.from_bytes(data[:8], "little")
    padding = b" " * (-header_end % CACHE_LINE)
    size = (header_end - 8 + len(padding)).to_bytes(8, "little")
    with replacing(path) as partial:
        partial.write_bytes(size + data[8:header_end] + padding + data[header_end:])


def read_container(
    path: StrPath, kind: str, version: int, *, mapped: bool = False
) -> tuple[dict[str, Any], Arrays]:
    """Return the description and the arrays, or say why the file cannot be trusted.

    The safetensors library copies arrays; reading the header here lets processes share a mapping.
    Only our own files are mapped, since overwriting a mapped file crashes its readers.
    """
    with open(path, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        header_size = int.from_bytes(file.read(8), "little")
        if size > MAX_FILE_SIZE:
            raise InputError(f"{path}: larger than the {MAX_FILE_SIZE >> 30} GiB limit")
        if header_size > _MAX_HEADER_SIZE or file.read(1) != b"{":
            raise InputError(f"{path}: not a {kind} file")
        if 8 + header_size > size:
            raise InputError(f"{path}: truncated within its header")
        file.seek(0)
        if mapped:
            mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            data = np.frombuffer(mapping, np.uint8)
        else:
            data = aligned(np.frombuffer(file.read(), np.uint8), np.uint8)
    body = data[8 + header_size :]
    try:
        header = json.loads(data[8 : 8 + header_size].tobytes())
        text = header.pop("__metadata__")["seg"]
        description = json.loads(text)
        if description["format"] != kind:
            raise InputError(f"{path}: a {description['format']} file, not a {kind} file")
        if description["version"] > version:
            raise InputError(
                f"{path}: format version {description['version']} is newer than this seg reads "
                f"({version}); upgrade seg"
            )
        expected = max(entry["data_offsets"][1] for entry in header.values())
        if expected != len(body):
            problem = "truncated" if expected > len(body) else "altered"
            raise InputError(f"{path}: {problem}: {len(body)} bytes of data, not {expected}")
        arrays = {name: _array(body, **entry) for name, entry in header.items()}
        checksum = arrays.pop("checksum").item()
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path}: altered, or not a {kind} file ({error!r})") from None
    if checksum != _checksum(text, arrays):
        raise InputError(f"{path}: altered: its checksum does not match")
    if mapped and hasattr(mmap, "MADV_DONTNEED"):
        mapping.madvise(mmap.MADV_DONTNEED)  # the checksum read pages that cutting may never need
    return description, arrays


def _array(body: np.ndarray, dtype: str, shape: list[int], data_offsets: list[int]) -> np.ndarray:
    start, end = data_offsets
    flat = body[start:end].view(_DTYPES[dtype])
    if math.prod(shape) != len(flat):
        raise ValueError("an array's shape and size disagree")
    return flat.reshape(shape)


def _checksum(text: str, arrays: Arrays) -> int:
    checksum = zlib.crc32(ascii(text).encode())
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(ascii((name, array.dtype.str, array.shape)).encode(), checksum)
        checksum = zlib.crc32(array.reshape(-1).view(np.uint8).data, checksum)
    return checksum
