"""Turn a piece's boundaries into offsets: of words, of search mode's words, or of all matches."""

from seg.engine.lattice import NONE
from seg.native.kernel import helper
from seg.workspace.gaps import is_joined
from seg.workspace.piece import Piece
from seg.workspace.stage import stage

LISTED = "output.first output.starts output.ends"
LISTING = "output.count text.word_start"


@helper
def give(piece: Piece, start: int, end: int) -> None:
    output = piece.output
    output.starts[output.count], output.ends[output.count] = start, end
    output.count += 1


@stage(reads="steps.starts boundaries kept", updates=LISTING, writes=LISTED)
def list_words(piece: Piece) -> None:
    output, count = piece.output, piece.output.count
    output.first, output.starts[count] = count, piece.text.word_start
    for gap in range(1, piece.kept + 1):
        # Written at every gap and kept at boundaries: no branch to mispredict.
        output.ends[count] = output.starts[count + 1] = piece.steps.starts[gap]
        count += piece.boundaries[gap]
    output.count, piece.text.word_start = count, output.starts[count]


@stage(reads="output.first", updates="output.count output.starts output.ends")
def drop_single_characters(piece: Piece) -> None:
    output, count = piece.output, piece.output.first
    for word in range(output.first, output.count):
        start, end = output.starts[word], output.ends[word]
        output.starts[count], output.ends[count] = start, end
        count += end - start > 1
    output.count = count


@stage(reads="boundaries chances kept output.first", writes="output.chances")
def list_chances(piece: Piece) -> None:
    word, chance = piece.output.first, 1.0
    for step in range(piece.kept):
        chance *= piece.chances[step]
        piece.output.chances[word] = chance
        word += piece.boundaries[step + 1]
        chance = 1.0 if piece.boundaries[step + 1] else chance


@stage(reads="steps.starts matches lattice boundaries kept", updates=LISTING, writes=LISTED)
def list_for_search(piece: Piece) -> None:
    """中国科学院 comes after its words of two characters, 中国 科学 学院, and of three, 科学院."""
    starts, lengths, text, first = piece.steps.starts, piece.matches.lengths, piece.text, 0
    piece.output.first = piece.output.count
    for end in range(1, piece.kept + 1):
        if not piece.boundaries[end]:
            continue
        for size in range(2, min(starts[end] - text.word_start, 4)):
            for step in range(first, end - 1 + (starts[end] - starts[end - 1] > 1)):
                index, wanted = piece.lattice.firsts[step], starts[step] + size
                while index != NONE and starts[step + lengths[index]] < wanted:
                    index = piece.lattice.nexts[index]
                if index != NONE and starts[step + lengths[index]] == wanted <= starts[end]:
                    give(piece, starts[step], wanted)
        give(piece, text.word_start, starts[end])
        first, text.word_start = end, starts[end]


@stage(reads="steps.count gaps", writes="boundaries")
def cut_into_units(piece: Piece) -> None:
    for gap in range(piece.steps.count + 1):
        piece.boundaries[gap] = not is_joined(piece.gaps[gap])


@stage(
    reads="steps.starts matches lattice boundaries kept",
    updates=f"{LISTING} text.covered",
    writes=LISTED,
)
def list_all_words(piece: Piece) -> None:
    """Every dictionary word of two steps or more, and the units that they leave uncovered."""
    starts, text, output, first = piece.steps.starts, piece.text, piece.output, 0
    output.first = output.count
    for end in range(1, piece.kept + 1):
        if not piece.boundaries[end]:
            continue
        unit = output.count
        give(piece, text.word_start, starts[end])
        covered = text.covered >= starts[end]
        for step in range(first, end):
            length, index = 1, piece.lattice.firsts[step]
            while index != NONE:
                if piece.matches.lengths[index] > length:
                    length = piece.matches.lengths[index]
                    give(piece, starts[step], starts[step + length])
                    text.covered = starts[step + length]
                    covered |= step == first and step + length >= end
                index = piece.lattice.nexts[index]
        if covered:
            output.count -= 1
            for word in range(unit, output.count):
                output.starts[word] = output.starts[word + 1]
                output.ends[word] = output.ends[word + 1]
        first, text.word_start = end, starts[end]
