"""The decoder against brute force over every way to cut a short text."""

import math
from collections import Counter
from itertools import accumulate, pairwise, permutations, product

import numpy as np
import pytest

import seg
from seg.engine.vectors import GATE_ONE
from seg.runtime.segmenter import state_of
from seg.runtime.views import WORDS
from seg.tools.evaluate import spans

LETTERS = "甲乙丙丁戊己"


def all_cuts(tokenizer, text):
    """Return {boundaries: score}. Only the scores of single tags are taken from the engine."""
    pipeline = state_of(tokenizer).plans[WORDS[True]]
    for piece in pipeline.pieces(pipeline.prepare([text])):
        scores = piece.cutting.scores[: 4 * len(text)].reshape(-1, 4) / GATE_ONE
    moves = np.rint(state_of(tokenizer).model.arrays["head.default.transitions"] * GATE_ONE)
    moves = moves.astype(float) / GATE_ONE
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


@pytest.mark.parametrize("tolerance", [0.0, 0.7, 2.0])
def test_a_user_word_wins_just_when_its_edges_cost_little(toy_model, tolerance):
    random, verdicts = np.random.default_rng(0), Counter()
    for seed in range(6):
        model = toy_model(LETTERS, seed, tolerance, hidden=8)
        for _ in range(30):
            text = "".join(random.permutation(list(LETTERS)))
            span = (1, int(random.integers(3, 6)))
            tokenizer = seg.Tokenizer(model=model)
            tokenizer.add_word(text[slice(*span)])
            cuts = all_cuts(tokenizer, text)
            cost = max(cuts.values()) - max(s for cut, s in cuts.items() if set(span) <= set(cut))
            accepted = cost <= tolerance * (span[1] - 2)
            allowed = [s for cut, s in cuts.items() if not accepted or span in pairwise(cut)]
            found = boundaries(tokenizer.lcut(text))
            assert (span in pairwise(found)) == accepted
            assert cuts[found] == pytest.approx(max(allowed))
            verdicts["free" if not cost else "paid" if accepted else "lost"] += 1
    assert min(verdicts["free"], verdicts["lost"]) >= 10
    assert (verdicts["paid"] >= 10) == (tolerance > 0)


def test_a_deleted_word_is_parted_at_its_weakest_gap(toy_model):
    parted = 0
    for seed, letters in product(range(4), permutations("戊己庚辛壬", 4)):
        model, text = toy_model("戊己庚辛壬", seed, hidden=8), "".join(letters)
        tokenizer = seg.Tokenizer(model=model)
        before, word = boundaries(tokenizer.lcut(text)), max(tokenizer.lcut(text), key=len)
        if len(word) < 3 or tokenizer.get_FREQ(word):  # a listed word is in the features too
            continue
        cuts, start = all_cuts(tokenizer, text), text.index(word)
        best_with = {gap: max(s for cut, s in cuts.items() if gap in cut) for gap in range(5)}
        tokenizer.del_word(word)
        weakest = max(range(start + 1, start + len(word)), key=best_with.get)
        assert set(boundaries(tokenizer.lcut(text))) == {*before, weakest}
        parted += 1
    assert parted > 20
