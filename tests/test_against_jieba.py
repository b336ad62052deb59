"""Given the same dictionary and the same changes to it, the modes give what jieba's do."""

import random

import jieba
import pytest

import seg

LETTERS = "甲乙丙丁戊"


def word(rng, shortest=1):
    return "".join(rng.choices(LETTERS[:4], k=rng.randint(shortest, 5)))


@pytest.fixture(params=range(12))
def twins(request, tmp_path):
    """Counts are given and never lowered, since there seg differs on purpose."""
    rng, path = random.Random(request.param), tmp_path / "toy.txt"
    counts = {word(rng): rng.randint(1, 9000) for _ in range(40)}
    path.write_text("".join(f"{w} {n}\n" for w, n in counts.items()), "utf-8")
    ours, theirs = seg.Tokenizer(path), jieba.Tokenizer(str(path))
    theirs.tmp_dir = str(tmp_path)
    for changed in dict.fromkeys(word(rng, 2) for _ in range(rng.randint(5, 40))):
        count = 0 if rng.random() < 0.3 else counts.get(changed, 0) + rng.randint(1, 9000)
        for tokenizer in (ours, theirs):
            tokenizer.add_word(changed, count)
    texts = [
        "，".join("".join(rng.choices(LETTERS, k=rng.randint(1, 16))) for _ in range(2))
        for _ in range(120)
    ]
    yield ours, theirs, texts
    jieba.finalseg.Force_Split_Words.clear()  # jieba shares deletions between tokenizers


def test_the_dictionary_modes(twins):
    ours, theirs, texts = twins
    for text in texts:
        for call in (
            lambda t, text: t.lcut(text, HMM=False),
            lambda t, text: t.lcut(text, cut_all=True),
            lambda t, text: t.lcut_for_search(text, HMM=False),
            lambda t, text: list(t.tokenize(text, HMM=False)),
            lambda t, text: list(t.tokenize(text, "search", HMM=False)),
            lambda t, text: t.get_DAG(text),
        ):
            assert call(ours, text) == call(theirs, text)
    for mode in ({"HMM": False}, {"cut_all": True}):
        assert list(ours.cut_batch(texts, **mode)) == [theirs.lcut(text, **mode) for text in texts]


@pytest.mark.parametrize("standard", ["default", "pku", "ud"])
def test_search_mode_finds_what_jiebas_does_inside_the_networks_words(twins, standard):
    ours, theirs, texts = twins
    ours.standard, theirs.cut = standard, lambda text, HMM: ours.cut(text)
    theirs.check_initialized()
    for text in texts:
        assert ours.lcut_for_search(text) == theirs.lcut_for_search(text)
        assert list(ours.tokenize(text, "search")) == list(theirs.tokenize(text, "search"))


def test_a_user_word_keeps_its_searchable_parts(tokenizer):
    tokenizer.add_word("新能源汽车")
    for HMM in (True, False):
        found = tokenizer.lcut_for_search("新能源汽车", HMM)
        assert found == ["能源", "汽车", "新能源", "新能源汽车"]
