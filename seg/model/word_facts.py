"""Describe each word of a piece for the tag head, in training and in tagging."""

from seg.lexicon.trie import LABEL_SHIFT
from seg.model.stored import TAGGER_CHARACTERS, TAGGER_LENGTHS, TAGGER_WORDS
from seg.model.symbols import Symbols
from seg.native.kernel import kernel
from seg.text.piece import FACTS, PAD, Piece

# Columns of `piece.facts`.
FIRST, LAST, CHARACTERS = 0, 1, 2
CLASSES = CHARACTERS + TAGGER_CHARACTERS
LENGTH = CLASSES + TAGGER_WORDS


@kernel
def describe_words(symbols: Symbols, piece: Piece) -> None:
    facts, ids, word_of = piece.facts, piece.ids, piece.walk_nodes
    words = first = 0
    for last in range(piece.steps):
        word_of[last] = words
        if piece.boundaries[last + 1]:
            row = words * FACTS
            facts[row + FIRST], facts[row + LAST] = first, last
            at = row + CHARACTERS
            facts[at], facts[at + 1] = ids[PAD + first - 1], ids[PAD + first]
            facts[at + 2], facts[at + 3] = ids[PAD + last], ids[PAD + last + 1]
            facts[row + CLASSES] = facts[row + CLASSES + 1] = facts[row + CLASSES + 2] = 0
            facts[row + LENGTH] = min(last - first, TAGGER_LENGTHS - 1)
            words, first = words + 1, last + 1
    piece.fact_rows = words
    for index in range(piece.lexicon_matches):
        first = piece.match_starts[index]
        row = word_of[first] * FACTS
        if (
            facts[row + FIRST] == first
            and facts[row + LAST] == first + piece.match_lengths[index] - 1
        ):
            label = piece.match_values[index] >> LABEL_SHIFT
            facts[row + CLASSES + 1] = label
            if row:
                facts[row - FACTS + CLASSES + 2] = label
            if row + FACTS < words * FACTS:
                facts[row + FACTS + CLASSES] = label
