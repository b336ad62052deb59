"""Split text into steps, and decide which gaps the network may choose.

With `units` on (the `default` standard), it chooses only between Han characters, and everything
else is cut as jieba's users expect. With it off, it chooses everywhere but beside spaces and
clause marks.
"""

from functools import cache
from itertools import product

import numpy as np

from seg.native.kernel import helper
from seg.native.struct import Bytes, Int32s, Struct
from seg.text import graphemes
from seg.text.characters import (
    CONNECTOR,
    DASH,
    DIGIT,
    HAN,
    KINDS,
    LETTER,
    OTHER,
    SCRIPT,
    SPACE,
    folded,
    grapheme_class,
    kind_of,
)
from seg.workspace.gaps import CUT, FREE, GLUE, JOIN, LOOSE
from seg.workspace.piece import STEPS, Piece
from seg.workspace.stage import stage

# Symbols borrow control codes, which are never symbols themselves. 1 to 5 count digits.
EDGE = 0  # a space, a clause mark or the end of the text: the network starts afresh
MANY_DIGITS = 5
LETTERS = 6
RARE_MARK = 7  # stands in for an unknown character that is not Han

_POINT, _COMMA, _PERCENT, _PER_MILLE = map(ord, ".,%‰")


class Rules(Struct):
    characters: Int32s
    moves: Int32s
    gaps: Bytes  # (KINDS, KINDS) by the kinds on either side
    units: int


def make_rules(characters: Int32s, units: bool) -> Rules:
    moves = graphemes.state_machine()
    return Rules(characters=characters, moves=moves, gaps=_gaps(units), units=units)


@cache
def _gaps(units: bool) -> Bytes:
    return np.array([_gap(a, b, units) for a, b in product(range(KINDS), repeat=2)], np.uint8)


def _gap(before: int, after: int, units: bool) -> int:
    if max(before, after) >= SPACE:
        return CUT
    if {before, after} <= {LETTER, DIGIT}:
        return GLUE if units else LOOSE
    if not units or before == after == HAN:
        return FREE
    return JOIN if before == after and before in (SCRIPT, CONNECTOR, DASH) else CUT


@stage(reads="text", writes="steps gaps")
def scan(piece: Piece, rules: Rules) -> None:
    """Read the next piece of the text.

    买了iPhone15。 has the steps 买 了 iPhone 15 。 and between them FREE, CUT, GLUE, CUT.
    """
    text, characters, moves, gap_between = piece.text, rules.characters, rules.moves, rules.gaps
    starts, letters, symbols = piece.steps.starts, piece.steps.letters, piece.steps.symbols
    kinds, gaps = piece.steps.kinds, piece.gaps
    codes, position, end = text.codes, text.position, text.end
    steps, state, last_kind, seen = 0, 0, SPACE, 0
    while position < end:
        code = codes[position]
        entry = characters[code]
        kind = kind_of(entry)
        move = 0
        if state != graphemes.PLAIN or grapheme_class(entry):  # spares most a chain of loads
            move = moves[state + grapheme_class(entry)]
            state = move >> 1
        if move & 1:
            if last_kind == DIGIT:  # a keycap emoji ends the number
                last_kind = OTHER
        elif LETTER <= kind <= DIGIT and kind == last_kind:
            symbols[steps - 1] = min(symbols[steps - 1] + 1, MANY_DIGITS + (kind == LETTER))
        elif steps == STEPS:
            break
        else:
            letter = folded(code, entry)
            starts[steps] = position
            letters[steps] = letter
            symbols[steps] = letter if kind < DIGIT else int(kind == DIGIT)
            kinds[steps] = kind
            gaps[steps] = gap_between[last_kind * KINDS + kind]
            last_kind = kind
            seen |= 1 << kind
            steps += 1
        position += 1
    starts[steps] = position
    gaps[steps] = CUT
    kinds[steps] = SPACE
    piece.steps.count = steps
    if seen & (1 << DIGIT):
        _join_numbers(rules, piece)


@helper
def _join_numbers(rules: Rules, piece: Piece) -> None:
    """Keep 3.14, v1.2.3, 1,000 and 50% whole. A unit of measure after them is a new word."""
    steps, gaps = piece.steps, piece.gaps
    letters, symbols, kinds = steps.letters, steps.symbols, steps.kinds
    inside = GLUE if rules.units else LOOSE
    step = fraction = 0
    while step < steps.count - 1:
        kind, mark = kinds[step], letters[step + 1]
        step += 1
        if not LETTER <= kind <= DIGIT or LETTER <= kinds[step] <= DIGIT:
            continue
        before_digits = kinds[step] != SPACE and kinds[step + 1] == DIGIT
        # A full-width comma separates the items of a list, and so does one after a fraction.
        thousands = (
            before_digits
            and piece.text.codes[steps.starts[step]] == _COMMA
            and (symbols[step - 1] <= 3) & (symbols[step + 1] == 3) & (step != fraction)
            and kinds[max(step - 2, 0)] != LETTER
        )
        if thousands:
            symbols[step], kinds[step] = _COMMA, OTHER
        elif before_digits and mark == _POINT:
            fraction = step + 2
        elif kind == DIGIT and (mark == _PERCENT or mark == _PER_MILLE):
            gaps[step] = inside
            gaps[step + 1] = CUT if rules.units else gaps[step + 1]
            continue
        else:
            continue
        gaps[step] = gaps[step + 1] = inside
        if gaps[step + 2] == GLUE:
            gaps[step + 2] = CUT
