"""Keys: the cells of an unbounded world as single integers, and a hash table of them.

A key has 21 bits for each of z, y and x, so keys sort as a `[z, y, x]` array is laid out. Each coordinate is raised by
BIAS. So no key is 0, and clearing a key's low bits gives the first cell of the aligned block that it lies in.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel

BITS = 21
BIAS = 1 << BITS - 1
FIELD = (1 << BITS) - 1
X, Y, Z = 1, 1 << BITS, 1 << 2 * BITS  # What a step along each axis adds to a key
EACH_AXIS = X + Y + Z

ENTRY = np.dtype([("key", "i8"), ("value", "i8")])  # A table has a power of two of them, and is at most half full.


@inline
def key_at(x: int, y: int, z: int) -> int:
    return (z + BIAS) << 2 * BITS | (y + BIAS) << BITS | (x + BIAS)


@inline
def cell_at(key: int) -> tuple[int, int, int]:
    return (key & FIELD) - BIAS, (key >> BITS & FIELD) - BIAS, (key >> 2 * BITS) - BIAS


@inline
def corner_of(key: int, side: int) -> int:
    """The key of the first cell of the aligned cube that holds a cell. Its side is a power of two."""
    return key & ~((side - 1) * EACH_AXIS)


@inline
def _home(table: Any, key: int) -> int:
    mixed = ix(key) * ix(0x9E3779B97F4A7C15)
    return i64((mixed ^ mixed >> ix(32)) * ix(0xBF58476D1CE4E5B9) >> ix(32)) & len(table) - 1


@inline
def entry_for(table: Any, key: int) -> int:
    """Where a key is in a table, or else the empty entry in which it belongs."""
    at = _home(table, key)
    while table[ix(at)].key != key and table[ix(at)].key != 0:
        at = at + 1 & len(table) - 1
    return at


@inline
def value_of(table: Any, key: int) -> int:
    """The value that a table has for a key, or 0."""
    return table[ix(entry_for(table, key))].value


@inline
def erase(table: Any, at: int) -> None:
    """Empty an entry, and move up those that were pushed past it."""
    mask, later = len(table) - 1, at + 1 & len(table) - 1
    while table[ix(later)].key != 0:
        if later - _home(table, table[ix(later)].key) & mask >= later - at & mask:
            table[ix(at)].key, table[ix(at)].value, at = table[ix(later)].key, table[ix(later)].value, later
        later = later + 1 & mask
    table[ix(at)].key = table[ix(at)].value = 0


@kernel
def rehash(old: Any, new: Any) -> None:
    """Enter all that one table has in another."""
    for entry in old:
        if entry.key:
            moved = new[ix(entry_for(new, entry.key))]
            moved.key, moved.value = entry.key, entry.value
