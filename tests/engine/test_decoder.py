"""The decoder against brute force over every way to cut a short text."""

import math
from itertools import accumulate, pairwise, product

import numpy as np
import pytest

import seg
from seg.engine.vectors import GATE_ONE
from seg.evaluate import spans

LETTERS = "甲乙丙丁戊己"


def all_cuts(tokenizer, text):
    """Return {boundaries: score}. Only the scores of single tags are taken from the engine."""
    for piece in tokenizer.pipeline(("words", True)).pieces(text):
        scores = piece.scores[: 4 * len(text)].reshape(-1, 4) / GATE_ONE
    moves = (
        tokenizer.known_words().modes.engine.heads["default"].transitions.reshape(4, 4) / GATE_ONE
    )
    cuts = {}
    for inner in product([0, 1], repeat=len(text) - 1):
        tags = [[[1, 2], [0, 3]][a][b] for a, b in pairwise([1, *inner, 1])]
        total = scores[range(len(text)), tags].sum() + sum(
            moves[m] for m in pairwise([3, *tags, 3])
        )
        cuts[tuple(np.flatnonzero([1, *inner, 1]).tolist())] = total
    return cuts


def boundaries(words):
    return tuple(accumulate(map(len, words), initial=0))


@pytest.fixture(params=range(6))
def case(request, toy_model):
    random = np.random.default_rng(request.param)
    texts = ["".join(random.choice(list(LETTERS), random.integers(1, 9))) for _ in range(25)]
    return toy_model(LETTERS, request.param, hidden=8), texts


def test_viterbi_finds_the_best_cut(case):
    model, texts = case
    tokenizer = seg.Tokenizer(model=model)
    for text in texts:
        cuts = all_cuts(tokenizer, text)
        assert cuts[boundaries(tokenizer.lcut(text))] == pytest.approx(max(cuts.values()))


def test_confidence_is_the_probability_of_the_span(case):
    model, texts = case
    tokenizer = seg.Tokenizer(model=model)
    for text in texts:
        weights = {cut: math.exp(score) for cut, score in all_cuts(tokenizer, text).items()}
        words, probabilities = zip(*tokenizer.cut_with_confidence(text), strict=True)
        assert list(words) == tokenizer.lcut(text)
        for span, probability in zip(spans(words), probabilities, strict=True):
            having = sum(weight for cut, weight in weights.items() if span in pairwise(cut))
            assert probability == pytest.approx(having / sum(weights.values()))


def test_a_user_word_wins_when_its_edges_cost_little(case):
    model, texts = case
    verdicts = set()
    for text in texts:
        word = text[1:4]
        if len(word) < 2 or text.find(word) != 1 or text.rfind(word) != 1:
            continue
        tokenizer, span = seg.Tokenizer(model=model), (1, 1 + len(word))
        tokenizer.add_word(word)
        cuts = all_cuts(tokenizer, text)
        cost = max(cuts.values()) - max(s for cut, s in cuts.items() if set(span) <= set(cut))
        accepted = cost <= model.standards["default"].tolerance * (len(word) - 1)
        allowed = [s for cut, s in cuts.items() if not accepted or span in pairwise(cut)]
        found = boundaries(tokenizer.lcut(text))
        assert (span in pairwise(found)) == accepted
        assert cuts[found] == pytest.approx(max(allowed))
        verdicts.add(accepted)
    assert verdicts
