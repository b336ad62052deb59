import inspect
import random
from pathlib import Path

import jieba
import pytest

import seg
from seg.runtime.segmenter import state_of
from seg.runtime.views import ALL_SPANS
from seg.tools.evaluate import evaluate, spans


def test_standards_differ_as_their_corpora_do():
    text = "王小明在2001年成为科学家"
    assert seg.lcut(text) == ["王小明", "在", "2001", "年", "成为", "科学家"]
    assert seg.Tokenizer(standard="pku").lcut(text) == [
        "王",
        "小明",
        "在",
        "2001年",
        "成为",
        "科学家",
    ]
    assert seg.Tokenizer(standard="ud").lcut(text)[-2:] == ["科学", "家"]


def test_the_shipped_model_makes_fewer_mistakes_than_jieba(sample):
    ours, theirs = evaluate(seg.lcut, sample), evaluate(jieba.lcut, sample)
    assert ours.f1 > 93 and ours.crossing < theirs.crossing / 2


@pytest.mark.parametrize("value", [None, float("nan"), ["你好"], 3])
@pytest.mark.parametrize(
    "call", [seg.cut, seg.lcut, seg.tokenize, seg.cut_for_search, seg.cut_with_confidence]
)
def test_other_types_are_refused_by_name(call, value):
    with pytest.raises(TypeError, match=type(value).__name__):
        call(value)


def test_bytes_are_strict_utf8():
    assert (
        seg.lcut("\ufeff今天下雨".encode())
        == seg.lcut(bytearray("今天下雨".encode()))
        == ["今天", "下雨"]
    )
    with pytest.raises(UnicodeDecodeError, match="gb18030"):
        seg.lcut("今天下雨".encode("gbk"))
    with pytest.raises(ValueError, match="decode"):
        seg.tokenize(b"abc")


def test_long_text_is_cut_lazily_and_like_its_lines(tokenizer, lines):
    assert inspect.isgenerator(tokenizer.cut("")) and tokenizer.lcut("") == []
    text = "".join(lines) * 20
    for mode in ({}, {"HMM": False}, {"cut_all": True}):
        wanted = [word for line in lines for word in tokenizer.lcut(line, **mode)] * 20
        assert list(tokenizer.cut(text, **mode)) == tokenizer.lcut(text, **mode) == wanted


def test_text_without_punctuation_has_no_seams(tokenizer):
    assert set(tokenizer.lcut("我们喜欢音乐" * 3000)) == {"我们", "喜欢", "音乐"}


def test_every_view_agrees_with_the_text(tokenizer, awkward_texts):
    tokenizer.load_userdict(["a.", "的我", "的我们", "さく", "2 0\t"])
    for text in awkward_texts:
        words = tokenizer.lcut(text)
        for mode, wanted in (("default", words), ("search", tokenizer.lcut_for_search(text))):
            found = list(tokenizer.tokenize(text, mode))
            assert (
                [text[start:end] for _, start, end in found] == [w for w, _, _ in found] == wanted
            )
        scored = list(tokenizer.cut_with_confidence(text))
        assert [word for word, _ in scored] == words and all(0 < p <= 1 for _, p in scored)
        rows = state_of(tokenizer).plans[ALL_SPANS].results(text)
        assert {at for _, start, end in rows for at in range(start, end)} == set(range(len(text)))


def test_search_mode_lists_short_words_first(tokenizer):
    assert tokenizer.lcut_for_search("中国科学院") == [
        "中国",
        "科学",
        "学院",
        "科学院",
        "中国科学院",
    ]


def test_dictionary_modes_equal_jiebas_given_its_dictionary(lines):
    tokenizer = seg.Tokenizer(Path(jieba.__file__).with_name("dict.txt"))
    for text in [*lines, "這臺洗衣機的聲音很大", "哈哈哈哈哈哈哈，好好好好好"]:
        for mode in ({"HMM": False}, {"cut_all": True}):
            assert tokenizer.lcut(text, **mode) == jieba.lcut(text, **mode)
        assert tokenizer.lcut_for_search(text, HMM=False) == jieba.lcut_for_search(text, HMM=False)
        assert tokenizer.get_DAG(text) == jieba.get_DAG(text)
        ours, theirs = {}, {}
        tokenizer.calc(text, tokenizer.get_DAG(text), ours)
        jieba.calc(text, jieba.get_DAG(text), theirs)
        assert ours == theirs
    assert (tokenizer.suggest_freq("台中"), tokenizer.suggest_freq(("中", "将"))) == (69, 494)


@pytest.mark.parametrize("seed", range(8))
def test_dictionary_modes_break_ties_as_jieba_does(tmp_path, seed):
    rng, path = random.Random(seed), tmp_path / "toy.txt"
    words = ("".join(rng.choices("甲乙丙丁", k=rng.randint(1, 4))) for _ in range(30))
    path.write_text("".join(f"{word} {rng.choice([0, 1, 2, 2, 4])}\n" for word in words), "utf-8")
    ours, theirs = seg.Tokenizer(path), jieba.Tokenizer(str(path))
    theirs.tmp_dir = str(tmp_path)
    for _ in range(200):
        text = "，".join("".join(rng.choices("甲乙丙丁戊", k=rng.randint(1, 14))) for _ in range(2))
        for mode in ({"HMM": False}, {"cut_all": True}):
            assert ours.lcut(text, **mode) == theirs.lcut(text, **mode)


def test_a_tiny_main_dictionary_does_not_wreck_the_network(tokenizer, tmp_path):
    (tmp_path / "tiny.txt").write_text("喜欢音乐 5\n今天 5\n", "utf-8")
    tokenizer.add_word("我们今天")
    tokenizer.set_dictionary(tmp_path / "tiny.txt")
    assert tokenizer.lcut("我们今天喜欢音乐") == ["我们", "今天", "喜欢音乐"]
    assert tokenizer.lcut("我们今天喜欢音乐", HMM=False) == ["我", "们", "今天", "喜欢音乐"]
    with tokenizer.get_dict_file() as file:
        assert file.readline().decode().split() == ["喜欢音乐", "5"]


@pytest.mark.parametrize("standard", ["default", "pku", "ud"])
def test_every_view_agrees_with_cut(lines, awkward_texts, standard):
    rng, tokenizer = random.Random(0), seg.Tokenizer(standard=standard)
    text = "".join(lines)
    for start in rng.sample(range(len(text) - 5), 400):
        word = text[start : start + rng.randint(1, 5)]
        tokenizer.add_word(word, rng.choice([None, None, 0, 500]), force=rng.random() < 0.1)
    for line in [*lines, *awkward_texts[::10], text]:
        words = tokenizer.lcut(line)
        wanted = [(word, *span) for word, span in zip(words, spans(words), strict=True)]
        assert list(tokenizer.tokenize(line)) == wanted
        assert [word for word, _ in seg.posseg.POSTokenizer(tokenizer).cut(line)] == words
        assert [word for word, _ in tokenizer.cut_with_confidence(line)] == words
        found = iter(tokenizer.tokenize(line, "search"))
        for whole in wanted:  # each word comes after some that lie inside it
            for _, start, end in iter(found.__next__, whole):
                assert whole[1] <= start < end <= whole[2]
        assert not list(found)
