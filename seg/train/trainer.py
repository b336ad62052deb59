"""Train a model on a user's corpus, from scratch or from another model."""

from __future__ import annotations

import dataclasses
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import torch

from seg.corpus import read_corpus
from seg.files import InputError, StrPath, check_output, replacing
from seg.lexicon.dictionary_file import read_dictionary
from seg.lexicon.lexicon import shipped_lexicon
from seg.lexicon.user_matches import USER_STRENGTH
from seg.lexicon.user_words import UserWords, hints
from seg.model.stored import Model, Shape, Standard, load_model, shipped_model
from seg.model.symbols import make_symbols
from seg.text.characters import character_table
from seg.train.embeddings import load_vectors, start_from_vectors
from seg.train.evidence import learn_words
from seg.train.examples import (
    NO_VOCABULARIES,
    PART_CHARACTERS,
    Examples,
    Part,
    Reader,
    Vocabularies,
    grow_vocabularies,
    in_groups,
    make_part,
)
from seg.train.loop import Epoch, Schedule, fit
from seg.train.network import Network

PRESETS = {
    "default": Shape(),
    "classic": Shape(
        hidden=150, character_width=100, bigram_width=100, character_reach=2, bigram_reach=2,
        features_in=False,
    ),
}  # fmt: skip
_HOLD_OUT_EVERY, _MOST_HELD_OUT = 20, 1000  # sentences
_FEWEST_HELD_OUT = 100  # on fewer, chance decides which epoch looks best
_MAX_BIGRAMS = 300_000
_FEW_STEPS = 200_000  # a trained network soon learns so few by heart
_ADAPTING_PART = 600  # characters; each part learns of its words from all the others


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
    epochs: int | None = None,
    learning_rate: float | None = None,
    device: str = "cpu",
    seed: int = 0,
    resume: bool = False,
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
    _check_device(device)
    paths = [corpus] if isinstance(corpus, str | os.PathLike) else list(corpus)
    for written in filter(None, (output, plot)):
        check_output(written, [*paths, dev, dictionary, embeddings])
    if plot is not None and Path(plot).suffix.lower() not in (".png", ".svg", ".pdf", ".jpg"):
        raise ValueError(f"{plot}: a plot's name must end in .png, .svg, .pdf or .jpg")
    origin, standard = _base_model(base)
    shape = origin.shape if base else dataclasses.replace(PRESETS[preset or "default"], **changes)  # type: ignore[arg-type]

    size = _ADAPTING_PART if base else PART_CHARACTERS
    parts, held_out = _read_parts(paths, dev, format, encoding, size)
    if held_out is parts and progress:
        print(
            "the corpus is too small to spare development text, so F1 is on the training text",
            file=sys.stderr,
        )
    words = dict(origin.words) if base else {}
    if dictionary is not None:
        table = read_dictionary(dictionary, encoding)
        rows = zip(table.words, table.counts, strict=True)
        words |= {word: USER_STRENGTH for word, count in rows if count != 0}
    characters = character_table(*origin.folding)
    own = UserWords(characters, hints(words), {}).trie
    reader = Reader(characters, [shipped_lexicon().trie, *filter(None, [own])])
    # jieba's rules for letters, digits and marks stay on unless the corpus contradicts them.
    units = not any(reader.apply_units(_copy(part), "default") for part in parts)
    if base:
        reader, learned = learn_words(reader, parts, held_out, origin.folding)
        words |= learned

    known = Vocabularies(*map(origin.arrays.__getitem__, Vocabularies._fields))
    vocabularies = grow_vocabularies(
        known if base else NO_VOCABULARIES,
        reader,
        parts,
        2,
        _MAX_BIGRAMS * bool(shape.bigram_width),
    )
    symbols = make_symbols(*vocabularies)
    examples, development = (Examples(reader, p, symbols, ["default"]) for p in (parts, held_out))
    if not len(examples.clauses) or not len(development.clauses):
        raise InputError(f"{dev if len(examples.clauses) else paths[0]}, line 1: it has no words")

    steps = int(examples.clauses[:, 1].sum())
    if dropout is None:
        dropout = 0.4 if base and steps < _FEW_STEPS else 0.25
    torch.manual_seed(seed)
    network = Network(shape, vocabularies, ["default"], dropout)
    if base:
        network.start_from(origin, {"default": standard})
    if embeddings is not None:
        if not start_from_vectors(network, load_vectors(embeddings), origin.folding):
            raise InputError(f"{embeddings}: has no vector for any character of the corpus")
    schedule = _schedule(steps, shape, bool(base), epochs, learning_rate, seed)
    checkpoint = Path(f"{os.fspath(output)}.checkpoint")
    history = fit(
        network.to(device), examples, development, schedule, checkpoint,
        resume=resume, progress=progress,
    )  # fmt: skip

    best = max(epoch.f1 for epoch in history)
    provenance = {
        "corpora": [Path(path).name for path in paths],
        "development_f1": round(best, 2),
        "adapted_from": {"standard": standard, **origin.provenance} if base else None,
    }
    head = Standard(units, origin.standards[standard].tolerance)
    arrays = network.to_arrays()
    Model(shape, {"default": head}, origin.folding, arrays, [], words, provenance).save(output)
    checkpoint.unlink(missing_ok=True)
    if plot is not None:
        _plot(history, Path(plot))
    if progress:
        print(f"wrote {output}: development F1 {best:.2f}", file=sys.stderr)
    return history


