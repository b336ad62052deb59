"""Count the IDF table from unsegmented text. A line is a document."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path

from seg.analyse.documents import idf_of_cuts, idf_text
from seg.analyse.keywords import keyword_key
from seg.support.files import read_lines
from seg.support.outputs import write_text

_MIN_DOCUMENTS, _LONGEST = 3, 20


def write_idf(
    cut: Callable[[str], list[str]], texts: Iterable[Path], folding: tuple[str, str], output: Path
) -> None:
    fold = str.maketrans(*folding)
    cuts = (cut(line) for path in texts for line in read_lines(path))
    # Counted folded, or a common word would look rare in its traditional spelling.
    table = idf_of_cuts(cuts, _MIN_DOCUMENTS, lambda word: keyword_key(word).translate(fold))
    kept = {w: round(idf, 2) for w, idf in table.items() if w.isalnum() and len(w) <= _LONGEST}
    # Common words first: loaded side by side, they stay in the processor's cache.
    kept = dict(sorted(kept.items(), key=lambda row: row[1]))
    output.parent.mkdir(parents=True, exist_ok=True)
    write_text(output, idf_text(kept))
