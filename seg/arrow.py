"""Cut a column of strings into a column of lists, without making Python strings."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from seg.engine.pipeline import Pipeline
from seg.runtime.segmenter import state_of
from seg.runtime.views import WORDS
from seg.support.extras import needing
from seg.support.threads import count_workers, in_order
from seg.text.characters import SEPARATOR
from seg.text.utf8 import decode_texts
from seg.tokenizer import Tokenizer, dt
from seg.workspace.piece import Text

with needing("arrow"):
    import pyarrow as pa

_JOB_BYTES = 200_000


def cut(
    column: Any, workers: int | None = None, *, tokenizer: Tokenizer | None = None, HMM: bool = True
) -> Any:
    """Return each row's `lcut`; a null stays null.

    Takes a pyarrow Array or ChunkedArray, or a pandas or Polars Series, and returns the same kind.
    A pandas Series gets Python lists unless its dtype is an `ArrowDtype`.
    """
    tokenizer, threads = tokenizer or dt, count_workers(workers)
    pipeline = state_of(tokenizer).pipeline(WORDS[bool(HMM)])
    libraries = {kind.__module__.partition(".")[0] for kind in type(column).__mro__}
    if "pandas" in libraries and column.ndim == 1:
        import pandas as pd

        if isinstance(column.dtype, pd.ArrowDtype):
            words = pd.arrays.ArrowExtensionArray(_cut_column(pipeline, pa.array(column), threads))
        else:
            is_text = ~np.asarray(column.isna())
            words = np.full(len(column), None, object)
            lists = tokenizer.cut_batch(column[is_text].tolist(), threads, HMM=HMM)
            words[is_text] = np.fromiter(lists, object, is_text.sum())
        return pd.Series(words, getattr(column, "index", None), words.dtype, column.name)
    if "polars" in libraries and hasattr(column, "dtype"):
        return type(column)(column.name, _cut_column(pipeline, column.to_arrow(), threads))
    return _cut_column(pipeline, column, threads)


def _cut_column(pipeline: Pipeline, column: Any, workers: int) -> Any:
    if not isinstance(column, pa.Array | pa.ChunkedArray):
        raise TypeError(f"expected an Arrow, pandas or Polars column, not {type(column).__name__}")
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if kind not in (pa.string(), pa.large_string(), pa.string_view(), pa.null()):
        raise TypeError(f"expected a column of strings, not of {column.type}")
    small = column.type in (pa.string(), pa.null())
    lists = pa.list_(pa.string()) if small else pa.large_list(pa.large_string())
    if isinstance(column, pa.Array):
        return _cut_array(pipeline, column, lists, workers)
    if column.nbytes < _JOB_BYTES * workers * column.num_chunks:  # too small to share out
        chunks = in_order(lambda c: _cut_array(pipeline, c, lists, 1), column.chunks, workers)
        return pa.chunked_array(list(chunks), lists)
    return pa.chunked_array([_cut_array(pipeline, c, lists, workers) for c in column.chunks], lists)


def _cut_array(pipeline: Pipeline, strings: Any, lists: Any, workers: int) -> Any:
    if not len(strings):
        return pa.array([], lists)
    strings.validate(full=True)  # the decoder trusts its offsets and its UTF-8
    if pa.types.is_dictionary(strings.type):  # each distinct text is cut once
        return _cut_array(pipeline, strings.dictionary, lists, workers).take(strings.indices)
    strings = strings.cast(lists.value_type)
    nulls = strings.is_null() if strings.null_count else None
    if nulls is not None:
        strings = strings.fill_null("")  # a null's slot may hold any bytes
    dtype = np.int32 if strings.type == pa.string() else np.int64
    _, offset_buffer, data_buffer = strings.buffers()
    rows = np.frombuffer(offset_buffer, dtype, len(strings) + 1, strings.offset * dtype().itemsize)
    data_buffer = data_buffer or pa.py_buffer(b"")
    data = np.frombuffer(data_buffer, np.uint8)

    def word_ends(job: tuple[int, int]) -> np.ndarray:
        """The byte offset at which each word of some rows ends."""
        first, end = job
        start, ends = int(rows[first]), rows[first + 1 : end + 1].astype(np.int64)
        codes, ends, offsets = decode_texts(data[start : ends[-1]], ends - start, pipeline.margin)
        spans = pipeline.spans_in(strings[first:end].to_pylist() if pipeline.patterns else ())
        blocks = pipeline.find(Text(codes=codes, ends=ends, spans=spans))
        return np.concatenate([
            (offsets[block.ends[codes[block.starts] != SEPARATOR]] + start).astype(dtype)
            for block in blocks
        ])  # fmt: skip

    # Words tile the rows, so they are new offsets into the same bytes.
    offsets = np.concatenate([rows[:1], *in_order(word_ends, _jobs(rows), workers)])
    words = pa.Array.from_buffers(
        strings.type, len(offsets) - 1, [None, pa.py_buffer(offsets), data_buffer]
    )
    firsts = pa.array(np.searchsorted(offsets, rows).astype(dtype))
    kind = pa.ListArray if dtype is np.int32 else pa.LargeListArray
    return kind.from_arrays(firsts, words, lists, mask=nulls)


def _jobs(rows: np.ndarray) -> Iterator[tuple[int, int]]:
    splits = np.searchsorted(rows, np.arange(rows[0], rows[-1], _JOB_BYTES))
    return pairwise(sorted({0, *splits.tolist(), len(rows) - 1}))
