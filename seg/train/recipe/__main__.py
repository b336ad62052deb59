"""Rebuild the shipped model, lexicon and IDF table. Run it again to resume."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

import torch

from seg.formats.corpus import read_corpus
from seg.lexicon.lexicon import load_lexicon
from seg.model.stored import SHIPPED_MODEL, Model, Shape, Standard
from seg.model.symbols import make_symbols
from seg.runtime.views import WORDS
from seg.support.extras import needing
from seg.support.files import PACKAGE
from seg.support.outputs import replacing
from seg.train.embeddings import load_vectors, start_from_vectors
from seg.train.examples import Clauses
from seg.train.loop import Schedule, fit
from seg.train.network import Network
from seg.train.parts import Reader
from seg.train.vocabularies import NO_VOCABULARIES, grow_vocabularies

with needing("teacher"):
    from seg.train.recipe import sources as corpora
    from seg.train.recipe.folding import build_folding
    from seg.train.recipe.idf import write_idf
    from seg.train.recipe.lexicon import build_lexicon
    from seg.train.recipe.tagger import add_tagger
    from seg.train.recipe.tolerance import fit_tolerances, plans_with

STANDARDS = ("default", "pku", "ud")
SHAPE = Shape(character_width=128, bigram_width=8)  # wide characters cost nothing when cutting
CHARACTER_VECTORS = "lexicon/char_vec.txt"
_MIN_COUNT, _MAX_BIGRAMS = 3, 100_000
_TEACHER_UD_REPEATS = 3
_GOLD_REPEATS = {"ud": 3}
_GOLD_REPEATS_BESIDE_LABELS = {"ud": 6, "january": 3, "february": 3}


def main(arguments: list[str] | None = None) -> None:
    parser = ArgumentParser("python -m seg.train.recipe", description=__doc__)
    add = parser.add_argument
    add("corpora", type=Path, help="a folder laid out as data/README.md describes")
    add("--gold-only", action="store_true", help="the quick form: no teacher")
    add("--share", type=float, default=1.0, help="of the teacher's labels to train on")
    add("--work", type=Path, default=Path("build"), help="for the teacher, labels and checkpoints")
    add("--output", type=Path, default=PACKAGE, help="default: the package itself")
    add("--epochs", type=int, help="default: 8, or 3 with --gold-only")
    add("--device", default="cpu")
    options = parser.parse_args(arguments)
    staging = options.work / ("gold-only" if options.gold_only else f"share-{options.share:g}")
    staging.mkdir(parents=True, exist_ok=True)
    _build(options, None if options.gold_only else _teacher_labels(options), staging)
    # The files only fit each other, so they replace the old ones together, at the end.
    for file in [file for file in staging.rglob("*") if file.suffix in (".txt", ".safetensors")]:
        target = options.output / file.relative_to(staging)
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as partial:
            partial.write_bytes(file.read_bytes())


def _teacher_labels(options: Namespace) -> Path:
    with needing("teacher"):
        from seg.train.teacher.fit import fit_teacher
        from seg.train.teacher.label import label_files

    teacher, labels = options.work / "teacher.pt", options.work / "labels"
    if not teacher.exists():
        january = list(read_corpus(options.corpora / corpora.JANUARY))
        ud = list(read_corpus(options.corpora / corpora.UD_TRAIN))
        gold = {"pku": corpora.held_out(january)[0], "ud": ud * _TEACHER_UD_REPEATS}
        fit_teacher(gold, teacher, device=options.device)
    label_files(teacher, _raw_texts(options.corpora), labels)
    return Path(labels)


def _raw_texts(folder: Path) -> list[Path]:
    return sorted((folder / "raw").glob("*.txt*"))


def _build(options: Namespace, labels: Path | None, folder: Path) -> None:
    folding = build_folding()
    sources = corpora.read_sources(options.corpora, labels, folding, options.share)
    trie = build_lexicon(options.corpora, sources, folding, folder)
    reader = Reader(trie)
    for part in sources.training:
        part.repeats = (_GOLD_REPEATS_BESIDE_LABELS if labels else _GOLD_REPEATS).get(
            part.source, 1
        )
    for part in sources.training + sources.development:
        if "default" in part.cuts:
            part.cuts["default"] = reader.with_units(part, "default")

    vocabularies = grow_vocabularies(
        NO_VOCABULARIES, reader, sources.training, _MIN_COUNT, _MAX_BIGRAMS
    )
    symbols = make_symbols(*vocabularies)
    torch.manual_seed(0)
    network = Network(
        SHAPE.architecture,
        vocabularies.rows,
        dict.fromkeys(STANDARDS, 4),
        dropout=0.1 if labels else 0.25,
    )
    start_from_vectors(
        network, vocabularies, load_vectors(options.corpora / CHARACTER_VECTORS), folding
    )
    schedule = Schedule(
        epochs=options.epochs or (8 if labels else 3),
        batch_rows=8000 if labels else 3000,
        learning_rate=1.5e-2,
        weight_decay=0.1,
        unknown={"character": 0.01, "bigram": 0.2},
    )
    examples = [
        Clauses(reader, p, symbols, STANDARDS, 0.03)
        for p in (sources.training, sources.development)
    ]
    fit(
        network.to(options.device),
        examples[0],
        examples[1],
        schedule,
        folder / "network.checkpoint",
        resume=True,
    )
    del examples

    characters = {part.source: 0 for part in sources.training}
    for part in sources.training:
        characters[part.source] += int((part.codes != ord("\n")).sum())
    provenance = {
        "recipe": "python -m seg.train.recipe" + " --gold-only" * options.gold_only,
        "schedule": asdict(schedule),
        "characters": characters,
        "terms": (PACKAGE / "NOTICE.md").read_text(encoding="utf-8"),
    }
    standards = {name: Standard(name == "default", 0.0) for name in STANDARDS}
    model = Model(
        SHAPE,
        standards,
        folding,
        network.to_arrays() | vocabularies._asdict(),
        provenance=provenance,
    )
    lexicon = load_lexicon(folder)
    add_tagger(model, reader, sources)
    fit_tolerances(model, lexicon, sources.development)
    path = folder / SHIPPED_MODEL.relative_to(PACKAGE)
    path.parent.mkdir(exist_ok=True)
    model.save(path)
    cut = plans_with(model, "default", lexicon, ())[WORDS[True]].results
    write_idf(cut, _raw_texts(options.corpora), folding, folder / "analyse" / "idf.txt")
    print(f"trained on {sum(characters.values()):,} characters", file=sys.stderr)


if __name__ == "__main__":
    main()
