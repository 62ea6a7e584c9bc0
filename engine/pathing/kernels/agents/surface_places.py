"""Finding the footing that stands for a point, and the place nearest a goal that an agent can get to."""

from typing import Any

import numpy as np

from ..grid.lattice import heading
from ..planning.arrays import NONE
from ..planning.surface_ground import offset_of
from ..planning.zones import leads_to, region_at
from ..runtime.compiler import i64, implements, inline, ix, kernel, subroutine
from ..surface.moves import costs_between
from ..surface.nearby import NodeFilter, list_in_box, look_round
from ..surface.nodes import node_of
from ..surface.regions import Labels
from ..voxels.keys import cell_at, key_at
from .arrays import length
from .cells import (
    BROKEN,
    LINK,
    PLAIN_MOVE,
    cell_by,
    cell_under,
    cell_width,
    climb_price,
    draw_near,
    height_of,
    is_numbered,
    kind_of_move,
    list_regions_in_reach,
    middle_of,
)
from .surface_ground import (
    SurfaceTerrain,
    disc_radius,
    footing_at,
    footing_below,
    footing_of,
    gap_to,
    in_cells,
    in_layers,
    land_on_ground,
    level_beside,
    spread,
    top_of,
    whole,
)
from .terrain import can_reach, find_place, refuge

NEARBY = 2.0  # Cells from a point, within which a spot stands for it
_ALIKE = 1.5  # Cells by which two spots may differ in their distance from a goal, and be as near
FOUND_KEY = 5  # In `memo`


@implements(cell_width, SurfaceTerrain)
def _width_of_voxel(terrain: SurfaceTerrain) -> float:
    return terrain.width


@implements(height_of, SurfaceTerrain)
def _top_of_block(terrain: SurfaceTerrain, cell: int) -> float:
    return top_of(terrain, cell)


@implements(middle_of, SurfaceTerrain)
def _spot_of(terrain: SurfaceTerrain, cell: int) -> tuple[float, float]:
    footing, width = footing_of(terrain, cell), terrain.width
    return terrain.left + (footing.x + terrain.spot) * width, terrain.front + (footing.y + terrain.spot) * width


@implements(cell_under, SurfaceTerrain)
def _footing_under(terrain: SurfaceTerrain, x: float, y: float, z: float) -> int:
    return footing_at(terrain, x, y, z)


@implements(is_numbered, SurfaceTerrain)
def _has_number(terrain: SurfaceTerrain, cell: int) -> bool:
    return cell != 0


@implements(climb_price, SurfaceTerrain)
def _price_of_rise(terrain: SurfaceTerrain, tail: int, head: int) -> float:
    return max(offset_of(terrain.cells, tail, head)[2], 0) * terrain.cells.climb_cost * terrain.width


@implements(kind_of_move, SurfaceTerrain)
def _kind_of_stride(terrain: SurfaceTerrain, tail: int, head: int) -> tuple[int, float]:
    """The kind of a move and its length. A step that is not level, such as a drop, is taken as a link is."""
    (step, link), (dx, dy, _) = costs_between(terrain.live_map.steps, tail, head), offset_of(terrain.cells, tail, head)
    if link < step or step == np.inf:
        return LINK if link < np.inf else BROKEN, 0.0
    if not dx * dy:
        return PLAIN_MOVE if level_beside(terrain, tail, heading(dx, dy)) == head else LINK, terrain.width
    is_level = True
    for first, second in ((heading(dx, 0), heading(0, dy)), (heading(0, dy), heading(dx, 0))):
        middle = level_beside(terrain, tail, first)
        is_level &= middle != 0 and level_beside(terrain, middle, second) == head
    return PLAIN_MOVE if is_level else LINK, terrain.width * terrain.cells.diagonal


@subroutine
def _spot_by(terrain: SurfaceTerrain, node: int, x: float, y: float) -> int:
    """The open node for a point on a footing: that footing, or the one with the nearest spot; or NONE."""
    best, least, (u, v) = i64(NONE), np.inf, in_cells(terrain, x, y)
    if node == 0 or terrain.cells.costs[ix(node)] < np.inf:
        return node if node else best
    for other in terrain.near[: spread(terrain, node, u, v, NEARBY)[0]]:
        footing = footing_of(terrain, other)
        far = length(footing.x + terrain.spot - u, footing.y + terrain.spot - v)
        if far < least and terrain.cells.costs[ix(other)] < np.inf:
            best, least = i64(other), far
    return best


@implements(cell_by, SurfaceTerrain)
def _open_cell_by(terrain: SurfaceTerrain, agent: Any, x: float, y: float, z: float) -> int:
    return _spot_by(terrain, footing_at(terrain, x, y, z), x, y)


@subroutine
def _nearest_cell(terrain: SurfaceTerrain, key: int, regions: Any) -> tuple[int, float]:
    """The open node nearest a cell, in some regions or in any, and its squared distance; or 0."""
    footings, found = terrain.cells.footings, terrain.memo[FOUND_KEY:]
    labels = Labels(terrain.live_map.chunks.pieces, terrain.live_map.chunks.regions)
    wanted = NodeFilter(labels, regions, found[:0], terrain.rise / terrain.width)
    least, count = look_round(footings, wanted, key, np.inf, found, 0)
    return node_of(footings, found[0]) if count else 0, least


