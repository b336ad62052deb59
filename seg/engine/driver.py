"""The kernels that run a list of stages over text, piece by piece.

Stages are called by address, so each is compiled once, and only when some view first needs it.
"""

from typing import Any

from seg.engine.results import Form, result_list
from seg.native.cpython import (
    acquire_gil,
    add_reference,
    copy_codes,
    drop_reference,
    release_gil,
    string_length,
    value_of,
)
from seg.native.emitter import Emitter
from seg.native.kernel import helper, kernel, primitive
from seg.native.struct import Int32s, Int64s, Struct
from seg.workspace.piece import SHORT_TEXT, WORDS_PER_BLOCK, Output, Piece

WHOLE_PIECE = -1
_KEEP_GIL_BELOW = 64  # characters; getting the GIL back can take longer than cutting them
_SHARED_PIECE = 700  # characters; `settle` keeps so many steps whatever the dictionary holds


class Program(Struct):
    stages: Int64s  # (stages, 3) a kernel, the word of the piece with its part, and its Struct
    pieces: Int64s  # the addresses of idle pieces, or 0
    margin: int  # the separators after each text
    form: Form
    none: int  # the address of None


class Job(Struct):
    """What some texts gave, to be listed text by text."""

    form: Form
    codes: Int32s
    output: Output
    texts: Int64s  # (texts, 3) the first word, the end of the words, and the text's offset


@primitive
def _call(emit: Emitter, function: Any, piece: Any, part: Any, struct: Any) -> None:
    builder, pointer = emit.builder, piece.type
    is_whole = builder.icmp_signed("==", part, emit.word(WHOLE_PIECE))
    inner = builder.load(builder.gep(piece, [builder.select(is_whole, emit.word(0), part)]))
    memory = builder.select(is_whole, piece, builder.inttoptr(inner, pointer))
    signature = emit.ir.FunctionType(emit.ir.VoidType(), [pointer, pointer])
    arguments = [memory, builder.inttoptr(struct, pointer)]
    builder.call(builder.inttoptr(function, signature.as_pointer()), arguments)


@primitive
def _program_at(emit: Emitter, address: Any) -> Program:
    return emit.builder.inttoptr(address, emit.word.as_pointer())


@primitive
def _job_at(emit: Emitter, address: Any) -> Job:
    return emit.builder.inttoptr(address, emit.word.as_pointer())


@primitive
def _piece_at(emit: Emitter, address: Any) -> Piece:
    return emit.builder.inttoptr(address, emit.word.as_pointer())


@primitive
def _exchange(emit: Emitter, array: Any, index: Any, value: Any) -> Any:
    return emit.builder.atomic_rmw("xchg", array.pointer(index, 1), value, "acq_rel")


@helper
def _cut_piece(program: Program, piece: Piece) -> None:
    stages = program.stages
    for at in range(0, len(stages), 3):
        _call(stages[at], piece, stages[at + 1], stages[at + 2])
    piece.text.position = piece.steps.starts[piece.kept]


@kernel
def cut_short(program_address: object, text: str) -> Any:
    """Return the results, or None if the text is too long or every shared piece is in use."""
    program, length = _program_at(value_of(program_address)), string_length(text)
    if length < 0:
        return 0
    for place in range(len(program.pieces) if length <= SHORT_TEXT else 0):
        address = _exchange(program.pieces, place, 0)
        if not address:
            continue
        piece = _piece_at(address)
        cursor, output = piece.text, piece.output
        cursor.position = cursor.word_start = cursor.covered = output.count = 0
        cursor.end = length
        copy_codes(text, cursor.codes, length)
        thread = release_gil() if length >= _KEEP_GIL_BELOW else 0
        while cursor.position < length and output.count < WORDS_PER_BLOCK:
            _cut_piece(program, piece)
        if thread:
            acquire_gil(thread)
        finished = cursor.position == length  # full mode can outgrow a block
        results = result_list(program.form, cursor.codes, output, 0, output.count * finished, 0)
        _exchange(program.pieces, place, address)
        if finished or not results:
            return results
        drop_reference(results)
        break
    add_reference(program.none)
    return program.none


@kernel
def cut_block(program: Program, piece: Piece, most_words: int) -> None:
    """Cut on until the texts end or there are so many words; 0 stops after one piece.

    Short texts share a piece, so that their cache misses overlap as a paragraph's do.
    """
    text, ends = piece.text, piece.text.ends
    piece.output.count = piece.kept = 0
    while text.index < len(ends) and (piece.output.count < most_words or not piece.kept):
        last = text.index
        while last + 1 < len(ends) and ends[last + 1] - text.position <= _SHARED_PIECE:
            last += 1
        text.end = ends[last]
        if text.position < text.end:
            _cut_piece(program, piece)
        if text.position == text.end:
            text.index = last + 1
            text.position = text.word_start = text.end + program.margin


@kernel
def list_text(job_address: object, index: object) -> list[Any]:
    job, at = _job_at(value_of(job_address)), 3 * value_of(index)
    first, end, origin = job.texts[at], job.texts[at + 1], job.texts[at + 2]
    return result_list(job.form, job.codes, job.output, first, end, origin)
