"""The moves of a flier as a source of successors.

A world has too many voxels to number. So a search numbers those that it comes to, a *cube* of 4×4×4 at a time, from a
pool of its own. A node is its cube's slot times 64, plus `16 * y + 4 * x + z`. Slot 0 holds the nodes that stand for no
voxel. A search that finds the pool full is cut short, and is run again with a larger one.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, implements, inline, ix, kernel, subroutine
from ..runtime.intrinsics import lowest_bit
from ..search.fringe import expand, offer, offer_successors
from ..search.plan import Plan
from ..search.sources import beside, block, move_between, place, position, successors
from ..search.workspace import BLOCKED, BY_STOP, NO_MOVE, STOP, Workspace, add_flags, flags_of, put_child
from .blocks import ALL_AIR, BRICK, Blocks, air_column, plain_code
from .directions import BYPASSES, CENTRE, LENGTHS, OFFSETS, ONWARD, WHOLE, as_via, legal_moves_in
from .keys import cell_at, corner_of, entry_for, key_at
from .links import first_link_from

SIDE, VOLUME = 4, 64
_RIMMED = SIDE + 2
_ALL_FREE = (1 << _RIMMED * _RIMMED) - 1
_BY_WALL = 1  # An overlay flag: a neighbour is blocked.

CUBE = np.dtype(
    [
        *((name, "i4") for name in ("x", "y", "z")),  # Its first voxel
        ("is_clear", "i4"),  # Is it all air, and so is its rim?
        ("near", "i4", (27,)),  # The slot of each cube round it, or 0 until that is wanted
        ("entry", "i4"),  # Its place in the table
        ("air", "i8", (_RIMMED,)),  # For each y of the cube and its rim, a bit for each `6 * x + z`
    ],
    align=True,
)
POOL = np.dtype([("used", "i8"), ("is_full", "i8")])


def _landings() -> Any:
    """[node in its cube, move]: the cube that the move ends in, as a move, times 64, plus the node in that."""
    inside = np.array([(at >> 2 & 3, at >> 4, at & 3) for at in range(VOLUME)])
    (cube_x, cube_y, cube_z), (x, y, z) = (np.moveaxis(a, 2, 0) for a in np.divmod(inside[:, None] + OFFSETS, SIDE))
    return ((CENTRE + 9 * cube_y + 3 * cube_x + cube_z) * VOLUME + 16 * y + 4 * x + z).astype(np.int16)


_LANDINGS = _landings()


class Cubes(NamedTuple):
    """The voxels that one searcher has numbered."""

    blocks: Blocks
    cubes: Any  # CUBE for each slot
    table: Any  # ENTRY: the slot of each cube, by its first voxel
    pool: Any  # One POOL


class FlierMoves(NamedTuple):
    """The source of successors for a flier's search in one direction."""

    numbered: Cubes
    links: Any  # LINK, turned round if the search goes against the direction of travel
    extra: Any  # float64 for each node, added to its cost of 1 in this query; or empty. Forward searches only.


@subroutine
def _read_air(blocks: Blocks, cube: Any) -> None:
    """Fill in which voxels of a cube and its rim are air. Those lie in eight bricks."""
    x0, y0, z0 = i64(cube.x - 1), i64(cube.y - 1), i64(cube.z - 1)
    cube.is_clear = True
    for row in range(_RIMMED):
        cube.air[row] = _ALL_FREE
    for corner in range(8):
        left, front = (x0 & -BRICK) + BRICK * (corner & 1), (y0 & -BRICK) + BRICK * (corner >> 1 & 1)
        bottom = (z0 & -BRICK) + BRICK * (corner >> 2)
        code = plain_code(blocks, left, front, bottom)
        for y in range(max(y0, front), min(y0 + _RIMMED, front + BRICK) if code != ALL_AIR else y0):
            solid = 0
            for x in range(max(x0, left), min(x0 + _RIMMED, left + BRICK)):
                column = (air_column(blocks, code, x, y, bottom) ^ 0xFF) << BRICK >> (z0 - bottom + BRICK)
                solid |= (column & (1 << _RIMMED) - 1) << _RIMMED * (x - x0)
            cube.air[ix(y - y0)] &= ~solid
            cube.is_clear &= solid == 0


@subroutine
def _slot_for(numbered: Cubes, corner: int) -> int:
    """The slot of the cube that begins at a voxel, which is given one if it has none. 0 if the pool is full."""
    at, pool = entry_for(numbered.table, corner), numbered.pool[0]
    entry = numbered.table[ix(at)]
    if entry.key == 0 and pool.used == len(numbered.cubes):
        pool.is_full = True
    elif entry.key == 0:
        entry.key, entry.value, cube = corner, pool.used, numbered.cubes[ix(pool.used)]
        (cube.x, cube.y, cube.z), cube.entry = cell_at(corner), at
        for d in range(27):
            cube.near[d] = pool.used * (d == CENTRE)
        _read_air(numbered.blocks, cube)
        pool.used += 1
    return entry.value


