import pytest

import seg
from seg import InputError
from seg.cli import main
from seg.formats.corpus import read_corpus
from seg.tools.evaluate import evaluate

WORDS = [["中央", "电视台", "/", "好"], ["再见"]]


def conllu(*words):
    return "".join(f"{n}\t{word}\t_\tX\t_\t_\t0\t_\t_\t_\n" for n, word in enumerate(words, 1))


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "corpus.txt").write_bytes(text.encode())
        return [sentence.words for sentence in read_corpus(tmp_path / "corpus.txt")]

    return read


@pytest.mark.parametrize(
    "text",
    [
        "中央 电视台 / 好\n再见",
        "\ufeff\r\n中央\u3000电视台\t/  好 \r\n\r\n再见\r\n",
        "中央/n 电视台/n //w 好/a\n再见/v\n",
        "19980101-01-001-001/m [中央/n 电视台/n]nt //w 好/a\n19980101-01-001-002/m 再见/v",
        "中\tB\n央\tE\n电\tB\n视\tM\n台\tE\n/\tS\n好\tS\n\n再 b\n见 e",
        "中央 / 电视台 / / / 好\n再见",
        "中央/ 电视台/ // 好\n再见",
        "中央|电视台|/|好\n再见",
        "中央,电视台,/,好\n再见",
        "中央_n 电视台_n /_x 好_a\n再见_v",
        "中央\tn\n电视台\tn\n/\tw\n好\ta\n\n再见\tv\n",
        "中央\n电视台\n/\n好\n\n再见\n",
        "# text = x\n1-2\t中央电视台"
        + "\t_" * 8
        + "\n"
        + conllu(*WORDS[0])
        + "\n"
        + conllu("再见"),
    ],
)
def test_every_format(read, text):
    assert read(text) == WORDS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n \n", "line 1: the corpus is empty"),
        ("今天 下雨\n今天下雨，路很滑。", "line 2: .* is not segmented"),
        ("今天下雨路很滑\n明天天气会很好", "line 1: the text is not segmented"),
        ('{"tokens": ["今天"]}\n{"tokens": [1]}', "line 2: not a JSON object with tokens"),
        ("今天/t 下雨/v\n路/n 很 滑/a", "line 2: '很' is not word/tag"),
        ("今 B\n天 E\n下 M\n", "line 3: the tag M cannot come outside"),
        ("今 B\n天 E\n下 B\n\n雨 S", "line 3: .*no E"),
        ("今 B\n天 E\n下雨 S\n", "line 3: .*not one character"),
        (conllu("今天", "下雨") + "3\t了\n", "line 3: a CoNLL-U row"),
    ],
)
def test_flaws_are_named(read, text, message):
    with pytest.raises(InputError, match="corpus.txt, " + message):
        read(text)


def test_a_bracket_that_opens_no_compound_is_text(read):
    assert read("a/nx [i/nx ]/w [/w [中央/n 台/n]/nt") == [["a", "[i", "]", "[", "中央", "台"]]


def test_scores():
    cut = {"研究生命起源": ["研究生", "命", "起源"], "北京大学": ["北京大学"]}.get
    scores = evaluate(cut, [["研究", "生命", "起源"], ["北京", "大学"]], lambda word: word < "研")
    assert (scores.precision, scores.recall, scores.unknown_recall) == (25, 20, 50)
    assert (scores.f1, scores.crossings) == (pytest.approx(200 / 9), 200)


@pytest.mark.parametrize(
    "flags",
    [[], ["-d"], ["-d", "|"], ["-d", "/"], ["-d", "\t"], ["-d", "_"], ["-p"], ["-d", "-p"],
     ["-d", "-p", "/"], ["-d", "|", "-p", ":"], ["-d", "/", "-p"], ["--jsonl"], ["--jsonl", "-p"]],
    ids=str,
)  # fmt: skip
def test_it_reads_whatever_the_command_writes(read, tmp_path, capfd, lines, flags):
    texts = [*lines[:30], "速度是5 m/s，a|b和x_y 都 对", "", "/开头，结尾|"]
    (tmp_path / "text.txt").write_text("\n".join(texts), "utf-8")
    assert main([str(tmp_path / "text.txt"), *flags]) == 0
    wanted = [[word for word in seg.lcut(text) if word != " "] for text in texts if text]
    assert read(capfd.readouterr().out) == wanted
