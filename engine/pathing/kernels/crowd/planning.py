"""Searching for whole routes, on the crowd's own copy of the map.

A *job* searches backward from a goal, and may take many ticks. The copy is not edited meanwhile, and the units keep
walking, so a route is read from wherever its unit then is. A job is AIMED at one unit, or is a FLOOD for many.
"""

from typing import Any, NamedTuple

import numpy as np

from ..grid.lattice import OPEN, cell_of
from ..grid.steps import Steps
from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from ..search.plan import FOUND, RUNNING
from ..search.route import BEGIN, RESUME, RETARGET, Loop, route_by
from ..search.workspace import PARKED, Workspace, head_of, link_after, unlink
from .arrays import AIMED, FLOOD, MOST_AIMS, NO_JOB, NONE, CrowdArrays, ahead, doubt, target_of
from .groups import is_worth_a_flood, next_client, shares_hub
from .lanes import draft_cheapest, draft_lane, is_reached, next_flood
from .routes import adopt, draft_path, redraw_start, straighten
from .survey import rule_out
from .zones import Land, list_zone, way_in, zone_of

# Why a kernel here returned: its budget is spent, nobody wants a route, the copy is out of date, or it is the turn of
# the other kernel.
SPENT, IDLE, STALE, OTHER = range(4)

_JUMP = 2  # An expansion that jumps takes about as long as this many that step.
_CALL = 12  # So does starting a search.
_REFILING = 2000  # And, roughly, aiming a long one at another cell.


class Searches(NamedTuple):
    aimed: Loop
    flood: Loop
    forward: Steps  # The copy
    is_current: bool  # Is that the same as the map?
    has_jumps: bool
    whole: int  # The budget for a tick


@inline
def _run_job(searches: Searches, ws: Workspace, arrays: CrowdArrays, mode: int, budget: int) -> Any:
    if arrays.clock[0].job == FLOOD:
        return route_by(searches.flood, ws, mode, 0, np.inf, budget, arrays.out[:0])[0]
    return route_by(searches.aimed, ws, mode, 0, np.inf, budget, arrays.out[:0])[0]


@inline
def _begin(searches: Searches, ws: Workspace, arrays: CrowdArrays) -> int:
    """Set up the job that the clock describes, and return the work."""
    clock, run = arrays.clock[0], ws.run[0]
    run.starts = list_zone(searches.forward, clock.hub, clock.within, ws.ends)
    ws.ends[run.starts], run.goals, run.blocked, run.keeps = clock.aims[0], clock.job == AIMED, 0, False
    _run_job(searches, ws, arrays, BEGIN, -1)
    return _CALL + run.starts


@inline
def _aim_again(searches: Searches, ws: Workspace, arrays: CrowdArrays, cell: int) -> None:
    """Carry a finished search on to a cell that it has not reached."""
    run = ws.run[0]
    if run.reached >= 0:  # It was not expanded.
        unlink(ws.nodes, run.reached)
        link_after(ws.nodes, head_of(ws, PARKED), run.reached)
    ws.ends[run.starts], run.goal, run.reached, run.bound = cell, cell, -1, np.inf
    run.goal_x, run.goal_y = cell_of(searches.forward.lattice, cell)
    _run_job(searches, ws, arrays, RETARGET, -1)


@kernel
def replay(searches: Searches, ws: Workspace, arrays: CrowdArrays, expanded: int) -> None:
    """Bring a new workspace to where the job of a saved crowd had come."""
    clock = arrays.clock[0]
    _begin(searches, ws, arrays)
    for aim in range(1, clock.aim_count):
        _run_job(searches, ws, arrays, RESUME, 1 << 60)
        _aim_again(searches, ws, arrays, clock.aims[aim])
    _run_job(searches, ws, arrays, RESUME, max(expanded - ws.run[0].expanded, 0))


@inline
def _open_job(searches: Searches, ws: Workspace, arrays: CrowdArrays, row: int, job: int) -> int:
    clock, unit = arrays.clock[0], arrays.units[ix(row)]
    clock.job, clock.client, clock.began, clock.is_over = job, row, clock.tick + 1, False
    clock.hub, clock.within, clock.aims[0], clock.aim_count = target_of(unit), zone_of(unit), unit.cell, 1
    if job == FLOOD:
        next_flood(arrays, ws)
        unit.asked = min(unit.asked, clock.tick)
    return _begin(searches, ws, arrays)


