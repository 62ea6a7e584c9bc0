"""A disc among the walls and areas of a mesh."""

from typing import Any, NamedTuple

import numpy as np

from ..mesh.legs import cost_from
from ..mesh.locate import closest_of_all, locate, moved_onto, next_near
from ..mesh.predicates import crosses, foot, is_line, turn
from ..mesh.rays import walkable_share
from ..mesh.regions import is_reached, mark_reach
from ..mesh.triangles import Surface, after, face_of, side_of
from ..runtime.compiler import i64, implements, inline, ix, subroutine
from .arrays import STEERING, length, unit
from .terrain import (
    IN_A_WALL,
    PLACE_SKIN,
    SKIN,
    TRAP,
    TRAP_MARGIN,
    can_reach,
    cost_under,
    find_place,
    fits,
    is_clear,
    is_trap,
    is_walled,
    list_walls,
    put_wall,
    refuge,
)

RAY = 8  # The work of finding a point and looking from it

# In radii
_TOLERANCE = 0.002
_MARGIN = 0.5  # By which a line may overshoot the ground, whose arcs are drawn too wide, if it ends clear of walls
_BORDER_WIDTH = 0.1  # Routes run right along borders, so a centre that is this near cheaper ground counts as on that.


class MeshTerrain(NamedTuple):
    """A mesh as one size class sees it: the level's walls, and the ground on which its centres may be."""

    walls: Surface  # The level itself
    ground: Surface  # Where the size class's centres may be
    has_ground: bool
    has_costs: bool  # Does any ground cost other than 1?
    marks: Any  # Scratch for `mark_reach` on the ground
    no_crossings: Any  # An empty array of WAYPOINT
    found: Any  # Scratch: int32 for each triangle of the ground
    others: Any  # Scratch: a second array like `found`
    containing: Any  # Scratch: int32 for each triangle of the level
    no_walls: Any  # An empty array of WALL_PIECE
    pool: Any  # float64: a row for each waypoint of all routes, as in `mesh_routes.py`


@subroutine
def on_ground(terrain: MeshTerrain, x: float, y: float) -> tuple[int, float, float]:
    """Locate the point of the ground that is nearest a point. A disc that leans on a wall is just off the ground."""
    count, at_x, at_y = locate(terrain.ground, x, y, terrain.found)
    if count or not terrain.has_ground:
        return count, at_x, at_y
    at_x, at_y = moved_onto(terrain.ground, closest_of_all(terrain.ground, x, y, terrain.marks[:0])[1], x, y)
    return locate(terrain.ground, at_x, at_y, terrain.found)


@inline
def viewpoint(terrain: MeshTerrain, agent: Any, x: float, y: float) -> tuple[int, float, float]:
    """Locate a point, moved a little way in from any wall so that rounding cannot hide what lies along the wall."""
    count, x, y = on_ground(terrain, x, y)
    if count == 0:
        return count, x, y
    edges, first = terrain.ground.edges, 3 * terrain.found[0]
    dx = (edges[first].x + edges[first + 1].x + edges[first + 2].x) / 3 - x
    dy = (edges[first].y + edges[first + 1].y + edges[first + 2].y) / 3 - y
    share = min(_TOLERANCE * agent.radius / max(length(dx, dy), 1e-300), 0.5)
    return on_ground(terrain, x + share * dx, y + share * dy)


@inline
def sees_point(terrain: MeshTerrain, agent: Any, view: Any, x: float, y: float) -> bool:
    if is_line(agent.barrier) and not agent.wants_detour and crosses(agent.barrier, view[1], view[2], x, y):
        return False
    share = walkable_share(terrain.ground, terrain.found[: view[0]], view[1], view[2], x, y)
    return view[0] > 0 and (1 - share) * length(x - view[1], y - view[2]) < _TOLERANCE * agent.radius


@implements(refuge, MeshTerrain)
def _nearest_ground(terrain: MeshTerrain, agent: Any) -> tuple[float, float]:
    _, x, y = on_ground(terrain, agent.x, agent.y)
    return x, y


@implements(is_clear, MeshTerrain)
def _is_clear(terrain: MeshTerrain, agent: Any, x: float, y: float, to_x: float, to_y: float) -> bool:
    view = viewpoint(terrain, agent, x, y)
    if not view[0] or length(view[1] - x, view[2] - y) > agent.radius / 2:
        return False
    share = walkable_share(terrain.ground, terrain.found[: view[0]], view[1], view[2], to_x, to_y)
    short = (1 - share) * length(to_x - view[1], to_y - view[2])
    return short == 0 or (
        short < _MARGIN * agent.radius
        and _edges_near(terrain, agent, to_x, to_y, agent.radius * SKIN, terrain.no_walls) == 0
    )


