"""Speed of every call beside jieba and rjieba, worst ratio first, and the time of each stage."""

from __future__ import annotations

import os
import random
import re
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import accumulate, pairwise, takewhile
from pathlib import Path
from typing import Any

import jieba
import jieba.analyse
import jieba.posseg
import pyarrow as pa
import rjieba

import seg
from benchmarks.common import best_of, process, table
from seg import analyse, arrow, posseg
from seg.engine.pipeline import Pipeline
from seg.runtime.segmenter import state_of
from seg.runtime.views import WORDS
from seg.support.files import read_lines
from seg.workspace.piece import Piece, Text
from seg.workspace.stage import stage

CHARACTERS = 150_000  # of each kind of text
USER_WORDS = 150_000
Call = Callable[[str], Any]


def _take(lines: Iterable[str], characters: int) -> list[str]:
    lines = list(lines)
    return lines[: len(list(takewhile(characters.__ge__, accumulate(map(len, lines)))))]


def samples(data: Path, characters: int = CHARACTERS) -> dict[str, dict[str, list[str]]]:
    """Text from the end of each file. Tuning used only the start of the news."""
    files = {name: name for name in ("news", "reviews", "traditional")} | {
        "Latin-heavy": "technical"
    }
    kinds = {}
    for kind, name in files.items():
        lines = read_lines(data / "raw" / f"{name}.txt.xz")[::-1]
        if kind == "Latin-heavy":
            lines = [line for line in lines if 4 * sum(map(str.isascii, line)) > len(line)]
        paragraphs = _take((line for line in lines if len(line) >= 40), characters)
        clauses = (c for line in paragraphs for c in re.findall("[^，。！？；]+.?", line))
        kinds[kind] = {"paragraphs": paragraphs, "clauses": [c for c in clauses if len(c) <= 30]}
    return kinds


def _calls(module: Any, tagger: Any, keywords: Any) -> dict[str, Call]:
    return {
        "lcut": module.lcut,
        "cut": lambda text: list(module.cut(text)),
        "search": module.lcut_for_search,
        "full": lambda text: module.lcut(text, cut_all=True),
        "dictionary-only": lambda text: module.lcut(text, HMM=False),
        "tokenize": lambda text: list(module.tokenize(text)),
        "posseg": tagger.lcut,
        "extract_tags": keywords.extract_tags,
        "textrank": keywords.textrank,
    }


_RJIEBA: dict[str, Call] = {
    "lcut": rjieba.cut,
    "cut": rjieba.cut,
    "search": rjieba.cut_for_search,
    "full": rjieba.cut_all,
    "dictionary-only": lambda text: rjieba.cut(text, False),
    "tokenize": rjieba.tokenize,
    "posseg": rjieba.tag,
}


def _loop(call: Call, texts: list[str]) -> Callable[[], Any]:
    call(texts[0])  # loading is timed elsewhere
    return lambda: deque(map(call, texts), maxlen=0)


def calls(data: Path) -> None:
    ours, theirs = _calls(seg, posseg, analyse), _calls(jieba, jieba.posseg, jieba.analyse)
    ours["cut_with_confidence"] = lambda text: list(seg.cut_with_confidence(text))
    kinds, rows = samples(data), []
    for name, call in ours.items():
        peers = [theirs.get(name, jieba.lcut), *filter(None, [_RJIEBA.get(name)])]
        for size in ("paragraphs", "clauses"):
            ratios, against_rust, nanoseconds = [], [], []
            for kind, sizes in kinds.items():
                texts = sizes[size]
                if name in ("posseg", "textrank"):  # jieba takes 0.5 ms a traditional character
                    texts = _take(texts, 2000 if kind == "traditional" else 40_000)
                own, python, *rust = best_of(3, *(_loop(c, texts) for c in (call, *peers)))
                ratios.append(python / own)
                against_rust += [time / own for time in rust]
                nanoseconds.append(1e9 * own / sum(map(len, texts)))
            versus = f"{min(against_rust):.2f} to {max(against_rust):.2f}" if against_rust else "-"
            rows.append(
                (
                    min(ratios),
                    [name, size, *(f"{r:.1f}" for r in ratios), versus, round(nanoseconds[0])],
                )
            )
    header = ["call", "on", *kinds, "rjieba = 1", "ns a character, news"]
    table("One core, jieba = 1", header, (row for _, row in sorted(rows)))


