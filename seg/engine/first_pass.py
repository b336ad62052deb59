"""Settle the obvious gaps with a linear score, and leave the doubtful ones to the network."""

from typing import Any

from seg.engine.vectors import GATE_ONE
from seg.formats.container import Arrays
from seg.lexicon.hashing import prefetch
from seg.lexicon.user_matches import COMPETES, DELETED, has
from seg.model.first_pass import (
    BIGRAM_PLACES,
    CHARACTER_PLACES,
    FEATURE_SHIFT,
    SCORE_ONE,
    bigram_row,
)
from seg.model.labels import POSITIONS, B, S
from seg.model.rows import COVERED, DOUBTFUL
from seg.native.emitter import Emitter, register_lanes
from seg.native.kernel import helper, primitive
from seg.native.struct import Int8s, Struct
from seg.workspace.gaps import FREE, LIKELY_CUT, LIKELY_JOIN, is_cut, is_likely, is_open
from seg.workspace.piece import FEATURES, GAPS_AT_ONCE, PAD, Piece
from seg.workspace.stage import stage

ADDED_SHARE = 0.5  # in full, it overrules the network on unknown names
_ADDED_UNIT = round(ADDED_SHARE * GATE_ONE / SCORE_ONE)
_SUREST = 2**15 - 1


class FirstPass(Struct):
    characters: Int8s  # (ids, CHARACTER_PLACES)
    bigrams: Int8s  # (rows, BIGRAM_PLACES)
    features: Int8s
    bias: int
    threshold: int


def make_first_pass(arrays: Arrays, standard: str, threshold: float) -> FirstPass:
    characters, bigrams, features, bias = (
        arrays[f"first.{standard}.{name}"].ravel()
        for name in ("characters", "bigrams", "features", "bias")
    )
    return FirstPass(
        characters=characters, bigrams=bigrams, features=features, bias=int(bias[0]),
        threshold=min(round(threshold * SCORE_ONE), _SUREST),
    )  # fmt: skip


