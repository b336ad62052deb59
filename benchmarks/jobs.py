"""How well the jobs that words are for get done: finding entities, and ranking documents."""

from __future__ import annotations

import json
import math
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib.util import find_spec
from itertools import chain, pairwise
from pathlib import Path
from statistics import fmean
from typing import Any

import bm25s
import jieba
import jieba.posseg

import seg
from benchmarks.accuracy import Cut
from benchmarks.common import best_of, load_lac, table
from seg import posseg, search
from seg.formats.entities import read_entities
from seg.support.files import read_lines
from seg.tools.evaluate import Scores, evaluate_entities, spans

ENTITY_SETS = ("msra", "cluener", "weibo", "resume", "uner_gsdsimp")
_TYPES = {"nr": "PER", "ns": "LOC", "nt": "ORG", "PE": "PER", "LO": "LOC", "OR": "ORG"}
Found = tuple[str, str, int, int]


def _by_tags(tag: Callable[[str], Iterable[Any]], text: str) -> Iterator[Found]:
    pairs = [tuple(pair) for pair in tag(text)]
    for (word, flag), span in zip(pairs, spans(word for word, _ in pairs), strict=True):
        if flag[:2] in _TYPES:
            yield word, _TYPES[flag[:2]], *span


def entities(data: Path) -> None:
    taggers = {"jieba's tags": jieba.posseg.cut, "seg's tags": posseg.cut}
    if find_spec("LAC"):
        lac = load_lac()
        taggers["LAC"] = lambda text: zip(*lac.run(text), strict=True)
    finders: dict[str, Callable[[str], Iterable[Found]]] = {
        name: partial(_by_tags, tag) for name, tag in taggers.items()
    }
    sets = [list(read_entities(data / "entities" / name / "test.jsonl")) for name in ENTITY_SETS]
    paragraphs, rows = [row.text for row in sets[0] if len(row.text) >= 40][:1000], []
    for name, find in (finders | {"`seg.entities`": seg.entities}).items():
        scores = [sum(evaluate_entities(find, each).values(), Scores()).f1 for each in sets]
        works = (partial(_read_all, call, paragraphs) for call in (jieba.lcut, find))
        plain, own = best_of(3, *works)
        rows.append([name, fmean(scores), *scores, plain / own])
    table("Entities, F1", ["", "mean", *ENTITY_SETS, "speed, `jieba.lcut` = 1"], rows)


def _read_all(call: Callable[[str], Iterable[Any]], texts: list[str]) -> None:
    deque(chain.from_iterable(map(call, texts)), maxlen=0)


def _ndcg(folder: Path, terms: Cut) -> float:
    corpus, queries, judgements = (
        list(map(json.loads, read_lines(folder / f"{name}.jsonl")))
        for name in ("corpus", "queries", "qrels")
    )
    gains: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for row in judgements:
        gains[row["query-id"]][row["corpus-id"]] = row["score"]
    index = bm25s.BM25(k1=1.2, b=0.75)
    index.index([terms(row["text"]) for row in corpus], show_progress=False)

    def discounted(ranked: Iterable[int]) -> float:
        return sum(gain / math.log2(rank) for rank, gain in zip(range(2, 12), ranked, strict=False))

    def one(query: dict[str, str]) -> float:
        if not (known := [term for term in terms(query["text"]) if term in index.vocab_dict]):
            return 0
        found, own = index.retrieve([known], k=10, show_progress=False)[0][0], gains[query["_id"]]
        best = discounted(sorted(own.values(), reverse=True))
        return discounted(own.get(corpus[place]["_id"], 0) for place in found) / best

    return 100 * fmean(map(one, queries))


def _plain(cut: Cut) -> Cut:
    return lambda text: [word.lower() for word in cut(text) if any(map(str.isalnum, word))]


def _characters_and_pairs(text: str) -> list[str]:
    units = re.findall("[0-9]+|[a-z]+|.", text.lower())
    pairs = (a + b for a, b in pairwise(units) if (a + b).isalpha() and min(a, b) > "z")
    return [*filter(str.isalnum, units), *pairs]


def retrieval(data: Path) -> None:
    ways: dict[str, Cut] = {
        "jieba's search mode": _plain(jieba.lcut_for_search),
        "seg's search mode": _plain(seg.lcut_for_search),
        "`terms(compact=True)`": partial(search.terms, compact=True),
        "characters and pairs, with no segmenter": _characters_and_pairs,
        "`terms`": search.terms,
    }
    folders = [data / "retrieval" / name for name in ("cmrc2018", "qbqtc")]
    text = " ".join(json.loads(row)["text"] for row in read_lines(folders[0] / "corpus.jsonl"))
    rows = (
        [name, *(_ndcg(folder, terms) for folder in folders), len(terms(text)) / len(text)]
        for name, terms in ways.items()
    )
    table("BM25, nDCG@10", ["", *(f.name for f in folders), "terms a character"], rows)


def run(data: Path) -> None:
    entities(data)
    retrieval(data)