@subroutine
def _edges_near(terrain: MeshTerrain, agent: Any, x: float, y: float, reach: float, out: Any) -> int:
    """Write the walls within reach of any point, as `list_walls` does for an agent's centre."""
    edges, count, is_on = terrain.walls.edges, 0, False
    triangle = next_near(terrain.walls, -1, x, y, reach)
    while triangle >= 0:
        is_in = True
        for edge in range(3 * triangle, 3 * triangle + 3):
            is_facing = side_of(edges, edge, x, y) >= 0
            is_in &= is_facing
            if is_facing and edges[edge].twin < 0:
                a, b = edges[edge], edges[after(edge)]
                foot_x, foot_y = foot(a.x, a.y, b.x, b.y, x, y)
                if length(foot_x - x, foot_y - y) < reach:
                    count = put_wall(out, count, a.x, a.y, b.x, b.y, agent.radius * SKIN)
        is_on, triangle = is_on | is_in, next_near(terrain.walls, triangle, x, y, reach)
    return count if is_on else IN_A_WALL


@subroutine
def _inside_trap(
    surface: Surface, end: Any, x: float, y: float, way: float, inset: float, most: float
) -> tuple[float, float]:
    """Where the wall along a border stops short of one end, so as not to stick out past a sharp corner."""
    along = inset
    for _ in range(8):
        at_x, at_y, along = end.x + y * inset + x * way * along, end.y - x * inset + y * way * along, 2 * along
        if _costs_near(surface, at_x, at_y, inset / 2)[0] > most:
            break
    return at_x, at_y


@subroutine
def _list_traps(surface: Surface, agent: Any, reach: float, out: Any, count: int) -> int:
    """Add a wall just inside each border of the far dearer ground that an agent is not heading into."""
    edges, most = surface.edges, max(TRAP * agent.speed / max(agent.pace, 1e-300), agent.dearest)
    inset, triangle = (
        _BORDER_WIDTH * agent.radius / 2,
        next_near(surface, -1, agent.x, agent.y, reach + _BORDER_WIDTH * agent.radius),
    )
    while triangle >= 0:
        for edge in range(3 * triangle, 3 * triangle + 3 * (surface.faces[ix(triangle)].cost <= most)):
            a, b = edges[edge], edges[after(edge)]
            if a.twin >= 0 and face_of(surface, a.twin).cost > most:
                near_x, near_y = foot(a.x, a.y, b.x, b.y, agent.x, agent.y)
                if length(near_x - agent.x, near_y - agent.y) > reach + inset:
                    continue
                x, y = unit(b.x - a.x, b.y - a.y)
                ends = _inside_trap(surface, a, x, y, 1.0, inset, most) + _inside_trap(
                    surface, b, x, y, -1.0, inset, most
                )
                is_whole = (ends[2] - ends[0]) * x + (ends[3] - ends[1]) * y > 0
                if is_whole and turn(ends[0], ends[1], ends[2], ends[3], agent.x, agent.y) > 0:
                    count = put_wall(out, count, ends[0], ends[1], ends[2], ends[3], TRAP_MARGIN * agent.radius)
        triangle = next_near(surface, triangle, agent.x, agent.y, reach + _BORDER_WIDTH * agent.radius)
    return count


@implements(list_walls, MeshTerrain)
def _edges_by(terrain: MeshTerrain, agent: Any, reach: float, out: Any) -> int:
    count = _edges_near(terrain, agent, agent.x, agent.y, reach, out)
    if terrain.has_costs and count != IN_A_WALL and agent.mode != STEERING and not agent.is_shoved:
        return _list_traps(terrain.walls, agent, reach - 0.98 * agent.radius, out, count)
    return count


@implements(fits, MeshTerrain)
def _fits(terrain: MeshTerrain, agent: Any, x: float, y: float, z: float) -> bool:
    return _edges_near(terrain, agent, x, y, agent.radius * PLACE_SKIN, terrain.no_walls) == 0


@implements(can_reach, MeshTerrain)
def _can_reach(terrain: MeshTerrain, agent: Any, x: float, y: float, z: float) -> bool:
    if not on_ground(terrain, x, y)[0]:
        return False
    there = i64(terrain.found[0])
    mark_reach(terrain.ground, terrain.found[: on_ground(terrain, agent.x, agent.y)[0]], terrain.marks)
    return is_reached(terrain.ground, there, terrain.marks)


