"""Interim routes: short searches on the map as it is, which keep movers walking until their whole routes come.

They lead toward the next door between chunks, round an edit, or to a goal that has moved.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from ..search.plan import FOUND
from ..search.route import Loop, route_by
from ..search.workspace import Workspace
from .arrays import (
    BEYOND_GUIDING,
    FOLLOWING,
    GUIDED,
    NONE,
    UNGUIDED,
    WAITING,
    Routes,
    ahead,
    ask_for_route,
    doubt,
    end_of,
    in_turn,
    target_of,
)
from .ground import TRAP, fewest_steps, is_move, straight_walk
from .guides import NO_SPREAD, count_hops, forget_hops, next_waypoint
from .routes import adopt, draft_path, redraw_end, redraw_start, set_off
from .zones import LiveMap, region_at, way_in, zone_of

_EXPANSION = 2  # The work of one expansion, with no move pruned
_CALL = 12
_AT_HAND, _AT_HAND_SEARCH = 12, 400  # A target so many steps away is worth a search of so many expansions.
_BYPASS, _BYPASS_SEARCH = 12, 1000  # A mover rejoins a broken route so many steps on, in so many expansions.
_WIDEST_GAP = 16  # Steps between the end of a route and a target that mending may have to cover
_NARROW_GAP = 4  # If mending fails to cover so few steps, a wall lies between, and the whole route may be wrong.
_STRAIGHT_TICKS = 8  # Ticks for which a mover with no route just walks straight
# The steps in one stretch of a guide; the most work for a stretch; and the steps left below which another is wanted
_STRETCH, _STRETCH_SEARCH, _RUNNING_OUT = 24, 2000, 6
_WAYPOINT, _SETTING_OFF = 60, 4  # The work of choosing a waypoint, and that of a few straight steps


@inline
def _draft_search(local: Loop, ws: Workspace, routes: Routes, start: int, goal: int, most: int) -> tuple[int, int]:
    """Search a short way. Returns the cells in the draft, or NONE if no way turned up, and the work."""
    status, _, length, expanded, _, _ = route_by(local, ws, start, goal, np.inf, most, routes.out)
    is_found = status == FOUND and length <= len(routes.out)
    return draft_path(routes, local.plan.source, length) if is_found else NONE, _CALL + _EXPANSION * expanded


@subroutine
def _bypass(local: Loop, ws: Workspace, routes: Routes, live_map: LiveMap, route: Any) -> int:
    depth = min(i64(route.left), _BYPASS)
    while depth < min(route.left, 4 * _BYPASS) and not region_at(live_map, ahead(routes, route, depth)):
        depth += 1
    count, work = _draft_search(local, ws, routes, i64(route.cell), ahead(routes, route, depth), _BYPASS_SEARCH)
    if count != NONE:
        return work + redraw_start(routes, route, depth, count)
    route.left = 0
    ask_for_route(routes, route)
    return work


@subroutine
def _mend_end(local: Loop, ws: Workspace, routes: Routes, live_map: LiveMap, route: Any) -> int:
    """Lead the end of a route to its target. If that fails, its mover asks for another when it nears the end."""
    target, route.is_loose = target_of(route), False
    gap = fewest_steps(live_map.steps, end_of(routes, route), target)
    if gap > _WIDEST_GAP or gap <= zone_of(route) or not region_at(live_map, target):
        return 1
    dropped = min(i64(route.left), 2 * gap + 2)
    start = i64(routes.pool[ix(route.base + dropped)] if dropped < route.left else route.cell)
    count, work = _draft_search(local, ws, routes, start, target, 64 + 16 * gap * gap)
    if count == NONE:
        if gap <= _NARROW_GAP:
            doubt(routes, route)
        return work
    return work + redraw_end(routes, route, dropped, count)


@subroutine
def _try_direct(local: Loop, ws: Workspace, routes: Routes, route: Any) -> int:
    count, work = _draft_search(local, ws, routes, i64(route.cell), target_of(route), _AT_HAND_SEARCH)
    if count != NONE:
        work += redraw_start(routes, route, i64(route.left), count)
        adopt(route, target_of(route))
    return work


@inline
def _draft_stretch(local: Loop, ws: Workspace, routes: Routes, start: int, goal: int, is_rushed: bool) -> Any:
    """Draft the way to a waypoint. A straight walk will do on even ground, and in a rush on any that is no trap."""
    steps = local.plan.source
    count, cost = straight_walk(steps, start, goal, routes.draft[: 4 * _STRETCH])
    if cost <= (TRAP / 8 if is_rushed else 1.5) * count * min(steps.costs[ix(start)], steps.costs[ix(goal)]):
        return count, count // 4
    return _draft_search(local, ws, routes, start, goal, _STRETCH_SEARCH)


@subroutine
def _guide(
    local: Loop, ws: Workspace, routes: Routes, live_map: LiveMap, route: Any, goal: int, is_rushed: bool
) -> int:
    """Lengthen a mover's interim route toward a goal from which the hops have been counted. Returns the work."""
    work, route.anchor = 0, GUIDED
    while route.left < _STRETCH and end_of(routes, route) != goal and work < _STRETCH_SEARCH:
        start = end_of(routes, route)
        if not live_map.hops[ix(live_map.chunks.pieces[ix(start)])]:
            break
        count, effort = _draft_stretch(local, ws, routes, start, next_waypoint(live_map, start, goal), is_rushed)
        work += _WAYPOINT + effort
        if count == NONE:
            route.anchor = BEYOND_GUIDING
            break
        before = route.left
        work += redraw_end(routes, route, 0, count)
        if route.left == before:
            break
    return work


