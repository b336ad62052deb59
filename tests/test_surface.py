"""Every name in jieba's modules and classes is in seg's, or is left out on purpose."""

import importlib
import inspect
import re

import jieba.analyse
import pytest

MODULES = ["", "._compat", ".finalseg", ".posseg", ".analyse", ".analyse.tfidf",
           ".analyse.textrank", ".analyse.analyzer"]  # fmt: skip
LEFT_OUT = {
    "the HMM's tables and patterns": r"(?i)(prob_)?(start|trans|emit|char_state_tab)(_p)?|MIN_FLOAT"
    r"|PrevStatus|Force_Split_Words|load_model|viterbi|re_(han|skip|num|eng1)(_detail|_internal)?"
    r"|accepted_chars",
    "the dictionary cache": "DICT_WRITING",
    "Python 2": "absolute_import|unicode_literals|iter(keys|values|items)",
    "private helpers": r"_(?!get_abs_path|compat).*",
}


def missing(theirs, ours, names):
    left_out = [name for name in names if any(re.fullmatch(p, name) for p in LEFT_OUT.values())]
    return [name for name in names if name not in left_out and not hasattr(ours, name)]


@pytest.mark.parametrize("path", MODULES)
def test_modules_and_their_classes(path):
    if path.endswith("analyzer"):
        pytest.importorskip("whoosh")
    theirs, ours = (importlib.import_module(package + path) for package in ("jieba", "seg"))
    # A module's own names are those that it assigns or defines; the top one also passes some on.
    source = inspect.getsource(theirs) + inspect.getsource(jieba._compat) * (not path)
    defined = {a or b for a, b in re.findall(r"^ *(?:(?:def|class) (\w+)|(\w+) = )", source, re.M)}
    names = sorted(defined & vars(theirs).keys() - ({"re_eng"} if path else set()))
    assert names and not missing(theirs, ours, names + ["logging", "os", "sys", "re"] * (not path))
    for name in names:
        if inspect.isclass(kind := getattr(theirs, name)) and kind.__module__ == theirs.__name__:
            assert not missing(kind, getattr(ours, name), list(vars(kind)))


@pytest.mark.parametrize(
    "path", ["dt", "posseg.dt", "analyse.default_tfidf", "analyse.default_tfidf.idf_loader",
             "analyse.default_textrank"],
)  # fmt: skip
def test_instances(path):
    import jieba.posseg

    theirs, ours = jieba, importlib.import_module("seg")
    for name in path.split("."):
        theirs, ours = getattr(theirs, name), getattr(ours, name)
    assert not missing(theirs, ours, list(vars(theirs)))


def test_what_programs_do_with_them(python, tmp_path):
    (tmp_path / "idf.txt").write_text("咖啡 2\n土壤 9\n味道 4\n", "utf-8")
    code = """
import seg; seg.install_as_jieba()
import jieba, jieba._compat
from jieba.analyse.tfidf import IDFLoader, TFIDF
from jieba.analyse.textrank import TextRank, UndirectWeightedGraph
jieba.setLogLevel(jieba.logging.INFO)
assert jieba._compat.strdecode(b"a") == "a"
assert IDFLoader(jieba._get_abs_path("idf.txt")).get_idf()[1] == 4
keywords = TFIDF()
keywords.idf_loader.set_new_path("idf.txt")
keywords.idf_freq, keywords.median_idf = keywords.idf_loader.get_idf()
assert keywords.extract_tags("咖啡和土壤") == ["土壤", "咖啡"]

class Short(TextRank):
    def pairfilter(self, wp):
        return wp.flag in self.pos_filt

assert set(Short().textrank("猫吃鱼", allowPOS=["n"])) == {"猫", "鱼"}
graph = UndirectWeightedGraph()
graph.addEdge("a", "b", 1); graph.addEdge("b", "c", 3)
assert graph.rank()["b"] == 1 > graph.rank()["c"] > graph.rank()["a"]
"""
    python("-c", code, cwd=tmp_path)


def test_training_is_there_after_a_plain_import(python):
    pytest.importorskip("torch")
    python("-c", "import seg; seg.train.train, seg.train.embed")
