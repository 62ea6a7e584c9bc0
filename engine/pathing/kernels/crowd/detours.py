"""Ways round a jam: a search for the next stretch of a route, on a map where the units in the way add tolls."""

from typing import Any

import numpy as np

from ..grid.steps import Steps
from ..planning.arrays import ahead, in_turn
from ..planning.routes import draft_path, redraw_start, renew_slack
from ..runtime.compiler import i64, inline, ix, kernel
from ..runtime.intrinsics import prefetch
from ..search.plan import FOUND
from ..search.route import Loop, route_by
from ..search.workspace import Workspace
from .arrays import CrowdArrays, chance, is_guarded, now
from .corridors import is_narrow
from .lanes import QUEUE, oncoming
from .stalls import wants_detour

_AHEAD = 16  # Units between the start of a fetch and its use
_NEAREST_AIM = 24  # Steps along its route at which a detour rejoins it, or more if the unit has been held up


@inline
def _toll(arrays: CrowdArrays, steps: Steps, unit: Any) -> float:
    """The steps that it may take to get past a unit. Chance keeps a whole queue from choosing the same way round."""
    toll = 0.1 * unit.held + (1.0 if unit.stalled else 0.2)
    if unit.cell == unit.home:
        toll += 4.0 if is_narrow(steps, i64(unit.cell)) else 1.5
    if unit.busy > 1:
        toll += 4.0
    return toll * (0.5 + chance(arrays, unit, -now(arrays)))


@inline
def _passes_guard(arrays: CrowdArrays, count: int) -> bool:
    """Does the drafted detour pass through a guard? A unit that took such detours would wander between guards."""
    is_barred = False
    for cell in arrays.routes.draft[: max(count - 1, 0) if arrays.counters[0].slowest == 0 else 0]:
        is_barred |= is_guarded(arrays, cell)
    return is_barred


@inline
def _is_jammed(arrays: CrowdArrays, world: int) -> bool:
    row = 0
    while row < len(arrays.units) and not (wants_detour(arrays.units[row]) and arrays.units[row].world == world):
        row += 1
    return row < len(arrays.units)


@kernel
def detour(tolled: Loop, ws: Workspace, arrays: CrowdArrays, world: int, most: int) -> None:
    """Search for detours for a world's stalled units, while there is credit, for up to `most` expansions each.

    The costs of `tolled` are the crowd's own copy of that world's. They are changed here, and put back.
    """
    units, counters, steps = arrays.units, arrays.counters[0], tolled.plan.source
    if counters.credit <= 0 or not _is_jammed(arrays, world):
        return
    for row in range(len(units)):
        prefetch(steps.costs, i64(units[min(row + _AHEAD, len(units) - 1)].cell))
        counters.credit -= renew_slack(arrays.routes, units[row]) if counters.credit > 0 else 0
        arrays.untolled[row] = steps.costs[ix(units[row].cell)]
        steps.costs[ix(units[row].cell)] *= 1 + _toll(arrays, steps, units[row])
    first = i64(chance(arrays, units[0], now(arrays)) * len(units))
    for turn in range(len(units)):
        unit = units[ix(in_turn(first, turn, len(units)))]
        if counters.credit <= 0:
            break
        if not wants_detour(unit) or unit.world != world:
            continue
        entrance, last, wait = oncoming(arrays, steps, unit, QUEUE if unit.queued else 0)
        depth = min(i64(unit.left), last + _NEAREST_AIM + 3 * i64(unit.held) // 2)
        gate = ahead(arrays.routes, unit, max(entrance, 1))
        usual = steps.costs[ix(gate)]
        steps.costs[ix(gate)] *= 1 + wait  # A lane is of no use until the last that comes the other way has left it.
        status, _, length, expanded, _, _ = route_by(
            tolled, ws, i64(unit.cell), ahead(arrays.routes, unit, depth), np.inf, most, arrays.routes.out
        )
        steps.costs[ix(gate)] = usual
        if status == FOUND and length <= len(arrays.routes.out):
            count = draft_path(arrays.routes, steps, length)
            if not _passes_guard(arrays, count):
                counters.credit -= redraw_start(arrays.routes, unit, depth, count) // 2
        unit.stalled = 0
        counters.credit -= expanded + length
    for row in range(len(units)):
        prefetch(steps.costs, i64(units[min(row + _AHEAD, len(units) - 1)].cell))
        steps.costs[ix(units[row].cell)] = arrays.untolled[row]
