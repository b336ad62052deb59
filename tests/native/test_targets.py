"""The same tokens on every CPU, and no read or write outside an array."""

from pathlib import Path

import llvmlite.binding as llvm
import pytest
from llvmlite import ir

from seg.engine import vectors
from seg.lexicon import table
from seg.native.emitter import Emitter, Span
from seg.native.target import Target, host

TESTS = Path(__file__).parent.parent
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
        {"NUMBA_CPU_NAME": "alderlake", "NUMBA_CPU_FEATURES": "+ssse3,+avx2,+avxvnni"},
        {"NUMBA_CPU_NAME": "skylake-avx512", "NUMBA_CPU_FEATURES": "+ssse3,+avx2,+avx512bw"},
    ],
    ids=str,
)
def test_other_cpus_give_the_same_scores(python, sample_path, tmp_path, cpu):
    needed = cpu.get("NUMBA_CPU_FEATURES") or "+avx2"
    available = host().features.split(",")
    if cpu["NUMBA_CPU_NAME"] != "generic" and not set(needed.split(",")) <= set(available):
        pytest.skip("this CPU cannot run that one's code")
    other = python("-c", CUT_AND_SCORE, sample_path, env=cpu | {"NUMBA_CACHE_DIR": str(tmp_path)})
    assert other.stdout == python("-c", CUT_AND_SCORE, sample_path).stdout


@pytest.mark.parametrize(
    ("target", "instructions"),
    [
        (Target("arm64-apple-darwin", "apple-m1", ""), ["sdot", "sqrdmulh"]),
        (Target("aarch64-unknown-linux-gnu", "generic", "+neon"), ["sqrdmulh"]),
    ],
)
def test_the_vector_code_compiles_for_arm(target, instructions):
    # Without numba, which compiles only for the CPU that it runs on.
    module, word = ir.Module(), ir.IntType(64)
    arrays = [ir.LiteralStructType([ir.IntType(b).as_pointer(), word]) for b in (8, 16, 32, 64)]
    function = ir.Function(module, ir.FunctionType(word, [*arrays, word]), "everything")
    emit = Emitter(ir.IRBuilder(function.append_basic_block()), target.instruction_sets(), False)
    int8s, int16s, int32s, int64s = (Span(emit, array) for array in function.args[:4])
    n = function.args[4]
    gates = vectors.gate_sums(emit, int8s, int32s, int32s, n, n, *[int8s, n, n] * 3)
    gates = vectors.add_rows(emit, gates, int16s, n, n, int32s, n, n)
    vectors.step_cells(emit, gates, int16s, n)
    vectors.show_cells(emit, int16s, n, int8s, n, int16s, n)
    vectors.copy_bytes(emit, int8s, n, int8s, emit.offset(n, 9), n)
    vectors.append_features(emit, int16s, n, int8s, n)
    vectors.project(emit, int32s, n, int32s, n, int16s, n, int16s, n, n)
    table.prefetch(emit, int64s, n)
    emit.builder.ret(table._lowest_bit(emit, table._probe(emit, int64s, n, n, n)))
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    assembly = target.machine().emit_assembly(llvm.parse_assembly(str(module)))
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
