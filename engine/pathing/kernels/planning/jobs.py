"""Finding whole routes: from the router, each within a tick, or else by jobs on the planner's own copy of the map.

A *job* searches backward from a goal, and may take many ticks. The copy is not edited meanwhile, and the movers keep
walking, so a route is read from wherever its mover then is. A job is AIMED at one mover, or is a FLOOD for many.
"""

from typing import Any, NamedTuple

import numpy as np

from ..grid.lattice import OPEN
from ..grid.steps import Steps
from ..routing.arrays import BARE, BY_JUMPS, NEEDS_ROWS, TREE, WITH_OPTIONS
from ..routing.batch import Solver, solve_by
from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from ..search.plan import FOUND, RUNNING
from ..search.route import BEGIN, RESUME, RETARGET, Loop, route_by
from ..search.sources import place
from ..search.workspace import PARKED, Workspace, head_of, link_after, unlink
from .arrays import (
    AIMED,
    FLOOD,
    MOST_AIMS,
    NO_JOB,
    NONE,
    UNMEASURED,
    UNREACHABLE,
    WAITING,
    Routes,
    ahead,
    doubt,
    give_up,
    target_of,
)
from .ground import around_of
from .groups import is_worth_a_flood, next_client, shares_hub
from .routes import adopt, draft_path, redraw_start, straighten
from .traffic import draft_apart, draft_cheapest, is_reached, next_flood
from .zones import LiveMap, list_zone, way_in, widest_zone, zone_of

# What the router's unit of work is charged when it jumps, steps by landmarks, and asks the hierarchy
_JUMP, _STEP, _CLIMB = 2.0, 0.7, 0.3
_CALL = 12  # The work of starting a search
_RETARGETING = 2000  # Roughly the work of aiming a long search at another cell


class Searches(NamedTuple):
    """The searches that jobs run, and the copy of the map that they run on."""

    aimed: Loop
    flood: Loop
    forward: Steps  # The steps of the copy
    is_current: bool  # Is the copy the same as the map?
    whole: int  # The budget for a tick


@inline
def _run_job(searches: Searches, ws: Workspace, routes: Routes, mode: int, budget: int) -> Any:
    if routes.progress[0].job == FLOOD:
        return route_by(searches.flood, ws, mode, 0, np.inf, budget, routes.out[:0])[0]
    return route_by(searches.aimed, ws, mode, 0, np.inf, budget, routes.out[:0])[0]


@inline
def _begin(searches: Searches, ws: Workspace, routes: Routes) -> int:
    """Set up the job that the progress describes, and return the work."""
    progress, run = routes.progress[0], ws.run[0]
    run.starts = list_zone(searches.forward, progress.hub, progress.within, ws.ends)
    ws.ends[run.starts], run.goals, run.blocked, run.keeps = progress.aims[0], progress.job == AIMED, 0, False
    _run_job(searches, ws, routes, BEGIN, -1)
    return _CALL + run.starts


@inline
def _aim_again(searches: Searches, ws: Workspace, routes: Routes, cell: int) -> None:
    """Carry a finished search on to a cell that it has not reached."""
    run = ws.run[0]
    if run.reached >= 0:  # It was not expanded.
        unlink(ws.nodes, run.reached)
        link_after(ws.nodes, head_of(ws, PARKED), run.reached)
    ws.ends[run.starts], run.goal, run.reached, run.bound = cell, cell, -1, np.inf
    run.goal_x, run.goal_y = place(searches.forward, cell)
    _run_job(searches, ws, routes, RETARGET, -1)


@kernel
def replay(searches: Searches, ws: Workspace, routes: Routes, expanded: int) -> None:
    """Bring a new workspace to where the job of a saved game had come."""
    progress = routes.progress[0]
    _begin(searches, ws, routes)
    for aim in range(1, progress.aim_count):
        _run_job(searches, ws, routes, RESUME, 1 << 60)
        _aim_again(searches, ws, routes, progress.aims[aim])
    _run_job(searches, ws, routes, RESUME, max(expanded - ws.run[0].expanded, 0))


@inline
def _begin_flood(searches: Searches, ws: Workspace, routes: Routes, client: Any) -> int:
    progress = routes.progress[0]
    progress.job, client.asked, progress.aim_count = FLOOD, min(client.asked, progress.began - 1), 1
    next_flood(routes, ws)
    return _begin(searches, ws, routes)


@inline
def _open_job(searches: Searches, ws: Workspace, routes: Routes, row: int) -> int:
    progress, route = routes.progress[0], routes.records[ix(row)]
    progress.job, progress.client, progress.began, progress.is_over = AIMED, row, progress.tick + 1, False
    progress.hub, progress.within = target_of(route), zone_of(route)
    progress.aims[0], progress.aim_count = route.cell, 1
    return _begin_flood(searches, ws, routes, route) if route.deferred & FLOOD else _begin(searches, ws, routes)


