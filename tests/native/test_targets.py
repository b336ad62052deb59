"""The same tokens on every CPU, and no read or write outside an array."""

import platform
from pathlib import Path

import pytest

from seg.native.target import Target

TESTS = Path(__file__).parent.parent
IS_X86 = platform.machine() in ("x86_64", "AMD64")
CUT_AND_SCORE = """
import sys, zlib, seg
text = open(sys.argv[1], encoding="utf-8").read().replace(" ", "")
print(seg.lcut(text))
for piece in seg.dt.pipeline(("words", True)).pieces(text):
    print(zlib.crc32(piece.scores[: 4 * piece.steps].data))
"""


@pytest.mark.parametrize(
    "cpu",
    [
        {"NUMBA_CPU_NAME": "generic"},
        {"NUMBA_CPU_NAME": "haswell"},
        {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""},
        {"NUMBA_CPU_NAME": "core2", "NUMBA_CPU_FEATURES": "+ssse3"},
    ],
    ids=str,
)
def test_other_cpus_give_the_same_scores(python, sample_path, tmp_path, cpu):
    if not IS_X86 and cpu["NUMBA_CPU_NAME"] != "generic":
        pytest.skip("an x86 CPU's code")
    other = python("-c", CUT_AND_SCORE, sample_path, env=cpu | {"NUMBA_CACHE_DIR": str(tmp_path)})
    assert other.stdout == python("-c", CUT_AND_SCORE, sample_path).stdout


@pytest.mark.parametrize(
    ("target", "instructions"),
    [
        (Target("arm64-apple-darwin", "apple-m1", ""), ["sdot", "sqrdmulh"]),
        (Target("aarch64-unknown-linux-gnu", "generic", "+neon"), ["sqrdmulh"]),
    ],
)
def test_kernels_compile_for_arm(python, target, instructions):
    # In a process of its own, since numba also links what it compiles into the running one.
    code = f"""
import llvmlite.binding as llvm
from seg.engine.network import run_lstm, score
from seg.lexicon.matching import match
from seg.native.compiler import compile_kernel
from seg.native.target import Target
llvm.initialize_all_targets(); llvm.initialize_all_asmprinters()
target = {target!r}
for kernel in (run_lstm, score, match):
    print(target.machine().emit_assembly(compile_kernel(kernel, target)))
"""
    assembly = python("-c", code).stdout
    assert all(instruction in assembly for instruction in instructions)


def test_engine_stays_within_bounds(python, tmp_path):
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    tests = ["engine", "text", "lexicon/test_user_words.py", "test_modes.py", "test_posseg.py",
             "test_arrow.py", "analyse"]  # fmt: skip
    python("-m", "pytest", "-q", "-x", "-p", "no:cacheprovider", *tests, env=checked, cwd=TESTS)


def test_the_bounds_check_can_fail(python, tmp_path):
    code = "import numpy as np, seg.text.utf8 as u; u.decode_utf8(np.array([0xE4], np.uint8))"
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    done = python("-c", code, env=checked, check=False, cwd=tmp_path)
    assert done.returncode not in (0, 1)
