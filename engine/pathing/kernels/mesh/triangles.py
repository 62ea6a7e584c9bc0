"""A list of triangles, joined into a surface.

Triangle t has the edges 3t, 3t + 1 and 3t + 2, which run anticlockwise with y up. So walkable ground is on the left of
every edge. All vertices lie on walls. Where two obstacles touch, one point has two *fans* of triangles, and no route
leads from one fan to the other.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel
from .predicates import distance, foot, turn

# Where an edge begins, the same edge in the next triangle or WALL, and the corner at its beginning or -1.
HALF_EDGE = np.dtype([("x", "f8"), ("y", "f8"), ("twin", "i4"), ("corner", "i4")], align=True)
WALL = -1

# A fan of half a turn or more: the only place where a shortest path can bend. A wall comes to it from `before`, and
# `edge` is the wall that goes on to `after`. Its sights lie from `first` to `middle`, and from there to `stop`.
CORNER = np.dtype(
    [(name, "f8") for name in ("x", "y", "before_x", "before_y", "after_x", "after_y")]
    + [(name, "i4") for name in ("edge", "first", "middle", "stop")],
    align=True,
)
BOX = np.dtype([(name, "f8") for name in ("x0", "y0", "x1", "y1")])

TOLERANCE = 2.0**-43  # Of the greatest coordinate: some hundreds of times what rounding can do to a point
_MOST_PASSES = 256


class Surface(NamedTuple):
    edges: Any  # HALF_EDGE
    regions: Any  # int32 for each triangle; 0 if it is too thin to count
    boxes: Any  # BOX: a binary tree from index 1, whose second half is the triangles'
    corners: Any  # CORNER
    tolerance: float  # A gap this narrow is shut, and a point this near the surface is on it.


@inline
def after(edge: int) -> int:
    return edge - 2 if ix(edge) % ix(3) == 2 else edge + 1


@inline
def before(edge: int) -> int:
    return edge + 2 if ix(edge) % ix(3) == 0 else edge - 1


@inline
def side_of(edges: Any, edge: int, x: float, y: float) -> float:
    """Positive on the side of an edge that its triangle is on."""
    a, b = edges[ix(edge)], edges[ix(after(edge))]
    return turn(a.x, a.y, b.x, b.y, x, y)


@inline
def next_in_fan(edges: Any, edge: int) -> int:
    """The next edge anticlockwise that begins at the same point, or WALL."""
    return i64(edges[ix(before(edge))].twin)


@inline
def slot_of(table: Any, x: float, y: float, tolerance: float) -> int:
    """Where to start looking for a point in a hash table, whose size is a power of two."""
    return (i64((x + y * 1.618033988749895) / tolerance) * 0x5851F42D4C957F2D >> 32) & (len(table) - 1)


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
    if other != WALL:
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
    """Afterwards, a vertex that all but touches a wall is the apex of that wall's triangle."""
    for _ in range(_MOST_PASSES):
        flips = 0
        for edge in range(len(edges)):
            if edges[edge].twin != WALL and _is_sliver(edges, edge, tolerance):
                a, b, apex = edges[edge], edges[after(edge)], edges[before(edge)]
                if min(distance(a.x, a.y, apex.x, apex.y), distance(b.x, b.y, apex.x, apex.y)) >= tolerance:
                    flips += _flip(edges, edge)
        if flips == 0:
            return


@inline
def _cut(edges: Any, edge: int) -> None:
    if edges[edge].twin != WALL:
        edges[edges[edge].twin].twin = WALL
        edges[edge].twin = WALL


@inline
def _length_of_walls(edges: Any) -> float:
    length = 0.0
    for edge in range(len(edges)):
        if edges[edge].twin == WALL:
            length += distance(edges[edge].x, edges[edge].y, edges[after(edge)].x, edges[after(edge)].y)
    return length


