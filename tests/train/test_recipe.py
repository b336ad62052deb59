"""The whole recipe, teacher included, on the sample corpus and a tiny BERT."""

import json
import lzma

import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from seg.cli import main
from seg.formats.corpus import Sentence, read_corpus
from seg.formats.entities import read_entities
from seg.lexicon.lexicon import load_lexicon, shipped_lexicon
from seg.lexicon.trie import STRENGTH, WORD, look_up, value_at
from seg.model.labellers import EntityModel, TaggerModel
from seg.model.stored import load_model, shipped_model
from seg.runtime.views import WORDS
from seg.tools.evaluate import evaluate
from seg.train.recipe import __main__ as recipe
from seg.train.recipe import corpora as paths
from seg.train.recipe import distilling, standards, teaching
from seg.train.recipe.folding import build_folding
from seg.train.recipe.names import Names
from seg.train.recipe.tolerance import plans_with
from seg.train.teacher.fit import load_teacher
from seg.train.teacher.label import LabelMaker

SHARED_WITH_A_TEST_SET = "这 句 话 也 出现 在 测试 的 材料 里面"


@pytest.fixture(scope="module")
def corpora(tmp_path_factory, sample, lines):
    folder = tmp_path_factory.mktemp("corpora")
    plain = "\n".join(map(" ".join, sample))
    tagged = "\n".join(" ".join(f"{w}/{'n' if len(w) > 1 else 'v'}" for w in s) for s in sample)
    named = "".join(
        json.dumps({"text": f"{name}说{line}", "entities": [[0, 3, "PER"]]}) + "\n"
        for name, line in zip(["王建国", "李雪梅"] * 20, lines, strict=False)
    )
    unseen = json.dumps({"text": SHARED_WITH_A_TEST_SET.replace(" ", ""), "entities": []})
    plain_files = [paths.UD_TRAIN, paths.UD_DEVELOPMENT, paths.CANTONESE]
    files = dict.fromkeys(plain_files, plain) | {
        paths.JANUARY: "澜舟阁/nz 到/v\n" * 9 + tagged,
        paths.FEBRUARY: f"{SHARED_WITH_A_TEST_SET}\n{plain}",
        paths.CEDICT: "云岚山\n%\n",
        paths.CHARACTER_VECTORS: "2 2\n我 0.1 0.2\n他 0.3 0.1\n",
    }
    for name in (*paths.ENTITY_SETS, "pd1998"):
        files |= {f"entities/{name}/{part}.jsonl": unseen for part in ("dev", "test")}
        files[f"entities/{name}/train.jsonl"] = named
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    (folder / "raw").mkdir()
    (folder / "raw/news.txt.xz").write_bytes(
        lzma.compress("\n".join([*lines, "", "a b"] * 20).encode())
    )
    return folder


@pytest.fixture(scope="module")
def teacher(tmp_path_factory, corpora, lines):
    folder = tmp_path_factory.mktemp("work")
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set("".join(lines)))]
    config = BertConfig(vocab_size=len(tokens), hidden_size=16, num_hidden_layers=3,
                        num_attention_heads=2, intermediate_size=16)  # fmt: skip
    BertModel(config).save_pretrained(folder / "bert")
    BertTokenizer(vocab={token: n for n, token in enumerate(tokens)}).save_pretrained(
        folder / "bert"
    )
    arguments = [corpora / paths.JANUARY, "--ud", corpora / paths.UD_TRAIN, "--layers", 3,
                 "--entities", corpora / "entities/msra/train.jsonl",
                 "--base-model", folder / "bert", "-o", folder / "teacher.pt"]  # fmt: skip
    assert main(["teach", *map(str, arguments)]) == 0
    return folder / "teacher.pt"


def test_labelling_keeps_the_text_and_resumes(teacher, corpora, lines):
    output = teacher.parent / "labels"
    arguments = [
        "label",
        str(corpora / "raw/news.txt.xz"),
        "--teacher",
        str(teacher),
        "-o",
        str(output),
    ]
    assert main(arguments) == 0
    first, second = sorted((output / "ud").iterdir())
    written = first.stat().st_mtime_ns
    second.unlink()
    assert main(arguments) == 0 and first.stat().st_mtime_ns == written
    for standard in ("default", "pku", "ud"):
        labelled = read_corpus(output / standard, check=False)
        assert ["".join(sentence.words) for sentence in labelled] == [*lines, "a", "b"] * 20
    assert [row.text for row in read_entities(output / "entities")] == [*lines, "a b"] * 20


def test_labelling_on_a_device_agrees_with_onnx(teacher, lines):
    # Any name but "cpu" takes the path that a GPU takes.
    by_onnx, by_torch = (LabelMaker(teacher, name).label(lines) for name in ("cpu", "cpu:0"))
    wanted, found = ([line.split() for line in labels["ud"]] for labels in (by_onnx, by_torch))
    assert evaluate({"".join(words): words for words in found}.__getitem__, wanted).f1 > 80
    with pytest.raises(ValueError, match="cannot use device 'abacus'"):
        LabelMaker(teacher, "abacus")


