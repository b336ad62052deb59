"""Find dictionary words in a piece."""

from seg.lexicon.hashing import acquire, find, home, prefetch
from seg.lexicon.trie import (
    VALUE_BITS,
    VALUE_MASK,
    Trie,
    child_key,
    descend,
    is_prefix,
    is_word,
    opening_bit,
)
from seg.native.kernel import helper
from seg.workspace.piece import Piece
from seg.workspace.stage import stage


@helper
def _finish_steps(piece: Piece, trie: Trie, walks: int, length: int) -> None:
    """Take each walk through the rest of its step, where that has several characters."""
    starts, nodes, values = piece.steps.starts, piece.walks.nodes, piece.walks.values
    for walk in range(walks):
        step = piece.walks.starts[walk] + length
        position = starts[step] + 1
        while position < starts[step + 1] and values[walk]:
            nodes[walk], values[walk] = descend(trie, nodes[walk], piece.text.codes[position])
            position += 1


@helper
def _sift(piece: Piece, trie: Trie, walks: int) -> int:
    """Stop the walks whose next step begins no word with theirs: most, and each a cache miss."""
    starts, walk_starts, nodes, kept = piece.steps.starts, piece.walks.starts, piece.walks.nodes, 0
    for walk in range(walks):
        first, node = walk_starts[walk], nodes[walk]
        bit = opening_bit(child_key(node, piece.steps.letters[first + 1]))
        walk_starts[kept], nodes[kept] = first, node
        kept += trie.openings[bit >> 3] >> (bit & 7) & 1 | (starts[first + 1] > starts[first] + 1)
    return kept


@stage(reads="text.codes steps", writes="matches", scratch="walks")
def match(piece: Piece, trie: Trie) -> None:
    """Find the trie's words: the lexicon's first, then the user's.

    In 研究生命 it finds 研, 究, 生, 命, then 研究, 生命, then 研究生. All walks go one level at a
    time. They have no branch to mispredict, so their cache misses overlap.
    """
    slots, letters, steps, matches = (
        trie.slots,
        piece.steps.letters,
        piece.steps.count,
        piece.matches,
    )
    firsts, nodes, keys = piece.walks.starts, piece.walks.nodes, piece.walks.keys
    values = piece.walks.values
    count = matches.first_user * trie.is_user
    has_long_steps = piece.steps.starts[steps] - piece.steps.starts[0] > steps
    if not trie.folds:
        letters = piece.walks.letters
        for step in range(steps):
            piece.walks.letters[step] = piece.text.codes[piece.steps.starts[step]]
    for step in range(steps):
        root = trie.roots[letters[step]]
        firsts[step], nodes[step], values[step] = step, root >> VALUE_BITS, root & VALUE_MASK
    walks, length = steps, 0
    while walks:
        if has_long_steps:
            _finish_steps(piece, trie, walks, length)
        length += 1
        going = 0
        for walk in range(walks):
            first, node, value = firsts[walk], nodes[walk], values[walk]
            matches.starts[count], matches.lengths[count] = first, length
            matches.slots[count], matches.values[count] = node, value
            count += is_word(value)
            firsts[going], nodes[going] = first, node
            going += is_prefix(value) & (first + length < steps)
        walks = _sift(piece, trie, going) if length == 1 and trie.is_user else going
        for walk in range(walks):
            keys[walk] = child_key(nodes[walk], letters[firsts[walk] + length])
            prefetch(slots, home(keys[walk], len(slots)))
        for walk in range(walks):
            nodes[walk], values[walk] = find(slots, keys[walk], VALUE_BITS)
    acquire()  # later stages read the counts of the words found
    matches.count, matches.reach = count, max(matches.reach * trie.is_user, trie.longest)
    if not trie.is_user:
        matches.first_user = count
