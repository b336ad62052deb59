"""Choose the characters and bigrams that a network has vectors for."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seg.formats.container import Arrays
from seg.model.symbols import MAX_CHARACTERS, identify, make_symbols
from seg.text.characters import encode
from seg.text.units import EDGE, RARE_MARK
from seg.train.parts import Part, Reader
from seg.vocabulary import Vocabulary
from seg.workspace.piece import PAD


class Vocabularies(NamedTuple):
    characters: np.ndarray  # symbols
    bigrams: np.ndarray  # (bigrams, 2) character ids

    @property
    def rows(self) -> dict[str, int]:
        return {"character": len(self.characters) + 1, "bigram": len(self.bigrams) + 1}


NO_VOCABULARIES = Vocabularies(np.zeros(0, np.int32), np.zeros((0, 2), np.uint16))


def vocabularies_of(arrays: Arrays) -> Vocabularies:
    return Vocabularies(arrays["characters"], arrays["bigrams"])


def grow_vocabularies(
    known: Vocabularies, reader: Reader, parts: Sequence[Part], min_count: int, max_bigrams: int
) -> Vocabularies:
    """Append the parts' common characters and bigrams. Those already known keep their ids."""
    counts: Counter[str] = Counter(dict.fromkeys(map(chr, (EDGE, RARE_MARK)), sys.maxsize))
    for part in parts:
        symbols = [p.steps.symbols[: p.kept].copy() for p in reader.pieces(part)]
        distinct, times = np.unique(np.concatenate(symbols), return_counts=True)
        counts.update(dict(zip(map(chr, distinct.tolist()), times.tolist(), strict=True)))
    old = [*map(chr, known.characters.tolist())]
    added = _commonest(counts, old, min_count, MAX_CHARACTERS - len(old))
    characters = encode("".join(old + added))

    table = make_symbols(characters, known.bigrams)
    keys = []
    for part in parts:
        for piece in reader.pieces(part, [identify.on(table)]):
            ids = piece.step_ids[PAD : PAD + piece.kept + 1].astype(np.uint32)
            keys.append(ids[:-1] << 16 | ids[1:])
    distinct, times = np.unique(np.concatenate(keys), return_counts=True)
    common = times >= min_count
    pairs = np.stack([distinct[common] >> 16, distinct[common] & 0xFFFF], axis=1)
    counts = Counter(dict(zip(_as_tokens(pairs), times[common].tolist(), strict=True)))
    old = _as_tokens(known.bigrams)
    added = _commonest(counts, old, min_count, max_bigrams)
    return Vocabularies(characters, encode("".join(old + added)).astype(np.uint16).reshape(-1, 2))


def _as_tokens(pairs: np.ndarray) -> list[str]:
    return [chr(first) + chr(second) for first, second in pairs.tolist()]


def _commonest(counts: Counter[str], known: list[str], min_count: int, limit: int) -> list[str]:
    for token in known:
        del counts[token]
    return Vocabulary(min_count, max_size=limit + 1, padding=None).fit_counts(counts).tokens[1:]
