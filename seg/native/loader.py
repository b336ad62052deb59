"""Load a kernel's machine code from the cache, compiling it if it is not there."""

from __future__ import annotations

import ctypes
import hashlib
import os
import stat
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm

from seg.files import replacing
from seg.native.cpython import FUNCTIONS
from seg.native.kernel import Kernel
from seg.native.target import host

_PACKAGE = Path(__file__).parent.parent
_KERNEL_PACKAGES = ("native", "text", "lexicon", "model", "engine")
_DIGEST_SIZE = 32


def load(kernel: Kernel[..., Any]) -> int:
    """Return the address of the kernel's code."""
    name = f"{kernel.name}-{_build_key()}.o"
    code = next(filter(None, (_read(folder / name) for folder in cache_folders())), None)
    if code is None:
        from seg.native.compiler import compile_kernel

        code = host().machine().emit_object(compile_kernel(kernel, host()))
        any(_write(folder / name, code) for folder in cache_folders())
    _linker().add_object_file(llvm.ObjectFileRef.from_data(code))
    _linker().finalize_object()
    return int(_linker().get_function_address(kernel.name))


def cache_folders() -> list[Path]:
    """Where code is kept, in order of preference."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, "seg")]
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    user = Path(base or os.path.expanduser("~/.cache"), "seg")
    return [user] * user.is_absolute() + [_PACKAGE / "__pycache__"]


@cache
def _linker() -> Any:
    for function in FUNCTIONS:
        address = ctypes.cast(getattr(ctypes.pythonapi, function), ctypes.c_void_p).value
        llvm.add_symbol(function, address)
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), host().machine())


@cache
def _build_key() -> str:
    digest = hashlib.sha256(repr((host(), llvm.llvm_version_info)).encode())
    for package in _KERNEL_PACKAGES:
        for source in sorted((_PACKAGE / package).glob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()[:20]


def _is_private(status: os.stat_result) -> bool:
    """Say whether only this user and root can write there."""
    if not hasattr(os, "geteuid"):  # Windows: the folders are in the user's profile
        return True
    return status.st_uid in (0, os.geteuid()) and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def _seal(path: Path, code: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + code).digest()


def _read(path: Path) -> bytes | None:
    with suppress(OSError):
        if _is_private(path.parent.stat()):
            with path.open("rb") as file:
                seal, code = file.read(_DIGEST_SIZE), file.read()
                if _is_private(os.fstat(file.fileno())) and seal == _seal(path, code):
                    return code
    return None


def _write(path: Path, code: bytes) -> bool:
    with suppress(OSError):
        path.parent.mkdir(0o755, parents=True, exist_ok=True)
        if _is_private(path.parent.stat()):
            with replacing(path) as partial:
                partial.touch(0o644)
                partial.write_bytes(_seal(path, code) + code)
            return True
    return False
