"""Searches of a plain array. Their callers have checked everything but the costs."""

from typing import Any, NamedTuple

import numpy as np

from ..grid.heuristics import Octile
from ..grid.lattice import DX, DY
from ..runtime.compiler import exported, i64, inline, ix, subroutine
from ..search.bands import Banded
from ..search.landmarks import Landmarks
from ..search.plan import Plan, advance
from ..search.route import begin
from ..search.workspace import GOAL, NO_MOVE, VIA_BITS, VIA_MASK, Workspace, add_flags, flags_of, next_overlay
from .cells import DIAGONAL, Cells, node_of
from .sharing import lock, unlock

BAD_COST = -1  # In place of a count


class ArrayWorkspace(NamedTuple):
    """The search arrays of `jit.find` and `jit.flood`, for maps of up to `height` by `width`."""

    height: int
    width: int
    ws: Workspace
    costs: Any  # float64 for each node
    no_potentials: Any  # An empty table of landmarks
    lock: Any  # One int64


@inline
def _load_costs(costs: Any, least: float, most: float, framed: Any) -> float:
    """Copy an array's costs into a frame of walls. Returns the cheapest, or NaN if any is NaN or out of range."""
    height, width = costs.shape
    stride, is_bad, bits = width + 1, False, framed.view(np.int64)
    for node in range(stride + 1):
        framed[node] = framed[(height + 1) * stride + node] = np.inf
    for y in range(height):
        first = node_of(stride, 0, y)
        for x in range(width):
            cost: Any = np.float64(costs[ix(y), ix(x)])
            cost = np.inf if cost <= 0 else cost
            is_bad |= (cost != np.inf) & ((cost < least) | (cost > most) | (cost != cost))
            framed[ix(first + x)] = cost
        framed[ix(first + width)] = np.inf
    cheapest = bits[0]
    for node in range((height + 1) * stride):  # Positive floats are in the order of their bits, which vectorises.
        cheapest = min(cheapest, bits[ix(node)])
    return np.nan if is_bad else np.int64(cheapest).view(np.float64)


@subroutine
def _search(arrays: ArrayWorkspace, source: Cells, cheapest: float, starts: int, goals: int) -> None:
    """Search from the starts in the workspace's `ends` to the goal that follows them, or flood if there is no goal."""
    ws, band, rate = arrays.ws, cheapest * (0.5 if goals else 1.0), cheapest * goals
    run, no_landmarks = ws.run[0], Landmarks(arrays.no_potentials, 1.0, i64(0), i64(0), source.ways < 0)
    heuristic = Octile(rate, rate * (DIAGONAL - 1 if source.ways < 3 else 1.0))
    cells = Cells(source.costs, source.stride, source.ways, source.backward)
    plan = Plan(Banded(band, 1 / band), cells, heuristic, no_landmarks, ws.ends, ws.ends, source.ways < 0)
    run.starts, run.goals, run.blocked, run.keeps, run.primed = starts, goals, 0, False, False
    begin(plan, ws, np.inf, True)
    advance(plan.order, plan, ws, 1 << 60)


@inline
def _write_cells(ws: Workspace, start: Any, cells: Any) -> int:
    """Write the route that was found, as far as it fits, and return its length. Its moves pass through `ws.ends`."""
    count, link, (x, y) = 1, ws.nodes[ix(ws.run[0].reached)].parent, start
    while link & VIA_MASK != NO_MOVE:
        ws.ends[ix(count)], link, count = link & VIA_MASK, ws.nodes[ix(link >> VIA_BITS)].parent, count + 1
    for index in range(min(count, len(cells))):
        cells[ix(index), 0], cells[ix(index), 1] = x, y
        d = ix(ws.ends[ix(count - 1 - index)] & 7)
        x, y = x + DX[d], y + DY[d]
    return count


@exported
def find_in_array(
    arrays: ArrayWorkspace, costs: Any, limits: Any, start: Any, goal: Any, ways: int, cells: Any
) -> tuple[float, int]:
    """Search an array of costs for one path. Returns the cost and the number of cells, or BAD_COST."""
    lock(arrays.lock)
    ws, source = arrays.ws, Cells(arrays.costs, costs.shape[1] + 1, ways, ways < 0)
    cheapest, cost, count = _load_costs(costs, limits[0], limits[1], arrays.costs), np.inf, 0
    ws.ends[0], ws.ends[1] = node_of(source.stride, start[0], start[1]), node_of(source.stride, goal[0], goal[1])
    if cheapest != cheapest:
        count = BAD_COST
    elif max(arrays.costs[ix(ws.ends[0])], arrays.costs[ix(ws.ends[1])]) < np.inf:
        _search(arrays, source, cheapest, 1, 1)
        if ws.run[0].reached >= 0:
            cost, count = ws.nodes[ix(ws.ends[1])].g, _write_cells(ws, start, cells)
    unlock(arrays.lock)
    return cost, count


@exported
def flood_array(arrays: ArrayWorkspace, costs: Any, limits: Any, goals: Any, ways: int, out: Any) -> int:
    """Flood an array of costs from some goals. Returns the number of distinct open goals, or BAD_COST."""
    lock(arrays.lock)
    ws, source = arrays.ws, Cells(arrays.costs, costs.shape[1] + 1, ways, ways >= 0)
    cheapest, count = _load_costs(costs, limits[0], limits[1], arrays.costs), 0
    if cheapest != cheapest:
        unlock(arrays.lock)
        return BAD_COST
    next_overlay(ws)
    for index in range(len(goals)):
        node = node_of(source.stride, goals[index, 0], goals[index, 1])
        if arrays.costs[ix(node)] < np.inf and not flags_of(ws, node):
            add_flags(ws, node, GOAL)
            ws.ends[ix(count)], count = node, count + 1
    if count:
        _search(arrays, source, cheapest, count, 0)
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            record = ws.nodes[ix(node_of(source.stride, x, y))]
            out[y, x] = record.g if count and record.marker == ws.run[0].generation else np.inf
    unlock(arrays.lock)
    return count
