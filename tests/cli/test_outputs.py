"""No command destroys its input, and writing respects what is there."""

import os
import shutil
import stat
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import seg
from seg.cli import main
from seg.support.outputs import replacing, write_text

MODEL = Path(__file__).parent.parent / "stored" / "0.1.0" / "scratch.model"
posix = pytest.mark.skipif(os.name == "nt", reason="POSIX links, modes and pipes")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "corpus").mkdir()
    for name in ("corpus/a.txt", "b.txt", "words.txt", "plot.png"):
        (tmp_path / name).write_text("今天 下雨\n", "utf-8")
    shutil.copy(MODEL, tmp_path / "my.model")
    monkeypatch.chdir(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    yield tmp_path
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize(
    "command",
    [
        "train corpus -o corpus/a.txt",
        "train b.txt -o ./corpus/../b.txt",
        "train b.txt --dev corpus -o corpus/a.txt",
        "train b.txt --from my.model -o my.model",
        "train b.txt --dict words.txt -o words.txt",
        "train b.txt -o plot.png --plot plot.png",
        "train b.txt -o new.png --plot new.png",
        "embed b.txt -o b.txt",
        "teach corpus -o corpus/a.txt",
        "discover b.txt -o b.txt",
        "discover b.txt --model my.model -o my.model",
        "discover b.txt -u words.txt -o words.txt",
    ],
)
def test_an_output_that_is_another_of_the_files_is_refused(folder, capfd, command):
    if not command.startswith("discover"):
        pytest.importorskip("torch")
    assert main(command.split()) == 1
    assert "is also an" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "stream"),
    [("discover -o b.txt", "stdin"), ("b.txt", "stdout"), ("evaluate b.txt", "stdout"),
     ("explain b.txt", "stdout"), ("-u b.txt words.txt", "stdout")],
)  # fmt: skip
def test_so_is_a_redirection(folder, arguments, stream):
    with open("b.txt", "rb" if stream == "stdin" else "ab") as file:
        command = [sys.executable, "-m", "seg", *arguments.split()]
        done = subprocess.run(command, stderr=subprocess.PIPE, **{stream: file})
    assert done.returncode == 1 and b"is also an input" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "output"),
    [("-d b.txt", "今天   下雨\n"), ("-p b.txt -d |", "今天_t| _x|下雨_v\n"),
     ("corpus/a.txt -d b.txt", "今天   下雨\n" * 2)],
)  # fmt: skip
def test_a_file_after_a_bare_flag_is_a_file(folder, capfd, arguments, output):
    assert main(arguments.split()) == 0
    assert capfd.readouterr().out == output
    assert main(["-d", "absent.txt"]) == 1


@posix
def test_a_link_is_followed_and_a_mode_is_kept(tmp_path):
    real, link = tmp_path / "real.json", tmp_path / "link.json"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    seg.Vocabulary().fit([["猫"]]).save(link)
    assert link.is_symlink() and stat.S_IMODE(real.stat().st_mode) == 0o640
    assert "猫" in seg.Vocabulary.load(real)


@posix
def test_a_pipe_stays_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=write_text, args=(pipe, "今天"))
    writer.start()
    assert pipe.read_text("utf-8") == "今天" and pipe.is_fifo()
    writer.join()


def test_a_failed_write_leaves_the_old_file(folder):
    with pytest.raises(KeyboardInterrupt), replacing("b.txt") as partial:
        partial.write_text("half")
        raise KeyboardInterrupt
    assert not list(folder.glob(".partial*"))
