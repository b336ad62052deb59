"""What the networks for tags and entities train on. Both read words that are already cut."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from seg.engine.pipeline import Pipeline
from seg.formats.entities import Labelled
from seg.model.labellers import WORD_LENGTHS
from seg.model.labels import NUMBER, POSITIONS
from seg.model.words import ENTITY_LOOKUPS, TAGGER_LOOKUPS, Reading, number_words
from seg.runtime.networks import Stages, describing_sentences, describing_words
from seg.text.characters import HAN
from seg.train.examples import (
    UNLABELLED,
    Examples,
    columns_of,
    positions_of,
    rows_of,
    sequences_between,
)
from seg.train.parts import Part, Reader, in_groups
from seg.workspace.piece import Piece

_LONGEST_CLAUSE, _LONGEST_SENTENCE = 40, 120  # words, and steps
_CLASS, _WORD = 2, 5  # columns of the tagger's ids
_COMMON_WORDS = 4000
_UNLISTED = 0.12  # the share of the other words that training shows as if no dictionary had them


def _kept_words(piece: Piece) -> int:
    return int(np.searchsorted(piece.words.firsts[: piece.words.count], piece.kept))


def grow_words(known: np.ndarray, pieces: Iterable[Piece], min_count: int, most: int) -> np.ndarray:
    """Append the keys of the commonest words. Those already known keep their ids."""
    found = [piece.words.keys[: _kept_words(piece)].astype(np.uint32) for piece in pieces]
    keys, counts = np.unique(np.concatenate([known[:0], *found]), return_counts=True)
    wanted = (counts >= min_count) & ~np.isin(keys, known)
    return np.concatenate([known, keys[wanted][np.argsort(-counts[wanted], kind="stable")[:most]]])


def tagged_pieces(reader: Reader, part: Part, standard: str, then: Stages) -> Iterator[Piece]:
    return reader.pieces(part, [number_words.on(), *then], standard=standard)


class TaggedWords(Examples):
    """A row is a word. Those that a rule tags have no label."""

    def __init__(self, reader: Reader, parts: Sequence[tuple[Part, str]], reading: Reading) -> None:
        """Take each part with the standard to read it in."""
        self.join([self._read(reader, part, standard, reading) for part, standard in parts])
        self._classes, self._words = self.ids[_CLASS], self.ids[_WORD]

    def _read(
        self, reader: Reader, part: Part, standard: str, reading: Reading
    ) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
        pieces = []
        for piece in tagged_pieces(reader, part, standard, describing_words(reading)):
            firsts = piece.words.firsts[: _kept_words(piece)]
            has_han = np.logical_or.reduceat(piece.steps.kinds[: piece.kept] == HAN, firsts)
            tags = part.tags[standard][piece.steps.starts[firsts]]
            labels = np.where(has_han & (tags >= NUMBER), tags, UNLABELLED).astype(np.uint8)
            pieces.append((rows_of(piece.tagging, TAGGER_LOOKUPS, len(firsts)), labels))
        rows, labels = map(np.concatenate, zip(*pieces, strict=True))
        clauses = sequences_between(rows[:, -1] == 1, labels >= 0, _LONGEST_CLAUSE)
        return columns_of(rows[:, :-1]), labels[:, None], np.tile(clauses, (part.repeats, 1))

    def unusual(self, share: float, least: int) -> np.ndarray:
        """Mark the words with a tag that they have `least` times, but under a `share` of all."""
        keys = self._words.astype(np.int64) << 8 | self.labels[:, 0]
        times, in_all = np.bincount(keys)[keys], np.bincount(self._words)[self._words]
        marked: np.ndarray = (self._words > 0) & (times >= least) & (times < share * in_all)
        return marked

    def draw(self, random: np.random.Generator | None = None) -> None:
        if random:
            is_rare = (self._words > _COMMON_WORDS) | (self._words == 0)
            hidden = is_rare & (random.random(len(is_rare), np.float32) < _UNLISTED)
            self.ids[_WORD] = self._words * ~hidden
            self.ids[_CLASS] = np.where(
                hidden, 1 + (self._classes - 1) % WORD_LENGTHS, self._classes
            )


def in_batches(rows: Iterable[Labelled]) -> Iterator[list[Labelled]]:
    return in_groups(rows, size=lambda row: len(row.text) + 1)


def entity_pieces(stages: Stages, rows: Sequence[Labelled]) -> Iterator[Piece]:
    pipeline = Pipeline(stages)
    return pipeline.pieces(pipeline.prepare(["".join(row.text + "\n" for row in rows)]))


class Sentences(Examples):
    """A row is a step, as in cutting; a sequence is a whole sentence."""

    def __init__(
        self, up_to_entities: Stages, rows: Iterable[Labelled], reading: Reading, types: list[str]
    ) -> None:
        stages = up_to_entities + describing_sentences(reading)
        self.join([self._read(stages, batch, types) for batch in in_batches(rows)])

    def _read(
        self, stages: Stages, batch: list[Labelled], types: list[str]
    ) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
        pieces = [
            (
                rows_of(piece.naming, ENTITY_LOOKUPS, piece.kept),
                piece.steps.starts[: piece.kept].copy(),
            )
            for piece in entity_pieces(stages, batch)
        ]
        rows, starts = map(np.concatenate, zip(*pieces, strict=True))
        entities, kinds, origin = np.zeros(len(rows), np.int64), [len(types)], 0
        spans = []
        for text, given in batch:
            spans += [(origin + start, origin + end - 1) for start, end, _ in given]
            kinds += [types.index(label) for _, _, label in given]
            origin += len(text) + 1
        # A span that parts a run of letters takes in all of it.
        steps = np.searchsorted(starts, np.array(spans, np.int64).reshape(-1, 2), "right") - 1
        for number, (first, last) in enumerate(steps.tolist(), 1):
            entities[first : last + 1] = number
        is_break = rows[:, -1] == 1
        entities[is_break] = 0
        sentences = sequences_between(is_break, entities == 0, _LONGEST_SENTENCE)
        first = np.diff(entities, prepend=0) != 0
        first[sentences[:, 0]] = True
        labels = POSITIONS * np.array(kinds)[entities] + positions_of(first) * (entities > 0)
        return columns_of(rows[:, :-1]), labels.astype(np.uint8)[:, None], sentences