def bulk(data: Path) -> None:
    rows = []
    for kind, sizes in samples(data, 2_000_000).items():
        for size, sample in sizes.items():
            texts = sample * round(2_000_000 / sum(map(len, sample)))  # some kinds have less
            column = pa.array(texts)
            batch, loop, own_column, rust_column = best_of(
                5,
                lambda: deque(seg.cut_batch(texts), maxlen=0),  # noqa: B023
                _loop(rjieba.cut, texts),
                partial(arrow.cut, column),
                lambda: pa.array([rjieba.cut(text) for text in column.to_pylist()]),  # noqa: B023
            )
            rows.append((loop / batch, [kind, size, loop / batch, rust_column / own_column]))
    header = ["text", "as", "`cut_batch`", "`seg.arrow`"]
    table(f"{os.cpu_count()} cores, rjieba = 1", header, (row for _, row in sorted(rows)))


def _variants(data: Path) -> Iterator[tuple[str, float, str]]:
    texts = [text for sizes in samples(data).values() for text in sizes["paragraphs"]]
    loaded, rng = seg.Tokenizer(), random.Random(0)
    for path in (data / "user-dicts").glob("*.txt"):
        loaded.load_userdict(path)
    entries, spare = state_of(loaded).user.entries, list(state_of(seg.dt).lexicon.entries())
    while len(entries) < USER_WORDS:  # the lists have a little fewer
        loaded.add_word(rng.choice(spare))
    plain, with_words = best_of(7, _loop(seg.lcut, texts), _loop(loaded.lcut, texts))
    yield f"with {len(entries):,} user words", plain / with_words, "seg without"

    with tempfile.TemporaryDirectory() as folder:
        sample = Path(folder, "sample.txt")
        sample.write_text("\n".join(texts), "utf-8")
        code = (
            "import jieba, seg; from benchmarks.speed import _loop, best_of\n"
            f"texts = open({str(sample)!r}, encoding='utf-8').read().split('\\n')\n"
            "own, other = best_of(3, _loop(seg.lcut, texts), _loop(jieba.lcut, texts))\n"
            "print(other / own)"
        )
        for name, cpu, features in (
            ("AVX2", "haswell", "+avx,+avx2,+fma,+bmi,+bmi2,+ssse3"),
            ("SSE2", "generic", ""),
        ):
            environment = os.environ | {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": features}
            yield f"with {name} only", float(process(code, env=environment)[2]), "jieba"


def variants(data: Path) -> None:
    table("`lcut` on paragraphs of all four kinds", ["", "speed", "against"], _variants(data))


@stage(reads="steps.count", writes="kept")
def _keep_all(piece: Piece) -> None:
    piece.kept = piece.steps.count


def stages(data: Path) -> None:
    """Time ever longer beginnings of the pipeline; each stage gets the time that it adds."""
    texts = _take(read_lines(data / "raw" / "news.txt.xz"), 1_000_000)
    whole = state_of(seg.Tokenizer()).plans[WORDS[True]]
    jobs = [whole.prepare(texts[start : start + 100]) for start in range(0, len(texts), 100)]

    def offsets(pipeline: Pipeline) -> None:
        for job in jobs:
            deque(pipeline.find(Text(codes=job.codes, ends=job.ends, spans=job.spans)), maxlen=0)

    counts = range(1, len(whole.stages) + 1)
    starts = [[*whole.stages[:n], *[_keep_all.on()] * (n < counts[-2])] for n in counts]
    works = [partial(offsets, Pipeline(stages)) for stages in starts]
    times = best_of(9, *works, lambda: deque(seg.cut_batch(texts, 1), maxlen=0))
    each = [1e9 * time / sum(map(len, texts)) for time in times]
    added = [f"{after - before:.1f}" for before, after in pairwise([0, *each])]
    names = [f"`{bound.stage.name.rpartition('.')[2]}`" for bound in whole.stages]
    rows = zip([*names, "strings", "all"], [*added, f"{each[-1]:.1f}"], strict=True)
    table("Nanoseconds a character, news", ["stage", "ns"], rows)


def run(data: Path) -> None:
    for benchmark in (calls, bulk, variants, stages):
        benchmark(data)
