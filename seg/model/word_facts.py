"""Describe each word of a piece for the tag head, in training and in tagging."""

from seg.lexicon.trie import label_of
from seg.workspace.piece import PAD, Piece
from seg.workspace.stage import stage

# Columns of `piece.facts`.
FIRST, LAST, CHARACTERS, CLASSES, LENGTH, FACTS = 0, 1, 2, 6, 9, 10
_LENGTHS = 6


@stage(reads="step_ids words", writes="facts")
def describe_words(piece: Piece) -> None:
    facts, ids, words = piece.facts, piece.step_ids, piece.words
    for word in range(words.count):
        first, last, row = words.firsts[word], words.firsts[word + 1] - 1, word * FACTS
        facts[row + FIRST], facts[row + LAST] = first, last
        at = row + CHARACTERS
        facts[at], facts[at + 1] = ids[PAD + first - 1], ids[PAD + first]
        facts[at + 2], facts[at + 3] = ids[PAD + last], ids[PAD + last + 1]
        for side in range(3):
            other = word + side - 1
            value = words.values[other] if 0 <= other < words.count else 0
            facts[row + CLASSES + side] = label_of(value)
        facts[row + LENGTH] = min(last - first, _LENGTHS - 1)
