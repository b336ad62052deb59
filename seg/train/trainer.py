"""Train a model on a user's corpus, from scratch or from another model."""

from __future__ import annotations

import dataclasses
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

import torch

from seg.formats.corpus import corpus_files, read_corpus
from seg.formats.tables import read_dictionary
from seg.lexicon.user_matches import USER_STRENGTH
from seg.model.stored import Model, Shape, load_model, shipped_model
from seg.support.errors import InputError
from seg.support.files import StrPath
from seg.support.outputs import check_outputs, replacing
from seg.tokenizer import Tokenizer
from seg.tools.evaluate import Scores, evaluate
from seg.train.embeddings import load_vectors
from seg.train.fitting import Fitter, NothingToLearn
from seg.train.loop import Epoch
from seg.train.parts import Part
from seg.train.validation import FOLDS, Comparison, folds

PRESETS = {
    "default": Shape(),
    "classic": Shape(
        hidden=150, character_width=100, bigram_width=100, character_reach=2, bigram_reach=2,
        features_in=False,
    ),
}  # fmt: skip
_HOLD_OUT_EVERY, _MOST_HELD_OUT = 20, 1000  # sentences
_FEWEST_HELD_OUT = 100  # on fewer, chance decides which epoch looks best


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
    if not 0 <= (dropout or 0) < 1 or seed < 0 or min(epochs or 1, learning_rate or 1) <= 0:
        raise ValueError("dropout must be from 0 to below 1; seed, epochs and rate not negative")
    check_device(device)
    paths = [corpus] if isinstance(corpus, str | os.PathLike) else list(corpus)
    checkpoint = Path(f"{os.fspath(output)}.checkpoint") if keeps_checkpoint(output) else None
    files = chain.from_iterable(map(corpus_files, filter(None, [*paths, dev])))
    base_file = None if base in shipped_model().standards else base
    check_outputs([output, checkpoint, plot], [*files, dictionary, embeddings, base_file])
    if plot is not None and Path(plot).suffix.lower() not in (".png", ".svg", ".pdf", ".jpg"):
        raise ValueError(f"{plot}: a plot's name must end in .png, .svg, .pdf or .jpg")
    origin, standard = _base_model(base)
    shape = origin.shape if base else dataclasses.replace(PRESETS[preset or "default"], **changes)  # type: ignore[arg-type]

    words = dict(origin.words) if base else {}
    if dictionary is not None:
        table = read_dictionary(dictionary, dictionary_encoding)
        rows = zip(table.words, table.numbers, strict=True)
        words |= {word: USER_STRENGTH for word, count in rows if count != 0}
    vectors = None if embeddings is None else load_vectors(embeddings)
    fitter = Fitter(
        origin, standard, bool(base), shape, words, vectors, dropout, epochs, learning_rate, device,
        seed,
    )  # fmt: skip
    parts, held_out = _read(fitter, paths, dev, format, encoding)
    try:
        model, history = fitter.fit(parts, fitter.parts(held_out), checkpoint, resume, progress)
    except NothingToLearn as problem:
        raise InputError(f"{paths[0]}, line 1: {problem}") from None

    model.provenance = {
        "corpora": [Path(path).name for path in paths],
        "adapted_from": {"standard": standard, **origin.provenance} if base else None,
    }
    report = "the corpus is too small to hold any out, so it has no score"
    if base and (comparison := _compare(fitter, model, parts, held_out)):
        report, model.provenance["development_f1"] = str(comparison), round(comparison.after, 2)
        if not allow_worse:
            comparison.check(output)
    elif held_out and not base:
        f1 = evaluate(Tokenizer(model=model).lcut, held_out).f1
        report, model.provenance["development_f1"] = f"development F1 {f1:.2f}", round(f1, 2)
    model.save(output)
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
    if plot is not None:
        _plot(history, Path(plot))
    if progress:
        print(f"wrote {output}: {report}", file=sys.stderr)
    return history


def keeps_checkpoint(output: StrPath) -> bool:
    """A pipe or a device has no place beside it for one."""
    return os.path.isfile(output) or not os.path.exists(output)


def _compare(
    fitter: Fitter, model: Model, parts: list[Part], held_out: list[list[str]]
) -> Comparison | None:
    sentences = (words for part in parts for words in part.sentences("default"))
    trained = {hash("".join(words)) for words in sentences}
    tests = [(model, [words for words in held_out if hash("".join(words)) not in trained])]
    method = "the development text"
    if not tests[0][1]:
        tests, method = [], f"in {FOLDS} folds"
        corpus = [words for part in parts for words in part.sentences("default")]
        for training, fold in folds(corpus, "".join):
            with suppress(NothingToLearn):
                tests.append((fitter.fit(fitter.parts(training))[0], fold))
    base, before, after = (
        Tokenizer(model=fitter.origin, standard=fitter.standard),
        Scores(),
        Scores(),
    )
    for adapted, fold in tests:
        before += evaluate(base.lcut, fold)
        after += evaluate(Tokenizer(model=adapted).lcut, fold)
    count = sum(len(fold) for _, fold in tests)
    return Comparison(before.f1, after.f1, count, method) if count else None


def _base_model(base: StrPath | None) -> tuple[Model, str]:
    shipped = shipped_model()
    if base is None or base in shipped.standards:
        return shipped, str(base or "default")
    if not os.path.exists(base):
        raise InputError(f"{base}: neither a model file nor one of {', '.join(shipped.standards)}")
    return load_model(base), "default"


def check_device(device: str) -> None:
    try:
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(f"cannot use device {device!r}: {str(error).splitlines()[0]}") from None


def _read(
    fitter: Fitter, paths: Sequence[StrPath], dev: StrPath | None, format: str | None, encoding: str
) -> tuple[list[Part], list[list[str]]]:
    """Return the parts to train on, and the sentences held out."""

    def sentences(path: StrPath) -> Iterator[list[str]]:
        return (sentence.words for sentence in read_corpus(path, format=format, encoding=encoding))

    held_out = list(sentences(dev)) if dev else []

    def training() -> Iterator[list[str]]:
        for number, words in enumerate(chain.from_iterable(map(sentences, paths)), 1):
            if not dev and number % _HOLD_OUT_EVERY == 0 and len(held_out) < _MOST_HELD_OUT:
                held_out.append(words)
            else:
                yield words
        if not dev and len(held_out) < _FEWEST_HELD_OUT:
            yield from held_out
            held_out.clear()

    if not (parts := fitter.parts(training())):
        raise ValueError("no corpus was given")
    return parts, held_out


def _plot(history: list[Epoch], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3), layout="constrained")
    columns = zip(("training loss", "development F1"), zip(*history, strict=True), strict=True)
    for place, (title, values) in enumerate(columns, 1):
        axes = figure.add_subplot(1, 2, place, title=title, xlabel="epoch")
        axes.plot(range(1, len(values) + 1), values, marker="o")
        axes.locator_params(axis="x", integer=True)
    with replacing(path) as partial:
        figure.savefig(partial, format=path.suffix[1:].lower())
