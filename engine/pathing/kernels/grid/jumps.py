"""Jump points as a source of successors: the same pruned moves as `Steps`, but run on to the next stop or the goal."""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, implements, inline, ix
from ..runtime.intrinsics import lowest_bit, prefetch
from ..search.sources import block, legs_of, look_ahead, place, successors
from ..search.workspace import NO_MOVE, Workspace, put_child
from .jump_table import AT_STOP, HORIZON, Jumps, branches_of
from .lattice import DX, DY, LINKED, PATTERN, RULED, E, cell_of
from .steps import put_links

# The cells along a sweep never join the fringe; the ends of their rays do. After this many cells the sweep itself
# joins it, so that one heading away from the goal can wait.
LONGEST_SWEEP = 48
MAX_JUMPS = 4 * 2 * (LONGEST_SWEEP + HORIZON) + 8


@inline
def _put(jumps: Jumps, ws: Workspace, count: int, x: int, y: int, d: int, g: float, length: float) -> int:
    node = y * jumps.steps.lattice.width + x
    # A change of cost is a stop, so every cell entered on the way costs what the last one does.
    cost = jumps.steps.even_cost if jumps.steps.even_cost else jumps.steps.costs[ix(node)]
    return put_child(ws, count, node, x, y, d, g + length * cost)


@inline
def _ray(jumps: Jumps, ws: Workspace, count: int, x: int, y: int, d: int, g: float, swept: float) -> int:
    dx, dy = DX[ix(d)], DY[ix(d)]
    hop = i64(jumps.table[ix(y * jumps.steps.lattice.width + x), ix(d)])
    to_x, to_y = ws.run[0].goal_x - x, ws.run[0].goal_y - y
    if to_x * dy == to_y * dx and 0 < to_x * dx + to_y * dy <= abs(hop):
        hop = to_x * dx + to_y * dy
    # Writing always and counting only a real child avoids a branch that the processor cannot predict.
    reach = max(hop, 0)
    _put(jumps, ws, count, x + reach * dx, y + reach * dy, d, g, swept + reach)
    return count + (hop > 0)


@inline
def _sweep(jumps: Jumps, ws: Workspace, count: int, x: int, y: int, d: int, g: float) -> int:
    run, width = ws.run[0], jumps.steps.lattice.width
    dx, dy = DX[ix(d)], DY[ix(d)]
    left, right = branches_of(d)
    stride = jumps.steps.diagonal if d < E else 1.0
    level = (run.goal_x - x) * dx  # After this many steps, a ray points at the goal.
    if d < E:
        level = min(level, (run.goal_y - y) * dy)
    gone = 0
    while True:
        hop = i64(jumps.table[ix(y * width + x), ix(d)])
        stops = hop > AT_STOP
        hop -= AT_STOP * stops
        if 0 < level - gone <= abs(hop):
            stops, hop = stops and hop == level - gone, level - gone
        if hop <= 0:
            return count
        gone, x, y = gone + hop, x + hop * dx, y + hop * dy
        if stops or gone >= LONGEST_SWEEP or y * width + x == run.goal:
            return _put(jumps, ws, count, x, y, d, g, gone * stride)
        for ahead in range(2, 7):  # Each entry says where the next is, so otherwise their loads would queue up.
            prefetch(jumps.table, (y + ahead * dy) * width + x + ahead * dx)
        count = _ray(jumps, ws, count, x, y, left, g, gone * stride)
        count = _ray(jumps, ws, count, x, y, right, g, gone * stride)


@implements(successors, Jumps)
def _jumps_from(source: Jumps, ws: Workspace, node: int, via: int, flags: int, g: float) -> int:
    steps = source.steps
    x, y = cell_of(steps.lattice, node)
    around = i64(steps.around[ix(node)])
    if around & RULED:
        return successors(steps, ws, node, via, flags, g)
    moves = i64(steps.follow[ix(via), ix(around & PATTERN)])
    sweeps, rays = moves & source.sweeps, moves & ~source.sweeps
    count = 0
    while sweeps:
        count = _sweep(source, ws, count, x, y, lowest_bit(sweeps), g)
        sweeps &= sweeps - 1
    while rays:
        count = _ray(source, ws, count, x, y, lowest_bit(rays), g, 0.0)
        rays &= rays - 1
    if around & LINKED:
        count = put_links(steps, ws, count, node, g)
    return count


@implements(look_ahead, Jumps)
def _fetch_entries(source: Jumps, ws: Workspace, node: int, potentials: Any) -> None:
    prefetch(source.steps.around, node)
    prefetch(source.table, node)


@implements(place, Jumps)
def _place_jump(source: Jumps, node: int) -> tuple[int, int]:
    return cell_of(source.steps.lattice, node)


@implements(block, Jumps)
def _never_blocked(source: Jumps, ws: Workspace, node: int) -> None:
    raise ValueError("the jump table knows nothing of blocked cells")


@implements(legs_of, Jumps)
def _sweep_then_ray(source: Jumps, dx: int, dy: int, via: int) -> tuple[Any, ...]:
    if via == NO_MOVE:
        return 1, dx, dy, 0, 0, 0
    if source.sweeps >> E & 1:
        return abs(dx), np.sign(dx), 0, abs(dy), 0, np.sign(dy)
    swept = min(abs(dx), abs(dy))
    return swept, np.sign(dx), np.sign(dy), max(abs(dx), abs(dy)) - swept, DX[ix(via)], DY[ix(via)]
