"""Joining a list of triangles edge to edge, and shutting the cracks that rounding leaves between walls.

The list is a whole mesh, or a patch of one. A patch's *rim* is the edges at which it meets the rest of the mesh. The
twin of such an edge is `other_state` of its index in the rim.
"""

from typing import Any

from ..runtime.compiler import i64, inline, kernel
from .predicates import distance, foot, turn
from .triangles import NO_NODE, WALL, after, before, other_state, side_of, slot_of

_MOST_PASSES = 256


@kernel
def curve_keys(triangles: Any, x0: float, y0: float, side: float, keys: Any) -> int:
    """Each triangle's place along a Hilbert curve over a square. Returns how many are inside out."""
    wrong = 0
    for index in range(len(triangles)):
        (ax, ay), (bx, by), (cx, cy) = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        wrong += turn(ax, ay, bx, by, cx, cy) < 0
        x, y = i64(((ax + bx + cx) / 3 - x0) / side * 4095), i64(((ay + by + cy) / 3 - y0) / side * 4095)
        key = 0
        for bit in range(11, -1, -1):
            right, up = x >> bit & 1, y >> bit & 1
            key = key << 2 | (3 * right ^ up)
            flipped, swapped = -(right & ~up), (x ^ y) & (up - 1)
            x, y = x ^ flipped ^ swapped, y ^ flipped ^ swapped
        keys[index] = key
    return wrong


@inline
def _pair_edges(edges: Any, table: Any, tolerance: float) -> None:
    for edge in range(len(edges)):
        a, b = edges[edge], edges[after(edge)]
        slot = slot_of(table, a.x + b.x, a.y + b.y, tolerance)
        while table[slot] >= 0:
            c, d = edges[table[slot]], edges[after(table[slot])]
            if c.x == b.x and c.y == b.y and d.x == a.x and d.y == a.y:
                a.twin, c.twin = table[slot], edge
                break
            slot = (slot + 1) & (len(table) - 1)
        if a.twin == WALL:
            table[slot] = edge


@inline
def _is_sliver(edges: Any, edge: int, tolerance: float) -> bool:
    """Does the apex of an edge's triangle all but lie on it?"""
    a, b, apex = edges[edge], edges[after(edge)], edges[before(edge)]
    if side_of(edges, edge, apex.x, apex.y) > tolerance * (abs(a.x - b.x) + abs(a.y - b.y)):
        return False
    x, y = foot(a.x, a.y, b.x, b.y, apex.x, apex.y)
    return distance(x, y, apex.x, apex.y) < tolerance


@inline
def _make_twins(edges: Any, edge: int, other: int) -> None:
    edges[edge].twin = other
    if other >= 0:
        edges[other].twin = edge


@inline
def _flip(edges: Any, edge: int) -> bool:
    """Draw the other diagonal of two triangles, if it would not leave them."""
    twin = i64(edges[edge].twin)
    a, b, c, d = edges[edge], edges[twin], edges[before(edge)], edges[before(twin)]
    if turn(c.x, c.y, a.x, a.y, d.x, d.y) <= 0 or turn(d.x, d.y, b.x, b.y, c.x, c.y) <= 0:
        return False
    a.x, a.y, b.x, b.y = d.x, d.y, c.x, c.y
    _make_twins(edges, edge, d.twin)
    _make_twins(edges, twin, c.twin)
    _make_twins(edges, before(edge), before(twin))
    return True


@inline
def _flip_slivers(edges: Any, tolerance: float) -> None:
    """Flip the edges of slivers, until a vertex that almost touches a wall is the apex of that wall's triangle."""
    for _ in range(_MOST_PASSES):
        flips = 0
        for edge in range(len(edges)):
            if edges[edge].twin >= 0 and _is_sliver(edges, edge, tolerance):
                a, b, apex = edges[edge], edges[after(edge)], edges[before(edge)]
                if min(distance(a.x, a.y, apex.x, apex.y), distance(b.x, b.y, apex.x, apex.y)) >= tolerance:
                    flips += _flip(edges, edge)
        if flips == 0:
            return


@inline
def _cut(edges: Any, edge: int) -> None:
    if edges[edge].twin >= 0:
        edges[edges[edge].twin].twin = WALL
    edges[edge].twin = WALL


@inline
def _length_of_outline(edges: Any) -> float:
    length = 0.0
    for edge in range(len(edges)):
        if edges[edge].twin < 0:
            length += distance(edges[edge].x, edges[edge].y, edges[after(edge)].x, edges[after(edge)].y)
    return length


@inline
def _shut_gaps(edges: Any, is_live: Any, tolerance: float) -> None:
    """Turn each sliver on a wall into wall, to shut the cracks that rounding leaves between shapes that touch."""
    is_changing = True
    while is_changing:
        is_changing = False
        for edge in range(len(edges)):
            a, b = edges[edge], edges[after(edge)]
            if abs(a.x - b.x) + abs(a.y - b.y) < tolerance:
                _cut(edges, edge)
            if a.twin == WALL and is_live[edge // 3] and _is_sliver(edges, edge, tolerance):
                is_live[edge // 3], is_changing = 0, True
                _cut(edges, after(edge))
                _cut(edges, before(edge))


@inline
def _find_rim(edges: Any, rim: Any, table: Any, tolerance: float) -> None:
    for index in range(len(rim)):
        (x, y), (to_x, to_y) = rim[index, 0], rim[index, 1]
        slot = slot_of(table, x + to_x, y + to_y, tolerance)
        while table[slot] >= 0:
            a, b = edges[table[slot]], edges[after(table[slot])]
            if a.x == x and a.y == y and b.x == to_x and b.y == to_y and a.twin == WALL:
                a.twin = other_state(index)
            slot = (slot + 1) & (len(table) - 1)


@kernel
def join_triangles(edges: Any, is_live: Any, points: Any, rim: Any, table: Any, tolerance: float) -> tuple[float, int]:
    """Fill `edges` from each triangle's three points, and pair each edge with its twin.

    Returns the length of the triangles' outline, and how many of the `(k, 2, 2)` edges of the rim they join. The points
    are rewritten where slivers have been flipped. `table` is a hash table of -1s, longer than `points`.
    """
    for index in range(len(edges)):
        edge = edges[index]
        edge.x, edge.y, edge.twin, edge.corner = points[index, 0], points[index, 1], WALL, NO_NODE
        is_live[index // 3] = True
    _pair_edges(edges, table, tolerance)
    _find_rim(edges, rim, table, tolerance)
    _flip_slivers(edges, tolerance)
    for index in range(len(edges)):
        points[index, 0], points[index, 1] = edges[index].x, edges[index].y
    length, joined = _length_of_outline(edges), 0
    _shut_gaps(edges, is_live, tolerance)
    for edge in edges:
        joined += edge.twin < WALL
    return length, joined