@inline
def _hand_over(searches: Searches, routes: Routes, live_map: LiveMap, route: Any, count: int) -> int:
    """Make the draft a mover's route, and return the work."""
    work = redraw_start(routes, route, i64(route.left), count)
    adopt(route, routes.progress[0].hub)
    route.is_loose = target_of(route) != routes.progress[0].hub
    for cell in routes.draft[: 0 if searches.is_current else count]:
        if live_map.steps.costs[ix(cell)] > searches.forward.costs[ix(cell)]:
            doubt(routes, route)
    return work + (0 if searches.is_current else count // 8)


@subroutine
def _finish_aimed(searches: Searches, ws: Workspace, routes: Routes, live_map: LiveMap, status: int) -> int:
    """Join a mover to the search at the first cell of its present route that has been reached. Returns the work."""
    progress = routes.progress[0]
    route, most = routes.records[ix(progress.client)], 2 << progress.aim_count
    depth, node = 0, i64(route.cell)
    while not is_reached(ws, node) and depth < min(route.left, most) and progress.aim_count > 1:
        node = routes.draft[depth] = ahead(routes, route, depth + 1)
        depth += 1
    if is_reached(ws, node):
        progress.job = NO_JOB
        work = _hand_over(searches, routes, live_map, route, draft_cheapest(routes, ws, node, depth))
        return work + straighten(routes, live_map.steps, route)
    if status == FOUND and progress.aim_count < MOST_AIMS and around_of(searches.forward, node) & OPEN:
        progress.aims[progress.aim_count], progress.aim_count = node, progress.aim_count + 1
        _aim_again(searches, ws, routes, node)
        return _RETARGETING
    progress.job = NO_JOB
    if status != FOUND and searches.is_current and progress.aim_count == 1 and progress.aims[0] == route.cell:
        give_up(route, UNREACHABLE)
    return _CALL


@inline
def _work_aimed(searches: Searches, ws: Workspace, routes: Routes, live_map: LiveMap, budget: int) -> int:
    progress, run = routes.progress[0], ws.run[0]
    if progress.client == NONE or not shares_hub(
        live_map.steps, routes.records[ix(progress.client)], progress.hub, progress.within
    ):
        progress.job = NO_JOB
        return budget
    before, route = run.expanded, routes.records[ix(progress.client)]
    status = _run_job(searches, ws, routes, RESUME, min(budget, 1000 + len(routes.records) + before))
    budget, progress.uncounted = budget - (run.expanded - before), progress.uncounted + run.expanded - before
    pays, work = is_worth_a_flood(routes, live_map.steps, route, run.expanded, searches.whole)
    budget -= work
    if pays:
        return budget - _begin_flood(searches, ws, routes, route)
    return budget if status == RUNNING else budget - _finish_aimed(searches, ws, routes, live_map, status)


@subroutine
def _share(searches: Searches, ws: Workspace, routes: Routes, live_map: LiveMap, budget: int) -> tuple[int, bool]:
    """Serve the movers that a flood has passed. Returns the budget left, and whether any has yet to be served.

    One whose target is only near the hub follows the flood until the two ways may part.
    """
    progress, is_wanted = routes.progress[0], False
    budget -= 1 + len(routes.records) // 16
    for row in range(len(routes.records)):
        route = routes.records[row]
        if route.asked >= progress.began or not shares_hub(live_map.steps, route, progress.hub, progress.within):
            continue
        cell, target = i64(route.cell), target_of(route)
        if not is_reached(ws, cell) or (ws.nodes[ix(cell)].g >= ws.run[0].limit and not progress.is_over):
            is_wanted |= not progress.is_over
            budget -= row & 1
            continue
        parting = -1.0
        if target != progress.hub and not progress.within:
            if not is_reached(ws, target) or 3 * ws.nodes[ix(target)].g > ws.nodes[ix(cell)].g:
                continue
            parting = 2 * ws.nodes[ix(target)].g
        count, work = draft_apart(routes, ws, searches.forward, cell, parting)
        budget -= work + _hand_over(searches, routes, live_map, route, count)
        if budget <= 0:
            return budget, True
    return budget, is_wanted


@inline
def _work_flood(searches: Searches, ws: Workspace, routes: Routes, live_map: LiveMap, budget: int) -> int:
    progress, run = routes.progress[0], ws.run[0]
    budget, is_wanted = _share(searches, ws, routes, live_map, budget)
    if not is_wanted:
        progress.job = NO_JOB
        for row in range(len(routes.records)):
            routes.records[row].deferred &= AIMED  # Those that it could not serve go back to the router.
    elif not progress.is_over and (budget > 0 or progress.tick % 4 == 0):  # However dear the sharing, it must go on.
        before, most = run.expanded, 1000 + 2 * len(routes.records) + run.expanded // 4
        progress.is_over = (
            _run_job(searches, ws, routes, RESUME, min(max(budget, searches.whole // 16 + 1), most)) != RUNNING
        )
        budget -= run.expanded - before
    return budget


@inline
def _is_in_reach(live_map: LiveMap, route: Any, scratch: Any) -> tuple[bool, int]:
    way, work = way_in(live_map, route, target_of(route), scratch)
    if way == NONE:
        give_up(route, UNREACHABLE)
    return way != NONE, work + 1


@kernel
def work_on_jobs(
    searches: Searches, ws: Workspace, routes: Routes, live_map: LiveMap, deferred: int, budget: int
) -> int:
    """Go on with the job, and begin others while the copy is current. Returns the budget left.

    `deferred` chooses their clients, as in `next_client`.
    """
    progress, tier = routes.progress[0], 0
    while budget > 0:
        if progress.job == AIMED:
            budget = _work_aimed(searches, ws, routes, live_map, budget)
        elif progress.job == FLOOD:
            budget = _work_flood(searches, ws, routes, live_map, budget)
        else:
            row, tier = next_client(routes, progress.next_search, tier if searches.is_current else 2, deferred)
            if row == NONE:
                break
            progress.next_search = row + 1
            is_in_reach, work = _is_in_reach(live_map, routes.records[ix(row)], ws.ends)
            budget -= work + (_open_job(searches, ws, routes, row) if is_in_reach else 0)
    return budget


@inline
def _take_answer(routes: Routes, live_map: LiveMap, route: Any, costs: Any, length: int) -> int:
    """Make the router's path a route, and return the work. `costs` are those of the map that it searched.

    Tolls only make routes dearer, so a path that pays none is a cheapest. Any other must do until a job finds better.
    """
    count, is_tolled = draft_path(routes, live_map.steps, length), False
    for cell in routes.draft[: 0 if live_map.steps.even_cost else count]:
        is_tolled |= live_map.steps.costs[ix(cell)] > costs[ix(cell)] and (
            cell != target_of(route) or zone_of(route) > 0
        )
    work = 0
    if route.state == WAITING or not is_tolled:
        work = redraw_start(routes, route, i64(route.left), count) + (
            straighten(routes, live_map.steps, route) if live_map.steps.even_cost else 0
        )
        adopt(route, target_of(route))
    if is_tolled:
        doubt(routes, route)
        route.deferred = AIMED
    return work


@kernel
def ask_router(
    solver: Solver, query: Any, costs: Any, has_jumps: bool, routes: Routes, live_map: LiveMap, budget: int, whole: int
) -> Any:
    """Serve requests by the router, and leave to jobs those that it does not suit.

    `query` is the router's QUERY record, and `costs` are those of the map that it searches.

    A query cannot outlast the tick, so the last may overdraw the budget by up to half of the `whole`. Returns the
    budget left, and whether the router needs a kernel or memory. That query is then charged nothing.
    """
    progress, tier, state, pace = routes.progress[0], 0, query[0], _JUMP if has_jumps else _STEP
    while budget > 0:
        row, tier = next_client(routes, progress.next_query, tier, NO_JOB)
        if row == NONE:
            break
        route, progress.next_query = routes.records[ix(row)], row
        is_flooded = progress.job == FLOOD and route.asked < progress.began
        if is_flooded and shares_hub(live_map.steps, route, progress.hub, progress.within):
            route.deferred, budget = FLOOD, budget - (row & 1)
            continue
        if zone_of(route) > widest_zone(live_map.steps):
            route.deferred = AIMED
            continue
        is_in_reach, work = _is_in_reach(live_map, route, routes.draft)
        if not is_in_reach:
            budget -= work
            continue
        state.within, state.method = zone_of(route), BY_JUMPS
        mode, most = WITH_OPTIONS if zone_of(route) else BARE, i64(max(budget, whole // 2) / pace) + 1
        outcome = solve_by(solver, i64(mode), i64(route.cell), target_of(route), np.inf, most, True, routes.out)
        status, length = outcome[0], outcome[2]
        if status > RUNNING and status != NEEDS_ROWS:
            return budget, True
        effort = _CALL + i64(state.spent * (_CLIMB if state.method == TREE else pace))
        budget -= work + effort
        progress.uncounted += effort // 4 if state.method == TREE else effort  # A flood seldom beats the hierarchy.
        progress.next_query = row + 1
        pays, work = is_worth_a_flood(routes, live_map.steps, route, effort + length, whole)
        budget -= work
        if pays or status != FOUND:
            route.deferred = AIMED | FLOOD * pays
        else:
            budget -= _take_answer(routes, live_map, route, costs, length)
        if pays:  # The rest of its group must wait for that flood.
            progress.uncounted = UNMEASURED
            break
    return budget, False
