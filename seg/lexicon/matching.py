"""Find dictionary words in a piece."""

from seg.lexicon.hashing import acquire, find_from, home, prefetch_buckets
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
from seg.native.struct import Int32s
from seg.workspace.piece import Piece
from seg.workspace.stage import stage


@helper
def _finish_step(piece: Piece, trie: Trie, step: int, node: int, value: int) -> tuple[int, int]:
    """Take a walk through the rest of a step that has several characters."""
    position = piece.steps.starts[step] + 1
    while position < piece.steps.starts[step + 1] and value:
        node, value = descend(trie, node, piece.text.codes[position])
        position += 1
    return node, value


@helper
def _note(piece: Piece, count: int, first: int, length: int, node: int, value: int) -> int:
    """Write a match in any case, and keep it if it is a word: no branch to mispredict."""
    matches = piece.matches
    matches.starts[count], matches.lengths[count] = first, length
    matches.slots[count], matches.values[count] = node, value
    return count + is_word(value)


@helper
def _go_on(piece: Piece, trie: Trie, walks: int, first: int, key: int, goes_on: int) -> int:
    """Queue a walk for the next level, and start loading what it will read there."""
    place = home(key, len(trie.slots)) & -goes_on
    piece.walks.starts[walks], piece.walks.keys[walks], piece.walks.homes[walks] = first, key, place
    prefetch_buckets(trie.slots, place)
    return walks + goes_on


@helper
def _start_walks(piece: Piece, trie: Trie, letters: Int32s, count: int) -> tuple[int, int]:
    starts, steps, walks = piece.steps.starts, piece.steps.count, 0
    for step in range(steps):
        root, is_long = trie.roots[letters[step]], starts[step + 1] > starts[step] + 1
        node, value = root >> VALUE_BITS, root & VALUE_MASK
        if is_long:
            node, value = _finish_step(piece, trie, step, node, value)
        count = _note(piece, count, step, 1, node, value)
        key, goes_on = child_key(node, letters[step + 1]), is_prefix(value) & (step + 1 < steps)
        if trie.is_user:  # most pairs begin no user word, and each would be a cache miss
            bit = opening_bit(letters[step], letters[step + 1])
            piece.walks.starts[walks], piece.walks.keys[walks] = step, key
            walks += goes_on & (trie.openings[bit >> 3] >> (bit & 7) | is_long)
        else:
            walks = _go_on(piece, trie, walks, step, key, goes_on)
    for walk in range(walks * trie.is_user):
        _go_on(piece, trie, walk, piece.walks.starts[walk], piece.walks.keys[walk], 1)
    return count, walks


@stage(reads="text.codes steps", writes="matches", scratch="walks")
def match(piece: Piece, trie: Trie) -> None:
    """Find the trie's words: the lexicon's first, then the user's.

    In 研究生命 it finds 研, 究, 生, 命, then 研究, 生命, then 研究生. All walks go one level at a
    time, so that their cache misses overlap.
    """
    starts, letters, steps = piece.steps.starts, piece.steps.letters, piece.steps.count
    matches, walks, length = piece.matches, piece.walks, 1
    if not trie.folds:
        letters = walks.letters
        for step in range(steps):
            walks.letters[step] = piece.text.codes[starts[step]]
    count, going = _start_walks(piece, trie, letters, matches.first_user * trie.is_user)
    while going:
        waiting, going, length = going, 0, length + 1
        for walk in range(waiting):
            first = walks.starts[walk]
            node, value = find_from(trie.slots, walks.homes[walk], walks.keys[walk], VALUE_BITS)
            end = first + length
            if starts[end] > starts[end - 1] + 1:
                node, value = _finish_step(piece, trie, end - 1, node, value)
            count = _note(piece, count, first, length, node, value)
            key = child_key(node, letters[end])
            going = _go_on(piece, trie, going, first, key, is_prefix(value) & (end < steps))
    acquire()  # later stages read the counts of the words found
    matches.count, matches.reach = count, max(matches.reach * trie.is_user, trie.longest)
    if not trie.is_user:
        matches.first_user = count
