"""The ways to look at a cut."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

from seg.engine.results import CHANCE, PAIR, PLAIN, SPAN, TAG

LISTINGS = (
    "words", "long words", "given words", "unlisted words", "search", "all", "terms",
    "compact terms", "query terms", "entities",
)  # fmt: skip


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
LONG_WORDS = view("long words", PLAIN, True)  # of two characters or more
GIVEN_WORDS = view("given words", TAG, False)
UNLISTED = view("unlisted words", TAG | CHANCE, True)
ENTITIES = view("entities", TAG | SPAN, True)
QUERY_TERMS = view("query terms", PLAIN, False)

# The modes of the bulk calls: each one's listing and fields.
MODES = {
    "words": ("words", PLAIN),
    "search": ("search", PLAIN),
    "terms": ("terms", PLAIN),
    "compact_terms": ("compact terms", PLAIN),
    "tags": ("words", PAIR),
    "entities": ("entities", TAG | SPAN),
}


def view_for(mode: str, cut_all: bool, HMM: bool) -> View:
    if mode not in MODES:
        raise ValueError(f"mode must be one of {', '.join(map(repr, MODES))}, not {mode!r}")
    if cut_all and mode != "words":
        raise ValueError(f"cut_all cannot go with the mode {mode!r}")
    if mode == "entities" and not HMM:
        raise ValueError("entities need the network, so cannot go with HMM=False")
    return ALL if cut_all else view(*MODES[mode], bool(HMM))
