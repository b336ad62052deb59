"""The tags that rules and users give, which the network's must give way to."""

from collections.abc import Sequence

import numpy as np

from seg.lexicon.trie import ROOT, Trie, descend, is_word
from seg.native.kernel import helper
from seg.text.characters import DIGIT, HAN, LETTER
from seg.text.patterns import NO_TAG, SPAN_END, SPAN_SIZE, SPAN_TAG, first_span_after
from seg.workspace.piece import Piece
from seg.workspace.stage import stage

# Words with no Han character are tagged by rule. The network's tags are numbered after these.
RULE_TAGS = ("x", "eng", "m")
_MARK, _LATIN, _NUMBER = range(len(RULE_TAGS))
LEARNED = len(RULE_TAGS)

# People add names and terms. To the network, one that it has never seen looks like an idiom.
_ANY, _LISTED_USER_WORD, _SHORT_USER_WORD, _LONG_USER_WORD = range(4)
_NOUNS = ("n", "nr", "ns", "nt", "nz", "vn")
_LONG = 4  # steps


def allowed_tags(tags: Sequence[str]) -> np.ndarray:
    """Return a row of booleans for each value of `tag_constraint`."""
    names = np.array(tags)
    nouns = np.isin(names, _NOUNS)
    return np.array([names != "", names != "l", nouns | np.isin(names, ("v", "a")), nouns])


@helper
def tag_constraint(piece: Piece, word: int) -> int:
    words = piece.words
    length = words.firsts[word + 1] - words.firsts[word]
    if not words.is_users[word] or length == 1:
        return _ANY
    if words.values[word]:
        return _LISTED_USER_WORD
    return _LONG_USER_WORD if length >= _LONG else _SHORT_USER_WORD


@helper
def tag_by_rule(piece: Piece, word: int) -> int:
    """Return LEARNED if no rule applies."""
    first = piece.words.firsts[word]
    if piece.steps.kinds[first] == HAN:
        return LEARNED
    kinds = 0
    for step in range(first, piece.words.firsts[word + 1]):
        kinds |= 1 << piece.steps.kinds[step]
    if kinds & (1 << HAN):
        return LEARNED
    return _LATIN if kinds & (1 << LETTER) else _NUMBER if kinds & (1 << DIGIT) else _MARK


@stage(reads="text steps words", updates="tags")
def apply_user_tags(piece: Piece, tagged: Trie) -> None:
    """A word's count in that trie is its tag's number plus one."""
    starts, words = piece.steps.starts, piece.words
    for word in range(words.count):
        position, end = starts[words.firsts[word]], starts[words.firsts[word + 1]]
        node, value = ROOT, tagged.roots[piece.steps.letters[words.firsts[word]]]
        while value and position < end:
            node, value = descend(tagged, node, piece.text.codes[position])
            position += 1
        if is_word(value) and tagged.counts[node]:
            piece.tags[word] = tagged.counts[node] - 1


@stage(reads="text steps words", updates="tags")
def apply_span_tags(piece: Piece) -> None:
    spans, starts, words = piece.text.spans, piece.steps.starts, piece.words
    at = first_span_after(piece.text, starts[0])
    for word in range(words.count):
        while at < len(spans) and spans[at + SPAN_END] <= starts[words.firsts[word + 1]]:
            if spans[at + SPAN_TAG] != NO_TAG:
                piece.tags[word] = spans[at + SPAN_TAG]
            at += SPAN_SIZE


@stage(reads="tags output.first output.count", writes="output.tags")
def list_tags(piece: Piece) -> None:
    output = piece.output
    for word in range(output.count - output.first):
        output.tags[output.first + word] = piece.tags[word]
