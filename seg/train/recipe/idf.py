"""Count the IDF table from unsegmented text. A line is a document."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from seg.support.files import read_lines
from seg.support.outputs import write_text

_MIN_DOCUMENTS = 3


def write_idf(
    cut: Callable[[str], list[str]], texts: Iterable[Path], folding: tuple[str, str], output: Path
) -> None:
    fold = str.maketrans(*folding)
    spellings: Counter[str] = Counter()
    documents = 0
    for path in texts:
        for line in read_lines(path):
            documents += 1
            spellings.update(set(cut(line)))
    # Counted folded, or a common word would look rare in its traditional spelling.
    counts: Counter[str] = Counter()
    for word, count in spellings.items():
        counts[word.translate(fold)] += count
    rows = (
        f"{word} {max(math.log(documents / count), 0):.2f}\n"
        for word in sorted(spellings)
        if (count := counts[word.translate(fold)]) >= _MIN_DOCUMENTS
        and len(word) > 1
        and word.isalnum()
        and not (word.isascii() and len(word) > 20)
    )
    output.parent.mkdir(parents=True, exist_ok=True)
    write_text(output, "".join(rows))
