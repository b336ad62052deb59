"""Cut many texts on all cores, in order, with flat memory. Kernels release the GIL."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

from seg.engine.pipeline import Pipeline
from seg.files import as_text

Job = TypeVar("Job")
Result = TypeVar("Result")

JOB_CHARACTERS = 50_000  # a few milliseconds' work: enough to make handing it over cheap
_TEXT_COST = 4  # in characters, so that empty texts fill a job too


def count_workers(workers: int | None) -> int:
    if workers is None:
        usable = getattr(os, "sched_getaffinity", None)
        return len(usable(0)) if usable else os.cpu_count() or 1
    if workers < 1:
        raise ValueError(f"workers must be at least 1, not {workers}")
    return workers


def in_order(work: Callable[[Job], Result], jobs: Iterable[Job], workers: int) -> Iterator[Result]:
    """`map` on threads, reading only a few jobs ahead."""
    failures: list[Exception] = []

    def until_failure() -> Iterator[Job]:  # the jobs before a failure still get their results
        try:
            yield from jobs
        except Exception as error:
            failures.append(error)

    waiting = until_failure()
    first = list(islice(waiting, min(workers, 2)))
    if len(first) < 2:
        yield from map(work, chain(first, waiting))
    else:
        from concurrent.futures import Future, ThreadPoolExecutor

        running: deque[Future[Result]] = deque()
        with ThreadPoolExecutor(workers, "seg") as pool:
            for job in chain(first, waiting):
                running.append(pool.submit(work, job))
                if len(running) > 2 * workers:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
    if failures:
        raise failures[0]


def cut_texts(
    pipeline: Callable[[], Pipeline], texts: Iterable[Any], workers: int | None
) -> Iterator[list[str]]:
    if isinstance(texts, str | bytes | bytearray) or not isinstance(texts, Iterable):
        raise TypeError(f"expected an iterable of texts, not {type(texts).__name__}")
    jobs = in_order(lambda job: pipeline().word_lists(job), _jobs(texts), count_workers(workers))
    return chain.from_iterable(jobs)


def _jobs(texts: Iterable[Any]) -> Iterator[list[str]]:
    job: list[str] = []
    size = 0
    try:
        for text in texts:
            job.append(text if type(text) is str else as_text(text))
            size += len(text) + _TEXT_COST
            if size >= JOB_CHARACTERS:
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
