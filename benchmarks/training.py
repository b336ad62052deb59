"""What training takes, and what each part of the network is worth."""

from __future__ import annotations

import random
import re
import tempfile
from bisect import bisect
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from pathlib import Path

import seg
from benchmarks.common import OUT_OF_DOMAIN, gold, process, table
from seg.tools.doubts import least_sure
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


def _adapted(corpus: list[list[str]], test: list[list[str]]) -> tuple[float, float, float]:
    """Return the F1 before and after, and the seconds that it took."""
    with tempfile.TemporaryDirectory() as folder:
        file, model = Path(folder, "corpus.txt"), Path(folder, "model")
        file.write_text("\n".join(map(" ".join, corpus)), "utf-8")
        seconds, _ = _train(model, file, "--from", "default", "--allow-worse")
        before, after = (evaluate(t.lcut, test).f1 for t in (seg.dt, seg.Tokenizer(model=model)))
    return before, after, seconds


def adapting(data: Path) -> None:
    in_order = gold(data, "patent")
    shuffled = random.Random(0).sample(in_order, len(in_order))

    def sureness(words: list[str]) -> float:
        return min(chance for _, chance in seg.cut_with_confidence("".join(words)))

    unsure = sorted(in_order[:500], key=sureness)[:100]
    rows = [
        ["the first 600", "the last 400", *_adapted(in_order[:600], in_order[600:])],
        ["600 at random", "the other 400", *_adapted(shuffled[:600], shuffled[600:])],
        ["the 100 least sure of the first 500", "the last 500", *_adapted(unsure, in_order[500:])],
    ]
    table("Adapting to patents", ["trained on", "scored on", "F1 before", "after", "seconds"], rows)


def corrected(texts: Iterable[str], sentences: list[list[str]]) -> list[list[str]]:
    """Cut each text as the gold cuts it where it first stands."""
    whole = "\n".join(map("".join, sentences))
    cuts = set(accumulate(len(word) for words in sentences for word in (*words, "\n")))
    return [
        [whole[a:b] for a, b in pairwise([start, *sorted(cuts & {*range(start + 1, end)}), end])]
        for text in texts
        for start, end in [(whole.index(text), whole.index(text) + len(text))]
    ]


def choosing(data: Path) -> None:
    rows = []
    for name in ("patent", "medical", "novel FR"):
        sentences = gold(data, name)
        sentences = random.Random(0).sample(sentences, len(sentences))
        pool, test = sentences[::2], sentences[1::2]
        lines = list(map("".join, pool))
        chosen = list(map("".join, least_sure(seg.dt, lines, 200)))
        size = len("".join(chosen))
        clauses = [clause for line in lines for clause in re.findall("[^，。！？；,!?;]+", line)]
        random.Random(0).shuffle(clauses)
        drawn = clauses[: bisect(list(accumulate(map(len, clauses))), size) + 1]
        scores = (_adapted(corrected(texts, pool), test) for texts in (chosen, drawn))
        rows.append([name, size, *(1000 * (after - before) / size for before, after, _ in scores)])
    header = ["text", "characters", "`--least-sure 200`", "clauses at random"]
    table("F1 gained for each 1,000 characters corrected", header, rows)


def memory(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        flags = ("--epochs", 1)
        runs = {n: _train(Path(folder, "model"), *[data / JANUARY] * n, *flags) for n in (1, 10)}
    rows = [[copies, seconds, round(peak)] for copies, (seconds, peak) in runs.items()]
    table("One epoch", ["copies of January", "seconds", "peak MB"], rows)


def sentiment(data: Path) -> None:
    reviews = data / "reviews/waimai_10k.csv"
    example = Path(__file__).parent.parent / "examples/sentiment.py"
    code = f"import runpy; sys.argv = ['', {str(reviews)!r}]; runpy.run_path({str(example)!r}, run_name='__main__')"  # noqa: E501
    seconds, _, output = process(code)
    table("The sentiment example", ["result", "seconds"], [[output.splitlines()[-1], seconds]])


def run(data: Path) -> None:
    for benchmark in (from_scratch, adapting, choosing, sentiment, memory):
        benchmark(data)
