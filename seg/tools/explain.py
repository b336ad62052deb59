"""Show why a text was cut as it was."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator

from seg.engine import user_words
from seg.engine.marginals import label_chance
from seg.engine.vectors import GATE_ONE
from seg.lexicon.trie import is_word, label_of
from seg.lexicon.user_matches import DELETED, FORCED, HINT, SPLIT, has
from seg.model.labels import B, E, M, S
from seg.runtime.segmenter import Segmenter, state_of
from seg.runtime.views import CONFIDENCE
from seg.workspace.gaps import is_likely, is_open
from seg.workspace.piece import Piece

_Row = tuple[str, ...]


def explain(tokenizer: Segmenter, text: str) -> str:
    """Return the words, a row for each character, and a verdict on each user word found."""
    pipeline = state_of(tokenizer).plans[CONFIDENCE]
    weighings = (bound.struct for bound in pipeline.stages if bound.stage is user_words.accept)
    weighing = next(weighings, None)
    rows: list[_Row] = [
        ("text", "tag", "confidence", "gap after it", "dictionary words that start here")
    ]
    verdicts = []
    for piece in pipeline.pieces(pipeline.prepare([text])):
        matches, starts = piece.matches, piece.steps.starts
        found: list[list[str]] = [[] for _ in range(piece.kept)]
        for index in range(matches.count):
            if (first := matches.starts[index]) >= piece.kept:
                continue
            start = starts[first]
            word = _shown(text[start : starts[first + matches.lengths[index]]])
            if weighing and index >= matches.first_user:
                verdicts.append((start, f"{word} at {start}: {_verdict(piece, weighing, index)}"))
            elif is_word(matches.values[index]):
                found[first].append(word)
        for step in range(piece.kept):
            unit = _shown(text[starts[step] : starts[step + 1]])
            label = ((M, E), (B, S))[piece.boundaries[step]][piece.boundaries[step + 1]]
            gap, chance = piece.gaps[step + 1], label_chance(piece, step, label)
            decider = "first pass" if is_likely(gap) else "network" if is_open(gap) else "fixed"
            rows.append((unit, "BMES"[label], f"{chance:.3f}", decider, " ".join(found[step])))
    lines = [" / ".join(map(_shown, tokenizer.lcut(text))), "", *_aligned(rows)]
    if verdicts:
        lines += ["", "User words", *(verdict for _, verdict in sorted(verdicts))]
    return "\n".join(lines)


def _verdict(piece: Piece, weighing: user_words.Weighing, index: int) -> str:
    value, outcome = piece.matches.values[index], piece.verdicts.outcomes[index]
    cost = f"cost {piece.verdicts.costs[index] / GATE_ONE:.1f}"
    limit = f"the tolerance of {user_words.allowance(piece, weighing, index) / GATE_ONE:.1f}"
    if not value:
        return "lost: it begins or ends inside a Latin word or a number"
    if has(value, DELETED):
        return "deleted: it is never a word"
    if outcome == user_words.NOT_WEIGHED:
        reason = "it came with the model" if label_of(value) == HINT else "it is one unit"
        return f"only a hint to the network: {reason}"
    if outcome == user_words.OVERLAPPED:
        return "lost: it overlaps a pattern's match, or a longer or cheaper user word"
    if outcome == user_words.TOO_COSTLY:
        return f"lost: {cost} is over {limit}; force it to overrule the network"
    won = f"won: {cost}, " + ("forced" if has(value, FORCED) else f"within {limit}")
    return won + "; split as asked" * bool(has(value, SPLIT))


def _shown(text: str) -> str:
    return text if text.isprintable() and text.strip() else repr(text)


def _aligned(rows: list[_Row]) -> Iterator[str]:
    widths = [sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in row[0]) for row in rows]
    widest = min(max(widths), 20)
    for (unit, tag, chance, decider, words), width in zip(rows, widths, strict=True):
        padded = unit + " " * (widest - width)
        yield f"{padded}  {tag:3}  {chance:10}  {decider:12}  {words}".rstrip()
