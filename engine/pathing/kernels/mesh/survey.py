"""Finding the nodes that a point can see over ground of one cost.

A *survey* is a sweep (see `sweep.py`) that stops at borders as well as at walls, and notes the doors that it passes.

A line's *door* is 0 if it passes none, or the label of the one that it passes through. If it passes several, or runs
along a door edge, it is UNSURE, and only a walk along it can tell whether it is open.
"""

from typing import Any

from ..runtime.compiler import i64, inline, ix, subroutine
from .predicates import turn
from .sweep import Sweeper, open_cone, put_cone
from .triangles import NO_NODE, Surface, after, before, face_of, side_of

UNSURE = -1


@inline
def _note(sweeper: Sweeper, count: int, node: int, cost: float, door: int) -> int:
    if node < 0:
        return count
    found = sweeper.found[ix(count)]
    found.cost, found.node, found.door = cost, node, door
    return count + 1


@inline
def _note_chain(surface: Surface, sweeper: Sweeper, count: int, node: int, cost: float, door: int) -> int:
    while node != NO_NODE:
        count, node = _note(sweeper, count, node, cost, door), i64(surface.roles[ix(node)].next)
    return count


@inline
def _note_within(surface: Surface, sweeper: Sweeper, count: int, node: int, cone: Any, cost: float, door: int) -> int:
    """List those of a chain of nodes that are strictly inside a cone, given as its apex and a point on each side."""
    x, y, right_x, right_y, left_x, left_y = cone
    while node != NO_NODE:
        place = surface.corners[ix(node)]
        if turn(x, y, right_x, right_y, place.x, place.y) > 0 and turn(x, y, place.x, place.y, left_x, left_y) > 0:
            count = _note(sweeper, count, node, cost, door)
        node = i64(surface.roles[ix(node)].next)
    return count


@inline
def _follow_cones(
    surface: Surface, sweeper: Sweeper, x: float, y: float, cost: float, count: int, cones: int
) -> tuple[int, int]:
    """Follow the first waiting cone, and all that split from it. Returns the two counts of `survey`."""
    edges, waiting, depth, is_plain = surface.edges, sweeper.waiting, 1, surface.state[0].is_plain
    while depth:
        depth -= 1
        cone, door = waiting[ix(depth)], i64(sweeper.doors[ix(depth)])
        right_x, right_y, left_x, left_y, edge = cone.right_x, cone.right_y, cone.left_x, cone.left_y, i64(cone.edge)
        count = _note(sweeper, count, i64(cone.corner), cost, door)
        while edges[ix(edge)].twin >= 0:
            entry = i64(edges[ix(edge)].twin)
            if not is_plain:
                face, view = face_of(surface, entry), (x, y, right_x, right_y, left_x, left_y)
                if face.cost != cost:
                    count = _note_within(surface, sweeper, count, i64(face.steiner[entry % 3]), view, cost, door)
                    put_cone(sweeper.seen[ix(cones)], right_x, right_y, left_x, left_y, edge, NO_NODE)
                    cones += 1
                    break
                if face.door:
                    door = i64(face.door) if door in (0, i64(face.door)) else UNSURE
                count = _note_within(surface, sweeper, count, i64(face.link_end), view, cost, door)
            edge = before(entry)
            apex = edges[ix(edge)]
            if turn(x, y, right_x, right_y, apex.x, apex.y) > 0:
                if turn(x, y, apex.x, apex.y, left_x, left_y) > 0:
                    put_cone(waiting[ix(depth)], apex.x, apex.y, left_x, left_y, edge, apex.corner)
                    sweeper.doors[ix(depth)] = door
                    left_x, left_y, depth = apex.x, apex.y, depth + 1
                edge = after(entry)
    return count, cones


@inline
def _is_along(edges: Any, edge: int, x: float, y: float, own_edge: int) -> bool:
    return edge == own_edge or edges[ix(edge)].twin == own_edge >= 0 or side_of(edges, edge, x, y) <= 0


@inline
def _note_along(surface: Surface, sweeper: Sweeper, count: int, edge: int) -> int:
    """List the nodes on an edge that the viewpoint is on, unless the triangle on its other side will list them."""
    a, b, face = surface.edges[ix(edge)], surface.edges[ix(after(edge))], face_of(surface, edge)
    other = face_of(surface, a.twin if a.twin >= 0 else edge)
    is_second = a.twin >= 0 and (a.x > b.x or (a.x == b.x and a.y > b.y))
    if other.cost < face.cost or (other.cost == face.cost and is_second):
        return count
    door = UNSURE if face.door | other.door else 0
    count = _note(sweeper, _note(sweeper, count, i64(a.corner), face.cost, door), i64(b.corner), face.cost, door)
    return _note_chain(surface, sweeper, count, i64(face.steiner[edge % 3]), face.cost, door)


@subroutine
def survey(
    surface: Surface, sweeper: Sweeper, containing: Any, x: float, y: float, limits: Any, own_edge: int
) -> tuple[int, int]:
    """List in `sweeper.found` the nodes that a point sees, and in `sweeper.seen` the cones that end at borders.

    Returns their numbers. The point counts as on `own_edge`, if that is not -1. The nodes may include its own, and some
    that are outside the limits.
    """
    edges, first, count, cones = surface.edges, sweeper.waiting[0], 0, 0
    for triangle in containing:
        face = surface.faces[ix(triangle)]
        count = _note_chain(surface, sweeper, count, i64(face.link_end), face.cost, i64(face.door))
        for edge in range(3 * i64(triangle), 3 * i64(triangle) + 3):
            if _is_along(edges, edge, x, y, own_edge):
                count = _note_along(surface, sweeper, count, edge)
            elif open_cone(edges, edge, x, y, limits, first):
                sweeper.doors[0] = face.door
                if _is_along(edges, before(edge), x, y, own_edge):
                    first.corner = NO_NODE
                count, cones = _follow_cones(surface, sweeper, x, y, face.cost, count, cones)
    return count, cones
