"""Turn a piece's boundaries into offsets: of words, of search terms, or of all matches."""

from seg.engine.routes import NONE, link_by_start
from seg.native.kernel import helper, kernel
from seg.text.piece import JOIN, Piece
from seg.text.units import EDGE, Rules

_CONTEXT = 16  # steps that the network sees past the last word kept


@helper
def settle(piece: Piece) -> None:
    """Choose where the next piece starts: after a clause if possible, else after a word."""
    kept = piece.steps
    if piece.starts[kept] < piece.end:
        kept = limit = piece.steps - piece.reach - _CONTEXT
        best = 0
        for gap in range(limit, 0, -1):
            rank = piece.boundaries[gap] * (1 + (piece.symbols[gap - 1] == EDGE))
            if rank > best:
                kept, best = gap, rank
            if best == 2 or (best and gap < limit // 2):
                break
    piece.kept = kept
    piece.position = piece.starts[kept]


@helper
def _give(piece: Piece, start: int, end: int) -> None:
    piece.word_starts[piece.words] = start
    piece.word_ends[piece.words] = end
    piece.words += 1


@kernel
def list_words(rules: Rules, piece: Piece) -> None:
    settle(piece)
    starts, boundaries = piece.starts, piece.boundaries
    word_starts, word_ends, words = piece.word_starts, piece.word_ends, piece.words
    word_starts[words] = piece.word_start
    for gap in range(1, piece.kept + 1):
        # Written at every gap and kept at boundaries: no branch to mispredict.
        word_ends[words] = word_starts[words + 1] = starts[gap]
        words += boundaries[gap]
    piece.words = words
    piece.word_start = word_starts[words]


@kernel
def list_search_terms(rules: Rules, piece: Piece) -> None:
    """Each word comes after the dictionary words of two, then three, characters inside it."""
    settle(piece)
    link_by_start(piece)
    starts, first = piece.starts, 0
    for end in range(1, piece.kept + 1):
        if not piece.boundaries[end]:
            continue
        for size in range(2, min(starts[end] - piece.word_start, 4)):
            for step in range(first, end):
                index = piece.walk_nodes[step]
                while index != NONE and starts[step] + size <= starts[end]:
                    if starts[step + piece.match_lengths[index]] == starts[step] + size:
                        _give(piece, starts[step], starts[step] + size)
                        break
                    index = piece.match_order[index]
        _give(piece, piece.word_start, starts[end])
        first, piece.word_start = end, starts[end]


@kernel
def list_all_words(rules: Rules, piece: Piece) -> None:
    """Every dictionary word of two steps or more, and the units that they leave uncovered."""
    for gap in range(piece.steps + 1):
        piece.boundaries[gap] = piece.gaps[gap] < JOIN
    settle(piece)
    link_by_start(piece)
    starts, first = piece.starts, 0
    for end in range(1, piece.kept + 1):
        if not piece.boundaries[end]:
            continue
        unit = piece.words
        _give(piece, piece.word_start, starts[end])
        covered = piece.covered >= starts[end]
        for step in range(first, end):
            length = 1
            while True:  # by length; the lexicon and the user may both have a word
                shortest, index = 0, piece.walk_nodes[step]
                while index != NONE:
                    other = piece.match_lengths[index]
                    if other > length and (other < shortest or not shortest):
                        shortest = other
                    index = piece.match_order[index]
                if not shortest:
                    break
                length = shortest
                _give(piece, starts[step], starts[step + length])
                piece.covered = starts[step + length]
                covered |= step == first and step + length >= end
        if covered:
            piece.words -= 1
            for word in range(unit, piece.words):
                piece.word_starts[word] = piece.word_starts[word + 1]
                piece.word_ends[word] = piece.word_ends[word + 1]
        first, piece.word_start = end, starts[end]
