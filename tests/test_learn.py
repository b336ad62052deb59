import pickle

import pytest

import seg
from seg.runtime import learning

STORY = [
    "老师表扬了沈知遥。", "沈知遥说，今天下雨。", "大家都在等沈知遥回来。",
    "记者采访了沈知遥和他的父亲。",
    "顾南乔只来过一次。", "一共三百二十七个，还是三百二十七个，又是三百二十七个。",
]  # fmt: skip


@pytest.mark.parametrize("standard", ["default", "jieba"])
@pytest.mark.parametrize(
    "given", [STORY, "\n".join(STORY), iter, "".join(STORY).encode()], ids=type
)
def test_a_name_that_recurs_is_adopted_with_its_tag(standard, given):
    tokenizer = seg.Tokenizer(standard=standard)
    assert tokenizer.learn(iter(STORY) if given is iter else given) == [("沈知遥", 4, "nr")]
    for each in (tokenizer, pickle.loads(pickle.dumps(tokenizer))):
        assert each.lcut("沈知遥远远地看着", HMM=False)[0] == "沈知遥"
        assert each.entities("把沈知遥的书拿来") == [("沈知遥", "PER", 1, 4)]
    assert tokenizer.learn(STORY) == [] and seg.get_FREQ("沈知遥") is None


def test_the_users_own_entries_stand(tokenizer):
    tokenizer.del_word("沈知遥")
    assert "沈知遥" not in [new.word for new in tokenizer.learn(STORY)] + tokenizer.lcut(STORY[0])


@pytest.mark.parametrize("stretch", [500_000, 40])
def test_characters_that_are_mostly_something_else_are_not_adopted(tokenizer, monkeypatch, stretch):
    monkeypatch.setattr(learning, "_STRETCH", stretch)
    tokenizer.add_word("沈知遥控器", force=True)
    assert tokenizer.learn(STORY + ["沈知遥控器"] * 30) == []


def test_a_bad_text_changes_nothing(tokenizer):
    with pytest.raises(TypeError, match="NoneType"):
        tokenizer.learn([*STORY, None])
    assert tokenizer.get_FREQ("沈知遥") is None


@pytest.mark.parametrize("flags", [[], ["--column", "text"]], ids=str)
def test_the_command_learns_from_a_pipe_and_then_cuts_it(python, flags):
    text = "\n".join(["text", *STORY]).encode()
    output = python("-m", "seg", "--learn", "-n", *flags, stdin=text).stdout.splitlines()
    assert len(output) == len(STORY) + 1 and "/ 沈知遥 /" in output[1]