@inline
def _shut_gaps(edges: Any, regions: Any, tolerance: float) -> None:
    """Rounding leaves hairlines between shapes that were drawn touching. Each sliver on a wall becomes wall."""
    is_changing = True
    while is_changing:
        is_changing = False
        for edge in range(len(edges)):
            a, b = edges[edge], edges[after(edge)]
            if abs(a.x - b.x) + abs(a.y - b.y) < tolerance:
                _cut(edges, edge)
            if a.twin == WALL and regions[edge // 3] and _is_sliver(edges, edge, tolerance):
                regions[edge // 3], is_changing = 0, True
                _cut(edges, after(edge))
                _cut(edges, before(edge))


@inline
def _label_regions(edges: Any, regions: Any, stack: Any) -> None:
    for first in range(len(regions)):
        count = i64(regions[first] < 0)
        if count:
            stack[0], regions[first] = first, first + 1
        while count:
            count -= 1
            triangle = i64(stack[count])
            for edge in range(3 * triangle, 3 * triangle + 3):
                if edges[edge].twin != WALL and regions[edges[edge].twin // 3] < 0:
                    stack[count], regions[edges[edge].twin // 3] = edges[edge].twin // 3, first + 1
                    count += 1


@inline
def _find_corners(edges: Any, regions: Any, corners: Any) -> int:
    count = 0
    for wall in range(len(edges)):
        if edges[wall].twin != WALL or regions[wall // 3] == 0:
            continue
        last = wall
        while next_in_fan(edges, last) != WALL:
            last = next_in_fan(edges, last)
        a, b, c = edges[before(last)], edges[wall], edges[after(wall)]
        if turn(a.x, a.y, b.x, b.y, c.x, c.y) <= 0:
            corner, edge = corners[count], wall
            corner.x, corner.y, corner.edge = b.x, b.y, wall
            corner.before_x, corner.before_y, corner.after_x, corner.after_y = a.x, a.y, c.x, c.y
            while edge != WALL:
                edges[edge].corner = count
                edge = next_in_fan(edges, edge)
            count += 1
    return count


@inline
def _fill_boxes(edges: Any, boxes: Any) -> None:
    leaves = len(boxes) // 2
    for index in range(len(boxes) - 1, 0, -1):
        box, edge = boxes[index], 3 * (index - leaves)
        if index < leaves:
            one, other = boxes[2 * index], boxes[2 * index + 1]
            box.x0, box.y0 = min(one.x0, other.x0), min(one.y0, other.y0)
            box.x1, box.y1 = max(one.x1, other.x1), max(one.y1, other.y1)
        elif edge < len(edges):
            a, b, c = edges[edge], edges[edge + 1], edges[edge + 2]
            box.x0, box.y0 = min(a.x, min(b.x, c.x)), min(a.y, min(b.y, c.y))
            box.x1, box.y1 = max(a.x, max(b.x, c.x)), max(a.y, max(b.y, c.y))
        else:
            box.x0, box.y0, box.x1, box.y1 = np.inf, np.inf, -np.inf, -np.inf


@kernel
def join_triangles(surface: Surface, points: Any, table: Any) -> tuple[int, float]:
    """Fill a surface from each triangle's three points. Returns the number of corners, and the length of the walls.

    The points are rewritten where slivers have been flipped. `table` is a hash table of -1s, longer than they are.
    """
    edges, regions = surface.edges, surface.regions
    for index in range(len(edges)):
        edge = edges[index]
        edge.x, edge.y, edge.twin, edge.corner = points[index, 0], points[index, 1], WALL, -1
        regions[index // 3] = -1
    _pair_edges(edges, table, surface.tolerance)
    _flip_slivers(edges, surface.tolerance)
    for index in range(len(edges)):
        points[index, 0], points[index, 1] = edges[index].x, edges[index].y
    length = _length_of_walls(edges)
    _shut_gaps(edges, regions, surface.tolerance)
    _label_regions(edges, regions, table)
    _fill_boxes(edges, surface.boxes)
    return _find_corners(edges, regions, surface.corners), length
