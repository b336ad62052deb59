"""Number a piece's words, and find each one's dictionary entry."""

from seg.lexicon.user_matches import COMPETES, has
from seg.workspace.piece import Piece
from seg.workspace.stage import stage


@stage(reads="steps.count boundaries matches", writes="words")
def number_words(piece: Piece) -> None:
    """研究/生命 has `firsts` 0, 2, 4 and `at_step` 0, 0, 1, 1."""
    words, matches, count = piece.words, piece.matches, 0
    words.firsts[0] = 0
    for step in range(piece.steps.count):
        words.at_step[step], words.firsts[count + 1] = count, step + 1
        words.values[count] = words.is_users[count] = 0
        count += piece.boundaries[step + 1]
    words.count = count
    for index in range(matches.count):
        first, value = matches.starts[index], matches.values[index]
        word = words.at_step[first]
        fits = (words.firsts[word] == first) & (
            words.firsts[word + 1] == first + matches.lengths[index]
        )
        if index < matches.first_user:
            words.values[word] |= value * fits
        else:
            words.is_users[word] |= fits & has(value, COMPETES)
