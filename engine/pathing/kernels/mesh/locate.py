"""Finding points on a surface. A point's *seats* are the triangles that hold it: one, or more on an edge or vertex."""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from ..runtime.intrinsics import lowest_bit
from .predicates import distance, foot, lead_over
from .triangles import WALL, Surface, after, next_in_fan, side_of

_ROUNDING = 1 + 1e-14


@inline
def next_near(surface: Surface, triangle: int, x: float, y: float, reach: float) -> int:
    """The next triangle after this one whose box is within reach of a point along both axes, or -1. Begin with -1."""
    boxes, leaves = surface.boxes, len(surface.boxes) >> 1
    index, is_near = (1, True) if triangle < 0 else (triangle + leaves, False)
    while True:
        if not is_near:
            index = (index + 1) >> lowest_bit(index + 1)
            if index == 1:
                return -1
        box = boxes[ix(index)]
        is_near = max(max(box.x0 - x, x - box.x1), max(box.y0 - y, y - box.y1)) <= reach
        if is_near and index < leaves:
            index *= 2
        elif is_near:
            if surface.regions[ix(index - leaves)]:
                return index - leaves
            is_near = False


@inline
def _depth_in(edges: Any, triangle: int, x: float, y: float) -> float:
    """Positive inside, 0 on the border and negative outside."""
    least = np.inf
    for edge in range(3 * triangle, 3 * triangle + 3):
        least = min(least, side_of(edges, edge, x, y))
    return least


@subroutine
def _list_seats(surface: Surface, x: float, y: float, seats: Any) -> int:
    count, triangle = 0, next_near(surface, -1, x, y, 0.0)
    while triangle >= 0:
        depth = _depth_in(surface.edges, triangle, x, y)
        if depth >= 0:
            seats[count] = triangle
            count += 1
        triangle = -1 if depth > 0 else next_near(surface, triangle, x, y, 0.0)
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


@inline
def shares_region(surface: Surface, triangle: int, seats: Any) -> bool:
    is_shared = False
    for seat in seats:
        is_shared |= surface.regions[ix(seat)] == surface.regions[ix(triangle)]
    return is_shared


@subroutine
def _closest(surface: Surface, x: float, y: float, reach: float, among: Any) -> tuple[float, int]:
    """The nearest triangle within reach and its distance, or -1. It shares a region with `among`, if there are any."""
    best, best_x, best_y, triangle = -1, x, y, next_near(surface, -1, x, y, reach)
    while triangle >= 0:
        if len(among) == 0 or shares_region(surface, triangle, among):
            foot_x, foot_y = _nearest_in(surface.edges, triangle, x, y)
            gap = distance(x, y, foot_x, foot_y)
            if gap < reach if best < 0 else lead_over(foot_x, foot_y, best_x, best_y, x, y) > 0:
                reach, best, best_x, best_y = gap, triangle, foot_x, foot_y
        triangle = next_near(surface, triangle, x, y, reach * _ROUNDING)
    return reach, best


@subroutine
def moved_onto(surface: Surface, triangle: int, x: float, y: float) -> tuple[float, float]:
    foot_x, foot_y = _nearest_in(surface.edges, triangle, x, y)
    return _nudged(surface, triangle, foot_x, foot_y)


@subroutine
def locate(surface: Surface, x: float, y: float, seats: Any) -> tuple[int, float, float]:
    """List a point's seats. Returns their number and the point, which is moved if it is off the surface by a hair."""
    count = _list_seats(surface, x, y, seats)
    if count:
        return count, x, y
    triangle = _closest(surface, x, y, surface.tolerance, seats[:0])[1]
    if triangle < 0:
        return 0, x, y
    to_x, to_y = moved_onto(surface, triangle, x, y)
    return _list_seats(surface, to_x, to_y, seats), to_x, to_y


@inline
def seats_of_corner(surface: Surface, corner: int, seats: Any) -> int:
    """Those of its own fan, anticlockwise."""
    count, edge = 0, i64(surface.corners[ix(corner)].edge)
    while edge != WALL:
        seats[ix(count)] = edge // 3
        count, edge = count + 1, next_in_fan(surface.edges, edge)
    return count


@subroutine
def closest_of_all(surface: Surface, x: float, y: float, among: Any) -> tuple[float, int]:
    """There must be one. Boxes are met in no order of distance, so the reach starts short."""
    whole = surface.boxes[1]
    reach = (whole.x1 - whole.x0 + whole.y1 - whole.y0) / 1024
    while True:
        gap, triangle = _closest(surface, x, y, reach, among)
        if triangle >= 0:
            return gap, triangle
        reach *= 4


@kernel
def move_onto(surface: Surface, points: Any, seats: Any) -> None:
    """Replace each point by the nearest on a surface that is not empty."""
    for index in range(len(points)):
        x, y = points[index, 0], points[index, 1]
        if locate(surface, x, y, seats)[0] == 0:
            triangle = closest_of_all(surface, x, y, seats[:0])[1]
            points[index, 0], points[index, 1] = moved_onto(surface, triangle, x, y)


@kernel
def list_nearest(surface: Surface, x: float, y: float, among: Any, out: Any) -> int:
    """Write the points nearest (x, y) in the regions of some triangles, as many as fit, and return their number."""
    (least, best), whole = closest_of_all(surface, x, y, among), surface.boxes[1]
    best_x, best_y = _nearest_in(surface.edges, best, x, y)
    count, reach = 0, least * _ROUNDING + surface.tolerance / 64
    tie = surface.tolerance / 32 * min(reach, whole.x1 - whole.x0 + whole.y1 - whole.y0)
    triangle = next_near(surface, -1, x, y, reach)
    while triangle >= 0 and count < len(out):
        foot_x, foot_y = _nearest_in(surface.edges, triangle, x, y)
        if shares_region(surface, triangle, among) and lead_over(best_x, best_y, foot_x, foot_y, x, y) <= tie:
            out[count, 0], out[count, 1] = _nudged(surface, triangle, foot_x, foot_y)
            count += 1
        triangle = next_near(surface, triangle, x, y, reach)
    return count


@kernel
def mark_connected(surface: Surface, ends: Any, seats: Any, others: Any, out: Any) -> None:
    """For rows of two points: is there a route between them?"""
    for index in range(len(ends)):
        count = locate(surface, ends[index, 0], ends[index, 1], seats)[0]
        out[index] = False
        for seat in others[: locate(surface, ends[index, 2], ends[index, 3], others)[0]]:
            out[index] |= shares_region(surface, seat, seats[:count])
