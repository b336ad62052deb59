"""The switch that makes `import jieba` give seg."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

from seg.runtime.segmenter import set_usual_standard
from seg.tokenizer import dt

STANDARD_VARIABLE = "SEG_JIEBA_STANDARD"  # tells child processes which was chosen
_STAND_INS = {"jieba": "seg", "jieba_fast": "seg", "rjieba": "seg.compat.rjieba"}
SHIM = str(Path(__file__).with_name("shim"))


class _JiebaImporter:
    """Answers for `jieba` and its submodules with seg's very modules, so state is shared."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        package, _, rest = name.partition(".")
        ours = f"{_STAND_INS[package]}.{rest}".rstrip(".") if package in _STAND_INS else None
        if ours and not (rest and package == "rjieba") and (real := importlib.util.find_spec(ours)):
            spec = ModuleSpec(name, self, origin=real.origin, loader_state=real.name)  # type: ignore[arg-type]
            spec.submodule_search_locations = real.submodule_search_locations
            return spec
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        # The import system returns whatever stands in sys.modules afterwards.
        real = module.__spec__.loader_state
        sys.modules[module.__name__] = importlib.import_module(real)
        # Importing analyse.textrank again, by its other name, would replace the function.
        for name in [name for name in sys.modules if name.startswith("seg.analyse.")]:
            for package in ("jieba", "jieba_fast"):
                sys.modules[package + name.removeprefix("seg")] = sys.modules[name]


_IMPORTER = _JiebaImporter()


def install_as_jieba(standard: str | None = None) -> None:
    """Make `import jieba`, `jieba_fast` and `rjieba` give seg.

    Call it first: a module that has already imported the real one keeps it. From then on, any
    tokenizer that is not told its standard has this one: by default "jieba".
    """
    standard = standard or os.environ.get(STANDARD_VARIABLE) or "jieba"
    set_usual_standard(standard, dt)
    os.environ[STANDARD_VARIABLE] = standard
    if _IMPORTER not in sys.meta_path:
        for name in [name for name in sys.modules if name.partition(".")[0] in _STAND_INS]:
            del sys.modules[name]
        sys.meta_path.insert(0, _IMPORTER)
        sys.path.insert(0, SHIM)  # spawned workers inherit the path, but not the importer
