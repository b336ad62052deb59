import pickle

import numpy as np
import pytest
from gensim.models import FastText
from gensim.models.fasttext import save_facebook_model

import seg
from seg.cli import main
from seg.model.stored import Shape, shipped_model
from seg.text.characters import encode
from seg.train.embeddings import load_vectors, start_from_vectors
from seg.train.examples import Vocabularies
from seg.train.network import Network


@pytest.mark.parametrize("name", ["vectors.txt", "vectors.bin", "fasttext.bin"])
def test_the_values_arrive_in_the_network(tmp_path, name):
    source = FastText([["我", "們", "我們"]], vector_size=8, min_count=1, bucket=50)
    if name == "fasttext.bin":
        save_facebook_model(source, str(tmp_path / name))
    else:
        source.wv.save_word2vec_format(str(tmp_path / name), binary=name.endswith(".bin"))
    vocabularies = Vocabularies(encode("们你我"), np.array([[3, 1]], np.uint16))
    network = Network(Shape(), vocabularies, ["default"])
    assert start_from_vectors(network, load_vectors(tmp_path / name), shipped_model().folding) == 3
    for table, rows, keys in (
        (network.characters, [1, 3], ["們", "我"]),
        (network.bigrams, [1], ["我們"]),
    ):
        wanted = source.wv[keys] * 0.3 / source.wv[keys].std()
        np.testing.assert_allclose(table.weight.detach()[rows, :8], wanted, atol=1e-4)


def test_a_pickle_is_not_loaded(tmp_path):
    (tmp_path / "vectors.model").write_bytes(pickle.dumps({"我": [1.0]}))
    with pytest.raises(seg.InputError, match="vectors.model: not word2vec"):
        load_vectors(tmp_path / "vectors.model")


@pytest.mark.parametrize("algorithm", ["word2vec", "fasttext"])
def test_embed_feeds_train(sample_path, tmp_path, algorithm):
    vectors = str(tmp_path / "vectors.txt")
    assert main(["embed", str(sample_path), "-o", vectors, "--algorithm", algorithm]) == 0
    assert load_vectors(vectors)[["我", "我们"]].shape == (2, 64)
    flags = ["--embeddings", vectors, "--epochs", "1", "-q"]
    assert main(["train", str(sample_path), "-o", str(tmp_path / "model"), *flags]) == 0
