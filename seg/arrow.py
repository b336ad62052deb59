"""Cut a column of strings into a column of lists, without making Python strings."""

from __future__ import annotations

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from seg.engine.pipeline import Pipeline
from seg.engine.results import PAIR, SPAN, TAG
from seg.native.struct import Bytes, Int64s
from seg.runtime.segmenter import state_of
from seg.runtime.views import View, view_for
from seg.support.extras import needing
from seg.support.threads import count_workers, in_order
from seg.text.characters import SEPARATOR
from seg.text.utf8 import decode_texts, encode_spans
from seg.tokenizer import Tokenizer, dt
from seg.workspace.piece import Text

with needing("arrow"):
    import pyarrow as pa

_JOB_BYTES = 200_000
_FIELD_NAMES = {PAIR: ("word", "tag"), TAG | SPAN: ("text", "label", "start", "end")}


class _Done(NamedTuple):
    counts: Int64s  # of each row's words
    data: Bytes  # the words' own bytes, unless they share the column's
    byte_ends: Int64s
    details: list[np.ndarray]  # tags, and perhaps starts and ends


def cut(
    column: Any,
    workers: int | None = None,
    *,
    tokenizer: Tokenizer | None = None,
    mode: str = "words",
    cut_all: bool = False,
    HMM: bool = True,
) -> Any:
    """Return what `cut_batch` gives for each row; a null stays null.

    Takes a pyarrow Array or ChunkedArray, or a pandas or Polars Series, and returns the same kind.
    A pandas Series gets Python lists unless its dtype is an `ArrowDtype`. Tags and entities are
    structs, or in Python lists dicts.
    """
    tokenizer, threads = tokenizer or dt, count_workers(workers)
    view = view_for(mode, cut_all, HMM)
    cutter = _Cutter(state_of(tokenizer).pipeline(view), view)
    libraries = {kind.__module__.partition(".")[0] for kind in type(column).__mro__}
    if "pandas" in libraries and column.ndim == 1:
        import pandas as pd

        if isinstance(column.dtype, pd.ArrowDtype):
            words = pd.arrays.ArrowExtensionArray(cutter.column(pa.array(column), threads))
        else:
            is_text = ~np.asarray(column.isna())
            texts, words = column[is_text].tolist(), np.full(len(column), None, object)
            lists = tokenizer.cut_batch(texts, threads, mode=mode, cut_all=cut_all, HMM=HMM)
            if names := cutter.field_names:  # pandas can save dicts, but not objects
                lists = ([dict(zip(names, r, strict=True)) for r in rows] for rows in lists)
            words[is_text] = np.fromiter(lists, object, len(texts))
        return pd.Series(words, getattr(column, "index", None), words.dtype, column.name)
    if "polars" in libraries and hasattr(column, "dtype"):
        return type(column)(column.name, cutter.column(column.to_arrow(), threads))
    return cutter.column(column, threads)


class _Cutter:
    def __init__(self, pipeline: Pipeline, view: View) -> None:
        self._pipeline, self._tiles = pipeline, view.listing == "words"
        self.field_names = _FIELD_NAMES.get(view.fields, ())

    def column(self, column: Any, workers: int) -> Any:
        if not isinstance(column, pa.Array | pa.ChunkedArray):
            kind = type(column).__name__
            raise TypeError(f"expected an Arrow, pandas or Polars column, not {kind}")
        kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
        if kind not in (pa.string(), pa.large_string(), pa.string_view(), pa.null()):
            raise TypeError(f"expected a column of strings, not of {column.type}")
        # Words that overlap can outgrow the 32-bit offsets that their text fits.
        is_small = column.type in (pa.string(), pa.null()) and self._tiles
        text = pa.string() if is_small else pa.large_string()
        if isinstance(column, pa.Array):
            return self._array(column, text, workers)
        chunks = column.chunks or [pa.nulls(0)]
        if column.get_total_buffer_size() < _JOB_BYTES * workers * len(chunks):  # small chunks
            return pa.chunked_array([*in_order(lambda c: self._array(c, text, 1), chunks, workers)])
        return pa.chunked_array([self._array(chunk, text, workers) for chunk in chunks])

    def _array(self, strings: Any, text: Any, workers: int) -> Any:
        strings.validate(full=True)  # the decoder trusts its offsets and its UTF-8
        if pa.types.is_dictionary(strings.type):  # each distinct text is cut once
            return self._array(strings.dictionary, text, workers).take(strings.indices)
        if not len(strings):
            return self._array(pa.array([""]), text, 1)[:0]
        nulls = strings.is_null() if strings.null_count else None
        strings = strings.cast(text)
        if nulls is not None:
            strings = strings.fill_null("")  # a null's slot may hold any bytes
        dtype = np.dtype(np.int32 if text == pa.string() else np.int64)
        _, offsets, data = strings.buffers()
        rows = np.frombuffer(offsets, dtype, len(strings) + 1, strings.offset * dtype.itemsize)
        data = np.frombuffer(data or b"", np.uint8)

        splits = np.searchsorted(rows, np.arange(rows[0], rows[-1], _JOB_BYTES))
        jobs = pairwise(sorted({0, *splits.tolist(), len(strings)}))
        done = list(in_order(lambda job: self._job(strings, data, rows, *job), jobs, workers))
        if self._tiles:  # the words are new offsets into the same bytes
            ends = [rows[:1], *(job.byte_ends for job in done)]
        else:
            origins = np.cumsum([0, *(len(job.data) for job in done)])
            ends = [origins[:1], *map(np.add, (job.byte_ends for job in done), origins)]
            data = np.concatenate([job.data for job in done])
        buffers = [
            None,
            pa.py_buffer(bounds := np.concatenate(ends, dtype=dtype)),
            pa.py_buffer(data),
        ]
        items = pa.Array.from_buffers(text, len(bounds) - 1, buffers)
        if self.field_names:
            tags, *spans = map(np.concatenate, zip(*(job.details for job in done), strict=True))
            names = pa.array(self._pipeline.tag_names[:], text).take(tags)
            items = pa.StructArray.from_arrays([items, names, *spans], self.field_names)
        firsts = np.concatenate([[0], *(job.counts for job in done)]).cumsum(dtype=dtype)
        kind = pa.ListArray if text == pa.string() else pa.LargeListArray
        return kind.from_arrays(pa.array(firsts), items, mask=nulls)

    def _job(self, strings: Any, data: Bytes, rows: np.ndarray, first: int, end: int) -> _Done:
        pipeline, start, ends = self._pipeline, int(rows[first]), rows[first + 1 : end + 1]
        byte_ends = ends.astype(np.int64) - start
        codes, ends, offsets = decode_texts(data[start : ends[-1]], byte_ends, pipeline.margin)
        spans = pipeline.spans_in(strings[first:end].to_pylist() if pipeline.patterns else ())
        found, bounds = pipeline.find_all(Text(codes=codes, ends=ends, spans=spans))
        counts, real = bounds[:, 1] - bounds[:, 0], codes[found.starts] != SEPARATOR
        details = [found.tags[real]] if self.field_names else []
        if pipeline.fields & SPAN:
            origins = np.repeat(bounds[:, 2], counts)
            details += [found.starts[real] - origins, found.ends[real] - origins]
        if self._tiles:
            return _Done(counts, data[:0], offsets[found.ends[real]] + start, details)
        return _Done(counts, *encode_spans(codes, found.starts[real], found.ends[real]), details)
