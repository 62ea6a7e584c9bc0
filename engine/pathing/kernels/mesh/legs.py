"""The cost of a *leg*, which is a straight part of a path, and the points at which it crosses borders.

A leg that runs along a border pays for the cheaper side.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .locate import fan_of_node, locate, next_near
from .predicates import distance, turn
from .rays import edge_beyond, lean_of, share_up_to, through_vertex, way_out
from .triangles import (
    CORNER,
    NO_NODE,
    STEINER,
    VERTEX,
    WALL,
    Surface,
    after,
    before,
    cheap_side,
    face_of,
    point_by_edge,
    region_of,
    side_of,
    triangles_of_fan,
)

# A point of a path is FREE, such as an end; at a vertex, in the fan of `edge`; or on a border, at a `share` of its
# `edge` on the cheaper side. `cost` is that of the leg that ends at it.
WAYPOINT = np.dtype(
    [*((name, "f8") for name in ("x", "y", "cost", "share")), ("edge", "i8"), ("kind", "i4"), ("is_link", "i4")]
)
FREE, AT_VERTEX, ON_BORDER = range(3)


@inline
def put_free(point: Any, x: float, y: float) -> None:
    point.x, point.y, point.kind, point.edge, point.is_link = x, y, FREE, WALL, False


@inline
def put_at_vertex(surface: Surface, point: Any, edge: int) -> None:
    point.x, point.y = surface.edges[ix(edge)].x, surface.edges[ix(edge)].y
    point.kind, point.edge, point.is_link = AT_VERTEX, edge, False


@inline
def put_on_border(surface: Surface, point: Any, edge: int, share: float) -> None:
    """Put a waypoint so far along a border's cheaper edge. At either end it is at that vertex."""
    if 1e-9 < share < 1 - 1e-9:
        point.x, point.y = point_by_edge(surface, edge, share)
        point.kind, point.edge, point.share, point.is_link = ON_BORDER, edge, share, False
    else:
        put_at_vertex(surface, point, edge if share < 0.5 else after(edge))


@inline
def share_along(edges: Any, edge: int, x: float, y: float) -> float:
    """How far along an edge's line a point's foot is."""
    a, b = edges[ix(edge)], edges[ix(after(edge))]
    return ((x - a.x) * (b.x - a.x) + (y - a.y) * (b.y - a.y)) / ((b.x - a.x) ** 2 + (b.y - a.y) ** 2)


@subroutine
def put_at_node(surface: Surface, point: Any, node: int, containing: Any) -> bool:
    """Put a waypoint at a node. False if that is a vertex under a shut door."""
    place, kind = surface.corners[ix(node)], surface.roles[ix(node)].kind
    put_free(point, place.x, place.y)
    if kind in (CORNER, VERTEX):
        point.kind, point.edge = AT_VERTEX, fan_of_node(surface, node, containing)
        return point.edge != WALL
    if kind == STEINER and surface.edges[ix(place.edge)].twin >= 0:
        point.kind, point.edge, point.share = (
            ON_BORDER,
            place.edge,
            share_along(surface.edges, i64(place.edge), place.x, place.y),
        )
    return True


@inline
def cost_of_path(points: Any) -> float:
    total = 0.0
    for point in points[1:]:
        total += point.cost
    return total


@inline
def _cost_in(surface: Surface, edge: int, right: float, left: float, ray: Any) -> float:
    """The cost of the ground that a ray passes over in a triangle, given its `way_out`."""
    cost = face_of(surface, edge).cost
    if (right == 0 or left == 0) and lean_of(surface.edges, before(edge), ray) == 0:
        twin = surface.edges[ix(before(edge) if right == 0 else after(edge))].twin
        return min(cost, face_of(surface, twin).cost) if twin >= 0 else cost
    return cost


@inline
def _put_crossing(surface: Surface, point: Any, edge: int, right: float, left: float) -> None:
    """Put a waypoint where a ray leaves a triangle for ground of another cost."""
    if right == 0 or left == 0:
        put_at_vertex(surface, point, edge if right == 0 else after(edge))
    else:
        cheap, share = cheap_side(surface, edge), right / (right - left)
        put_on_border(surface, point, cheap, share if cheap == edge else 1 - share)


