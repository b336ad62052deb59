import pickle

import numpy as np
import pytest

import seg
from seg import InputError, analyse
from seg.engine.ranking import rank_mentions, rank_nodes
from seg.formats.tables import read_idf
from seg.posseg import pair

TEXT = "我们研究咖啡……咖啡的味道来自土壤，the土壤决定咖啡的品质。"


@pytest.mark.parametrize("extract", [analyse.extract_tags, analyse.textrank])
def test_shapes_of_results(extract):
    words = extract(TEXT, topK=None)
    assert words[0] == "咖啡" and not {"我们", "the", "的", "……"} & set(words)
    assert extract(TEXT, topK=2) == words[:2] and extract(TEXT, topK=0) == words
    found, weights = zip(*extract(TEXT, withWeight=True), strict=True)
    assert list(found) == words and list(weights) == sorted(weights, reverse=True)
    assert extract(TEXT, 1, allowPOS=("n",), withFlag=True) == [pair("咖啡", "n")]
    assert extract("") == [] and pickle.loads(pickle.dumps(extract))(TEXT) == words


def test_weights_are_share_times_idf(tmp_path):
    (tmp_path / "idf.txt").write_text("咖啡 2\n土壤 9\n味道 4\n", "utf-8")
    (tmp_path / "stop.txt").write_text("\ufeff味道 \r\n\r\nABC\r\n", "utf-8")
    extractor = analyse.TFIDF(tmp_path / "idf.txt")
    extractor.set_stop_words(tmp_path / "stop.txt")
    weights = extractor.extract_tags("咖啡，咖啡，土壤，味道，Abc，品质", withWeight=True)
    assert weights == [("土壤", 9 / 4), ("咖啡", 1.0), ("品质", 1.0)]
    assert "味道" not in analyse.default_tfidf.stop_words


@pytest.mark.parametrize(
    "text",
    [
        "咖啡 2.5\nlatte art 7",
        "\ufeff咖啡\t2.5\r\n\r\nlatte art\t7",
        'T\nword,idf\n咖啡,2.5\n"latte art",7',
    ],
)
def test_idf_files_as_people_save_them(tmp_path, text):
    (tmp_path / "idf.txt").write_text(text, "utf-8")
    assert read_idf(tmp_path / "idf.txt") == {"咖啡": 2.5, "latte art": 7}
    (tmp_path / "idf.txt").write_text("咖啡 2\n土壤 nan", "utf-8")
    with pytest.raises(InputError, match="idf.txt, line 2"):
        read_idf(tmp_path / "idf.txt")


def test_textrank_solves_the_pagerank_equation():
    random = np.random.default_rng(0)
    positions, nodes = (
        np.cumsum(random.integers(1, 4, 60)).tolist(),
        random.integers(9, size=60).tolist(),
    )
    links = np.zeros((9, 9))
    for first in range(60):
        for second in range(60):
            links[nodes[first], nodes[second]] += 0 < abs(positions[first] - positions[second]) < 5
    wanted = np.linalg.solve(np.eye(9) - 0.85 * links / links.sum(0), np.full(9, 0.15))
    assert rank_mentions(positions, nodes, 9, 5, 0.85) == pytest.approx(wanted, abs=1e-3)
    edges = [(a, b, links[a, b]) for a in range(9) for b in range(9)]
    assert rank_nodes(edges, 9, 0.85) == pytest.approx(wanted, abs=1e-3)
    assert analyse.textrank(TEXT, 1, withWeight=True) == [("咖啡", 1.0)]
    assert analyse.textrank(TEXT, allowPOS=()) == []


@pytest.mark.parametrize("extract", [analyse.extract_tags, analyse.textrank])
def test_numbers_are_no_keywords_and_case_makes_no_difference(extract):
    text = "35%的人用python，35%用Python，三十五万人在2024年用PYTHON和Ｐｙｔｈｏｎ，The用户爱Python"
    words = extract(text, allowPOS=("n", "eng", "m", "v"))
    assert words[0] == "Python" and set(words) <= {"Python", "用户"}
    assert extract(text, 1, allowPOS=("n", "eng"), withFlag=True) == [pair("Python", "eng")]


def test_an_idf_table_is_counted_from_documents():
    table = analyse.count_idf(["咖啡和Latte", "", "咖啡，LATTE，latte，2024", "茶叶的咖啡"])
    assert table == pytest.approx({"咖啡": 0, "latte": np.log(3 / 2), "茶叶": np.log(3)})
    extractor = analyse.TFIDF()
    extractor.set_idf(table)
    assert extractor.extract_tags("咖啡，咖啡，LaTTe，茶叶") == ["茶叶", "LaTTe", "咖啡"]


def test_key_phrases_recur_and_are_as_long_as_they_recur():
    text = "咖啡种植基地很大。我们参观了咖啡种植基地。"
    text += "他喜欢machine learning，也教machine learning。茶叶市场"
    assert set(analyse.extract_phrases(text)) == {"咖啡种植基地", "machine learning"}


def test_stop_words_leave_any_cut():
    assert {"的", "我们", "the", "們"} <= analyse.STOP_WORDS
    text = "我们的 The 咖啡，不贵😀"
    assert analyse.without_stop_words(seg.cut(text)) == ["咖啡", "不", "贵", "😀"]
    assert analyse.without_stop_words(seg.posseg.cut(text))[0] == pair("咖啡", "n")
    assert analyse.without_stop_words(seg.tokenize(text), {"我们"})[0] == ("的", 2, 3)
