"""Real programs that use jieba, run on seg."""

import json

import rjieba

import seg.compat.rjieba


def as_jieba(python, code, **options):
    return python("-c", "import seg; seg.install_as_jieba()\n" + code, **options).stdout


def test_spacy(python):
    code = """
import spacy
nlp = spacy.blank("zh", config={"nlp": {"tokenizer": {"segmenter": "jieba"}}})
seg.add_word("星澜 Pro")
print([(token.text, token.idx) for token in nlp("我买了  星澜 Pro")][-2:])
"""
    assert as_jieba(python, code) == "[(' ', 4), ('星澜 Pro', 5)]\n"


def test_sphinx(python, tmp_path):
    (tmp_path / "conf.py").write_text("language = 'zh_CN'")
    (tmp_path / "index.rst").write_text("标题\n====\n\n這臺洗衣機的聲音很大。", "utf-8")
    python("-m", "seg", "run", "-m", "sphinx", "-q", tmp_path, tmp_path / "html")
    assert ascii("洗衣機").replace("'", '"') in (tmp_path / "html/searchindex.js").read_text()


def test_whoosh(python, tmp_path):
    code = """
from jieba.analyse import ChineseAnalyzer
from whoosh import fields, index, qparser
schema = fields.Schema(text=fields.TEXT(stored=True, analyzer=ChineseAnalyzer()))
with index.create_in(".", schema).writer() as writer:
    writer.add_document(text="他在中国科学院研究Running Shoes")
    writer.add_document(text="今天天气很好")
with index.open_dir(".").searcher() as searcher:
    for query in ("科学院", "shoe", "天气", "足球"):
        hits = searcher.search(qparser.QueryParser("text", schema).parse(query))
        print([hit.highlights("text").count("<b ") for hit in hits])
"""
    assert as_jieba(python, code, cwd=tmp_path).split() == ["[1]", "[1]", "[1]", "[]"]


def test_a_saved_vectorizer_keeps_its_user_words(python, tmp_path):
    save = """
import jieba, joblib
from sklearn.feature_extraction.text import TfidfVectorizer
jieba.add_word("喜欢音乐")
vectorizer = TfidfVectorizer(tokenizer=jieba.lcut, token_pattern=None)
joblib.dump(vectorizer.fit(["我们喜欢音乐", "今天下雨"]), "saved")
"""
    as_jieba(python, save, cwd=tmp_path)
    load = "import joblib; v = joblib.load('saved'); print(*v.inverse_transform(v.transform(['他喜欢音乐'])))"  # noqa: E501
    assert python("-c", load, cwd=tmp_path).stdout == "['喜欢音乐']\n"


def test_rjiebas_names_are_all_there():
    for ours, theirs in ((seg.compat.rjieba, rjieba), (seg.compat.rjieba.Jieba, rjieba.Jieba)):
        assert {name for name in dir(theirs) if name[0] != "_"} - set(dir(ours)) <= {"rjieba"}


def test_mkdocs_is_found_as_a_command(python, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "index.md").write_text("# 标题\n\n這臺洗衣機的聲音很大。", "utf-8")
    (tmp_path / "mkdocs.yml").write_text("site_name: a\ntheme: {name: material}\nplugins: [search]")
    python("-m", "seg", "run", "mkdocs", "build", "-q", cwd=tmp_path)
    index = json.loads((tmp_path / "site/search/search_index.json").read_text("utf-8"))
    assert "洗衣機" in index["docs"][0]["text"].split("\u200b")
