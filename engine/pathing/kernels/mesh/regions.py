"""A mesh's connected regions. Walls and door edges cut it into *pieces*, which open doors and links join together."""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from ..search.disjoint_sets import find_root, unite
from .triangles import NO_NODE, WALL, Surface, other_state, region_of

FREE = -1  # In place of the label of a piece that has no triangles any more
_QUEUED, _TAKEN = -2, -1  # While a patch is given its pieces: in place of a triangle's piece, and of a piece's region


@inline
def _flood_piece(surface: Surface, first: int, piece: int, stack: Any) -> None:
    """Assign a piece to a triangle, and to all without one that it leads to without crossing a door edge."""
    pieces, faces, count = surface.pieces, surface.faces, 1
    stack[0], pieces[ix(first)], door = first, piece, faces[ix(first)].door
    while count:
        count -= 1
        triangle = i64(stack[count])
        for edge in range(3 * triangle, 3 * triangle + 3):
            other = surface.edges[ix(edge)].twin // 3
            if other >= 0 and pieces[ix(other)] < 0 and faces[ix(other)].door == door:
                stack[count], pieces[ix(other)] = other, piece
                count += 1


@inline
def _new_piece(surface: Surface, door: int) -> int:
    """Take the first free piece number and return it, or 0 if there is no room."""
    state, piece = surface.state[0], 1
    while piece <= state.pieces and surface.piece_doors[piece] != FREE:
        piece += 1
    if piece == len(surface.piece_doors):
        return 0
    state.pieces, surface.piece_doors[piece], surface.regions[piece] = max(state.pieces, piece), door, piece
    return piece


@inline
def _join_piece(surface: Surface, first: int, queue: Any) -> bool:
    """Give a part of a patch the piece that it meets, or a new one. False if it joins two, or may have parted one."""
    pieces, faces, door = surface.pieces, surface.faces, surface.faces[ix(first)].door
    queue[0], pieces[ix(first)], done, count, piece = first, _QUEUED, 0, 1, 0
    while done < count:
        for edge in range(3 * i64(queue[done]), 3 * i64(queue[done]) + 3):
            other = i64(surface.edges[ix(edge)].twin) // 3
            if other >= 0 and faces[ix(other)].door == door:
                if pieces[ix(other)] == -1:
                    queue[count], pieces[ix(other)] = other, _QUEUED
                    count += 1
                elif pieces[ix(other)] > 0:
                    if piece and piece != pieces[ix(other)]:
                        return False
                    piece = i64(pieces[ix(other)])
        done += 1
    piece = piece if piece else _new_piece(surface, i64(door))
    if piece == 0 or surface.regions[piece] == _TAKEN:
        return False
    surface.regions[piece] = _TAKEN
    for triangle in queue[:count]:
        pieces[ix(triangle)] = piece
    return True


