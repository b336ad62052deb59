"""Time and peak memory of whole processes: start-up, huge inputs, dictionaries, the commands."""

from __future__ import annotations

import os
import random
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.common import process, table
from seg.support.files import read_lines
from seg.support.han import is_han

_PEERS = ("jieba", "seg")


def start_up(data: Path, folder: Path) -> None:
    rows = []
    for name, call in (("jieba", "lcut"), ("rjieba", "cut"), ("seg", "lcut")):
        runs = [process(f"import {name}; {name}.{call}('今天天气很好')")[:2] for _ in range(7)]
        rows.append([name, *min(runs)])
    code = "import seg; seg.lcut('今天天气很好')"
    caches = [os.environ | {"NUMBA_CACHE_DIR": str(folder / f"cache{n}")} for n in range(3)]
    rows.append(["seg, first ever (compiling)", *min(process(code, env=e)[:2] for e in caches)])
    table("New process to first result", ["", "seconds", "peak MB"], rows)


def long_lines(data: Path, folder: Path) -> None:
    prose = "".join(filter(is_han, "".join(read_lines(data / "raw" / "news.txt.xz"))))
    (folder / "prose").write_text(prose, "utf-8")
    units = {"prose without punctuation": f"open({str(folder / 'prose')!r}, 'rb').read().decode()",
             "`的` repeated": "'的'", "`a1` repeated": "'a1'"}  # fmt: skip
    rows = []
    for name, unit in units.items():
        measured = []
        for size in (1_000_000, 10_000_000):
            code = (
                f"import seg, time; unit = {unit}\n"
                f"text = (unit * ({size} // len(unit) + 1))[:{size}]\n"
                "seg.lcut(text[:9999]); start = time.perf_counter(); seg.lcut(text)\n"
                "print(time.perf_counter() - start)"
            )
            measured.append(min((float(out), peak) for _, peak, out in map(process, [code] * 3)))
        (small, _), (large, peak) = measured
        rows.append([name, large, large / small, round(peak)])
    table("`lcut` of one line of 10M characters", ["", "seconds", "1M = 1", "peak MB"], rows)


def user_dictionaries(data: Path, folder: Path) -> None:
    rng, path = random.Random(0), folder / "million.txt"
    letters = [chr(code) for code in range(0x4E00, 0x4E00 + 5000)]
    words = ("".join(rng.choices(letters, k=rng.randint(2, 4))) for _ in range(1_000_000))
    path.write_text("".join(f"{word} {rng.randint(1, 9999)} n\n" for word in words), "utf-8")
    rows = []
    for name in _PEERS:
        start = f"import time, {name} as m; m.add_word('预热词'); m.lcut('预热词')\n"
        start += "t = time.perf_counter()\n"
        end = "\nprint(time.perf_counter() - t)"
        _, peak, load = process(f"{start}m.load_userdict({str(path)!r}); m.lcut('你好'){end}")
        rounds = (
            "for i in range(10000):\n"
            "    m.add_word(w := chr(0x4E00 + i) + '星澜'); m.lcut('我们今天去买了' + w + '的礼盒')"
        )
        each = min(float(process(start + rounds + end)[2]) for _ in range(3)) * 100
        rows.append([name, float(load), round(peak), each])
    header = ["", "1M words: seconds", "peak MB", "`add_word` then `lcut`: µs"]
    table("User dictionaries", header, rows)


def _command(module: str, *arguments: object) -> tuple[float, float]:
    code = f"import runpy; sys.argv = {['', *map(str, arguments)]}; runpy.run_module({module!r}, run_name='__main__')"  # noqa: E501
    return process(code, stdout=subprocess.DEVNULL)[:2]


def commands(data: Path, folder: Path) -> None:
    lines = [line for path in sorted((data / "raw").glob("*.xz")) for line in read_lines(path)]
    random.Random(0).shuffle(lines)
    text = "".join(f"{line}\n" for line in lines).encode()
    for name, size in (("large", 100_000_000), ("small", 2_000_000)):
        content = (text * (size // len(text) + 1))[:size]
        (folder / name).write_bytes(content[: content.rindex(b"\n") + 1])

    def rows() -> Iterator[list[object]]:
        for size, flags in (
            ("large", []),
            ("small", []),
            ("small", ["-a"]),
            ("small", ["-n"]),
            ("small", ["-p"]),
        ):
            _command("seg", folder / "small", *flags)  # compiles
            theirs, _ = _command("jieba", folder / size, *flags)
            own, peak = min(_command("seg", folder / size, *flags) for _ in range(3))
            megabytes = round((folder / size).stat().st_size / 1e6)
            yield [" ".join(["`seg", *flags]) + "`", megabytes, own, round(peak), theirs / own]
        for arguments in (["--jsonl"], ["--least-sure", "100"], ["discover"], ["--entities"]):
            _command("seg", *arguments, folder / "small")
            own, peak = _command("seg", *arguments, folder / "small")
            yield [f"`seg {' '.join(arguments)}`", 2, own, round(peak), "-"]

    table("Commands", ["", "file MB", "seconds", "peak MB", "`python -m jieba` = 1"], rows())


def run(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for benchmark in (start_up, long_lines, user_dictionaries, commands):
            benchmark(data, Path(folder))
