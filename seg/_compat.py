"""jieba's module-level settings and helpers, under the name of the module that it keeps them in."""

from __future__ import annotations

import logging
import re
import sys
from typing import IO, Any

from seg.support.files import PACKAGE, as_text
from seg.support.threads import count_workers
from seg.tokenizer import dt

strdecode = as_text
PY2, text_type, string_types, xrange = False, str, (str,), range
default_encoding = sys.getfilesystemencoding()
check_paddle_install = {"is_paddle_installed": False}

# seg logs nothing.
default_logger = logging.getLogger("seg")
log_console = logging.NullHandler()

# Programs replace these to let user words hold spaces and symbols, which seg's always can.
re_han_default = re.compile(r"([\w+#&.%-]+)")
re_skip_default = re.compile(r"(\r?\n|\s)")
re_eng = re.compile(r"[0-9A-Za-z]")
re_userdict = re.compile(r"(.+?)( \d+)?( [a-z]+)?$")


def setLogLevel(log_level: int | str) -> None:
    default_logger.setLevel(log_level)


def enable_paddle() -> None:
    """Does nothing: the network is always on."""


def enable_parallel(processnum: int | None = None) -> None:
    """Cut the lines of one long text on several threads."""
    dt.workers = count_workers(processnum)


def disable_parallel() -> None:
    dt.workers = 1


def get_module_res(*parts: str) -> IO[bytes]:
    return PACKAGE.joinpath(*parts).open("rb")


def resolve_filename(f: Any) -> str:
    return str(f.name) if hasattr(f, "name") else repr(f)
