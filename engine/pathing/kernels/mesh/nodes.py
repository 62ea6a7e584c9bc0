"""Placing the graph's nodes on new triangles.

The nodes of the triangles that they replace are first marked as old. An old node is reused if a new one would be just
like it, and the rest are then freed.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .predicates import distance
from .triangles import (
    CORNER,
    LINK_END,
    NO_NODE,
    SIDE_OFFSET,
    STEINER,
    UNUSED,
    VERTEX,
    WALL,
    Surface,
    after,
    before,
    cheap_side,
    face_of,
    fan_bend,
    is_border,
    next_in_fan,
    point_by_edge,
    slot_of,
)

UNPLACED = -2  # In place of the node of an edge whose fan has yet to be looked at
_FEWEST_PARTS, MOST_PARTS = 4, 64  # Of a border between Steiner points, unless they would be nearer than the grain
CLEARANCE = 0.49  # The least gap between a border's Steiner points and its ends, as a share of their spacing


@inline
def _along_main_axis(a: Any, b: Any) -> tuple[float, float]:
    return (a.x, b.x) if abs(b.x - a.x) >= abs(b.y - a.y) else (a.y, b.y)


@subroutine
def steiner_shares(state: Any, a: Any, b: Any) -> tuple[float, float, int]:
    """Space Steiner points along the border from `a` to `b`.

    Returns the share of the border before the first point, the share between two points, and their number. The points
    are where the border crosses the lines of a lattice, so those on the two sides of a thin strip are opposite each
    other.
    """
    begin, end = _along_main_axis(a, b)
    if end < begin:
        begin, end = -begin, -end
    space, finest = state.spacing, max(state.grain, 1e-12 * max(abs(begin), abs(end)), 1e-300)
    while end - begin > (MOST_PARTS - 2) * space:
        space *= 2
    while end - begin < _FEWEST_PARTS * space and space > finest:
        space /= 2
    space = max(space, finest)
    if end - begin < 1.5 * space:
        return 0.5, 1.0, 0
    first, last = np.ceil(begin / space + CLEARANCE), np.floor(end / space - CLEARANCE)
    return (first * space - begin) / (end - begin), space / (end - begin), i64(last - first) + 1


@inline
def _note_change(surface: Surface, node: int) -> None:
    state, place = surface.state[0], surface.corners[ix(node)]
    state.x0, state.y0 = min(state.x0, place.x), min(state.y0, place.y)
    state.x1, state.y1 = max(state.x1, place.x), max(state.y1, place.y)


@inline
def _take_node(surface: Surface, kind: int, cost: float) -> int:
    state = surface.state[0]
    node, role = i64(state.unused), surface.roles[ix(state.unused)]
    state.unused, state.nodes, state.on_borders = role.next, state.nodes + 1, state.on_borders + (cost > 0)
    role.kind, role.next, role.cost = kind, NO_NODE, cost
    role.is_new, role.is_pinched, role.is_marked = True, False, False
    return node


@inline
def _free_node(surface: Surface, node: int) -> None:
    state, role, place = surface.state[0], surface.roles[ix(node)], surface.corners[ix(node)]
    state.nodes, state.on_borders = state.nodes - 1, state.on_borders - (role.cost > 0)
    role.kind, role.next, role.is_marked, state.unused = UNUSED, state.unused, False, node
    place.edge, place.middle, place.stop = WALL, place.first, place.first


@inline
def _mark_old(surface: Surface, node: int, table: Any) -> None:
    if not surface.roles[ix(node)].is_marked:
        slot = slot_of(table, surface.corners[ix(node)].x, surface.corners[ix(node)].y, surface.tolerance)
        while table[slot] >= 0:
            slot = (slot + 1) & (len(table) - 1)
        table[slot], surface.roles[ix(node)].is_marked = node, True


@inline
def _detach_link_end(surface: Surface, node: int) -> None:
    """Take the end of a link off the ground."""
    place = surface.corners[ix(node)]
    if place.edge != WALL:
        face, onward = face_of(surface, place.edge), surface.roles[ix(node)].next
        if face.link_end == node:
            face.link_end = onward
        link_end = i64(face.link_end)
        while link_end != NO_NODE:
            role = surface.roles[ix(link_end)]
            role.next = onward if role.next == node else role.next
            link_end = i64(role.next)
        _note_change(surface, node)
        place.edge, surface.roles[ix(node)].is_new = WALL, True


@subroutine
def mark_old_nodes(surface: Surface, triangle: int, table: Any) -> None:
    """Mark a triangle's nodes as old and put them into a hash table, and take the ends of links off the triangle."""
    face = surface.faces[ix(triangle)]
    for side in range(3):
        if surface.edges[ix(3 * triangle + side)].corner >= 0:
            _mark_old(surface, i64(surface.edges[ix(3 * triangle + side)].corner), table)
        node, twin = i64(face.steiner[side]), surface.edges[ix(3 * triangle + side)].twin
        while node != NO_NODE:
            _mark_old(surface, node, table)
            node = i64(surface.roles[ix(node)].next)
        if twin >= 0:
            face_of(surface, twin).steiner[twin % 3] = NO_NODE
    while face.link_end != NO_NODE:
        _detach_link_end(surface, i64(face.link_end))


