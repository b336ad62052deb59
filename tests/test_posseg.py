import copy
import pickle

import pytest

import seg
from seg.posseg import POSTokenizer, pair


def tags(text, tokenizer=None, **options):
    return dict(map(tuple, POSTokenizer(tokenizer).lcut(text, **options)))


def test_particles_marks_latin_and_numbers_have_jiebas_tags():
    found = tags("他笑着说，去过北京的人都慢慢地学会了Python，跑得快 3.5倍")
    wanted = {"的": "uj", "了": "ul", "着": "uz", "过": "ug", "地": "uv", "得": "ud", "，": "x",
              " ": "x", "Python": "eng", "3.5": "m", "北京": "ns", "他": "r"}  # fmt: skip
    assert {word: found[word] for word in wanted} == wanted


def test_tags_depend_on_context():
    assert (tags("他花了很多钱")["花"], tags("这朵花很漂亮")["花"]) == ("v", "n")


@pytest.mark.parametrize("HMM", [True, False])
def test_the_words_are_cuts(awkward_texts, HMM):
    for text in awkward_texts:
        assert [word for word, _ in seg.posseg.cut(text, HMM)] == seg.lcut(text, HMM=HMM)


def test_long_text_is_tagged_like_its_paragraphs(lines):
    paragraphs = [line + "\n" for line in lines]
    wanted = [p for line in paragraphs for p in seg.posseg.cut(line)] * 10
    assert seg.posseg.lcut("".join(paragraphs) * 10) == wanted


def test_a_users_tag_wins_in_any_spelling(tokenizer):
    assert tags("学习", tokenizer) == {"学习": "v"}
    tokenizer.add_word("学习", tag="topic")
    tokenizer.add_word("Nova UI", tag="nz")
    assert tags("學習nova ui", tokenizer) == {"學習": "topic", "nova ui": "nz"}
    POSTokenizer(tokenizer).word_tag_tab["今天"] = "day"
    assert tags("今天", tokenizer) == {"今天": "day"}


def test_a_model_without_a_tag_head_still_tags(toy_model):
    tokenizer = seg.Tokenizer(model=toy_model("我们喜欢音乐", hidden=70))
    tokenizer.load_userdict(["我们", "喜欢", "音乐"], force=True)
    assert tags("我们喜欢音乐", tokenizer) == {"我们": "r", "喜欢": "v", "音乐": "n"}


def test_pairs_and_taggers_behave_as_jiebas():
    word = pair("音乐", "n")
    assert (str(word), tuple(word), word.encode("utf-8")) == (
        "音乐/n",
        ("音乐", "n"),
        "音乐/n".encode(),
    )
    assert word != ("音乐", "n") and {word} == {pickle.loads(pickle.dumps(word))}
    assert sorted([pair("b", "a"), pair("a", "b")])[0].word == "a"
    assert pickle.loads(pickle.dumps(seg.posseg.lcut))("音乐") == [word]
    assert seg.posseg.dt.word_tag_tab["北京"] == "ns" and seg.posseg.dt.total == seg.dt.total
    with pytest.raises(NotImplementedError):
        seg.posseg.dt.cut_for_search("音乐")


def test_a_pair_is_an_ordinary_object():
    (found,) = seg.posseg.lcut("音乐")
    found.flag, found.weight = "topic", 2
    assert vars(copy.copy(found)) == {"word": "音乐", "flag": "topic", "weight": 2}


def test_the_table_of_tags_may_be_edited_at_any_time(tokenizer):
    table, plain = tokenizer.user_word_tag_tab, tags("今天下雨", tokenizer)
    for edit, wanted in (
        (lambda: table.__setitem__("今天", "a1"), {"今天": "a1"}),
        (lambda: table.update({"下雨": "b2"}), {"今天": "a1", "下雨": "b2"}),
        (lambda: table.pop("今天"), {"下雨": "b2"}),
        (lambda: table.setdefault("今天", "c3"), {"今天": "c3", "下雨": "b2"}),
        (lambda: table.update(dict.fromkeys(map(str, range(9999)), "m"), 下雨=""), {"今天": "c3"}),
        (table.clear, {}),
    ):
        edit()
        assert (
            tags("今天下雨", tokenizer) == tags("今天下雨", tokenizer, HMM=False) == plain | wanted
        )


@pytest.mark.parametrize("HMM", [True, False])
def test_an_untagged_user_word_is_taken_for_a_name_or_a_term(tokenizer, HMM):
    words = ["云起风轻", "青岚映雪", "破晓追光", "智联万家", "梯度裁剪", "一叶知味"]
    tokenizer.load_userdict(words)
    for word in words:
        assert tags(f"他们很喜欢{word}的设计", tokenizer, HMM=HMM)[word][0] in "nv"
        assert tags(word, tokenizer, HMM=HMM)[word] not in ("i", "l", "v")


@pytest.mark.parametrize("HMM", [True, False])
def test_a_line_is_tagged_the_same_wherever_it_stands(lines, HMM):
    long_clause = "".join(filter(str.isalpha, "".join(lines)))
    for line in (lines[0], long_clause[:700], long_clause[:1000], long_clause[:1500]):
        wanted = seg.posseg.lcut(line, HMM)
        for before in range(0, 1100, 53):
            found = seg.posseg.lcut("，" * before + line + "，好" * 600, HMM)
            assert found[before : before + len(wanted)] == wanted
