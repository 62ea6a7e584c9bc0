"""The places in a voxel world where a walker can stand, and the rules for stepping between them.

A *footing* is a cell on top of a block, with room for a walker. Each is a node. The footings of a column are listed
from the bottom up, and columns are kept by *tiles* of 16×16. One that is lost keeps its number, with no room, until
numbers run short. Node 0 stands for every cell that has no number.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel
from ..voxels.keys import cell_at, entry_for, erase, key_at, value_of

TILE = 16

FOOTING = np.dtype(
    [
        *((name, "i4") for name in ("x", "y", "z")),
        ("room", "i4"),  # The air from it upward, as far as any rule looks
        ("above", "i4"),  # The next node in its column, or 0
        ("mark", "i4"),  # Scratch, which kernels leave at 0
        ("ground", "f8"),  # What a straight step onto its block costs; 0 if the number is free
    ],
    align=True,
)
SUPPLY = np.dtype([("nodes", "i8"), ("tiles", "i8")])  # How many node numbers and tiles are free


class Rules(NamedTuple):
    """What a kind of walker can do, in cells."""

    height: int
    climb: int
    drop: int
    radius: float
    shift: float  # How far along x and y the centre of its disc is from that of its cell
    ways: int  # The ways round that a diagonal step needs; 3 if there are no such steps
    prices: Any  # float64 for each kind of block: a straight step onto it, or inf


class Footings(NamedTuple):
    """The nodes of a surface, and the tiles and columns by which a cell's node is found."""

    nodes: Any  # FOOTING
    table: Any  # ENTRY: the slot of each tile, by `tile_key`
    columns: Any  # int32 [slot, 16 * y + x]: the lowest node, or 0. Slot 0 is empty.
    corners: Any  # int64 for each slot: its key, or 0
    free_nodes: Any  # int32: a stack of free node numbers, with the lowest on top
    free_tiles: Any  # int32: a stack of free slots, with the lowest on top
    supply: Any  # One SUPPLY
    rules: Rules


@inline
def tile_key(x: int, y: int) -> int:
    return key_at(x & -TILE, y & -TILE, 0)


@inline
def tile_at(footings: Footings, x: int, y: int) -> int:
    return value_of(footings.table, tile_key(x, y))


@inline
def column_at(footings: Footings, x: int, y: int) -> int:
    """The lowest node of a column, or 0."""
    return i64(footings.columns[ix(tile_at(footings, x, y)), ix((y & 15) * TILE + (x & 15))])


@inline
def next_up(footings: Footings, node: int) -> int:
    return i64(footings.nodes[ix(node)].above)


@inline
def node_of(footings: Footings, key: int) -> int:
    """The node of a cell, or 0."""
    x, y, z = cell_at(key)
    node = column_at(footings, x, y)
    while node and footings.nodes[ix(node)].z != z:
        node = next_up(footings, node)
    return node


@inline
def key_of(footings: Footings, node: int) -> int:
    footing = footings.nodes[ix(node)]
    return key_at(footing.x, footing.y, footing.z)


@inline
def is_in_reach(rules: Rules, tail: Any, head: Any) -> bool:
    """Is one footing within a climb or a drop of another?"""
    return -rules.drop <= head.z - tail.z <= rules.climb


@inline
def has_headroom(rules: Rules, one: Any, other: Any) -> bool:
    """Are the columns of two footings both air up to the higher one's head?"""
    return min(one.z + one.room, other.z + other.room) >= max(one.z, other.z) + rules.height


@inline
def can_step_straight(footings: Footings, tail: int, head: int) -> bool:
    """Do the rules allow a straight step between nodes of neighbouring columns, if both are open?"""
    one, other = footings.nodes[ix(tail)], footings.nodes[ix(head)]
    return is_in_reach(footings.rules, one, other) and has_headroom(footings.rules, one, other)


@inline
def level_with(footings: Footings, one: int, other: int) -> bool:
    """Could a walker step both ways between footings of neighbouring columns?"""
    rules, here, there = footings.rules, footings.nodes[ix(one)], footings.nodes[ix(other)]
    return abs(here.z - there.z) <= min(rules.climb, rules.drop) and has_headroom(rules, here, there)


@inline
def enter_node(footings: Footings, node: int, x: int, y: int, z: int) -> None:
    """Give a cell a free node number, and link it into its column. There must be a free tile."""
    entry, supply, nodes = (
        footings.table[ix(entry_for(footings.table, tile_key(x, y)))],
        footings.supply[0],
        footings.nodes,
    )
    if entry.key == 0:
        supply.tiles -= 1
        entry.key, entry.value = tile_key(x, y), footings.free_tiles[ix(supply.tiles)]
        footings.corners[ix(entry.value)] = entry.key
    footing, column, below = nodes[ix(node)], ix((y & 15) * TILE + (x & 15)), 0
    above = i64(footings.columns[ix(entry.value), column])
    while above and nodes[ix(above)].z < z:
        below, above = above, next_up(footings, above)
    footing.x, footing.y, footing.z, footing.room, footing.above, footing.ground = x, y, z, 0, above, np.inf
    if below:
        nodes[ix(below)].above = node
    else:
        footings.columns[ix(entry.value), column] = node


@kernel
def find_nodes(footings: Footings, keys: Any, nodes: Any) -> None:
    """Write the node of each cell, or 0."""
    for index in range(len(keys)):
        nodes[index] = node_of(footings, keys[index])


@kernel
def find_pair(footings: Footings, one: int, other: int) -> tuple[int, int]:
    """The nodes of two cells, or 0 for one that has none."""
    return node_of(footings, one), node_of(footings, other)


@kernel
def restore_nodes(footings: Footings, keys: Any) -> None:
    """Give each cell the number of its place among some distinct keys, in which 0 is a gap. There are tiles enough."""
    for node in range(len(keys)):
        if keys[node]:
            x, y, z = cell_at(keys[node])
            enter_node(footings, node, x, y, z)


@kernel
def release_nodes(footings: Footings, is_kept: Any) -> None:
    """Take out of their columns the nodes that have no room and are not kept, and drop the tiles that this empties."""
    nodes = footings.nodes
    for slot in range(1, len(footings.corners)):
        is_empty = True
        for column in range(TILE * TILE if footings.corners[slot] else 0):
            below, node = 0, i64(footings.columns[slot, column])
            while node:
                above = next_up(footings, node)
                if nodes[ix(node)].room or is_kept[ix(node)]:
                    below, is_empty = node, False
                elif below:
                    nodes[ix(below)].above, nodes[ix(node)].ground = above, 0.0
                else:
                    footings.columns[slot, column], nodes[ix(node)].ground = above, 0.0
                node = above
        if is_empty and footings.corners[slot]:
            erase(footings.table, entry_for(footings.table, footings.corners[slot]))
            footings.corners[slot] = 0
