import os
import py_compile
import shutil

import pytest

from seg.native.source import Source, fingerprint
from seg.native.struct import Struct
from seg.support.files import PACKAGE

SMALL_KERNEL = """
import sys, numpy as np, seg.text.utf8 as u
print(u.decode_texts(np.array([65], np.uint8), np.array([1]), 0)[0], "numba" in sys.modules)
"""
COMPILED, CACHED = "[65] True\n", "[65] False\n"


@pytest.fixture
def start(python, tmp_path):
    return lambda: python("-c", SMALL_KERNEL, env={"NUMBA_CACHE_DIR": str(tmp_path)}).stdout


def test_cached_code_needs_no_numba_and_damaged_code_is_replaced(start, tmp_path):
    assert [start(), start()] == [COMPILED, CACHED]
    (code,) = (tmp_path / "seg").iterdir()
    code.write_bytes(code.read_bytes()[:-9])
    assert [start(), start()] == [COMPILED, CACHED]


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_a_folder_that_others_can_write_is_neither_read_nor_written(start, tmp_path):
    start()
    (code,) = (tmp_path / "seg").iterdir()
    (tmp_path / "seg").chmod(0o777)
    assert start() == COMPILED
    code.unlink()
    assert start() == COMPILED
    assert not list((tmp_path / "seg").iterdir())


def test_cutting_is_silent_and_imports_nothing_heavy(python):
    code = """
import sys, seg
seg.lcut("今天天气很好")
print(sorted({"torch", "gensim", "pyarrow", "tqdm", "seg.train", "seg.analyse"} & set(sys.modules)))
"""
    done = python("-W", "error", "-c", code)
    assert (done.stdout, done.stderr) == ("[]\n", "")


CUT = "import seg; print(seg.lcut('a...b', HMM=False), flush=True)"
OLD_RULE, NEW_RULE = "['a', '...', 'b']", "['a', '.', '.', '.', 'b']"


@pytest.fixture
def installed(python, tmp_path):
    """A copy of the package to upgrade, and a way to run it."""
    shutil.copytree(
        PACKAGE,
        tmp_path / "seg",
        ignore=shutil.ignore_patterns("__pycache__"),
        copy_function=shutil.copy,
    )
    env = {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    return lambda code: python("-B", "-c", code, env=env, cwd=tmp_path).stdout.strip()


def test_an_upgrade_under_a_running_process_does_not_poison_the_cache(installed, tmp_path):
    upgrade = """
import pathlib, seg
source = pathlib.Path("seg/engine/routes.py")
source.write_text(source.read_text("utf-8").replace("] == JOIN and", "] == -1 and"), "utf-8")
pathlib.Path("seg/native/compiler.py").write_text("raise SystemExit('the new compiler')")
"""
    assert installed(upgrade + CUT) == OLD_RULE
    shutil.copy(PACKAGE / "native" / "compiler.py", tmp_path / "seg" / "native")
    assert installed(CUT) == NEW_RULE


def test_a_build_without_sources_is_keyed_by_its_code(installed, tmp_path):
    source = tmp_path / "seg" / "engine" / "routes.py"
    text = source.read_text("utf-8")
    for wanted, code in (
        (OLD_RULE, text),
        (NEW_RULE, text.replace("] == JOIN and", "] == -1 and")),
    ):
        source.write_text(code, "utf-8")
        for module in (tmp_path / "seg").rglob("*.py"):
            py_compile.compile(module, module.with_suffix(".pyc"))
            module.unlink()
        assert installed(CUT) == wanted


def test_copying_over_the_package_does_not_kill_a_running_process(installed):
    code = """
import pathlib, seg
seg.lcut("今天")
for file in pathlib.Path("seg").rglob("*.safetensors"):
    file.write_bytes(b"")
print(ascii(seg.lcut("我们喜欢音乐")))
"""
    assert installed(code) == ascii(["我们", "喜欢", "音乐"])


def test_the_key_covers_helpers_constants_and_structs_wherever_they_are():
    def key(constant, field, operator):
        names = {"__name__": "elsewhere", "Struct": Struct, "STEP": constant}
        exec(
            f"class Record(Struct):\n    {field}\n    value: int\n"
            f"def moved(value): return value {operator} STEP\n"
            "def run(record: Record) -> int: return moved(record.value)",
            names,
        )
        return fingerprint(Source("run", names["run"], (names["Record"],), int, None))

    keys = [key(1, "pass", "+"), key(2, "pass", "+"), key(1, "x: int", "+"), key(1, "pass", "-")]
    assert len(set(keys)) == 4 and key(1, "pass", "+") == keys[0]


def test_every_kernel_has_the_same_key_in_every_process(python):
    code = """
import sys, seg.analyse
from seg.native.kernel import KERNELS
from seg.native.source import fingerprint
print(*sorted(fingerprint(kernel.source) for kernel in KERNELS[:: int(sys.argv[1])]), sep="\\n")
"""
    forward, backward = (python("-c", code, step).stdout.splitlines() for step in ("1", "-1"))
    assert forward == backward and len(forward) > 50
