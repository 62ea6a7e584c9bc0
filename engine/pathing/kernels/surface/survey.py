"""Deriving a surface from blocks: first its footings, then which of those are open, and then the moves among them.

Each kernel looks only at the columns of some (x0, y0, z0, x1, y1, z1) boxes, and lists what differs from the surface as
it is. So an edit costs the same in any world, and one that was interrupted can be made again.
"""

from typing import Any

import numpy as np

from ..grid.lattice import DX, DY
from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from ..runtime.intrinsics import lowest_bit
from ..search.workspace import Workspace
from ..voxels.blocks import BRICK, Blocks, air_column, bits_between, block_at, code_at
from ..voxels.keys import cell_at, key_at
from ..voxels.links import first_link_from
from .edits import has_step, put_change
from .moves import STEP, SurfaceSteps, can_step, costs_between
from .nodes import Footings, column_at, enter_node, key_of, level_with, next_up, node_of, tile_at

FOOTING_CHANGE = np.dtype([("key", "i8"), ("ground", "f8"), ("room", "i8")])  # A cell's new footing


@inline
def _air_at(blocks: Blocks, x: int, y: int, bottom: int) -> int:
    return air_column(blocks, code_at(blocks, x, y, bottom), x, y, bottom)


@inline
def _room_at(blocks: Blocks, x: int, y: int, z: int, most: int) -> int:
    top, solid = z & -BRICK, (_air_at(blocks, x, y, z & -BRICK) ^ 0xFF) & -(1 << (z & 7))
    while solid == 0 and top + BRICK < z + most:
        top += BRICK
        solid = _air_at(blocks, x, y, top) ^ 0xFF
    return min(top + lowest_bit(solid | 0x100) - z, most)


@inline
def _put_footing(out: Any, count: int, key: int, ground: float, room: int) -> int:
    if count < len(out):
        out[ix(count)].key, out[ix(count)].ground, out[ix(count)].room = key, ground, room
    return count + 1


@inline
def _lose_below(footings: Footings, node: int, low: int, z: int, out: Any, count: int) -> tuple[int, int]:
    """Go up a column to a height, listing as lost the footings from `low` on. Returns the next node, and the count."""
    while node and footings.nodes[ix(node)].z < z:
        if footings.nodes[ix(node)].room and footings.nodes[ix(node)].z >= low:
            count = _put_footing(out, count, key_of(footings, node), np.inf, 0)
        node = next_up(footings, node)
    return node, count


@subroutine
def _scan_column(blocks: Blocks, footings: Footings, x: int, y: int, low: int, high: int, out: Any, count: int) -> int:
    rules, node = footings.rules, column_at(footings, x, y)
    most, below = rules.height + max(rules.climb, rules.drop), _air_at(blocks, x, y, (low & -BRICK) - BRICK)
    for bottom in range(low & -BRICK, high, BRICK):
        air = _air_at(blocks, x, y, bottom)
        floors, below = air & ~(air << 1 | below >> 7) & bits_between(low - bottom, high - bottom, BRICK), air
        while floors:
            z = bottom + lowest_bit(floors)
            floors &= floors - 1
            ground, room = rules.prices[ix(max(block_at(blocks, x, y, z - 1), 0))], _room_at(blocks, x, y, z, most)
            if ground < np.inf and room >= rules.height:
                node, count = _lose_below(footings, node, low, z, out, count)
                known = footings.nodes[ix(node)]
                if not (node and known.z == z and known.room == room and known.ground == ground):
                    count = _put_footing(out, count, key_at(x, y, z), ground, room)
                node = next_up(footings, node) if node and known.z == z else node
    return _lose_below(footings, node, low, high, out, count)[1]


@kernel
def scan_footings(blocks: Blocks, footings: Footings, boxes: Any, lowest: int, out: Any) -> int:
    """Write the footings that edits inside some boxes have changed, as many as fit, and return their number.

    No block has ever been below `lowest`.
    """
    rules, count = footings.rules, 0
    for box in range(len(boxes)):
        low = max(boxes[box, 2] - rules.height - max(rules.climb, rules.drop), lowest)
        for y in range(boxes[box, 1], boxes[box, 4]):
            for x in range(boxes[box, 0], boxes[box, 3]):
                count = _scan_column(blocks, footings, x, y, low, boxes[box, 5] + 1, out, count)
    return count


@kernel
def take_footings(footings: Footings, changes: Any) -> int:
    """Write footings, numbering those that are new. Returns how many it has done, until numbers or tiles run out."""
    supply = footings.supply[0]
    for index in range(len(changes)):
        change = changes[index]
        node, (x, y, z) = node_of(footings, change.key), cell_at(change.key)
        if node == 0:
            if supply.nodes == 0 or (supply.tiles == 0 and tile_at(footings, x, y) == 0):
                return index
            supply.nodes -= 1
            node = i64(footings.free_nodes[ix(supply.nodes)])
            enter_node(footings, node, x, y, z)
        footings.nodes[ix(node)].room, footings.nodes[ix(node)].ground = change.room, change.ground
    return len(changes)


