"""Accuracy of words, user words, tags, confidence and discovery on the test sets."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import jieba
import jieba.posseg
import rjieba

import seg
from benchmarks.common import MORE_SETS, OUT_OF_DOMAIN, TEST_SETS, gold, table
from seg import posseg, search
from seg.formats.corpus import read_corpus
from seg.model.stored import shipped_model
from seg.runtime.learning import find_new_words
from seg.runtime.segmenter import state_of
from seg.support.files import read_lines
from seg.support.han import is_han
from seg.tools.evaluate import Scores, evaluate, spans

Cut = Callable[[str], list[str]]
_ALL_SETS = [*TEST_SETS, *MORE_SETS]


def score_all(data: Path, cut: Cut, names: Iterable[str] = TEST_SETS) -> list[Scores]:
    return [evaluate(cut, gold(data, name)) for name in names]


def _row(scores: list[Scores]) -> list[str]:
    """The mean of the seven test sets, then each set."""
    seven = scores[: len(TEST_SETS)]
    mean = f"{fmean(s.f1 for s in seven):.2f} / {fmean(s.crossings for s in seven):.2f}"
    return [mean, *(f"{s.f1:.2f} / {s.crossings:.1f}" for s in scores)]


def words(data: Path) -> None:
    cutters = {"jieba": jieba.lcut, "rjieba": rjieba.cut, "seg": seg.lcut}
    cutters |= {f"seg `{s}`": seg.Tokenizer(standard=s).lcut for s in ("jieba", "pku", "ud")}
    model = shipped_model()
    standards = {"default": replace(model.standards["default"], threshold=None)}
    cutters["seg, with no first pass"] = seg.Tokenizer(
        model=replace(model, standards=standards)
    ).lcut
    rows = [[name, *_row(score_all(data, cut, _ALL_SETS))] for name, cut in cutters.items()]
    rows.append(["seg, after `learn`", *_row([_after_learning(gold(data, n)) for n in _ALL_SETS])])
    table("F1 / crossings", ["", "mean", *_ALL_SETS], rows)


def _after_learning(sentences: list[list[str]]) -> Scores:
    tokenizer = seg.Tokenizer()
    tokenizer.learn(map("".join, sentences))
    return evaluate(tokenizer.lcut, sentences)


def grain(data: Path) -> None:
    jieba.initialize()
    rows = {name: [f"`{name}`"] for name in ("default", "jieba")}
    for source in ("news", "reviews"):
        text = "\n".join(read_lines(data / "raw" / f"{source}.txt.xz")[-3000:])
        listed = {
            token
            for token in jieba.tokenize(text)
            if len(token[0]) > 1 and jieba.get_FREQ(token[0])
        }
        for name, row in rows.items():
            kept = listed.intersection(seg.Tokenizer(standard=name).tokenize(text))
            row.append(f"{100 * len(kept) / len(listed):.1f}")
    table("jieba's dictionary words kept, %", ["standard", "news", "reviews"], rows.values())


def user_words(data: Path) -> None:
    sentences = gold(data, *OUT_OF_DOMAIN)
    han = {word for words in sentences for word in words if len(word) > 1 and is_han(word)}
    new = sorted(word for word in han if not state_of(seg.dt).lexicon.count(word))
    jieba.initialize()
    rare = [w for w, n in jieba.dt.FREQ.items() if 0 < n <= 3 and len(w) == 2 and is_han(w)]
    rows, is_new = [], set(new).__contains__
    for name, make in (("jieba", jieba.Tokenizer), ("seg", seg.Tokenizer)):
        scores = []
        for added in ([], new, rare):
            tokenizer = make()
            for word in added:
                tokenizer.add_word(word)
            scores.append(evaluate(tokenizer.lcut, sentences, lambda word: not is_new(word)))
        plain, helped, harmed = scores
        rows.append(
            [name, plain.unknown_recall, helped.unknown_recall, plain.crossings, harmed.crossings]
        )
    header = ["", "new words whole, %", f"with those {len(new)} added", "crossings"]
    table("User words", [*header, f"with {len(rare)} rare words added"], rows)


def tags(data: Path) -> None:
    def marked(pairs: list[Any]) -> set[tuple[tuple[int, int], str]]:
        letters = ("w" if tag[0] == "x" else tag[0].lower() for _, tag in pairs)
        return set(zip(spans(word for word, _ in pairs), letters, strict=True))

    rows = []
    for name, cut in (("jieba", jieba.posseg.lcut), ("seg", posseg.lcut)):
        row: list[object] = [name]
        for novel in ("dl", "fr"):
            right = total = 0
            for words, tags in read_corpus(data / f"gold/novels/{novel}-test.pos.txt"):
                wanted = marked(list(zip(words, tags or (), strict=True)))
                found = marked(cut("".join(words)))
                right, total = right + len(wanted & found), total + len(wanted) + len(found)
            row.append(200 * right / total)
        rows.append(row)
    table("Word and first letter of its tag, F1", ["", "novel DL", "novel FR"], rows)


def doubts(data: Path) -> None:
    tokenizer, rows = seg.Tokenizer(standard="pku"), []
    for names in (*([name] for name in OUT_OF_DOMAIN), OUT_OF_DOMAIN):
        sentences, judged = gold(data, *names), []
        for words in sentences:
            found, chances = zip(*tokenizer.cut_with_confidence("".join(words)), strict=True)
            right = set(spans(words))
            judged += [(p, s not in right) for p, s in zip(chances, spans(found), strict=True)]
        wrong = [is_wrong for _, is_wrong in sorted(judged, key=lambda pair: pair[0])]
        proposed = find_new_words(state_of(seg.dt), map("".join, sentences), 1)[:100]
        real = {word for words in sentences for word in words}
        share = 100 * sum(wrong[: len(wrong) // 5]) / sum(wrong)
        rows.append([" + ".join(names), share, sum(word in real for word, _, _ in proposed)])
    header = ["", "wrong words in the least sure fifth, %", "gold words in discover's first 100"]
    table("Confidence and new words", header, rows)


def _called(module: Any, tokenizer: Any, call: str, text: str) -> Iterable[str]:
    if call == "posseg":
        return map(str, module.posseg.POSTokenizer(tokenizer).cut(text))
    if call == "terms" and module is seg:
        return search.terms(text, tokenizer=tokenizer)
    return tokenizer.lcut(text) if call == "cut" else tokenizer.lcut_for_search(text)


def cases(path: Path) -> None:
    """Each line has text, must_have, must_not_have, and perhaps call, add_words and del_words."""
    listed, rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()], []
    for module in (jieba, seg):
        name, make, failed = module.__name__, module.Tokenizer, []
        for case in listed:
            tokenizer = make()
            for entry in case.get("add_words", ()):
                tokenizer.add_word(*entry)
            for word in case.get("del_words", ()):
                tokenizer.del_word(word)
            found = set(_called(module, tokenizer, case.get("call", "cut"), case["text"]))
            jieba.finalseg.Force_Split_Words.clear()  # jieba shares deletions between tokenizers
            if not found.issuperset(case["must_have"]) or found & set(case["must_not_have"]):
                failed.append(case["id"])
        shown = ", ".join(failed) if len(failed) < 40 else "..."
        rows.append([name, f"{len(listed) - len(failed)} of {len(listed)}", shown])
    table("Cases", ["", "passed", "failed"], rows)


def dictionary_modes(data: Path) -> None:
    tokenizer = seg.Tokenizer(Path(jieba.__file__).with_name("dict.txt"))
    text = "\n".join(map("".join, gold(data, *TEST_SETS)))
    runs = "".join(c if "\u4e00" <= c <= "\u9fd5" else " " for c in text).split()
    rows = [
        [str(mode), sum(tokenizer.lcut(run, **mode) != jieba.lcut(run, **mode) for run in runs)]
        for mode in ({"HMM": False}, {"cut_all": True})
    ]
    table("Given jieba's dictionary", ["", f"of {len(runs)} Han runs, cut unlike jieba"], rows)


def run(data: Path) -> None:
    for benchmark in (words, grain, user_words, tags, doubts, dictionary_modes):
        benchmark(data)
