"""A hash table of integers in which a look-up reads one cache line.

A slot is `key << value_bits | value`, or 0 if empty. A key lies in its bucket of eight slots or,
if that was full, in a later one.
"""

from typing import Any

import numpy as np

from seg.native.emitter import Emitter
from seg.native.kernel import helper, kernel, primitive
from seg.native.struct import Int64s, Struct, aligned_zeros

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
def _probe(emit: Emitter, slots: Any, first: Any, key: Any, value_bits: Any) -> Any:
    """Return a bit for each slot of the bucket that holds the key or is empty."""
    keys = slots.load(first, BUCKET) >> emit.broadcast(value_bits, BUCKET)
    # One-bit lanes add without carry, and a key is never 0.
    stops = keys.compare("==", emit.broadcast(key, BUCKET)) + keys.compare("==", 0)
    return emit.builder.zext(stops.scalar(), emit.word)


@primitive
def _lowest_bit(emit: Emitter, bits: Any) -> Any:
    return emit.builder.cttz(bits, emit.ir.IntType(1)(1))


@primitive
def prefetch(emit: Emitter, array: Any, index: Any) -> None:
    """Start loading a cache line, so that it is there when it is needed."""
    emit.prefetch(array.pointer(index, 1))


@helper
def prefetch_buckets(slots: Int64s, first: int) -> None:
    """One bucket in ten is full, and waiting for the next costs more than always loading it."""
    prefetch(slots, first)
    prefetch(slots, min(first + BUCKET, len(slots) - 1))


@primitive
def publish(emit: Emitter, array: Any, index: Any, value: Any) -> None:
    """Store, such that a thread that sees the value and then calls `acquire` sees all before it."""
    emit.builder.store_atomic(value, array.pointer(index, 1), "release", 8)


@primitive
def acquire(emit: Emitter) -> None:
    emit.builder.fence("acquire")


@helper
def find(slots: Int64s, key: int, value_bits: int) -> tuple[int, int]:
    """Return the key's slot and value or, if it is absent, the slot that it would take and 0."""
    return find_from(slots, home(key, len(slots)), key, value_bits)


@helper
def find_from(slots: Int64s, first: int, key: int, value_bits: int) -> tuple[int, int]:
    """`find`, given the key's home."""
    # A hit and a miss take the same path, so there is no branch to mispredict.
    stops = _probe(slots, first, key, value_bits)
    while not stops:
        first = first + BUCKET if first + BUCKET < len(slots) else 0
        stops = _probe(slots, first, key, value_bits)
    slot = first + _lowest_bit(stops)
    content = slots[slot]  # another thread may have filled an empty slot since
    return slot, content & (((1 << value_bits) - 1) * (content >> value_bits == key))


class _Filling(Struct):
    slots: Int64s
    keys: Int64s
    value_bits: int


@kernel
def _fill(job: _Filling) -> None:
    for index in range(len(job.keys)):
        key = job.keys[index]
        job.slots[find(job.slots, key, job.value_bits)[0]] = key << job.value_bits | index + 1


def build_table(keys: Int64s, value_bits: int) -> Int64s:
    """Return a table in which distinct, positive keys have the values 1, 2, 3 and so on."""
    slots = empty_table(len(keys))
    _fill(_Filling(slots=slots, keys=keys, value_bits=value_bits))
    return slots
