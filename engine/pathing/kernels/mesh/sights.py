"""The visibility graph of a mesh's nodes, whose edges are called *sights*.

A sight joins two nodes that see each other, along a line that is tangent at either end that is a corner.

A path has the obstacle on its RIGHT or LEFT as it passes a corner, and can only bend toward it. So each corner lists
its sights by side, and on each side from the sharpest bend to the gentlest. A search stops at the first to bend away.
A path gains nothing by turning back at a Steiner point, so such a node lists its cheaper side, then its dearer.
Any other node has one list. The end of a link has the link in it, and the way back in a second, for landmarks alone.

Sights are made with all doors open, and each notes the door that it passes.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .locate import triangles_at_node
from .predicates import distance, turn
from .refraction import cost_to_node
from .survey import UNSURE, survey
from .sweep import ALL_ROUND, Sweeper
from .triangles import CORNER, LINK_END, STEINER, TOLERANCE, Surface

# `length` is a sight's cost. (dx, dy) is its direction in UNITs, if it leaves a corner. `end` is twice the node at its
# end, plus the list by which a path goes on from there.
SIGHT = np.dtype([("length", "f8"), ("dx", "i2"), ("dy", "i2"), ("end", "i4")], align=True)
UNIT = 32_000
ROUGHNESS = 2  # More than a direction's cross product can be off by, for each unit along each axis of the other vector
RIGHT, LEFT, NOT_TANGENT = 0, 1, -1

_SPARE_ANGLE = 1e-3  # A sweep leaves out what is on its limits.


class Sights(NamedTuple):
    """The edges of a mesh's visibility graph, in one pool."""

    pool: Any  # SIGHT: a run for each node, and some that no node uses
    doors: Any  # int32 for each sight: its door, as in `survey.py`; or empty, if the mesh has never had a door
    used: Any  # One int64: how much of the pool has been handed out


@inline
def side_toward(corner: Any, x: float, y: float) -> int:
    """The side that the obstacle is on for a path that leaves a corner toward a point."""
    before = turn(corner.x, corner.y, x, y, corner.before_x, corner.before_y)
    after = turn(corner.x, corner.y, x, y, corner.after_x, corner.after_y)
    if before == 0 and after == 0:
        onward = (x - corner.x) * (corner.after_x - corner.x) + (y - corner.y) * (corner.after_y - corner.y)
        return RIGHT if onward > 0 else LEFT
    return RIGHT if max(before, after) <= 0 else LEFT if min(before, after) >= 0 else NOT_TANGENT


@inline
def list_on_arrival(surface: Surface, node: int, x: float, y: float, cost: float) -> int:
    """The list by which a path goes on from a node, if it comes from a point over ground of a cost; or NOT_TANGENT."""
    role = surface.roles[ix(node)]
    if role.kind != CORNER:
        return i64(role.kind == STEINER and cost <= role.cost)
    back = side_toward(surface.corners[ix(node)], x, y)
    return NOT_TANGENT if back == NOT_TANGENT else 1 - back


@inline
def _limits_of_side(corner: Any, side: int, scale: float) -> Any:
    """The limits for a sweep from a corner: a little more than the directions that are tangent on one side."""
    ax, ay = corner.after_x - corner.x, corner.after_y - corner.y
    bx, by = corner.x - corner.before_x, corner.y - corner.before_y
    a_scale, b_scale = scale / distance(0.0, 0.0, ax, ay), scale / distance(0.0, 0.0, bx, by)
    if side == LEFT:
        a_scale, b_scale = -a_scale, -b_scale
    right_x, right_y = corner.x + a_scale * (ax + _SPARE_ANGLE * ay), corner.y + a_scale * (ay - _SPARE_ANGLE * ax)
    left_x, left_y = corner.x + b_scale * (bx - _SPARE_ANGLE * by), corner.y + b_scale * (by + _SPARE_ANGLE * bx)
    is_narrow = turn(corner.x, corner.y, right_x, right_y, left_x, left_y) > 0
    return (right_x, right_y, left_x, left_y) if is_narrow else ALL_ROUND


@inline
def _put_sight(sights: Sights, at: int, length: float, dx: int, dy: int, end: int, door: int) -> None:
    sight = sights.pool[ix(at)]
    sight.length, sight.dx, sight.dy, sight.end = length, dx, dy, end
    if len(sights.doors):
        sights.doors[ix(at)] = door


@inline
def _copy_sight(sights: Sights, at: int, source: Sights, index: int) -> None:
    sight, door = source.pool[ix(index)], i64(source.doors[ix(index)]) if len(source.doors) else 0
    _put_sight(sights, at, sight.length, sight.dx, sight.dy, sight.end, door)