@inline
def _node_in(slot: int, key: int) -> int:
    x, y, z = cell_at(key)
    return slot * VOLUME + (16 * (y & 3) + 4 * (x & 3) + (z & 3)) * (slot != 0)


@inline
def _number(numbered: Cubes, key: int) -> int:
    return _node_in(_slot_for(numbered, corner_of(key, SIDE)), key)


@inline
def _voxel_of(numbered: Cubes, node: int) -> tuple[int, int, int]:
    cube = numbered.cubes[ix(node >> 6)]
    return cube.x + (node >> 2 & 3), cube.y + (node >> 4 & 3), cube.z + (node & 3)


@inline
def _key_of(numbered: Cubes, node: int) -> int:
    x, y, z = _voxel_of(numbered, node)
    return key_at(x, y, z)


@inline
def _is_air(numbered: Cubes, node: int) -> bool:
    row = numbered.cubes[ix(node >> 6)].air[ix((node >> 4 & 3) + 1)]
    return row >> _RIMMED * ((node >> 2 & 3) + 1) + (node & 3) + 1 & 1 != 0


@inline
def _neighbour(numbered: Cubes, node: int, d: int) -> int:
    cube, landing = numbered.cubes[ix(node >> 6)], i64(_LANDINGS[ix(node & 63), ix(d)])
    slot = i64(cube.near[ix(landing >> 6)])
    if slot == 0:
        way = OFFSETS[ix(landing >> 6)]
        slot = _slot_for(numbered, key_at(cube.x + SIDE * way[0], cube.y + SIDE * way[1], cube.z + SIDE * way[2]))
        cube.near[ix(landing >> 6)] = slot
    return slot * VOLUME + (landing & 63)


@inline
def _air_round(numbered: Cubes, node: int) -> int:
    """A node's neighbourhood of air."""
    cube, free = numbered.cubes[ix(node >> 6)], 0
    if cube.is_clear:
        return WHOLE
    for y in range(3):
        row = cube.air[ix((node >> 4 & 3) + y)] >> _RIMMED * (node >> 2 & 3) + (node & 3)
        free |= (row & 7 | row >> 3 & 0o70 | row >> 6 & 0o700) << 9 * y
    return free


@inline
def _free_round(numbered: Cubes, ws: Workspace, node: int, flags: int) -> int:
    """A node's neighbourhood of air, without the voxels that the query blocks."""
    free = _air_round(numbered, node)
    for d in range(27 if flags & _BY_WALL else 0):
        if flags_of(ws, _neighbour(numbered, node, d)) & BLOCKED:
            free &= ~(1 << d)
    return free


@inline
def _worthwhile(free: int, entry: int) -> int:
    """The legal moves that are worth making from a cell with this neighbourhood, after the move that entered it."""
    if free == WHOLE:
        return ONWARD[ix(entry)]
    kept = 0
    for d in range(27):
        kept |= (BYPASSES[ix(entry), d] & ~free != 0) << d
    return kept & legal_moves_in(free)


@inline
def _move_cost(source: FlierMoves, child: int, d: int) -> float:
    return LENGTHS[ix(d)] * (1 + source.extra[ix(child)]) if len(source.extra) else LENGTHS[ix(d)]


@implements(successors, FlierMoves)
def _moves_from_voxel(source: FlierMoves, ws: Workspace, node: int, via: int, flags: int, g: float) -> int:
    numbered, links, count = source.numbered, source.links, 0
    if flags & STOP or not _is_air(numbered, node):
        return 0
    entry = CENTRE if flags & BY_STOP or len(source.extra) else as_via(via)
    moves = _worthwhile(_free_round(numbered, ws, node, flags), entry)
    while moves:
        d = lowest_bit(moves)
        moves &= moves - 1
        child = _neighbour(numbered, node, d)
        count = put_child(ws, count, child, child, 0, as_via(d), g + _move_cost(source, child, d))
    key = _key_of(numbered, node)
    for index in range(first_link_from(links, key), len(links)):
        if links[index].tail != key:
            break
        child = _number(numbered, links[index].head)
        if _is_air(numbered, child) and not flags_of(ws, child) & BLOCKED:
            count = put_child(ws, count, child, child, 0, NO_MOVE, g + links[index].cost)
    return count