@subroutine
def free_old_nodes(surface: Surface, table: Any) -> None:
    for node in table:
        if node >= 0 and surface.roles[ix(node)].is_marked:
            _note_change(surface, i64(node))
            _free_node(surface, i64(node))


@subroutine
def _node_at(surface: Surface, table: Any, points: Any, kind: int, cost: float, is_pinched: bool) -> int:
    """Reuse an old node that is just like this, or else make one. `points` are its own, `before` and `after`."""
    slot = slot_of(table, points[0], points[1], surface.tolerance)
    while table[slot] >= 0:
        place, role = surface.corners[ix(table[slot])], surface.roles[ix(table[slot])]
        is_alike = role.is_marked != 0 and role.kind == kind and role.cost == cost and role.is_pinched == is_pinched
        is_alike &= place.x == points[0] and place.before_x == points[2] and place.after_x == points[4]
        if is_alike and place.y == points[1] and place.before_y == points[3] and place.after_y == points[5]:
            role.is_marked = False
            return i64(table[slot])
        slot = (slot + 1) & (len(table) - 1)
    node = _take_node(surface, kind, cost)
    place, surface.roles[ix(node)].is_pinched = surface.corners[ix(node)], is_pinched
    place.x, place.y, place.before_x, place.before_y, place.after_x, place.after_y = points
    _note_change(surface, node)
    return node


@inline
def _first_of_fan(edges: Any, edge: int) -> int:
    """The wall that leaves a fan's point; or, with none, the edge to the least point, whatever rows they are in."""
    first = least = edge
    while edges[ix(first)].twin >= 0:
        first = after(i64(edges[ix(first)].twin))
        head, best = edges[ix(after(first))], edges[ix(after(least))]
        least = first if head.x < best.x or (head.x == best.x and head.y < best.y) else least
        if first == edge:
            return least
    return first


@inline
def _place_vertex(surface: Surface, edge: int, table: Any) -> None:
    edges = surface.edges
    first = last = _first_of_fan(edges, edge)
    is_on_wall, is_on_border, door_edges = edges[ix(first)].twin == WALL, False, 0
    while True:
        onward = next_in_fan(edges, last)
        if onward != WALL:
            is_on_border |= is_border(surface, onward)
            door_edges += face_of(surface, onward).door != face_of(surface, last).door
        if onward in (WALL, first):
            break
        last = onward
    (a, b, c), node = (edges[ix(before(last))], edges[ix(first)], edges[ix(after(first))]), NO_NODE
    if is_on_border or not is_on_wall:
        node = _node_at(
            surface, table, (b.x, b.y, b.x, b.y, b.x, b.y), VERTEX, 1.0 * is_on_border, door_edges + is_on_wall > 2
        )
    elif fan_bend(edges, first, last) <= 0:
        node = _node_at(surface, table, (b.x, b.y, a.x, a.y, c.x, c.y), CORNER, 0.0, door_edges > 1)
    if node != NO_NODE:
        surface.corners[ix(node)].edge = first
    edge, edges[ix(last)].corner = first, node
    while edge != last:
        edges[ix(edge)].corner = node
        edge = next_in_fan(edges, edge)