@implements(is_walled, MeshTerrain)
def _is_in_wall(terrain: MeshTerrain, x: float, y: float, z: float) -> bool:
    whole = terrain.walls.boxes[1]
    is_inside = whole.x0 < x < whole.x1 and whole.y0 < y < whole.y1
    return is_inside and locate(terrain.walls, x, y, terrain.containing)[0] == 0


@implements(find_place, MeshTerrain)
def _place_by_goal(terrain: MeshTerrain, agent: Any) -> tuple[float, float, float, bool, int]:
    ground, found = terrain.ground, terrain.found[: on_ground(terrain, agent.x, agent.y)[0]]
    if len(found) == 0:
        return agent.x, agent.y, 0.0, True, RAY
    mark_reach(ground, found, terrain.marks)
    count, x, y = locate(ground, agent.goal_x, agent.goal_y, terrain.others)
    for other in terrain.others[:count]:
        if is_reached(ground, i64(other), terrain.marks):
            return x, y, 0.0, False, RAY
    far, triangle = closest_of_all(ground, x, y, terrain.marks)
    to_x, to_y = moved_onto(ground, triangle, x, y)
    return to_x, to_y, 0.0, closest_of_all(ground, x, y, terrain.marks[:0])[0] < far - agent.radius, 8 * RAY


@subroutine
def _costs_near(surface: Surface, x: float, y: float, reach: float) -> tuple[float, float]:
    """The least and the greatest cost of the ground within about so far of a point; 1 if there is none."""
    edges, least, most, triangle = surface.edges, np.inf, 0.0, next_near(surface, -1, x, y, reach)
    while triangle >= 0:
        cost = surface.faces[ix(triangle)].cost
        is_near = not least <= cost <= most
        for edge in range(3 * triangle, 3 * triangle + 3 * is_near):
            a, b, side = edges[edge], edges[after(edge)], side_of(edges, edge, x, y)
            is_near &= side >= 0 or side * side <= reach * reach * ((b.x - a.x) ** 2 + (b.y - a.y) ** 2)
        least, most = (min(least, cost), max(most, cost)) if is_near else (least, most)
        triangle = next_near(surface, triangle, x, y, reach)
    return (least, most) if most else (1.0, 1.0)


@implements(cost_under, MeshTerrain)
def _cost_of_area(terrain: MeshTerrain, agent: Any) -> float:
    return _costs_near(terrain.walls, agent.x, agent.y, _BORDER_WIDTH * agent.radius)[0] if terrain.has_costs else 1.0


@implements(is_trap, MeshTerrain)
def _is_dear(terrain: MeshTerrain, agent: Any, x: float, y: float) -> bool:
    return terrain.has_costs and _costs_near(terrain.walls, x, y, 0.0)[0] * agent.pace > TRAP * agent.speed


@inline
def cost_to(terrain: MeshTerrain, agent: Any, containing: Any, x: float, y: float, to_x: float, to_y: float) -> float:
    """The cost of a line from a point in the `containing` triangles to another, less a tolerance at its end; or inf."""
    dx, dy = to_x - x, to_y - y
    share = max(1 - _TOLERANCE * agent.radius / max(length(dx, dy), 1e-300), 1e-9)
    return (
        cost_from(terrain.ground, containing, (x, y, x + share * dx, y + share * dy), terrain.no_crossings)[0] / share
    )


@subroutine
def least_line_cost(terrain: MeshTerrain, agent: Any, view: Any, x: float, y: float, enough: float) -> float:
    """The cost of a line from a `viewpoint`. If that is over `enough`, starts just to each side are tried too."""
    least = cost_to(terrain, agent, terrain.found[: view[0]], view[1], view[2], x, y)
    way_x, way_y = unit(x - view[1], y - view[2])
    for side in (_BORDER_WIDTH * agent.radius, -_BORDER_WIDTH * agent.radius):
        if least > enough:
            count, at_x, at_y = locate(terrain.ground, view[1] - side * way_y, view[2] + side * way_x, terrain.others)
            least = min(least, cost_to(terrain, agent, terrain.others[:count], at_x, at_y, x, y))
    return least


@subroutine
def is_by_border(terrain: MeshTerrain, agent: Any, x: float, y: float) -> bool:
    least, most = _costs_near(terrain.ground, x, y, _BORDER_WIDTH * agent.radius)
    return least != most
