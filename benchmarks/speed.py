"""Speed of every call beside jieba and rjieba, worst ratio first, and the time of each stage."""

from __future__ import annotations

import os
import random
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import accumulate, chain, takewhile
from pathlib import Path
from typing import Any

import jieba
import jieba.analyse
import jieba.posseg
import numpy as np
import pyarrow as pa
import rjieba

import seg
from benchmarks.common import best_of, gold, process, table
from seg import analyse, arrow, posseg, search
from seg.engine.pipeline import Pipeline
from seg.native.emitter import Emitter
from seg.native.kernel import primitive
from seg.native.struct import Int64s, Struct
from seg.native.target import kinds as cpu_kinds
from seg.runtime.segmenter import state_of
from seg.runtime.views import WORDS
from seg.support.files import read_lines
from seg.workspace.piece import Piece
from seg.workspace.stage import stage

CHARACTERS = 150_000  # of each kind of text
USER_WORDS = 150_000
KINDS = ("news", "reviews", "traditional", "Latin-heavy")
DOMAINS = (
    "social",
    "finance",
    "medical",
    "shopping",
    "science",
    "classical",
    "cantonese",
    "novels",
)
Call = Callable[[str], Any]


def _take(lines: Iterable[str], characters: int) -> list[str]:
    lines = list(lines)
    return lines[: len(list(takewhile(characters.__ge__, accumulate(map(len, lines)))))]


def _paragraphs(data: Path, kind: str, characters: int) -> list[str]:
    """Text from the end of each file. Tuning used only the starts of the news and the reviews."""
    if kind == "novels":
        lines = ["".join(words) for words in gold(data, "novel DL", "novel FR")]
    elif kind == "Latin-heavy":
        lines = read_lines(data / "raw" / "technical.txt.xz")
        lines = [line for line in lines if 4 * sum(map(str.isascii, line)) > len(line)]
    else:
        lines = read_lines(data / "raw" / f"{kind}.txt.xz")
    return _take((line for line in lines[::-1] if len(line) >= 40), characters)


def samples(data: Path, characters: int = CHARACTERS) -> dict[str, dict[str, list[str]]]:
    kinds = {}
    for kind in KINDS:
        paragraphs = _paragraphs(data, kind, characters)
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


def domains(data: Path) -> None:
    grain, rows = seg.Tokenizer(standard="jieba").lcut, []
    for kind in (*KINDS, *DOMAINS):
        texts = _paragraphs(data, kind, CHARACTERS)
        timed: list[Call] = [seg.lcut, rjieba.cut, jieba.lcut, jieba.lcut_for_search]
        works = [_loop(call, texts) for call in (*timed, grain, search.terms, seg.entities)]
        own, rust, plain, searching, joined, terms, names, learning = best_of(
            5, *works, lambda: seg.Tokenizer().learn(texts)  # noqa: B023
        )  # fmt: skip
        pipeline = state_of(seg.dt).plans[WORDS[True]]
        read = sum(piece.cutting.rows for piece in pipeline.pieces(pipeline.prepare(texts)))
        share = round(100 * read / sum(map(len, texts)))
        ratios = rust / own, own / joined, searching / terms, plain / names, learning / own
        rows.append([kind, share, *ratios])
    header = [
        "text", "the network reads, %", "`lcut`, rjieba = 1", "`jieba` standard, `default` = 1",
        "`terms`, jieba's search mode = 1", "`entities`, `jieba.lcut` = 1",
        "time of `learn`, `lcut` = 1",
    ]  # fmt: skip
    table("Paragraphs, one core", header, rows)


def against_rust(call: Call, data: Path) -> list[float]:
    kinds = (sizes["paragraphs"] for sizes in samples(data).values())
    times = (best_of(7, _loop(call, texts), _loop(rjieba.cut, texts)) for texts in kinds)
    return [rust / own for own, rust in times]


def _variants(data: Path) -> Iterator[list[object]]:
    loaded, rng = seg.Tokenizer(), random.Random(0)
    for path in (data / "user-dicts").glob("*.txt"):
        loaded.load_userdict(path)
    entries, spare = state_of(loaded).user.entries, list(state_of(seg.dt).lexicon.entries())
    while len(entries) < USER_WORDS:  # the lists have a little fewer
        loaded.add_word(rng.choice(spare))
    yield [f"with {len(entries):,} user words", *against_rust(loaded.lcut, data)]

    code = "import pathlib, seg; from benchmarks.speed import against_rust\n"
    code += f"print(*against_rust(seg.lcut, pathlib.Path({str(data)!r})))"
    for name, kind in (("AVX2", "avx2"), ("SSE2", "generic")):
        environment = os.environ | {"NUMBA_CPU_FEATURES": cpu_kinds()[kind].features}
        yield [f"with {name} only", *map(float, process(code, env=environment)[2].split())]


def variants(data: Path) -> None:
    table("`lcut` on paragraphs, rjieba with no user words = 1", ["", *KINDS], _variants(data))


class _Clock(Struct):
    cycles: Int64s  # the last reading, then each stage's sum
    place: int


@primitive
def _now(emit: Emitter) -> Any:
    return emit.call("llvm.readcyclecounter", emit.word)


@stage()
def _tick(piece: Piece, clock: _Clock) -> None:
    now = _now()
    clock.cycles[clock.place] += now - clock.cycles[0]
    clock.cycles[0] = now


def stages(data: Path) -> None:
    """Read the processor's clock between the stages, and share the call's time out by it."""
    texts, whole = _paragraphs(data, "news", CHARACTERS), state_of(seg.dt).plans[WORDS[True]]
    cycles = np.zeros(2 + len(whole.stages), np.int64)
    ticks = [_tick.on(_Clock(cycles=cycles, place=place)) for place in range(1, len(cycles))]
    timed = Pipeline([ticks[0], *chain.from_iterable(zip(whole.stages, ticks[1:], strict=True))])
    timed.results(texts[0])
    rounds = []
    for _ in range(15):
        cycles[1:] = 0
        deque(map(timed.results, texts), maxlen=0)
        rounds.append(cycles[1:].copy())
    shares = np.min(rounds, axis=0)
    total = 1e9 * best_of(15, _loop(seg.lcut, texts))[0] / sum(map(len, texts))
    names = [f"`{bound.stage.name.rpartition('.')[2]}`" for bound in whole.stages]
    each = (f"{total * share / shares.sum():.1f}" for share in shares)
    rows = [*zip(["strings and the call", *names], each, strict=True), ("all", f"{total:.1f}")]
    table("Nanoseconds a character, news", ["stage", "ns"], rows)


def run(data: Path) -> None:
    for benchmark in (calls, variants, domains, bulk, stages):
        benchmark(data)
