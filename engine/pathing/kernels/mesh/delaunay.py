"""Constrained Delaunay triangulation of the ground between some walls.

Points are inserted into one big triangle, from coarse to fine along a space-filling curve, so that each is found by a
short walk. Each wall is then made an edge by flipping those that cross it (Sloan, 1993). Whether triangles tile the
ground rests on `turn` alone; the test for circles rounds, and only improves their shapes.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .predicates import turn
from .triangles import after, before

NO_EDGE = FAILED = -1  # FAILED is returned in place of a count, if the walls cannot be triangulated.

# Half-edges are numbered as in `triangles`. `is_wall` says that a wall runs this way along it, with ground on its left.
EDGE = np.dtype(
    [("tail", "i4"), ("twin", "i4"), ("is_wall", "u1"), ("is_listed", "u1"), ("is_ground", "u1")], align=True
)


class Triangulation(NamedTuple):
    """The working memory for triangulating n points."""

    points: Any  # float64 (n + 3, 2): distinct points in curve order, and then the corners of a triangle round them
    edges: Any  # EDGE, zeroed, three for each of 2n + 1 triangles
    leaving: Any  # int32 for each point: an edge that begins at it, or NO_EDGE until it is inserted
    waiting: Any  # int32 for each edge: the work list of whichever stage is under way


@inline
def _turn_of(work: Triangulation, a: int, b: int, c: int) -> float:
    at = work.points
    return turn(at[ix(a), 0], at[ix(a), 1], at[ix(b), 0], at[ix(b), 1], at[ix(c), 0], at[ix(c), 1])


@inline
def _quad_of(work: Triangulation, edge: int) -> tuple[int, int, int, int]:
    """An edge's tail and head, and the points opposite it on its left and on its right."""
    edges, twin = work.edges, i64(work.edges[ix(edge)].twin)
    tail, head = i64(edges[ix(edge)].tail), i64(edges[ix(twin)].tail)
    return tail, head, i64(edges[ix(before(edge))].tail), i64(edges[ix(before(twin))].tail)


@inline
def _is_fixed(edges: Any, edge: int) -> bool:
    twin = edges[ix(edge)].twin
    return twin == NO_EDGE or edges[ix(edge)].is_wall | edges[ix(twin)].is_wall != 0


@inline
def _put_edge(work: Triangulation, edge: int, tail: int, twin: int, is_wall: int) -> None:
    record = work.edges[ix(edge)]
    record.tail, record.twin, record.is_wall, work.leaving[ix(tail)] = tail, twin, is_wall, edge
    if twin != NO_EDGE:
        work.edges[ix(twin)].twin = edge


@subroutine
def _flip(work: Triangulation, edge: int) -> None:
    """Draw the other diagonal of two triangles. `edge`, its old twin and the two after those are then their outline."""
    twin, (tail, head, left, right) = i64(work.edges[ix(edge)].twin), _quad_of(work, edge)
    one, other = work.edges[ix(before(edge))], work.edges[ix(before(twin))]
    _put_edge(work, edge, right, other.twin, other.is_wall)
    _put_edge(work, twin, left, one.twin, one.is_wall)
    _put_edge(work, before(edge), left, before(twin), 0)
    other.is_wall, work.leaving[ix(tail)], work.leaving[ix(head)] = 0, after(twin), after(edge)


@inline
def _is_illegal(work: Triangulation, edge: int) -> bool:
    """Is the point across an edge surely inside the circle through its triangle?"""
    (a, b, c, d), at = _quad_of(work, edge), work.points
    ax, ay, bx = at[ix(a), 0] - at[ix(d), 0], at[ix(a), 1] - at[ix(d), 1], at[ix(b), 0] - at[ix(d), 0]
    by, cx, cy = at[ix(b), 1] - at[ix(d), 1], at[ix(c), 0] - at[ix(d), 0], at[ix(c), 1] - at[ix(d), 1]
    a2, b2, c2 = ax * ax + ay * ay, bx * bx + by * by, cx * cx + cy * cy
    depth = a2 * (bx * cy - cx * by) + b2 * (cx * ay - ax * cy) + c2 * (ax * by - bx * ay)
    size = a2 * (abs(bx * cy) + abs(cx * by)) + b2 * (abs(cx * ay) + abs(ax * cy)) + c2 * (abs(ax * by) + abs(bx * ay))
    return depth > 1e-14 * size + 1e-290