@primitive
def _decide(
    emit: Emitter, gaps: Any, scores: Any, doubts: Any, features: Any, first: Any,
    weights: Any, threshold: Any,
) -> None:  # fmt: skip
    """Add the features' weights to the scores of some gaps, and settle those that are sure."""
    builder, lanes, sums = emit.builder, register_lanes(emit), []
    for part in range(0, GAPS_AT_ONCE * FEATURES, 4 * lanes):
        total = emit.constant(32, [0] * lanes)
        for side in (0, FEATURES):  # the step before each gap, then the step after
            at = emit.offset(builder.mul(first, emit.word(FEATURES)), part + side - FEATURES)
            own = weights.load(emit.word(side), FEATURES)[[*range(FEATURES)] * (lanes // 4)]
            total = total.add_dot_products(features.load(at, 4 * lanes), own)
        sums.append(total)
    total = emit.concatenate(sums)
    while len(total) > GAPS_AT_ONCE:
        total = total[0::2] + total[1::2]
    score = scores.load(first, GAPS_AT_ONCE) + (total >> FEATURE_SHIFT).resize(16)
    limit = emit.broadcast(threshold, GAPS_AT_ONCE).resize(16)
    kind, zeros = gaps.load(first, GAPS_AT_ONCE), emit.constant(8, [0] * GAPS_AT_ONCE)
    is_sure, is_free = score.magnitude(_SUREST).compare(">=", limit), kind.compare("<=", FREE)
    likely = score.compare("<", 0).select(zeros + LIKELY_JOIN, zeros + LIKELY_CUT)
    scores.store(first, score)
    gaps.store(first, is_free.select(is_sure.select(likely, kind), kind))
    doubts.store(first, is_free.select(is_sure.select(zeros, zeros + DOUBTFUL), zeros))


@stage(reads="steps.count step_ids")
def prefetch_first_pass(piece: Piece, weights: FirstPass) -> None:
    """Start loading its weights, so that they arrive while the dictionary is being matched."""
    ids, rows = piece.step_ids, len(weights.bigrams) // BIGRAM_PLACES
    for step in range(PAD - 1, PAD + piece.steps.count + 1):
        prefetch(weights.bigrams, bigram_row(ids[step - 1], ids[step], rows) * BIGRAM_PLACES)


@stage(reads="steps.count step_ids features", updates="gaps", writes="gap_scores doubts")
def first_pass(piece: Piece, weights: FirstPass) -> None:
    """In 我们研究生命, it is sure that 我们 is a word, and doubts the gaps round 生."""
    ids, characters, bigrams = piece.step_ids, weights.characters, weights.bigrams
    rows, steps = len(bigrams) // BIGRAM_PLACES, piece.steps.count
    # Each step finishes the gap before the last step, and adds to the next three.
    last, near, middle, far = ids[PAD - 2], 0, 0, 0
    for step in range(-1, steps + 1):
        own = ids[PAD + step]
        at, pair = own * CHARACTER_PLACES, bigram_row(last, own, rows) * BIGRAM_PLACES
        piece.gap_scores[max(step - 1, 0)] = near + characters[at + 3] + bigrams[pair + 2]
        near = middle + characters[at + 2] + bigrams[pair + 1]
        middle = far + characters[at + 1] + bigrams[pair]
        last, far = own, weights.bias + characters[at]
    piece.doubts[0] = piece.doubts[steps] = 0
    for gap in range(1, steps, GAPS_AT_ONCE):
        _decide(
            piece.gaps, piece.gap_scores, piece.doubts, piece.features, gap,
            weights.features, weights.threshold,
        )  # fmt: skip


@stage(reads="gaps gap_scores cutting.rows cutting.steps", updates="cutting.scores")
def add_first_pass(piece: Piece) -> None:
    """Add a share of its log odds to the network's: together they err less than either."""
    run = piece.cutting
    for row in range(run.rows):
        gap = run.steps[row]
        is_scored = is_open(piece.gaps[gap]) | is_likely(piece.gaps[gap])
        for_a_cut = piece.gap_scores[gap] * is_scored * _ADDED_UNIT
        run.scores[POSITIONS * row + B] += for_a_cut
        run.scores[POSITIONS * row + S] += for_a_cut


@stage(reads="cutting.rows", updates="cutting.constraints")
def lift_first_pass(piece: Piece) -> None:
    """Let paths go against what it was sure of, so that they can be weighed too."""
    constraints = piece.cutting.constraints
    for row in range(piece.cutting.rows):
        constraints[row] = FREE if is_likely(constraints[row]) else constraints[row]


@helper
def _mark(piece: Piece, first: int, end: int) -> None:
    """Take in the words that the span's ends lie in, and the gaps at their far ends."""
    low, high = first + is_cut(piece.gaps[first]), end - is_cut(piece.gaps[end])
    while low <= first and not is_cut(piece.gaps[low]):
        low -= 1
    while high >= end and not is_cut(piece.gaps[high]):
        high += 1
    for gap in range(low, high + 1):
        piece.doubts[gap] |= DOUBTFUL * is_likely(piece.gaps[gap])


@stage(reads="steps.count matches", updates="gaps doubts")
def doubt_user_words(piece: Piece) -> None:
    """Leave it to the network to weigh a user word, unless there is a cut at both of its ends."""
    matches, gaps, doubts = piece.matches, piece.gaps, piece.doubts
    done_from = done_to = 0  # long words overlap, and need not repeat each other
    for index in range(matches.first_user, matches.count):
        first, value = matches.starts[index], matches.values[index]
        end = first + matches.lengths[index]
        fits = is_cut(gaps[first]) & is_cut(gaps[end])
        if end > first + 1 and (has(value, DELETED) or (has(value, COMPETES) and not fits)):
            for step in range(done_to if done_from <= first < done_to else first, end):
                doubts[step] |= COVERED
            done_from, done_to = first, end
    steps, first = piece.steps.count * (done_to > 0), 0
    for step in range(steps):
        if not doubts[step] & COVERED:
            first = step + 1
        elif not doubts[step + 1] & COVERED:
            _mark(piece, first, step + 1)
    # Only now, or one match's doubts would spread to its neighbour's ends, and so on.
    for gap in range(steps):
        gaps[gap] = FREE if doubts[gap] & DOUBTFUL and is_likely(gaps[gap]) else gaps[gap]
