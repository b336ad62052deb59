"""Sentences that the shipped model must get right. They are model-written, and never trained on."""

from pathlib import Path

import pytest

from seg.posseg import POSTokenizer

LINES = Path(__file__).with_name("quality.tsv").read_text("utf-8").splitlines()[2:]
STILL_WRONG = pytest.mark.xfail(raises=AssertionError, strict=True)
CASES = [pytest.param(line, marks=[STILL_WRONG] * line.startswith("?")) for line in LINES]


@pytest.mark.parametrize("line", CASES, ids=lambda line: line.split("\t")[0])
def test_sentence(tokenizer, line):
    _, call, text, wanted, *changes = line.split("\t")
    for change in changes[0].split("|") if changes else ():
        word, _, detail = change[1:].partition("/")
        count = 0 if change[0] == "-" else int(detail) if detail.isdecimal() else None
        tokenizer.add_word(word, count, detail if detail.isalpha() else None)
    if call == "search":
        assert set(wanted.split("|")) <= set(tokenizer.lcut_for_search(text))
    else:
        found = POSTokenizer(tokenizer).lcut(text) if call == "tags" else tokenizer.lcut(text)
        assert f"|{wanted}|" in f"|{'|'.join(map(str, found))}|"
