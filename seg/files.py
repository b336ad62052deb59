"""Reading users' text files and writing ours."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

StrPath = str | os.PathLike[str]


class InputError(ValueError):
    """A file that cannot be used; the message names it, the line and the cause."""


class DictionaryWarning(UserWarning):
    """A row of a dictionary was loaded, but perhaps not as its writer meant."""


def undecodable(name: object, error: UnicodeDecodeError, first_line: int = 1) -> InputError:
    line = first_line + error.object[: error.start].decode(error.encoding, "replace").count("\n")
    return InputError(
        f"{name}, line {line}: not valid {error.encoding}. Save it as UTF-8, "
        "or name its encoding (encoding= or --encoding), such as gb18030, big5 or utf-16"
    )


def decode(
    data: bytes | bytearray, name: object, encoding: str = "utf-8", first_line: int = 1
) -> str:
    """Decode strictly, and drop a byte order mark."""
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise undecodable(name, error, first_line) from None


def as_text(text: object) -> str:
    """Return a str as it is, and bytes decoded as UTF-8."""
    if isinstance(text, str):
        return text
    if not isinstance(text, bytes | bytearray):
        raise TypeError(f"expected str or bytes, not {type(text).__name__}")
    try:
        return text.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        error.reason += "; decode other encodings first, as in .decode('gb18030'), big5 or utf-16"
        raise


def split_lines(text: str) -> list[str]:
    """Split at LF, CRLF and CR only, so that line numbers are an editor's."""
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n")


def read_lines(path: StrPath, encoding: str = "utf-8") -> list[str]:
    """Return the lines of a text file, which may be xz-compressed."""
    data = Path(path).read_bytes()
    if os.fspath(path).endswith(".xz"):
        import lzma

        try:
            data = lzma.decompress(data)
        except lzma.LZMAError as error:
            raise InputError(f"{path}: {error}") from None
    return split_lines(decode(data, path, encoding))


def check_output(output: StrPath, inputs: Iterable[StrPath | None]) -> None:
    """Fail before a long job if its result could not be written, or would replace an input."""
    path = Path(output)
    if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise OSError(errno.EACCES, "cannot write a file there", str(path))
    if path.exists() and any(
        name and os.path.exists(name) and path.samefile(name) for name in inputs
    ):
        raise InputError(f"{path}: is also an input; choose another name for the output")


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a path to write; it replaces `path` only once it is complete."""
    target = Path(path)
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: StrPath, text: str) -> None:
    with replacing(path) as partial:
        partial.write_bytes(text.encode(errors="backslashreplace"))
