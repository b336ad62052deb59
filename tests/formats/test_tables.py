import io
import os
import random
import warnings
from pathlib import Path

import pytest

from seg import DictionaryWarning, InputError
from seg.formats import tables
from seg.formats.tables import read_dictionary, read_idf, read_words

ROWS = [("云计算", 1200, "n"), ("deep learning", 30, "nz"), ("星澜", 5, "nr")]
CLEAN = "云计算 1200 n\ndeep learning 30 nz\n星澜 5 nr\n"


def rows(source, **options):
    table = read_dictionary(
        io.BytesIO(source.encode()) if isinstance(source, str) else source, **options
    )
    return list(zip(table.words, table.numbers, table.tags, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n\n" + CLEAN.replace("\n", "  \n \n").rstrip(),
        "# my words\n" + CLEAN,
        "word freq tag\n" + CLEAN,
        "```\n" + CLEAN.replace("p l", "p\xa0 l") + "```",
        "云计算\u30001200\u3000N\ndeep learning  30\xa0NZ\n星澜 ５ NR",
        "云计算 n 1200\ndeep learning nz 30\n星澜 nr 5",
        "1200 云计算 n\n30 deep learning nz\n5 星澜 nr",
        "云计算\t1,200\tn\ndeep learning\t30.0\tnz\t\n星澜 \t 5\tnr",
        "1200\tn\t云计算\n30\tnz\tdeep learning\n5\tnr\t星澜",
        '云计算,"1,200",n\n,,\n"deep learning",30,nz\n星澜, 5, nr',
        "云计算，1200，n\ndeep learning，30，nz\n星澜，5，nr",
        "My words;;\n\n词性;词语;词频\nn;云计算;1200\nnz;deep learning;30\nnr;星澜;5",
        "id,Word,note,Count,POS\n1,云计算,新,1200,n\n2,deep learning,,30,nz\n3,星澜,x y,5,nr",
    ],
)
def test_every_way_of_saving_gives_the_same_rows(text):
    assert rows(text) == ROWS


@pytest.mark.parametrize("title", ["产品词表：第三版\n\n", "Report 2026\n\n", "Name\tSales\n"])
def test_a_title_is_skipped_and_named(title):
    with pytest.warns(DictionaryWarning, match="line 1: .* is skipped as a title"):
        assert rows(title + CLEAN) == ROWS


def test_every_kind_of_source(tmp_path):
    path = tmp_path / "words.txt"
    path.write_text(CLEAN, "utf-8-sig")
    with path.open(encoding="utf-8") as text, path.open("rb") as binary:
        lines = CLEAN.splitlines(keepends=True)
        for source in (path, text, binary, lines, dict.fromkeys(lines), map(str.encode, lines)):
            assert rows(source) == ROWS
    path.write_text(CLEAN, "gb18030")
    assert rows(path, encoding="gb18030") == ROWS


