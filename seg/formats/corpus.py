"""Read segmented text, in the usual formats and in all that the `seg` command writes."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from seg.support.errors import InputError
from seg.support.files import StrPath, read_lines
from seg.support.han import HAN_RANGES, count_han, has_han

_SAMPLE_LINES = 500
_LONG_SENTENCE = 100  # words
_MAX_WORD_LENGTH = 100  # in Han characters; anything longer is text that was never segmented
_UNSEGMENTED_MEAN = 5  # Han characters a word; real corpora have under 2
_CLAUSE_INSIDE = re.compile(f"[{HAN_RANGES}][，。！？；]|[，。！？；][{HAN_RANGES}]")
# What lies between two Han words, or between one and the next after its tag.
_BETWEEN = re.compile(
    f"(?<=[{HAN_RANGES}])(?:([^\\w\\s]{{0,2}}|_| ?)([A-Za-z][A-Za-z0-9]{{0,5}}))?"
    f"([^\\w，。！？；、：“”‘’（）《》…—·]{{1,5}}|_+)(?=[{HAN_RANGES}])"
)
_TAG = r"[A-Za-z][A-Za-z0-9_-]*"
_WORD_ROW = re.compile(rf"(\S+)(?:[ \t]+({_TAG})(?:\t.*)?)?\s*")
# People's Daily wraps compounds as [a/n b/n]nt, and starts a line with an id.
_LINE_ID = re.compile(r"\d{8}-\d\d-\d{3}-\d{3}(/m)?")
_CHARACTER_ROW = re.compile(r"\s*(\S)[\s,/]+([BMIESbmies])(?:[-_]\w+)?\s*")
_RECORD = re.compile(r'\s*\{\s*".*')
_CONLLU_ROW = re.compile(r"\d+([-.]\d+)?\t[^\t]+(\t[^\t]*){8}")


class Sentence(NamedTuple):
    words: list[str]
    tags: list[str] | None = None


class LineError(Exception):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


Rows = Iterator[tuple[int, Sentence]]  # with the number of the line that each ends on


def corpus_files(path: StrPath) -> list[Path]:
    if not Path(path).is_dir():
        return [Path(path)]
    return sorted(f for f in Path(path).iterdir() if f.suffix in (".txt", ".conllu", ".jsonl"))


def read_corpus(
    path: StrPath, *, format: str | None = None, encoding: str = "utf-8", check: bool = True
) -> Iterator[Sentence]:
    """Yield the sentences of a file, or of each .txt, .conllu and .jsonl file in a folder.

    With `check`, text that was plainly never segmented is refused.
    """
    if format not in (None, *FORMATS):
        raise ValueError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
    empty = True
    for file in corpus_files(path):
        lines = read_lines(file, encoding)
        try:
            rows = (row for row in FORMATS[format or _format_of(lines)](lines) if row[1].words)
            for _, sentence in _checked(rows) if check else rows:
                empty = False
                yield sentence
        except LineError as error:
            raise InputError(f"{file}, {error}") from None
    if empty:
        raise InputError(f"{path}, line 1: the corpus is empty")


def _sample(lines: list[str]) -> list[str]:
    filled = [line for line in lines if line.strip() and not line.startswith("# ")]
    return [line[:2000] for line in filled[:: len(filled) // _SAMPLE_LINES + 1]]


def _format_of(lines: list[str]) -> str:
    """Take the format that most lines have, so that a flaw in a few is reported as a flaw."""
    sample = _sample(lines)
    for name, row in (("jsonl", _RECORD), ("conllu", _CONLLU_ROW), ("bmes", _CHARACTER_ROW)):
        if 2 * sum(bool(row.fullmatch(line)) for line in sample) > len(sample):
            return name
    rows = [row for row in map(_WORD_ROW.fullmatch, sample) if row]
    if 10 * len(rows) > 9 * len(sample) and not any(_BETWEEN.search(row[1]) for row in rows):
        is_short = sum(count_han(row[1]) for row in rows) < 3 * len(rows)
        if is_short and (2 * sum(bool(row[2]) for row in rows) > len(rows) or len(rows) > 3):
            return "column"
    return "words" if _marks(sample)[1] is None else "tagged"


def _marks(sample: list[str]) -> tuple[str, str | None]:
    """Return what parts the words, or "" for any white space; and what comes before each tag."""
    found = [match for line in sample for match in _BETWEEN.findall(line)]
    delimiters = Counter(between if between.strip() else "" for _, _, between in found)
    delimiter = max(delimiters, key=delimiters.__getitem__, default="")
    tokens = [token for line in sample for token in _tokens(line, delimiter)]
    marks = Counter(mark for mark, tag, _ in found if tag)
    for mark in [*(mark for mark, _ in marks.most_common(1)), "/", "_"]:
        tagged = re.compile(rf".+{re.escape(mark)}{_TAG}(\]/?[A-Za-z]*)?")
        if 2 * sum(bool(tagged.fullmatch(token)) for token in tokens) > len(tokens):
            return delimiter, mark
    return delimiter, None


def _checked(rows: Rows) -> Rows:
    characters = words = first = 0
    advice = "put spaces between the words"
    for line, sentence in rows:
        if len(sentence.words) == 1 and _CLAUSE_INSIDE.search(sentence.words[0]):
            raise LineError(line, f"{sentence.words[0][:20]!r} is not segmented; {advice}")
        if len(longest := max(sentence.words, key=len)) > _MAX_WORD_LENGTH:
            if count_han(longest) > _MAX_WORD_LENGTH:
                raise LineError(line, f"{longest[:20]!r}... is not segmented; {advice}")
        if words < 10_000:
            first = first or line
            characters += count_han("".join(sentence.words))
            words += sum(map(has_han, sentence.words))
        yield line, sentence
    if characters > _UNSEGMENTED_MEAN * words:
        mean = f"{characters / words:.0f} characters"
        raise LineError(first, f"the text is not segmented (words average {mean}); {advice}")


def _tokens(line: str, delimiter: str) -> list[str]:
    line = line.replace("\ufeff", "")  # files joined end to end keep their marks
    if delimiter:
        # The delimiter may be a word too: a / b is written as a|/|b, and a|b as a|||b.
        mark = re.escape(delimiter)
        return [token for token in re.findall(rf"(.+?)(?:{mark}|$)", line) if token.strip()]
    tokens = line.split()
    return tokens[1:] if tokens and _LINE_ID.fullmatch(tokens[0]) else tokens


def _read_words(lines: list[str]) -> Rows:
    delimiter, _ = _marks(_sample(lines))
    for number, line in enumerate(lines, 1):
        tokens = _tokens(line, delimiter)
        yield number, Sentence(" ".join(tokens).split() if delimiter else tokens)


def _read_tagged(lines: list[str]) -> Rows:
    delimiter, mark = _marks(_sample(lines))
    mark = "/" if mark is None else mark
    tagged = re.compile(rf"(.*?){re.escape(mark)}({_TAG})(\]/?[A-Za-z]*)?")
    for number, line in enumerate(lines, 1):
        words: list[str] = []
        tags: list[str] = []
        for token in _tokens(line, delimiter):
            word, _, tag = token.rpartition(mark or " ")
            match = None
            if not (word and tag.isalpha() and tag.isascii()) or word[-1] == "]":
                if match := tagged.fullmatch(token):
                    word, tag = match.group(1, 2)
                elif has_han(token):
                    raise LineError(number, f"{token!r} is not word{mark}tag, as the others are")
                else:  # the first part of a word with a space in it
                    word, tag = token, "x"
            for part in word.split():  # a space is written with a tag too
                words.append(part)
                tags.append(tag)
            if match and match[3]:  # a compound ends here; until now its [ might have been text
                opened = [i for i, w in enumerate(words) if w[0] == "[" and len(w) > 1]
                if opened:
                    words[opened[-1]] = words[opened[-1]][1:]
        yield number, Sentence(words, tags)


def _read_column(lines: list[str]) -> Rows:
    """A word on each line. A blank line ends a sentence, and so does a full stop."""
    words: list[str] = []
    tags: list[str] = []
    for number, line in enumerate([*lines, ""], 1):
        if line.strip():
            if not (row := _WORD_ROW.fullmatch(line.strip())):
                raise LineError(number, f"{line[:20]!r} is not one word and perhaps its tag")
            words.append(row[1])
            tags += filter(None, [row[2]])
        if not line.strip() or (len(words) > _LONG_SENTENCE and words[-1] in "。！？"):
            yield number, Sentence(words, tags if len(tags) == len(words) else None)
            words, tags = [], []


def _read_records(lines: list[str]) -> Rows:
    """What `seg --jsonl` writes."""
    for number, line in enumerate(lines, 1):
        try:
            record = json.loads(line) if line.strip() else {"tokens": []}
            tokens = [{"word": t} if isinstance(t, str) else t for t in record["tokens"]]
            pairs = [(part, t.get("tag")) for t in tokens for part in t["word"].split()]
            text = "".join(record.get("text", "").split())
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise LineError(number, f"not a JSON object with tokens ({error!r})") from None
        words, tags = [word for word, _ in pairs], [tag or "" for _, tag in pairs]
        if text and text != "".join(words):
            raise LineError(number, "its tokens do not join to its text")
        yield number, Sentence(words, tags if all(tags) else None)


def _read_bmes(lines: list[str]) -> Rows:
    words: list[str] = []
    open_word = False
    for number, line in enumerate([*lines, ""], 1):
        if not line.strip():
            if open_word:
                raise LineError(number - 1, f"the word {words[-1]!r} has no E to end it")
            yield number - 1, Sentence(words)
            words = []
            continue
        if not (row := _CHARACTER_ROW.fullmatch(line)):
            raise LineError(number, f"{line[:20]!r} is not one character and a B, M, E or S tag")
        character, tag = row[1], row[2].upper()
        if open_word != (tag in "MIE"):
            state = "inside" if open_word else "outside"
            raise LineError(number, f"the tag {tag} cannot come {state} a word")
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
                raise LineError(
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
    "column": _read_column,
    "jsonl": _read_records,
}
