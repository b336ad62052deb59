"""Make the virtual environments that the other scripts run in, on any system."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tomllib
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
OLDEST_PYTHON = PROJECT["requires-python"].removeprefix(">=")


def run(*command: object, **variables: str) -> None:
    """Run a step of the set-up, leaving standard input and output to the job itself."""
    arguments, environment = list(map(str, command)), os.environ | variables
    if subprocess.call(arguments, stdin=subprocess.DEVNULL, stdout=sys.stderr, env=environment):
        sys.exit(f"this failed: {' '.join(arguments)}")


def finish(*command: object, cwd: Path | None = None) -> None:
    """Run the job, and end as it does."""
    arguments = list(map(str, command))
    os.chdir(cwd or os.curdir)
    if os.name == "nt":
        sys.exit(subprocess.call(arguments))
    os.execv(arguments[0], arguments)


def requirements(*extras: str) -> list[str]:
    optional = PROJECT["optional-dependencies"]
    return [*PROJECT["dependencies"], *(name for extra in extras for name in optional[extra])]


def from_conda(folder: Path, *packages: str, platform: str | None = None) -> None:
    if not shutil.which("micromamba"):
        sys.exit(f"this needs micromamba, to fetch {packages[0]} from conda-forge")
    if not (folder / "fetched").exists():
        shutil.rmtree(folder, ignore_errors=True)
        where = ["--platform", platform] if platform else []
        options = ["--yes", "--quiet", "--channel", "conda-forge", "--prefix", folder, *where]
        run("micromamba", "create", *options, *packages, CONDA_OVERRIDE_GLIBC="2.36")
        (folder / "fetched").touch()


def find_python(version: str) -> str:
    """Take a version such as 3.15, or 3.14t for a free-threaded build."""
    found = shutil.which(f"python{version}")
    if found and not subprocess.call([found, "-c", "import ensurepip"], stderr=subprocess.DEVNULL):
        return found
    folder, number = ROOT / f".venv-python{version}", version.removesuffix("t")
    build = f"*_cp{version.replace('.', '')}"
    from_conda(folder, f"python={number}={build}")
    return str(folder / ("python.exe" if os.name == "nt" else f"bin/python{version}"))


def environment(name: str, extras: str = "", python: str = "", lowest: bool = False) -> Path:
    """Return the Python of an environment with this checkout in it, making it if need be."""
    folder, project = ROOT / name, f"{ROOT}[{extras}]" if extras else str(ROOT)
    inside = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    wanted = f"{project} {zlib.crc32((ROOT / 'pyproject.toml').read_bytes())}"
    if not (folder / "installed").exists() or (folder / "installed").read_text("utf-8") != wanted:
        base = find_python(python) if python else os.environ.get("PYTHON", sys.executable)
        run(base, "-m", "venv", "--clear", folder)
        pins = [name.replace(">=", "==") for name in requirements("arrow")] * lowest
        quietly = ["--quiet", "--disable-pip-version-check"]
        run(inside, "-m", "pip", "install", *quietly, "--editable", project, *pins)
        (folder / "installed").write_text(wanted, "utf-8")
    return inside
