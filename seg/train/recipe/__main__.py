"""Rebuild the shipped networks, lexicon and IDF table. Run it again to resume."""

from __future__ import annotations

from argparse import ArgumentParser
from pathlib import Path

from seg.support.extras import needing
from seg.support.files import PACKAGE
from seg.support.outputs import write_bytes

with needing("teacher"):
    from seg.train.recipe.corpora import Corpora
    from seg.train.recipe.rounds import Rounds
    from seg.train.recipe.teaching import teacher_labels


def main(arguments: list[str] | None = None) -> None:
    parser = ArgumentParser("python -m seg.train.recipe", description=__doc__)
    add = parser.add_argument
    add("corpora", type=Path, help="a folder laid out as data/README.md describes")
    add("--gold-only", action="store_true", help="the quick form: no teacher")
    add("--parts", type=int, default=25, help="of each raw file, that the teacher labels")
    add("--work", type=Path, default=Path("build"), help="for the teacher, labels and checkpoints")
    add("--output", type=Path, default=PACKAGE, help="default: the package itself")
    add("--epochs", type=int, help="of each network; by default its own, or 3 with --gold-only")
    add("--device", default="cpu")
    options = parser.parse_args(arguments)
    flags = "--gold-only" if options.gold_only else f"--parts {options.parts}"
    corpora, folder = Corpora(options.corpora), options.work / flags[2:].replace(" ", "-")
    (folder / "model").mkdir(parents=True, exist_ok=True)
    epochs = options.epochs or 3 * options.gold_only
    rounds = Rounds(corpora, folder, f"{parser.prog} {flags}", epochs, options.device)
    labels = {}
    if not options.gold_only:
        labels = teacher_labels(corpora, options.work, options.parts, options.device)
    plans = rounds.second(rounds.first(labels))
    # The files only fit each other, so they replace the old ones together, at the end.
    for name, file in rounds.finish(plans).items():
        (options.output / name).parent.mkdir(parents=True, exist_ok=True)
        write_bytes(options.output / name, file.read_bytes())


if __name__ == "__main__":
    main()
