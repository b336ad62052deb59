"""Say how to install an optional part, when an import shows that it is missing."""

from collections.abc import Iterator
from contextlib import contextmanager


class MissingExtra(ImportError):
    pass


@contextmanager
def needing(extra: str) -> Iterator[None]:
    try:
        yield
    except MissingExtra:
        raise
    except ImportError as error:
        raise MissingExtra(
            f"this needs seg[{extra}] ({error}). In a clone of seg, run: pip install '.[{extra}]'  "
            f"or, by URL: pip install 'seg[{extra}] @ git+URL'",
            name=error.name,
        ) from error
