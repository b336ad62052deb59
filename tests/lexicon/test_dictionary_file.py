import io
import os
import random
import warnings
from pathlib import Path

import pytest

from seg import DictionaryWarning, InputError
from seg.lexicon import dictionary_file
from seg.lexicon.dictionary_file import read_dictionary

ROWS = [("云计算", 1200, "n"), ("deep learning", 30, "nz"), ("星澜", 5, "nr")]
CLEAN = "云计算 1200 n\ndeep learning 30 nz\n星澜 5 nr\n"


def rows(source, **options):
    table = read_dictionary(
        io.BytesIO(source.encode()) if isinstance(source, str) else source, **options
    )
    return list(zip(table.words, table.counts, table.tags, strict=True))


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


@pytest.mark.parametrize("title", ["产品词表\n\n", "Report 2026\n\n", "Name\tTimes\n"])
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
        ("苹果 9\n香蕉 -3", ("香蕉", None, None)),
        ("苹果\t9\n香\t蕉\t3", ("香", 3, None)),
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
    monkeypatch.setattr(dictionary_file, "MAX_WORDS", 1000)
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
