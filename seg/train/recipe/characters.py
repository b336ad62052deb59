"""Write the table of characters' kinds and grapheme classes, from the installed `regex`.

The recipe does not run this, since a new version of Unicode changes tokens. To move to one:
python -m seg.train.recipe.characters
"""

from __future__ import annotations

import sys

import numpy as np
import regex

from seg.support.han import HAN_RANGES
from seg.support.outputs import write_text
from seg.text import characters, graphemes
from seg.text.characters import CONNECTOR, DASH, DIGIT, HAN, LETTER, SCRIPT, SPACE, STOP

# Later patterns override earlier ones.
_KINDS = {
    SCRIPT: r"\p{L}",  # kana, Hangul, Thai and the like
    LETTER: r"[\p{Lu}\p{Ll}\p{Lt}]",
    HAN: f"[{HAN_RANGES}]",
    DIGIT: r"\p{Nd}",
    CONNECTOR: r"[+#&._%\-＋＃＆．＿％－]",
    DASH: r"[—―…]",
    SPACE: r"[\s\p{GCB=Control}\p{Cs}]",
    STOP: r"[，。！？；,!?;]",
}


def properties_text() -> str:
    text = characters.decode(np.arange(sys.maxunicode + 1, dtype=np.int32))
    table = np.zeros((len(text), 2), np.int32)
    for column, patterns in enumerate((_KINDS.items(), enumerate(graphemes.PATTERNS.values()))):
        for value, pattern in patterns:
            for match in regex.finditer(f"{pattern}+", text, regex.VERSION1) if pattern else ():
                table[slice(*match.span()), column] = value
    starts = np.flatnonzero(np.diff(table, axis=0, prepend=-1).any(1))
    return "".join(f"{start} {table[start, 0]} {table[start, 1]}\n" for start in starts)


if __name__ == "__main__":
    write_text(characters.PROPERTIES, properties_text())
