"""A frozen app gets seg's models, the modules that it loads by name, and its machine code."""

import os

from PyInstaller import isolated
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_data_files


@isolated.decorate
def _compile(folder: str) -> None:
    import seg

    seg.compile_ahead("all", folder=folder)


_compile(compiled := os.path.join(CONF["workpath"], "seg-compiled"))
datas = [
    *collect_data_files("seg", excludes=["native/compiled"]),
    (compiled, "seg/native/compiled"),
]
hiddenimports = [
    f"seg.{name}" for name in "analyse compat.rjieba finalseg native.compiler posseg search".split()
]
