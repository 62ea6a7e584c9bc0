"""Short searches on the map as it is, which keep units walking while whole routes take their time."""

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
    CrowdArrays,
    ahead,
    ask_for_route,
    doubt,
    end_of,
    in_turn,
    target_of,
)
from .ground import TRAP, fewest_steps, straight_walk
from .guides import NO_SPREAD, count_hops, forget_hops, next_waypoint
from .routes import adopt, draft_path, is_broken, redraw_end, redraw_start, set_off
from .zones import Land, region_at, way_in, zone_of

_EXPANSION = 2  # The work of one, with no move pruned
_CALL = 12
_AT_HAND, _AT_HAND_SEARCH = 12, 400  # A target so many steps away is worth a search of so many expansions.
_BYPASS, _BYPASS_SEARCH = 12, 1000  # Steps along a broken route at which a unit aims to rejoin it, likewise
_WIDEST_GAP = 16  # Steps between the end of a route and a target that mending may have to cover
_NARROW_GAP = 4  # If it fails to cover so few, a wall lies between, and the whole route may be wrong.
_PATIENCE = 8  # Ticks for which a unit with no route just walks straight
_STRETCH, _STRETCH_SEARCH, _RUNNING_OUT = 24, 2000, 6  # A guided unit's steps; what one may take; when it wants more
_WAYPOINT = 60


@inline
def _draft_search(local: Loop, ws: Workspace, arrays: CrowdArrays, start: int, goal: int, most: int) -> tuple[int, int]:
    """Returns the cells in the draft, or NONE if no way turned up, and the work."""
    status, _, length, expanded, _, _ = route_by(local, ws, start, goal, np.inf, most, arrays.out)
    is_found = status == FOUND and length <= len(arrays.out)
    return draft_path(arrays, local.plan.source, length) if is_found else NONE, _CALL + _EXPANSION * expanded


@subroutine
def _bypass(local: Loop, ws: Workspace, arrays: CrowdArrays, land: Land, unit: Any) -> int:
    depth = min(i64(unit.left), _BYPASS)
    while depth < min(unit.left, 4 * _BYPASS) and not region_at(land, ahead(arrays, unit, depth)):
        depth += 1
    count, work = _draft_search(local, ws, arrays, i64(unit.cell), ahead(arrays, unit, depth), _BYPASS_SEARCH)
    if count != NONE:
        return work + redraw_start(arrays, unit, depth, count)
    unit.left = 0
    ask_for_route(arrays, unit)
    return work


@subroutine
def _mend_end(local: Loop, ws: Workspace, arrays: CrowdArrays, land: Land, unit: Any) -> int:
    """A route that cannot be mended stays as it is, and its unit asks for another when it nears the end."""
    target, unit.is_loose = target_of(unit), False
    gap = fewest_steps(land.steps, end_of(arrays, unit), target)
    if gap > _WIDEST_GAP or gap <= zone_of(unit) or not region_at(land, target):
        return 1
    dropped = min(i64(unit.left), 2 * gap + 2)
    start = i64(arrays.pool[ix(unit.base + dropped)] if dropped < unit.left else unit.cell)
    count, work = _draft_search(local, ws, arrays, start, target, 64 + 16 * gap * gap)
    if count == NONE:
        if gap <= _NARROW_GAP:
            doubt(arrays, unit)
        return work
    return work + redraw_end(arrays, unit, dropped, count)


@subroutine
def _try_direct(local: Loop, ws: Workspace, arrays: CrowdArrays, unit: Any) -> int:
    count, work = _draft_search(local, ws, arrays, i64(unit.cell), target_of(unit), _AT_HAND_SEARCH)
    if count != NONE:
        work += redraw_start(arrays, unit, i64(unit.left), count)
        adopt(unit, target_of(unit))
    return work


@inline
def _draft_stretch(local: Loop, ws: Workspace, arrays: CrowdArrays, start: int, goal: int, is_rushed: bool) -> Any:
    """A straight walk will do on even ground, and in a rush on any that is no trap."""
    steps = local.plan.source
    count, cost = straight_walk(steps, start, goal, arrays.draft[: 4 * _STRETCH])
    if cost <= (TRAP / 8 if is_rushed else 1.5) * count * min(steps.costs[ix(start)], steps.costs[ix(goal)]):
        return count, count // 4
    return _draft_search(local, ws, arrays, start, goal, _STRETCH_SEARCH)


