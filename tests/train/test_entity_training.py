import json
import pickle
import random

import numpy as np
import pytest

import seg
from seg.cli import main
from seg.formats.entities import Labelled
from seg.model.labellers import shipped_entity_model, shipped_tagger
from seg.model.labels import POSITIONS
from seg.runtime.networks import reading_of
from seg.runtime.segmenter import state_of
from seg.train import WorseModel, train_entities
from seg.train.loop import predict
from seg.train.network import Network
from seg.train.parts import Reader, make_part
from seg.train.words import Sentences, TaggedWords

PEOPLE, DRUGS = (
    ["王建国", "李雪梅", "赵明", "陈小东"],
    ["阿莫西林", "布洛芬", "维生素C", "头孢克肟"],
)
FORMS = ["{0}每天吃{1}。", "医生给{0}开了{1}，让他休息。", "{1}对{0}没有效果。"]


@pytest.fixture
def rows():
    rng, rows = random.Random(0), []
    for number in range(90):
        names = rng.choice(PEOPLE), rng.choice(DRUGS)
        text = f"第{number}天，" + rng.choice(FORMS).format(*names)
        spans = [
            [text.index(n), text.index(n) + len(n), t]
            for n, t in zip(names, ("PER", "DRUG"), strict=True)
        ]
        rows.append({"text": text, "entities": spans})
    return rows


def as_bio(row):
    labels = ["O"] * len(row["text"])
    for start, end, kind in row["entities"]:
        labels[start:end] = [f"B-{kind}"] + [f"I-{kind}"] * (end - start - 1)
    return "".join(f"{c}\t{label}\n" for c, label in zip(row["text"], labels, strict=True))


@pytest.mark.parametrize(
    ("write", "flags"), [(json.dumps, ["--hidden", "20"]), (as_bio, ["--from", "default"])]
)
def test_a_new_type_is_learned_from_scratch_or_from_the_shipped_weights(
    rows, tmp_path, write, flags
):
    corpus, model = tmp_path / "corpus.txt", tmp_path / "model"
    corpus.write_text("\n".join(map(write, rows)), "utf-8")
    assert main(["train", "--entities", str(corpus), "-o", str(model), "-q", *flags]) == 0
    tokenizer = pickle.loads(pickle.dumps(seg.Tokenizer(entity_model=model)))
    assert tokenizer.entities("赵明每天吃维生素C。") == [
        ("赵明", "PER", 0, 2),
        ("维生素C", "DRUG", 5, 9),
    ]
    with pytest.raises(seg.InputError, match="a seg entity model file, not a seg model file"):
        seg.Tokenizer(model=model)


def test_a_worse_model_is_not_written(rows, tmp_path):
    for row in rows:
        del row["entities"][1]
    (tmp_path / "corpus.txt").write_text("\n".join(map(json.dumps, rows)), "utf-8")
    with pytest.raises(WorseModel):
        train_entities(
            tmp_path / "corpus.txt", tmp_path / "model", base="default", epochs=1, learning_rate=3
        )
    assert not (tmp_path / "model").exists()


def in_torch(model, is_chain):
    network = Network(model.architecture, model.rows(), {"labels": model.labels}, is_chain=is_chain)
    network.start_from(model.arrays, {"labels": "labels"})
    return network


def test_the_engine_finds_the_entities_that_torch_does(lines):
    model, texts = (
        shipped_entity_model(),
        [f"{a[:6]}{name}在北京{a[6:]}" for a in lines for name in PEOPLE],
    )
    stages = state_of(seg.dt).plans.up_to_entities()
    given = [
        Labelled(text, [(e.start, e.end, e.label) for e in seg.entities(text)]) for text in texts
    ]
    examples = Sentences(stages, given, reading_of(model), model.names)
    wanted = predict(in_torch(model, True), examples)
    inside = examples.labels < POSITIONS * len(model.names)
    assert inside.sum() > 2000 and (wanted[inside] == examples.labels[inside]).mean() > 0.98


def test_the_engine_gives_the_tags_that_torch_does(lines):
    model, sentences = shipped_tagger(), [seg.posseg.lcut(line) for line in lines]
    part = make_part({"default": [[pair.word for pair in pairs] for pairs in sentences]})
    tags = [model.names.index(p.flag) for pairs in sentences for p in pairs for _ in p.word]
    part.tags["default"] = np.zeros(len(part.codes), np.uint8)
    part.tags["default"][part.codes != ord("\n")] = tags
    examples = TaggedWords(
        Reader(state_of(seg.dt).lexicon.trie), [(part, "default")], reading_of(model)
    )
    wanted, known = predict(in_torch(model, False), examples), examples.labels < 255
    assert known.sum() > 1000 and (wanted[known] == examples.labels[known]).mean() > 0.99
