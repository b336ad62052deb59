"""The engine against the torch network."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import seg
from seg.engine.vectors import GATE_ONE
from seg.lexicon.lexicon import shipped_lexicon
from seg.model.stored import shipped_model
from seg.model.symbols import make_symbols
from seg.runtime.segmenter import state_of
from seg.runtime.views import WORDS
from seg.train.examples import Clauses
from seg.train.loop import predict
from seg.train.network import Network, rows_in
from seg.train.parts import Reader, make_part
from seg.train.vocabularies import Vocabularies
from seg.workspace.piece import PAD


def in_torch(model, standard, sentences):
    shape, vocabularies = (
        model.shape,
        Vocabularies(model.arrays["characters"], model.arrays["bigrams"]),
    )
    network = Network(shape.architecture, vocabularies.rows, {standard: 4}).eval()
    network.start_from(model.arrays, {standard: standard})
    symbols = make_symbols(*vocabularies, shape.character_reach, shape.bigram_reach)
    reader = Reader(shipped_lexicon().as_of(model.lexicon))
    examples = Clauses(reader, [make_part({standard: sentences})], symbols, [standard])
    examples.draw()
    return network, examples


@pytest.mark.parametrize("standard", ["default", "pku", "ud"])
def test_the_shipped_model_gives_torchs_tags(sample, standard):
    # Halves of different sentences make text on which the network is less sure.
    sentences = [a[: len(a) // 2] + b[len(b) // 2 :] for a in sample for b in sample[:12]]
    network, examples = in_torch(shipped_model(), standard, sentences)
    wanted = predict(network, examples)[:, 0]
    text = "".join("\n" * PAD + "".join(words) for words in sentences) + "\n" * PAD
    standards = {name: replace(s, threshold=None) for name, s in shipped_model().standards.items()}
    words = seg.Tokenizer(
        model=replace(shipped_model(), standards=standards), standard=standard
    ).lcut(text)
    tags = np.array(
        [t for w in words for t in ([3] if len(w) == 1 else [0, *[1] * (len(w) - 2), 2])]
    )
    inside = wanted < 4
    assert inside.sum() > 30_000
    assert (tags[inside] == wanted[inside]).mean() >= 0.999


@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"hidden": 150, "layers": 2},
        {"hidden": 150, "character_width": 100, "bigram_width": 100, "character_reach": 2,
         "bigram_reach": 2, "features_in": False},
        {"hidden": 5, "layers": 3, "bigram_width": 0, "features_in": False, "features_out": False},
        {"hidden": 33, "bigram_width": 7, "character_reach": 3, "bigram_reach": 3, "crf": False},
    ],
    ids=str,
)  # fmt: skip
def test_any_shape_gives_torchs_scores(toy_model, sample, shape):
    sentences = sample[:40]
    model = toy_model("".join(map("".join, sample[:25])), **shape)
    network, examples = in_torch(model, "default", sentences)
    text = "".join("\n" * PAD + "".join(words) for words in sentences) + "\n" * PAD
    pipeline = state_of(seg.Tokenizer(model=model)).plans[WORDS[True]]
    pieces = pipeline.pieces(pipeline.prepare([text]))
    scores = np.concatenate([p.cutting.scores[: 4 * p.kept] / GATE_ONE for p in pieces]).reshape(
        -1, 4
    )
    wanted, found = [], []
    for steps in map(rows_in, examples.batches(1000)):
        with torch.no_grad():
            wanted.append(network.heads[0].scores(network(examples, steps)).numpy().ravel())
        found.append(scores[steps].ravel())
    wanted, found = np.concatenate(wanted), np.concatenate(found)
    assert np.abs(found - wanted).mean() < 0.025 * wanted.std()
