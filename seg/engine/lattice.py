"""Index the dictionary's words by the step that they start at."""

from seg.lexicon.trie import is_word
from seg.lexicon.user_matches import SPLIT, has
from seg.native.kernel import helper
from seg.native.struct import Struct
from seg.workspace.gaps import BOUND, GLUE
from seg.workspace.piece import Piece
from seg.workspace.stage import stage

NONE = -1


class Linking(Struct):
    barrier: int  # no word begins or ends at a gap of this kind or above
    with_splits: int


# Cuts may not part a pattern's match. Listings show the words inside it, but no split phrase.
FOR_CUTS = Linking(barrier=BOUND, with_splits=1)
FOR_LISTINGS = Linking(barrier=GLUE, with_splits=0)


@helper
def _link(piece: Piece, linking: Linking, index: int, counts: bool) -> None:
    first = piece.matches.starts[index]
    ends = max(piece.gaps[first], piece.gaps[first + piece.matches.lengths[index]])
    head = piece.lattice.firsts[first]
    piece.lattice.nexts[index] = head
    piece.lattice.firsts[first] = index if counts & (ends < linking.barrier) else head


@stage(reads="steps.count gaps matches", writes="lattice")
def link(piece: Piece, linking: Linking) -> None:
    """In 研究生, the list at 研 runs 研, 研究, 研究生. A word that both tries have comes twice."""
    matches = piece.matches
    for step in range(piece.steps.count):
        piece.lattice.firsts[step] = NONE
    # Merge the two tries' matches, longest first.
    listed, own = matches.first_user - 1, matches.count - 1
    while listed >= 0 or own >= matches.first_user:
        if own >= matches.first_user and (
            listed < 0 or matches.lengths[own] >= matches.lengths[listed]
        ):
            value = matches.values[own]
            is_split = linking.with_splits != 0 and has(value, SPLIT)
            _link(piece, linking, own, is_word(value) != 0 or is_split)
            own -= 1
        else:
            _link(piece, linking, listed, is_word(matches.values[listed]) != 0)
            listed -= 1
