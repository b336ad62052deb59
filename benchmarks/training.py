"""What training takes, and what each part of the network is worth."""

from __future__ import annotations

import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

import seg
from benchmarks.common import OUT_OF_DOMAIN, gold, process, table
from seg.tools.evaluate import evaluate

JANUARY = "gold/pd1998/199801.pos.txt"


def _train(model: Path, *arguments: object) -> tuple[float, float]:
    argv = ["train", "--quiet", "--output", *map(str, (model, *arguments))]
    return process(f"from seg.cli import main; sys.exit(main({argv}))")[:2]


def parts(data: Path) -> None:
    variants = {
        "default options": [],
        "no dictionary features": ["--no-features"],
        "no bigrams": ["--no-bigrams"],
        "pretrained character vectors": ["--embeddings", str(data / "lexicon/char_vec.txt")],
        "softmax for the CRF": ["--softmax"],
        "two layers": ["--layers", "2"],
        "classic preset": ["--preset", "classic"],
    }

    def rows(model: Path) -> Iterator[list[object]]:
        for name, flags in variants.items():
            _train(model, data / JANUARY, *flags)
            cut = seg.Tokenizer(model=model).lcut
            news, others = (
                evaluate(cut, gold(data, "PKU")),
                evaluate(cut, gold(data, *OUT_OF_DOMAIN)),
            )
            yield [name, news.f1, others.f1, others.crossings]

    with tempfile.TemporaryDirectory() as folder:
        header = ["", "PKU F1", "novels and patent F1", "their crossings"]
        table("Trained from scratch on January", header, rows(Path(folder, "model")))


def from_scratch(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        seconds, peak = _train(model := Path(folder, "model"), data / JANUARY)
        f1 = evaluate(seg.Tokenizer(model=model).lcut, gold(data, "PKU")).f1
    table(
        "January, default options", ["PKU F1", "seconds", "peak MB"], [[f1, seconds, round(peak)]]
    )


def adapting(data: Path) -> None:
    in_order, rows = gold(data, "patent"), []
    shuffled = random.Random(0).sample(in_order, len(in_order))
    for name, sentences in (("the first", in_order), ("drawn at random", shuffled)):
        with tempfile.TemporaryDirectory() as folder:
            corpus, model = Path(folder, "corpus.txt"), Path(folder, "model")
            corpus.write_text("\n".join(map(" ".join, sentences[:600])), "utf-8")
            seconds, _ = _train(model, corpus, "--from", "default")
            tokenizers = seg.dt, seg.Tokenizer(model=model)
            rows.append(
                [name, *(evaluate(t.lcut, sentences[600:]).f1 for t in tokenizers), seconds]
            )
    header = ["the 600", "F1 on the other 400, before", "after", "seconds"]
    table("Adapting to 600 patent sentences", header, rows)


def memory(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        flags = ("--epochs", 1)
        rows = [[n, *_train(Path(folder, "model"), *[data / JANUARY] * n, *flags)] for n in (1, 10)]
    table("One epoch", ["copies of January", "seconds", "peak MB"], rows)


def sentiment(data: Path) -> None:
    reviews = data / "reviews/waimai_10k.csv"
    example = Path(__file__).parent.parent / "examples/sentiment.py"
    code = f"import runpy; sys.argv = ['', {str(reviews)!r}]; runpy.run_path({str(example)!r}, run_name='__main__')"  # noqa: E501
    seconds, _, output = process(code)
    table("The sentiment example", ["result", "seconds"], [[output.splitlines()[-1], seconds]])


def run(data: Path) -> None:
    for benchmark in (from_scratch, adapting, sentiment, memory):
        benchmark(data)