@inline
def _has_links(source: FlierMoves, node: int) -> bool:
    key = _key_of(source.numbered, node)
    first = first_link_from(source.links, key)
    return first < len(source.links) and source.links[ix(first)].tail == key


@implements(expand, FlierMoves)
def _expand_voxel(source: FlierMoves, plan: Plan, ws: Workspace, node: int, via: int, flags: int, g: float) -> None:
    """Offer the moves from an ordinary voxel without listing them first."""
    numbered = source.numbered
    if flags or len(source.extra) or not _is_air(numbered, node) or (len(source.links) and _has_links(source, node)):
        offer_successors(source, plan, ws, node, via, flags, g)
    else:
        moves = _worthwhile(_air_round(numbered, node), as_via(via))
        while moves:
            d = lowest_bit(moves)
            moves &= moves - 1
            child = _neighbour(numbered, node, d)
            offer(plan, ws, node, child, child, 0, as_via(d), g + LENGTHS[ix(d)])
    if numbered.pool[0].is_full:
        ws.run[0].bound = 0.0


@implements(place, FlierMoves)
def _place_voxel(source: FlierMoves, node: int) -> tuple[int, int]:
    return i64(node), 0


@implements(position, FlierMoves)
def _position_of_voxel(source: FlierMoves, node: int) -> tuple[int, int, int]:
    return _voxel_of(source.numbered, node)


@implements(beside, FlierMoves)
def _nothing_beside(source: FlierMoves, node: int, which: int) -> int:
    """List no neighbours. A zone is listed by its keys, before the router sees it."""
    return -2


@implements(block, FlierMoves)
def _block_voxel(source: FlierMoves, ws: Workspace, node: int) -> None:
    stops, node = node < 0, max(node, ~node)
    add_flags(ws, node, STOP if stops else BLOCKED)
    for d in range(27 if node >= VOLUME else 0):
        add_flags(ws, _neighbour(source.numbered, node, d), BY_STOP if stops else _BY_WALL)


@implements(move_between, FlierMoves)
def _move_between_voxels(source: FlierMoves, ws: Workspace, tail: int, head: int) -> tuple[float, bool]:
    numbered, links, step, link = source.numbered, source.links, np.inf, np.inf
    (x, y, z), (to_x, to_y, to_z) = _voxel_of(numbered, tail), _voxel_of(numbered, head)
    if max(abs(to_x - x), abs(to_y - y), abs(to_z - z)) == 1:
        d = CENTRE + 9 * (to_y - y) + 3 * (to_x - x) + to_z - z
        if legal_moves_in(_free_round(numbered, ws, tail, flags_of(ws, tail))) >> d & 1:
            step = _move_cost(source, head, d)
    for index in range(first_link_from(links, key_at(x, y, z)), len(links)):
        if links[index].tail != key_at(x, y, z):
            break
        link = links[index].cost if links[index].head == key_at(to_x, to_y, to_z) else link
    return min(step, link), link < step


@kernel
def number_voxels(numbered: Cubes, keys: Any, adds: bool, pieces: Any, nodes: Any) -> None:
    """Write the node of each key, and in `pieces` whether that is air. Unless it `adds`, one with no node gets 0."""
    for index in range(len(keys)):
        corner = corner_of(keys[index], SIDE)
        slot = _slot_for(numbered, corner) if adds else numbered.table[ix(entry_for(numbered.table, corner))].value
        node = nodes[index] = _node_in(slot, keys[index])
        pieces[ix(node)] = _is_air(numbered, node)


@kernel
def forget_cubes(numbered: Cubes) -> None:
    """Free every slot. The workspace's records need no clearing, since their markers go out of date."""
    pool = numbered.pool[0]
    for slot in range(1, pool.used):
        entry = numbered.table[ix(numbered.cubes[slot].entry)]
        entry.key = entry.value = 0
    pool.used, pool.is_full = 1, False


@kernel
def reread_cubes(numbered: Cubes, boxes: Any, out: Any) -> int:
    """Read again the cubes that lie in or beside some (x0, y0, z0, x1, y1, z1) boxes. Lists and counts their slots."""
    count = 0
    for slot in range(1, numbered.pool[0].used):
        cube, is_near = numbered.cubes[slot], False
        for box in range(len(boxes)):
            is_near |= (
                (boxes[box, 0] - SIDE <= cube.x <= boxes[box, 3])
                & (boxes[box, 1] - SIDE <= cube.y <= boxes[box, 4])
                & (boxes[box, 2] - SIDE <= cube.z <= boxes[box, 5])
            )
        if is_near:
            _read_air(numbered.blocks, cube)
            out[count], count = slot, count + 1
    return count
