"""Rebuild the shipped networks, lexicon and IDF table. Run it again to resume."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from seg.lexicon.lexicon import Lexicon, load_lexicon, shipped_lexicon
from seg.model.labellers import EntityModel, TaggerModel
from seg.model.stored import SHIPPED_MODEL, load_model
from seg.runtime.views import WORDS
from seg.support.extras import needing
from seg.support.files import PACKAGE
from seg.support.outputs import write_bytes
from seg.train.parts import Reader, in_groups

with needing("teacher"):
    from seg.train.recipe import cutter, entities, tagger
    from seg.train.recipe.corpora import CHARACTER_VECTORS, Corpora
    from seg.train.recipe.folding import build_folding
    from seg.train.recipe.idf import write_idf
    from seg.train.recipe.lexicon import build_lexicon
    from seg.train.recipe.sources import Sources
    from seg.train.recipe.teaching import Labels, teacher_labels
    from seg.train.recipe.tolerance import plans_with

_GOLD_REPEATS = {"ud": 3}
_GOLD_REPEATS_BESIDE_LABELS = {"ud": 10, "january": 3, "february": 3, "hkcancor": 2}
_SWAPPED_NAMES = 0.003  # clauses, for each character of the training text


def main(arguments: list[str] | None = None) -> None:
    parser = ArgumentParser("python -m seg.train.recipe", description=__doc__)
    add = parser.add_argument
    add("corpora", type=Path, help="a folder laid out as data/README.md describes")
    add("--gold-only", action="store_true", help="the quick form: no teacher")
    add("--parts", type=int, help="the most to label of each raw file, of 50,000 characters each")
    add("--work", type=Path, default=Path("build"), help="for the teacher, labels and checkpoints")
    add("--output", type=Path, default=PACKAGE, help="default: the package itself")
    add("--epochs", type=int, help="of each network; by default its own, or 3 with --gold-only")
    add("--device", default="cpu")
    options = parser.parse_args(arguments)
    name = "gold-only" if options.gold_only else f"{options.parts or 'all'}-parts"
    staging = options.work / name
    (staging / "model").mkdir(parents=True, exist_ok=True)
    corpora = Corpora(options.corpora)
    labels: Labels = {}
    if not options.gold_only:
        labels = teacher_labels(corpora, options.work, options.parts, options.device)
    _build(options, corpora, labels, staging)
    # The files only fit each other, so they replace the old ones together, at the end.
    for file in [file for file in staging.rglob("*") if file.suffix in (".txt", ".safetensors")]:
        target = options.output / file.relative_to(staging)
        target.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(target, file.read_bytes())


def prepare(corpora: Corpora, labels: Labels, folder: Path) -> tuple[Sources, Lexicon]:
    """Write the lexicon, and return it with the text that the networks for words train on."""
    folding = build_folding()
    sources = Sources(corpora, labels, folding)
    build_lexicon(corpora.folder, sources, folding, shipped_lexicon(), folder)
    lexicon = load_lexicon(folder)
    count = round(_SWAPPED_NAMES * sum(len(part.codes) for part in sources.training))
    swapped = sources.names.swapped(count, lambda word: lexicon.count(word) > 0)
    groups = in_groups(swapped, size=lambda sentence: len(sentence.words))
    sources.training += [sources.tagged_part(group, "swapped names") for group in groups]
    reader, repeats = Reader(lexicon.trie), _GOLD_REPEATS_BESIDE_LABELS if labels else _GOLD_REPEATS
    for part in sources.training:
        part.repeats = repeats.get(part.source, 1)
    for part in sources.training + sources.development:
        if "default" in part.cuts:
            part.cuts["default"] = reader.with_units(part, "default")
    return sources, lexicon


def _build(options: Namespace, corpora: Corpora, labels: Labels, folder: Path) -> None:
    sources, lexicon = prepare(corpora, labels, folder)
    text, folding = (sources.training, sources.development), build_folding()
    characters: Counter[str] = Counter()
    for part in sources.training:
        characters[part.source] += int((part.codes != ord("\n")).sum())
    provenance = {
        "recipe": "python -m seg.train.recipe"
        + " --gold-only" * options.gold_only
        + f" --parts {options.parts}" * bool(options.parts),
        "characters": dict(characters),
        "terms": (PACKAGE / "NOTICE.md").read_text(encoding="utf-8"),
    }

    def made(
        name: str, load: Callable[[Path], Any], settings: Any, train: Callable[..., Any]
    ) -> Any:
        path, epochs = folder / "model" / name, options.epochs or 3 * options.gold_only
        if not path.exists():
            schedule = replace(settings.schedule, epochs=epochs or settings.schedule.epochs)
            checkpoint = path.with_suffix(".checkpoint")
            model = train(replace(settings, schedule=schedule), checkpoint, options.device)
            model.provenance |= provenance
            model.save(path)
            checkpoint.unlink()
        return load(path)

    vectors = corpora.folder / CHARACTER_VECTORS
    model = made(
        SHIPPED_MODEL.name, load_model, cutter.Settings(),
        lambda *how: cutter.train_cutter(*text, lexicon, folding, vectors, *how),
    )  # fmt: skip
    plans = plans_with(model, "default", lexicon, ())
    plans.tagger = made(
        TaggerModel.FILE_NAME, TaggerModel.load, tagger.Settings(),
        lambda *how: tagger.train_tagger(*text, lexicon, *how),
    )  # fmt: skip
    made(
        EntityModel.FILE_NAME, EntityModel.load, entities.Settings(),
        lambda *how: entities.train_entity_model(corpora, labels, plans, *how),
    )  # fmt: skip
    cut = plans[WORDS[True]].results
    write_idf(cut, corpora.raw_texts(), folding, folder / "analyse" / "idf.txt")


if __name__ == "__main__":
    main()