@inline
def guide_mover(
    steps: Any,
    local: Loop,
    ws: Workspace,
    routes: Routes,
    live_map: LiveMap,
    route: Any,
    spread: Any,
    budget: int,
    had_plenty: bool,
) -> tuple[Any, int]:
    """Lead a waiting mover toward the next door on its way. Returns the spread of the hops, and the budget left."""
    goal, work = way_in(live_map, route, target_of(route), ws.ends)
    budget -= work
    if goal != NONE and region_at(live_map, end_of(routes, route)):
        spread, work = count_hops(live_map, spread, goal, end_of(routes, route), budget)
        budget -= work
        if live_map.hops[ix(live_map.chunks.pieces[ix(end_of(routes, route))])]:
            budget -= _guide(local, ws, routes, live_map, route, goal, not had_plenty)
        elif had_plenty or budget > 0:
            route.anchor = BEYOND_GUIDING
    return spread, budget


@inline
def _wants_guide(routes: Routes, route: Any) -> bool:
    if route.anchor == UNGUIDED:
        return route.left == 0 or (
            route.left < _RUNNING_OUT and routes.progress[0].tick - route.asked > _STRAIGHT_TICKS
        )
    return route.anchor == GUIDED and route.left < _RUNNING_OUT and end_of(routes, route) != target_of(route)


@inline
def _earn_mending(routes: Routes, whole: int) -> None:
    """Top up the budget for mending routes' ends. With no limit, goals that move in every tick would take it all."""
    progress = routes.progress[0]
    earned = (progress.tick - progress.mended_at) * (200 + len(routes.records) // 2)
    progress.mending, progress.mended_at = min(progress.mending + earned, whole // 4 + 1), progress.tick


@kernel
def plan_interim(
    local: Loop, ws: Workspace, routes: Routes, live_map: LiveMap, budget: int, whole: int, guides: bool
) -> int:
    """Give interim routes to the movers that need them. Returns the budget left.

    It goes once round the movers, from the first that the last round had no budget for.
    """
    progress, records, steps = routes.progress[0], routes.records, live_map.steps
    first, given, spread, is_short = progress.next_guide % max(len(records), 1), budget, NO_SPREAD, False
    for turn in range(len(records)):
        row = in_turn(first, turn, len(records))
        route = records[ix(row)]
        if route.state != WAITING and not (route.state == FOLLOWING and (route.doubts or route.is_loose)):
            continue
        if budget <= 0 and not is_short:
            progress.next_guide, is_short = row, True
        is_suspect = budget > 0 and route.left > 0 and (route.doubts != 0 or route.state == WAITING)
        if is_suspect and not is_move(steps, i64(route.cell), ahead(routes, route, 1)):
            budget -= _bypass(local, ws, routes, live_map, route)
        if route.state == FOLLOWING:
            if route.is_loose and budget > 0:
                _earn_mending(routes, whole)
                work = _mend_end(local, ws, routes, live_map, route) if progress.mending > 0 else 0
                budget, progress.mending = budget - work, progress.mending - work
            continue
        target = target_of(route)
        if route.left == 0 and route.anchor == UNGUIDED:
            if budget > 0 and fewest_steps(steps, i64(route.cell), target) <= _AT_HAND:
                budget -= _try_direct(local, ws, routes, route)
            if route.state == FOLLOWING:
                continue
            if guides:
                set_off(routes, steps, route, 1.0)
        if guides and budget > 0 and _wants_guide(routes, route):
            spread, budget = guide_mover(steps, local, ws, routes, live_map, route, spread, budget, 2 * budget > given)
        if route.left == 0 and route.anchor != GUIDED:
            set_off(routes, steps, route, TRAP / 8)
            budget -= 0 if guides else _SETTING_OFF
    forget_hops(live_map, spread)
    return budget
