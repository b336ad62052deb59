"""The switch that makes `import jieba` give seg."""

from __future__ import annotations

import importlib
import importlib.util
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

SHIM = str(Path(__file__).with_name("shim"))


class _JiebaImporter:
    """Answers for `jieba` and its submodules with seg's very modules, so state is shared."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        package, _, rest = name.partition(".")
        if package == "jieba" and (real := importlib.util.find_spec(f"seg.{rest}".rstrip("."))):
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
            sys.modules["jieba" + name.removeprefix("seg")] = sys.modules[name]


_IMPORTER = _JiebaImporter()


def install_as_jieba() -> None:
    """Make `import jieba`, `jieba.posseg` and `jieba.analyse` give seg.

    Call it first: a module that has already imported the real jieba keeps it.
    """
    if _IMPORTER not in sys.meta_path:
        for name in [name for name in sys.modules if name.partition(".")[0] == "jieba"]:
            del sys.modules[name]
        sys.meta_path.insert(0, _IMPORTER)
        sys.path.insert(0, SHIM)  # spawned workers inherit the path, but not the importer
