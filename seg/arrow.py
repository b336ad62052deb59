"""Cut a column of strings into a column of lists, without making Python strings."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np

from seg import compat
from seg.batch import count_workers, in_order
from seg.engine.modes import WORDS
from seg.engine.pipeline import Pipeline
from seg.extras import needing
from seg.text.utf8 import decode_utf8
from seg.tokenizer import Tokenizer

with needing("arrow"):
    import pyarrow as pa

_JOB_BYTES = 200_000


def cut(
    column: Any, workers: int | None = None, *, tokenizer: Tokenizer | None = None, HMM: bool = True
) -> Any:
    """Return each row's `lcut`; a null stays null.

    Takes a pyarrow Array or ChunkedArray, or a pandas or Polars Series, and returns the same kind.
    The words share the column's memory.
    """
    pipeline = (tokenizer or compat.dt).pipeline((WORDS, bool(HMM)))
    threads = count_workers(workers)
    libraries = {kind.__module__.partition(".")[0] for kind in type(column).__mro__}
    if "pandas" in libraries and column.ndim == 1:
        import pandas as pd

        # A column of nothing but NaN is read from a file as floats.
        strings = (
            pa.nulls(len(column)) if column.isna().all() else pa.array(column, from_pandas=True)
        )
        words = pd.arrays.ArrowExtensionArray(_cut_column(pipeline, strings, threads))
        return pd.Series(words, index=column.index, name=column.name)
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
    strings = column.cast(pa.string() if small else pa.large_string())
    lists = pa.list_(strings.type) if small else pa.large_list(strings.type)
    if isinstance(strings, pa.Array):
        return _cut_array(pipeline, strings, lists, workers)
    if strings.nbytes < _JOB_BYTES * workers * strings.num_chunks:  # too small to share out
        chunks = in_order(lambda c: _cut_array(pipeline, c, lists, 1), strings.chunks, workers)
        return pa.chunked_array(list(chunks), lists)
    return pa.chunked_array(
        [_cut_array(pipeline, c, lists, workers) for c in strings.chunks], lists
    )


def _cut_array(pipeline: Pipeline, strings: Any, lists: Any, workers: int) -> Any:
    if not len(strings):
        return pa.array([], lists)
    strings.validate(full=True)  # the decoder trusts its offsets and its UTF-8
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
        start, ends = int(rows[job[0]]), rows[job[0] + 1 : job[1] + 1]
        codes, offsets = decode_utf8(data[start : ends[-1]])
        text_ends = np.searchsorted(offsets, ends - start).astype(np.int64)
        blocks = pipeline.blocks(codes, text_ends, form=None)
        return np.concatenate([(offsets[block.ends] + start).astype(dtype) for block in blocks])

    splits = np.searchsorted(rows, np.arange(rows[0], rows[-1], _JOB_BYTES))
    jobs = pairwise(sorted({0, *splits.tolist(), len(strings)}))
    # Words tile the rows, so they are new offsets into the same bytes.
    offsets = np.concatenate([rows[:1], *in_order(word_ends, jobs, workers)])
    words = pa.Array.from_buffers(
        strings.type, len(offsets) - 1, [None, pa.py_buffer(offsets), data_buffer]
    )
    firsts = pa.array(np.searchsorted(offsets, rows).astype(dtype))
    kind = pa.ListArray if dtype is np.int32 else pa.LargeListArray
    return kind.from_arrays(firsts, words, lists, mask=nulls)