@inline
def _list_edge(work: Triangulation, edge: int, count: int) -> int:
    if work.edges[ix(edge)].is_listed:
        return count
    work.waiting[ix(count)], work.edges[ix(edge)].is_listed = edge, True
    return count + 1


@inline
def _flip_and_list(work: Triangulation, edge: int, count: int) -> int:
    twin = i64(work.edges[ix(edge)].twin)
    _flip(work, edge)
    for side in (edge, after(edge), twin, after(twin)):
        count = _list_edge(work, side, count)
    return count


@subroutine
def _legalise(work: Triangulation, count: int) -> None:
    """Flip the listed edges that are illegal, and any that this makes so."""
    while count:
        count -= 1
        edge = i64(work.waiting[ix(count)])
        work.edges[ix(edge)].is_listed = False
        if not _is_fixed(work.edges, edge) and _is_illegal(work, edge):
            count = _flip_and_list(work, edge, count)


@inline
def _walk_to(work: Triangulation, point: int, edge: int) -> int:
    """The first edge of a triangle that holds a point. The order of trials varies, so the walk cannot go in circles."""
    edges, first, tried, draw = work.edges, edge - edge % 3, 0, point
    while tried < 3:
        edge = first + ((draw >> 16 & 0x7FFF) + tried) % 3
        tried += 1
        if _turn_of(work, edges[ix(edge)].tail, edges[ix(after(edge))].tail, point) < 0:
            edge = i64(edges[ix(edge)].twin)
            first, tried, draw = edge - edge % 3, 0, (draw * 1103515245 + 12345) & 0x7FFFFFFF
    return first


@inline
def _insert(work: Triangulation, point: int, first: int, new: int) -> None:
    """Split a triangle in three at a point. The other two take the six edges from `new` on."""
    edges, count, on_edge = work.edges, 0, NO_EDGE
    outer, tails = (first, new, new + 3), (edges[first].tail, edges[first + 1].tail, edges[first + 2].tail)
    twins = edges[first].twin, edges[first + 1].twin, edges[first + 2].twin
    for side in range(3):
        onward = (side + 1) % 3
        _put_edge(work, outer[side], tails[side], twins[side], 0)
        _put_edge(work, outer[side] + 1, tails[onward], outer[onward] + 2, 0)
        edges[outer[side] + 2].tail, work.leaving[point] = point, outer[side] + 2
        count = _list_edge(work, outer[side], count)
        if _turn_of(work, tails[side], tails[onward], point) == 0:
            on_edge = outer[side]
    _legalise(work, count if on_edge == NO_EDGE else _flip_and_list(work, on_edge, count))


@inline
def _insert_all(work: Triangulation) -> None:
    count, used, last, stride = len(work.points) - 3, 3, 0, 1
    for corner in range(3):
        _put_edge(work, corner, count + corner, NO_EDGE, 0)
    while stride * 4 < count:
        stride *= 4
    while stride:
        for point in range(0, count, stride):
            if work.leaving[point] == NO_EDGE:
                _insert(work, point, _walk_to(work, point, last), used)
                used, last = used + 6, i64(work.leaving[point])
        stride //= 4


@inline
def _edge_between(work: Triangulation, one: int, other: int) -> int:
    """The edge from the lower-numbered point. That is never a corner of the big triangle, so edges go all round it."""
    edges, edge = work.edges, i64(work.leaving[ix(min(one, other))])
    while edges[ix(after(edge))].tail != max(one, other):
        edge = i64(edges[ix(before(edge))].twin)
    return edge


