"""Finding what a point can see, by triangular expansion (Bungiu and others, 2014). One such pass is a *sweep*.

A cone of view passes from triangle to triangle, and splits at each vertex that is strictly inside it. So of several
vertices in a line only the nearest is seen. That one is a node, and a path goes straight on from it.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, subroutine
from .predicates import turn
from .triangles import WALL, Surface, after, before, side_of

# A cone of view: a point on each of its sides, the edge by which it leaves a triangle, and the corner that its right
# side touches or -1
CONE = np.dtype(
    [(name, "f8") for name in ("right_x", "right_y", "left_x", "left_y")] + [("edge", "i4"), ("corner", "i4")],
    align=True,
)
# A node in view, the doors that the line to it passes as in `survey.py`, and the cost of the ground on the way
FOUND_NODE = np.dtype([("cost", "f8"), ("node", "i4"), ("door", "i4")])
ALL_ROUND = (0.0, 0.0, 0.0, 0.0)  # In place of the right and left points that limit a sweep to less than half a turn


class Sweeper(NamedTuple):
    """The working memory for one sweep or survey."""

    containing: Any  # int32 for each triangle
    waiting: Any  # CONE for each half-edge
    seen: Any  # CONE for each half-edge. A sweep lists here, anticlockwise, the cones as they end at walls.
    doors: Any  # For a survey: int32 for each waiting cone, the door that it has passed
    found: Any  # For a survey: FOUND_NODE for as many nodes as it can list


def new_sweeper(triangles: int, nodes: int) -> Sweeper:
    cones = np.empty(3 * triangles + 2, CONE), np.empty(3 * triangles + 2, CONE), np.empty(3 * triangles + 2, np.int32)
    return Sweeper(np.empty(triangles + 2, np.int32), *cones, np.empty(2 * nodes + 3 * triangles, FOUND_NODE))


@inline
def _is_limit(limits: Any) -> bool:
    return limits[0] != limits[2] or limits[1] != limits[3]


@inline
def is_within(limits: Any, x: float, y: float, other_x: float, other_y: float) -> bool:
    """Is another point strictly between the limits of a sweep from (x, y)?"""
    return not _is_limit(limits) or (
        turn(x, y, limits[0], limits[1], other_x, other_y) > 0
        and turn(x, y, other_x, other_y, limits[2], limits[3]) > 0
    )


@inline
def put_cone(cone: Any, right_x: float, right_y: float, left_x: float, left_y: float, edge: int, corner: int) -> None:
    cone.right_x, cone.right_y, cone.left_x, cone.left_y = right_x, right_y, left_x, left_y
    cone.edge, cone.corner = edge, corner


@inline
def open_cone(edges: Any, edge: int, x: float, y: float, limits: Any, cone: Any) -> bool:
    """Make a cone of the view through an edge of a point's own triangle. False if none of it is within the limits."""
    a, b = edges[ix(edge)], edges[ix(after(edge))]
    put_cone(cone, a.x, a.y, b.x, b.y, edge, a.corner)
    if not is_within(limits, x, y, a.x, a.y):
        if turn(x, y, a.x, a.y, limits[0], limits[1]) < 0 or turn(x, y, limits[0], limits[1], b.x, b.y) <= 0:
            return False
        cone.right_x, cone.right_y, cone.corner = limits[0], limits[1], -1
    if not is_within(limits, x, y, b.x, b.y):
        cone.left_x, cone.left_y = limits[2], limits[3]
    return True


@inline
def _follow_cones(edges: Any, sweeper: Sweeper, x: float, y: float, count: int) -> int:
    """Follow the first waiting cone, and all that split from it, to the walls."""
    waiting, depth = sweeper.waiting, 1
    while depth:
        depth -= 1
        cone = waiting[ix(depth)]
        right_x, right_y, left_x, left_y = cone.right_x, cone.right_y, cone.left_x, cone.left_y
        edge, corner = i64(cone.edge), i64(cone.corner)
        while edges[ix(edge)].twin >= 0:
            entry = i64(edges[ix(edge)].twin)
            edge = before(entry)
            apex = edges[ix(edge)]
            if turn(x, y, right_x, right_y, apex.x, apex.y) > 0:
                if turn(x, y, apex.x, apex.y, left_x, left_y) > 0:
                    put_cone(waiting[ix(depth)], apex.x, apex.y, left_x, left_y, edge, apex.corner)
                    left_x, left_y, depth = apex.x, apex.y, depth + 1
                edge = after(entry)
        put_cone(sweeper.seen[ix(count)], right_x, right_y, left_x, left_y, edge, corner)
        count += 1
    return count


@subroutine
def sweep(surface: Surface, sweeper: Sweeper, containing: Any, x: float, y: float, limits: Any) -> int:
    """List in `sweeper.seen` the cones of view from a point, as they end at walls, and return their number.

    If the point is on a wall, that wall's far end has no cone, and is listed with the edge WALL.
    """
    edges, first, count = surface.edges, sweeper.waiting[0], 0
    for triangle in containing:
        for edge in range(3 * triangle, 3 * triangle + 3):
            if side_of(edges, edge, x, y) <= 0:
                continue
            if not open_cone(edges, edge, x, y, limits, first):
                continue
            b = edges[ix(after(edge))]
            is_whole = first.left_x == b.x and first.left_y == b.y
            count = _follow_cones(edges, sweeper, x, y, count)
            if is_whole and b.twin < 0 and side_of(edges, after(edge), x, y) == 0:
                put_cone(sweeper.seen[ix(count)], b.x, b.y, b.x, b.y, WALL, b.corner)
                count += 1
    return count
