"""Each way to misuse a stage fails at once, with a message."""

import numpy as np
import pytest

import seg
from seg.engine import network, views
from seg.engine.pipeline import Pipeline
from seg.engine.viterbi import viterbi
from seg.lexicon.matching import match
from seg.native.struct import Bytes, Struct
from seg.runtime.segmenter import state_of
from seg.runtime.views import CONFIDENCE, PAIRS, WORDS, view
from seg.text.units import Rules, scan
from seg.workspace.piece import Piece
from seg.workspace.stage import stage


@pytest.fixture(scope="module")
def plans():
    return state_of(seg.Tokenizer()).plans


@stage(reads="steps kept", updates="output.count text.word_start output.starts output.ends")
def drop_last_word(piece: Piece) -> None:
    piece.output.count -= 1


@stage(writes="cutting.scores")
def borrows_the_scores(piece: Piece) -> None:
    piece.cutting.scores[0] = 0


@stage(reads="cutting.scores")
def writes_what_it_reads(piece: Piece) -> None:
    piece.cutting.scores[0] = 0


@stage(reads="kept")
def sets_what_it_reads(piece: Piece) -> None:
    piece.kept = 0


@stage(writes="boundaries")
def touches_more(piece: Piece) -> None:
    piece.boundaries[0] = piece.gaps[0]


@stage(writes="boundaries")
def misspells(piece: Piece) -> None:
    piece.boundarys[0] = 1


def test_a_new_stage_runs(plans):
    stages = [*plans[WORDS[True]].stages, drop_last_word.on()]
    assert Pipeline(stages).results("今天下雨了") == ["今天", "下雨"]


@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        (writes_what_it_reads, "writes 'cutting.scores', which it declares only as read"),
        (sets_what_it_reads, "writes 'kept', which it declares only as read"),
        (touches_more, "touches 'gaps', which it does not declare"),
        (misspells, "Piece has no field 'boundarys'"),
    ],
)
def test_the_compiler_holds_a_stage_to_its_declaration(faulty, message):
    with pytest.raises(TypeError, match=message):
        assert faulty.address


def test_stages_must_come_in_order(plans):
    stages = plans[WORDS[True]].stages
    with pytest.raises(ValueError, match="identify reads 'steps.count', which no stage before"):
        Pipeline([stages[1], stages[0], *stages[2:]])
    with pytest.raises(ValueError, match="reads 'chances'"):
        Pipeline([*stages, views.list_chances.on()])
    with pytest.raises(ValueError, match="never move on"):
        Pipeline(stages[:2])


def test_a_stage_cannot_reuse_anothers_results_as_scratch(plans):
    with pytest.raises(ValueError, match="overwrites 'cutting.scores', which .*score wrote"):
        Pipeline([*plans[WORDS[True]].stages, borrows_the_scores.on()])


def test_confidence_is_the_same_after_tagging(plans):
    confidence, tagging = plans[CONFIDENCE], plans[PAIRS[True]].stages
    names = [bound.stage.name.rpartition(".")[2] for bound in confidence.stages]
    weighing = confidence.stages[names.index("read_boundaries") + 1 : names.index("settle")]
    last = [*weighing, views.list_chances.on()]
    both = Pipeline([*tagging, *last], fields=confidence.fields)
    assert both.results("乒乓球拍卖完了") == confidence.results("乒乓球拍卖完了")


def test_a_stage_takes_only_its_own_struct_and_memory(plans):
    rules = plans[WORDS[True]].stages[0].struct
    with pytest.raises(TypeError, match="match takes Trie, not Rules"):
        match.on(rules)
    with pytest.raises(TypeError, match="scan takes Rules, not NoneType"):
        scan.on()
    head = next(bound.struct for bound in plans[WORDS[True]].stages if bound.stage is viterbi)
    with pytest.raises(TypeError, match="works on a Run, not on Piece"):
        network.score.on(head)
    with pytest.raises(AttributeError, match="no field 'cuting'"):
        network.score.on(head, "cuting")


def test_misspelt_and_missing_fields():
    with pytest.raises(AttributeError, match="Piece has no field 'step'"):
        stage(reads="step")(drop_last_word.source.function)
    with pytest.raises(AttributeError, match="Piece has no field 'keep'"):
        Piece.allocate().keep = 1
    with pytest.raises(TypeError, match="Rules needs its field 'moves'"):
        Rules(characters=np.zeros(1, np.int32))


def test_an_array_has_no_size_unless_it_is_given_one():
    class Scratch(Struct):
        match_things: Bytes

    with pytest.raises(TypeError, match="match_things has no size"):
        Scratch.allocate()


def test_an_unknown_view(plans):
    with pytest.raises(ValueError, match="there is no view 'serch'"):
        view("serch", 0, True)
    with pytest.raises(TypeError, match="expected a View"):
        plans["words", True]
