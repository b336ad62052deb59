"""Turn users' bytes and files into text."""

from __future__ import annotations

import os
from pathlib import Path

from seg.support.errors import InputError

StrPath = str | os.PathLike[str]
PACKAGE = Path(__file__).parent.parent


def undecodable(name: object, error: UnicodeDecodeError, first_line: int = 1) -> InputError:
    before = error.object[: error.start].decode(error.encoding, "replace")
    line = first_line + len(split_lines(before + " ")) - 1
    return InputError(
        f"{name}, line {line}: not valid {error.encoding}. Save it as UTF-8, or name its encoding, "
        "such as gb18030, big5 or utf-16 (encoding=, --encoding or --dict-encoding)"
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