@inline
def _add_door_edge(surface: Surface, edge: int) -> None:
    """List an edge if a lesser piece lies beyond it, and there is room. The state counts it even if there is none."""
    state, twin = surface.state[0], i64(surface.edges[ix(edge)].twin)
    if twin >= 0 and surface.pieces[ix(twin // 3)] < surface.pieces[ix(edge // 3)]:
        if state.door_edges < len(surface.door_edges):
            door_edge = surface.door_edges[state.door_edges]
            door_edge.edge, door_edge.is_open = edge, True
            door_edge.piece, door_edge.other = surface.pieces[ix(edge // 3)], surface.pieces[ix(twin // 3)]
        state.door_edges += 1


@kernel
def mend_pieces(surface: Surface, gone: Any, slots: Any, beyond: Any, queue: Any) -> bool:
    """Give a new patch its pieces and door edges, looking at the patch alone.

    Returns False if a piece may have been split or joined to another, or if there is no room.

    `gone` has the pieces of the triangles that it replaces. All doors must be open. The regions are spoiled.
    """
    pieces, state, kept = surface.pieces, surface.state[0], 0
    for slot in slots:
        pieces[ix(slot)] = -(pieces[ix(slot)] != 0)
    for door_edge in surface.door_edges[: state.door_edges]:
        twin = i64(surface.edges[ix(door_edge.edge)].twin)
        if twin >= 0 and pieces[ix(door_edge.edge // 3)] > 0 and pieces[ix(twin // 3)] > 0:
            surface.door_edges[kept] = door_edge
            kept += 1
    state.door_edges = kept
    for slot in slots:
        if pieces[ix(slot)] < 0 and not _join_piece(surface, i64(slot), queue):
            return False
    for piece in gone:
        if piece and surface.regions[ix(piece)] != _TAKEN:
            surface.piece_doors[ix(piece)] = FREE
    for slot in slots:
        for edge in range(3 * i64(slot), 3 * i64(slot) + 3):
            _add_door_edge(surface, edge)
    for edge in beyond:
        _add_door_edge(surface, i64(edge))
    return state.door_edges <= len(surface.door_edges)


@kernel
def label_pieces(surface: Surface, stack: Any) -> None:
    """Number all the pieces, and list the door edges, as many as fit. The state counts both. All doors must be open."""
    pieces, state, has_doors = surface.pieces, surface.state[0], False
    state.pieces = state.door_edges = 0
    for triangle in range(len(pieces)):
        pieces[triangle] = -(pieces[triangle] != 0)
    for triangle in range(len(pieces)):
        if pieces[triangle] < 0:
            state.pieces += 1
            surface.piece_doors[state.pieces] = surface.faces[triangle].door
            has_doors |= surface.faces[triangle].door != 0
            _flood_piece(surface, triangle, state.pieces, stack)
    for triangle in range(len(pieces) * has_doors):
        piece = pieces[triangle]
        for edge in range(3 * triangle, 3 * triangle + 3 * (surface.piece_doors[ix(piece)] != 0)):
            other = pieces[ix(max(surface.edges[edge].twin, 0) // 3)] if surface.edges[edge].twin >= 0 else piece
            if other > piece or (other < piece and not surface.piece_doors[ix(other)]):
                if state.door_edges < len(surface.door_edges):
                    door_edge = surface.door_edges[state.door_edges]
                    door_edge.edge, door_edge.piece, door_edge.other, door_edge.is_open = edge, piece, other, True
                state.door_edges += 1


@inline
def _regions_of_link(surface: Surface, link: Any) -> tuple[int, int]:
    """The regions of a link's ends, or two zeros if either is off the ground."""
    if link.node[0] == NO_NODE:
        return 0, 0
    first, second = surface.corners[ix(link.node[0])].edge, surface.corners[ix(link.node[1])].edge
    if first == WALL or second == WALL:
        return 0, 0
    one, other = region_of(surface, i64(first) // 3), region_of(surface, i64(second) // 3)
    return (one, other) if one and other else (0, 0)


@kernel
def switch_doors(surface: Surface, is_shut: Any) -> None:
    """Open and shut the door edges as `is_shut` says for each label, and work out the regions.

    If `is_shut` is empty, all doors are open.
    """
    state, regions, edges = surface.state[0], surface.regions, surface.edges
    for piece in range(1, state.pieces + 1):
        label = surface.piece_doors[piece]
        regions[piece] = 0 if label == FREE or (len(is_shut) and is_shut[ix(label)]) else piece
    for door_edge in surface.door_edges[: state.door_edges]:
        is_open = regions[ix(door_edge.piece)] != 0 and regions[ix(door_edge.other)] != 0
        if is_open != (door_edge.is_open != 0):
            edge = edges[ix(door_edge.edge)]
            twin = edges[ix(edge.twin if door_edge.is_open else other_state(i64(edge.twin)))]
            edge.twin, twin.twin, door_edge.is_open = other_state(i64(edge.twin)), other_state(i64(twin.twin)), is_open
        if is_open:
            unite(regions, i64(door_edge.piece), i64(door_edge.other))
    for link in surface.links[: state.links]:
        if max(link.cost[0], link.cost[1]) < np.inf:
            one, other = _regions_of_link(surface, link)
            unite(regions, one, other)
    for piece in range(1, state.pieces + 1):
        regions[piece] = find_root(regions, piece) if regions[piece] else 0
    state.exits = 0
    for link in surface.links[: state.links]:
        one, other = _regions_of_link(surface, link)
        if one != other:
            is_forward = link.cost[0] < np.inf
            surface.exits[state.exits, 0], surface.exits[state.exits, 1] = (one, other) if is_forward else (other, one)
            state.exits += 1


@subroutine
def mark_reach(surface: Surface, containing: Any, marks: Any) -> None:
    """Mark the regions that some triangles lead to. `marks` has an int64 for each piece; the first is the stamp."""
    marks[0] += 1
    for triangle in containing:
        marks[ix(region_of(surface, i64(triangle)))] = marks[0]
    count, is_spreading = surface.state[0].exits, True
    while is_spreading:
        is_spreading = False
        for turn in range(2 * count):  # There and back, so that a chain of links spreads quickly in either order
            tail, head = surface.exits[min(turn, 2 * count - 1 - turn)]
            if marks[ix(tail)] == marks[0] and marks[ix(head)] != marks[0]:
                marks[ix(head)], is_spreading = marks[0], True


@inline
def is_reached(surface: Surface, triangle: int, marks: Any) -> bool:
    """Has `mark_reach` marked a triangle's region? With no marks, any counts."""
    return len(marks) == 0 or marks[ix(region_of(surface, triangle))] == marks[0]
