"""Find dictionary words in a piece, and turn them into the 16 features.

Training and cutting both run these kernels.
"""

from typing import Any

from seg.lexicon.table import find, home, prefetch
from seg.lexicon.trie import (
    MIXED,
    PREFIX,
    STRENGTH,
    VALUE_BITS,
    VALUE_MASK,
    WORD,
    Trie,
    child_key,
    opening_bit,
)
from seg.native.emitter import Emitter
from seg.native.kernel import helper, kernel, primitive
from seg.text.characters import HAN, folded
from seg.text.piece import CUT, FEATURES, FREE, GLUE, JOIN, Piece
from seg.text.units import Rules

# Features: the step is the head of a word of 2, 3, 4, 5 or more steps; inside one of 3, 4, 5, 6
# or more; the tail of one of 2, 3, 4, 5 or more; or a word alone. Each holds the strength of the
# strongest such word, as a byte of which FEATURE_ONE stands for 1.
HEAD, MIDDLE, TAIL, SINGLE = 0, 5, 10, 15
FEATURE_ONE = 128
_STRENGTH_STEP = 8


@helper
def _sift(trie: Trie, piece: Piece, walks: int) -> int:
    """Stop the walks whose next step begins no word with theirs: most, and each a cache miss."""
    starts, walk_starts, walk_nodes, kept = piece.starts, piece.walk_starts, piece.walk_nodes, 0
    for walk in range(walks):
        first, node = walk_starts[walk], walk_nodes[walk]
        bit = opening_bit(child_key(node, piece.letters[first + 1]))
        walk_starts[kept], walk_nodes[kept] = first, node
        kept += trie.openings[bit >> 3] >> (bit & 7) & 1 | (starts[first + 1] > starts[first] + 1)
    return kept


@kernel
def match(trie: Trie, piece: Piece) -> None:
    """Find the trie's words: the lexicon's first, then the user's.

    All walks go one level at a time. They do not depend on each other and have no branch to
    mispredict, so their cache misses overlap.
    """
    slots, characters, codes, starts = trie.slots, trie.characters, piece.codes, piece.starts
    walk_starts, walk_nodes, keys = piece.walk_starts, piece.walk_nodes, piece.walk_keys
    match_starts, match_lengths = piece.match_starts, piece.match_lengths
    match_slots, match_values = piece.match_slots, piece.match_values
    roots, steps, matches = trie.roots, piece.steps, piece.lexicon_matches * trie.is_user
    piece.reach = max(piece.reach, trie.longest)
    walks, length = steps, 0
    while walks:
        for walk in range(walks):
            first = walk_starts[walk] if length else walk
            position = starts[first + length]
            letter = folded(codes[position], characters[codes[position]])
            if length:
                keys[walk] = child_key(walk_nodes[walk], letter)
                prefetch(slots, home(keys[walk], len(slots)))
            else:
                walk_starts[walk], keys[walk] = walk, roots[letter]
        for walk in range(walks):
            if length:
                node, value = find(slots, keys[walk], VALUE_BITS)
            else:
                node, value = keys[walk] >> VALUE_BITS, keys[walk] & VALUE_MASK
            step = walk_starts[walk] + length
            position = starts[step] + 1
            while position < starts[step + 1] and value:  # the rest of a longer step
                letter = folded(codes[position], characters[codes[position]])
                node, value = find(slots, child_key(node, letter), VALUE_BITS)
                position += 1
            walk_nodes[walk], keys[walk] = node, value
        length += 1
        continuing = 0
        for walk in range(walks):
            first, node, value = walk_starts[walk], walk_nodes[walk], keys[walk]
            match_starts[matches], match_lengths[matches] = first, length
            match_slots[matches], match_values[matches] = node, value
            matches += (value & WORD) // WORD
            walk_starts[continuing], walk_nodes[continuing] = first, node
            continuing += (value & PREFIX) // PREFIX & (first + length < steps)
        walks = _sift(trie, piece, continuing) if length == 1 and trie.is_user else continuing
    piece.matches = matches
    if not trie.is_user:
        piece.lexicon_matches = matches


@primitive
def _clear_row(emit: Emitter, features: Any, at: Any) -> None:
    features.store(at, emit.constant(8, [0] * FEATURES))


@kernel
def make_features(rules: Rules, piece: Piece) -> None:
    """Also opens the gaps inside lexicon words that are not all Han, such as T恤 and C++."""
    features, gaps, kinds = piece.features, piece.gaps, piece.kinds
    match_starts, match_lengths, values = (
        piece.match_starts,
        piece.match_lengths,
        piece.match_values,
    )
    for step in range(piece.steps):
        _clear_row(features, step * FEATURES)
    for index in range(piece.matches):
        first, length, value = match_starts[index], match_lengths[index], values[index]
        strength = (value & STRENGTH) * _STRENGTH_STEP
        last = first + length - 1
        size = min(length, 6) - 2
        head = first * FEATURES + (HEAD + size if length > 1 else SINGLE)
        features[head] = max(features[head], strength)
        if length == 1:
            continue
        tail = last * FEATURES + TAIL + size
        features[tail] = max(features[tail], strength)
        step = first + 1
        while step < last:
            middle = step * FEATURES + MIDDLE + min(length, 7) - 3
            features[middle] = max(features[middle], strength)
            step += 1
        if value & MIXED and rules.units and gaps[first] != GLUE != gaps[last + 1]:
            while step > first:
                if gaps[step] == CUT:
                    gaps[step] = FREE if kinds[step] == HAN or kinds[step - 1] == HAN else JOIN
                step -= 1