def test_a_teacher_from_before_the_word_lists_still_loads(teacher, tmp_path):
    new = torch.load(teacher)
    shape = {
        "standards": ["pku"],
        "tags": ["n", "v"],
        "layers": 3,
        "base_model": new["shape"]["base_model"],
    }
    weights = {name: value for name, value in new["weights"].items() if name.startswith("bert")}
    weights |= {"output.weight": torch.zeros(6, 16), "output.bias": torch.arange(6.0)}
    torch.save({"shape": shape, "weights": weights}, tmp_path / "old.pt")
    old = load_teacher(tmp_path / "old.pt")
    assert old.by_head(old(*old.encode(["今天"])))["tags"].tolist() == [[[4, 5]] * 2]


def test_the_teacher_learns_no_sentence_of_a_test_set(corpora):
    lessons = teaching.lessons_from(paths.Corpora(corpora))
    assert SHARED_WITH_A_TEST_SET.replace(" ", "") not in {lesson.text for lesson in lessons}
    assert {head for lesson in lessons for head in lesson.labels} == {
        "pku",
        "ud",
        "tags",
        "entities",
    }


@pytest.mark.parametrize("flags", [["--parts", "2"], ["--gold-only"]], ids=str)
def test_the_recipe_builds_every_shipped_file(teacher, corpora, tmp_path, sample, flags):
    pytest.importorskip("gensim")
    folders = ["--work", str(teacher.parent), "--output", str(tmp_path)]
    recipe.main([str(corpora), *folders, "--epochs", "4", *flags])
    model, lexicon = load_model(tmp_path / "model/default.safetensors"), load_lexicon(tmp_path)
    assert ("news" in model.provenance["characters"]) == ("--parts" in flags)
    assert model.standards["ud"].tolerance >= 1 and model.lexicon == lexicon.edition
    assert TaggerModel.load(tmp_path / "model/tags.safetensors").lexicon == lexicon.edition
    assert EntityModel.load(tmp_path / "model/entities.safetensors").names == ["PER"]
    assert lexicon.entries()["澜舟阁"] == (9, "nz") and lexicon.count("雲嵐山") == 2
    assert evaluate(plans_with(model, "pku", lexicon, ())[WORDS[True]].results, sample).f1 > 70
    # Every earlier edition is still there, though this lexicon has dropped many of its words.
    shipped, dropped = shipped_lexicon(), 0
    for edition in (shipped.edition, *shipped.earlier()):
        tries = shipped.as_of(edition), lexicon.as_of(edition)
        for word in list(shipped.entries())[::50]:
            old, new = (value_at(t, s) * (s >= 0) for t in tries for s in [look_up(t, word)])
            assert old & (STRENGTH | WORD) == new & (STRENGTH | WORD)
            dropped += not lexicon.count(word)
    assert dropped
    assert (tmp_path / "analyse/idf.txt").read_text("utf-8").startswith("我们 2.")


def test_a_distilled_model_is_smaller_and_cuts_as_its_network_did(corpora, lines):
    lexicon = shipped_lexicon()
    plans = plans_with(shipped_model(), "default", lexicon, ())
    parts = list(distilling.own_parts(plans, corpora / "raw/news.txt.xz"))
    own = [words for part in parts for words in part.sentences("pku")]
    assert list(map("".join, own)) == [*lines, "a", "b"] * 20
    settings = distilling.Settings(characters=3000, bigrams=40_000)
    model = distilling.distil(shipped_model(), parts, parts[-1:], lexicon, settings)
    model.check()
    assert (len(model.arrays["characters"]), len(model.arrays["bigrams"])) == (3000, 40_000)
    assert evaluate(plans_with(model, "pku", lexicon, ())[WORDS[True]].results, own).f1 > 97


def test_the_default_standard_joins_names_and_listed_compounds():
    words, tags = "沈 知遥 的 北京 大学 同学 。".split(), "nr nr u ns n n w".split()
    converted = standards.DefaultStandard(shipped_model().folding).convert(Sentence(words, tags))
    assert converted == (["沈知遥", "的", "北京大学", "同学", "。"], ["nr", "uj", "nt", "n", "x"])


def test_a_swapped_name_often_collides_with_a_listed_word():
    names = Names()
    tags = "n nr nr v n".split()
    names.collect(
        Sentence(["代表", s, g, "到", "北京"], tags) for s in "王李赵白" for g in "甲乙丙丁迟"
    )
    plain, colliding = (
        [words for words, _ in names.swapped(400, listed.__contains__)]
        for listed in ((), ("迟到", "表白"))
    )
    assert {words[3] for words in plain} == {"到"}
    for place, part in ((1, "白"), (2, "迟")):
        assert [w[place] for w in colliding].count(part) > 1.5 * [w[place] for w in plain].count(
            part
        )


def test_folding_twice_changes_nothing_more():
    characters, folded = build_folding()
    assert not set(characters) & set(folded)
    assert "ＡÉ學裡著「".translate(str.maketrans(characters, folded)) == "aé学里着“"