@subroutine
def _trace(surface: Surface, triangle: int, ray: Any, crossings: Any) -> tuple[float, int]:
    """Follow a ray from a triangle. Returns its cost, or inf if it is blocked, and the number of crossings written.

    It writes as many as fit of the border crossings that are clear of the ray's ends.
    """
    edges, length = surface.edges, distance(ray[0], ray[1], ray[2], ray[3])
    total, passed, count, rate, last, margin = (
        0.0,
        0.0,
        0,
        -1.0,
        (WALL, 0.0, 0.0),
        1e-9 + 4 * surface.tolerance / length,
    )
    while True:
        edge, right, left = way_out(edges, triangle, ray)
        if edge == WALL:
            return np.inf, 0
        cost = _cost_in(surface, edge, right, left, ray)
        if cost != rate and last[0] != WALL:  # Divisions are made only where the cost changes.
            share = max(share_up_to(edges, last[0], ray), passed)
            is_clear = passed + margin < share < 1 - margin and count < len(crossings)
            if is_clear and (
                last[1] == 0 or last[2] == 0 or face_of(surface, last[0]).cost != face_of(surface, edge).cost
            ):
                _put_crossing(surface, crossings[ix(count)], last[0], last[1], last[2])
                count += 1
            total, passed = total + (share - passed) * rate, share
        rate, last = cost, (edge, right, left)
        if side_of(edges, edge, ray[2], ray[3]) >= 0:
            return (total + (1 - passed) * rate) * length, count
        triangle = edge_beyond(edges, edge, right, left, ray) // 3
        if triangle < 0:
            return np.inf, 0


@subroutine
def cost_from(surface: Surface, containing: Any, ray: Any, crossings: Any) -> tuple[float, int]:
    """The cost and crossings of a ray, as from `_trace`, given the triangles that contain its start."""
    if ray[0] == ray[2] and ray[1] == ray[3]:
        return 0.0 if len(containing) else np.inf, 0
    for triangle in containing:
        cost, count = _trace(surface, i64(triangle), ray, crossings)
        if cost < np.inf:
            return cost, count
    return np.inf, 0


@inline
def opens_toward(edges: Any, edge: int, x: float, y: float) -> bool:
    """Does a line to a point leave the vertex of an edge within that edge's fan?"""
    a = edges[ix(edge)]
    return (a.x == x and a.y == y) or through_vertex(edges, edge, (a.x, a.y, x, y)) != WALL


@subroutine
def leg_cost(surface: Surface, tail: Any, head: Any, containing: Any, crossings: Any) -> tuple[float, int]:
    """The cost of the leg between two waypoints and the number of its crossings, as from `_trace`.

    `containing` is scratch.
    """
    edges, x, y = surface.edges, tail.x, tail.y
    if head.kind == AT_VERTEX and not opens_toward(edges, head.edge, x, y):
        return np.inf, 0
    if tail.kind == AT_VERTEX and not (x == head.x and y == head.y):
        containing[0] = through_vertex(edges, tail.edge, (x, y, head.x, head.y)) // 3
        count = i64(containing[0] >= 0)
    elif tail.kind == AT_VERTEX:
        count = triangles_of_fan(edges, tail.edge, containing)
    elif tail.kind == ON_BORDER and _is_inside(edges, tail.edge, x, y):
        containing[0], count = tail.edge // 3, 1
    else:
        count, x, y = locate(surface, x, y, containing)
    return cost_from(surface, containing[:count], (x, y, head.x, head.y), crossings)


@inline
def _is_inside(edges: Any, edge: int, x: float, y: float) -> bool:
    """Is a point that is just inside one edge of a triangle inside the other two?"""
    a, b, c = edges[ix(edge)], edges[ix(after(edge))], edges[ix(before(edge))]
    return turn(b.x, b.y, c.x, c.y, x, y) > 0 and turn(c.x, c.y, a.x, a.y, x, y) > 0


@inline
def link_cost(surface: Surface, x: float, y: float, to_x: float, to_y: float) -> float:
    """The cost of the cheapest open link between two points, or inf. An end may be just outside its triangle."""
    least, triangle = np.inf, next_near(surface, -1, x, y, 2 * surface.tolerance)
    while triangle >= 0:
        node = i64(surface.faces[ix(triangle)].link_end)
        while node != NO_NODE:
            link, end = surface.links[ix(surface.roles[ix(node)].link >> 1)], surface.roles[ix(node)].link & 1
            is_same = link.x[end] == x and link.y[end] == y and link.x[1 - end] == to_x and link.y[1 - end] == to_y
            edge = i64(surface.corners[ix(link.node[1 - end])].edge)
            if is_same and edge != WALL and region_of(surface, edge // 3):
                least = min(least, link.cost[end])
            node = i64(surface.roles[ix(node)].next)
        triangle = next_near(surface, triangle, x, y, 2 * surface.tolerance)
    return least


@kernel
def price_legs(surface: Surface, ends: Any, containing: Any, no_crossings: Any, costs: Any, are_links: Any) -> None:
    """For each row of two points, write the cost of going straight or by a link, whichever is less, or inf.

    `are_links` says where the link is the cheaper.
    """
    for index in range(len(ends)):
        given_x, given_y, given_to_x, given_to_y = ends[index]
        _, to_x, to_y = locate(surface, given_to_x, given_to_y, containing)
        count, x, y = locate(surface, given_x, given_y, containing)
        walk = cost_from(surface, containing[:count], (x, y, to_x, to_y), no_crossings)[0]
        link = link_cost(surface, given_x, given_y, given_to_x, given_to_y)
        costs[index], are_links[index] = min(walk, link), link < walk
