"""Do jobs on several threads, in order. Kernels release the GIL.

A thread lives only while jobs are waiting, and nothing ever joins one. So an iterator may be
dropped half read, outlive the main thread, or be read on in a forked child.
"""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Generic, TypeVar

Input = TypeVar("Input")
Result = TypeVar("Result")


def count_workers(workers: int | None) -> int:
    if workers is None:
        usable = getattr(os, "sched_getaffinity", None)
        return len(usable(0)) if usable else os.cpu_count() or 1
    if workers < 1:
        raise ValueError(f"workers must be at least 1, not {workers}")
    return workers


class _Job(Generic[Result]):
    def __init__(self, work: Callable[[], Result]) -> None:
        self._work, self._process = work, os.getpid()
        self._result: list[Result] = []
        self._running = threading.Lock()

    def attempt(self) -> None:
        # After a failure the reader does the job again, and meets the error itself.
        with self._running, suppress(Exception):
            self._result = self._result or [self._work()]

    def result(self) -> Result:
        if self._process != os.getpid():  # the thread that had it did not survive the fork
            self._running = threading.Lock()
        with self._running:
            self._result = self._result or [self._work()]
            return self._result[0]


def _drain(waiting: deque[_Job[Result]]) -> None:
    with suppress(IndexError):
        while True:
            waiting.popleft().attempt()


def in_order(
    work: Callable[[Input], Result], inputs: Iterable[Input], workers: int
) -> Iterator[Result]:
    """`map` on threads, reading only a few inputs ahead. `work` must be safe to repeat."""
    if workers == 1:
        yield from map(work, inputs)
        return
    unread: deque[_Job[Result]] = deque()
    waiting: deque[_Job[Result]] = deque()
    threads: list[threading.Thread] = []
    try:
        try:
            for item in inputs:
                unread.append(job := _Job(partial(work, item)))
                waiting.append(job)
                threads = [thread for thread in threads if thread.is_alive()]
                while len(unread) > 1 and len(threads) < min(workers, len(waiting)):
                    threads.append(threading.Thread(target=_drain, name="seg", args=[waiting]))
                    try:
                        threads[-1].start()
                    except RuntimeError:  # at exit, or at a limit; the reader does the jobs
                        waiting.clear()
                if len(unread) > 2 * workers:
                    yield unread[0].result()
                    unread.popleft()
        except Exception:  # the jobs before a bad input still get their results
            yield from (job.result() for job in unread)
            raise
        while unread:
            yield unread.popleft().result()
    finally:
        waiting.clear()
