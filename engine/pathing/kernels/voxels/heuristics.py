"""The heuristic in three dimensions: the cost of the way through empty space."""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import implements, inline, ix
from ..search.heuristics import aim, estimate
from ..search.sources import position
from ..search.workspace import Workspace

GOAL_BOXES = 8  # More goals are gathered by the octant of their extent that they lie in.
MAX_PORTALS = 12

# One link, or several that lie close together: their least cost, and the boxes of their tails and of their heads.
# A box is (x0, y0, z0, x1, y1, z1), with both ends included.
PORTAL = np.dtype([("cost", "f8"), ("tails", "i8", (6,)), ("heads", "i8", (6,))])


class Rates(NamedTuple):
    """What the way through empty space costs."""

    longest: float  # For each cell along the axis on which the ends are farthest apart
    middle: float  # For each cell along the axis on which they are next farthest apart
    shortest: float  # For each cell along the remaining axis. If this is 0, height is not one of those axes.
    rise: float  # For each cell of height that is gained
    fall: float  # For each cell of height that is lost


class SpaceDistance(NamedTuple):
    """The cost through empty space to the best of several boxes: of goals, or of links that lead toward them."""

    source: Any  # The source of successors, which says where the nodes lie
    rates: Rates
    portals: Any  # PORTAL


@inline
def _by_box(rates: Rates, target: Any, x0: int, y0: int, z0: int, x1: int, y1: int, z1: int) -> float:
    dx, dy = max(target.u0 - x1, x0 - target.u1, 0), max(target.v0 - y1, y0 - target.v1, 0)
    up, down = max(target.w0 - z1, 0), max(z0 - target.w1, 0)
    if not rates.shortest:
        return (
            target.rest + max(dx, dy) * rates.longest + min(dx, dy) * rates.middle + up * rates.rise + down * rates.fall
        )
    most, least = max(dx, dy, up + down), min(dx, dy, up + down)
    middle = dx + dy + up + down - most - least
    return target.rest + most * rates.longest + middle * rates.middle + least * rates.shortest


@inline
def _by_best_box(rates: Rates, ws: Workspace, box: Any) -> float:
    best = np.inf
    for index in range(ws.run[0].boxes):
        best = min(best, _by_box(rates, ws.boxes[ix(index)], box[0], box[1], box[2], box[3], box[4], box[5]))
    return best


@implements(estimate, SpaceDistance)
def _through_space(heuristic: SpaceDistance, ws: Workspace, node: int, row_x: int, row_y: int) -> float:
    x, y, z = position(heuristic.source, node)
    best = _by_box(heuristic.rates, ws.boxes[0], x, y, z, x, y, z)
    for index in range(1, ws.run[0].boxes):
        best = min(best, _by_box(heuristic.rates, ws.boxes[ix(index)], x, y, z, x, y, z))
    return best


@inline
def _set_box(target: Any, rest: float, x0: int, y0: int, z0: int, x1: int, y1: int, z1: int) -> None:
    target.rest, target.u0, target.v0, target.w0, target.u1, target.v1, target.w1 = rest, x0, y0, z0, x1, y1, z1


@inline
def _take_in(target: Any, x: int, y: int, z: int) -> None:
    if target.rest:
        _set_box(target, 0.0, x, y, z, x, y, z)
    target.u0, target.v0, target.w0 = min(target.u0, x), min(target.v0, y), min(target.w0, z)
    target.u1, target.v1, target.w1 = max(target.u1, x), max(target.v1, y), max(target.w1, z)


@inline
def _box_goals(source: Any, ws: Workspace, goals: Any) -> None:
    whole, is_many = ws.boxes[GOAL_BOXES], len(goals) > GOAL_BOXES
    for box in range(GOAL_BOXES + 1 if is_many else max(len(goals), 1)):
        ws.boxes[box].rest = np.inf
    for index in range(len(goals) * is_many):
        x, y, z = position(source, goals[index])
        _take_in(whole, x, y, z)
    for index in range(len(goals)):
        x, y, z = position(source, goals[index])
        octant = (2 * x > whole.u0 + whole.u1) + 2 * (2 * y > whole.v0 + whole.v1) + 4 * (2 * z > whole.w0 + whole.w1)
        _take_in(ws.boxes[ix(octant if is_many else index)], x, y, z)
    ws.run[0].boxes = min(len(goals), GOAL_BOXES)


@implements(aim, SpaceDistance)
def _aim_through_space(heuristic: SpaceDistance, ws: Workspace, goals: Any) -> None:
    """Box the goals, then each portal that can shorten a trip to them, nearest first as in Dijkstra's algorithm."""
    _box_goals(heuristic.source, ws, goals)
    run, portals, waiting = ws.run[0], heuristic.portals, (1 << len(heuristic.portals)) - 1
    while waiting and len(goals):
        chosen, least = -1, np.inf
        for index in range(len(portals)):
            if waiting >> index & 1:
                rest = portals[index].cost + _by_best_box(heuristic.rates, ws, portals[index].heads)
                if chosen < 0 or rest < least:
                    chosen, least = index, rest
        waiting, box = waiting & ~(1 << chosen), portals[chosen].tails
        is_one_cell = box[0] == box[3] and box[1] == box[4] and box[2] == box[5]
        if not is_one_cell or least < _by_best_box(heuristic.rates, ws, box):
            _set_box(ws.boxes[run.boxes], least, box[0], box[1], box[2], box[3], box[4], box[5])
            run.boxes += 1
