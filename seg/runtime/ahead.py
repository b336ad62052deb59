"""Compile every kernel ahead of time, so that no later process has to."""

from __future__ import annotations

import importlib
from collections.abc import Iterable
from pathlib import Path

from seg.native import loader
from seg.native.kernel import KERNELS
from seg.native.source import compiler
from seg.native.target import host, kinds
from seg.support.files import StrPath
from seg.support.lock import LOCK

_LOADED_LATE = ("seg.engine.ranking", "seg.lexicon.noise", "seg.text.utf8")


def compile_ahead(
    cpus: str | Iterable[str] = (), *, into_package: bool = False, folder: StrPath | None = None
) -> Path:
    """Compile for this CPU, or for the named kinds or "all". Return the folder that has the code.

    It goes to the cache or, so that it travels with seg, `into_package`.
    """
    names, known = [cpus] if isinstance(cpus, str) else list(cpus), kinds()
    if unknown := [name for name in names if name not in (*known, "all")]:
        raise ValueError(f"no kind of CPU is named {unknown[0]!r}; there are {', '.join(known)}")
    targets = [known[name] for name in (known if "all" in names else names)] or [host()]
    place = Path(folder or (loader.BUILT_IN if into_package else loader.cache_folders()[0]))
    for module in _LOADED_LATE:
        importlib.import_module(module)
    with LOCK:
        for target in targets:
            for kernel in [kernel for kernel in KERNELS if kernel.name.startswith("seg.")]:
                code = loader.stored(kernel.source, target)
                code = code or compiler().machine_code(kernel.source, target)
                loader.write(place / loader.file_name(kernel.source, target), code)
    return place
