"""The same tokens on every CPU, and no read or write outside an array."""

from importlib.util import find_spec
from pathlib import Path

import llvmlite.binding as llvm
import pytest

from seg.engine.network import run_lstm
from seg.native.source import compiler
from seg.native.target import Target, host, runnable

TESTS = Path(__file__).parent.parent


@pytest.mark.parametrize(
    "settings",
    [
        *({"NUMBA_CPU_NAME": kind.cpu, "NUMBA_CPU_FEATURES": kind.features} for kind in runnable()),
        {"NUMBA_CPU_NAME": "generic"},
        *[
            {"NUMBA_CPU_NAME": "nocona"},
            {"NUMBA_ENABLE_AVX": "0", "NUMBA_OPT": "0", "NUMBA_DISABLE_JIT": "1"},
        ] * host().triple.startswith("x86"),
    ],
    ids=lambda settings: str([*settings.values()])[-30:],
)  # fmt: skip
def test_other_cpus_give_the_same_scores(python, tmp_path, settings):
    other = python(TESTS / "checksum.py", env=settings | {"NUMBA_CACHE_DIR": str(tmp_path)})
    assert other.stdout == (TESTS / "checksum.txt").read_text()


def test_this_cpu_gives_the_committed_scores(python):
    assert python(TESTS / "checksum.py").stdout == (TESTS / "checksum.txt").read_text()


@pytest.mark.parametrize(
    ("target", "instructions"),
    [
        (Target("arm64-apple-darwin", "apple-m1", ""), ["sdot", "sqrdmulh"]),
        (Target("aarch64-unknown-linux-gnu", "generic", "+neon"), ["sqrdmulh"]),
    ],
)
def test_the_vector_code_compiles_for_arm(target, instructions):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    assembly = target.machine().emit_assembly(compiler().optimised(run_lstm.source, target))
    assert all(instruction in assembly for instruction in instructions)


def test_engine_stays_within_bounds(python, tmp_path):
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    tests = ["engine", "text", "lexicon/test_user_words.py", "test_modes.py", "test_posseg.py",
             "analyse", "test_entities.py", "test_learn.py", "test_patterns.py", "test_search.py",
             *["test_arrow.py"] * bool(find_spec("pyarrow"))]  # fmt: skip
    python("-m", "pytest", "-q", "-x", "-p", "no:cacheprovider", *tests, env=checked, cwd=TESTS)


def test_the_bounds_check_can_fail(python, tmp_path):
    code = "import numpy as np, seg.text.utf8 as u\n"
    code += "u.decode_texts(np.array([0xE4], np.uint8), np.array([1]), 0)"
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    done = python("-c", code, env=checked, check=False, cwd=tmp_path)
    assert done.returncode not in (0, 1)