@pytest.mark.parametrize(
    ("line", "row"),
    [
        ("machine learning", ("machine learning", None, None)),
        ("华为 Mate", ("华为 Mate", None, None)),
        ("iPhone 15 Pro", ("iPhone 15 Pro", None, None)),
        ("iPhone 15\t", ("iPhone 15", None, None)),
        ("阿司匹林 drug", ("阿司匹林", None, "drug")),
        ("阿司匹林 3 n1", ("阿司匹林", 3, "n1")),
        ("北京 9 LOC", ("北京", 9, "LOC")),
        ("权重词 １．５", ("权重词", 2, None)),
        ("权重词 1.5", ("权重词", 2, None)),
        ("删掉 0", ("删掉", 0, None)),
        ("没数过\t0", ("没数过", None, None)),
        ("没数过,0", ("没数过", None, None)),
        ("不怕慢，就怕站", ("不怕慢，就怕站", None, None)),
        ("#话题#", ("#话题#", None, None)),
        ("360", ("360", None, None)),
    ],
)
def test_single_rows(line, row):
    assert rows(line) == [row]


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("苹果\niPhone 15", ("iPhone 15", None, None)),
        ("苹果 9\n香蕉\niPhone 15", ("iPhone", 15, None)),
        ("苹果\n7 天酒店", ("7 天酒店", None, None)),
        ("苹果\nPlan B", ("Plan B", None, None)),
        ("苹果\t9\n香蕉\t3?", ("香蕉", None, None)),
        ("苹果\t9\n香蕉\tNaN", ("香蕉", None, None)),
        ("苹果 9 n\n香蕉 3 n 水果的一种", ("香蕉", 3, "n")),
        ("苹果 9\n梨 5\n香蕉 3 #待定", ("香蕉", 3, None)),
        ("苹果\n香蕉 # 待定", ("香蕉", None, None)),
        ("苹果 9\n香蕉 -3", ("香蕉", None, None)),
        ("苹果\t9\n香\t蕉\t3", ("香", None, None)),
    ],
)
def test_a_doubtful_row_is_loaded_and_named(tmp_path, text, row):
    path = tmp_path / "words.txt"
    path.write_text(text, "utf-8")
    with pytest.warns(DictionaryWarning, match=f"words.txt, line {len(text.splitlines())}: "):
        assert rows(path)[-1] == row


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("今天下雨\n".encode() + "星澜\n".encode("gbk"), "line 2: not valid utf-8.*gb18030"),
        ("今天下雨".encode("utf-16"), "line 1: not valid utf-8.*utf-16"),
        ("abc 1".encode("utf-16-le"), "line 1: .*NUL"),
        (f"今天下雨\n{'长' * 300}".encode(), "line 2: .*the limit is 256"),
        ("今天下雨,苹果,香蕉".encode(), "line 1: cannot tell which field"),
    ],
)
def test_a_bad_file_is_named_and_changes_nothing(tokenizer, tmp_path, content, message):
    path = tmp_path / "words.txt"
    path.write_bytes(content)
    tokenizer.add_word("我们走")
    for load in (tokenizer.load_userdict, tokenizer.set_dictionary):
        with pytest.raises(InputError, match="words.txt, " + message):
            load(path)
        with pytest.raises(FileNotFoundError, match="absent.txt"):
            load(tmp_path / "absent.txt")
    assert tokenizer.lcut("今天下雨我们走") == ["今天", "下雨", "我们走"]


