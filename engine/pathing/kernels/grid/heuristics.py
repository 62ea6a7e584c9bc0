"""Heuristics for grids: the cost of the way across an empty map.

Links that are cheaper than walking are gathered into at most 14 groups, the *portals*. A query begins with a tiny
Dijkstra over those. The estimate is then the lesser of the direct way and the ways through their entrances.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, implements, inline, ix
from ..search.heuristics import aim, estimate
from ..search.workspace import MAX_BOXES, Workspace
from .lattice import SQUARE, Lattice, axial, cell_of

_SIDE = 3  # Many goals are gathered into the boxes of a 3x3 division of their extent.
GOAL_BOXES = _SIDE * _SIDE
MAX_PORTALS = MAX_BOXES - 2 * GOAL_BOXES

# One link, or several that lie close together: the box of their tails, the box of their heads and their least cost.
PORTAL = np.dtype([("cost", "f8"), ("tails", "i4", (4,)), ("heads", "i4", (4,))], align=True)


class Octile(NamedTuple):
    """The octile heuristic: the cost to a single goal across an empty map of the cheapest ground."""

    straight: float
    extra: float  # What a diagonal step costs above a straight one; a whole step on a 4-way map


class BoxDistance(NamedTuple):
    """The cost across an empty lattice to the best of several boxes: of goals, or of links that lead toward them."""

    lattice: Lattice
    octile: Octile
    portals: Any  # PORTAL, in axial coordinates


@inline
def _octile(octile: Octile, across: int, down: int) -> float:
    return max(across, down) * octile.straight + min(across, down) * octile.extra


@implements(estimate, Octile)
def _octile_to_goal(heuristic: Octile, ws: Workspace, node: int, x: int, y: int) -> float:
    return _octile(heuristic, abs(ws.run[0].goal_x - x), abs(ws.run[0].goal_y - y))


@inline
def _gap(low: int, high: int, other_low: int, other_high: int, period: int) -> int:
    """The distance between two ranges, on a circle if `period` is not 0."""
    gap = max(other_low - high, low - other_high)
    if period:
        gap = min(gap, period - max(high, other_high) + min(low, other_low))
    return max(gap, 0)


@inline
def _by_box(heuristic: BoxDistance, target: Any, u0: int, v0: int, u1: int, v1: int) -> float:
    lattice = heuristic.lattice
    across = _gap(u0, u1, target.u0, target.u1, lattice.width * lattice.wrap_x)
    down = _gap(v0, v1, target.v0, target.v1, lattice.height * lattice.wrap_y)
    if lattice.layout == SQUARE:
        return target.rest + _octile(heuristic.octile, across, down)
    aslant = _gap(u0 + v0, u1 + v1, target.u0 + target.v0, target.u1 + target.v1, 0)
    return target.rest + max(across, down, aslant) * heuristic.octile.straight


@inline
def _by_best_box(heuristic: BoxDistance, ws: Workspace, u0: int, v0: int, u1: int, v1: int) -> float:
    best = np.inf
    for index in range(ws.run[0].boxes):
        best = min(best, _by_box(heuristic, ws.boxes[ix(index)], u0, v0, u1, v1))
    return best


@implements(estimate, BoxDistance)
def _boxes_to_goal(heuristic: BoxDistance, ws: Workspace, node: int, x: int, y: int) -> float:
    u, v = axial(heuristic.lattice, i64(x), i64(y))
    return _by_best_box(heuristic, ws, u, v, u, v)


@inline
def _set_box(target: Any, rest: float, u0: int, v0: int, u1: int, v1: int) -> None:
    target.rest, target.u0, target.v0, target.u1, target.v1 = rest, u0, v0, u1, v1


@inline
def _axial_of(lattice: Lattice, node: int) -> tuple[int, int]:
    x, y = cell_of(lattice, i64(node))
    return axial(lattice, x, y)


@inline
def _box_goals(lattice: Lattice, ws: Workspace, goals: Any) -> None:
    least_u = least_v = 1 << 20
    most_u = most_v = -(1 << 20)
    for goal in goals:
        u, v = _axial_of(lattice, goal)
        least_u, least_v, most_u, most_v = min(least_u, u), min(least_v, v), max(most_u, u), max(most_v, v)
    boxes = min(len(goals), GOAL_BOXES)
    for box in range(boxes):
        _set_box(ws.boxes[box], np.inf, most_u, most_v, least_u, least_v)
    for index in range(len(goals)):
        u, v = _axial_of(lattice, goals[index])
        box = index
        if len(goals) > GOAL_BOXES:
            column = (u - least_u) * _SIDE // (most_u - least_u + 1)
            box = column + _SIDE * ((v - least_v) * _SIDE // (most_v - least_v + 1))
        target = ws.boxes[box]
        _set_box(target, 0.0, min(target.u0, u), min(target.v0, v), max(target.u1, u), max(target.v1, v))
    ws.run[0].boxes = boxes


@implements(aim, BoxDistance)
def _aim_boxes(heuristic: BoxDistance, ws: Workspace, goals: Any) -> None:
    """Box the goals, then each portal that can shorten a trip to them, nearest first as in Dijkstra's algorithm."""
    _box_goals(heuristic.lattice, ws, goals)
    run = ws.run[0]
    waiting = (1 << len(heuristic.portals)) - 1
    while waiting:
        chosen, least = -1, np.inf
        for index in range(len(heuristic.portals)):
            if waiting >> index & 1:
                box = heuristic.portals[index].heads
                rest = heuristic.portals[index].cost + _by_best_box(heuristic, ws, box[0], box[1], box[2], box[3])
                if chosen < 0 or rest < least:
                    chosen, least = index, rest
        waiting &= ~(1 << chosen)
        box = heuristic.portals[chosen].tails
        is_one_cell = box[0] == box[2] and box[1] == box[3]
        if not is_one_cell or least < _by_best_box(heuristic, ws, box[0], box[1], box[2], box[3]):
            _set_box(ws.boxes[run.boxes], least, box[0], box[1], box[2], box[3])
            run.boxes += 1
