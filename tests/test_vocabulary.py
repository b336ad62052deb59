import pytest

import seg

SENTENCES = [["的", "猫", "的", "狗"], ["的", "猫", "鱼", "<pad>"]]


def test_ngrams():
    assert seg.ngrams(iter("甲乙丙"), 2) == [("甲", "乙"), ("乙", "丙")]
    assert seg.ngrams(["甲"], 2) == []
    with pytest.raises(ValueError, match="at least 1"):
        seg.ngrams([], 0)


def test_limits():
    assert seg.Vocabulary(min_count=2).fit(SENTENCES).tokens == ["<pad>", "<unk>", "的", "猫"]
    assert seg.Vocabulary(max_count=2, max_size=3).fit(SENTENCES).tokens == ["<pad>", "<unk>", "猫"]
    with pytest.raises(TypeError, match="not a str"):
        seg.Vocabulary().fit(["还没有分词"])


def test_encoding_saving_and_decoding(tmp_path):
    seg.Vocabulary().fit(SENTENCES).save(tmp_path / "words.json")
    vocabulary = seg.Vocabulary.load(tmp_path / "words.json")
    ids = vocabulary.encode(["猫", "马", "<pad>"], 5)
    assert ids == [3, vocabulary.unknown_id, 4, vocabulary.padding_id, vocabulary.padding_id]
    assert vocabulary.decode(ids) == ["猫", "<unk>", "<pad>"]
    assert vocabulary.encode(["的", "猫"], 1) == [2]
    with pytest.raises(ValueError, match="outside"):
        vocabulary.decode([-1])
    (tmp_path / "words.json").write_text("[]")
    with pytest.raises(seg.InputError, match="words.json"):
        seg.Vocabulary.load(tmp_path / "words.json")
