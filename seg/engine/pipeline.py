"""A checked list of stages, and the ways to run it: on a short text, a long one, or many."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from seg.engine.driver import WHOLE_PIECE, Job, Program, cut_block, cut_short, list_text
from seg.engine.results import PLAIN, make_form
from seg.native.cpython import as_builtin
from seg.native.struct import Floats, Int32s, Int64s, Struct
from seg.support.lock import LOCK
from seg.text.characters import SEPARATOR, encode
from seg.text.patterns import Patterns
from seg.workspace.piece import SHORT_TEXT, WORDS_PER_BLOCK, Output, Piece, Text
from seg.workspace.stage import BoundStage, check_order

USUAL_WIDTH = 256  # all networks up to this width share their pieces
_MOST_SHARED_PIECES = 64
_NOTHING = np.zeros(0, np.int64)


class Found(NamedTuple):
    """Consecutive words. Tags and chances are empty unless the pipeline gives them."""

    starts: Int64s
    ends: Int64s
    tags: Int32s
    chances: Floats


class _Pool:
    """Pieces of one width. There are only as many as have been needed at once."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.idle: list[Piece] = []  # for Python to borrow
        self.shared = np.zeros(_MOST_SHARED_PIECES, np.int64)  # for `cut_short` to borrow
        self._owned: list[Piece] = []

    def share_another(self) -> None:
        with LOCK:
            if not self.shared.any() and len(self._owned) < len(self.shared):
                self._owned.append(Piece.allocate(self.width))
                self.shared[len(self._owned) - 1] = self._owned[-1].address


_pool = cache(_Pool)


def _address(struct: Struct | None) -> int:
    return struct.address if struct else 0


class Pipeline:
    """Safe to use from many threads: each call borrows a piece of its own.

    `short` is the fast call. It gives None where `gather` is needed, and its caller keeps the
    pipeline alive.
    """

    def __init__(
        self,
        stages: Sequence[BoundStage],
        *,
        width: int = USUAL_WIDTH,
        margin: int = 1,
        fields: int = PLAIN,
        tag_names: list[str] | None = None,
        patterns: Patterns | None = None,
    ) -> None:
        """`margin` is how many steps the networks' inputs reach to either side."""
        check_order(stages)
        self.stages, self.margin, self.fields, self.patterns = stages, margin, fields, patterns
        self.tag_names = [] if tag_names is None else tag_names
        self._pool = _pool(max(width, USUAL_WIDTH))
        self._gives = set().union(*(bound.stage.gives for bound in stages))
        table = [
            (stage.address, Piece.layout[part].word if part else WHOLE_PIECE, _address(struct))
            for stage, struct, part in stages
        ]
        self._program = Program(
            stages=np.array(table, np.int64).ravel(), pieces=self._pool.shared, margin=margin,
            form=make_form(fields, self.tag_names), none=id(None),
        )  # fmt: skip
        self._pool.share_another()
        self._short = as_builtin(cut_short, self._program.address)
        self.short = self._short_unless_matched if patterns else self._short

    def _short_unless_matched(self, text: str) -> list[Any] | None:
        is_plain = len(text) <= SHORT_TEXT and not (self.patterns and self.patterns.spans(text))
        return self._short(text) if is_plain else None

    def results(self, text: str) -> list[Any]:
        results = self.short(text)
        return self.gather(text) if results is None else results

    def gather(self, text: str) -> list[Any]:
        results = []
        for block in self.blocks(text):
            results += block
        return results

    def each(self, text: str) -> Iterator[Any]:
        results = self.short(text)
        yield from chain.from_iterable(self.blocks(text)) if results is None else results

    def blocks(self, text: str) -> Iterator[list[Any]]:
        """Yield the results a block at a time, so that a long text's need not all be in memory."""
        if len(text) <= SHORT_TEXT:
            self._pool.share_another()
        prepared = self.prepare([text])
        for found in self.find(prepared):
            bounds = np.array([0, len(found.ends), 0], np.int64)
            yield from self._lists(prepared.codes, found, bounds)

    def prepare(self, texts: Sequence[str]) -> Text:
        """Lay texts end to end, with separators between."""
        if len(texts) == 1:
            codes, ends = encode(texts[0]), np.array([len(texts[0])], np.int64)
        else:
            codes = encode((" " * self.margin).join(texts))
            ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + self.margin)
            ends -= self.margin
            for extra in range(self.margin):
                codes[ends[:-1] + extra] = SEPARATOR
        return Text(codes=codes, ends=ends, spans=self.spans_in(texts))

    def spans_in(self, texts: Sequence[str]) -> Int64s:
        if not self.patterns:
            return _NOTHING
        rows, origin = [], 0
        for text in texts:
            rows += self.patterns.spans(text, origin)
            origin += len(text) + self.margin
        return np.array(rows, np.int64)

    def find(self, text: Text) -> Iterator[Found]:
        """Yield the offsets a block at a time. Separators between texts are among the words."""
        while text.index < len(text.ends):
            with self._piece_over(text) as piece:  # not held between blocks
                cut_block.native(self._program.address, piece.address, WORDS_PER_BLOCK)
                output, count = piece.output, piece.output.count
                found = Found(*(
                    getattr(output, name)[: count * (f"output.{name}" in self._gives)].copy()
                    for name in Found._fields
                ))  # fmt: skip
            yield found

    def find_all(self, text: Text) -> tuple[Found, Int64s]:
        """Also return (texts, 3) each one's first word, the end of its words, and its offset."""
        # A cursor of its own, so that the same text can be cut again.
        blocks = list(self.find(Text(codes=text.codes, ends=text.ends, spans=text.spans)))
        found = Found(*map(np.concatenate, zip(*blocks, strict=True))) if blocks[1:] else blocks[0]
        origins = np.concatenate([[0], text.ends[:-1] + self.margin])
        firsts, ends = (np.searchsorted(found.starts, at) for at in (origins, text.ends))
        return found, np.stack([firsts, ends, origins], axis=1).astype(np.int64, copy=False)

    def lists(self, text: Text) -> Iterator[list[Any]]:
        """Cut now, but make each text's list when it is read: only the reader needs the GIL."""
        found, bounds = self.find_all(text)
        return self._lists(text.codes, found, bounds.ravel())

    def _lists(self, codes: Int32s, found: Found, bounds: Int64s) -> Iterator[list[Any]]:
        output = Output(**found._asdict())
        job = Job(form=self._program.form, codes=codes, output=output, texts=bounds)
        list_of: Callable[[int], list[Any]] = as_builtin(list_text, job.address)
        yield from map(list_of, range(len(bounds) // 3))  # this frame keeps the job alive

    def pieces(self, text: Text) -> Iterator[Piece]:
        """Yield the working memory after each piece. Only its first `kept` steps are final."""
        with self._piece_over(text) as piece:
            while text.index < len(text.ends):
                cut_block(self._program, piece, 0)
                if piece.kept:
                    yield piece

    @contextmanager
    def _piece_over(self, text: Text) -> Iterator[Piece]:
        try:
            piece = self._pool.idle.pop()
        except IndexError:
            piece = Piece.allocate(self._pool.width)
        own = piece.text
        try:
            piece.text = text
            yield piece
        finally:
            piece.text = own
            self._pool.idle.append(piece)
