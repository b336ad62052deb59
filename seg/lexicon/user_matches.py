"""The kinds of entry in a user trie, and what each does to the matches in a piece."""

from seg.lexicon.trie import STRENGTH, WORD, label_of
from seg.native.kernel import helper
from seg.workspace.gaps import is_in_unit
from seg.workspace.piece import Piece
from seg.workspace.stage import stage

# An entry's kind, which is its label in the trie, is a set of these flags.
COMPETES = 1  # the decoder weighs it
COUNTED = 2  # it is a word of the dictionary modes too
FORCED = 4
DELETED = 8
SPLIT = 16  # where it wins, it comes out in the parts that the user gave

HINT = 0  # only enters the features, in place of the lexicon's word
ADDED = COMPETES | COUNTED
USER_STRENGTH = 11


@helper
def has(value: int, flags: int) -> bool:
    """Say whether a user match's kind has any of the flags."""
    return label_of(value) & flags != 0


@stage(reads="gaps", updates="matches")
def screen(piece: Piece) -> None:
    """Drop user matches inside a Latin word or a number, and the lexicon's that give way."""
    matches = piece.matches
    starts, lengths, values = matches.starts, matches.lengths, matches.values
    twin = 0
    for index in range(matches.first_user, matches.count):
        first, length, value = starts[index], lengths[index], values[index]
        if is_in_unit(piece.gaps[first]) or is_in_unit(piece.gaps[first + length]):
            values[index] = 0
        elif not has(value, COUNTED):
            values[index] &= ~(WORD | STRENGTH * has(value, DELETED | SPLIT))
            if has(value, COMPETES) and not has(value, SPLIT):
                continue
            kept = 0 if has(value, DELETED) else ~WORD if has(value, SPLIT) else ~STRENGTH
            # Both lists are in order of length, then start.
            place = length << 32 | first
            while twin < matches.first_user and lengths[twin] << 32 | starts[twin] <= place:
                if lengths[twin] == length and starts[twin] == first:
                    values[twin] &= kept
                twin += 1
