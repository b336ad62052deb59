"""Between a piece's words and the labels of the network that finds entities."""

from typing import NamedTuple

import numpy as np

from seg.engine.views import LISTED, give
from seg.model.labels import POSITIONS, B, E, M, S
from seg.native.struct import Int32s, Struct
from seg.text.patterns import NO_TAG
from seg.text.units import EDGE
from seg.workspace.gaps import BOUND
from seg.workspace.piece import Piece
from seg.workspace.stage import stage

NO_TYPE = -1
# A row's constraint. From _FORCED on, each allows one label.
_ANY, _NOT_FIRST, _NOT_AT_AN_END, _OUTSIDE, _FORCED = range(5)


class Entity(NamedTuple):
    """Offsets are in code points, and `end` is exclusive."""

    text: str
    label: str
    start: int
    end: int


Entity.__module__ = "seg"


class Types(Struct):
    by_tag: Int32s  # the type of a word to which the user gave that tag
    outside: int  # the label for no type


def allowed_labels(labels: int) -> np.ndarray:
    """Return a row of booleans for each constraint."""
    positions, outside = np.arange(labels) % POSITIONS, np.arange(labels) == labels - 1
    inner = [positions >= B, np.isin(positions, (M, E)), positions == M, positions < B]
    return np.vstack([np.array(inner) | outside, np.eye(labels, dtype=bool)])


@stage(
    reads="steps gaps words own_tags naming.rows naming.breaks",
    writes="naming.constraints naming.decoded",
)
def constrain_entities(piece: Piece, types: Types) -> None:
    """No entity parts a unit or a user's word, or ends in a space. A user's name is one."""
    run, words = piece.naming, piece.words
    run.decoded = 0
    for step in range(run.rows):
        constraint = _NOT_FIRST if piece.gaps[step] >= BOUND else _ANY
        constraint = _NOT_AT_AN_END if piece.steps.symbols[step] == EDGE else constraint
        run.constraints[step] = _OUTSIDE if run.breaks[step] else constraint
    for word in range(words.count):
        tag, first, last = piece.own_tags[word], words.firsts[word], words.firsts[word + 1] - 1
        if 0 <= tag < len(types.by_tag) and types.by_tag[tag] != NO_TYPE:
            for step in range(first, last + 1):
                position = (S if step == last else B) if step == first else E if step == last else M
                run.constraints[step] = _FORCED + POSITIONS * types.by_tag[tag] + position


@stage(
    reads="steps words own_tags naming.labels naming.constraints",
    updates="kept output.count",
    writes=f"{LISTED} output.tags",
)
def list_entities(piece: Piece, types: Types) -> None:
    """A word to which the user gave some other tag is no entity by itself."""
    labels, starts, words, first = piece.naming.labels, piece.steps.starts, piece.words, 0
    piece.output.first = piece.output.count
    for step in range(piece.kept):
        label = labels[step]
        if label == types.outside:
            continue
        position = label & (POSITIONS - 1)
        first = step if position == B or position == S else first
        if position < E and step == piece.kept - 1 and first:  # the next piece reads it whole
            piece.kept = first
        if position >= E:
            word = words.at_step[first]
            is_word = words.firsts[word] == first and words.firsts[word + 1] == step + 1
            is_forced = piece.naming.constraints[step] >= _FORCED
            if is_forced or not is_word or piece.own_tags[word] == NO_TAG:
                piece.output.tags[piece.output.count] = label // POSITIONS
                give(piece, starts[first], starts[step + 1])
