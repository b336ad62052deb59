"""Train a model on a user's corpus, from scratch or from another model."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from seg.formats.corpus import read_corpus
from seg.formats.tables import read_dictionary
from seg.lexicon.user_matches import USER_STRENGTH
from seg.model.stored import Model, Shape, load_model, shipped_model
from seg.support.errors import InputError
from seg.support.files import StrPath
from seg.tokenizer import Tokenizer
from seg.tools.evaluate import Scores, evaluate
from seg.train.embeddings import load_vectors
from seg.train.first_pass import choose_threshold, first_pass_of, set_threshold
from seg.train.fitting import Fitter
from seg.train.jobs import Job
from seg.train.loop import Epoch
from seg.train.validation import NothingToLearn, Validation, split_off

_FIRST_PASS_SLACK = 0.1  # of F1
_JUDGED_WORDS = 7000  # on fewer, that slack is a handful of words
PRESETS = {
    "default": Shape(),
    "classic": Shape(
        hidden=150, character_width=100, bigram_width=100, character_reach=2, bigram_reach=2,
        features_in=False,
    ),
}  # fmt: skip


def train(
    corpus: StrPath | Sequence[StrPath],
    output: StrPath,
    *,
    base: StrPath | None = None,
    dev: StrPath | None = None,
    format: str | None = None,
    encoding: str = "utf-8",
    preset: str | None = None,
    hidden: int | None = None,
    layers: int | None = None,
    crf: bool | None = None,
    bigrams: bool = True,
    features: bool = True,
    dropout: float | None = None,
    embeddings: StrPath | None = None,
    dictionary: StrPath | None = None,
    dictionary_encoding: str = "utf-8",
    epochs: int | None = None,
    learning_rate: float | None = None,
    device: str = "cpu",
    seed: int = 0,
    resume: bool = False,
    allow_worse: bool = False,
    plot: StrPath | None = None,
    progress: bool = True,
) -> list[Epoch]:
    """Train, write the best epoch's model to `output`, and return each epoch's loss and F1.

    The arguments are `seg train`'s options; `base` is its `--from`.
    """
    changes = {"hidden": hidden, "layers": layers, "crf": crf}
    changes |= {} if bigrams else {"bigram_width": 0}
    changes |= {} if features else {"features_in": False, "features_out": False}
    changes = {name: value for name, value in changes.items() if value is not None}
    if base is not None and (changes or preset or embeddings):
        raise ValueError("a model that is adapted keeps its shape and vectors; drop those options")
    if preset not in (None, *PRESETS):
        raise ValueError(f"preset must be one of {', '.join(PRESETS)}, not {preset!r}")
    job = Job(output, dropout, epochs, learning_rate, device, seed, resume, plot, progress)
    base_file = None if base in shipped_model().standards else base
    paths = job.check(corpus, dev, [dictionary, embeddings, base_file])
    origin, standard = _base_model(base)
    shape = origin.shape if base else dataclasses.replace(PRESETS[preset or "default"], **changes)  # type: ignore[arg-type]

    words = dict(origin.words) if base else {}
    if dictionary is not None:
        table = read_dictionary(dictionary, dictionary_encoding)
        rows = zip(table.words, table.numbers, strict=True)
        words |= {word: USER_STRENGTH for word, count in rows if count != 0}
    vectors = None if embeddings is None else load_vectors(embeddings)
    fitter = Fitter(origin, standard, bool(base), shape, job, words, vectors)

    def sentences(path: StrPath) -> Iterator[list[str]]:
        return (sentence.words for sentence in read_corpus(path, format=format, encoding=encoding))

    held_out = list(sentences(dev)) if dev else []
    given = chain.from_iterable(map(sentences, paths))
    parts = fitter.parts(given if dev else split_off(given, held_out))
    try:
        model, history = fitter.fit(parts, fitter.parts(held_out), is_final=True)
    except NothingToLearn as problem:
        raise InputError(f"{paths[0]}, line 1: {problem}") from None

    validation = Validation[list[str]]("".join, _scores)
    validation.prepare(
        model,
        lambda: (words for part in parts for words in part.sentences("default")),
        held_out,
        (lambda some: fitter.fit(fitter.parts(some))[0]) if base else None,
    )
    _settle_first_pass(model, validation)
    report = validation.report(Tokenizer(model=origin, standard=standard) if base else None)
    model.provenance = {
        "corpora": [Path(path).name for path in paths],
        "adapted_from": {"standard": standard, **origin.provenance} if base else None,
    }
    job.finish(model, report, history, allow_worse)
    return history


def _scores(model: Model | Tokenizer, sentences: Sequence[list[str]]) -> Scores:
    return evaluate((Tokenizer(model=model) if isinstance(model, Model) else model).lcut, sentences)


def _settle_first_pass(model: Model, validation: Validation[list[str]]) -> None:
    """Trust it only as far as unseen text shows that it does no harm, and else not at all."""

    def score(threshold: float | None) -> Scores:
        for each in (model, *(tested for tested, _ in validation.tests)):
            set_threshold(each, "default", threshold)
        return validation.scores()

    tested = [each for each, _ in validation.tests]
    is_judged = sum(len(words) for _, some in validation.tests for words in some) >= _JUDGED_WORDS
    chosen = None
    if is_judged and all(first_pass_of(each, "default") for each in (model, *tested)):
        chosen = choose_threshold(score, _FIRST_PASS_SLACK)
    score(chosen)
    if chosen is None:
        model.arrays = {k: v for k, v in model.arrays.items() if not k.startswith("first.")}


def _base_model(base: StrPath | None) -> tuple[Model, str]:
    shipped = shipped_model()
    if base is None or base in shipped.standards:
        return shipped, str(base or "default")
    if not os.path.exists(base):
        raise InputError(f"{base}: neither a model file nor one of {', '.join(shipped.standards)}")
    return load_model(base), "default"
