"""A disc among the walls and edges of a voxel world: the lines that it can walk, and the ground under its feet.

The disc of a size class fits anywhere in a square whose corners are open spots, so only the rest needs a look at walls.
"""

from typing import Any

import numpy as np

from ..grid.lattice import NE, NW, SE, SW, E, N, S, W
from ..runtime.compiler import i64, implements, inline, ix, kernel, subroutine
from ..surface.nodes import tile_at
from .arrays import STEERING, AgentArrays, length, unit
from .cells import comes_within, line_price, sees
from .surface_ground import (
    SurfaceTerrain,
    disc_radius,
    ends_of_side,
    footing_at,
    footing_of,
    in_cells,
    in_layers,
    land_on_ground,
    level_beside,
    nearest_footing,
    spread,
    top_of,
    two_way_end,
    whole,
)
from .terrain import (
    IN_A_WALL,
    PLACE_SKIN,
    SKIN,
    TRAP,
    cost_under,
    fits,
    height_after,
    is_clear,
    is_trap,
    is_walled,
    list_walls,
    put_wall,
)

_TRAP_MARGIN = 2e-4  # Cells that a centre keeps from ground that would trap it
_PATIENCE = 2.0  # Beats with no progress, after which an agent may brush the corner of such ground
_BRUSH = 0.03  # Cells


@inline
def _is_ringed(terrain: SurfaceTerrain, node: int) -> bool:
    """Are the spot of a node and the eight round it all open?"""
    is_ringed = True
    for d in range(E):
        is_ringed &= two_way_end(terrain, node, d) != 0
    return is_ringed


@inline
def _has_leeway(terrain: SurfaceTerrain, node: int, x: float, y: float, reach: float) -> bool:
    """Is it plain from the open spots that no wall is within reach of a point on a footing?"""
    footing, leeway = footing_of(terrain, node), reach - disc_radius(terrain)
    if terrain.cells.footings.rules.shift:
        node = two_way_end(terrain, node, W) if x - footing.x < 0.5 else node
        node = two_way_end(terrain, node, N) if y - footing.y < 0.5 else node
    if leeway > 1.5 or not _is_ringed(terrain, node):
        return False
    has_leeway = True
    for d in range(E if leeway > 0.5 else 0):
        has_leeway = has_leeway and _is_ringed(terrain, two_way_end(terrain, node, d))
    return has_leeway


@inline
def _is_among_spots(terrain: SurfaceTerrain, node: int, x: float, y: float, to_x: float, to_y: float) -> bool:
    """Does the part of a line that is on a footing keep to squares of open spots?"""
    if terrain.cells.footings.rules.shift:
        return two_way_end(terrain, node, NW) != 0
    u, v = footing_of(terrain, node).x + 0.5, footing_of(terrain, node).y + 0.5
    west, east, north, south = min(x, to_x) < u, max(x, to_x) >= u, min(y, to_y) < v, max(y, to_y) >= v
    is_out = west & north & (two_way_end(terrain, node, NW) == 0) | east & north & (two_way_end(terrain, node, NE) == 0)
    is_out |= west & south & (two_way_end(terrain, node, SW) == 0)
    return not is_out | east & south & (two_way_end(terrain, node, SE) == 0)


@subroutine
def _grazes(terrain: SurfaceTerrain, node: int, part: Any, line: Any, radius: float) -> bool:
    """Does a line come within a radius of some wall, along the part of it that is on a footing?"""
    reach, is_grazed = radius + length(part[2] - part[0], part[3] - part[1]) / 2, False
    for side in terrain.sides[: spread(terrain, node, (part[0] + part[2]) / 2, (part[1] + part[3]) / 2, reach)[1]]:
        is_grazed = is_grazed or comes_within(line, ends_of_side(terrain, side), radius)
    return is_grazed


