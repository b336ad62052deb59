"""What users saved with a released seg opens, and means the same."""

import json
import pickle
from pathlib import Path

import pytest

import seg
from seg.model.stored import load_model
from seg.posseg import pair

FOLDER = Path(__file__).parent / "0.1.0"
RESULTS = json.loads((FOLDER / "results.json").read_text("utf-8"))
TEXT = "他们的朋友在图书馆看星澜晚霜，见www.example.org/a"


def opened(name):
    return pickle.loads((FOLDER / f"{name}.pickle").read_bytes())


def renewed(thing):
    return pickle.loads(pickle.dumps(thing))


@pytest.mark.parametrize("name", RESULTS)
def test_a_model_gives_the_same_words_as_surely(name, tmp_path):
    tokenizer = (
        opened(name) if name == "custom-model" else seg.Tokenizer(model=FOLDER / f"{name}.model")
    )
    for each in (tokenizer, renewed(tokenizer)):
        for wanted in RESULTS[name]:
            words, chances = zip(*wanted, strict=True)
            found = list(each.cut_with_confidence("".join(words)))
            assert [word for word, _ in found] == list(words)
            assert [chance for _, chance in found] == pytest.approx(chances)
            assert [word for word, _ in seg.posseg.POSTokenizer(each).cut("".join(words))] == [
                *words
            ]


def test_a_model_names_its_lexicon(tmp_path):
    model = load_model(FOLDER / "scratch.model")
    model.save(tmp_path / "again.model")
    assert load_model(tmp_path / "again.model").lexicon == model.lexicon == "0.1.0"
    model.lexicon = "from the future"
    with pytest.raises(seg.InputError, match="trained with the lexicon 'from the future'"):
        seg.Tokenizer(model=model)


@pytest.mark.parametrize("again", [lambda thing: thing, renewed])
def test_user_words(again):
    tokenizer = again(opened("user-words"))
    wanted = "他 们的 朋 友 在 图 书馆 看 星澜晚霜 ， 见 www.example.org/a".split()
    assert tokenizer.lcut(TEXT) == again(opened("bound-method"))(TEXT) == wanted
    assert (tokenizer.standard, tokenizer.get_FREQ("星澜晚霜")) == ("pku", 300)
    assert tokenizer.user_word_tag_tab == {"们的": "x1", "星澜晚霜": "nz"}
    assert again(opened("tagger"))(TEXT)[1] == pair("们的", "x1")
    assert again(opened("keywords"))(TEXT, 1) == ["星澜晚霜"]
    assert again(opened("pairs")) == [pair("音乐", "n")]


def test_a_main_dictionary():
    for tokenizer in (opened("main-dictionary"), renewed(opened("main-dictionary"))):
        assert tokenizer.lcut("他们的朋友看说明", HMM=False) == ["他们", "的朋友", "看", "说明"]
        assert tokenizer.total == 21 and tokenizer.dictionary.endswith("main.txt")


def test_vocabularies():
    for vocabulary in (seg.Vocabulary.load(FOLDER / "vocabulary.json"), opened("vocabulary")):
        assert vocabulary.encode(["的", "猫", "狗", "鸟"], 5) == [2, 3, 4, 1, 0]


def test_a_new_pickle_has_a_version_and_names_each_kind_of_word():
    saved = opened("user-words").__getstate__()
    assert saved["words"]["们的"] == ("forced", 0, ()) and saved["words"]["图书馆"][2] == (1,)
    with pytest.raises(ValueError, match="upgrade seg"):
        seg.Tokenizer().__setstate__(saved | {"version": saved["version"] + 1})
