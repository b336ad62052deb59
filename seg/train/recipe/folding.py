"""Build the table that folds traditional characters, full-width forms and letter case."""

from __future__ import annotations

import unicodedata

import opencc

_MARKS = dict(zip("「」『』﹁﹂○―•・‧\u3000\xa0", "“”‘’“”〇—···  ", strict=True))
_SPELLINGS = dict(zip("妳牠祂砲", "你它他炮", strict=True))  # Taiwan's, which OpenCC leaves
_HAN_BLOCKS = (range(0x3400, 0xA000), range(0xF900, 0xFB00), range(0x20000, 0x32400))
_FULL_WIDTH = range(0xFF01, 0xFF5F)


def build_folding() -> tuple[str, str]:
    """Return characters and what each folds to. Folding twice changes nothing more."""
    steps = _MARKS | _SPELLINGS
    for character in map(chr, range(0x20000)):
        if len(character.lower()) == 1 and character.lower() != character:
            steps.setdefault(character, character.lower())
    steps |= {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in _FULL_WIDTH}
    han = [chr(code) for block in _HAN_BLOCKS for code in block]
    # Later tables only fill gaps: regional variants, such as 著 for 着 and 衞 for 卫.
    for name in ("t2s", "tw2s", "hk2s"):
        converted = opencc.OpenCC(name).convert("\n".join(han)).split("\n")
        for source, target in zip(han, converted, strict=True):
            if len(target) == 1 and source != target:
                steps.setdefault(source, target)
    folding = {}
    for source in steps:
        chain = [source]
        while (following := steps.get(chain[-1], chain[-1])) not in chain:
            chain.append(following)
        folding[source] = min(chain[chain.index(following) :])  # a cycle folds to its lowest
    changed = sorted(source for source, target in folding.items() if source != target)
    return "".join(changed), "".join(map(folding.__getitem__, changed))
