"""Choose each word's tag: the user's, or else by rule, or else the network's."""

import numpy as np

from seg.engine.network import Head
from seg.engine.viterbi import best_label
from seg.lexicon.trie import ROOT, Trie, descend, is_word
from seg.model.labels import LATIN, MARK, NUMBER, TAGS
from seg.native.kernel import helper
from seg.text.characters import DIGIT, HAN, LETTER
from seg.text.patterns import NO_TAG, SPAN_END, SPAN_SIZE, SPAN_TAG, first_span_after
from seg.workspace.piece import Piece
from seg.workspace.stage import stage

# People add names and terms. To the network, one that it has never seen looks like an idiom.
_ANY, _LISTED_USER_WORD, _SHORT_USER_WORD, _LONG_USER_WORD = range(4)
_NOUNS = ("n", "nr", "ns", "nt", "nz", "vn")
_LONG = 4  # steps


def allowed_tags() -> np.ndarray:
    """Return a row of booleans for each value of `_constraint`."""
    names = np.array(TAGS)
    learned, nouns = np.arange(len(TAGS)) >= NUMBER, np.isin(names, _NOUNS)
    return np.array([learned, learned & (names != "l"), nouns | np.isin(names, ("v", "a")), nouns])


@helper
def _constraint(piece: Piece, word: int) -> int:
    words = piece.words
    length = words.firsts[word + 1] - words.firsts[word]
    if not words.is_users[word] or length == 1:
        return _ANY
    if words.values[word]:
        return _LISTED_USER_WORD
    return _LONG_USER_WORD if length >= _LONG else _SHORT_USER_WORD


@helper
def _tag_by_rule(piece: Piece, word: int) -> int:
    """Return NO_TAG if no rule applies."""
    first = piece.words.firsts[word]
    if piece.steps.kinds[first] == HAN:
        return NO_TAG
    kinds = 0
    for step in range(first, piece.words.firsts[word + 1]):
        kinds |= 1 << piece.steps.kinds[step]
    if kinds & (1 << HAN):
        return NO_TAG
    return LATIN if kinds & (1 << LETTER) else NUMBER if kinds & (1 << DIGIT) else MARK


@stage(reads="steps words tagging.scores", writes="tags own_tags")
def choose_tags(piece: Piece, head: Head) -> None:
    scores, labels = piece.tagging.scores, head.labels
    for word in range(piece.words.count):
        tag = _tag_by_rule(piece, word)
        if tag == NO_TAG:
            tag = best_label(
                scores, word * labels, head.penalties, _constraint(piece, word) * labels, labels
            )
        piece.tags[word], piece.own_tags[word] = tag, NO_TAG


@stage(reads="text steps words", updates="own_tags")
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
            piece.own_tags[word] = tagged.counts[node] - 1


@stage(reads="text steps words", updates="own_tags")
def apply_span_tags(piece: Piece) -> None:
    spans, starts, words = piece.text.spans, piece.steps.starts, piece.words
    at = first_span_after(piece.text, starts[0])
    for word in range(words.count):
        while at < len(spans) and spans[at + SPAN_END] <= starts[words.firsts[word + 1]]:
            if spans[at + SPAN_TAG] != NO_TAG:
                piece.own_tags[word] = spans[at + SPAN_TAG]
            at += SPAN_SIZE


@stage(reads="tags own_tags output.first output.count", writes="output.tags")
def list_tags(piece: Piece) -> None:
    output = piece.output
    for word in range(output.count - output.first):
        own = piece.own_tags[word]
        output.tags[output.first + word] = piece.tags[word] if own == NO_TAG else own
