"""Filling in routes: from a search of a unit's own, or from a flood that many share."""

from typing import Any, NamedTuple

import numpy as np

from ..grid.steps import Steps
from ..runtime.compiler import i64, inline, ix, kernel
from ..search.plan import FOUND, RUNNING
from ..search.route import RESUME, Router, route_by
from ..search.workspace import VIA_BITS, Workspace
from .arrays import STUCK, CrowdArrays, target_of
from .routes import LOOKAHEAD, allot, straighten, write_route

# Why `serve` returned.
SPENT, PAUSED, NO_ROOM, SHARE = range(4)


class Queue(NamedTuple):
    rows: Any  # int32 units, in the order in which they are served
    worth_sharing: Any  # float64 for each: the effort above which those after it are better served by a flood
    weight: int  # The effort of one expansion. That of a step between cells is 1.


@kernel
def serve(
    router: Router, ws: Workspace, arrays: CrowdArrays, steps: Steps, queue: Queue, budget: int, resumes: bool, out: Any
) -> tuple[int, int, int, int]:
    """Plan for units in turn. Returns why it stopped, how many it served, the budget left, and the room wanted."""
    for index in range(len(queue.rows)):
        goes_on = resumes and index == 0
        if budget <= 0 and not goes_on:
            return SPENT, index, budget, 0
        unit = arrays.units[ix(queue.rows[index])]
        start, before = (RESUME, ws.run[0].expanded) if goes_on else (i64(unit.cell), 0)
        allowed = max(budget, 0) // queue.weight + 1
        status, _, length, expanded, _, _ = route_by(router, ws, start, target_of(unit), np.inf, allowed, out)
        budget -= (expanded - before) * queue.weight
        if status == RUNNING:
            return PAUSED, index, budget, 0
        if status != FOUND:
            unit.state, unit.left = STUCK, 0
            continue
        if length > len(out) or not allot(arrays, unit, length - 1):
            return NO_ROOM, index, budget, length
        write_route(arrays, steps, unit, out, length)
        straighten(arrays, steps, unit)
        budget -= length + LOOKAHEAD
        if expanded * queue.weight + length > queue.worth_sharing[index]:
            return SHARE, index + 1, budget, 0
    return SPENT, len(queue.rows), budget, 0


@inline
def _downhill(ws: Workspace, node: int) -> Any:
    return i64(ws.nodes[ix(node)].parent >> VIA_BITS)


@inline
def _shared_steps(ws: Workspace, unit: Any, hub: int) -> int:
    """How far a unit should follow a flood: all the way to its own target, or else until the two ways may part."""
    node, target, generation = i64(unit.cell), target_of(unit), ws.run[0].generation
    if ws.nodes[ix(node)].marker != generation or ws.nodes[ix(target)].marker != generation:
        return 0
    parting, count = 2 * ws.nodes[ix(target)].g, 0
    while node != hub and (target == hub or ws.nodes[ix(node)].g > parting):
        node, count = _downhill(ws, node), count + 1
    return count if target == hub or count > 2 * LOOKAHEAD else 0


@kernel
def share(ws: Workspace, arrays: CrowdArrays, steps: Steps, rows: Any, hub: int) -> tuple[int, int, int]:
    """Read routes from a flood toward `hub`. Returns the units dealt with, the effort, and the room wanted."""
    effort = 0
    for index in range(len(rows)):
        unit = arrays.units[ix(rows[index])]
        count = _shared_steps(ws, unit, hub)
        if count:
            if not allot(arrays, unit, count):
                return index, effort, count
            node = i64(unit.cell)
            for step in range(count):
                node = _downhill(ws, node)
                arrays.pool[ix(unit.base + count - 1 - step)] = node
            straighten(arrays, steps, unit)
        unit.shared = True
        effort += count
    return len(rows), effort, 0
