"""Patterns, prescribed splits, and tags for words that are already cut."""

import io
import pickle
import re

import pytest

import seg
from seg.posseg import POSTokenizer, pair

TEXT = "2024-01-05，@小林 用GPT-4o读了《围城 之外》"
KEPT = ["2024-01-05", "@小林", "GPT-4o", "《围城 之外》"]


@pytest.fixture(params=["default", "jieba", "pku", "ud"])
def patterned(request):
    tokenizer = seg.Tokenizer(standard=request.param)
    tokenizer.add_pattern(r"\d{4}-\d\d-\d\d", "t")
    tokenizer.add_pattern(re.compile("gpt-\\w+?o", re.I))
    tokenizer.add_pattern("《[^》]*》", tag="book")
    tokenizer.add_pattern(r"@\S+")
    tokenizer.add_word("了《围", force=True)
    tokenizer.del_word("GPT-4o")
    return pickle.loads(pickle.dumps(tokenizer))


def test_a_match_is_whole_in_every_mode(patterned, lines):
    text = TEXT + "".join(lines) + TEXT
    for words in (
        patterned.lcut(TEXT),
        patterned.lcut(text, HMM=False),
        patterned.lcut(text, cut_all=True),
        patterned.lcut_for_search(text),
        [word for word, _, _ in patterned.tokenize(text)],
        [word for word, chance in patterned.cut_with_confidence(text) if chance > 0.999],
        list(patterned.cut_batch(["《", "》", text]))[2],
    ):
        assert set(KEPT) <= set(words)
    assert patterned.lcut(text)[-5:] == patterned.lcut(TEXT)[-5:]
    assert "之外" in patterned.lcut_for_search(TEXT)
    assert "gpt-4o" in seg.search.terms(TEXT, tokenizer=patterned)
    tags = dict(map(tuple, POSTokenizer(patterned).cut(text)))
    assert [tags[word] for word in ("2024-01-05", "GPT-4o", "《围城 之外》")] == [
        "t",
        "eng",
        "book",
    ]


def test_a_pattern_that_matches_nothing_or_the_empty_string_changes_nothing(
    tokenizer, awkward_texts
):
    for pattern in ("", "没有这句话", "(?=的)", "龘*"):
        tokenizer.add_pattern(pattern)
    assert list(tokenizer.cut_batch(awkward_texts)) == list(map(seg.lcut, awkward_texts))


@pytest.mark.parametrize("HMM", [True, False])
def test_any_matches_leave_the_text_and_its_units_whole(tokenizer, awkward_texts, HMM):
    for pattern in ("(?s)的.{3}", "[0-9]", "\u0301.", "👨"):
        tokenizer.add_pattern(pattern)
    for text in awkward_texts:
        words = tokenizer.lcut(text, HMM=HMM)
        assert "".join(words) == text and all(words)
    assert tokenizer.lcut("a12b 3.14") == ["a12b", " ", "3.14"]


def test_a_bad_pattern_is_named_and_changes_nothing(tokenizer):
    with pytest.raises(ValueError, match=r"the pattern '\(今天' is not valid"):
        tokenizer.add_pattern("(今天")
    with pytest.raises(TypeError, match="not bytes"):
        tokenizer.add_pattern(b"a")
    assert tokenizer.lcut("(今天") == ["(", "今天"]


@pytest.mark.parametrize(
    "rows",
    ["北京大学 => 北京 大学\n他马上走 => 他 马 上 走", "北京大学=北京/大学\n他马上走=他/马/上/走",
     "北京大学\t北京 大学\n他马上走\t他 马 上 走",
     "word,parts\n北京大学,北京 大学\n他马上走,他 马 上 走"],
)  # fmt: skip
@pytest.mark.parametrize("standard", ["default", "jieba", "pku"])
def test_a_row_prescribes_a_split_or_fixes_one_context(rows, standard):
    tokenizer = seg.Tokenizer(standard=standard)
    tokenizer.load_userdict(io.StringIO(rows))
    for each in (tokenizer, pickle.loads(pickle.dumps(tokenizer))):
        for HMM in (True, False):
            assert (
                each.lcut("在北京大學，他马上走", HMM=HMM) == "在 北京 大學 ， 他 马 上 走".split()
            )
            assert each.lcut("我马上走", HMM=HMM) == ["我", "马上", "走"]
        assert "北京大学" not in each.lcut("北京大学", cut_all=True) + each.lcut_for_search(
            "北京大学"
        )


def test_parts_that_do_not_spell_the_word_are_named(tokenizer):
    with pytest.warns(seg.DictionaryWarning, match="line 1: the parts after => do not spell"):
        tokenizer.load_userdict(["北京大学 => 北京 学院"])
    assert tokenizer.lcut("北京大学") == ["北京大学"]


def test_words_that_are_already_cut_get_the_tags_that_cutting_gives(lines):
    pairs = seg.posseg.lcut("".join(lines))
    assert seg.posseg.tag(word for word, _ in pairs) == pairs
    words = ["北京", "大学", "", "ab", "cd", "15", "他花"]
    tagged = seg.posseg.tag(words)
    assert [word for word, _ in tagged] == words and tagged[3:6] == [
        pair("ab", "eng"), pair("cd", "eng"), pair("15", "m")
    ]  # fmt: skip
    assert seg.posseg.tag([]) == []
    with pytest.raises(TypeError, match="iterable of words, not str"):
        seg.posseg.tag("还没分词")


def test_tags_with_offsets():
    assert list(seg.posseg.tokenize("𠮷 音乐"))[1:] == [(" ", "x", 1, 2), ("音乐", "n", 2, 4)]