@inline
def _open_gap(corners: Any, own: Any, side: int, place: Any, sights: Sights, first: int, at: int) -> int:
    """Make room for a sight to `place` in a corner's sorted list, by moving up those that bend less.

    Returns the index of the gap.
    """
    while at > first:
        end = corners[ix(sights.pool[ix(at - 1)].end >> 1)]
        if (turn(own.x, own.y, end.x, end.y, place.x, place.y) < 0) == (side == LEFT):
            break
        _copy_sight(sights, at, sights, at - 1)
        at -= 1
    return at


@subroutine
def _add_sights(surface: Surface, node: int, side: int, found: Any, sights: Sights, at: int) -> int:
    """Write one of a node's lists of sights from `at` on, out of the nodes that it has found. Returns where it ends."""
    own, role, first = surface.corners[ix(node)], surface.roles[ix(node)], at
    for index in range(len(found)):
        seen = found[ix(len(found) - 1 - index if side == LEFT else index)]
        place = surface.corners[ix(seen.node)]
        if role.kind == CORNER:
            own_side = side_toward(own, place.x, place.y)
        else:
            own_side = i64(role.kind == STEINER and seen.cost > role.cost)
        if own_side != side or seen.node == node:
            continue
        onward, length = (
            list_on_arrival(surface, i64(seen.node), own.x, own.y, seen.cost),
            distance(own.x, own.y, place.x, place.y),
        )
        if onward == NOT_TANGENT:
            continue
        gap, dx, dy = at, 0, 0
        if role.kind == CORNER and length:
            gap = _open_gap(surface.corners, own, side, place, sights, first, at)
            dx, dy = i64((place.x - own.x) / length * UNIT), i64((place.y - own.y) / length * UNIT)
        door = UNSURE if role.is_pinched | surface.roles[ix(seen.node)].is_pinched else i64(seen.door)
        cost = length * seen.cost
        if surface.state[0].on_borders:
            there = cost_to_node(surface, i64(seen.node), own.x, own.y, seen.cost)
            cost = min(there, cost_to_node(surface, node, place.x, place.y, seen.cost))
        _put_sight(sights, gap, cost, dx, dy, 2 * seen.node + onward, door)
        at += 1
    return at


@inline
def _add_link(surface: Surface, node: int, side: int, sights: Sights, at: int) -> int:
    link, end = surface.links[ix(surface.roles[ix(node)].link >> 1)], surface.roles[ix(node)].link & 1
    _put_sight(sights, at, link.cost[end ^ side], 0, 0, 2 * link.node[1 - end], 0)
    return at + (link.cost[end ^ side] < np.inf)


@subroutine
def _look(surface: Surface, sweeper: Sweeper, node: int, sights: Sights, at: int) -> tuple[int, int]:
    """Find what a node sees, and write both of its lists from `at` on. Returns where the second begins and ends."""
    own, kind, count = surface.corners[ix(node)], surface.roles[ix(node)].kind, 0
    containing, middle = sweeper.containing[: triangles_at_node(surface, node, sweeper.containing)], at
    for side in range(2):
        middle = at
        if kind == CORNER or side == RIGHT:
            limits = _limits_of_side(own, side, surface.tolerance / TOLERANCE) if kind == CORNER else ALL_ROUND
            count = survey(
                surface, sweeper, containing, own.x, own.y, limits, i64(own.edge) if kind == STEINER else -1
            )[0]
        at = _add_sights(surface, node, side, sweeper.found[:count], sights, at)
        if kind == LINK_END:
            at = _add_link(surface, node, side, sights, at)
    return middle, at


@kernel
def list_sights(surface: Surface, sweeper: Sweeper, sights: Sights, nodes: Any, spare: float) -> int:
    """Work out the sights of some nodes, with all doors open, for as long as the pool is sure to have room.

    Returns how many nodes were done.

    A node whose sights outgrow its run of the pool gets a new run, with the share `spare` left free.
    """
    for index in range(len(nodes)):
        at, own, role = sights.used[0], surface.corners[ix(nodes[index])], surface.roles[ix(nodes[index])]
        if at + (1 + spare) * (surface.state[0].nodes + 4) * 2 > len(sights.pool):
            return index
        middle, stop = _look(surface, sweeper, i64(nodes[index]), sights, at)
        if stop - at <= role.room:
            for offset in range(stop - at):
                _copy_sight(sights, own.first + offset, sights, at + offset)
        else:
            own.first, role.room = at, i64((stop - at) * (1 + spare))
            sights.used[0] += role.room
        own.middle, own.stop = own.first + middle - at, own.first + stop - at
    return len(nodes)


@kernel
def repack_sights(surface: Surface, old: Sights, sights: Sights) -> None:
    """Copy every node's run into an empty pool, which has room for them."""
    for node in range(len(surface.corners)):
        own, at = surface.corners[node], sights.used[0]
        for offset in range(own.stop - own.first):
            _copy_sight(sights, at + offset, old, own.first + offset)
        own.first, own.middle, own.stop = at, at + own.middle - own.first, at + own.stop - own.first
        sights.used[0] += surface.roles[node].room
