import csv
import io
import json

import pytest

import seg
from seg.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capfdbinary):
    monkeypatch.chdir(tmp_path)

    def run(content, *arguments, encoding="utf-8"):
        (tmp_path / "in").write_bytes(content.encode(encoding))
        status = main([*arguments, "in", "--encoding", encoding])
        output, errors = capfdbinary.readouterr()
        return errors.decode() if status else output.decode()

    return run


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_column_is_cut_and_the_rows_come_back(run, delimiter, end):
    rows = [["id", " text ", "score"], ["1", '今天,"下雨"\r\n了', "-5"], [], ["2", "", ""]]
    csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator="\r\n").writerows(rows)
    content = "报表\r\n" + text.getvalue() + f"3{delimiter}好"
    content = content.replace("\r\n", end).replace(f'""{end}了', '""\r\n了')
    output = run(content, "--column", "text", "-d", "|")
    assert list(csv.reader(io.StringIO(output, newline=""), delimiter=delimiter)) == [
        ["报表"], [*rows[0], "words"], [*rows[1], '今天|,|"|下雨|"|\r\n|了'], [], [*rows[3], ""],
        ["3", "好", "", "好"],
    ]  # fmt: skip


def test_many_rows_keep_their_order(run, lines):
    output = run("text\n" + "\n".join(lines * 30), "--column", "text", "--terms", "--into", "t")
    found = [(row["text"], row["t"].split(" / ")) for row in csv.DictReader(io.StringIO(output))]
    assert found == [(line, seg.search.terms(line)) for line in lines] * 30


def test_text_stays_text_in_a_spreadsheet(run):
    output = run("text\n=1+1\n@今天\n-好\n-3\n", "--column", "text", encoding="gbk")
    assert output.splitlines() == [
        "\ufefftext,words", "'=1+1,'= / 1 / + / 1", "'@今天,'@ / 今天", "'-好,'- / 好", "-3,'- / 3"
    ]  # fmt: skip


def test_a_field_is_cut_and_each_line_is_otherwise_as_it_was(run):
    content = '{"n": 1e999, "text":"今天下雨"} \n\n{"text": null}'
    assert run(content, "--field", "text").splitlines() == [
        '{"n": 1e999, "text":"今天下雨", "words": ["今天", "下雨"]}',
        '{"text": null, "words": null}',
    ]
    record = json.loads(run('{"text": "音乐"}', "--field", "text", "-p", "--jsonl"))
    assert record["tags"] == [{"word": "音乐", "start": 0, "end": 2, "tag": "n"}]


@pytest.mark.parametrize(
    ("content", "flag", "message"),
    [
        ("id;body\n1;好", "--column", "in, line 1: no column 'text'; it has 'id', 'body'"),
        ("", "--column", "no column 'text'"),
        ("text,words\n好,好", "--column", "it has a column 'words'; name another with --into"),
        ("id,text\n1,好\n2,好,很好", "--column", "in, line 3: it has 3 cells"),
        ('id,text\n1,"好\n2,好', "--column", "in, line 3: unexpected end of data"),
        ('{"text": "好"}\n{"text": "好', "--field", "in, line 2: not JSON"),
        ('{"body": "好"}', "--field", "in, line 1: no field 'text'; it has 'body'"),
        ('{"text": 3}', "--field", "holds int, not text"),
        ("[]", "--field", "not a JSON object"),
    ],
)
def test_a_flaw_is_named(run, content, flag, message):
    assert message in run(content, flag, "text")


def test_modes_patterns_and_stop_words(run, tmp_path):
    (tmp_path / "stop.txt").write_text("科学", "utf-8")
    assert run("我们的科学院。", "--search", "--stop-words", "stop.txt") == "学院 / 科学院\n"
    assert run("用GPT-4o。", "--pattern", r"GPT-\w+", "--drop-stop-words") == "用 / GPT-4o\n"
    assert run("軟體", "--compact-terms") == "软体\n"
    assert "the pattern '(' is not valid" in run("", "--pattern", "(")


def test_keywords_with_an_idf_table_of_ones_own(run):
    documents = "咖啡价格上涨\n咖啡产量下降\n\n咖啡和茶叶\n"
    assert run(documents, "idf", "-o", "idf.txt") == ""
    text = "咖啡的市场价格很高。茶叶的市场价格很低。咖啡，35%，35%，35%"
    rows = [line.split("\t") for line in run(text, "keywords", "--idf", "idf.txt").splitlines()]
    assert [row[0] for row in rows if row[2] == "word"][-1] == "咖啡"
    assert "35%" not in str(rows)
    assert "too little text" in run("咖啡", "idf")


@pytest.mark.parametrize("command", ["keywords", "idf", "discover"])
def test_other_commands_read_a_column_or_a_field(run, command):
    texts = ["沈知遥说咖啡价格上涨", "记者采访了沈知遥", "咖啡和茶叶"]
    wanted = run("\n".join(texts), command)
    table = "words,text\n" + "".join(f"别的内容,{text}\n" for text in texts)
    records = "\n".join(json.dumps({"words": "别的内容", "text": text}) for text in texts)
    assert run(table, command, "--column", "text") == run(records, command, "--field", "text")
    assert run(table, command, "--column", "text") == wanted and "沈知遥" in wanted


def test_a_header_in_capitals_and_spaces_after_the_commas(run):
    output = run('ID, TEXT\n1, "今天,下雨"\n', "--column", "text", "-d", "|")
    assert output.splitlines() == ["ID,TEXT,words", '1,"今天,下雨","今天|,|下雨"']
