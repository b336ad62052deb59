import json
import os
import subprocess
import sys

import pytest

import seg
from seg.cli import main, rendering


@pytest.fixture
def command(python, tmp_path):
    def run(*arguments, text="", **options):
        stdin = text.encode() if isinstance(text, str) else text
        return python("-m", "seg", *arguments, stdin=stdin, cwd=tmp_path, **options)

    return run


@pytest.mark.parametrize(
    ("flags", "output"),
    [
        ([], "今天 / 下雨\n\n图书馆\n"),
        (["-d"], "今天 下雨\n\n图书馆\n"),
        (["-q", "-n", "--delimiter", "|"], "今天|下雨\n\n图书馆\n"),
        (["-p"], "今天_t / 下雨_v\n\n图书馆_n\n"),
        (["-a"], "今天 / 天下 / 下雨\n\n图书 / 图书馆 / 书馆\n"),
        (["-u", "words.txt", "--force"], "今 / 天下 / 雨\n\n图书馆\n"),
        (["-D", "words.txt", "-n"], "今 / 天下 / 雨\n\n图 / 书 / 馆\n"),
    ],
)
def test_jiebas_flags(command, tmp_path, flags, output):
    (tmp_path / "words.txt").write_text("天下 5", "utf-8")
    done = command(*flags, text="\ufeff今天下雨\r\n\r\n图书馆", env={"LC_ALL": "C"})
    assert (done.stdout, done.stderr) == (output, "")


def test_large_files_in_other_encodings_keep_their_order(command, tmp_path, lines):
    (tmp_path / "a.txt").write_text("\r\n".join(lines * 100), "utf-16", newline="")
    wanted = "".join(" / ".join(seg.lcut(line)) + "\n" for line in lines) * 200
    assert command("a.txt", "--encoding", "utf-16", "a.txt").stdout == wanted


def test_json_lines(command):
    record = json.loads(command("--jsonl", "-p", text='"下雨"\n').stdout)
    assert record["tokens"][1] == {"word": "下雨", "start": 1, "end": 3, "tag": "v"}
    record = json.loads(command("--jsonl", "-a", text="图书馆").stdout)
    assert record["tokens"][-1] == {"word": "书馆", "start": 1, "end": 3}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "standard input, line 50001: not valid utf-8"),
        (["absent.txt"], "absent.txt: "),
        (["--standard", "msr"], "no standard 'msr'"),
        (["--encoding", "hex"], "unknown encoding"),
    ],
)
def test_errors_are_one_message(command, arguments, message):
    done = command(*arguments, text="好\n".encode() * 50_000 + "你好".encode("gbk"), check=False)
    assert done.returncode and message in done.stderr and "Traceback" not in done.stderr


def test_a_pipe_is_answered_line_by_line_and_may_close(tmp_path, lines):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-m", "seg"], **pipes) as process:
        process.stdin.write("今天下雨\n".encode())
        process.stdin.flush()
        assert process.stdout.readline().decode() == "今天 / 下雨\n"
        process.stdout.close()
        process.stdin.write("\n".join(lines).encode())
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_long_file_shows_progress_on_a_terminal(tmp_path, lines):
    import termios

    (tmp_path / "long.txt").write_text("\n".join(lines * 800), "utf-8")
    reader, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    arguments = [sys.executable, "-m", "seg", tmp_path / "long.txt"]
    subprocess.run(arguments, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    os.close(terminal)
    assert b"100%" in os.read(reader, 65536)


def test_evaluate(command, tmp_path):
    (tmp_path / "gold.txt").write_text("今天 下雨\n今 天下 雨\n", "utf-8")
    figures = [line[16:22].strip() for line in command("evaluate", "gold.txt").stdout.splitlines()]
    assert figures == ["50.00", "40.00", "44.44", "-", "400.00"]


def test_explain(command):
    words = ["-w", "们的", "-w", "好朋友", "-w", "好朋", "-w", "A"]
    output = command("explain", "他们的好朋友A1", *words).stdout
    assert "他们 / 的 / 好朋友 / A1" in output and "他    B    " in output
    for verdict in (
        "们的 at 1: lost: cost",
        "好朋友 at 3: won",
        "好朋 at 3: lost",
        "A at 6: lost: it begins",
    ):
        assert verdict in output


def test_the_least_sure_clauses_are_short_varied_and_ready_to_train_on(command, lines):
    doubtful = ["黑曜冥蛟王啸月", "他见过黑曜冥蛟王", "赤霄焚天诀难练"]
    text = "\n".join([*doubtful * 3, "哈" * 3000, "".join(lines), "我们"])
    chosen = command("--least-sure", "12", text=text).stdout.splitlines()
    assert all(line.split() == seg.lcut(line.replace(" ", "")) for line in chosen[:2])
    clauses = [line.replace(" ", "") for line in chosen]
    assert len(set(clauses)) == 12 and max(map(len, clauses)) < 50 and "哈哈" not in str(clauses)
    assert clauses[0] in doubtful


def test_discovered_words_load_as_a_dictionary(command, tmp_path, tokenizer):
    text = "沈知遥说，今天下雨。\n老师表扬了沈知遥。\n一共三百二十七个。\n"
    command("discover", "-o", "new.txt", text=text)
    assert (tmp_path / "new.txt").read_text("utf-8") == "沈知遥 2 nr\n"
    tokenizer.load_userdict(tmp_path / "new.txt")
    assert tokenizer.get_FREQ("沈知遥") == 2


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("closed", [True, False])
def test_every_line_ending_gives_one_line_for_each(command, end, closed):
    assert command(text=f"今天{end}{end}下雨{end * closed}").stdout == "今天\n\n下雨\n"


def test_the_texts_encoding_is_not_the_dictionarys(command, tmp_path):
    (tmp_path / "utf8.txt").write_text("今天下雨", "utf-8")
    (tmp_path / "gbk.txt").write_text("今天下雨", "gbk")
    text, flags = "今天下雨了".encode("gbk"), ["--encoding", "gbk", "-u"]
    assert command(*flags, "utf8.txt", text=text).stdout == "今天下雨 / 了\n"
    assert "--dict-encoding" in command(*flags, "gbk.txt", text=text, check=False).stderr
    assert command(*flags, "gbk.txt", "--dict-encoding", "gbk", text=text).stdout[:4] == "今天下雨"


@pytest.mark.parametrize("flags", [[], ["-p"], ["--jsonl"], ["--jsonl", "-p"]], ids=str)
def test_a_long_line_is_written_in_parts_that_make_the_same_line(
    tmp_path, monkeypatch, capfd, lines, flags
):
    (tmp_path / "long.txt").write_text('"\\\t\n\n' + "".join(lines) * 50, "utf-8")
    outputs = []
    for limit in (10**9, 1):
        monkeypatch.setattr(rendering, "_LONG_LINE", limit)
        assert main([str(tmp_path / "long.txt"), *flags]) == 0
        outputs.append(capfd.readouterr().out)
    assert outputs[0] == outputs[1] and outputs[0].count("\n") == 3


@pytest.mark.skipif(os.name != "nt", reason="elsewhere the shell does it")
def test_wildcards_are_expanded(command, tmp_path):
    for name, text in (("b[1].txt", "下雨"), ("a.txt", "今天")):
        (tmp_path / name).write_text(text, "utf-8")
    assert command("-d", "*.txt").stdout == "今天\n下雨\n"
    assert command("b[1].t?t").stdout == "下雨\n"
