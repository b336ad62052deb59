import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import seg
from seg import arrow


def cut_each(texts):
    return [None if text is None else seg.lcut(text) for text in texts]


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.string_view()], ids=str)
def test_nulls_slices_and_chunks(lines, awkward_texts, kind):
    texts = [t.encode(errors="replace").decode() for t in awkward_texts] + [None, "", *lines] * 60
    column, wanted = pa.array(texts, kind), cut_each(texts)
    for start, end in ((0, None), (7, 1600), (1506, 1508), (3, 3)):
        words = arrow.cut(column[start:end], 2)
        words.validate(full=True)
        assert words.to_pylist() == wanted[start:end]
    chunked = pa.chunked_array([column[:900], column[:0], column[900:]])
    assert arrow.cut(chunked).to_pylist() == wanted


def test_odd_columns():
    assert arrow.cut(pa.nulls(2)).to_pylist() == [None, None]
    assert arrow.cut(pa.array(["", ""])).to_pylist() == [[], []]
    assert arrow.cut(pa.chunked_array([], pa.string())).type == pa.list_(pa.string())
    assert arrow.cut(pa.array(["今天下雨", None]).dictionary_encode()).to_pylist() == [
        ["今天", "下雨"],
        None,
    ]
    offsets = pa.array([0, 1, 2], pa.int32()).buffers()[1]
    junk_under_null = [pa.py_buffer(b"\x02"), offsets, pa.py_buffer(b"\xf0a")]
    assert arrow.cut(pa.Array.from_buffers(pa.string(), 2, junk_under_null)).to_pylist() == [
        None,
        ["a"],
    ]
    with pytest.raises(ValueError, match="UTF8"):
        arrow.cut(pa.array([b"\xf0"]).view(pa.string()))
    for column in (pa.array([1]), ["今天"], pd.DataFrame({"a": ["今天"]})):
        with pytest.raises(TypeError, match="expected a"):
            arrow.cut(column)


def test_pandas_and_polars(tokenizer):
    tokenizer.add_word("今天下雨")
    for dtype in (object, "string", "category"):
        series = pd.Series(["今天下雨了", None], index=[5, 9], name="text", dtype=dtype)
        words = arrow.cut(series, tokenizer=tokenizer)
        assert (words[5], words.isna()[9], words.name) == (["今天下雨", "了"], True, "text")
    words = arrow.cut(pl.Series("text", ["今天下雨", None]))
    assert (words.name, words.to_list()) == ("text", [["今天", "下雨"], None])