@inline
def _hand_over(searches: Searches, arrays: CrowdArrays, land: Land, unit: Any, count: int) -> int:
    """Make the draft a unit's route, and return the work."""
    work = redraw_start(arrays, unit, i64(unit.left), count)
    adopt(unit, arrays.clock[0].hub)
    unit.is_loose = target_of(unit) != arrays.clock[0].hub
    for cell in arrays.draft[: 0 if searches.is_current else count]:
        if land.steps.costs[ix(cell)] > searches.forward.costs[ix(cell)]:
            doubt(arrays, unit)
    return work + (0 if searches.is_current else count // 8)


@subroutine
def _finish_aimed(searches: Searches, ws: Workspace, arrays: CrowdArrays, land: Land, status: int) -> int:
    """The unit joins the search at the first cell of its present route that has been reached. Returns the work."""
    clock = arrays.clock[0]
    unit, most = arrays.units[ix(clock.client)], 2 << clock.aim_count
    depth, node = 0, i64(unit.cell)
    while not is_reached(ws, node) and depth < min(unit.left, most) and clock.aim_count > 1:
        node = arrays.draft[depth] = ahead(arrays, unit, depth + 1)
        depth += 1
    if is_reached(ws, node):
        clock.job = NO_JOB
        work = _hand_over(searches, arrays, land, unit, draft_cheapest(arrays, ws, node, depth))
        return work + straighten(arrays, land.steps, unit)
    if status == FOUND and clock.aim_count < MOST_AIMS and searches.forward.around[ix(node)] & OPEN:
        clock.aims[clock.aim_count], clock.aim_count = node, clock.aim_count + 1
        _aim_again(searches, ws, arrays, node)
        return _REFILING
    clock.job = NO_JOB
    if status != FOUND and searches.is_current and clock.aim_count == 1 and clock.aims[0] == unit.cell:
        rule_out(arrays, unit)
    return _CALL


@inline
def _work_aimed(searches: Searches, ws: Workspace, arrays: CrowdArrays, land: Land, budget: int) -> int:
    clock, run = arrays.clock[0], ws.run[0]
    if clock.client == NONE or not shares_hub(land.steps, arrays.units[ix(clock.client)], clock.hub, clock.within):
        clock.job = NO_JOB
        return budget
    before, unit = run.expanded, arrays.units[ix(clock.client)]
    status = _run_job(searches, ws, arrays, RESUME, min(budget, 1000 + len(arrays.units) + before))
    budget, clock.uncounted = budget - (run.expanded - before), clock.uncounted + run.expanded - before
    pays, work = is_worth_a_flood(arrays, land.steps, unit, run.expanded, searches.whole)
    budget -= work
    if pays:
        clock.job, unit.asked, clock.aim_count = FLOOD, min(unit.asked, clock.began - 1), 1
        next_flood(arrays, ws)
        return budget - _begin(searches, ws, arrays)
    return budget if status == RUNNING else budget - _finish_aimed(searches, ws, arrays, land, status)


@subroutine
def _share(searches: Searches, ws: Workspace, arrays: CrowdArrays, land: Land, budget: int) -> tuple[int, bool]:
    """Serve the units that a flood has passed. Returns the budget left, and whether any has yet to be served.

    One whose target is only near the hub follows the flood until the two ways may part.
    """
    clock, is_wanted = arrays.clock[0], False
    budget -= 1 + len(arrays.units) // 16
    for row in range(len(arrays.units)):
        unit = arrays.units[row]
        if unit.asked >= clock.began or not shares_hub(land.steps, unit, clock.hub, clock.within):
            continue
        cell, target = i64(unit.cell), target_of(unit)
        if not is_reached(ws, cell) or (ws.nodes[ix(cell)].g >= ws.run[0].limit and not clock.is_over):
            is_wanted |= not clock.is_over
            budget -= row & 1
            continue
        parting = -1.0
        if target != clock.hub and not clock.within:
            if not is_reached(ws, target) or 3 * ws.nodes[ix(target)].g > ws.nodes[ix(cell)].g:
                continue
            parting = 2 * ws.nodes[ix(target)].g
        count, work = draft_lane(arrays, ws, searches.forward, cell, parting)
        budget -= work + _hand_over(searches, arrays, land, unit, count)
        if budget <= 0:
            return budget, True
    return budget, is_wanted


@inline
def _work_flood(searches: Searches, ws: Workspace, arrays: CrowdArrays, land: Land, budget: int) -> int:
    clock, run = arrays.clock[0], ws.run[0]
    budget, is_wanted = _share(searches, ws, arrays, land, budget)
    if not is_wanted:
        clock.job = NO_JOB
    elif not clock.is_over and (budget > 0 or clock.tick % 4 == 0):  # However dear the sharing, it must go on.
        before, most = run.expanded, 1000 + 2 * len(arrays.units) + run.expanded // 4
        clock.is_over = (
            _run_job(searches, ws, arrays, RESUME, min(max(budget, searches.whole // 16 + 1), most)) != RUNNING
        )
        budget -= run.expanded - before
    return budget


@inline
def _is_in_reach(arrays: CrowdArrays, ws: Workspace, land: Land, unit: Any) -> tuple[bool, int]:
    way, work = way_in(land, unit, target_of(unit), ws.ends)
    if way == NONE:
        rule_out(arrays, unit)
    return way != NONE, work + 1


@kernel
def work_on_jobs(searches: Searches, ws: Workspace, arrays: CrowdArrays, land: Land, budget: int) -> tuple[int, int]:
    """Returns why it stopped, and the budget left."""
    clock, tier = arrays.clock[0], 0
    while budget > 0:
        if clock.job == AIMED:
            budget = _work_aimed(searches, ws, arrays, land, budget)
        elif clock.job == FLOOD:
            budget = _work_flood(searches, ws, arrays, land, budget)
        elif not searches.is_current:
            return STALE, budget
        else:
            row, tier = next_client(arrays, tier)
            if row == NONE:
                return IDLE, budget
            if searches.has_jumps and not zone_of(arrays.units[ix(row)]):
                return OTHER, budget
            clock.next_search = row + 1
            is_in_reach, work = _is_in_reach(arrays, ws, land, arrays.units[ix(row)])
            budget -= work + (_open_job(searches, ws, arrays, row, AIMED) if is_in_reach else 0)
    return SPENT, budget


@kernel
def work_by_jumps(
    loop: Loop, searches: Searches, ws: Workspace, arrays: CrowdArrays, land: Land, budget: int
) -> tuple[int, int]:
    """The same with forward searches by jumps, each within the tick. One that is too long for that becomes a job."""
    clock, tier = arrays.clock[0], 0
    while budget > 0:
        row, tier = next_client(arrays, tier)
        if row == NONE:
            return IDLE, budget
        unit, had_plenty = arrays.units[ix(row)], 4 * budget > searches.whole
        if zone_of(unit):
            return OTHER, budget
        is_in_reach, work = _is_in_reach(arrays, ws, land, unit)
        budget -= work
        if not is_in_reach:
            continue
        start, target, most = i64(unit.cell), target_of(unit), max(budget, 0) // _JUMP + 1
        status, _, length, expanded, _, _ = route_by(loop, ws, start, target, np.inf, most, arrays.out)
        effort = _CALL + _JUMP * expanded
        budget, clock.uncounted = budget - effort, clock.uncounted + effort
        if status == RUNNING and not had_plenty:
            break
        clock.next_search = row + 1
        pays, work = is_worth_a_flood(arrays, land.steps, unit, effort + length, searches.whole)
        if pays or status != FOUND or length > len(arrays.out):
            return OTHER, budget - work - _open_job(searches, ws, arrays, row, FLOOD if pays else AIMED)
        budget -= work + redraw_start(arrays, unit, i64(unit.left), draft_path(arrays, land.steps, length))
        budget -= straighten(arrays, land.steps, unit)
        adopt(unit, target)
    return SPENT, budget
