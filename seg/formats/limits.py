"""How large a word table may be."""

from seg.workspace.piece import MAX_WORD_LENGTH

MAX_ROWS = 10_000_000
MAX_FILE_SIZE = 500_000_000
MAX_CUT = 31  # the furthest offset at which an entry can ask to be cut
SHARED_COUNTS = 1 << 14  # counts repeat, and a million ints of their own would take 32 MB


def word_problem(word: str) -> str | None:
    if len(word) > MAX_WORD_LENGTH:
        return f"{word[:20]!r}... has {len(word)} characters; the limit is {MAX_WORD_LENGTH}"
    return None
