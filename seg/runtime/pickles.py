"""What a pickled tokenizer holds. Every version that a release wrote is still read."""

from __future__ import annotations

from typing import Any, NamedTuple

from seg.lexicon.user_matches import ADDED, COMPETES, DELETED, FORCED, SPLIT
from seg.lexicon.user_words import pack, unpack
from seg.runtime.state import Settings

VERSION = 2
_KINDS = {
    "added": ADDED,
    "forced": ADDED | FORCED,
    "deleted": DELETED,
    "split": COMPETES | SPLIT,
    "forced split": COMPETES | SPLIT | FORCED,
}
_KIND_NAMES = {kind: name for name, kind in _KINDS.items()}


class Contents(NamedTuple):
    settings: Settings
    entries: dict[str, int]
    tags: dict[str, str]
    attributes: dict[str, Any]  # any others that the program or a subclass set


def to_pickle(contents: Contents) -> dict[str, Any]:
    meanings = {}
    for packed in set(contents.entries.values()):
        kind, times, cuts = unpack(packed)
        meanings[packed] = _KIND_NAMES[kind], times, cuts
    return {
        "version": VERSION,
        "settings": vars(contents.settings).copy(),
        "words": {word: meanings[packed] for word, packed in contents.entries.items()},
        "tags": contents.tags,
        "attributes": contents.attributes,
    }


def from_pickle(saved: dict[str, Any]) -> Contents:
    if "_entries" in saved:
        saved = _from_unversioned(dict(saved))
    if saved["version"] > VERSION:
        raise ValueError(f"a later seg wrote this pickle (version {saved['version']}); upgrade seg")
    words = saved["words"].items()
    entries = {word: pack(_KINDS[name], times, cuts) for word, (name, times, cuts) in words}
    return Contents(Settings(**saved["settings"]), entries, saved["tags"], saved["attributes"])


def _from_unversioned(attributes: dict[str, Any]) -> dict[str, Any]:
    """0.1.0 saved its attributes, and each word as count << 35 | offsets to cut at << 3 | kind."""
    kinds = {1: "deleted", 3: "added", 4: "forced"}
    words = {}
    for word, packed in attributes.pop("_entries").items():
        bits = packed >> 3 & 0xFFFFFFFF
        cuts = tuple(offset for offset in range(bits.bit_length()) if bits >> offset & 1)
        words[word] = kinds[packed & 7], packed >> 35, cuts
    names = ("model", "standard", "main", "dictionary_path", "keep_urls")
    settings = {name: attributes.pop(f"_{name}") for name in names if f"_{name}" in attributes}
    tags = attributes.pop("_tags")
    return {"version": 2, "settings": settings, "words": words, "tags": tags,
            "attributes": attributes}  # fmt: skip