@inline
def _first_edge_toward(work: Triangulation, tail: int, head: int) -> tuple[int, bool]:
    """Find how the line from `tail` to `head` leaves `tail`.

    Returns the edge that it runs along and True, or else the first edge that it crosses and False.
    """
    edges, edge = work.edges, i64(work.leaving[ix(tail)])
    while True:
        right = _turn_of(work, tail, head, edges[ix(after(edge))].tail)
        if right <= 0 < _turn_of(work, tail, head, edges[ix(before(edge))].tail):
            return (edge, True) if right == 0 else (after(edge), False)
        edge = i64(edges[ix(before(edge))].twin)


@inline
def _list_crossed(work: Triangulation, tail: int, head: int, edge: int) -> int:
    """List the ends of the edges that a wall crosses before it meets a point. Returns how many ends, or FAILED."""
    count = 0
    while not _is_fixed(work.edges, edge):
        right, left, _, beyond = _quad_of(work, edge)
        work.waiting[ix(count)], work.waiting[ix(count + 1)] = right, left
        count, side, twin = count + 2, _turn_of(work, tail, head, beyond), i64(work.edges[ix(edge)].twin)
        if side == 0:
            return count
        edge = after(twin) if side > 0 else before(twin)
    return FAILED


@inline
def _flip_crossed(work: Triangulation, tail: int, head: int, count: int) -> bool:
    """Go round the list, flipping each edge whose triangles make a convex shape, until none crosses the wall."""
    ends = work.waiting
    for _ in range(count * count):
        kept = 0
        for at in range(0, count, 2):
            edge = _edge_between(work, ends[ix(at)], ends[ix(at + 1)])
            one, other, left, right = _quad_of(work, edge)
            if _turn_of(work, left, one, right) > 0 and _turn_of(work, right, other, left) > 0:
                _flip(work, edge)
                one, other = left, right
            sides = _turn_of(work, tail, head, one), _turn_of(work, tail, head, other)
            if min(sides) < 0 < max(sides):
                ends[ix(kept)], ends[ix(kept + 1)] = one, other
                kept += 2
        if kept == 0:
            return True
        count = kept
    return False


@inline
def _add_wall(work: Triangulation, tail: int, head: int) -> bool:
    """Make the line between two points a wall of the triangulation.

    Returns False if it crosses another wall. A wall that passes through a point becomes two edges.
    """
    while tail != head:
        edge, is_along = _first_edge_toward(work, tail, head)
        if is_along:
            work.edges[ix(edge)].is_wall, tail = True, i64(work.edges[ix(after(edge))].tail)
            continue
        count = _list_crossed(work, tail, head, edge)
        if count == FAILED or not _flip_crossed(work, tail, head, count):
            return False
    return True


@inline
def _write_ground(work: Triangulation, out: Any) -> int:
    """Write the triangles that can be reached from the left of a wall. Returns how many, or FAILED if ground leaks."""
    edges, found, count, written = work.edges, work.waiting, 0, 0
    for edge in range(len(edges)):
        first = edge - edge % 3
        if edges[edge].is_wall and not edges[first].is_ground:
            found[count], edges[first].is_ground, count = first, True, count + 1
    while written < count:
        for side in range(3):
            record = edges[ix(found[written] + side)]
            out[written, side, 0], out[written, side, 1] = work.points[record.tail, 0], work.points[record.tail, 1]
            if not record.is_wall:
                if _is_fixed(edges, found[written] + side):
                    return FAILED
                first = record.twin - record.twin % 3
                if not edges[ix(first)].is_ground:
                    found[count], edges[ix(first)].is_ground, count = first, True, count + 1
        written += 1
    return written


@kernel
def triangulate(work: Triangulation, walls: Any, out: Any) -> int:
    """Write the triangles on the left of `(m, 2)` walls between numbered points, and return how many there are.

    Returns FAILED if walls cross each other, or do not enclose the ground.
    """
    _insert_all(work)
    for wall in range(len(walls)):
        if not _add_wall(work, walls[wall, 0], walls[wall, 1]):
            return FAILED
    count = 0
    for edge in range(len(work.edges)):
        if edge < work.edges[edge].twin:
            count = _list_edge(work, edge, count)
    _legalise(work, count)
    return _write_ground(work, out)
