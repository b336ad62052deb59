"""The ways to look at a cut."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

from seg.engine.results import CHANCE, PAIR, PLAIN, SPAN, TAG

LISTINGS = ("words", "search", "all")


@dataclass(frozen=True, eq=False)  # hashed by identity, which is the fastest
class View:
    listing: str  # which spans of the text it gives
    fields: int  # what it says of each
    by_network: bool  # or by the dictionary alone

    @property
    def has_tags(self) -> bool:
        return bool(self.fields & (TAG | PAIR))


@cache
def view(listing: str, fields: int, by_network: bool) -> View:
    if listing not in LISTINGS:
        raise ValueError(f"there is no view {listing!r}; there are {', '.join(LISTINGS)}")
    return View(listing, fields, by_network and listing != "all")


def _both(listing: str, fields: int = PLAIN) -> tuple[View, View]:
    """Return the view by the dictionary alone, and by the network."""
    return view(listing, fields, False), view(listing, fields, True)


WORDS, WORD_SPANS = _both("words"), _both("words", SPAN)
SEARCH, SEARCH_SPANS = _both("search"), _both("search", SPAN)
PAIRS, TAGGED_SPANS = _both("words", PAIR), _both("words", TAG | SPAN)
ALL, ALL_SPANS = view("all", PLAIN, False), view("all", SPAN, False)
CONFIDENCE = view("words", CHANCE, True)
