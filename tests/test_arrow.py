import ast

import pandas as pd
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
    pl = pytest.importorskip("polars")
    words = arrow.cut(pl.Series("text", ["今天下雨", None]))
    assert (words.name, words.to_list()) == ("text", [["今天", "下雨"], None])


@pytest.mark.parametrize("dtype", [None, object, "string", "category"], ids=str)
def test_a_pandas_column_of_words_can_be_saved_and_joined(tmp_path, lines, dtype):
    texts = ["".join(lines), "今天下雨"]
    frame = pd.DataFrame({"text": pd.Series(texts, dtype=dtype)})
    frame["words"] = arrow.cut(frame["text"])
    assert frame["words"].str.join("").tolist() == texts
    frame.to_csv(tmp_path / "words.csv")
    saved = pd.read_csv(tmp_path / "words.csv")["words"]
    assert list(map(ast.literal_eval, saved)) == cut_each(texts)
    frame.to_parquet(tmp_path / "words.parquet")
    assert list(map(list, pd.read_parquet(tmp_path / "words.parquet")["words"])) == cut_each(texts)


def test_a_pandas_column_stays_in_arrow_if_it_is_there():
    words = arrow.cut(pd.Series(["今天下雨", None], dtype=pd.ArrowDtype(pa.string())))
    assert words.dtype == pd.ArrowDtype(pa.list_(pa.string())) and words[0] == ["今天", "下雨"]
    assert arrow.cut(pd.Series([float("nan")] * 2)).tolist() == [None, None]
    with pytest.raises(TypeError, match="not int"):
        arrow.cut(pd.Series([1]))


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.string_view()], ids=str)
def test_dictionaries(kind):
    column = pa.DictionaryArray.from_arrays(
        [1, None, 0, 2, 1], pa.array(["今天下雨", "", None], kind)
    )
    assert arrow.cut(column).to_pylist() == [[], None, ["今天", "下雨"], None, []]


def test_a_dictionary_may_expand_past_two_gigabytes():
    words = arrow.cut(pa.DictionaryArray.from_arrays([0] * 2100, ["a" * 2**20]))
    assert len(words) == 2100 and words[-1].as_py() == ["a" * 2**20]


def test_addresses_are_kept_in_a_column():
    column = pa.array(["见a@b.cn", None, "见 www.b.cn/c"])
    words = arrow.cut(column, tokenizer=seg.Tokenizer(keep_urls=True))
    assert words.to_pylist() == [["见", "a@b.cn"], None, ["见", " ", "www.b.cn/c"]]


@pytest.mark.parametrize(
    "options",
    [
        {"mode": "search"},
        {"mode": "terms"},
        {"mode": "tags"},
        {"mode": "entities"},
        {"cut_all": True},
    ],
    ids=str,
)
def test_every_mode(lines, awkward_texts, options, tmp_path):
    texts = [t.encode(errors="replace").decode() for t in awkward_texts[::9]] + ["", *lines] * 30
    wanted = [
        [item if isinstance(item, str) else tuple(item) for item in items]
        for items in seg.cut_batch(texts, **options)
    ]
    series = arrow.cut(pd.Series([None, *texts]), **options)
    series.to_frame("result").to_parquet(tmp_path / "result.parquet")
    column = arrow.cut(pa.array(["略", None, *texts])[1:], 2, **options)
    column.validate(full=True)
    for first, *found in (column.to_pylist(), series):
        assert first is None
        assert [
            [i if isinstance(i, str) else (*i.values(),) for i in row] for row in found
        ] == wanted
