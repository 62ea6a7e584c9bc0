"""Ray casts across a surface. A ray may run along a wall or graze a corner, but not pass from fan to fan."""

from typing import Any

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .locate import locate
from .predicates import distance, turn
from .triangles import WALL, Surface, after, before, next_in_fan, side_of


@inline
def lean_of(edges: Any, edge: int, ray: Any) -> float:
    """The side of a ray on which an edge begins: positive for the left, and negative for the right."""
    return turn(ray[0], ray[1], ray[2], ray[3], edges[ix(edge)].x, edges[ix(edge)].y)


@inline
def _is_across(right: float, left: float) -> bool:
    return right <= 0 <= left and right != left


@subroutine
def through_vertex(edges: Any, edge: int, ray: Any) -> int:
    """The edge from the same point, in the same fan, whose triangle a ray goes on into; or WALL."""
    first = edge
    while edges[ix(first)].twin >= 0 and after(i64(edges[ix(first)].twin)) != edge:
        first = after(i64(edges[ix(first)].twin))
    edge = first
    while not _is_across(lean_of(edges, after(edge), ray), lean_of(edges, before(edge), ray)):
        edge = next_in_fan(edges, edge)
        if edge in (WALL, first):
            return WALL
    return edge


@inline
def share_up_to(edges: Any, edge: int, ray: Any) -> float:
    """How much of a ray comes before the line of an edge that it crosses."""
    inside = side_of(edges, edge, ray[0], ray[1])
    return min(max(inside / (inside - side_of(edges, edge, ray[2], ray[3])), 0.0), 1 - 2.0**-53)


@inline
def way_out(edges: Any, triangle: int, ray: Any) -> tuple[int, float, float]:
    """The edge by which a ray's line leaves a triangle, or WALL if it misses it; and `lean_of` that edge's two ends."""
    left = lean_of(edges, 3 * triangle, ray)
    for edge in range(3 * triangle, 3 * triangle + 3):
        right, left = left, lean_of(edges, after(edge), ray)
        if _is_across(right, left):
            return edge, right, left
    return WALL, 0.0, 0.0


@inline
def edge_beyond(edges: Any, edge: int, right: float, left: float, ray: Any) -> int:
    """An edge of the triangle that a ray enters next, given its `way_out`; or a negative number if it is blocked."""
    if right == 0 or left == 0:
        return through_vertex(edges, edge if right == 0 else after(edge), ray)
    return i64(edges[ix(edge)].twin)


@inline
def _walk(edges: Any, triangle: int, ray: Any) -> float:
    while True:
        edge, right, left = way_out(edges, triangle, ray)
        if edge == WALL:  # The ray runs along a triangle with no area.
            return 0.0
        if side_of(edges, edge, ray[2], ray[3]) >= 0:
            return 1.0
        onward = edge_beyond(edges, edge, right, left, ray)
        if onward < 0:
            return share_up_to(edges, edge, ray)
        triangle = onward // 3


@subroutine
def walkable_share(surface: Surface, containing: Any, x: float, y: float, to_x: float, to_y: float) -> float:
    """The share of the line from (x, y) to another point that can be walked. It is 1 only if all can."""
    share = 1.0 if x == to_x and y == to_y else 0.0
    for triangle in containing:
        if share < 1:
            share = max(share, _walk(surface.edges, triangle, (x, y, to_x, to_y)))
    return share


@kernel
def cast_rays(surface: Surface, ends: Any, containing: Any, shares: Any) -> None:
    """Write the `walkable_share` for each row of two points, or -1 if the first is off the surface."""
    span = max(surface.boxes[1].x1 - surface.boxes[1].x0, surface.boxes[1].y1 - surface.boxes[1].y0)
    for index in range(len(ends)):
        is_on, to_x, to_y = locate(surface, ends[index, 2], ends[index, 3], containing)
        count, x, y = locate(surface, ends[index, 0], ends[index, 1], containing)
        shares[index] = walkable_share(surface, containing[:count], x, y, to_x, to_y) if count else -1.0
        if count and not is_on:  # Along a slanting wall, rounding may put the ray just behind it.
            aside = surface.tolerance / 8 / min(distance(x, y, to_x, to_y), span)
            for lean in (aside, -aside):
                leaning = to_x + lean * (y - to_y), to_y + lean * (to_x - x)
                shares[index] = max(
                    shares[index], walkable_share(surface, containing[:count], x, y, leaning[0], leaning[1])
                )
