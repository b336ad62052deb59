"""What to index a text by, and what a query may rely on finding there."""

from seg.engine.lattice import NONE
from seg.engine.views import LISTED, LISTING, give
from seg.native.kernel import helper
from seg.native.struct import Struct
from seg.text.characters import DIGIT, HAN, LETTER, SCRIPT, folded
from seg.text.units import Rules
from seg.workspace.piece import STEPS, Piece
from seg.workspace.stage import stage

# The folding takes these two for one and picks the rare form, which would show in 什么.
_RARE_FORM, _USUAL_FORM = map(ord, "幺么")


class Indexing(Struct):
    with_characters: int


@helper
def _is_character(piece: Piece, step: int) -> bool:
    """Say whether it is of a script that is written without spaces."""
    return HAN <= piece.steps.kinds[step] <= SCRIPT


@helper
def _is_run(piece: Piece, step: int) -> bool:
    return LETTER <= piece.steps.kinds[step] <= DIGIT


@helper
def _give_character(piece: Piece, step: int, steps: int) -> None:
    """Give a character or a pair. A mark on the last is left off, as a phrase may end before it."""
    give(piece, piece.steps.starts[step], piece.steps.starts[step + steps - 1] + 1)


@stage(reads="steps matches lattice boundaries kept", updates=LISTING, writes=LISTED)
def list_terms(piece: Piece, indexing: Indexing) -> None:
    """iPhone15 gives itself, iPhone and 15. 手机壳 gives itself, 手机; 手, 手机, 机, 机壳, 壳."""
    starts, lengths, text = piece.steps.starts, piece.matches.lengths, piece.text
    piece.output.first, first = piece.output.count, 0
    while first < piece.kept:
        end, is_term = first, False
        while end == first or (end < piece.kept and not piece.boundaries[end]):
            is_term |= _is_character(piece, end) | _is_run(piece, end)
            end += 1
        is_alone = end == first + 1 and text.word_start == starts[first] and piece.boundaries[end]
        if piece.boundaries[end]:  # or else it is longer than the piece
            if is_term:
                give(piece, text.word_start, starts[end])
            text.word_start = starts[end]
        for step in range(first, end):
            index, given = piece.lattice.firsts[step], 1
            while index != NONE and step + lengths[index] <= end - (step == first):
                if lengths[index] > given and is_term:
                    given = lengths[index]
                    give(piece, starts[step], starts[step + given])
                index = piece.lattice.nexts[index]
            if _is_run(piece, step) and not is_alone:
                give(piece, starts[step], starts[step + 1])
            elif indexing.with_characters and _is_character(piece, step):
                _give_character(piece, step, 1)
                if _is_character(piece, step + 1):
                    _give_character(piece, step, 2)
        first = end


@stage(reads="steps", updates="output.count", writes=f"kept {LISTED}")
def list_query_terms(piece: Piece) -> None:
    """Only what `list_terms` gives in any context: 手机壳15 gives 手机, 机壳, 15."""
    piece.kept = min(piece.steps.count, STEPS - 1)
    piece.output.first = piece.output.count
    for step in range(piece.kept):
        if _is_run(piece, step):
            give(piece, piece.steps.starts[step], piece.steps.starts[step + 1])
        elif _is_character(piece, step):
            if _is_character(piece, step + 1):
                _give_character(piece, step, 2)
            elif not (step and _is_character(piece, step - 1)):
                _give_character(piece, step, 1)


@stage(reads="steps kept", updates="text.codes")
def fold_text(piece: Piece, rules: Rules) -> None:
    """Fold what has been listed. The last pair may reach one character into the next piece."""
    codes, starts = piece.text.codes, piece.steps.starts
    for position in range(starts[0], starts[piece.kept] + _is_character(piece, piece.kept)):
        letter = folded(codes[position], rules.characters[codes[position]])
        codes[position] = _USUAL_FORM if letter == _RARE_FORM else letter
