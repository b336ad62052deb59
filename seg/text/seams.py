"""Choose where the next piece starts."""

from seg.native.kernel import helper
from seg.text.characters import SEPARATOR
from seg.text.units import EDGE
from seg.workspace.piece import STEPS, Piece, Steps
from seg.workspace.stage import stage

_CONTEXT = 16  # steps that the network sees past the last word kept
_WORD, _SENTENCE = 1, 3  # ranks of a seam; a clause lies between
_STOP, _BANG, _QUERY, _LINE_FEED, _RETURN = map(ord, "。!?\n\r")


@helper
def ends_sentence(steps: Steps, step: int) -> bool:
    letter = steps.letters[step]
    is_mark = (letter == _STOP) | (letter == _BANG) | (letter == _QUERY)
    return is_mark | (letter == _LINE_FEED) | (letter == _RETURN) | (letter == SEPARATOR)


@stage(reads="steps matches.reach boundaries", writes="kept")
def settle(piece: Piece) -> None:
    """Keep the steps up to the last sentence's end, or else a clause's, or else a word's.

    So a long clause always begins a piece, and is cut the same way wherever it stands.
    """
    steps, kept = piece.steps, piece.steps.count
    limit = STEPS - piece.matches.reach - _CONTEXT
    if kept > limit:
        kept, gap, best = limit, limit, 0
        while gap and best < _SENTENCE:
            rank = _WORD + (steps.symbols[gap - 1] == EDGE) + ends_sentence(steps, gap - 1)
            if piece.boundaries[gap] and rank > best:
                kept, best = gap, rank
            gap -= 1
    piece.kept = kept
