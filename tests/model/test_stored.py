import os
import random

import numpy as np
import pytest

import seg
from seg.formats.container import read_container, write_container
from seg.model.stored import FORMAT, VERSION, load_model, shipped_model

TEXT = "甲乙丙丁，甲乙a1丙"
ROUNDS = int(os.environ.get("SEG_FUZZ_ROUNDS", 3000)) // 10


@pytest.fixture
def path(toy_model, tmp_path):
    toy_model(TEXT, hidden=4, character_width=3, bigram_width=2).save(tmp_path / "toy.model")
    return tmp_path / "toy.model"


def test_a_saved_model_is_plain_safetensors_and_reads_back(path):
    arrays = pytest.importorskip("safetensors.numpy").load_file(path)
    assert all((arrays[name] == array).all() for name, array in load_model(path).arrays.items())


def test_the_shipped_model_names_its_standards_and_terms():
    assert list(shipped_model().standards) == ["default", "pku", "ud"]
    assert "CC BY-SA" in shipped_model().provenance["terms"]
    with pytest.raises(ValueError, match="no standard 'msr'"):
        seg.Tokenizer(standard="msr")


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda data: data[:-10], "truncated"),
        (lambda data: data[:100], "truncated"),
        (lambda data: data + b"\0", "altered"),
        (lambda data: data[:-1] + bytes([data[-1] ^ 1]), "altered"),
        (lambda data: data.replace(b'tolerance\\": 2', b'tolerance\\": 9'), "altered"),
        (lambda data: data.replace(b'version\\": 2', b'version\\": 3'), "version 3 is newer"),
        (lambda data: b"", "not a seg model"),
        (lambda data: b"\x80\x04cos\nsystem\n.", "not a seg model"),
    ],
)
def test_a_damaged_file_is_refused_with_the_reason(path, damage, reason):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(seg.InputError, match=f"toy.model: .*{reason}"):
        seg.Tokenizer(model=path)


def test_fuzzed_bytes_are_refused_or_mean_the_same(path):
    rng, data, wanted = random.Random(0), path.read_bytes(), seg.Tokenizer(model=path).lcut(TEXT)
    refused = 0
    for _ in range(ROUNDS):
        changed = bytearray(data)
        changed[rng.randrange(-4000, 400)] = rng.choice(b'0123456789-"[{,e.\xff')
        path.write_bytes(changed)
        try:
            assert seg.Tokenizer(model=path).lcut(TEXT) == wanted
        except seg.InputError:
            refused += 1
    assert refused > ROUNDS // 2


def test_fuzzed_contents_with_a_right_checksum_are_refused_or_run(path):
    rng, outcomes = random.Random(0), set()
    oddities = [None, -1, 0, 3, 10**30, 1.5, float("nan"), "", "甲乙", [], ["", 1], {}, True]
    original = path.read_bytes()
    for _ in range(ROUNDS):
        path.write_bytes(original)
        description, arrays = read_container(path, FORMAT, VERSION)
        if rng.random() < 0.5:
            place = rng.choice(
                [description, description["shape"], description["standards"]["default"]]
            )
            place[rng.choice(list(place))] = rng.choice(oddities)
        else:
            array = arrays[name := rng.choice(list(arrays))]
            extreme = np.full(array.shape, rng.choice([0, 1, 255, 9999, -1])).astype(array.dtype)
            arrays[name] = rng.choice([array[1:], array.ravel(), array.astype(np.int32), extreme])
        write_container(path, FORMAT, VERSION, description, arrays)
        try:
            assert "".join(seg.Tokenizer(model=path).lcut(TEXT)) == TEXT
            outcomes.add("ran")
        except seg.InputError:
            outcomes.add("refused")
    assert outcomes == {"ran", "refused"}
