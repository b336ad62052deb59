"""Cut many texts on all cores, in order, with flat memory."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from seg.engine.pipeline import Pipeline
from seg.support.files import as_text
from seg.support.threads import count_workers, in_order

JOB_CHARACTERS = 50_000  # a few milliseconds' work: enough to make handing it over cheap
_TEXT_COST = 4  # in characters, so that empty texts fill a job too


def check_many(texts: object, name: str = "texts") -> None:
    if isinstance(texts, str | bytes | bytearray) or not isinstance(texts, Iterable):
        raise TypeError(f"expected an iterable of {name}, not {type(texts).__name__}")


def cut_texts(
    current: Callable[[], Pipeline], texts: Iterable[Any], workers: int | None
) -> Iterator[list[Any]]:
    """Only the reader's thread takes locks or runs Python for long; the others run kernels."""
    check_many(texts)
    prepared = ((pipeline := current(), pipeline.prepare(job)) for job in in_jobs(texts))
    lists = in_order(lambda job: job[0].lists(job[1]), prepared, count_workers(workers))
    return chain.from_iterable(lists)


def in_jobs(texts: Iterable[Any], characters: int = JOB_CHARACTERS) -> Iterator[list[str]]:
    job: list[str] = []
    size = 0
    try:
        for text in texts:
            job.append(text if type(text) is str else as_text(text))
            size += len(text) + _TEXT_COST
            if size >= characters:
                yield job
                job, size = [], 0
    except Exception:
        if job:
            yield job
        raise
    if job:
        yield job


def runs_of_lines(text: str) -> Iterator[str]:
    """Split a long text into jobs at line ends, which no word crosses."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + JOB_CHARACTERS) + 1 or len(text)
        yield text[start:end]
        start = end
