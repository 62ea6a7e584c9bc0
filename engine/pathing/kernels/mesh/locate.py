"""Point location: finding the triangles that contain a point, or the nearest point of a surface.

Throughout the mesh's kernels, `containing` lists the triangles that contain a point. There is one, or more if the point
is on an edge or a vertex.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from ..runtime.intrinsics import lowest_bit
from .predicates import distance, foot, lead_over
from .regions import is_reached, mark_reach
from .triangles import (
    CORNER,
    SIDE_OFFSET,
    STEINER,
    VERTEX,
    WALL,
    Surface,
    after,
    fan_bend,
    next_in_fan,
    other_state,
    region_of,
    side_of,
    triangles_of_fan,
)

_ROUNDING = 1 + 1e-14


@inline
def next_meeting(boxes: Any, triangle: int, bounds: Any) -> int:
    """The next triangle after this one whose box meets `bounds`, (x0, y0, x1, y1); or -1. Begin with -1."""
    leaves = len(boxes) >> 1
    index, is_near = (1, True) if triangle < 0 else (triangle + leaves, False)
    while True:
        if not is_near:
            index = (index + 1) >> lowest_bit(index + 1)
            if index == 1:
                return -1
        box = boxes[ix(index)]
        is_near = max(max(box.x0 - bounds[2], bounds[0] - box.x1), max(box.y0 - bounds[3], bounds[1] - box.y1)) <= 0
        if is_near:
            if index >= leaves:
                return index - leaves
            index *= 2


@inline
def next_near(surface: Surface, triangle: int, x: float, y: float, reach: float) -> int:
    """The next walkable triangle that may be within reach of a point, or -1. Begin with -1."""
    while True:
        triangle = next_meeting(surface.boxes, triangle, (x - reach, y - reach, x + reach, y + reach))
        if triangle < 0 or region_of(surface, triangle):
            return triangle


@inline
def _depth_in(edges: Any, triangle: int, x: float, y: float) -> float:
    """A number that is positive if a point is inside a triangle, 0 on its outline and negative outside."""
    least = np.inf
    for edge in range(3 * triangle, 3 * triangle + 3):
        least = min(least, side_of(edges, edge, x, y))
    return least


@subroutine
def _list_containing(surface: Surface, x: float, y: float, containing: Any) -> int:
    count, triangle = 0, -1
    while True:
        triangle = next_meeting(surface.boxes, triangle, (x, y, x, y))
        if triangle < 0:
            return count
        depth = _depth_in(surface.edges, triangle, x, y)
        if depth >= 0 and region_of(surface, triangle):
            containing[count] = triangle
            count += 1
            if depth > 0:
                return count


@subroutine
def _nearest_in(edges: Any, triangle: int, x: float, y: float) -> tuple[float, float]:
    """The point of a triangle that is nearest (x, y)."""
    if _depth_in(edges, triangle, x, y) > 0:
        return x, y
    best_x, best_y = x, y
    for edge in range(3 * triangle, 3 * triangle + 3):
        a, b = edges[ix(edge)], edges[ix(after(edge))]
        foot_x, foot_y = foot(a.x, a.y, b.x, b.y, x, y)
        if edge == 3 * triangle or lead_over(foot_x, foot_y, best_x, best_y, x, y) > 0:
            best_x, best_y = foot_x, foot_y
    return best_x, best_y


@subroutine
def _nudged(surface: Surface, triangle: int, x: float, y: float) -> tuple[float, float]:
    """A point that is truly in a triangle, for one that is on its border but for rounding."""
    edges, step = surface.edges, surface.tolerance / 1024
    while step < surface.tolerance:
        for way in range(9):
            to_x, to_y = x + step * ((way + 1) % 3 - 1), y + step * ((way // 3 + 1) % 3 - 1)
            if _depth_in(edges, triangle, to_x, to_y) >= 0:
                return to_x, to_y
        step *= 2
    tip = edges[3 * triangle]
    for edge in range(3 * triangle + 1, 3 * triangle + 3):
        if distance(x, y, edges[edge].x, edges[edge].y) < distance(x, y, tip.x, tip.y):
            tip = edges[edge]
    return tip.x, tip.y


@subroutine
def _closest(surface: Surface, x: float, y: float, reach: float, marks: Any) -> tuple[float, int]:
    """The nearest triangle within reach that `is_reached`, and its distance; or -1."""
    best, best_x, best_y, triangle = -1, x, y, next_near(surface, -1, x, y, reach)
    while triangle >= 0:
        if is_reached(surface, triangle, marks):
            foot_x, foot_y = _nearest_in(surface.edges, triangle, x, y)
            gap = distance(x, y, foot_x, foot_y)
            if gap < reach if best < 0 else lead_over(foot_x, foot_y, best_x, best_y, x, y) > 0:
                reach, best, best_x, best_y = gap, triangle, foot_x, foot_y
        triangle = next_near(surface, triangle, x, y, reach * _ROUNDING + surface.tolerance * SIDE_OFFSET)
    return reach, best


@subroutine
def moved_onto(surface: Surface, triangle: int, x: float, y: float) -> tuple[float, float]:
    foot_x, foot_y = _nearest_in(surface.edges, triangle, x, y)
    return _nudged(surface, triangle, foot_x, foot_y)


@subroutine
def locate(surface: Surface, x: float, y: float, containing: Any) -> tuple[int, float, float]:
    """List the triangles that contain a point. Returns their number and the point.

    A point that is off the surface by less than the tolerance is first moved onto it.
    """
    count = _list_containing(surface, x, y, containing)
    if count:
        return count, x, y
    triangle = _closest(surface, x, y, surface.tolerance, containing[:0])[1]
    if triangle < 0:
        return 0, x, y
    to_x, to_y = moved_onto(surface, triangle, x, y)
    return _list_containing(surface, to_x, to_y, containing), to_x, to_y


@subroutine
def fan_of_node(surface: Surface, node: int, containing: Any) -> int:
    """An edge of the fan that a vertex's node stands for as the doors now are, or WALL if they cover it.

    Where shut doors divide the fan, the node stands for the part of half a turn or more. `containing` is scratch.
    """
    edges, place, chosen = surface.edges, surface.corners[ix(node)], WALL
    if region_of(surface, place.edge // 3) and not surface.roles[ix(node)].is_pinched:
        return i64(place.edge)
    for triangle in containing[: _list_containing(surface, place.x, place.y, containing)]:
        for first in range(3 * i64(triangle), 3 * i64(triangle) + 3):
            if edges[first].corner == node:
                last, chosen = first, first if chosen == WALL else chosen
                while edges[first].twin < 0 and next_in_fan(edges, last) != WALL:
                    last = next_in_fan(edges, last)
                if edges[first].twin < 0 and fan_bend(edges, first, last) <= 0:
                    return first
    return chosen


@subroutine
def triangles_at_node(surface: Surface, node: int, containing: Any) -> int:
    """Write the walkable triangles from which a node looks, and count them."""
    edge, kind, count = i64(surface.corners[ix(node)].edge), surface.roles[ix(node)].kind, 0
    if kind in (CORNER, VERTEX):
        edge = fan_of_node(surface, node, containing)
        return triangles_of_fan(surface.edges, edge, containing) if edge != WALL else 0
    twin = i64(surface.edges[ix(max(edge, 0))].twin) if kind == STEINER else WALL
    for side in (edge, other_state(twin) if twin < WALL else twin):
        containing[count] = side // 3
        count += side != WALL and region_of(surface, side // 3) != 0
    return count


@subroutine
def closest_of_all(surface: Surface, x: float, y: float, marks: Any) -> tuple[float, int]:
    """The distance to the nearest triangle that `is_reached`, and that triangle.

    There must be one. Boxes are met in no order of distance, so the reach starts short.
    """
    whole = surface.boxes[1]
    reach = (whole.x1 - whole.x0 + whole.y1 - whole.y0) / 1024
    while True:
        gap, triangle = _closest(surface, x, y, reach, marks)
        if triangle >= 0:
            return gap, triangle
        reach *= 4


@kernel
def move_onto(surface: Surface, points: Any, containing: Any) -> None:
    """Replace each point by the nearest on a surface that is not empty."""
    for index in range(len(points)):
        x, y = points[index, 0], points[index, 1]
        if locate(surface, x, y, containing)[0] == 0:
            triangle = closest_of_all(surface, x, y, containing[:0])[1]
            points[index, 0], points[index, 1] = moved_onto(surface, triangle, x, y)


@kernel
def list_nearest(surface: Surface, x: float, y: float, marks: Any, out: Any) -> int:
    """Write the points nearest (x, y) in the regions that are marked, as many as fit, and return their number."""
    (least, best), whole = closest_of_all(surface, x, y, marks), surface.boxes[1]
    best_x, best_y = _nearest_in(surface.edges, best, x, y)
    count, reach = 0, least * _ROUNDING + surface.tolerance / 64
    tie = surface.tolerance / 32 * min(reach, whole.x1 - whole.x0 + whole.y1 - whole.y0)
    triangle = next_near(surface, -1, x, y, reach)
    while triangle >= 0 and count < len(out):
        foot_x, foot_y = _nearest_in(surface.edges, triangle, x, y)
        if is_reached(surface, triangle, marks) and lead_over(best_x, best_y, foot_x, foot_y, x, y) <= tie:
            out[count, 0], out[count, 1] = _nudged(surface, triangle, foot_x, foot_y)
            count += 1
        triangle = next_near(surface, triangle, x, y, reach)
    return count


@kernel
def mark_connected(surface: Surface, ends: Any, containing: Any, marks: Any, out: Any) -> None:
    """For each row of two points, write whether there is a route from the first to the second."""
    for index in range(len(ends)):
        mark_reach(surface, containing[: locate(surface, ends[index, 0], ends[index, 1], containing)[0]], marks)
        out[index] = False
        for triangle in containing[: locate(surface, ends[index, 2], ends[index, 3], containing)[0]]:
            out[index] |= is_reached(surface, i64(triangle), marks)


@kernel
def mark_reached(surface: Surface, x: float, y: float, containing: Any, marks: Any, out: Any) -> None:
    """For each triangle, write whether there is a route to it from a point."""
    mark_reach(surface, containing[: locate(surface, x, y, containing)[0]], marks)
    for triangle in range(len(out)):
        out[triangle] = region_of(surface, triangle) != 0 and is_reached(surface, triangle, marks)


@kernel
def locate_near(surface: Surface, x: float, y: float, reach: float, containing: Any) -> tuple[int, float, float]:
    """Find a triangle that contains a point, or else the nearest within reach, or else -1.

    Returns it, and the point as moved onto it. At the edge of a door, it chooses a triangle that the door does not
    cover.
    """
    count, at_x, at_y = locate(surface, x, y, containing)
    triangle = i64(containing[0]) if count else _closest(surface, x, y, reach, containing[:0])[1]
    if triangle >= 0 and not count:
        at_x, at_y = moved_onto(surface, triangle, x, y)
    other = next_near(surface, -1, at_x, at_y, surface.tolerance)
    while triangle >= 0 and other >= 0 and surface.faces[ix(triangle)].door:
        foot_x, foot_y = _nearest_in(surface.edges, other, at_x, at_y)
        if not surface.faces[ix(other)].door and distance(at_x, at_y, foot_x, foot_y) < surface.tolerance / 2:
            triangle = other
            at_x, at_y = moved_onto(surface, other, at_x, at_y)
        other = next_near(surface, other, at_x, at_y, surface.tolerance)
    return triangle, at_x, at_y