@subroutine
def _walk(terrain: SurfaceTerrain, line: Any, z: float, radius: float, most: float) -> tuple[int, float]:
    """The footing on which a line from some height ends, and its price; 0 if it is stopped or passes `most`.

    Only height that it gains and loses again is priced, and then not the first climb of that.
    """
    (x, y), (to_x, to_y) = in_cells(terrain, line[0], line[1]), in_cells(terrain, line[2], line[3])
    node = nearest_footing(terrain, whole(x), whole(y), in_layers(terrain, z), np.inf)
    dx, dy, costs, radius = to_x - x, to_y - y, terrain.live_map.steps.costs, radius / terrain.width
    columns, rows, far = abs(whole(to_x) - whole(x)), abs(whole(to_y) - whole(y)), length(dx, dy) * terrain.width
    next_column = (whole(x) + (dx > 0) - x) / dx if columns else np.inf
    next_row = (whole(y) + (dy > 0) - y) / dy if rows else np.inf
    time, total, gained, lost, per_column, per_row = 0.0, 0.0, 0, 0, 1 / abs(dx), 1 / abs(dy)
    while node and total <= most:
        leaves, footing = min(next_column, next_row, 1.0), footing_of(terrain, node)
        part = x + time * dx, y + time * dy, x + leaves * dx, y + leaves * dy
        is_tight = radius > 0 and not _is_among_spots(terrain, node, part[0], part[1], part[2], part[3])
        if is_tight and _grazes(terrain, node, part, (x, y, to_x, to_y), radius):
            break
        total += (leaves - time) * far * (costs[ix(node)] if costs[ix(node)] < np.inf else footing.ground)
        if not columns | rows:
            wasted = max(min(gained, lost) - terrain.cells.footings.rules.climb, 0)
            total += wasted * terrain.cells.climb_cost * terrain.width
            return node * (total <= most), total
        if next_column <= next_row:
            node, columns = level_beside(terrain, node, E if dx > 0 else W), columns - 1
            next_column = next_column + per_column if columns else np.inf
        else:
            node, rows = level_beside(terrain, node, S if dy > 0 else N), rows - 1
            next_row = next_row + per_row if rows else np.inf
        rise = i64(footing_of(terrain, node).z - footing.z)
        time, gained, lost = leaves, gained + max(rise, 0), lost + max(-rise, 0)
    return 0, np.inf


@inline
def _price_between(terrain: SurfaceTerrain, line: Any, heights: Any, radius: float, most: float) -> float:
    """The price of a line, if it ends at the right height and not on ground that is above or below that."""
    node, price = _walk(terrain, line, heights[0], radius, most)
    end, layer = footing_of(terrain, node), in_layers(terrain, heights[1])
    return price if node and node == nearest_footing(terrain, end.x, end.y, layer, np.inf) else np.inf


@inline
def _width_of(agent: Any) -> float:
    """The radius for checking lines. It is just less than walls stop, so one that leans on a wall sees along it."""
    return agent.radius * SKIN * (1 - 1e-5)


@implements(line_price, SurfaceTerrain)
def _line_price(terrain: SurfaceTerrain, agent: Any, line: Any, heights: Any, most: float) -> float:
    return _price_between(terrain, line, heights, _width_of(agent), most)


@implements(sees, SurfaceTerrain)
def _sees(terrain: SurfaceTerrain, line: Any, heights: Any) -> bool:
    return _price_between(terrain, line, heights, 0.0, np.inf) < np.inf


@implements(height_after, SurfaceTerrain)
def _height_at_end(
    terrain: SurfaceTerrain, agent: Any, x: float, y: float, z: float, to_x: float, to_y: float
) -> float:
    node = _walk(terrain, (x, y, to_x, to_y), z, _width_of(agent), np.inf)[0]
    return top_of(terrain, node) if node else np.inf


@implements(is_clear, SurfaceTerrain)
def _is_clear(terrain: SurfaceTerrain, agent: Any, x: float, y: float, to_x: float, to_y: float) -> bool:
    return _walk(terrain, (x, y, to_x, to_y), agent.z, _width_of(agent), np.inf)[0] != 0


@implements(fits, SurfaceTerrain)
def _fits(terrain: SurfaceTerrain, agent: Any, x: float, y: float, z: float) -> bool:
    return (
        footing_at(terrain, x, y, z) != 0 and _walk(terrain, (x, y, x, y), z, agent.radius * PLACE_SKIN, np.inf)[0] != 0
    )


@implements(is_walled, SurfaceTerrain)
def _has_no_footing(terrain: SurfaceTerrain, x: float, y: float, z: float) -> bool:
    """Is a point inside a wall? One with no ground in its whole tile is taken to be off the map instead."""
    u, v = in_cells(terrain, x, y)
    return footing_at(terrain, x, y, z) == 0 and tile_at(terrain.cells.footings, whole(u), whole(v)) != 0


