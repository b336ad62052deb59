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