@subroutine
def _guide(local: Loop, ws: Workspace, arrays: CrowdArrays, land: Land, unit: Any, goal: int, is_rushed: bool) -> int:
    """Lengthen a unit's makeshift route toward a goal from which the hops have been counted. Returns the work."""
    work, unit.anchor = 0, GUIDED
    while unit.left < _STRETCH and end_of(arrays, unit) != goal and work < _STRETCH_SEARCH:
        start = end_of(arrays, unit)
        if not land.hops[ix(land.chunks.pieces[ix(start)])]:
            break
        count, effort = _draft_stretch(local, ws, arrays, start, next_waypoint(land, start, goal), is_rushed)
        work += _WAYPOINT + effort
        if count == NONE:
            unit.anchor = BEYOND_GUIDING
            break
        before = unit.left
        work += redraw_end(arrays, unit, 0, count)
        if unit.left == before:
            break
    return work


@inline
def _wants_guide(arrays: CrowdArrays, unit: Any) -> bool:
    if unit.anchor == UNGUIDED:
        return unit.left == 0 or (unit.left < _RUNNING_OUT and arrays.clock[0].tick - unit.asked > _PATIENCE)
    return unit.anchor == GUIDED and unit.left < _RUNNING_OUT and end_of(arrays, unit) != target_of(unit)


@inline
def _earn_mending(arrays: CrowdArrays, whole: int) -> None:
    """Goals that move in every tick would otherwise take the whole budget, for ends that are still far off."""
    clock = arrays.clock[0]
    earned = (clock.tick - clock.mended_at) * (200 + len(arrays.units) // 2)
    clock.mending, clock.mended_at = min(clock.mending + earned, whole // 4 + 1), clock.tick


@kernel
def make_shift(
    local: Loop, ws: Workspace, arrays: CrowdArrays, land: Land, budget: int, whole: int, guides: bool
) -> int:
    """Go once round the units, from the first that the last round had no budget for. Returns the budget left."""
    clock, units, steps = arrays.clock[0], arrays.units, land.steps
    first, given, spread, is_short = clock.next_guide % max(len(units), 1), budget, NO_SPREAD, False
    for turn in range(len(units)):
        row = in_turn(first, turn, len(units))
        unit = units[ix(row)]
        if unit.state != WAITING and not (unit.state == FOLLOWING and (unit.doubts or unit.is_loose)):
            continue
        if budget <= 0 and not is_short:
            clock.next_guide, is_short = row, True
        if budget > 0 and (unit.doubts or unit.state == WAITING) and is_broken(arrays, steps, unit):
            budget -= _bypass(local, ws, arrays, land, unit)
        if unit.state == FOLLOWING:
            if unit.is_loose and budget > 0:
                _earn_mending(arrays, whole)
                work = _mend_end(local, ws, arrays, land, unit) if clock.mending > 0 else 0
                budget, clock.mending = budget - work, clock.mending - work
            continue
        target = target_of(unit)
        if unit.left == 0 and unit.anchor == UNGUIDED:
            if budget > 0 and fewest_steps(steps, i64(unit.cell), target) <= _AT_HAND:
                budget -= _try_direct(local, ws, arrays, unit)
            if unit.state == FOLLOWING:
                continue
            set_off(arrays, steps, unit, 1.0)
        if guides and budget > 0 and _wants_guide(arrays, unit):
            goal, work = way_in(land, unit, target, ws.ends)
            had_plenty, budget = 2 * budget > given, budget - work
            if goal != NONE and region_at(land, end_of(arrays, unit)):
                spread, work = count_hops(land, spread, goal, end_of(arrays, unit), budget)
                budget -= work
                if land.hops[ix(land.chunks.pieces[ix(end_of(arrays, unit))])]:
                    budget -= _guide(local, ws, arrays, land, unit, goal, not had_plenty)
                elif had_plenty or budget > 0:
                    unit.anchor = BEYOND_GUIDING
        if unit.left == 0 and unit.anchor != GUIDED:
            set_off(arrays, steps, unit, TRAP / 8 if guides else 1.0)
    forget_hops(land, spread)
    return budget
