import numpy as np
import pytest

from seg.engine.pipeline import Pipeline
from seg.engine.views import cut_into_units
from seg.lexicon.lexicon import build_trie
from seg.lexicon.trie import STRENGTH, look_up
from seg.model.symbols import make_symbols
from seg.runtime.networks import describing_steps
from seg.runtime.plans import reading
from seg.text.characters import character_table
from seg.text.seams import settle
from seg.text.units import make_rules
from seg.workspace.piece import FEATURES


def read(trie, text, then=()):
    stages = [*reading(make_rules(trie.characters, True), trie, None), *then]
    pipeline = Pipeline([*stages, cut_into_units.on(), settle.on()])
    return next(pipeline.pieces(pipeline.prepare([text])))


@pytest.mark.parametrize("seed", range(5))
def test_features_equal_brute_force(seed):
    random = np.random.default_rng(seed)

    def text(length):
        return "".join(random.choice(list("甲乙"), length))

    strengths = {
        text(random.integers(1, 12)): int(random.integers(1, STRENGTH)) for _ in range(600)
    }
    trie = build_trie(character_table(), {word: (s, 1) for word, s in strengths.items()})
    assert len({look_up(trie, word) for word in strengths}) == len(strengths)
    sentence = text(300)
    wanted = np.zeros((len(sentence), FEATURES), int)
    for word, strength in strengths.items():
        size = len(word)
        columns = [min(size, 6) - 2, *[2 + min(size, 7)] * (size - 2), 8 + min(size, 6)]
        for start in range(len(sentence)):
            if sentence.startswith(word, start):
                cells = range(start, start + size), columns if size > 1 else [15]
                wanted[cells] = np.maximum(wanted[cells], 8 * strength)
    assert (read(trie, sentence).features.reshape(-1, FEATURES)[: len(sentence)] == wanted).all()


@pytest.mark.parametrize("size", [0, 1, 9, 40, 130, 380])
def test_every_bigram_is_found_and_no_other(size):
    random = np.random.default_rng(size)
    characters = np.arange(0x4E00, 0x4E14, dtype=np.int32)
    pairs = random.permutation([(a, b) for a in range(1, 21) for b in range(1, 21)])
    symbols = make_symbols(characters, pairs[:size])
    text = "".join(chr(0x4DFF + i) for i in pairs.ravel())
    piece = read(build_trie(character_table(), {}), text, describing_steps(symbols))
    rows = piece.cutting.ids[2 : 3 * pairs.size : 6]
    assert rows.tolist() == [*range(1, size + 1), *[0] * (len(pairs) - size)]
