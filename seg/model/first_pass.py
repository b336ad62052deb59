"""The first pass as it is stored: for each standard, a linear score of every gap."""

from __future__ import annotations

from typing import Any

from seg.formats.container import Arrays
from seg.model.architecture import Expected, require
from seg.native.kernel import helper
from seg.workspace.piece import FEATURES

SCORE_ONE = 8  # a score counts eighths of a log odds
FEATURE_SHIFT = 7  # the features' weights count SCORE_ONE << FEATURE_SHIFT
# A gap reads the two characters on either side of it, and the three bigrams among those.
CHARACTER_PLACES, BIGRAM_PLACES = 4, 3


@helper
def bigram_row(first: Any, second: Any, rows: int) -> Any:
    """Bigrams share rows by a hash, so a look-up needs no keys. Takes arrays of ids too."""
    return ((first << 16 | second) * 0x9E3779B1 >> 13) & (rows - 1)


def first_pass_arrays(arrays: Arrays, standard: str) -> Expected:
    rows = len(arrays[f"first.{standard}.bigrams"])
    require(rows > 0 and rows & (rows - 1) == 0, "the first pass's rows are not a power of two")
    return {
        f"first.{standard}.characters": ("int8", (len(arrays["characters"]) + 1, CHARACTER_PLACES)),
        f"first.{standard}.bigrams": ("int8", (rows, BIGRAM_PLACES)),
        f"first.{standard}.features": ("int8", (2 * FEATURES,)),  # of the steps on either side
        f"first.{standard}.bias": ("int8", (1,)),
    }
