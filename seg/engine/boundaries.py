"""Between the gaps of a piece and the labels of the cutting network's rows."""

from seg.model.labels import B, S
from seg.model.rows import BETWEEN_WINDOWS
from seg.native.kernel import helper
from seg.workspace.gaps import CUT, is_cut, is_open
from seg.workspace.piece import Piece
from seg.workspace.stage import stage

LAYOUT = "cutting.rows cutting.steps cutting.breaks"


@helper
def copy_constraints(piece: Piece) -> None:
    """A row's constraint is the kind of the gap before it. A window's ends are always cuts."""
    run, was_between = piece.cutting, True
    for row in range(run.rows):
        is_between = run.breaks[row] == BETWEEN_WINDOWS
        run.constraints[row] = CUT if was_between | is_between else piece.gaps[run.steps[row]]
        was_between = is_between


@stage(reads=f"gaps {LAYOUT}", writes="cutting.constraints cutting.decoded")
def constrain(piece: Piece) -> None:
    copy_constraints(piece)
    piece.cutting.decoded = 0


@stage(reads="steps.count gaps cutting.rows cutting.steps cutting.labels", writes="boundaries")
def read_boundaries(piece: Piece) -> None:
    run, gaps, boundaries = piece.cutting, piece.gaps, piece.boundaries
    for gap in range(piece.steps.count + 1):
        boundaries[gap] = is_cut(gaps[gap])
    for row in range(run.rows):
        gap, label = run.steps[row], run.labels[row]
        boundaries[gap] |= is_open(gaps[gap]) & ((label == B) | (label == S))
