"""Segmented text in the form that training reads, and the pipelines that read it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from seg.engine.pipeline import Pipeline
from seg.lexicon.noise import CERTAINLY, Noise, blur_matches
from seg.lexicon.trie import Trie
from seg.native.struct import Bytes, Int32s
from seg.runtime.plans import Stages, reading
from seg.text.characters import decode, encode
from seg.text.patterns import already_cut, follow_spans
from seg.text.seams import settle
from seg.text.units import make_rules
from seg.workspace.gaps import CUT, FREE
from seg.workspace.piece import PAD, Piece

Sentence = TypeVar("Sentence")
PART_CHARACTERS = 50_000
_SEPARATOR = "\n" * PAD  # so that no network's input reaches into another sentence


@dataclass
class Part:
    """Some sentences end to end, and for each standard a 1 at every offset where a word starts."""

    codes: Int32s
    cuts: dict[str, Bytes]
    source: str = ""
    tags: dict[str, Bytes] = field(default_factory=dict)  # of the word that each character is in
    repeats: int = 1  # how often an epoch sees it
    # Gives each lexicon slot's strength as if this part had never been counted.
    strengths: Callable[[np.random.Generator], Bytes] | None = field(default=None, repr=False)

    def sentences(self, standard: str) -> list[list[str]]:
        text, cuts = decode(self.codes), np.flatnonzero(self.cuts.get(standard, ())).tolist()
        spaced = " ".join(text[start:end] for start, end in pairwise(cuts))
        return [line.split() for line in spaced.split("\n") if line.strip()]


def make_part(labellings: Mapping[str, Sequence[Sequence[str]]], source: str = "") -> Part:
    """Take the same sentences as each standard cuts them. The last one's spelling is kept."""
    cuts = {}
    for standard, sentences in labellings.items():
        words = [word for sentence in sentences for word in (*_SEPARATOR, *sentence)]
        words += _SEPARATOR
        ends = np.cumsum(np.fromiter(map(len, words), np.int64, len(words)))
        cuts[standard] = np.zeros(ends[-1] + 1, np.uint8)
        cuts[standard][ends] = cuts[standard][0] = 1
    if len({len(offsets) for offsets in cuts.values()}) > 1:
        raise ValueError(f"{source}: the standards' labels are not of the same text")
    return Part(encode("".join(words)), cuts, source)


def in_groups(
    sentences: Iterable[Sentence],
    characters: int = PART_CHARACTERS,
    size: Callable[[Any], int] = lambda words: sum(map(len, words)),
) -> Iterator[list[Sentence]]:
    group, total = [], 0
    for sentence in sentences:
        group.append(sentence)
        total += size(sentence)
        if total >= characters:
            yield group
            group, total = [], 0
    if group:
        yield group


class Reader:
    """Runs the stages that cutting runs, with the gold's boundaries in place of the decoder's."""

    def __init__(self, lexicon: Trie, user: Trie | None = None, units: bool = True) -> None:
        self.lexicon, self.user = lexicon, user
        self.rules = make_rules(lexicon.characters, units)

    def pieces(
        self,
        part: Part,
        then: Stages | None = None,
        *,
        standard: str | None = None,
        random: np.random.Generator | None = None,
        hiding: float = 0,
    ) -> Iterator[Piece]:
        """Yield each piece with its features, after the stages `then`.

        With `random`, the lexicon is as training sees it: held out, with some matches hidden.
        """
        blurring = []
        if random:
            strengths = part.strengths(random) if part.strengths else np.zeros(0, np.uint8)
            seed = int(random.integers(2**62))
            noise = Noise(strengths=strengths, hiding=round(hiding * CERTAINLY), seed=seed)
            blurring.append(blur_matches.on(noise))
        stages = reading(self.rules, self.lexicon, self.user, blurring)
        pipeline = Pipeline([*stages, follow_spans.on(), settle.on(), *(then or ())])
        cuts = part.cuts[standard] if standard else next(iter(part.cuts.values()))
        return pipeline.pieces(already_cut(part.codes, np.flatnonzero(cuts)))

    def with_units(self, part: Part, standard: str) -> Bytes:
        """Return a standard's cuts, made to obey the rules for letters, digits and marks."""
        cuts, old = np.zeros_like(part.cuts[standard]), part.cuts[standard]
        for piece in self.pieces(part):
            starts, gaps = piece.steps.starts[: piece.kept], piece.gaps[: piece.kept]
            cuts[starts] = np.where(gaps == FREE, old[starts], gaps == CUT)
        cuts[-1] = 1
        return cuts
