"""Run a list of stages over text, piece by piece.

A stage is a kernel and the Struct that it takes beside the piece. Stages are called by address,
so each is compiled once, and only when some way of cutting first needs it.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from seg.engine.results import PLAIN, WITH_SPAN, result_list
from seg.native.cpython import (
    acquire_gil,
    add_reference,
    as_builtin,
    copy_codes,
    release_gil,
    string_length,
    value_of,
)
from seg.native.emitter import Emitter
from seg.native.kernel import Kernel, helper, kernel, primitive
from seg.native.struct import Int32s, Int64s, Struct
from seg.text.characters import encode
from seg.text.piece import BLOCK, SHORT_TEXT, Piece, new_piece

Stage = tuple[Kernel[..., None], Struct]

_KEEP_GIL_BELOW = 64  # characters; getting the GIL back can take longer than cutting them
_CURSOR = ("text", "position", "word_start", "covered")
_SHARED_PIECES = 8


class Block(NamedTuple):
    """Consecutive words. Offsets count characters from the start of the first text."""

    results: list[Any]
    starts: Int64s
    ends: Int64s


class _Pool:
    """Pieces of one width. They are never freed, so their cached strings need no care."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.idle: list[Piece] = []
        # Addresses of the pieces that kernels take for themselves; 0 while one is in use.
        self.shared = np.zeros(_SHARED_PIECES, np.int64)
        self._owned = [new_piece(width) for _ in self.shared]
        self.shared[:] = [piece.address for piece in self._owned]


_pool = cache(_Pool)


class _Program(Struct):
    stages: Int64s  # (stages, 2) addresses of the kernel and of its Struct
    pieces: Int64s
    form: int
    none: int  # the address of None


@primitive
def _call(emit: Emitter, function: Any, struct: Any, piece: Any) -> None:
    signature = emit.ir.FunctionType(emit.ir.VoidType(), [piece.type, piece.type])
    arguments = [emit.builder.inttoptr(struct, piece.type), piece]
    emit.builder.call(emit.builder.inttoptr(function, signature.as_pointer()), arguments)


@primitive
def _program_at(emit: Emitter, address: Any) -> _Program:
    return emit.builder.inttoptr(address, emit.word.as_pointer())


@primitive
def _piece_at(emit: Emitter, address: Any) -> Piece:
    return emit.builder.inttoptr(address, emit.word.as_pointer())


@primitive
def _exchange(emit: Emitter, array: Any, index: Any, value: Any) -> Any:
    return emit.builder.atomic_rmw("xchg", array.pointer(index, 1), value, "acq_rel")


@helper
def _cut_text(program: _Program, piece: Piece) -> None:
    stages = program.stages
    while piece.position < piece.end and piece.words < BLOCK:
        for at in range(0, len(stages), 2):
            _call(stages[at], stages[at + 1], piece)


@kernel
def _cut_short(program_address: object, text: str) -> Any:
    """Return the results, or None if the text is too long or every shared piece is in use."""
    program, length = _program_at(value_of(program_address)), string_length(text)
    if length < 0:
        return 0
    for place in range(len(program.pieces) if length <= SHORT_TEXT else 0):
        address = _exchange(program.pieces, place, 0)
        if not address:
            continue
        piece = _piece_at(address)
        piece.position = piece.word_start = piece.covered = piece.words = 0
        piece.end = length
        copy_codes(text, piece.codes, length)
        thread = release_gil() if length >= _KEEP_GIL_BELOW else 0
        _cut_text(program, piece)
        if thread:
            acquire_gil(thread)
        finished = piece.position == length  # full mode can outgrow a block
        results = result_list(piece, program.form) if finished else 0
        _exchange(program.pieces, place, address)
        if finished:
            return results
        break
    add_reference(program.none)
    return program.none


@kernel
def _cut_block(program: _Program, piece: Piece) -> None:
    piece.words = 0
    while piece.text < len(piece.text_ends) and piece.words < BLOCK:
        piece.end = piece.text_ends[piece.text]
        _cut_text(program, piece)
        piece.text += piece.position == piece.end


@kernel
def _results(piece: Piece, form: int) -> list[Any]:
    return result_list(piece, form)


class Pipeline:
    """Safe to use from many threads: each call borrows a piece of its own.

    `short_words` and `short_rows` are the fast calls. They give None where `blocks` is needed,
    and their caller keeps the pipeline alive.
    """

    def __init__(self, stages: Sequence[Stage], width: int, row_form: int = WITH_SPAN) -> None:
        self.stages = stages  # keeps their Structs alive
        self.width, self._row_form, self._pool = width, row_form, _pool(width)
        addresses = np.array([(k.address, struct.address) for k, struct in stages], np.int64)
        self._programs = [
            _Program(stages=addresses.ravel(), pieces=self._pool.shared, form=form, none=id(None))
            for form in (PLAIN, row_form)
        ]
        self.short_words, self.short_rows = (
            as_builtin(_cut_short, p.address) for p in self._programs
        )

    def words(self, text: str) -> list[str]:
        words = self.short_words(text)
        if words is None:
            words = []
            for block in self.blocks(encode(text)):
                words += block.results
        return words

    def each(self, text: str, rows: bool = False) -> Iterator[Any]:
        """Yield each word or, with `rows`, its tuple."""
        results = self.short_rows(text) if rows else self.short_words(text)
        if results is not None:
            yield from results
            return
        for block in self.blocks(encode(text), form=self._row_form if rows else PLAIN):
            yield from block.results

    def blocks(
        self, codes: Int32s, text_ends: Int64s | None = None, form: int | None = PLAIN
    ) -> Iterator[Block]:
        """Cut one text, or many laid end to end. Without a `form`, give only offsets."""
        text_ends = np.array([len(codes)], np.int64) if text_ends is None else text_ends
        cursor = dict.fromkeys(_CURSOR, 0)
        while cursor["text"] < len(text_ends):
            with self._piece_over(codes, text_ends) as piece:  # not held between blocks
                for name, value in cursor.items():
                    setattr(piece, name, value)
                _cut_block(self._programs[0], piece)
                cursor = {name: getattr(piece, name) for name in _CURSOR}
                block = Block(
                    [] if form is None else _results(piece, form),
                    piece.word_starts[: piece.words].copy(),
                    piece.word_ends[: piece.words].copy(),
                )
            yield block

    def pieces(self, text: str) -> Iterator[Piece]:
        """Yield the working memory after each piece, for callers that read more than words."""
        with self._piece_over(encode(text), np.array([len(text)], np.int64)) as piece:
            piece.position = piece.word_start = piece.covered = 0
            piece.end = len(text)
            while piece.position < len(text):
                piece.words = 0
                for stage, struct in self.stages:
                    stage(struct, piece)
                yield piece

    @contextmanager
    def _piece_over(self, codes: Int32s, text_ends: Int64s) -> Iterator[Piece]:
        try:
            piece = self._pool.idle.pop()
        except IndexError:
            piece = new_piece(self.width)
        own = piece.codes, piece.text_ends
        try:
            piece.codes, piece.text_ends = codes, text_ends
            yield piece
        finally:
            piece.codes, piece.text_ends = own
            self._pool.idle.append(piece)
