import os
import pickle
import random
import re
import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import seg
from seg.cli import main
from seg.model.stored import load_model
from seg.support.han import is_han
from seg.tools.evaluate import evaluate
from seg.train import train


@pytest.mark.parametrize(
    "flags",
    [[], ["--softmax", "--layers", "2", "--hidden", "20"], ["--preset", "classic"],
     ["--no-bigrams", "--no-features", "--epochs", "20"]],
    ids=str,
)  # fmt: skip
def test_every_kind_of_model_learns_and_runs_on_the_engine(
    sample_path, sample, tmp_path, flags, capfd
):
    model, plot = tmp_path / "model", tmp_path / "plot.png"
    arguments = [sample_path, "-o", model, "--dev", sample_path, "--epochs", "6", "--plot", plot]
    assert main(["train", *map(str, arguments), *flags]) == 0
    assert "epoch 6/" in capfd.readouterr().err
    assert evaluate(seg.Tokenizer(model=model).lcut, sample).f1 > 90
    assert sorted(tmp_path.iterdir()) == [model, plot]


def test_adapting_learns_a_new_standard_and_new_characters(sample, tmp_path):
    def joined(words):  # a standard in which 的 ends the word before it
        return " ".join(words).replace(" 的", "的").split()

    sentences = [
        *map(joined, sample),
        *[["他", "㐀㐁", "㐂", "了"], ["㐂", "㐀㐁", "很", "好"]] * 9,
    ]
    corpus, first, second = tmp_path / "corpus.txt", tmp_path / "first", tmp_path / "second"
    corpus.write_text("\n".join(map(" ".join, sentences)), "utf-8")
    (tmp_path / "words.txt").write_text("㐃㐄㐅", "utf-8")
    train(corpus, first, base="pku", dictionary=tmp_path / "words.txt", progress=False)
    train(corpus, second, base=first, epochs=1, allow_worse=True, progress=False)
    tokenizer = pickle.loads(pickle.dumps(seg.Tokenizer(model=second)))
    assert tokenizer.lcut("这是医生的建议") == ["这", "是", "医生的", "建议"]
    assert tokenizer.lcut("我㐀㐁㐂了") == ["我", "㐀㐁", "㐂", "了"]
    assert list(load_model(second).standards) == ["default"]
    assert {"㐃㐄㐅", "㐀㐁", "买的"} <= set(load_model(second).words)


@pytest.mark.parametrize(("copies", "held_out"), [(1, False), (100, True)])
def test_only_a_large_corpus_spares_development_text(tmp_path, capfd, copies, held_out):
    (tmp_path / "corpus.txt").write_text(("今天 下雨\n" * 19 + "㐀㐁 了\n") * copies, "utf-8")
    train(tmp_path / "corpus.txt", tmp_path / "model", base="default", epochs=1, allow_worse=True)
    assert ("(in 3 folds)" not in capfd.readouterr().err) == held_out
    assert ("㐀㐁" not in load_model(tmp_path / "model").words) == held_out


@pytest.mark.parametrize(
    ("base", "sentences", "has_first_pass"),
    [(None, 300, False), (None, 16_000, True), ("pku", 30, False), ("pku", 900, True)],
)
def test_a_model_gets_a_first_pass_where_unseen_text_shows_that_it_does_no_harm(
    sample, tmp_path, base, sentences, has_first_pass
):
    rng, words = random.Random(0), sorted({w for line in sample for w in line if is_han(w)})
    corpus, unseen = ([rng.choices(words, k=10) for _ in range(n)] for n in (sentences, 500))
    (tmp_path / "corpus.txt").write_text("\n".join(map(" ".join, corpus)), "utf-8")
    train(tmp_path / "corpus.txt", tmp_path / "model", base=base, epochs=2, allow_worse=True)
    model = load_model(tmp_path / "model")
    assert (model.standards["default"].threshold is not None) == has_first_pass
    assert ("first.default.bias" in model.arrays) == has_first_pass
    alone = replace(
        model, standards={"default": replace(model.standards["default"], threshold=None)}
    )
    both, network = (evaluate(seg.Tokenizer(model=m).lcut, unseen).f1 for m in (model, alone))
    assert both > network - 0.5


def test_units_give_way_to_a_corpus_that_contradicts_them(tmp_path):
    for line, units in (("在 2001 年 用 deep learning", True), ("在 2001年 出生", False)):
        (tmp_path / "corpus.txt").write_text(line, "utf-8")
        train(tmp_path / "corpus.txt", tmp_path / "model", epochs=1, progress=False)
        assert load_model(tmp_path / "model").standards["default"].units == units


