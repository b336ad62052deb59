"""Fit the first passes again, to the network's own reading of all the raw text.

The teacher is too slow to label that much, and a first pass need only agree with the network.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np

from seg.formats.container import Arrays
from seg.lexicon.lexicon import Lexicon
from seg.model.stored import Model
from seg.runtime.plans import Plans
from seg.runtime.views import TAGGED_SPANS, WORDS
from seg.support.files import read_lines
from seg.train.first_pass import set_threshold
from seg.train.parts import Part, in_groups, make_part
from seg.train.recipe.cutter import add_first_passes, clauses_of
from seg.train.recipe.sources import add_tags
from seg.train.recipe.tolerance import fit_tolerances
from seg.train.recipe.windows import false_friends


@dataclass(frozen=True)
class Settings:
    # A loaded character takes 700 bytes, and the rare ones are worth 0.03 F1 together.
    characters: int = 5300
    bigrams: int = 72_000
    epochs: int = 2
    # On development text, these lose under 0.15 F1 to the network alone, and cross as few words.
    thresholds: dict[str, float] = field(
        default_factory=lambda: {"default": 3.0, "pku": 4.0, "ud": 5.0}
    )


def own_parts(plans: Plans, path: Path) -> Iterator[Part]:
    """Cut a text in every standard with the network alone, and tag it."""
    model = _without_first_passes(plans.model)
    by_standard = {name: replace(plans, model=model, standard=name) for name in model.standards}
    texts = (text for line in read_lines(path) for text in line.split())
    for group in in_groups(texts, size=len):
        cuts = {name: [*map(own[WORDS[True]].results, group)] for name, own in by_standard.items()}
        part = make_part(cuts, path.name.split(".")[0])
        for name in ("default", "pku"):
            tagged = by_standard[name][TAGGED_SPANS[True]].results
            pairs = [(word, tag) for text in group for word, tag, _, _ in tagged(text)]
            add_tags(part, name, pairs)
        yield part


def distil(
    model: Model,
    training: Sequence[Part],
    development: Sequence[Part],
    lexicon: Lexicon,
    settings: Settings,
) -> Model:
    model = _without_first_passes(model)
    model.arrays = _commonest(model.arrays, settings.characters, settings.bigrams)
    model.provenance = model.provenance | {"distilling": asdict(settings)}
    clauses = clauses_of(training, lexicon, model.arrays)
    add_first_passes(model.arrays, clauses, false_friends(clauses), settings.epochs)
    for name, threshold in settings.thresholds.items():
        set_threshold(model, name, threshold)
    fit_tolerances(model, lexicon, development)
    return model


def _without_first_passes(model: Model) -> Model:
    standards = {name: replace(s, threshold=None) for name, s in model.standards.items()}
    return replace(model, standards=standards)


def _commonest(arrays: Arrays, characters: int, bigrams: int) -> Arrays:
    """Both vocabularies are in order of frequency, and id 0 is the unknown one."""
    kept = np.flatnonzero((arrays["bigrams"] <= characters).all(1))[:bigrams]
    return arrays | {
        "characters": arrays["characters"][:characters],
        "character_embeddings": arrays["character_embeddings"][: characters + 1],
        "bigrams": arrays["bigrams"][kept],
        "bigram_embeddings": arrays["bigram_embeddings"][np.r_[0, kept + 1]],
    }
