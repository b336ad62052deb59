"""The tag head: one hidden layer over a word's BiLSTM states, characters and lexicon classes."""

import numpy as np

from seg.engine.quantize import (
    fixed,
    for_project,
    multiply,
    over_states,
    pad,
    round_up,
    state_width,
)
from seg.engine.tags import LEARNED, allowed_tags, tag_by_rule, tag_constraint
from seg.engine.vectors import GATE_ONE, UNITS, project
from seg.model.stored import Model
from seg.model.word_facts import CHARACTERS, FACTS, FIRST, LAST
from seg.native.struct import Bytes, Int16s, Int32s, Struct, aligned
from seg.workspace.piece import Piece
from seg.workspace.stage import stage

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
    allowed: Bytes  # (constraints, tags)


def _multiplied(embeddings: np.ndarray, weights: np.ndarray) -> np.ndarray:
    table = np.zeros(len(embeddings) * len(weights), np.int16)
    multiply(embeddings, weights, table)
    return table


def make_tagger(model: Model) -> Tagger:
    arrays = {name.removeprefix("tagger."): array for name, array in model.arrays.items()}
    hidden = round_up(arrays["lengths"].shape[1], UNITS)
    tables = [
        *(_multiplied(arrays["characters"], pad(w, hidden, 0)) for w in arrays["character_weight"]),
        *(
            fixed(pad(t, hidden), GATE_ONE, np.int16)
            for t in (*arrays["classes"], arrays["lengths"])
        ),
    ]
    sizes = [0] * (CHARACTERS + 1) + [len(table) // hidden for table in tables[:-1]]
    states = [over_states(pad(w, hidden, 0), model.shape.hidden) for w in arrays["state_weight"]]
    return Tagger(
        hidden=hidden,
        state_width=state_width(model.shape.architecture),
        rows=aligned(np.concatenate(tables), np.int16),
        first_rows=np.cumsum(sizes, dtype=np.int32),
        state_weights=for_project(np.vstack(states)),
        weights=for_project(pad(arrays["weight"], hidden) * _HIDDEN_RANGE),
        biases=fixed(pad(arrays["bias"], round_up(len(model.tags), 4)), GATE_ONE, np.int32),
        tags=len(model.tags),
        allowed=allowed_tags(model.tags).astype(np.uint8).ravel(),
    )


@stage(reads="steps words facts cutting.states", writes="tags", scratch="tag_sums tag_values")
def tag_words(piece: Piece, tagger: Tagger) -> None:
    facts, sums, values, rows = piece.facts, piece.tag_sums, piece.tag_values, tagger.rows
    hidden, width = tagger.hidden, tagger.state_width
    for word in range(piece.words.count):
        row = word * FACTS
        first, last = facts[row + FIRST], facts[row + LAST]
        piece.tags[word] = tag_by_rule(piece, word)
        if piece.tags[word] != LEARNED:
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
                piece.cutting.states,
                step * width,
                width,
            )
        for unit in range(hidden):
            values[unit] = min(max(sums[unit], 0) * (32768 // GATE_ONE // _HIDDEN_RANGE), 32767)
        for tag in range(0, tagger.tags, 4):
            project(sums, tag, tagger.biases, tag, tagger.weights, tag * hidden, values, 0, hidden)
        best, allowed = -1, tag_constraint(piece, word) * tagger.tags
        for tag in range(tagger.tags):
            if tagger.allowed[allowed + tag] and (best < 0 or sums[tag] > sums[best]):
                best = tag
        piece.tags[word] = LEARNED + best
