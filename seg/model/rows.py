"""Lay out what the cutting network reads."""

from typing import Any

from seg.model.symbols import Symbols, look_up_windows
from seg.native.emitter import Emitter
from seg.native.kernel import primitive
from seg.text.units import EDGE
from seg.workspace.piece import FEATURES, Piece
from seg.workspace.stage import stage


@primitive
def copy_features(emit: Emitter, target: Any, at: Any, features: Any, source_at: Any) -> None:
    target.store(at, features.load(source_at, FEATURES))


@stage(reads="steps", writes="rows cutting.rows cutting.steps cutting.breaks")
def take_every_step(piece: Piece) -> None:
    run = piece.cutting
    run.rows = piece.steps.count
    for step in range(run.rows):
        piece.rows[step] = run.steps[step] = step
        run.breaks[step] = piece.steps.symbols[step] == EDGE


@stage(reads="step_ids features cutting.rows cutting.steps", writes="cutting.ids cutting.features")
def describe_rows(piece: Piece, symbols: Symbols) -> None:
    run, lookups = piece.cutting, 2 * (symbols.character_reach + symbols.bigram_reach) + 1
    look_up_windows(run, symbols, piece.step_ids, 0, lookups)
    for row in range(run.rows):
        copy_features(run.features, row * FEATURES, piece.features, run.steps[row] * FEATURES)
