"""Write files whole or not at all, and never over an input."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from seg.support.errors import InputError
from seg.support.files import StrPath

STANDARD_INPUT, STANDARD_OUTPUT = 0, 1
Place = StrPath | int | None  # a path, a file descriptor, or an option that was not given


def _status(place: Place) -> os.stat_result | None:
    try:
        return None if place is None else os.stat(place)
    except OSError:
        return None


def _identity(place: Place) -> object:
    """What all the names of one file share. Pipes and terminals lose nothing, so have none."""
    if status := _status(place):
        return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
    return None if place is None or isinstance(place, int) else os.path.realpath(place)


def _is_stream(path: StrPath) -> bool:
    """Say whether it is a pipe, a device, or another name for standard output."""
    if not (status := _status(path)):
        return False
    return not stat.S_ISREG(status.st_mode) or _identity(path) == _identity(STANDARD_OUTPUT)


def check_outputs(outputs: Iterable[Place], inputs: Iterable[Place]) -> None:
    """Fail before a job if a result could not be written, or would replace another of its files."""
    roles = dict.fromkeys(filter(None, map(_identity, inputs)), "an input")
    for output in outputs:
        if output is not None and not isinstance(output, int) and not _is_writable(output):
            raise OSError(errno.EACCES, "cannot write a file there", os.fspath(output))
        if identity := _identity(output):
            if identity in roles:
                name = "standard output" if isinstance(output, int) else output
                raise InputError(f"{name}: is also {roles[identity]}; write to another file")
            roles[identity] = "another output"


def _is_writable(path: StrPath) -> bool:
    if os.path.isdir(path) or (os.path.exists(path) and not os.access(path, os.W_OK)):
        return False
    folder = os.path.dirname(os.path.realpath(path))
    return _is_stream(path) or (os.path.isdir(folder) and os.access(folder, os.W_OK))


@contextmanager
def replacing(path: StrPath, mode: int = 0o666) -> Iterator[Path]:
    """Yield a path to write, with the same endings; it takes `path`'s place once complete.

    A link is followed, a file keeps its mode and owner, and a pipe is written to.
    """
    endings = "".join(Path(path).suffixes[-2:])
    if _is_stream(path):
        import shutil
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            yield (partial := Path(folder, f"partial{endings}"))
            with partial.open("rb") as written, open(path, "ab") as stream:
                shutil.copyfileobj(written, stream)
        return
    target, old = Path(os.path.realpath(path)), _status(path)
    partial = target.with_name(f".partial-{os.urandom(6).hex()}{endings}")
    try:
        partial.touch(0o600 if old else mode, exist_ok=False)
        yield partial
        with partial.open("rb+") as complete:
            os.fsync(complete.fileno())
        if old:
            with suppress(PermissionError, AttributeError):  # only root may; Windows has no owners
                os.chown(partial, old.st_uid, old.st_gid)
            partial.chmod(stat.S_IMODE(old.st_mode))
        partial.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, os.fspath(partial)):
            error.filename = os.fspath(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def write_bytes(path: StrPath, data: bytes | memoryview) -> None:
    with replacing(path) as partial:
        partial.write_bytes(data)


def write_text(path: StrPath, text: str) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"))
