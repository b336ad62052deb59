import os

import pytest

SMALL_KERNEL = """
import sys, numpy as np, seg.text.utf8 as u
print(u.decode_utf8(np.array([65], np.uint8))[0], "numba" in sys.modules)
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
