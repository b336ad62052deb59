"""Make Python objects of the words that a cut gave out."""

from functools import cache
from typing import Any

import numpy as np

from seg.engine.pair import pair
from seg.lexicon.hashing import home, prefetch
from seg.native.cpython import (
    HAS_GIL,
    SLOTS,
    TUPLE_ITEMS,
    add_reference,
    drop_reference,
    give_to,
    give_to_list,
    item_at,
    new_instance,
    new_list,
    new_number,
    new_string,
    new_tuple,
    prefetch_object,
)
from seg.native.emitter import Emitter
from seg.native.kernel import helper, primitive
from seg.native.struct import Int32s, Int64s, Struct, lazy_zeros
from seg.workspace.piece import SHORT_TEXT, Output

# What stands for each word: itself, a `pair`, or a tuple of it and these fields, in this order.
PLAIN, TAG, CHANCE, SPAN, PAIR = 0, 1, 2, 4, 8

_CACHED_STRINGS = 1 << 15
_LONGEST_CACHED = 3  # three code points fit a 64-bit key
_AT_ONCE = 64  # words whose cache misses overlap


class Form(Struct):
    """Python objects are given by address, and the Form's owner keeps them alive."""

    fields: int
    tag_names: int
    pair_class: int
    strings: Int64s  # (slots, 2) short words' codes and objects
    numbers: Int64s  # the ints from 0 on


@cache
def _strings() -> Int64s:
    return lazy_zeros(2 * _CACHED_STRINGS, np.int64)


@cache
def _numbers() -> tuple[list[int], Int64s]:
    numbers = list(range(SHORT_TEXT + 1))
    return numbers, np.fromiter(map(id, numbers), np.int64)


def make_form(fields: int, tag_names: list[str]) -> Form:
    numbers = _numbers()[1] if fields & SPAN else np.zeros(0, np.int64)
    return Form(
        fields=fields, tag_names=id(tag_names), pair_class=id(pair), strings=_strings(),
        numbers=numbers,
    )  # fmt: skip


@primitive
def _stack_array(emit: Emitter) -> Int64s:
    with emit.builder.goto_entry_block():
        data = emit.builder.alloca(emit.word, _AT_ONCE)
    array = emit.ir.LiteralStructType([data.type, emit.word])([None, _AT_ONCE])
    return emit.builder.insert_value(array, data, 0)


@helper
def _slot(key: int) -> int:
    return home(key, 8 * _CACHED_STRINGS) >> 2


@helper
def result_list(
    form: Form, codes: Int32s, output: Output, first: int, end: int, origin: int
) -> Any:
    """List the words from `first` to `end`, with offsets that count from `origin`.

    Most words are short and come again, and sharing a string is faster than making one. Only the
    GIL makes that safe.
    """
    results, keys, cache = new_list(end - first), _stack_array(), form.strings
    for batch in range(first, end if results else first, _AT_ONCE):
        size = min(_AT_ONCE, end - batch)
        for place in range(size):
            start, last = output.starts[batch + place], output.ends[batch + place] - 1
            second = (codes[min(start + 1, last)] + 1) * (last > start)
            key = codes[start] + 1 | second << 21 | (codes[last] + 1) * (last > start + 1) << 42
            keys[place] = key if HAS_GIL and last - start < _LONGEST_CACHED else -1
            prefetch(cache, _slot(keys[place]))
        for place in range(size):
            prefetch_object(cache[_slot(keys[place]) + 1])
        for place in range(size):
            word, key, slot = batch + place, keys[place], _slot(keys[place])
            item = cache[slot + 1]
            if cache[slot] == key:
                add_reference(item)
            else:
                start = output.starts[word]
                item = new_string(codes, start, output.ends[word] - start)
                if item and key > 0:
                    add_reference(item)
                    drop_reference(cache[slot + 1])
                    cache[slot], cache[slot + 1] = key, item
            if item and form.fields:
                item = _row(form, output, word, item, origin)
            if not item:
                drop_reference(results)
                return 0
            give_to_list(results, word - first, item)
    return results


@helper
def _number(form: Form, value: int) -> Any:
    if value >= len(form.numbers):
        return new_number(value)
    add_reference(form.numbers[value])
    return form.numbers[value]


@helper
def _tag(form: Form, output: Output, word: int) -> Any:
    name = item_at(form.tag_names, output.tags[word])
    add_reference(name)
    return name


@helper
def _row(form: Form, output: Output, word: int, text: Any, origin: int) -> Any:
    fields = form.fields
    size = 1 + (fields & TAG != 0) + (fields & CHANCE != 0) + 2 * (fields & SPAN != 0)
    row = new_instance(form.pair_class) if fields == PAIR else new_tuple(size)
    if not row:
        drop_reference(text)
        return 0
    if fields == PAIR:
        give_to(row, SLOTS, _tag(form, output, word))
        give_to(row, SLOTS + 1, text)
        return row
    give_to(row, TUPLE_ITEMS, text)
    if fields & TAG:
        give_to(row, TUPLE_ITEMS + 1, _tag(form, output, word))
    whole = True
    if fields & CHANCE:
        chance = new_number(output.chances[word])
        give_to(row, TUPLE_ITEMS + 1 + (fields & TAG), chance)
        whole = chance != 0
    if fields & SPAN:
        start = _number(form, output.starts[word] - origin)
        end = _number(form, output.ends[word] - origin)
        give_to(row, TUPLE_ITEMS + size - 2, start)
        give_to(row, TUPLE_ITEMS + size - 1, end)
        whole &= (start != 0) & (end != 0)
    if not whole:
        drop_reference(row)
    return row * whole
