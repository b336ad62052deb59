"""Lay out what the cutting network reads: every step, or windows round the doubtful gaps."""

from seg.model.symbols import Symbols, look_up_windows
from seg.native.kernel import helper
from seg.text.units import EDGE
from seg.workspace.gaps import is_cut
from seg.workspace.piece import Piece
from seg.workspace.stage import stage

DOUBTFUL, COVERED = 1, 2  # flags in `piece.doubts`: the gap is in doubt; the step after is wanted
BETWEEN_WINDOWS = 2  # in `cutting.breaks`: the row stands for all the steps that are skipped
_CONTEXT = 1  # steps on either side of a doubtful gap; two cost half as much again, for little
_ROWS = "rows cutting.rows cutting.steps cutting.breaks"


@helper
def has_row(piece: Piece, step: int) -> bool:
    run, row = piece.cutting, piece.rows[step]
    return bool(row < run.rows and run.steps[row] == step and run.breaks[row] != BETWEEN_WINDOWS)


@helper
def _take(piece: Piece, row: int, step: int) -> None:
    run = piece.cutting
    piece.rows[step], run.steps[row], run.breaks[row] = row, step, piece.steps.symbols[step] == EDGE


@helper
def _take_all(piece: Piece) -> None:
    piece.cutting.rows = piece.steps.count
    for step in range(piece.steps.count):
        _take(piece, step, step)


@stage(reads="steps", writes=_ROWS)
def take_every_step(piece: Piece) -> None:
    _take_all(piece)


@stage(reads="steps", updates=_ROWS)
def widen_to_every_step(piece: Piece) -> None:
    """Give up the windows, once the words are settled."""
    _take_all(piece)


@stage(reads="steps gaps doubts", writes=_ROWS)
def take_windows(piece: Piece) -> None:
    """A window stays within its clause, and widens to cuts. Windows that touch are one.

    If the first pass finds 我们/正在/研究?生?命/的/起源, the network reads 研究生命的.
    """
    gaps, symbols, run, steps = piece.gaps, piece.steps.symbols, piece.cutting, piece.steps.count
    rows = done = 0
    for gap in range(steps):
        if not piece.doubts[gap]:
            continue
        first, end = gap, gap + (piece.doubts[gap] >= COVERED)
        while first > done and (
            not is_cut(gaps[first]) or (gap - first < _CONTEXT and symbols[first - 1] != EDGE)
        ):
            first -= 1
        end = max(end, done)
        while end < steps and (
            not is_cut(gaps[end]) or (end - gap < _CONTEXT and symbols[end] != EDGE)
        ):
            end += 1
        if rows and first > done:
            run.steps[rows], run.breaks[rows] = done, BETWEEN_WINDOWS
            rows += 1
        for step in range(max(first, done), end):
            _take(piece, rows, step)
            rows += 1
        done = end
    run.rows = rows


@stage(reads="step_ids cutting.rows cutting.steps", writes="cutting.ids")
def describe_rows(piece: Piece, symbols: Symbols) -> None:
    lookups = 2 * (symbols.character_reach + symbols.bigram_reach) + 1
    look_up_windows(piece.cutting, symbols, piece.step_ids, 0, lookups)