def test_a_killed_run_keeps_the_old_model_and_resumes_exactly(sample_path, tmp_path):
    model, whole = tmp_path / "model", tmp_path / "whole"
    model.write_bytes(b"the earlier model")
    arguments = [sys.executable, "-m", "seg", "train", sample_path, "-o", model, "--epochs", "12"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE) as process:
        next(line for line in process.stderr if b"epoch 3/" in line)
        process.send_signal(signal.SIGKILL)
    assert model.read_bytes() == b"the earlier model"
    with pytest.raises(seg.InputError, match="other options"):
        train(sample_path, model, epochs=13, resume=True)
    resumed = subprocess.run([*arguments, "--resume"], capture_output=True, check=True)
    assert b"epoch 1/" not in resumed.stderr
    train(sample_path, whole, epochs=12, progress=False)
    for name, array in load_model(whole).arrays.items():
        np.testing.assert_array_equal(array, load_model(model).arrays[name])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--device", "nowhere"], "cannot use device"),
        (["--from", "msr"], "neither a model file nor"),
        (["--from", "ud", "--hidden", "9"], "keeps its shape"),
        (["--hidden", "99999"], "hidden must be"),
        (["--dropout", "1"], "dropout"),
        (["--plot", "/nowhere/plot.png"], "cannot write"),
        (["--format", "bmes"], "sample.txt, line 1"),
    ],
)
def test_bad_options_are_refused_before_training(sample_path, tmp_path, capfd, flags, message):
    assert main(["train", str(sample_path), "-o", str(tmp_path / "model"), *flags]) == 1
    assert message in capfd.readouterr().err and not list(tmp_path.iterdir())


def test_a_model_that_is_worse_on_held_out_sentences_is_not_written(sample_path, tmp_path, capfd):
    model = tmp_path / "model"
    harmful = ["--from", "pku", "--learning-rate", "0.3", "--epochs", "1"]
    assert main(["train", str(sample_path), "-o", str(model), *harmful]) == 1
    scores = re.search(
        r"held out .*: (.+) for the base model, (.+) adapted", capfd.readouterr().err
    )
    assert float(scores[1]) > float(scores[2]) and not model.exists()
    assert main(["train", str(sample_path), "-o", str(model), *harmful, "--allow-worse"]) == 0
    assert scores[0] in capfd.readouterr().err and model.exists()


def test_development_text_that_was_trained_on_is_not_held_out(sample_path, tmp_path, capfd):
    train(sample_path, tmp_path / "model", base="pku", dev=sample_path, epochs=1, allow_worse=True)
    assert "(in 3 folds)" in capfd.readouterr().err


@pytest.mark.skipif(os.name == "nt", reason="limits a file's size")
def test_a_full_disk_is_one_message(python, sample_path, tmp_path):
    code = f"""
import resource, signal, sys, seg.train
from seg.cli import main
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (99_000, 99_000))
sys.exit(main(["train", {str(sample_path)!r}, "-o", "model", "--epochs", "1", "-q"]))
"""
    done = python("-c", code, cwd=tmp_path, check=False)
    assert (done.returncode, done.stderr) == (1, "seg: model.checkpoint: File too large\n")
    assert not list(tmp_path.iterdir())


def test_without_the_extra_the_message_says_how_to_install_it(python):
    code = "import sys; sys.modules['torch'] = None; from seg.cli import main; main(['train', 'a', '-o', 'b'])"  # noqa: E501
    assert "pip install '.[train]'" in python("-c", code).stderr


def test_only_vectors_need_gensim(python, sample_path, tmp_path):
    (tmp_path / "vectors.txt").write_text("1 2\n我 0.1 0.2\n", "utf-8")
    code = f"""
import sys
sys.modules["gensim"] = None
from seg.cli import main
train = ["train", {str(sample_path)!r}, "-o", "model", "--epochs", "1", "-q"]
embed = ["embed", train[1], "-o", "new.txt"]
print(main([*train, "--embeddings", "vectors.txt"]), main(embed), main(train))
"""
    done = python("-c", code, cwd=tmp_path)
    assert done.stdout.splitlines()[-1] == "1 1 0"
    assert done.stderr.count("vectors need gensim") == 2
    assert sorted(file.name for file in tmp_path.iterdir()) == ["model", "vectors.txt"]