@inline
def _place_steiners(surface: Surface, edge: int, table: Any) -> None:
    """Place the Steiner points of a border, given its edge on the cheaper side."""
    a, b, face, chain = surface.edges[ix(edge)], surface.edges[ix(after(edge))], face_of(surface, edge), NO_NODE
    first, space, count = steiner_shares(surface.state[0], a, b)
    for index in range(count - 1, -1, -1):
        x, y = point_by_edge(surface, edge, first + index * space)
        node = _node_at(surface, table, (x, y, x, y, x, y), STEINER, face.cost, False)
        surface.corners[ix(node)].edge, surface.roles[ix(node)].next, chain = edge, chain, node
    face.steiner[edge % 3] = face_of(surface, a.twin).steiner[a.twin % 3] = chain


@subroutine
def place_nodes(surface: Surface, triangles: Any, table: Any) -> None:
    for triangle in triangles:
        for edge in range(3 * i64(triangle), 3 * i64(triangle) + 3):
            if surface.edges[edge].corner == UNPLACED:
                _place_vertex(surface, edge, table)
    for triangle in triangles:
        for edge in range(3 * i64(triangle), 3 * i64(triangle) + 3):
            if is_border(surface, edge) and face_of(surface, edge).steiner[edge % 3] == NO_NODE:
                _place_steiners(surface, cheap_side(surface, edge), table)


@kernel
def count_steiners(state: Any, edges: Any, costs: Any) -> int:
    """The most Steiner points that some joined triangles can have, if the edges of their rim are borders too."""
    count = 0
    for edge in range(len(edges)):
        a, b = edges[edge], edges[after(edge)]
        if a.twin < WALL or (a.twin >= 0 and costs[edge // 3] < costs[a.twin // 3]):
            count += steiner_shares(state[0], a, b)[2]
    return count


@kernel
def place_link_end(surface: Surface, row: int, end: int, triangle: int, x: float, y: float) -> None:
    """Put an end of a link at a point of a triangle, or with -1 take it off the ground. It gets a node if it has none.

    The node is slightly inside the triangle, so that every view of it passes through the triangle.
    """
    link, edges = surface.links[row], surface.edges
    if link.node[end] == NO_NODE:
        link.node[end] = _take_node(surface, LINK_END, 0.0)
        surface.roles[link.node[end]].link, surface.corners[link.node[end]].edge = 2 * row + end, WALL
    node = i64(link.node[end])
    _detach_link_end(surface, node)
    link.x[end], link.y[end], place = x, y, surface.corners[node]
    if triangle >= 0:
        a, b, c = edges[3 * triangle], edges[3 * triangle + 1], edges[3 * triangle + 2]
        dx, dy = (a.x + b.x + c.x) / 3 - x, (a.y + b.y + c.y) / 3 - y
        share = min(4 * SIDE_OFFSET * surface.tolerance / max(distance(0.0, 0.0, dx, dy), 1e-300), 1.0)
        x, y, place.edge, face = x + share * dx, y + share * dy, 3 * triangle, surface.faces[triangle]
        previous, onward = NO_NODE, i64(face.link_end)  # In order of their links, as in a mesh that is made afresh
        while onward != NO_NODE and surface.roles[onward].link < 2 * row + end:
            previous, onward = onward, i64(surface.roles[onward].next)
        surface.roles[node].next = onward
        if previous == NO_NODE:
            face.link_end = node
        else:
            surface.roles[previous].next = node
    place.x, place.y, place.before_x, place.before_y, place.after_x, place.after_y = x, y, x, y, x, y
    if triangle >= 0:
        _note_change(surface, node)


@kernel
def drop_link(surface: Surface, row: int) -> None:
    """Free the nodes of a link, and leave its row blank."""
    for end in range(2):
        _detach_link_end(surface, i64(surface.links[row].node[end]))
        _free_node(surface, i64(surface.links[row].node[end]))
        surface.links[row].node[end] = NO_NODE