def _base_model(base: StrPath | None) -> tuple[Model, str]:
    shipped = shipped_model()
    if base is None or base in shipped.standards:
        return shipped, str(base or "default")
    if not os.path.exists(base):
        raise InputError(f"{base}: neither a model file nor one of {', '.join(shipped.standards)}")
    return load_model(base), "default"


def _check_device(device: str) -> None:
    try:
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(f"cannot use device {device!r}: {str(error).splitlines()[0]}") from None


def _read_parts(
    paths: Sequence[StrPath], dev: StrPath | None, format: str | None, encoding: str, size: int
) -> tuple[list[Part], list[Part]]:
    def sentences(path: StrPath) -> Iterator[list[str]]:
        return (_spaced(s.words) for s in read_corpus(path, format=format, encoding=encoding))

    def parts(words: Iterable[list[str]]) -> list[Part]:
        return [make_part({"default": group}) for group in in_groups(words, size)]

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

    kept = parts(training())
    if not kept:
        raise ValueError("no corpus was given")
    return kept, parts(held_out) or kept


def _spaced(words: list[str]) -> list[str]:
    """Put back the space that must have stood between two Latin words or numbers."""
    spaced = words[:1]
    for word in words[1:]:
        if (
            word[0] < "\u3000"
            and spaced[-1][-1] < "\u3000"
            and (spaced[-1][-1] + word[0]).isalnum()
        ):
            spaced.append(" ")
        spaced.append(word)
    return spaced


def _copy(part: Part) -> Part:
    return dataclasses.replace(part, cuts=dict(part.cuts))


def _schedule(
    steps: int, shape: Shape, adapting: bool, epochs: int | None, rate: float | None, seed: int
) -> Schedule:
    """Small corpora get small batches and more epochs; large networks, a gentler rate."""
    large = sum(shape.input_widths) > 400
    budget = 5_000_000 if large else 9_000_000
    return Schedule(
        epochs=epochs or min(max(budget // steps, 3), 4 if adapting else 20),
        batch_steps=min(max(steps // 700, 250), 4000),
        learning_rate=rate or (4e-3 if large else 8e-3),
        embedding_share=0.2 if adapting and steps < _FEW_STEPS else 1.0,
        weight_decay=0 if adapting else 0.05,
        seed=seed,
    )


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
