"""Show why a text was cut as it was."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Iterator

from seg.engine import hearing
from seg.engine.marginals import BACKWARD, ROW
from seg.engine.modes import CONFIDENCE
from seg.engine.vectors import GATE_ONE
from seg.engine.viterbi import B, E, M, S
from seg.lexicon.trie import LABEL_SHIFT, WORD
from seg.lexicon.user_matches import DELETED, FORCED, HINT
from seg.text.piece import Piece
from seg.tokenizer import Tokenizer


def explain(tokenizer: Tokenizer, text: str) -> str:
    """Return the words, a row for each character, and a verdict on each user word found."""
    modes = tokenizer.known_words().modes
    tolerance = modes.engine.heads[modes.standard].tolerance
    rows, verdicts = [("text", "tag", "confidence", "dictionary words that start here")], []
    for piece in modes[CONFIDENCE, True].pieces(text):
        found: list[list[str]] = [[] for _ in range(piece.kept)]
        for index in range(piece.matches):
            first, length = int(piece.match_starts[index]), int(piece.match_lengths[index])
            if first >= piece.kept:
                continue
            start = int(piece.starts[first])
            word = _shown(text[start : piece.starts[first + length]])
            if index >= piece.lexicon_matches:
                count = int(modes.counts.user.counts[piece.match_slots[index]])
                allowed = hearing.tolerance_for(tolerance, length, count)
                verdicts.append((start, f"{word} at {start}: {_verdict(piece, index, allowed)}"))
            elif piece.match_values[index] & WORD:
                found[first].append(word)
        for step, (tag, chance) in enumerate(_tags(piece)):
            unit = _shown(text[piece.starts[step] : piece.starts[step + 1]])
            rows.append((unit, "BMES"[tag], f"{chance:.3f}", " ".join(found[step])))
    lines = [" / ".join(map(_shown, tokenizer.lcut(text))), "", *_aligned(rows)]
    if verdicts:
        lines += ["", "User words", *(verdict for _, verdict in sorted(verdicts))]
    return "\n".join(lines)


def _tags(piece: Piece) -> Iterator[tuple[int, float]]:
    for step in range(piece.kept):
        tag = ((M, E), (B, S))[piece.boundaries[step]][piece.boundaries[step + 1]]
        at = ROW * (step + 1) + tag
        yield tag, math.exp(piece.sums[at] + piece.sums[at + BACKWARD] - piece.sums[BACKWARD + S])


def _verdict(piece: Piece, index: int, tolerance: float) -> str:
    value, verdict = piece.match_values[index], piece.match_order[index]
    cost = f"cost {piece.match_scores[index] / GATE_ONE:.1f}"
    limit = f"the tolerance of {tolerance / GATE_ONE:.1f}"
    if not value:
        return "lost: it begins or ends inside a Latin word or a number"
    if value >> LABEL_SHIFT == DELETED:
        return "deleted: it is never a word"
    if verdict == hearing.NOT_HEARD:
        reason = "it came with the model" if value >> LABEL_SHIFT == HINT else "it is one unit"
        return f"only a hint to the network: {reason}"
    if verdict == hearing.OVERLAPPED:
        return "lost: it overlaps a longer or cheaper user word"
    if verdict == hearing.TOO_COSTLY:
        return f"lost: {cost} is over {limit}; force it to overrule the network"
    return f"won: {cost}, " + ("forced" if value >> LABEL_SHIFT == FORCED else f"within {limit}")


def _shown(text: str) -> str:
    return text if text.isprintable() and text.strip() else repr(text)


def _aligned(rows: list[tuple[str, str, str, str]]) -> Iterator[str]:
    widths = [sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in row[0]) for row in rows]
    widest = min(max(widths), 20)
    for (unit, tag, chance, words), width in zip(rows, widths, strict=True):
        yield f"{unit}{' ' * (widest - width)}  {tag:3}  {chance:10}  {words}".rstrip()
