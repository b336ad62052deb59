"""Keep URLs and e-mail addresses whole."""

from seg.native.kernel import helper, kernel
from seg.text.characters import DIGIT, LETTER
from seg.text.piece import CUT, GLUE, Piece
from seg.text.units import Rules


def _ascii_set(marks: str) -> tuple[int, int]:
    """Return a set of ASCII codes as two masks: codes 32 to 79, and 80 to 127."""
    mask = sum(1 << (ord(mark) - 32) for mark in marks)
    return mask & ((1 << 48) - 1), mask >> 48


_URL_MARKS = _ascii_set("-._~:/?#@!$&*+,;=%")
_URL_ENDS = _ascii_set("/_=-~#")
_MAILBOX_MARKS = _ascii_set("._%+-")
_HOST_MARKS = _ascii_set(".-")
_NO_MARKS = (0, 0)
_AT, _COLON, _SLASH, _POINT, _W = map(ord, "@:/.w")


@helper
def _is_part(piece: Piece, step: int, marks: tuple[int, int]) -> bool:
    """Say whether the step is ASCII letters, digits or one of the marks."""
    if not 0 <= step < piece.steps:
        return False
    code = piece.codes[piece.starts[step]] - 32
    if not 0 < code < 96:
        return False
    is_mark = (marks[0] >> code if code < 48 else marks[1] >> (code - 48)) & 1
    return bool(is_mark or LETTER <= piece.kinds[step] <= DIGIT)


@helper
def _run_end(piece: Piece, first: int, marks: tuple[int, int], last: tuple[int, int]) -> int:
    end = first
    while _is_part(piece, end, marks):
        end += 1
    while end > first and not _is_part(piece, end - 1, last):
        end -= 1
    return end


@kernel
def keep_addresses(rules: Rules, piece: Piece) -> None:
    letters, starts = piece.letters, piece.starts
    step = done = 0
    while step + 3 < piece.steps:
        first = end = step
        if _is_part(piece, step, _NO_MARKS):
            mark, at = letters[step + 1], starts[step]
            scheme = mark == _COLON and letters[step + 2] == letters[step + 3] == _SLASH
            www = mark == _POINT and starts[step + 1] - at == 3 and letters[step] == _W
            if scheme or (www and piece.codes[at + 1] | 32 == piece.codes[at + 2] | 32 == _W):
                end = _run_end(piece, step, _URL_MARKS, _URL_ENDS)
            elif mark == _AT:
                host_end = _run_end(piece, step + 2, _HOST_MARKS, _NO_MARKS)
                for part in range(step + 3, host_end):
                    if letters[part] == _POINT:
                        end = host_end
                while first > done and _is_part(piece, first - 1, _MAILBOX_MARKS):
                    first -= 1
                while not _is_part(piece, first, _NO_MARKS):
                    first += 1
        if end > step + 1:
            for gap in range(first + 1, end):
                piece.gaps[gap] = GLUE
            if piece.gaps[first] != GLUE:
                piece.gaps[first] = CUT
            piece.gaps[end] = CUT
            step = done = end
        else:
            step += 1
