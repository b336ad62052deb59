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
from seg.text.characters import SEPARATOR, encode
from seg.text.piece import BLOCK, SHORT_TEXT, STEPS, Piece, new_piece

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
    margin: int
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
        results = result_list(piece, program.form, 0) if finished else 0
        _exchange(program.pieces, place, address)
        if finished:
            return results
        break
    add_reference(program.none)
    return program.none


@helper
def _drop_separators(piece: Piece, first_word: int, earlier: int) -> None:
    """Count offsets as if there were no separators, of which `earlier` lie before this word."""
    codes, starts, ends, kept = piece.codes, piece.word_starts, piece.word_ends, first_word
    for word in range(first_word, piece.words):
        start = starts[word]
        starts[kept], ends[kept] = start - earlier, ends[word] - earlier
        is_separator = codes[start] == SEPARATOR
        earlier += is_separator
        kept += 1 - is_separator
    piece.words = kept


@kernel
def _cut_block(program: _Program, piece: Piece) -> None:
    """Short texts share a piece, so that their cache misses overlap as a paragraph's do."""
    piece.words, ends = 0, piece.text_ends
    while piece.text < len(ends) and piece.words < BLOCK:
        last, first_word = piece.text, piece.words
        while last + 1 < len(ends) and ends[last + 1] - piece.position <= STEPS:
            last += 1
        piece.end = ends[last]
        _cut_text(program, piece)
        if last:
            _drop_separators(piece, first_word, piece.text * program.margin)
        if piece.position == piece.end:
            piece.text = last + 1
            piece.position = piece.word_start = piece.end + program.margin


@kernel
def _results(piece: Piece, form: int) -> list[Any]:
    return result_list(piece, form, 0)


@kernel
def _words_until(piece_address: object, end: object) -> list[str]:
    piece = _piece_at(value_of(piece_address))
    first, piece.words = piece.words, value_of(end)
    return result_list(piece, PLAIN, first)


class Pipeline:
    """Safe to use from many threads: each call borrows a piece of its own.

    `short_words` and `short_rows` are the fast calls. They give None where `blocks` is needed,
    and their caller keeps the pipeline alive.
    """

    def __init__(
        self, stages: Sequence[Stage], width: int, margin: int = 1, row_form: int = WITH_SPAN
    ) -> None:
        """`margin` is how many steps the network's window reaches to either side."""
        self.stages = stages  # keeps their Structs alive
        self.width, self._margin, self._row_form, self._pool = width, margin, row_form, _pool(width)
        addresses = np.array([(k.address, struct.address) for k, struct in stages], np.int64)
        self._programs = [
            _Program(
                stages=addresses.ravel(), pieces=self._pool.shared, margin=margin, form=form,
                none=id(None),
            )
            for form in (PLAIN, row_form)
        ]  # fmt: skip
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
        separated = codes
        if len(text_ends) > 1:
            separated = np.insert(codes, np.repeat(text_ends[:-1], self._margin), SEPARATOR)
            text_ends = text_ends + self._margin * np.arange(len(text_ends))
        cursor = dict.fromkeys(_CURSOR, 0)
        while cursor["text"] < len(text_ends):
            with self._piece_over(separated, text_ends) as piece:  # not held between blocks
                for name, value in cursor.items():
                    setattr(piece, name, value)
                _cut_block(self._programs[0], piece)
                cursor = {name: getattr(piece, name) for name in _CURSOR}
                piece.codes = codes
                block = Block(
                    [] if form is None else _results(piece, form),
                    piece.word_starts[: piece.words].copy(),
                    piece.word_ends[: piece.words].copy(),
                )
            yield block

    def word_lists(self, texts: list[str]) -> Iterator[list[str]]:
        """Cut now, but make each list when it is read: then only the reader needs the GIL."""
        codes = encode("".join(texts))
        text_ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)))
        blocks = self.blocks(codes, text_ends, form=None)
        _, starts, ends = map(np.concatenate, zip(*blocks, strict=True))
        words = Piece(codes=codes, word_starts=starts, word_ends=ends)  # type: ignore[call-arg]

        def lists(counts: list[int]) -> Iterator[list[str]]:
            with self._piece_over(codes, text_ends) as lender:
                words.strings, words.word_keys = lender.strings, np.empty_like(ends)
                yield from map(as_builtin(_words_until, words.address), counts)

        return lists(np.searchsorted(starts, text_ends).tolist())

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
