"""The first pass and the windows, on toy models whose first pass is random too."""

import math
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import seg
from seg.engine.first_pass import ADDED_SHARE
from seg.model.first_pass import FEATURE_SHIFT, SCORE_ONE, bigram_row
from seg.model.stored import shipped_model
from seg.runtime.segmenter import state_of
from seg.runtime.views import WORDS
from seg.tools.evaluate import evaluate, spans
from seg.tools.explain import explain
from seg.workspace.piece import FEATURES, PAD

LETTERS = "我们研究生命起源"


def with_threshold(model, threshold):
    standards = {name: replace(s, threshold=threshold) for name, s in model.standards.items()}
    return replace(model, standards=standards)


@pytest.fixture(params=range(3))
def model(request, toy_model):
    random, model = (
        np.random.default_rng(request.param),
        toy_model(LETTERS, request.param, hidden=8),
    )
    shapes = {"characters": (len(LETTERS) + 2, 4), "bigrams": (64, 3), "features": 2 * FEATURES}
    for name, shape in (shapes | {"bias": 1}).items():
        model.arrays[f"first.default.{name}"] = random.integers(-14, 15, shape).astype(np.int8)
    model = with_threshold(model, 1.0)
    model.check()
    return model


def clauses(count, seed=0):
    random = np.random.default_rng(seed)
    return ["".join(random.choice(list(LETTERS), random.integers(1, 25))) for _ in range(count)]


def test_a_score_is_the_sum_of_its_weights_and_a_sure_one_decides(model):
    tokenizer, decided = seg.Tokenizer(model=model), 0
    characters, bigrams, features, bias = (
        model.arrays[f"first.default.{name}"].astype(int)
        for name in ("characters", "bigrams", "features", "bias")
    )
    pipeline = state_of(tokenizer).plans[WORDS[True]]
    for text in clauses(60):
        cuts = {start for start, _ in spans(tokenizer.lcut(text))}
        for piece in pipeline.pieces(pipeline.prepare([text])):
            for gap in range(1, len(text)):
                ids = piece.step_ids[PAD + gap - 2 : PAD + gap + 2].astype(np.int64)
                listed = piece.features[(gap - 1) * FEATURES : (gap + 1) * FEATURES] @ features
                score = characters[ids, range(4)].sum() + bias[0] + (listed >> FEATURE_SHIFT)
                score += bigrams[bigram_row(ids[:-1], ids[1:], 64), range(3)].sum()
                assert piece.gap_scores[gap] == score
                if abs(score) >= SCORE_ONE:
                    assert (gap in cuts) == (score > 0)
                    decided += 1
    assert decided > 300


def test_a_first_pass_with_no_opinion_changes_nothing(model):
    for name in [name for name in model.arrays if name.startswith("first.")]:
        model.arrays[name] = np.zeros_like(model.arrays[name])
    doubting, without = (seg.Tokenizer(model=with_threshold(model, t)) for t in (1.0, None))
    for tokenizer in (doubting, without):
        tokenizer.load_userdict(["究生", "命起源", "们研 0"], force=False)
    text = "，".join(clauses(200))
    assert doubting.lcut(text) == without.lcut(text)


def test_its_log_odds_are_added_to_the_networks(model):
    def log_odds_of_a_cut(threshold, text):
        tokenizer = seg.Tokenizer(model=with_threshold(model, threshold))
        word, chance = next(iter(tokenizer.cut_with_confidence(text)))
        return math.log(chance / (1 - chance)) * (1 if len(word) == 1 else -1)

    pipeline = state_of(seg.Tokenizer(model=model)).plans[WORDS[True]]
    for text in map("".join, product(LETTERS, repeat=2)):
        (own,) = (piece.gap_scores[1] for piece in pipeline.pieces(pipeline.prepare([text])))
        total = log_odds_of_a_cut(None, text) + ADDED_SHARE * own / SCORE_ONE
        mean = total / (1 + ADDED_SHARE)
        for threshold in (1.0, 999.0):  # whether or not the first pass decides
            assert log_odds_of_a_cut(threshold, text) == pytest.approx(mean, abs=1e-6)
        cut = seg.Tokenizer(model=with_threshold(model, 999.0)).lcut(text)
        assert len(cut) == 1 + (total > 0)


def test_a_clause_is_cut_the_same_wherever_it_stands_with_any_user_words(model):
    tokenizer, texts = seg.Tokenizer(model=model), clauses(600)
    for number, word in enumerate(text[:4] for text in clauses(60, seed=1) if len(text) > 1):
        tokenizer.add_word(word[: 2 + number % 3], None if number % 4 else 0, force=number % 5 == 0)
    wanted = [tokenizer.lcut(text) for text in texts]
    assert list(tokenizer.cut_batch(texts)) == wanted
    assert tokenizer.lcut("，".join(texts)) == [w for words in wanted for w in (*words, "，")][:-1]
    alone = [p for text in texts for _, p in tokenizer.cut_with_confidence(text + "，")]
    together = [p for _, p in tokenizer.cut_with_confidence("，".join(texts) + "，")]
    assert together == pytest.approx(alone) and all(0 < p <= 1 + 1e-9 for p in together)


def test_user_words_overrule_the_first_pass_too(model):
    for text in [text for text in clauses(120) if len(text) > 8]:
        tokenizer, word = seg.Tokenizer(model=model), text[3:5] + "， " + text[5:7]
        tokenizer.add_word(word, force=True)
        scored = dict(tokenizer.cut_with_confidence(text[:3] + word + text[7:]))
        assert scored[word] == pytest.approx(1) and all(map(math.isfinite, scored.values()))
        for whole in [whole for whole in tokenizer.lcut(text) if len(whole) > 1]:
            tokenizer.del_word(whole)
            assert whole not in tokenizer.lcut(text)


@pytest.mark.parametrize("standard", ["default", "pku"])
def test_the_shipped_first_pass_spares_the_network_and_mostly_agrees_with_it(lines, standard):
    tokenizer, text = seg.Tokenizer(standard=standard), "".join(lines)
    pipeline = state_of(tokenizer).plans[WORDS[True]]
    rows = sum(piece.cutting.rows for piece in pipeline.pieces(pipeline.prepare([text])))
    alone = seg.Tokenizer(model=with_threshold(shipped_model(), None), standard=standard)
    assert rows < len(text) / 2 and evaluate(tokenizer.lcut, map(alone.lcut, lines)).f1 > 98.5


def test_explain_says_which_pass_decided(model):
    rows = explain(seg.Tokenizer(model=model), "，".join(clauses(9))).splitlines()[3:]
    assert {row.split()[3] for row in rows} == {"first", "network", "fixed"}
