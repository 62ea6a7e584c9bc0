"""Turning a finished search into the points of its path."""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, subroutine
from ..search.workspace import VIA_BITS, Workspace
from .corner_search import Corners
from .ends import DIRECT_FEET
from .legs import ON_BORDER, cost_of_path, leg_cost, put_at_node, put_free, put_on_border
from .locate import locate
from .predicates import distance, turn
from .refining import refine
from .triangles import LINK_END, WALL

_AS_GOOD = 1 + 1e-11  # Of two routes that cost the same the direct one wins, since sliding leaves noise in the other.
_WORTH_TRYING = 1.3  # A direct route that costs at most so many times the search's may yet beat it, once refined.


@inline
def _extend(out: Any, count: int, x: float, y: float) -> int:
    """Add a point, in place of the last if the path does not bend there."""
    if x == out[count - 1, 0] and y == out[count - 1, 1]:
        return count
    if count > 1 and turn(out[count - 2, 0], out[count - 2, 1], out[count - 1, 0], out[count - 1, 1], x, y) == 0:
        count -= 1
    out[count, 0], out[count, 1] = x, y
    return count + 1


@inline
def _parent_of(ws: Workspace, node: int) -> int:
    return i64(ws.nodes[ix(node)].parent >> VIA_BITS)


@inline
def _write_corners(source: Corners, ws: Workspace, out: Any) -> tuple[int, float]:
    corners, trip, count, length = source.surface.corners, source.trip[0], 1, 0.0
    node = _parent_of(ws, len(corners) + 1) if ws.run[0].reached >= 0 else len(corners)
    goal = i64(source.exits[node].goal) if node < len(corners) else trip.direct
    out[0, 0], out[0, 1] = source.goals[goal, 0], source.goals[goal, 1]
    while node < len(corners):
        count, node = _extend(out, count, corners[ix(node)].x, corners[ix(node)].y), _parent_of(ws, node)
    count = _extend(out, count, trip.given_x, trip.given_y)
    for index in range(count // 2):
        for axis in range(2):
            out[index, axis], out[count - 1 - index, axis] = out[count - 1 - index, axis], out[index, axis]
    for index in range(1, count):
        length += distance(out[index - 1, 0], out[index - 1, 1], out[index, 0], out[index, 1])
    return count, length


@inline
def _add_foot(source: Corners, count: int, way: Any) -> int:
    """Add the foot of a JOIN to the refiner's points, if it has one."""
    if way.edge != WALL:
        put_on_border(source.surface, source.refiner.points[ix(count)], i64(way.edge), way.share)
        source.refiner.points[ix(count)].cost = 0.0
    return count + (way.edge != WALL)


@inline
def _add_goal(source: Corners, count: int, goal: int, cost: float) -> int:
    _, x, y = locate(source.surface, source.goals[goal, 0], source.goals[goal, 1], source.refiner.containing)
    put_free(source.refiner.points[ix(count)], x, y)
    source.refiner.points[ix(count)].cost = cost
    return count + 1


@subroutine
def _lay_out_nodes(source: Corners, ws: Workspace) -> tuple[int, int]:
    """Copy the search's route and its costs into the refiner's points, after the start.

    Returns the number of points, and the goal that the route reaches.
    """
    surface, points, start = source.surface, source.refiner.points, len(source.surface.corners)
    last = first = _parent_of(ws, start + 1)
    nodes = 1
    while _parent_of(ws, first) < start:
        first, nodes = _parent_of(ws, first), nodes + 1
    count, node = _add_foot(source, 1, source.entries[ix(first)]) + nodes, last
    for index in range(count - 1, count - 1 - nodes, -1):
        point, role, parent = points[index], surface.roles[ix(node)], _parent_of(ws, node)
        put_at_node(surface, point, node, source.refiner.containing)
        point.cost = ws.nodes[ix(node)].g - ws.nodes[ix(parent)].g
        if role.kind == LINK_END:
            link, end = surface.links[ix(role.link >> 1)], role.link & 1
            point.x, point.y = link.x[end], link.y[end]
            point.is_link = (
                parent == link.node[1 - end] and ws.nodes[ix(node)].g == ws.nodes[ix(parent)].g + link.cost[1 - end]
            )
            point.cost = link.cost[1 - end] if point.is_link else point.cost
        node = parent
    way = source.exits[ix(last)]
    return _add_goal(source, _add_foot(source, count, way), i64(way.goal), way.length), i64(way.goal)


@inline
def _lay_out_direct(source: Corners) -> int:
    count = 1
    for foot in source.feet[DIRECT_FEET:]:
        source.refiner.points[ix(count)] = foot
        count += foot.kind == ON_BORDER
    return _add_goal(source, count, source.trip[0].direct, source.trip[0].direct_cost)


@subroutine
def _refine_and_write(source: Corners, count: int, goal: int, most: float, out: Any) -> tuple[int, float]:
    """Refine the refiner's route, and write it if it then costs less than `most`. Returns its count and cost."""
    surface, trip, points = source.surface, source.trip[0], source.refiner.points
    put_free(points[0], trip.x, trip.y)
    for index in range(1, count):
        if not points[index].is_link:
            cost = leg_cost(surface, points[index - 1], points[index], source.refiner.containing, points[:0])[0]
            points[index].cost = cost if cost < np.inf else points[index].cost  # It may just graze a wall.
    count = refine(surface, source.refiner, count)
    cost = cost_of_path(points[:count])
    if cost >= most:
        return 0, np.inf
    out[0, 0], out[0, 1], written = trip.given_x, trip.given_y, 1
    for index in range(1, count):  # A start, a goal and the ends of links may be at one point, which is written once.
        x, y = (
            (points[index].x, points[index].y) if index < count - 1 else (source.goals[goal, 0], source.goals[goal, 1])
        )
        out[written, 0], out[written, 1] = x, y
        written += x != out[written - 1, 0] or y != out[written - 1, 1]
    return written, cost


@subroutine
def write_path(source: Corners, ws: Workspace, bound: float, out: Any) -> tuple[int, float]:
    """Write the best route that a trip has found, if any costs less than `bound`. Returns its count and its cost."""
    trip, count, cost = source.trip[0], 0, np.inf
    if source.surface.state[0].is_plain:
        return _write_corners(source, ws, out) if ws.run[0].reached >= 0 or trip.direct >= 0 else (0, np.inf)
    if ws.run[0].reached >= 0:
        points, goal = _lay_out_nodes(source, ws)
        count, cost = _refine_and_write(source, points, goal, bound, out)
    if trip.direct >= 0 and trip.direct_cost <= cost * _WORTH_TRYING:
        points, less = _refine_and_write(source, _lay_out_direct(source), trip.direct, min(cost * _AS_GOOD, bound), out)
        count, cost = (points, less) if points else (count, cost)
    return count, cost
