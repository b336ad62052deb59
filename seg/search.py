"""Terms for a search index, and for the queries that are put to it."""

from __future__ import annotations

from typing import Any

from seg.engine.results import PLAIN, SPAN
from seg.runtime.segmenter import Text, state_of
from seg.runtime.views import QUERY_TERMS, view
from seg.support.files import as_text
from seg.tokenizer import Tokenizer, dt

__all__ = ["query_terms", "terms"]


def terms(
    text: Text, compact: bool = False, *, offsets: bool = False, tokenizer: Tokenizer | None = None
) -> list[Any]:
    """Return what to index and rank by: folded for script, width and case, with no punctuation.

    They are the words, the dictionary words and the runs of letters or digits inside them, and,
    unless `compact`, each character and neighbouring pair. `offsets` gives (term, start, end).
    """
    wanted = view("compact terms" if compact else "terms", SPAN if offsets else PLAIN, True)
    return state_of(tokenizer or dt).plans[wanted].results(as_text(text))


def query_terms(text: Text) -> list[str]:
    """Return terms that `terms` gives, unless `compact`, for every text that holds this phrase.

    Runs of letters and of digits count as whole: `iphone` is in `iPhone15`, but `phone` is not.
    """
    return list(dict.fromkeys(state_of(dt).plans[QUERY_TERMS].results(as_text(text))))
