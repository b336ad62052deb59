from itertools import accumulate

import jieba
import pytest

import seg


@pytest.fixture
def joined():
    return seg.Tokenizer(standard="jieba")


def test_words_are_joined_back_to_jiebas(joined):
    text = "这不是工作人员第一次点鱼香肉丝"
    assert joined.lcut(text) == jieba.lcut(text) != seg.lcut(text)
    assert joined.lcut("工作人員") == ["工作人員"]
    assert joined.lcut("我们要研究生命的起源")[2:4] == ["研究", "生命"]


def test_a_character_that_belongs_to_a_number_is_not_joined_to_the_next(joined):
    assert joined.lcut("本报16日电")[1:] == ["16", "日", "电"]
    assert joined.lcut("16工作人员") == ["16", "工作人员"]


def test_it_only_joins_and_only_into_jiebas_entries(joined, lines):
    jieba.initialize()
    joins = 0
    for line in lines:
        words, parts = joined.lcut(line), seg.lcut(line)
        assert set(accumulate(map(len, words))) <= set(accumulate(map(len, parts)))
        assert all(jieba.get_FREQ(word) for word in set(words) - set(parts))
        joins += len(parts) - len(words)
    assert joins > 20


def test_every_mode_has_the_same_words(joined, lines):
    text = "".join(lines)
    words = joined.lcut(text)
    assert [word for word, _ in seg.posseg.POSTokenizer(joined).cut(text)] == words
    assert [word for word, _ in joined.cut_with_confidence(text)] == words
    assert joined.lcut_for_search("工作人员") == jieba.lcut_for_search("工作人员")
    assert [word for some in joined.cut_batch(lines) for word in some] == words


def test_the_users_entries_stand(joined):
    joined.del_word("不是")
    joined.add_word("人员")
    assert joined.lcut("不是工作人员") == ["不", "是", "工作", "人员"]


def test_any_model_has_it(toy_model):
    model = toy_model("工作人员")
    model.arrays["head.default.bias"][3] = 99  # every character alone
    assert seg.Tokenizer(model=model, standard="jieba").lcut("工作人员") == ["工作人员"]
