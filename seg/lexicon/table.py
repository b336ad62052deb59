"""A hash table of integers in which a look-up reads one cache line.

A slot is `key << value_bits | value`, or 0 if empty. A key lies in its bucket of eight slots or,
if that was full, in a later one.
"""

from typing import Any

import numpy as np

from seg.native.emitter import Emitter
from seg.native.kernel import helper, primitive
from seg.native.struct import Int64s, aligned_zeros

BUCKET = 8
LOAD = 0.6  # beyond this, full buckets make look-ups of absent keys slow
_MIX = 0x1F3779B97F4A7C15


def empty_table(keys: int) -> Int64s:
    return aligned_zeros((int(keys / LOAD) // BUCKET + 2) * BUCKET, np.int64)


@helper
def home(key: Any, slots: int) -> Any:
    """Return the first slot of the key's bucket. Takes an array of keys too."""
    mixed = (((key ^ (key >> 23)) * _MIX) >> 33) & 0x7FFFFFFF
    return (mixed * slots >> 31) & -BUCKET


@primitive
def _find_in_bucket(emit: Emitter, slots: Any, first: Any, key: Any, value_bits: Any) -> Any:
    """Return the key's place in the bucket, or BUCKET."""
    keys = slots.load(first, BUCKET) >> emit.broadcast(value_bits, BUCKET)
    hits = keys.compare("==", emit.broadcast(key, BUCKET)).scalar()
    hits = emit.builder.or_(emit.builder.zext(hits, emit.word), emit.word(1 << BUCKET))
    return emit.builder.cttz(hits, emit.ir.IntType(1)(1))


@helper
def find(slots: Int64s, key: int, value_bits: int) -> tuple[int, int]:
    """Return the key's slot and value. If it is absent: the end of a bucket with room, and 0."""
    first = home(key, len(slots))
    while True:
        place = _find_in_bucket(slots, first, key, value_bits)
        slot = first + min(place, BUCKET - 1)
        content = slots[slot]
        absent = place // BUCKET
        # One test, nearly always true, in place of a branch on each hit or miss.
        if content & -absent == 0:
            return slot, content & ((1 << value_bits) - 1)
        first = first + BUCKET if first + BUCKET < len(slots) else 0


def build_table(keys: Int64s, values: Int64s, value_bits: int) -> Int64s:
    """Return a table of distinct, positive keys."""
    slots = empty_table(len(keys))
    contents = keys << value_bits | values
    homes = home(keys, len(slots))
    waiting = np.sort(homes << 32 | np.arange(len(keys)))
    ranks = np.arange(len(keys))
    # Each key takes the first free slot at or after its home.
    places = np.maximum.accumulate((waiting >> 32) - ranks) + ranks
    contents = contents[waiting & 0xFFFFFFFF]
    fitting = np.searchsorted(places, len(slots))
    slots[places[:fitting]] = contents[:fitting]
    if fitting < len(keys):
        slots[np.flatnonzero(slots == 0)[: len(keys) - fitting]] = contents[fitting:]
    return slots
