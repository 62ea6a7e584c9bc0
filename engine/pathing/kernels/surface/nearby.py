"""The open nodes of a surface that lie round a cell."""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from ..search.ordered import holds
from ..voxels.keys import cell_at
from .nodes import TILE, Footings, column_at, key_of, next_up, tile_at
from .regions import Labels


class NodeFilter(NamedTuple):
    """A filter on the open nodes that a search for the nearest may return, and how it measures height."""

    labels: Labels
    regions: Any  # Sorted. If there are any, a node must be in one of them.
    excluded: Any  # Sorted keys
    lift: float  # What a cell of height counts for, beside one across


@inline
def _put(out: Any, count: int, value: int) -> int:
    if count < len(out):
        out[ix(count)] = value
    return count + 1


@subroutine
def _list_in_tile(footings: Footings, costs: Any, slot: int, box: Any, out: Any, count: int) -> int:
    left, front, _ = cell_at(footings.corners[ix(slot)])
    for y in range(max(box[1] - front, 0), min(box[4] - front, TILE * (slot != 0))):
        for x in range(max(box[0] - left, 0), min(box[3] - left, TILE)):
            node = i64(footings.columns[ix(slot), ix(y * TILE + x)])
            while node:
                if costs[ix(node)] < np.inf and box[2] <= footings.nodes[ix(node)].z < box[5]:
                    count = _put(out, count, node)
                node = next_up(footings, node)
    return count


@inline
def list_in_box(footings: Footings, costs: Any, box: Any, out: Any, count: int) -> int:
    """Add to a list the open nodes in an (x0, y0, z0, x1, y1, z1) box, as many as fit, and return how many it has."""
    if (box[3] - box[0]) * (box[4] - box[1]) > TILE * TILE * len(footings.corners):
        for slot in range(len(footings.corners)):
            count = _list_in_tile(footings, costs, slot, box, out, count)
        return count
    for y in range(box[1] & -TILE, box[4], TILE):
        for x in range(box[0] & -TILE, box[3], TILE):
            count = _list_in_tile(footings, costs, tile_at(footings, x, y), box, out, count)
    return count


@inline
def zone_box(footings: Footings, x: int, y: int, z: int, within: int) -> Any:
    """The cells that are at most so many steps from one, if each step may climb or descend as far as a climb."""
    height = within * max(footings.rules.climb, 1)
    return x - within, y - within, z - height, x + within + 1, y + within + 1, z + height + 1


@inline
def steps_apart(footings: Footings, dx: int, dy: int, dz: int) -> int:
    """The least `within` whose zone holds a cell at this offset."""
    climb = max(footings.rules.climb, 1)
    return max(abs(dx) + abs(dy) if footings.rules.ways > 2 else max(abs(dx), abs(dy)), (abs(dz) + climb - 1) // climb)


@inline
def list_zone(footings: Footings, costs: Any, x: int, y: int, z: int, within: int, out: Any, count: int) -> int:
    """Add to a list the open nodes within so many steps of a cell, if they fit. Returns its length, or more."""
    stop = list_in_box(footings, costs, zone_box(footings, x, y, z, within), out, count)
    if stop > len(out):
        return stop
    for node in out[count:stop]:
        footing, out[ix(count)] = footings.nodes[ix(node)], node
        count += steps_apart(footings, footing.x - x, footing.y - y, footing.z - z) <= within
    return count


@kernel
def list_zones(footings: Footings, costs: Any, keys: Any, within: int, out: Any) -> int:
    """Write the open nodes within so many steps of some cells, if they fit, and return their number or more."""
    count = 0
    for key in keys:
        x, y, z = cell_at(key)
        count = list_zone(footings, costs, x, y, z, within, out, count)
    return count


@subroutine
def _look_in_tile(
    footings: Footings, wanted: NodeFilter, slot: int, target: int, least: float, out: Any, count: int
) -> Any:
    (left, front, _), (to_x, to_y, to_z) = cell_at(footings.corners[ix(slot)]), cell_at(target)
    nearest = max(left - to_x, to_x - left - TILE + 1, 0) ** 2 + max(front - to_y, to_y - front - TILE + 1, 0) ** 2
    for column in range(TILE * TILE if footings.corners[ix(slot)] and nearest <= least else 0):
        across = (left + (column & 15) - to_x) ** 2 + (front + (column >> 4) - to_y) ** 2
        node = i64(footings.columns[ix(slot), column]) if across <= least else 0
        while node:
            up, piece = (footings.nodes[ix(node)].z - to_z) * wanted.lift, wanted.labels.pieces[ix(node)]
            is_near = across + up * up <= least and piece != 0 and not holds(wanted.excluded, key_of(footings, node))
            if is_near and (len(wanted.regions) == 0 or holds(wanted.regions, wanted.labels.regions[ix(piece)])):
                count, least = _put(out, count * (across + up * up == least), key_of(footings, node)), across + up * up
            node = next_up(footings, node)
    return least, count


@inline
def look_round(footings: Footings, wanted: NodeFilter, target: int, least: float, out: Any, count: int) -> Any:
    """Add to a list the keys of the wanted nodes nearest a cell, if their squared gap is at most `least`.

    Returns that gap and the length of the list, which is begun again for a lesser gap and may have repeats.
    """
    x, y, _ = cell_at(target)
    for near in range(9):
        slot = tile_at(footings, x + TILE * ((near + 1) % 3 - 1), y + TILE * ((near // 3 + 1) % 3 - 1))
        least, count = _look_in_tile(footings, wanted, slot, target, least, out, count)
    for slot in range(len(footings.corners) if least > TILE * TILE else 0):
        least, count = _look_in_tile(footings, wanted, slot, target, least, out, count)
    return least, count


@kernel
def list_nearest_footings(footings: Footings, wanted: NodeFilter, targets: Any, out: Any) -> int:
    """Write the keys of the wanted nodes nearest any target, as many as fit and some twice, and return their number."""
    least, count = np.inf, 0
    for target in targets:
        least, count = look_round(footings, wanted, target, least, out, count)
    return count


@kernel
def stand_at(footings: Footings, points: Any, cells: Any) -> None:
    """Write the cell for each position of a walker's feet: the nearest footing in its column within its own height."""
    for index in range(len(points)):
        x, y, z = i64(np.floor(points[index, 0])), i64(np.floor(points[index, 1])), points[index, 2]
        node, best, least = column_at(footings, x, y), i64(np.floor(z + 0.5)), np.float64(footings.rules.height)
        while node:
            footing = footings.nodes[ix(node)]
            if footing.room and abs(footing.z - z) < least:
                best, least = i64(footing.z), abs(footing.z - z)
            node = next_up(footings, node)
        cells[index, 0], cells[index, 1], cells[index, 2] = x, y, best
