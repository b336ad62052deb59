"""Read segmented text: words, word/tag, one character and BMES tag a line, or CoNLL-U."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from seg.files import InputError, StrPath, read_lines

_SAMPLE_LINES = 200
_MAX_WORD_LENGTH = 100  # in Han characters; anything longer is text that was never segmented
_UNSEGMENTED_MEAN = 5  # Han characters a word; real corpora have under 2
_HAN = re.compile("[\u3400-\u9fff\U00020000-\U0003ffff]")
_CLAUSE_INSIDE = re.compile("[\u3400-\u9fff][，。！？；]|[，。！？；][\u3400-\u9fff]")
# People's Daily wraps compounds as [a/n b/n]nt, and starts a line with an id.
_TAGGED = re.compile(r"(.+?)/([A-Za-z][A-Za-z0-9_-]*)(\]/?[A-Za-z]*)?")
_LINE_ID = re.compile(r"\d{8}-\d\d-\d{3}-\d{3}(/m)?")
_CHARACTER_ROW = re.compile(r"\s*(\S)[\s,/]+([BMIESbmies])(?:[-_]\w+)?\s*")
_CONLLU_ROW = re.compile(r"\d+([-.]\d+)?\t[^\t]+(\t[^\t]*){8}")


class Sentence(NamedTuple):
    words: list[str]
    tags: list[str] | None = None


class _LineError(Exception):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


Rows = Iterator[tuple[int, Sentence]]  # with the number of the line that each ends on


def read_corpus(
    path: StrPath, *, format: str | None = None, encoding: str = "utf-8", check: bool = True
) -> Iterator[Sentence]:
    """Yield the sentences of a file, or of each .txt and .conllu file in a folder.

    With `check`, text that was plainly never segmented is refused.
    """
    if format not in (None, *FORMATS):
        raise ValueError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
    files = [Path(path)]
    if files[0].is_dir():
        files = sorted(f for f in files[0].iterdir() if f.suffix in (".txt", ".conllu"))
    empty = True
    for file in files:
        lines = read_lines(file, encoding)
        try:
            rows = (row for row in FORMATS[format or _format_of(lines)](lines) if row[1].words)
            for _, sentence in _checked(rows) if check else rows:
                empty = False
                yield sentence
        except _LineError as error:
            raise InputError(f"{file}, {error}") from None
    if empty:
        raise InputError(f"{path}, line 1: the corpus is empty")


def _format_of(lines: list[str]) -> str:
    """Take the format that most lines have, so that a flaw in a few is reported as a flaw."""
    filled = (line for line in lines if line.strip() and not line.startswith("# "))
    sample = list(islice(filled, _SAMPLE_LINES))
    for name, row in (("conllu", _CONLLU_ROW), ("bmes", _CHARACTER_ROW)):
        if 2 * sum(bool(row.fullmatch(line)) for line in sample) > len(sample):
            return name
    tokens = [token for line in sample for token in line.split()]
    return (
        "tagged" if 2 * sum(bool(_TAGGED.fullmatch(t)) for t in tokens) > len(tokens) else "words"
    )


def _checked(rows: Rows) -> Rows:
    characters = words = first = 0
    advice = "put spaces between the words"
    for line, sentence in rows:
        text = " ".join(sentence.words)
        if len(sentence.words) > 6 and set(sentence.words[1::2]) == {"/"} and _HAN.search(text):
            raise _LineError(line, "words are separated by ' / '; use spaces alone (seg -d)")
        if len(sentence.words) == 1 and _CLAUSE_INSIDE.search(text):
            raise _LineError(line, f"{text[:20]!r} is not segmented; {advice}")
        if len(longest := max(sentence.words, key=len)) > _MAX_WORD_LENGTH:
            if len(_HAN.findall(longest)) > _MAX_WORD_LENGTH:
                raise _LineError(line, f"{longest[:20]!r}... is not segmented; {advice}")
        if words < 10_000:
            first = first or line
            characters += len(_HAN.findall(text))
            words += len(sentence.words)
        yield line, sentence
    if characters > _UNSEGMENTED_MEAN * words:
        mean = f"{characters / words:.0f} characters"
        raise _LineError(first, f"the text is not segmented (words average {mean}); {advice}")


def _tokens(line: str) -> list[str]:
    tokens = line.replace("\ufeff", "").split()  # files joined end to end keep their marks
    return tokens[1:] if tokens and _LINE_ID.fullmatch(tokens[0]) else tokens


def _read_words(lines: list[str]) -> Rows:
    for number, line in enumerate(lines, 1):
        yield number, Sentence(_tokens(line))


def _read_tagged(lines: list[str]) -> Rows:
    for number, line in enumerate(lines, 1):
        words: list[str] = []
        tags = []
        for token in _tokens(line):
            word, _, tag = token.rpartition("/")
            match = None
            if not (word and tag.isalpha() and tag.isascii()) or word[-1] == "]":
                if not (match := _TAGGED.fullmatch(token)):
                    raise _LineError(number, f"{token!r} is not word/tag, as the other words are")
                word, tag = match.group(1, 2)
            words.append(word)
            tags.append(tag)
            if match and match[3]:  # a compound ends here; until now its [ might have been text
                opened = [i for i, w in enumerate(words) if w[0] == "[" and len(w) > 1]
                if opened:
                    words[opened[-1]] = words[opened[-1]][1:]
        yield number, Sentence(words, tags)


def _read_bmes(lines: list[str]) -> Rows:
    words: list[str] = []
    open_word = False
    for number, line in enumerate([*lines, ""], 1):
        if not line.strip():
            if open_word:
                raise _LineError(number - 1, f"the word {words[-1]!r} has no E to end it")
            yield number - 1, Sentence(words)
            words = []
            continue
        if not (row := _CHARACTER_ROW.fullmatch(line)):
            raise _LineError(number, f"{line[:20]!r} is not one character and a B, M, E or S tag")
        character, tag = row[1], row[2].upper()
        if open_word != (tag in "MIE"):
            state = "inside" if open_word else "outside"
            raise _LineError(number, f"the tag {tag} cannot come {state} a word")
        words.append(words.pop() + character if open_word else character)
        open_word = tag in "BMI"


def _read_conllu(lines: list[str]) -> Rows:
    words: list[str] = []
    tags: list[str] = []
    for number, line in enumerate([*lines, ""], 1):
        if not line.strip():
            yield number - 1, Sentence(words, tags)
            words, tags = [], []
        elif not line.startswith("#"):
            if not (row := _CONLLU_ROW.fullmatch(line.rstrip())):
                raise _LineError(
                    number, "a CoNLL-U row needs an id and nine more tab-separated fields"
                )
            if not row[1]:  # ranges and empty nodes are not words
                _, form, _, tag, *_ = line.split("\t")
                words += form.split()
                tags += [tag] * len(form.split())


FORMATS: dict[str, Callable[[list[str]], Rows]] = {
    "words": _read_words,
    "tagged": _read_tagged,
    "bmes": _read_bmes,
    "conllu": _read_conllu,
}
