"""Finding an edit's *viewers*, the nodes whose sights must be renewed: all that see into its box, and a few more.

A beam passes from triangle to triangle, as a cone does in a sweep. It comes from the whole box, so each of its sides is
a line from the far corner of the box through the vertex that it has last passed.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .locate import next_meeting
from .patches import holds_any_of
from .predicates import turn
from .triangles import CORNER, NO_NODE, UNUSED, Surface, after, before, face_of, is_border

# A beam: the edge by which it leaves a triangle, and two points on each of its sides
BEAM = np.dtype([("edge", "i8"), ("right", "f8", (4,)), ("left", "f8", (4,))])


@inline
def _limits_of_box(box: Any, x: float, y: float) -> Any:
    """The rightmost and the leftmost corners of a box, as seen from a point outside it."""
    x0, y0, x1, y1 = box
    right_x, left_x = (x1, x0) if y < y0 else (x0, x1) if y > y1 else (x0, x0) if x < x0 else (x1, x1)
    right_y, left_y = (y0, y1) if x < x0 else (y1, y0) if x > x1 else (y0, y0) if y < y0 else (y1, y1)
    return right_x, right_y, left_x, left_y


@inline
def _side_of_beam(box: Any, end: Any, other: Any, is_right: bool) -> Any:
    """The side of a beam at one end of an edge. If the edge's own line passes through the box, it is that line."""
    limits = _limits_of_box(box, end.x, end.y)
    x, y = (limits[0], limits[1]) if is_right else (limits[2], limits[3])
    bend = turn(x, y, end.x, end.y, other.x, other.y)
    return (x, y, end.x, end.y) if (bend > 0 if is_right else bend < 0) else (other.x, other.y, end.x, end.y)


@inline
def _could_be_tangent(place: Any, box: Any) -> bool:
    """Might a line from a corner to some point of a box be tangent there?"""
    x0, y0, x1, y1 = box
    is_behind = is_before = True
    for x, y in ((x0, y0), (x1, y0), (x0, y1), (x1, y1)):
        one = turn(place.x, place.y, x, y, place.before_x, place.before_y)
        other = turn(place.x, place.y, x, y, place.after_x, place.after_y)
        is_behind, is_before = is_behind and one < 0 < other, is_before and other < 0 < one
    return not (is_behind or is_before)


@subroutine
def _mark(surface: Surface, node: int, box: Any, out: Any, count: int) -> int:
    if node < 0 or surface.roles[ix(node)].is_marked:
        return count
    if surface.roles[ix(node)].kind == CORNER and not _could_be_tangent(surface.corners[ix(node)], box):
        return count
    out[ix(count)], surface.roles[ix(node)].is_marked = node, True
    return count + 1


@inline
def _mark_chain(surface: Surface, node: int, box: Any, out: Any, count: int) -> int:
    while node != NO_NODE:
        count, node = _mark(surface, node, box, out, count), i64(surface.roles[ix(node)].next)
    return count


@inline
def _put_beam(beam: Any, edge: int, right: Any, left: Any) -> None:
    beam.edge = edge
    for index in range(4):
        beam.right[index], beam.left[index] = right[index], left[index]


@subroutine
def _follow_beams(surface: Surface, box: Any, beams: Any, out: Any, count: int, budget: int) -> tuple[int, int]:
    """Follow the first beam, and all that split from it. Returns the count, and what is left of a budget of steps."""
    edges, depth = surface.edges, 1
    while depth and budget > 0:
        depth -= 1
        beam = beams[ix(depth)]
        edge, right = i64(beam.edge), (beam.right[0], beam.right[1], beam.right[2], beam.right[3])
        left = beam.left[0], beam.left[1], beam.left[2], beam.left[3]
        while edges[ix(edge)].twin >= 0 and budget > 0:
            entry, budget = i64(edges[ix(edge)].twin), budget - 1
            if is_border(surface, edge):
                count = _mark_chain(surface, i64(face_of(surface, edge).steiner[edge % 3]), box, out, count)
                break
            if holds_any_of(edges, entry // 3, box):  # It sends beams of its own.
                break
            count = _mark_chain(surface, i64(face_of(surface, entry).link_end), box, out, count)
            apex = edges[ix(before(entry))]
            if turn(right[0], right[1], right[2], right[3], apex.x, apex.y) < 0:
                edge = before(entry)
            elif turn(left[0], left[1], left[2], left[3], apex.x, apex.y) > 0:
                edge = after(entry)
            elif depth == len(beams):
                return count, 0
            else:
                count, edge = _mark(surface, i64(apex.corner), box, out, count), after(entry)
                _put_beam(beams[ix(depth)], before(entry), _side_of_beam(box, apex, edges[ix(entry)], True), left)
                left, depth = _side_of_beam(box, apex, edges[ix(edge)], False), depth + 1
    return count, budget


@kernel
def list_viewers(surface: Surface, patched: Any, beams: Any, out: Any) -> int:
    """Write the nodes that may see into the state's box, and those of some triangles, and count them.

    Doors must be open. If following the beams would take as long as renewing all sights, it lists every node.
    """
    state, edges, count = surface.state[0], surface.edges, 0
    spare, budget = 64 * surface.tolerance, 16 * state.nodes + 1024
    box = state.x0 - spare, state.y0 - spare, state.x1 + spare, state.y1 + spare
    triangle = next_meeting(surface.boxes, -1, box)
    while triangle >= 0:
        if surface.pieces[ix(triangle)] and holds_any_of(edges, triangle, box):
            count = _mark_chain(surface, i64(surface.faces[ix(triangle)].link_end), box, out, count)
            for edge in range(3 * triangle, 3 * triangle + 3):
                a, b = edges[edge], edges[after(edge)]
                count = _mark(surface, i64(a.corner), box, out, count)
                count = _mark_chain(surface, i64(face_of(surface, edge).steiner[edge % 3]), box, out, count)
                if a.twin >= 0 and not holds_any_of(edges, a.twin // 3, box):
                    _put_beam(beams[0], edge, _side_of_beam(box, a, b, True), _side_of_beam(box, b, a, False))
                    count, budget = _follow_beams(surface, box, beams, out, count, budget)
        triangle = next_meeting(surface.boxes, triangle, box)
    for node in range(len(surface.roles) * (budget <= 0)):
        if surface.roles[node].kind != UNUSED:
            count = _mark(surface, node, box, out, count)
    for link in surface.links[: state.links]:
        for node in link.node:
            if node != NO_NODE and surface.roles[ix(node)].is_new:
                count = _mark(surface, i64(node), box, out, count)
    for triangle in patched:  # Their lists would be the same, but perhaps not in the order that a new mesh's have.
        for edge in range(3 * i64(triangle), 3 * i64(triangle) + 3):
            count = _mark(surface, i64(edges[edge].corner), box, out, count)
            count = _mark_chain(surface, i64(face_of(surface, edge).steiner[edge % 3]), box, out, count)
    for node in out[:count]:
        surface.roles[ix(node)].is_marked = False
    return count
