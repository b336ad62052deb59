"""The whole recipe, teacher included, on the sample corpus and a tiny BERT."""

import lzma

import pytest
from transformers import BertConfig, BertModel, BertTokenizer

import seg
from seg.cli import main
from seg.formats.corpus import Sentence, read_corpus
from seg.lexicon.lexicon import load_lexicon
from seg.model.stored import load_model, shipped_model
from seg.tools.evaluate import evaluate
from seg.train.recipe import __main__ as recipe
from seg.train.recipe import sources
from seg.train.recipe.folding import build_folding


@pytest.fixture(scope="module")
def corpora(tmp_path_factory, sample, lines):
    folder = tmp_path_factory.mktemp("corpora")
    plain = "\n".join(map(" ".join, sample))
    tagged = "\n".join(" ".join(f"{w}/{'n' if len(w) > 1 else 'v'}" for w in s) for s in sample)
    files = dict.fromkeys([sources.FEBRUARY, sources.UD_TRAIN, sources.UD_DEVELOPMENT], plain) | {
        sources.JANUARY: "澜舟阁/nz 到/v\n" * 9 + tagged,
        "lexicon/cc-cedict/words_simp.txt": "云岚山\n%\n",
        recipe.CHARACTER_VECTORS: "2 2\n我 0.1 0.2\n他 0.3 0.1\n",
    }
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
    arguments = [corpora / sources.JANUARY, "--ud", corpora / sources.UD_TRAIN, "--layers", 3,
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


@pytest.mark.parametrize("flags", [[], ["--gold-only"]], ids=str)
def test_the_recipe_builds_every_shipped_file(teacher, corpora, tmp_path, sample, flags):
    folders = ["--work", str(teacher.parent), "--output", str(tmp_path)]
    recipe.main([str(corpora), *folders, "--epochs", "6", *flags])
    model, lexicon = load_model(tmp_path / "model/default.safetensors"), load_lexicon(tmp_path)
    assert ("news" in model.provenance["characters"]) == (not flags)
    assert set(model.tags) >= {"n", "v"} and model.standards["ud"].tolerance >= 1
    assert lexicon.entries()["澜舟阁"] == (9, "nz") and lexicon.count("雲嵐山") == 2
    assert evaluate(seg.Tokenizer(model=model, standard="pku").lcut, sample).f1 > 70
    assert "\n我们 2." in (tmp_path / "analyse/idf.txt").read_text("utf-8")


def test_the_default_standard_joins_names_and_listed_compounds():
    words, tags = "沈 知遥 的 北京 大学 同学 。".split(), "nr nr u ns n n w".split()
    converted = sources.DefaultStandard(shipped_model().folding).convert(Sentence(words, tags))
    assert converted == (["沈知遥", "的", "北京大学", "同学", "。"], ["nr", "uj", "nt", "n", "x"])


def test_folding_twice_changes_nothing_more():
    characters, folded = build_folding()
    assert not set(characters) & set(folded)
    assert "ＡÉ學裡著「".translate(str.maketrans(characters, folded)) == "aé学里着“"
