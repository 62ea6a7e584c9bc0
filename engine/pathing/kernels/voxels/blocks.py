"""The blocks of a voxel world, stored in *bricks* of 8×8×8.

A hash table has a code for each brick: its slot in the pools, or a negative number if all its voxels are alike. A brick
with no entry is air inside one box, the *sky*, and is closed outside it.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .keys import cell_at, corner_of, entry_for, erase, key_at, value_of

BRICK = 8
CLOSED_SPACE, AIR = -1, 0  # What a voxel holds, if not a kind of solid block
ALL_CLOSED, ALL_AIR = -1, -2  # Codes. A brick that is all of one value has ALL_AIR less that value.

USAGE = np.dtype([("entries", "i8"), ("free", "i8"), ("changes", "i8")])


class Blocks(NamedTuple):
    """The bricks of a voxel world: their hash table, their pools of voxels, and the sky."""

    table: Any  # ENTRY for each brick that is not as the sky has it
    kinds: Any  # uint8 [slot, (y * 8 + x) * 8 + z]; 0 where there is no solid block. Slot 0 is not used.
    air: Any  # uint8 [slot, y * 8 + x], with a bit for each z
    free: Any  # int32: a stack of the slots that are not in use
    usage: Any  # One USAGE
    sky: Any  # int64 (x0, y0, z0, x1, y1, z1)
    scratch: Any  # int16 for each voxel of a brick


@inline
def bits_between(low: int, high: int, count: int) -> int:
    """The bits from `low` up to `high`, of the lowest `count`."""
    return (1 << min(max(high, 0), count)) - 1 & -(1 << min(max(low, 0), count))


@inline
def code_at(blocks: Blocks, x: int, y: int, z: int) -> int:
    """The code of the brick that holds a cell, or 0."""
    return value_of(blocks.table, key_at(x & -BRICK, y & -BRICK, z & -BRICK))


@inline
def _sky_column(blocks: Blocks, x: int, y: int, z: int) -> int:
    sky = blocks.sky
    return bits_between(sky[2] - z, sky[5] - z, BRICK) if sky[0] <= x < sky[3] and sky[1] <= y < sky[4] else 0


@inline
def air_column(blocks: Blocks, code: int, x: int, y: int, z: int) -> int:
    """A bit for each voxel of air in one column of a brick, which has this code and begins at the height z."""
    if code > 0:
        return i64(blocks.air[ix(code), ix((y & 7) * BRICK + (x & 7))])
    return _sky_column(blocks, x, y, z) if code == 0 else 0xFF * (code == ALL_AIR)


@inline
def plain_code(blocks: Blocks, x: int, y: int, z: int) -> int:
    """The code of the brick that begins at a cell. It is 0 only if a face of the sky runs through that."""
    code, sky = code_at(blocks, x, y, z), blocks.sky
    if code:
        return code
    if sky[0] <= x <= sky[3] - BRICK and sky[1] <= y <= sky[4] - BRICK and sky[2] <= z <= sky[5] - BRICK:
        return ALL_AIR
    return 0 if sky[0] - BRICK < x < sky[3] and sky[1] - BRICK < y < sky[4] and sky[2] - BRICK < z < sky[5] else -1


@inline
def block_in(blocks: Blocks, code: int, x: int, y: int, z: int) -> int:
    """What a cell holds, given the code of its brick."""
    if code < 0:
        return ALL_AIR - code
    kind = i64(blocks.kinds[ix(code), ix(((y & 7) * BRICK + (x & 7)) * BRICK + (z & 7))]) if code else 0
    return kind if kind else (air_column(blocks, code, x, y, z & -BRICK) >> (z & 7) & 1) - 1


@inline
def block_at(blocks: Blocks, x: int, y: int, z: int) -> int:
    return block_in(blocks, code_at(blocks, x, y, z), x, y, z)


@kernel
def read_blocks(blocks: Blocks, keys: Any, out: Any) -> None:
    """Write what each of some cells holds."""
    for index in range(len(keys)):
        x, y, z = cell_at(keys[index])
        out[index] = block_at(blocks, x, y, z)


@subroutine
def _open_brick(blocks: Blocks, brick: int) -> None:
    """Copy a brick to the scratch."""
    (x, y, z), code = cell_at(brick), value_of(blocks.table, brick)
    for column in range(BRICK * BRICK):
        air = air_column(blocks, code, x + (column & 7), y + (column >> 3), z)
        for at in range(column * BRICK, column * BRICK + BRICK):
            kind = i64(blocks.kinds[ix(code), ix(at)]) if code > 0 else max(ALL_AIR - code, 0)
            blocks.scratch[ix(at)] = kind if kind else (air >> (at & 7) & 1) - 1


@subroutine
def _store_brick(blocks: Blocks, brick: int) -> None:
    """Store the scratch as a brick, in the smallest form that holds it. The caller has checked `has_room`."""
    (x, y, z), scratch, usage = cell_at(brick), blocks.scratch, blocks.usage[0]
    at, is_even, is_sky = entry_for(blocks.table, brick), True, True
    for column in range(BRICK * BRICK):
        sky = _sky_column(blocks, x + (column & 7), y + (column >> 3), z)
        for level in range(BRICK):
            is_even &= scratch[ix(column * BRICK + level)] == scratch[0]
            is_sky &= scratch[ix(column * BRICK + level)] == (sky >> level & 1) - 1
    entry = blocks.table[ix(at)]
    old, code = entry.value, 0 if is_sky else ALL_AIR - i64(scratch[0]) if is_even else entry.value
    if is_sky or is_even:
        if old > 0:
            blocks.free[ix(usage.free)], usage.free = old, usage.free + 1
    else:
        if old <= 0:
            usage.free -= 1
            code = i64(blocks.free[ix(usage.free)])
        for column in range(BRICK * BRICK):
            air = 0
            for level in range(BRICK):
                value = scratch[ix(column * BRICK + level)]
                blocks.kinds[ix(code), ix(column * BRICK + level)], air = max(value, 0), air | (value == AIR) << level
            blocks.air[ix(code), ix(column)] = air
    usage.entries, usage.changes = usage.entries + (code != 0) - (old != 0), usage.changes + 1
    if code:
        entry.key, entry.value = brick, code
    elif old:
        erase(blocks.table, at)


@inline
def has_room(blocks: Blocks) -> bool:
    """Can one more brick be stored?"""
    return blocks.usage[0].free > 0 and 2 * (blocks.usage[0].entries + 1) <= len(blocks.table)


@inline
def brick_to_write(blocks: Blocks, x: int, y: int, z: int) -> int:
    """The slot of the brick that begins at a cell, which is added if it is new.

    It is only for a world in which every brick was stored by this function.
    """
    entry, usage = blocks.table[ix(entry_for(blocks.table, key_at(x, y, z)))], blocks.usage[0]
    if entry.key == 0:
        usage.free, usage.entries, usage.changes = usage.free - 1, usage.entries + 1, usage.changes + 1
        entry.key, entry.value = key_at(x, y, z), blocks.free[ix(usage.free)]
        for column in range(BRICK * BRICK):
            blocks.air[ix(entry.value), ix(column)] = _sky_column(blocks, x + (column & 7), y + (column >> 3), z)
    return entry.value


@inline
def _put(blocks: Blocks, x: int, y: int, z: int, value: int) -> bool:
    """Write a cell of the brick that is in the scratch. True if that changes it."""
    at = ix(((y & 7) * BRICK + (x & 7)) * BRICK + (z & 7))
    is_new, blocks.scratch[at] = blocks.scratch[at] != value, value
    return is_new


@kernel
def paste_box(blocks: Blocks, bricks: Any, box: Any, values: Any) -> int:
    """Write a `[z, y, x]` array into the part of a box that some bricks hold, or with no values close it.

    Returns how many bricks it has done, which is fewer than all if the pools need more room.
    """
    for index in range(len(bricks)):
        if not has_room(blocks):
            return index
        (x0, y0, z0), is_new = cell_at(bricks[index]), False
        _open_brick(blocks, bricks[index])
        for z in range(max(z0, box[2]), min(z0 + BRICK, box[5])):
            for y in range(max(y0, box[1]), min(y0 + BRICK, box[4])):
                for x in range(max(x0, box[0]), min(x0 + BRICK, box[3])):
                    value = i64(values[ix(z - box[2]), ix(y - box[1]), ix(x - box[0])]) if len(values) else CLOSED_SPACE
                    is_new |= _put(blocks, x, y, z, value)
        if is_new:
            _store_brick(blocks, bricks[index])
    return len(bricks)


@kernel
def write_blocks(blocks: Blocks, keys: Any, values: Any) -> int:
    """Write single cells in turn, and return how many were done, as `paste_box` does. Those of a brick lie together."""
    index = 0
    while index < len(keys) and has_room(blocks):
        brick, is_new = corner_of(keys[index], BRICK), False
        _open_brick(blocks, brick)
        while index < len(keys) and corner_of(keys[ix(index)], BRICK) == brick:
            x, y, z = cell_at(keys[ix(index)])
            is_new, index = is_new | _put(blocks, x, y, z, values[ix(index)]), index + 1
        if is_new:
            _store_brick(blocks, brick)
    return index


@kernel
def widen_to_given(blocks: Blocks, box: Any) -> None:
    """Widen an (x0, y0, z0, x1, y1, z1) box to hold every voxel of the stored bricks that is not closed."""
    for entry in blocks.table:
        x0, y0, z0 = cell_at(entry.key)
        is_inside = box[0] <= x0 <= box[3] - BRICK and box[1] <= y0 <= box[4] - BRICK and box[2] <= z0 <= box[5] - BRICK
        for at in range(0 if is_inside or entry.value in (0, ALL_CLOSED) else BRICK**3):
            x, y, z = x0 + (at >> 3 & 7), y0 + (at >> 6), z0 + (at & 7)
            if block_in(blocks, entry.value, x, y, z) != CLOSED_SPACE:
                box[0], box[1], box[2] = min(box[0], x), min(box[1], y), min(box[2], z)
                box[3], box[4], box[5] = max(box[3], x + 1), max(box[4], y + 1), max(box[5], z + 1)
