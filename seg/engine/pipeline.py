"""Run a list of stages over text, piece by piece.

A stage is a kernel and the Struct that it takes beside the piece. Stages are called by address,
so each is compiled once, and only when some way of cutting first needs it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from seg.engine.strings import word_list
from seg.native.cpython import acquire_gil, copy_codes, release_gil, string_length
from seg.native.emitter import Emitter
from seg.native.kernel import Kernel, helper, kernel, primitive
from seg.native.struct import Floats, Int32s, Int64s, Struct
from seg.text.characters import encode
from seg.text.piece import BLOCK, SHORT_TEXT, STEPS, Piece, new_piece

Stage = tuple[Kernel[..., None], Struct]

_KEEP_GIL_BELOW = 64  # characters; getting the GIL back can take longer than cutting them
_CURSOR = ("text", "position", "word_start", "covered")
_FIELDS = {name: f"word_{name}" for name in ("starts", "ends", "tags", "probabilities")}
# Idle pieces by width. They are never freed, so their cached strings need no care.
_POOLS: defaultdict[int, list[Piece]] = defaultdict(list)


class Block(NamedTuple):
    """Consecutive words. Offsets count characters from the start of the first text."""

    words: list[str]
    starts: Int64s
    ends: Int64s
    tags: Int32s
    probabilities: Floats


class _Program(Struct):
    stages: Int64s  # (stages, 2) addresses of the kernel and of its Struct


@primitive
def _call(emit: Emitter, function: Any, struct: Any, piece: Any) -> None:
    signature = emit.ir.FunctionType(emit.ir.VoidType(), [piece.type, piece.type])
    arguments = [emit.builder.inttoptr(struct, piece.type), piece]
    emit.builder.call(emit.builder.inttoptr(function, signature.as_pointer()), arguments)


@helper
def _cut_text(program: _Program, piece: Piece) -> None:
    stages = program.stages
    while piece.position < piece.end and piece.words < BLOCK:
        for at in range(0, len(stages), 2):
            _call(stages[at], stages[at + 1], piece)


@kernel
def _cut_short(program: _Program, piece: Piece, text: str) -> list[str]:
    piece.end = string_length(text)
    piece.position = piece.word_start = piece.covered = piece.words = 0
    copy_codes(text, piece.codes, piece.end)
    thread = release_gil() if piece.end >= _KEEP_GIL_BELOW else 0
    _cut_text(program, piece)
    if thread:
        acquire_gil(thread)
    return word_list(piece)


@kernel
def _cut_block(program: _Program, piece: Piece) -> None:
    piece.words = 0
    while piece.text < len(piece.text_ends) and piece.words < BLOCK:
        piece.end = piece.text_ends[piece.text]
        _cut_text(program, piece)
        piece.text += piece.position == piece.end


@kernel
def _words(piece: Piece) -> list[str]:
    return word_list(piece)


class Pipeline:
    """Safe to use from many threads: each call borrows a piece of its own."""

    def __init__(self, stages: Sequence[Stage], width: int, *, one_piece: bool = False) -> None:
        """`one_piece` is for views that can give more than BLOCK words for a short text."""
        self.stages = stages  # keeps their Structs alive
        addresses = [(stage.address, struct.address) for stage, struct in stages]
        self._program = _Program(stages=np.array(addresses, np.int64).reshape(-1))
        self.width = width
        self._pool = _POOLS[width]
        self._cut_short = _cut_short.native
        self.short_text = STEPS if one_piece else SHORT_TEXT

    def _borrow(self) -> Piece:
        try:
            return self._pool.pop()
        except IndexError:
            return new_piece(self.width)

    def words(self, text: str) -> list[str]:
        if len(text) > self.short_text:
            words = []
            for block in self.blocks(encode(text)):
                words += block.words
            return words
        piece = self._borrow()
        try:
            return self._cut_short(self._program.address, piece.address, text)
        finally:
            self._pool.append(piece)

    def rows(self, text: str, *names: str) -> Iterator[Any]:
        """Yield a tuple for each word: the word, then the named fields of Block."""
        for columns in self.columns(text, *names):
            yield from zip(*columns)  # noqa: B905 - the check would slow short texts

    def columns(self, text: str, *names: str) -> Iterable[Sequence[list[Any]]]:
        """The same as lists, a block at a time."""
        if len(text) > self.short_text:
            return (
                [block.words, *(getattr(block, name).tolist() for name in names)]
                for block in self.blocks(encode(text))
            )
        piece = self._borrow()
        try:
            columns = [self._cut_short(self._program.address, piece.address, text)]
            count = len(columns[0])
            for name in names:
                columns.append(getattr(piece, _FIELDS[name])[:count].tolist())
            return (columns,)
        finally:
            self._pool.append(piece)

    def blocks(
        self, codes: Int32s, text_ends: Int64s | None = None, *, strings: bool = True
    ) -> Iterator[Block]:
        """Cut one text, or many laid end to end. No piece is held between blocks."""
        text_ends = np.array([len(codes)], np.int64) if text_ends is None else text_ends
        cursor = dict.fromkeys(_CURSOR, 0)
        while cursor["text"] < len(text_ends):
            with self.piece_over(codes, text_ends) as piece:
                for name, value in cursor.items():
                    setattr(piece, name, value)
                _cut_block(self._program, piece)
                cursor = {name: getattr(piece, name) for name in _CURSOR}
                copies = [getattr(piece, name)[: piece.words].copy() for name in _FIELDS.values()]
                block = Block(_words(piece) if strings else [], *copies)
            yield block

    @contextmanager
    def piece_over(self, codes: Int32s, text_ends: Int64s) -> Iterator[Piece]:
        piece = self._borrow()
        own = piece.codes, piece.text_ends
        try:
            piece.codes, piece.text_ends = codes, text_ends
            yield piece
        finally:
            piece.codes, piece.text_ends = own
            self._pool.append(piece)

    def pieces(self, text: str) -> Iterator[Piece]:
        """Yield the working memory after each piece, for callers that read more than words."""
        with self.piece_over(encode(text), np.array([len(text)], np.int64)) as piece:
            piece.position = piece.word_start = piece.covered = 0
            piece.end = len(text)
            while piece.position < len(text):
                piece.words = 0
                for stage, struct in self.stages:
                    stage(struct, piece)
                yield piece