@kernel
def list_columns(footings: Footings, boxes: Any, margin: int, out: Any) -> int:
    """Write, once each, the nodes in the columns of some boxes and of a margin round them, and return their number."""
    nodes, count = footings.nodes, 0
    for box in range(len(boxes)):
        for y in range(boxes[box, 1] - margin, boxes[box, 4] + margin):
            for x in range(boxes[box, 0] - margin, boxes[box, 3] + margin):
                node = column_at(footings, x, y)
                while node:
                    if not nodes[ix(node)].mark:
                        nodes[ix(node)].mark, out[ix(count)], count = 1, node, count + 1
                    node = next_up(footings, node)
    for node in out[:count]:
        nodes[ix(node)].mark = 0
    return count


@subroutine
def _is_clear_of_edges(footings: Footings, node: int, found: Any) -> bool:
    """Does level ground lead from a footing to each column under its disc? `found` is scratch for a quadrant."""
    radius, shift, centre = footings.rules.radius, footings.rules.shift, footings.nodes[ix(node)]
    found[0, 0] = node
    for d in range(4):
        for j in range(len(found)):
            for i in range(j == 0, len(found)):
                if max(i - 0.5 - shift * DX[d], 0.0) ** 2 + max(j - 0.5 - shift * DY[d], 0.0) ** 2 >= radius * radius:
                    break
                other = column_at(footings, centre.x + i * DX[d], centre.y + j * DY[d])
                while other and not (
                    (i == 0 or level_with(footings, found[j, i - 1], other))
                    and (j == 0 or level_with(footings, found[j - 1, i], other))
                ):
                    other = next_up(footings, other)
                if other == 0:
                    return False
                found[j, i] = other
    return True


@kernel
def list_cost_changes(steps: SurfaceSteps, nodes: Any, found: Any, out: Any) -> int:
    """Write the costs that some nodes should have, where those differ, and return their number."""
    footings, count = steps.footings, 0
    for node in nodes:
        footing = footings.nodes[ix(node)]
        cost = footing.ground if footing.room and _is_clear_of_edges(footings, node, found) else np.inf
        if cost != steps.costs[ix(node)]:
            count = put_change(out, count, node, node, cost)
    return count


@kernel
def list_step_changes(steps: SurfaceSteps, ws: Workspace, nodes: Any, out: Any) -> int:
    """Write the steps that some nodes should gain or lose, as many as fit, and return their number."""
    footings, costs, count = steps.footings, steps.costs, 0
    for node in nodes:
        footing, is_open = footings.nodes[ix(node)], costs[ix(node)] < np.inf
        for d in range(8):
            other = column_at(footings, footing.x + DX[d], footing.y + DY[d])
            while other:
                exists = is_open and costs[ix(other)] < np.inf and can_step(footings, costs, ws, node, other, d)
                if exists != has_step(steps, node, other, d):
                    count = put_change(out, count, node, other, 0.0 if exists else np.inf)
                other = next_up(footings, other)
    return count


@subroutine
def _list_links_of(steps: SurfaceSteps, links: Any, node: int, out: Any, count: int) -> int:
    footings, costs, key = steps.footings, steps.costs, key_of(steps.footings, node)
    first, at, start = first_link_from(links, key), steps.own[ix(node)].more, count
    stop = first_link_from(links, key + 1) if costs[ix(node)] < np.inf else first
    while at:
        entry, is_wanted = steps.more[ix(at)], False
        for link in links[first:stop]:
            is_wanted |= link.head == key_of(footings, entry.end) and costs[ix(entry.end)] < np.inf
        if entry.cost != STEP and not is_wanted:
            count = put_change(out, count, node, entry.end, np.inf)
        at = entry.next
    for link in links[first:stop]:
        end = node_of(footings, link.head)
        if costs[ix(end)] < np.inf and costs_between(steps, node, end)[1] != link.cost:
            count = put_change(out, count, node, end, link.cost)
    for change in out[start : count if steps.backward else start]:
        change.tail, change.head = change.head, change.tail
    return count


@kernel
def list_link_changes(steps: SurfaceSteps, links: Any, nodes: Any, out: Any) -> int:
    """Write the links that some nodes should gain or lose, and count them. Backward steps give those into them."""
    count = 0
    for node in nodes:
        count = _list_links_of(steps, links, node, out, count)
    return count


@kernel
def number_cells(footings: Footings, keys: Any, out: Any) -> int:
    """Write the cells that have no number as footings with no room, and return how many there are."""
    count = 0
    for key in keys:
        if node_of(footings, key) == 0:
            count = _put_footing(out, count, key, np.inf, 0)
    return count
