"""Install as users do, into an empty environment."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.mark.skipif(os.name == "nt", reason="POSIX paths and permissions")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_installs_and_cuts_with_nowhere_to_write(tmp_path, source):
    if source == "git" and not (ROOT / ".git").exists():
        pytest.skip("not a git clone")
    venv, home = tmp_path / "venv", tmp_path / "home"
    clean = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "NUMBA", "XDG"))}
    run(sys.executable, "-m", "venv", venv)
    target = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(venv / "bin/pip", "wheel", "--no-deps", "-w", tmp_path, ROOT, env=clean)
        (target,) = tmp_path.glob("seg-*-py3-none-any.whl")
        assert target.stat().st_size < 20_000_000
    run(venv / "bin/pip", "install", "--no-compile", target, env=clean)

    home.mkdir()
    (package,) = venv.glob("lib/*/site-packages/seg")
    assert (package / "py.typed").exists()
    for folder in (home, package):
        folder.chmod(0o555)
    # Permissions bind root only once it gives up its right to override them.
    drop = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if drop and not shutil.which("setpriv"):
        pytest.skip("root can write anywhere")
    done = run(
        *drop, venv / "bin/seg", "-p", input="今天下雨", cwd=home, env=clean | {"HOME": str(home)}
    )
    assert (done.stdout, done.stderr) == ("今天_t / 下雨_v\n", "")
    assert not list(home.iterdir()) and not list(package.rglob("*.o"))


EVERY_CALL = """
import sys
sys.modules["numba"] = sys.modules["safetensors"] = sys.modules["regex"] = None
import pickle, seg, seg.arrow, pyarrow
from seg.cli import main
text = "王小明在北京大学研究咖啡的味道，见www.example.org"
for turn in range(2):
    for HMM in (True, False):
        seg.lcut(text, HMM=HMM), seg.lcut_for_search(text * 999, HMM), seg.posseg.lcut(text, HMM)
    for mode in ("words", "search", "terms", "compact_terms", "tags", "entities"):
        list(seg.cut_batch([text] * 9, mode=mode)), seg.arrow.cut(pyarrow.array([text]), mode=mode)
    seg.lcut(text, True), list(seg.cut_with_confidence(text)), list(seg.tokenize(text))
    seg.search.query_terms(text), seg.posseg.tag(["咖啡"]), seg.entities(text)
    seg.analyse.extract_tags(text), seg.analyse.textrank(text), seg.analyse.extract_phrases(text)
    seg.learn(["沈知遥说"] * 9), seg.get_DAG(text), seg.suggest_freq("台中"), seg.get_FREQ("台中")
    seg.add_word("咖啡的", tag="nz"), seg.del_word("味道"), seg.add_pattern("见", "v")
    seg.dt.standard, seg.dt.keep_urls = "jieba", True
    seg.load_userdict(["研究 => 研 究"])
print(*pickle.loads(pickle.dumps(seg.lcut))(text)[3:6], main(["explain", "好"]))
"""


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_after_compiling_ahead_nothing_is_compiled_or_written(python, tmp_path):
    shutil.copytree(ROOT / "seg", tmp_path / "seg", ignore=shutil.ignore_patterns("__pycache__"))
    flags = ["compile", "--into-package", "--cpu", "generic"]  # as if built on another machine
    python("-m", "seg", *flags, env={"PYTHONPATH": str(tmp_path)}, cwd=tmp_path)
    for path in (tmp_path, *tmp_path.rglob("*")):
        path.chmod(0o555)
    before = sorted(tmp_path.rglob("*"))
    nowhere = {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    done = python("-B", "-c", EVERY_CALL, env=nowhere, cwd=tmp_path)
    assert done.stdout.endswith("研 究 咖啡的 0\n") and sorted(tmp_path.rglob("*")) == before


def test_a_frozen_app_runs_and_compiles_nothing(tmp_path):
    (tmp_path / "app.py").write_text(
        "import sys, seg\n"
        "seg.add_word('星澜晚霜', tag='nz')\n"
        "print(*seg.posseg.cut('星澜晚霜'), *seg.analyse.extract_tags('我们的咖啡'))\n"
        "print(seg.entities('他在北京')[0].label, 'numba' in sys.modules)\n",
        "utf-8",
    )
    # These are installed for other tests, and PyInstaller would follow numba's imports into them.
    unused = [f"--exclude-module={name}" for name in ("torch", "scipy", "matplotlib", "pandas")]
    run(sys.executable, "-m", "PyInstaller", "--paths", ROOT, *unused, "app.py", cwd=tmp_path)
    empty = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONUTF8": "1"}
    done = run(tmp_path / "dist" / "app" / "app", cwd=tmp_path / "dist", env=empty)
    assert done.stdout == "星澜晚霜/nz 咖啡\nLOC False\n"
