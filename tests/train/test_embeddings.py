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
from seg.train.network import Network
from seg.train.vocabularies import Vocabularies


@pytest.mark.parametrize("name", ["vectors.txt", "vectors.bin", "fasttext.bin"])
def test_the_values_arrive_in_the_network(tmp_path, name):
    source = FastText([["我", "們", "我們"]], vector_size=8, min_count=1, bucket=50)
    if name == "fasttext.bin":
        save_facebook_model(source, str(tmp_path / name))
    else:
        source.wv.save_word2vec_format(str(tmp_path / name), binary=name.endswith(".bin"))
    vocabularies = Vocabularies(encode("们你我"), np.array([[3, 1]], np.uint16))
    network = Network(Shape().architecture, vocabularies.rows, {"default": 4})
    assert (
        start_from_vectors(
            network, vocabularies, load_vectors(tmp_path / name), shipped_model().folding
        )
        == 3
    )
    for table, rows, keys in (
        (network.embeddings["character"], [1, 3], ["們", "我"]),
        (network.embeddings["bigram"], [1], ["我們"]),
    ):
        wanted = source.wv[keys] * 0.3 / source.wv[keys].std()
        np.testing.assert_allclose(table.detach()[rows, :8], wanted, atol=1e-4)


def test_a_pickle_is_not_loaded(tmp_path):
    (tmp_path / "vectors.model").write_bytes(pickle.dumps({"我": [1.0]}))
    with pytest.raises(seg.InputError, match="vectors.model: not word2vec"):
        load_vectors(tmp_path / "vectors.model")


@pytest.mark.parametrize("algorithm", ["word2vec", "fasttext"])
@pytest.mark.parametrize("name", ["vectors.txt", "v.txt.gz", "v.bin.gz"])
def test_embed_feeds_train(sample_path, tmp_path, algorithm, name):
    vectors = str(tmp_path / name)
    assert main(["embed", str(sample_path), "-o", vectors, "--algorithm", algorithm]) == 0
    assert load_vectors(vectors)[["我", "我们"]].shape == (2, 64)
    flags = ["--embeddings", vectors, "--epochs", "1", "-q"]
    assert main(["train", str(sample_path), "-o", str(tmp_path / "model"), *flags]) == 0


def test_a_word_may_come_twice_among_the_vectors(sample_path, tmp_path):
    (tmp_path / "vectors.txt").write_text("3 2\n我 0.1 0.2\n他 0.3 0.1\n我 0.5 0.5\n", "utf-8")
    flags = ["--embeddings", str(tmp_path / "vectors.txt"), "--epochs", "1", "-q"]
    assert main(["train", str(sample_path), "-o", str(tmp_path / "model"), *flags]) == 0