@inline
def _key_at(terrain: SurfaceTerrain, x: float, y: float, z: float) -> int:
    """The cell whose spot is nearest a point."""
    u, v = in_cells(terrain, x, y)
    shift = terrain.cells.footings.rules.shift
    return key_at(whole(u - shift), whole(v - shift), whole(in_layers(terrain, z) + 0.5))


@implements(refuge, SurfaceTerrain)
def _nearest_room(terrain: SurfaceTerrain, agent: Any) -> tuple[float, float]:
    """The nearest open spot. An agent that has come to be above or below that is put on it."""
    cell = cell_by(terrain, agent, agent.x, agent.y, agent.z)
    if cell == NONE:
        cell = _nearest_cell(terrain, _key_at(terrain, agent.x, agent.y, agent.z), terrain.live_map.queue[:0])[0]
    if cell == 0:
        return agent.x, agent.y
    (x, y), agent.aim_z = middle_of(terrain, cell), top_of(terrain, cell)
    agent.z = agent.aim_z if length(x - agent.x, y - agent.y) < terrain.width / 4 else agent.z
    return x, y


@subroutine
def _nearest_in_reach(terrain: SurfaceTerrain, start: int, key: int) -> tuple[int, bool, int]:
    """The reachable node nearest a cell, whether a nearer on its level is open but out of reach, and the work."""
    live_map, memo, region = terrain.live_map, terrain.memo, region_at(terrain.live_map, start)
    if memo[0] == key and memo[1] == region:
        return memo[2], memo[3] != 0, 1
    best, least = _nearest_cell(terrain, key, live_map.queue[: list_regions_in_reach(live_map, region)])
    other, gap = _nearest_cell(terrain, key, live_map.queue[:0])
    is_level = abs(footing_of(terrain, other).z - cell_at(key)[2]) < terrain.cells.footings.rules.height
    is_cut_off = is_level and np.sqrt(gap) < np.sqrt(least) - _ALIKE
    memo[0], memo[1], memo[2], memo[3] = key, region, best, is_cut_off
    return best, is_cut_off, 128 + len(live_map.exits) // 4 + i64(min(least / 2, len(terrain.cells.costs) / 8))


@implements(find_place, SurfaceTerrain)
def _place_by_goal(terrain: SurfaceTerrain, agent: Any) -> tuple[float, float, float, bool, int]:
    """The nearest point to its goal that an agent can get to.

    A goal that is in the air is first brought down to the ground.
    """
    start, x, y = _spot_by(terrain, land_on_ground(terrain, agent), agent.x, agent.y), agent.goal_x, agent.goal_y
    if start == NONE:
        return agent.x, agent.y, agent.z, True, 8
    under = footing_at(terrain, x, y, agent.goal_z)
    under = under if under else footing_below(terrain, x, y, agent.goal_z)
    cell, is_cut_off, work = _spot_by(terrain, under, x, y), False, 2
    if cell == NONE or not leads_to(terrain.live_map, start, cell):
        key, is_open = _key_at(terrain, x, y, top_of(terrain, under) if under else agent.goal_z), cell != NONE
        cell, is_cut_off, work = _nearest_in_reach(terrain, start, key)
        is_cut_off |= is_open
    x, y, z, more = draw_near(terrain, agent, cell, y, (NEARBY + 1) * terrain.width)
    return x, y, z, is_cut_off, work + more


@implements(can_reach, SurfaceTerrain)
def _can_reach(terrain: SurfaceTerrain, agent: Any, x: float, y: float, z: float) -> bool:
    here, there = cell_by(terrain, agent, agent.x, agent.y, agent.z), cell_by(terrain, agent, x, y, z)
    return here != NONE and there != NONE and leads_to(terrain.live_map, here, there)


@kernel
def list_covered(terrain: SurfaceTerrain, discs: Any, out: Any) -> int:
    """Write the open nodes at which the disc would reach well into any of some others, and return their number.

    Each of those is a row of x, y, z, radius and height. It writes as many as fit, and some twice.
    """
    footings, count = terrain.cells.footings, 0
    for index in range(len(discs)):
        (x, y), layer = in_cells(terrain, discs[index, 0], discs[index, 1]), in_layers(terrain, discs[index, 2])
        reach = 0.75 * discs[index, 3] / terrain.width + np.ceil(disc_radius(terrain) - 0.5)
        low, high = whole(layer - footings.rules.height + 1.5), whole(layer + discs[index, 4] / terrain.rise) + 1
        box = whole(x - reach) - 1, whole(y - reach) - 1, low, whole(x + reach) + 1, whole(y + reach) + 1, high
        stop = list_in_box(footings, terrain.cells.costs, box, out, count)
        if stop > len(out):
            return max(2 * stop, len(discs) * (stop - count))
        for node in out[count:stop]:
            footing, out[ix(count)] = footing_of(terrain, node), node
            count += gap_to(footing.x, footing.y, x - footings.rules.shift, y - footings.rules.shift) < reach * reach
    return count
