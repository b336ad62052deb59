import random
import re
import sqlite3
from pathlib import Path

import pytest

import seg
from seg.search import query_terms, terms


def test_terms_are_folded_and_have_no_punctuation():
    assert terms("ＩＰｈｏｎｅ15，軟體!", compact=True) == ["iphone15", "iphone", "15", "软体"]
    assert terms("軟體!") == ["软体", "软", "软体", "体"]
    assert terms("") == terms("，。 …") == query_terms("?!") == []


def test_dictionary_words_of_any_length_are_found_inside_a_word(tokenizer):
    tokenizer.add_word("中华人民共和国驻外使馆")
    tokenizer.del_word("人民")
    found = terms("中华人民共和国驻外使馆", True, tokenizer=tokenizer)
    assert {"中华人民共和国驻外使馆", "中华人民共和国", "共和国", "使馆"} <= set(found)
    assert "人民" not in found and len(found) == len(set(found))


def test_offsets_point_at_the_text_before_folding(lines):
    text = "買了ｉPhone15和C++書。" + "".join(lines) * 3
    for compact in (True, False):
        found = terms(text, compact, offsets=True)
        assert [term for term, _, _ in found] == terms(text, compact)
        assert all(term in terms(text[start:end]) for term, start, end in found[:9])
        assert [term for term, _, _ in found[99:]] == [text[s:e].lower() for _, s, e in found[99:]]


def test_a_query_has_pairs_and_whole_runs():
    assert query_terms("梅菜扣肉 iPhone15 貓") == ["梅菜", "菜扣", "扣肉", "iphone", "15", "猫"]


@pytest.mark.parametrize("standard", ["default", "jieba", "pku", "ud"])
def test_no_phrase_of_a_document_misses_it(lines, standard):
    rng, tokenizer = random.Random(0), seg.Tokenizer(standard=standard, keep_urls=True)
    tokenizer.load_userdict(["们的", "T恤 x", "さく"], force=True)
    tokenizer.del_word("今天")
    parts = [*lines[:40], "iPhone15", "3.14", "1,000", "T恤", " ", "さくら", "軟體", "ＡＢ",
             "a@b.cn", "葛\U000e0100城", "👨‍👩‍👧", "café", "한국",
             "C++", "2024年", "\n", "𠮷"]  # fmt: skip
    for size in [*range(1, 60), 400]:
        document = "".join(rng.choices(parts, [1] * 40 + [4] * (len(parts) - 40), k=size))
        indexed = set(terms(document, tokenizer=tokenizer))
        inside = {at for run in re.finditer(r"[a-zé]+|[Ａ-Ｚ]+|\d+", document, re.I)
                  for at in range(run.start() + 1, run.end())}  # fmt: skip
        inside |= {
            m.start() for m in re.finditer("(?<=[a-zé])[Ａ-Ｚ]|(?<=[Ａ-Ｚ])[a-z]", document, re.I)
        }
        ends = sorted(set(range(len(document) + 1)) - inside)
        for _ in range(40):
            start, end = sorted(rng.choices(ends, k=2))
            assert set(query_terms(document[start:end])) <= indexed, document[start:end]


def recipe(library):
    page = (Path(__file__).parent.parent / "docs" / "search.md").read_text("utf-8")
    (code,) = [
        c for c in re.findall(r"```python\n(.*?)```", page, re.S) if f"import {library}" in c
    ]
    names = {"documents": ["今天下雨了", "这家的梅菜扣肉很好吃", "iPhone15的軟體更新", '"OR" -*']}
    exec(code, names)
    return names["search"]


def test_the_recipe_for_bm25s():
    pytest.importorskip("bm25s")
    search = recipe("bm25s")
    assert [search(query)[0] for query in ("扣肉", "iphone 软体", "下雨")] == [1, 2, 0]
    assert search("足球") == search("？") == []


def test_the_recipe_for_sqlite():
    if ("ENABLE_FTS5",) not in sqlite3.connect(":memory:").execute("pragma compile_options"):
        pytest.skip("this SQLite lacks FTS5")
    search = recipe("sqlite3")
    queries = ("菜扣", "iphone 软体", "雨", 'or" *', "下雨 扣肉", "？")
    assert list(map(search, queries)) == [[1], [2], [0], [3], [], []]
