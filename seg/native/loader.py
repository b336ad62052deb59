"""Load a kernel's machine code from the cache, compiling it if it is not there."""

from __future__ import annotations

import ctypes
import os
import stat
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from seg.native.source import Source, compiler, fingerprint, hash_of
from seg.native.target import Target, host, llvm, runnable
from seg.support.files import PACKAGE
from seg.support.outputs import replacing

BUILT_IN = PACKAGE / "native" / "compiled"  # as trusted as the package's own code
_SEAL_SIZE = 8
# What `cpython.py` calls. LLVM cannot find them by itself in every build of Python.
_INTERPRETER_FUNCTIONS = """
PyEval_RestoreThread PyEval_SaveThread PyFloat_FromDouble PyList_GetItem PyList_New PyList_Size
PyLong_AsLongLong PyLong_FromLongLong PyTuple_New PyType_GenericAlloc PyUnicode_AsUCS4
PyUnicode_FromKindAndData PyUnicode_GetLength PyUnicode_ReadChar Py_DecRef Py_IncRef
""".split()


def load(source: Source) -> int:
    """Return the address of the kernel's code."""
    found = (stored(source, target) for target in runnable())
    if (code := next(filter(None, found), None)) is None:
        code = compiler().machine_code(source, host())
        for folder in cache_folders():
            with suppress(OSError):
                write(folder / file_name(source, host()), code)
                break
    return link(source.name, code)


def stored(source: Source, target: Target) -> bytes | None:
    name = file_name(source, target)
    return next(filter(None, (_read(f / name) for f in (BUILT_IN, *cache_folders()))), None)


def link(name: str, code: bytes) -> int:
    _linker().add_object_file(llvm().ObjectFileRef.from_data(code))
    _linker().finalize_object()
    return int(_linker().get_function_address(name))


def cache_folders() -> list[Path]:
    """Where code is kept, in order of preference."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, "seg")]
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    user = Path(base or os.path.expanduser("~/.cache"), "seg")
    return [user] * user.is_absolute() + [PACKAGE / "__pycache__"]


def file_name(source: Source, target: Target) -> str:
    digest = hash_of(f"{target}{fingerprint(source)}".encode())
    return f"{source.name}-{digest.hex()}.o"


@cache
def _linker() -> Any:
    for function in _INTERPRETER_FUNCTIONS:
        address = ctypes.cast(getattr(ctypes.pythonapi, function), ctypes.c_void_p).value
        llvm().add_symbol(function, address)
    empty = llvm().parse_assembly("")
    linker = llvm().create_mcjit_compiler(empty, host().machine())
    linker.remove_module(empty)  # or it would be compiled, which pages in most of LLVM
    return linker


def _is_private(status: os.stat_result) -> bool:
    """Say whether only this user and root can write there."""
    if not hasattr(os, "geteuid"):  # Windows: the folders are in the user's profile
        return True
    return status.st_uid in (0, os.geteuid()) and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def _seal(path: Path, code: bytes) -> bytes:
    return hash_of(path.name.encode() + code)


def _read(path: Path) -> bytes | None:
    with suppress(OSError):
        if (is_built_in := path.parent == BUILT_IN) or _is_private(path.parent.stat()):
            with path.open("rb") as file:
                seal, code = file.read(_SEAL_SIZE), file.read()
                is_trusted = is_built_in or _is_private(os.fstat(file.fileno()))
                if is_trusted and seal == _seal(path, code):
                    return code
    return None


def write(path: Path, code: bytes) -> None:
    path.parent.mkdir(0o755, parents=True, exist_ok=True)
    if path.parent != BUILT_IN and not _is_private(path.parent.stat()):
        raise PermissionError(f"{path.parent}: other users can write there, so it is not used")
    path.unlink(missing_ok=True)  # a damaged file's mode may be wrong too
    with replacing(path, 0o644) as partial:
        partial.write_bytes(_seal(path, code) + code)