@implements(cost_under, SurfaceTerrain)
def _cost_of_block(terrain: SurfaceTerrain, agent: Any) -> float:
    node = footing_at(terrain, agent.x, agent.y, agent.z)
    return footing_of(terrain, node).ground / terrain.width if node else 1.0


@inline
def _would_trap(terrain: SurfaceTerrain, agent: Any, node: int) -> bool:
    return footing_of(terrain, node).ground * agent.pace > TRAP * agent.speed * terrain.width


@implements(is_trap, SurfaceTerrain)
def _is_dear(terrain: SurfaceTerrain, agent: Any, x: float, y: float) -> bool:
    return terrain.has_traps and _would_trap(terrain, agent, footing_at(terrain, x, y, agent.z))


@inline
def _put_side(terrain: SurfaceTerrain, side: int, x: float, y: float, keep: float, out: Any, count: int) -> int:
    """Add a side to a list of walls, if it faces a point."""
    ax, ay, bx, by = ends_of_side(terrain, side)
    if (bx - ax) * (y - ay) < (by - ay) * (x - ax):
        return count
    left, front, width = terrain.left, terrain.front, terrain.width
    return put_wall(out, count, left + ax * width, front + ay * width, left + bx * width, front + by * width, keep)


@inline
def _brushes(terrain: SurfaceTerrain, agent: Any, node: int, x: float, y: float) -> bool:
    """Does an agent's way slant through the very corner of a footing, as a diagonal step between two does?"""
    (u, v), footing = unit(agent.aim_x - agent.x, agent.aim_y - agent.y), footing_of(terrain, node)
    aside = abs((footing.x + 0.5 - x) * v - (footing.y + 0.5 - y) * u)
    return min(abs(u), abs(v)) > 0.3 and abs(aside - (abs(u) + abs(v)) / 2) < _BRUSH


@subroutine
def _list_traps(terrain: SurfaceTerrain, agent: Any, node: int, reach: float, out: Any) -> int:
    """Write walls round the far dearer ground that an agent is not heading into, and count them."""
    (x, y), count = in_cells(terrain, agent.x, agent.y), 0
    for near in terrain.near[: spread(terrain, node, x, y, reach)[0]]:
        for d in range(E, E if _would_trap(terrain, agent, near) else 8):
            other = level_beside(terrain, near, d)
            is_dear = _would_trap(terrain, agent, other) and footing_of(terrain, other).ground > agent.dearest
            if is_dear and not (agent.stall > _PATIENCE and _brushes(terrain, agent, other, x, y)):
                count = _put_side(terrain, 8 * near + d, x, y, _TRAP_MARGIN * terrain.width, out, count)
    return count


@implements(list_walls, SurfaceTerrain)
def _sides_near(terrain: SurfaceTerrain, agent: Any, reach: float, out: Any) -> int:
    node, count = land_on_ground(terrain, agent), 0
    if node == 0:
        return IN_A_WALL
    (x, y), reach = in_cells(terrain, agent.x, agent.y), reach / terrain.width
    if terrain.has_traps and agent.mode != STEERING and not agent.is_shoved:
        count = _list_traps(terrain, agent, node, reach - 0.98 * agent.radius / terrain.width, out)
    if not _has_leeway(terrain, node, x, y, reach):
        for side in terrain.sides[: spread(terrain, node, x, y, reach)[1]]:
            count = _put_side(terrain, side, x, y, agent.radius * SKIN, out, count)
    return count


@kernel
def follow_ground(terrain: SurfaceTerrain, arrays: AgentArrays, rows: Any) -> None:
    """After a move, give each agent the height of the ground that it has walked onto, and its post a height too."""
    for row in rows:
        agent = arrays.agents[ix(row)]
        before = arrays.discs[ix(arrays.slots[ix(row)])]
        (x, y), (to_x, to_y) = in_cells(terrain, before.x, before.y), in_cells(terrain, agent.x, agent.y)
        if whole(x) != whole(to_x) or whole(y) != whole(to_y):
            node = _walk(terrain, (before.x, before.y, agent.x, agent.y), agent.z, 0.0, np.inf)[0]
            agent.z = top_of(terrain, node) if node and not agent.is_buried else agent.z
        if agent.post_x == agent.x and agent.post_y == agent.y:
            agent.post_z = agent.z
        elif agent.post_x == agent.place_x and agent.post_y == agent.place_y:
            agent.post_z = agent.place_z
