"""jieba's calls, and the ways to stand in for it."""

import inspect

import jieba
import jieba.analyse
import jieba.posseg
import pytest

import seg
from seg.runtime.segmenter import state_of


@pytest.mark.parametrize(
    ("ours", "theirs", "names"),
    [
        (seg, jieba, "cut cut_for_search tokenize add_word del_word load_userdict suggest_freq "
         "get_FREQ get_DAG calc set_dictionary initialize Tokenizer enable_parallel setLogLevel"),
        (seg.posseg, jieba.posseg, "cut pair POSTokenizer"),
        (seg.analyse, jieba.analyse, "extract_tags tfidf textrank set_stop_words set_idf_path"),
    ],
)  # fmt: skip
def test_signatures_begin_as_jiebas_do(ours, theirs, names):
    for name in names.split():
        new, old = (
            [(p.name, p.default) for p in inspect.signature(getattr(m, name)).parameters.values()]
            for m in (ours, theirs)
        )
        assert new[: len(old)] == old


def test_frequencies(tokenizer):
    assert not tokenizer.initialized
    assert tokenizer.get_FREQ("北京") == tokenizer.FREQ["北京"] > 1000 and tokenizer.initialized
    assert tokenizer.get_FREQ("中华人民共") == 0 and tokenizer.get_FREQ("岚岚岚", -1) == -1
    total = tokenizer.total
    tokenizer.FREQ["岚岚岚"] = 7
    tokenizer.add_word("今天下雨")
    del tokenizer.FREQ["北京"]
    assert [tokenizer.FREQ[word] for word in ("岚岚岚", "岚岚", "北京")] == [7, 0, 0]
    assert tokenizer.FREQ["今天下雨"] > 0 and tokenizer.total == total + 7
    assert "岚岚岚" in set(tokenizer.FREQ) and len(tokenizer.FREQ) > 490_000


@pytest.mark.parametrize("HMM", [True, False])
def test_suggest_freq_joins_and_splits(tokenizer, HMM):
    count = tokenizer.suggest_freq("喜欢音乐", True)
    assert tokenizer.get_FREQ("喜欢音乐") == count
    tokenizer.suggest_freq(("图书", "馆"), True)
    assert tokenizer.lcut("图书馆喜欢音乐", HMM=HMM) == ["图书", "馆", "喜欢音乐"]
    tokenizer.suggest_freq(("图", "书馆"), True)
    assert tokenizer.lcut("图书馆") == ["图", "书馆"]


def test_a_subclass_cut_decides_lcut():
    class Upper(seg.Tokenizer):
        def __init__(self):
            self.tmp_dir = None

        def cut(self, sentence, *args, **kwargs):
            return (word.upper() for word in super().cut(sentence, *args, **kwargs))

    assert Upper().lcut("学习python") == ["学习", "PYTHON"]


def test_programs_that_preload_jieba_change_nothing(tokenizer):
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    assert not state_of(tokenizer).user.entries


def test_parallel_mode_gives_the_same_words(lines):
    text = "\r\n".join(lines * 80)
    wanted = seg.lcut(text)
    seg.enable_paddle()
    seg.enable_parallel(2)
    try:
        assert list(seg.cut(text, use_paddle=True)) == seg.lcut(text) == wanted
    finally:
        seg.disable_parallel()


PROGRAM = """
import multiprocessing, sys
import jieba.posseg as pseg
from jieba import analyse, finalseg
from jieba.analyse.textrank import TextRank
import jieba

def name(_):
    return jieba.__name__

if __name__ == "__main__":
    jieba.add_word("喜欢音乐", tag="x1")
    assert analyse.textrank("") == []
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(pool.map(name, [0]), sys.argv[1:], *pseg.cut("喜欢音乐"), analyse.__name__)
    sys.exit(3)
"""


@pytest.mark.parametrize("how", [["program.py"], ["-m", "program"]])
def test_run_needs_no_edit(python, tmp_path, how):
    (tmp_path / "program.py").write_text(PROGRAM, "utf-8")
    utf8 = {"PYTHONIOENCODING": "utf-8"}
    done = python("-m", "seg", "run", *how, "-h", "x", cwd=tmp_path, env=utf8, check=False)
    assert (done.returncode, done.stdout) == (3, "['seg'] ['-h', 'x'] 喜欢音乐/x1 seg.analyse\n")


GRAIN = """
import multiprocessing, jieba, jieba_fast.posseg, rjieba

def standards(_):
    import jieba_fast, rjieba
    return jieba_fast.dt.standard, jieba.Tokenizer().standard, rjieba.cut.__module__

if __name__ == "__main__":
    rjieba.add_word("喜欢音乐", 9, "x1")
    assert rjieba.tag("喜欢音乐") == [("喜欢音乐", "x1")]
    assert jieba_fast.posseg.lcut("喜欢音乐")[0].flag == "x1"
    assert rjieba.Jieba.empty().cut("音乐", False) == ["音", "乐"]
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(*{standards(0), *pool.map(standards, [0])})
"""


@pytest.mark.parametrize(("flags", "name"), [([], "jieba"), (["--standard", "default"], "default")])
def test_run_stands_in_for_the_ports_and_has_jiebas_grain(python, tmp_path, flags, name):
    (tmp_path / "program.py").write_text(GRAIN, "utf-8")
    done = python("-m", "seg", "run", *flags, "program.py", cwd=tmp_path)
    assert done.stdout.strip() == str((name, name, "seg.compat.rjieba"))


def test_a_standard_that_the_program_chose_stays(python):
    code = "import seg; seg.dt.standard = 'pku'; seg.install_as_jieba(); print(seg.dt.standard)"
    assert python("-c", code).stdout.strip() == "pku"
    with pytest.raises(ValueError, match="no standard 'msr'"):
        seg.dt.standard = "msr"