def test_endless_input_is_refused(monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROWS", 1000)
    with pytest.raises(InputError, match="the limit is 1,000 lines"):
        read_dictionary(iter(lambda: "词", None))


def test_the_example_dictionaries_load(tokenizer):
    for path in (Path(__file__).parents[2] / "dicts").iterdir():
        tokenizer.load_userdict(path)
    assert {"Windows 11", "星澜晚霜"} <= set(tokenizer.lcut("Windows 11和星澜晚霜"))


def test_fuzzed_files_load_or_are_refused(tokenizer):
    rng = random.Random(0)
    parts = [
        *'词 \t,;，"\n\r\ufeff\u3000#0-.e²٣',
        "word",
        "freq",
        "n",
        "NR",
        "1e99",
        "9" * 40,
        "ab",
    ]
    outcomes = set()
    for _ in range(int(os.environ.get("SEG_FUZZ_ROUNDS", 3000))):
        data = bytearray("".join(rng.choices(parts, k=rng.randrange(25))).encode())
        if data and rng.random() < 0.1:
            data[rng.randrange(len(data))] = rng.randrange(256)
        try:
            with warnings.catch_warnings(action="ignore", category=DictionaryWarning):
                tokenizer.load_userdict(io.BytesIO(data))
            outcomes.add("loaded")
        except InputError as error:
            assert ", line " in str(error)
            outcomes.add("refused")
        text = data.decode(errors="replace")
        assert "".join(tokenizer.lcut(text)) == "".join(tokenizer.lcut(text, HMM=False)) == text
    assert outcomes == {"loaded", "refused"}


WORDS = ["云栖山庄", "青柠苏打", "雾岛咖啡", "晚风书店"]


def table(row, above="", below=""):
    lines = (row.format(w=word, i=index, n=index + 1) for index, word in enumerate(WORDS))
    return io.StringIO(above + "\n".join(lines) + below)


@pytest.mark.parametrize(
    ("row", "above", "below", "count", "tag"),
    [
        ("{w} 20 名词", "", "", 20, "n"),
        ("{w},饮品", "", "", None, None),
        ("{w},20,饮品", "", "", 20, "饮品"),
        ('"{w}"', "", "", None, None),
        ("'{w}',", "", "", None, None),
        ("{n}. {w}", "", "", None, None),
        ("{n}、{w}", "", "", None, None),
        ("({n}){w} 20", "", "", 20, None),
        ("{i} {w}", "", "", None, None),
        ("{i},{w}", "", "", None, None),
        ("{n}\t{w}\t20", "", "", 20, None),
        ("- {w}", "", "", None, None),
        ("{w}", "word\n", "", None, None),
        ("分店{i},{w},20", "name,word,count\n", "", 20, None),
        ("{i},{w},20", ",词语,词频\n", "\n4,合计,80", 20, None),
        ("{w} 20", "", "\nTotal 80", 20, None),
        ('{w},"上一行\n下一行"', "word,note\n", "", None, None),
        ("{w} nz 20 n 3", "", "", 20, "nz"),
        ("{w}/BRAND", "", "", None, "BRAND"),
        ("{w}：20", "", "", 20, None),
        ("| {w} | 20 |", "| word | count |\n|---|---|\n", "", 20, None),
        ("pin yin {i}\t{w}\t20", "", "", 20, None),
        ("{w};1.200.000", "", "", 1_200_000, None),
        ("{w},20", "word,count\n", "\nword,count\n", 20, None),
    ],
)
def test_each_column_is_decided_from_the_whole_file(row, above, below, count, tag):
    assert rows(table(row, above, below)) == [(word, count, tag) for word in WORDS]
    assert read_words(table(row, above, below)) == WORDS


def test_no_word_is_lost_to_what_looks_like_a_header_or_a_title():
    for extra in ("word count", "name", "关键词", "Total"):
        for place in range(1, 5):
            words = [*WORDS[:place], extra, *WORDS[place:]]
            assert read_words(words) == words
    assert read_words(["云栖山庄", "", "青柠苏打 3", "雾岛咖啡 4"]) == WORDS[:3]
    with pytest.warns(DictionaryWarning, match="line 1: .* could be a title"):
        assert read_words(["云栖山庄", "", *(f"{word} 3" for word in WORDS[1:])]) == WORDS


@pytest.mark.parametrize(
    ("row", "word"),
    [("yun'qi{i} {w} 2", "{w}"), ("{w} 饮品", "{w}"), ("{w}\t别名{i}", "{w}"),
     ("{w} 别名{i}", "{w} 别名{i}")],
)  # fmt: skip
def test_a_column_that_could_be_read_two_ways_is_named(row, word):
    with pytest.warns(DictionaryWarning, match="line 1: "):
        assert read_words(table(row)) == table(word).read().split("\n")


@pytest.mark.parametrize(
    "text", ["、".join(WORDS), ",".join(WORDS), str(WORDS), "甲乙,丙丁\n戊己,庚辛"]
)
def test_several_words_on_a_row_are_refused(text):
    with pytest.raises(InputError, match="line 1: .*one word on each line"):
        read_words(io.StringIO(text))


def test_numbers_belong_to_the_words_in_a_list_without_counts():
    words = ["Pixel 9", *WORDS[:2], "荣耀 90", *WORDS[2:]]
    with pytest.warns(DictionaryWarning, match="could mean"):
        assert read_words(words) == words


@pytest.mark.parametrize(
    ("row", "above"),
    [("{w}\t7.5\t{n}0", ""), ("{w} 7.5 30", ""), ("{w};7,5", ""), ("{w} 7,5", ""), ("7.5 {w}", ""),
     ("{i},{w},7.5", ",word,idf\n"), ("{w},30,7.5", "word,df,idf\n"), ("{w},30,7.5", ""),
     ("{w} 7.5", "  0.01\n")],
)  # fmt: skip
def test_idf_tables(row, above):
    assert read_idf(table(row, above)) == dict.fromkeys(WORDS, 7.5)


def test_stop_words_may_be_marks_and_numbers():
    words = ['"', "#", ",", "0", "1", "2", ";", "|", "、", "的", '"', "a", "n", "of course"]
    assert read_words(words) == words
