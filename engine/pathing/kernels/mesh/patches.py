"""Finding the triangles that an edit replaces, and putting others in their place.

The new triangles go in the rows of the old, and in empty ones close by. Nodes that are as they were keep their numbers.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .locate import next_meeting
from .nodes import UNPLACED, free_old_nodes, mark_old_nodes, place_nodes
from .predicates import meets_box
from .triangles import NO_NODE, WALL, Surface, after, other_state, side_of

# An edge of the triangles that an edit's box meets: its ends, its twin with all doors open, and its kind
OLD_EDGE = np.dtype([("ends", "f8", (2, 2)), ("twin", "i4"), ("kind", "i4")])
# A RIM edge has a triangle beyond it that the edit keeps. An OUTER edge is a wall, and an INNER one is a border or a
# door edge. Either of those two is STALE if it meets the box.
RIM, OUTER, INNER, STALE = range(4)


class Patch(NamedTuple):
    """Triangles as `join_triangles` leaves them, ready to be put into a surface."""

    edges: Any  # HALF_EDGE
    is_live: Any  # bool for each triangle: false for a sliver that has become wall
    costs: Any  # float64 for each triangle
    doors: Any  # int32 for each triangle: the label of its doors
    beyond: Any  # int32 for each edge of its rim: the surface's edge on the other side


@subroutine
def holds_any_of(edges: Any, triangle: int, box: Any) -> bool:
    """Does a triangle meet a box?"""
    is_around = True
    for edge in range(3 * triangle, 3 * triangle + 3):
        a, b = edges[ix(edge)], edges[ix(after(edge))]
        if meets_box(box, a.x, a.y, b.x, b.y):
            return True
        is_around &= side_of(edges, edge, box[0], box[1]) > 0
    return is_around


@kernel
def list_in_box(surface: Surface, box: Any, out: Any) -> int:
    """Write the triangles that meet a box, in order and as many as fit, and count them."""
    count, triangle = 0, next_meeting(surface.boxes, -1, box)
    while triangle >= 0:
        if holds_any_of(surface.edges, triangle, box):
            if count < len(out):
                out[count] = triangle
            count += 1
        triangle = next_meeting(surface.boxes, triangle, box)
    return count


@kernel
def list_old_edges(surface: Surface, box: Any, triangles: Any, out: Any) -> int:
    """Write the rim, walls, borders and door edges of the triangles that meet a box, and count them."""
    edges, faces, count = surface.edges, surface.faces, 0
    for triangle in triangles:
        for edge in range(3 * i64(triangle), 3 * i64(triangle) + 3):
            a, b, old_edge = edges[edge], edges[after(edge)], out[count]
            twin = i64(a.twin) if a.twin >= WALL else other_state(i64(a.twin))
            own, other = faces[ix(triangle)], faces[max(twin, 0) // 3]
            if twin != WALL and not holds_any_of(edges, twin // 3, box):
                old_edge.kind = RIM
            elif twin != WALL and own.cost == other.cost and own.door == other.door:
                continue
            else:
                old_edge.kind = STALE if meets_box(box, a.x, a.y, b.x, b.y) else OUTER if twin == WALL else INNER
            old_edge.ends[0, 0], old_edge.ends[0, 1], old_edge.ends[1, 0], old_edge.ends[1, 1], old_edge.twin = (
                a.x,
                a.y,
                b.x,
                b.y,
                twin,
            )
            count += 1
    return count


@kernel
def mark_meeting(segments: Any, box: Any, out: Any) -> None:
    """For each of `(k, 2, 2)` segments, write whether it meets a box."""
    for index in range(len(segments)):
        (x, y), (to_x, to_y) = segments[index, 0], segments[index, 1]
        out[index] = meets_box(box, x, y, to_x, to_y)


@inline
def _fit_branch(boxes: Any, index: int) -> None:
    box, one, other = boxes[ix(index)], boxes[ix(2 * index)], boxes[ix(2 * index + 1)]
    box.x0, box.y0 = min(one.x0, other.x0), min(one.y0, other.y0)
    box.x1, box.y1 = max(one.x1, other.x1), max(one.y1, other.y1)


@subroutine
def _fit_tree(boxes: Any, triangles: Any) -> None:
    """Bring up to date the boxes above some triangles."""
    leaves = len(boxes) // 2
    if len(triangles) * 16 > leaves:
        for index in range(leaves - 1, 0, -1):
            _fit_branch(boxes, index)
        return
    for triangle in triangles:
        index = (leaves + i64(triangle)) >> 1
        while index:
            _fit_branch(boxes, index)
            index >>= 1


@inline
def _empty(surface: Surface, triangle: int) -> None:
    box, surface.pieces[ix(triangle)] = surface.boxes[len(surface.boxes) // 2 + triangle], 0
    box.x0, box.y0, box.x1, box.y1 = np.inf, np.inf, -np.inf, -np.inf


@inline
def _put_triangle(surface: Surface, patch: Patch, index: int, slots: Any) -> None:
    edges, slot = surface.edges, i64(slots[index])
    face, box = surface.faces[ix(slot)], surface.boxes[len(surface.boxes) // 2 + slot]
    face.cost, face.door, face.link_end = patch.costs[index], patch.doors[index], NO_NODE
    surface.pieces[ix(slot)] = patch.is_live[index]
    for side in range(3):
        given, edge, twin = patch.edges[3 * index + side], edges[ix(3 * slot + side)], WALL
        if given.twin >= 0:
            twin = 3 * i64(slots[given.twin // 3]) + given.twin % 3
        elif given.twin != WALL:
            twin = i64(patch.beyond[other_state(i64(given.twin))])
            edges[ix(twin)].twin = 3 * slot + side
        edge.x, edge.y, edge.twin, face.steiner[side] = given.x, given.y, twin, NO_NODE
        edge.corner = UNPLACED if patch.is_live[index] else NO_NODE
        box.x0, box.y0 = min(box.x0, given.x), min(box.y0, given.y)
        box.x1, box.y1 = max(box.x1, given.x), max(box.y1, given.y)


@kernel
def apply_patch(surface: Surface, old: Any, patch: Patch, slots: Any, table: Any) -> None:
    """Empty some rows of triangles, and put a patch into others. All doors must be open.

    A node that is as it was keeps its number, and the state's box grows to hold all the rest. There must be room for
    the new nodes, and `table` is a hash table of -1s with room for the old ones. Live triangles are left with a
    piece of 1.
    """
    for triangle in old:
        mark_old_nodes(surface, i64(triangle), table)
    for triangle in old:
        _empty(surface, i64(triangle))
    for index in range(len(slots)):
        _put_triangle(surface, patch, index, slots)
    _fit_tree(surface.boxes, old)
    _fit_tree(surface.boxes, slots)
    place_nodes(surface, slots, table)
    free_old_nodes(surface, table)


@inline
def _moved(slots: Any, edge: int) -> int:
    return edge if edge < 0 else 3 * i64(slots[ix(edge // 3)]) + edge % 3


@kernel
def spread_out(surface: Surface, old: Surface, slots: Any) -> None:
    """Copy triangles into an empty surface that has the same nodes. `slots` has the new row for each old one, or -1.

    All doors must be open.
    """
    for triangle in range(len(slots)):
        slot = i64(slots[triangle])
        if slot >= 0:
            surface.faces[slot], surface.pieces[slot] = old.faces[triangle], old.pieces[triangle]
            surface.boxes[len(surface.boxes) // 2 + slot] = old.boxes[len(old.boxes) // 2 + triangle]
            for side in range(3):
                surface.edges[3 * slot + side] = old.edges[3 * triangle + side]
                surface.edges[3 * slot + side].twin = _moved(slots, i64(old.edges[3 * triangle + side].twin))
    for index in range(len(surface.boxes) // 2 - 1, 0, -1):
        _fit_branch(surface.boxes, index)
    for node in surface.corners:
        node.edge = _moved(slots, i64(node.edge))
    for door_edge in surface.door_edges[: surface.state[0].door_edges]:
        door_edge.edge = _moved(slots, i64(door_edge.edge))
