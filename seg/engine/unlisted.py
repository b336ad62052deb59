"""What `learn` counts: the words that no dictionary has, and how often their characters occur."""

from seg.engine.views import LISTED, give
from seg.lexicon.trie import is_word
from seg.text.characters import HAN
from seg.workspace.piece import Piece
from seg.workspace.stage import stage

_SHORTEST, _LONGEST = 2, 6


@stage(
    reads="steps words output.first",
    updates="output.count output.starts output.ends output.tags output.chances",
)
def keep_unlisted(piece: Piece) -> None:
    output, words, kinds, count = piece.output, piece.words, piece.steps.kinds, piece.output.first
    for word in range(output.count - output.first):
        first, end, at = words.firsts[word], words.firsts[word + 1], output.first + word
        is_known = is_word(words.values[word]) | words.is_users[word]
        if (_SHORTEST <= end - first <= _LONGEST) & (is_known == 0):
            while first < end and kinds[first] == HAN:
                first += 1
            output.starts[count], output.ends[count] = output.starts[at], output.ends[at]
            output.tags[count], output.chances[count] = output.tags[at], output.chances[at]
            count += first == end
    output.count = count


@stage(reads="steps matches kept", updates="output.count", writes=LISTED)
def list_user_matches(piece: Piece) -> None:
    matches, starts = piece.matches, piece.steps.starts
    piece.output.first = piece.output.count
    for index in range(matches.first_user, matches.count):
        first = matches.starts[index]
        if first < piece.kept:
            give(piece, starts[first], starts[first + matches.lengths[index]])
