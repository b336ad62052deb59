"""The tag head: one hidden layer over a word's BiLSTM states, characters and lexicon classes."""

import numpy as np

from seg.engine.quantize import (
    fixed,
    for_project,
    multiplied,
    over_states,
    pad,
    round_up,
    state_width,
)
from seg.engine.vectors import BLOCK, GATE_ONE, project
from seg.model.stored import Model
from seg.model.word_facts import CHARACTERS, FIRST, LAST
from seg.native.kernel import kernel
from seg.native.struct import Int16s, Int32s, Struct, aligned
from seg.text.characters import DIGIT, HAN, LETTER
from seg.text.piece import FACTS, Piece

# Words with no Han character are tagged by rule. The model's own tags are numbered after these.
RULE_TAGS = ("x", "eng", "m")
_MARK, _LATIN, _NUMBER = range(len(RULE_TAGS))
_LEARNED = len(RULE_TAGS)
_HIDDEN_RANGE = 16  # hidden values pass to `project` as Q15 fractions of this


class Tagger(Struct):
    hidden: int
    state_width: int
    rows: Int16s  # (rows, hidden) the tables of all facts, end to end
    first_rows: Int32s  # (FACTS) where each fact's table starts
    state_weights: Int16s  # for the first step, then the last
    weights: Int16s
    biases: Int32s
    tags: int


def make_tagger(model: Model) -> Tagger:
    arrays = {name.removeprefix("tagger."): array for name, array in model.arrays.items()}
    hidden = round_up(arrays["lengths"].shape[1], BLOCK)
    tables = [
        *(multiplied(arrays["characters"], pad(w, hidden, 0)) for w in arrays["character_weight"]),
        *(
            fixed(pad(t, hidden), GATE_ONE, np.int16)
            for t in (*arrays["classes"], arrays["lengths"])
        ),
    ]
    sizes = [0] * (CHARACTERS + 1) + [len(table) // hidden for table in tables[:-1]]
    states = [over_states(pad(w, hidden, 0), model.shape) for w in arrays["state_weight"]]
    return Tagger(
        hidden=hidden,
        state_width=state_width(model.shape),
        rows=aligned(np.concatenate(tables), np.int16),
        first_rows=np.cumsum(sizes, dtype=np.int32),
        state_weights=for_project(np.vstack(states)),
        weights=for_project(pad(arrays["weight"], hidden) * _HIDDEN_RANGE),
        biases=fixed(pad(arrays["bias"], round_up(len(model.tags), 4)), GATE_ONE, np.int32),
        tags=len(model.tags),
    )


@kernel
def tag_words(tagger: Tagger, piece: Piece) -> None:
    """Put the tag of each word just listed in `piece.word_tags`."""
    facts, sums, values, rows = piece.facts, piece.scores, piece.cells, tagger.rows
    hidden, width = tagger.hidden, tagger.state_width
    word = piece.words
    for row in range((piece.fact_rows - 1) * FACTS, -1, -FACTS):
        first, last = facts[row + FIRST], facts[row + LAST]
        if last >= piece.kept:
            continue
        word -= 1
        kinds = 0
        for step in range(first, last + 1):
            kinds |= 1 << piece.kinds[step]
        if not kinds & (1 << HAN):
            number = _NUMBER if kinds & (1 << DIGIT) else _MARK
            piece.word_tags[word] = _LATIN if kinds & (1 << LETTER) else number
            continue
        for unit in range(hidden):
            sums[unit] = 0
        for fact in range(CHARACTERS, FACTS):
            at = (tagger.first_rows[fact] + facts[row + fact]) * hidden
            for unit in range(hidden):
                sums[unit] += rows[at + unit]
        for unit in range(0, 2 * hidden, 4):
            at, step = (unit, first) if unit < hidden else (unit - hidden, last)
            project(
                sums,
                at,
                sums,
                at,
                tagger.state_weights,
                unit * width,
                piece.states,
                step * width,
                width,
            )
        for unit in range(hidden):
            values[unit] = min(max(sums[unit], 0) * (32768 // GATE_ONE // _HIDDEN_RANGE), 32767)
        for tag in range(0, tagger.tags, 4):
            project(sums, tag, tagger.biases, tag, tagger.weights, tag * hidden, values, 0, hidden)
        best = 0
        for tag in range(tagger.tags):
            if sums[tag] > sums[best]:
                best = tag
        piece.word_tags[word] = _LEARNED + best
