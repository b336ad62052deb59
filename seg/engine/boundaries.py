"""Between the gaps of a piece and the labels of the cutting network's rows."""

from seg.model.labels import B, S
from seg.workspace.gaps import is_cut, is_open
from seg.workspace.piece import Piece
from seg.workspace.stage import stage


@stage(reads="gaps cutting.rows cutting.steps", writes="cutting.constraints cutting.decoded")
def constrain(piece: Piece) -> None:
    """A row's constraint is the kind of the gap before it."""
    run = piece.cutting
    for row in range(run.rows):
        run.constraints[row] = piece.gaps[run.steps[row]]
    run.decoded = 0


@stage(reads="steps.count gaps cutting.rows cutting.steps cutting.labels", writes="boundaries")
def read_boundaries(piece: Piece) -> None:
    run, gaps, boundaries = piece.cutting, piece.gaps, piece.boundaries
    for gap in range(piece.steps.count + 1):
        boundaries[gap] = is_cut(gaps[gap])
    for row in range(run.rows):
        gap, label = run.steps[row], run.labels[row]
        boundaries[gap] |= is_open(gaps[gap]) & ((label == B) | (label == S))
