import json
import pickle
from itertools import pairwise

import pytest

import seg
from seg import Entity, InputError
from seg.cli import main
from seg.formats.entities import read_entities


def found(text, tokenizer=seg.dt):
    return [f"{entity.text}/{entity.label}" for entity in tokenizer.entities(text)]


def test_an_entity_is_its_text_label_and_offsets():
    assert seg.entities("😀王建国去了上海") == [
        Entity("王建国", "PER", 1, 4),
        Entity("上海", "LOC", 6, 8),
    ]
    assert pickle.loads(pickle.dumps(seg.entities("他在北京")))[0].end == 4
    assert seg.entities("") == seg.entities("今天下雨了") == []


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("她在无锡市第三人民医院当护士。", ["无锡市第三人民医院/ORG"]),
        ("他曾任恒远科技（苏州）有限公司总经理。", ["恒远科技（苏州）有限公司/ORG"]),
        ("他现任TCL科技集团股份有限公司董事。", ["TCL科技集团股份有限公司/ORG"]),
        ("陳志明出生於臺南，畢業於國立清華大學。", ["陳志明/PER", "臺南/LOC", "國立清華大學/ORG"]),
        ("出席会议的有李文涛、赵雪梅和孙立军。", ["李文涛/PER", "赵雪梅/PER", "孙立军/PER"]),
    ],
)
def test_names_that_are_built_from_words(text, wanted):
    assert found(text) == wanted


def test_entities_are_in_order_and_the_same_wherever_their_sentence_stands(lines, awkward_texts):
    sentences = [f"张伟在{line}" for line in lines]
    for text in [*awkward_texts, "".join(sentences), "北京和上海的" * 2000]:
        entities = seg.entities(text)
        assert all(text[e.start : e.end] == e.text != "" for e in entities)
        assert all(before.end <= after.start for before, after in pairwise(entities))
    wanted = [name for sentence in sentences for name in found(sentence)]
    assert found("\n".join(sentences)) == wanted and len(wanted) > 100
    assert (
        list(seg.cut_batch(sentences * 20, mode="entities"))
        == list(map(seg.entities, sentences)) * 20
    )


@pytest.mark.parametrize(
    "options", [{"standard": "jieba"}, {"standard": "ud"}, {"model": None}], ids=str
)
def test_the_standard_and_the_model_for_words_make_no_difference(lines, toy_model, options):
    options = {"model": toy_model("我们")} if "model" in options else options
    text = "王小明在北京大学。".join(lines[:50])
    assert seg.Tokenizer(**options).entities(text) == seg.entities(text)


def test_users_have_a_say(tokenizer):
    text = "小白兔说，云端之上很远，上海很近，产品和服务"
    for word, tag in (("小白兔", "nr"), ("云端之上", "ns"), ("上海", "nz"), ("和服", "nt")):
        tokenizer.add_word(word, tag=tag)
    assert found(text, tokenizer) == ["小白兔/PER", "云端之上/LOC"]
    tokenizer.add_pattern(r"@\w+", "nr")
    tokenizer.user_word_tag_tab["云端之上"] = "nt"
    assert found("@雨后 云端之上", pickle.loads(pickle.dumps(tokenizer))) == [
        "@雨后/PER",
        "云端之上/ORG",
    ]


def test_cutting_does_not_load_the_other_networks(python):
    code = "import seg, seg.model.labellers as m; seg.lcut('好')\n"
    code += "print(*(f.cache_info().currsize for f in (m.shipped_tagger, m.shipped_entity_model)))"
    assert python("-c", code).stdout.split() == ["0", "0"]


def test_the_commands(tmp_path, capfd, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.txt").write_text("王建国去了上海\n\n", "utf-8")
    assert main(["--entities", "in.txt"]) == 0
    assert capfd.readouterr().out == "王建国_PER / 上海_LOC\n\n"
    assert main(["--entities", "--jsonl", "in.txt"]) == 0
    output = capfd.readouterr().out
    assert (
        json.loads(output.split("\n")[0])["entities"][1]
        == seg.entities("王建国去了上海")[1]._asdict()
    )
    (tmp_path / "gold.jsonl").write_text(output.replace("LOC", "ORG"), "utf-8")
    assert main(["evaluate", "--entities", "gold.jsonl"]) == 0
    assert capfd.readouterr().out.split()[-5:] == ["all", "50.00", "50.00", "50.00", "2"]


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "gold.txt").write_bytes(text.encode())
        return list(read_entities(tmp_path / "gold.txt"))

    return read


@pytest.mark.parametrize(
    "text",
    [
        '\ufeff{"text": "李雷 到北京", "entities": [[4, 6, "LOC"], [0, 2, "PER"]]}\r\n\r\n',
        '{"text": "李雷 到北京", "spans": [{"start": 0, "end": 2, "label": "PER", "text": "李雷"}, '
        '{"start": 4, "end": 6, "type": "LOC"}]}',
        "李 B-PER\n雷 I-PER\n  O\n到 O\n北 B-LOC\n京 I-LOC",
        "token\tlabel\n李\tB-PER\n雷\tE-PER\n \tO\n到\tO\n北京\tns\tS-LOC\n\n",
        "-DOCSTART- O\r\n\r\n李,I_PER\r\n雷,I_PER\r\n ,O\r\n到,O\r\n北,B_LOC\r\n京,L_LOC\r\n,\r\n",
    ],
)
def test_every_form_of_labels(read, text):
    assert read(text) == [("李雷 到北京", [(0, 2, "PER"), (4, 6, "LOC")])]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "李雷", "entities": [[0, 2, "PER"], [1, 2, "LOC"]]}', "the spans .* overlap"),
        ('{"text": "李雷", "entities": [[0, 3, "PER"]]}', "out of range in a text of 2"),
        ('{"text": "李雷", "entities": [[1, 1, "PER"]]}', "is empty"),
        ('{"text": "李雷", "entities": [{"start": 0, "end": 1, "label": "PER", "text": "李雷"}]}',
         "holds '李'"),
        ('{"text": "李雷"}', "not a row such as"),
        ('{"text": "李雷", "entities": [["0", "2", "PER"]]}', "not a row such as"),
        ('{"text": ', "not JSON"),
        ("雷 E-PER", "continues no such entity"),
        ("雷 PER", "not a token and a label"),
    ],
)  # fmt: skip
def test_a_flaw_is_named(read, line, message):
    first = '{"text": "好", "entities": []}' if line[0] == "{" else "好 O"
    with pytest.raises(InputError, match=f"gold.txt, line 2: .*{message}"):
        read(f"{first}\n{line}")
