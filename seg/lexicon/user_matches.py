"""What each kind of user entry does to the matches in a piece."""

from seg.lexicon.trie import LABEL_SHIFT, STRENGTH, WORD, Trie
from seg.native.kernel import kernel
from seg.text.piece import GLUE, LOOSE, Piece

# The labels of a user trie. A HINT only enters the features, in place of the lexicon's word. A
# LISTED word is heard by the decoder, and an ADDED or FORCED one is in the dictionary modes too.
HINT, DELETED, LISTED, ADDED, FORCED = range(5)
USER_STRENGTH = 11


@kernel
def screen(user: Trie, piece: Piece) -> None:
    """Drop user matches inside a Latin word or a number, and the lexicon's that give way."""
    starts, lengths, values = piece.match_starts, piece.match_lengths, piece.match_values
    twin = 0
    for index in range(piece.lexicon_matches, piece.matches):
        first, length, label = starts[index], lengths[index], values[index] >> LABEL_SHIFT
        if piece.gaps[first] in (LOOSE, GLUE) or piece.gaps[first + length] in (LOOSE, GLUE):
            values[index] = 0
        elif label < ADDED:
            values[index] &= ~WORD
        if label == DELETED:
            values[index] &= ~STRENGTH
        if label <= DELETED and values[index]:
            # Both lists are in order of length, then start.
            place = length << 32 | first
            while twin < piece.lexicon_matches and lengths[twin] << 32 | starts[twin] <= place:
                if lengths[twin] == length and starts[twin] == first:
                    values[twin] &= ~STRENGTH if label == HINT else 0
                twin += 1
