"""Finding homes for the units of a group, which cannot all stop on its goal.

With no zone, a flood from the goal finds the nearest free cells. With a zone, a short flood from the unit looks for a
free *place*, which is a cell of the zone. Failing that, a flood starts from the free places, and soon ends if guards
shut them in.
"""

from typing import Any

import numpy as np

from ..grid.steps import Steps
from ..planning.arrays import FOLLOWING, NONE, UNMEASURED, ask_for_route, give_up
from ..planning.ground import TRAP, cell_by, fewest_steps, on_one_floor, span
from ..planning.routes import adopt, redraw_start
from ..planning.zones import FEW_EXITS, LiveMap, is_in_zone, leads_to, list_zone, region_at
from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from ..search.route import BEGIN, RESUME, Loop, route_by
from ..search.workspace import DONE, VIA_BITS, Workspace, head_of, isolate, unlink
from .arrays import BARRED, CROWDED, STUCK, CrowdArrays, is_guarded, is_lost_to, start_afresh
from .homes import are_mates, claim, evict, is_free_place, lacks_place, release
from .worlds import live_map_of

_RIVALS = 64  # How many units are compared for each home.
_MIXED = 0.1  # Strangers for each member, above which a group counts as mixed.
_FARTHEST = 1 << 13  # Expansions in which a home must turn up, and four more for each unit
_WIDEST_LOOK = 4096  # Expansions spent on looking round a zone
_EXPANSION = 3  # The work of one expansion, with a look at its cell


@inline
def _begin(flood: Loop, ws: Workspace, arrays: CrowdArrays, starts: int, blocked: int) -> None:
    """Begin a flood from the first so many of `ws.ends`."""
    run = ws.run[0]
    ws.ends[ix(starts)], run.starts, run.goals, run.blocked, run.keeps = blocked, starts, 0, blocked != NONE, True
    run.primed = False  # The router, which shares the workspace, may have left a query unfinished.
    route_by(flood, ws, BEGIN, 0, np.inf, -1, arrays.routes.out)


@inline
def _next_cell(flood: Loop, ws: Workspace, arrays: CrowdArrays) -> Any:
    """The flood's next nearest cell, or NONE once there are no more or it has gone too far."""
    done, expanded = head_of(ws, DONE), ws.run[0].expanded
    if ws.nodes[ix(done)].prev == done and expanded <= _FARTHEST + 4 * len(arrays.units):
        route_by(flood, ws, RESUME, 0, np.inf, 4 + min(expanded // 4, 60), arrays.routes.out)
    cell = i64(ws.nodes[ix(done)].prev)
    if cell == done:
        return i64(NONE)
    unlink(ws.nodes, cell)
    isolate(ws.nodes, cell)
    return cell


@inline
def _assign_nearest(arrays: CrowdArrays, live_map: LiveMap, rows: Any, cell: int, goal: int) -> bool:
    """Give a home to the nearest of these units that is sure to reach it, and move that one to the front of `rows`."""
    best, least, region = 0, np.inf, region_at(live_map, cell)
    for index in range(min(len(rows), _RIVALS)):
        stands_on = i64(arrays.units[ix(rows[index])].cell)
        distance = span(live_map.steps, stands_on, cell)
        if distance < least and (region == region_at(live_map, goal) or region == region_at(live_map, stands_on)):
            best, least = index, distance
    if least == np.inf:
        return False
    rows[0], rows[best] = rows[best], rows[0]
    unit = arrays.units[ix(rows[0])]
    claim(arrays, rows[0], cell)
    adopt(unit, cell)
    if unit.cell != cell:
        ask_for_route(arrays.routes, unit)
    return True


@subroutine
def _gather(flood: Loop, ws: Workspace, arrays: CrowdArrays, live_map: LiveMap, rows: Any, budget: int) -> int:
    """Give units that have one goal the free cells nearest it on its floor. Returns the work."""
    goal, costs = i64(arrays.units[ix(rows[0])].goal), flood.plan.source.costs
    assigned, work, cell = 0, 0, goal if region_at(live_map, goal) else NONE
    if cell != NONE:
        ws.ends[0] = goal
        _begin(flood, ws, arrays, 1, NONE)
    # Getting past the cells that are taken is paid for however small the budget, or a large group could never grow.
    while assigned < len(rows) and cell != NONE and (work < budget or not assigned):
        cell = _next_cell(flood, ws, arrays)
        if cell != NONE and arrays.reservations[ix(cell)].owner == NONE and costs[ix(cell)] <= TRAP * costs[ix(goal)]:
            work += 8 + min(len(rows) - assigned, _RIVALS) // 4
            if on_one_floor(live_map.steps, cell, goal) and not is_lost_to(arrays, arrays.units[ix(rows[0])], cell):
                assigned += _assign_nearest(arrays, live_map, rows[assigned:], cell, goal)
    for row in rows[assigned : len(rows) if cell == NONE else 0]:
        give_up(arrays.units[ix(row)], STUCK)
    return work + _EXPANSION * ws.run[0].expanded


@inline
def _parent(ws: Workspace, cell: int) -> Any:
    return i64(ws.nodes[ix(cell)].parent >> VIA_BITS)


@inline
def _list_free_places(arrays: CrowdArrays, live_map: LiveMap, unit: Any, out: Any) -> tuple[int, int]:
    """Write the free cells of a unit's zone that are in its region. Returns their number, and the zone's size."""
    count, size = 0, list_zone(live_map.steps, i64(unit.goal), i64(unit.within), out)
    for cell in out[:size]:
        out[ix(count)] = cell
        is_joined = region_at(live_map, cell) == region_at(live_map, i64(unit.cell))
        count += is_joined and is_free_place(arrays, live_map.steps, unit, cell)
    return count, size


@subroutine
def _look_round(flood: Loop, ws: Workspace, arrays: CrowdArrays, steps: Steps, row: int) -> tuple[int, int, bool]:
    """Flood a short way from a unit, for a free place or else the free cell nearest its goal.

    Returns that cell or NONE; the length of the way there, which is in the draft; and whether the unit is shut in.
    """
    unit, draft = arrays.units[ix(row)], arrays.routes.draft
    goal, best, least, is_shut_in = i64(unit.goal), NONE, UNMEASURED, False
    ws.ends[0] = unit.cell
    _begin(flood, ws, arrays, 1, goal if unit.leader != NONE and goal != unit.cell else NONE)
    while least > unit.within and (best == NONE or ws.run[0].expanded < min(16 * (unit.within + 4) ** 2, _WIDEST_LOOK)):
        cell = _next_cell(flood, ws, arrays)
        is_shut_in = cell == NONE or (best != NONE and is_guarded(arrays, cell))
        if is_shut_in:
            break
        distance, owner = fewest_steps(steps, cell, goal), arrays.reservations[ix(cell)].owner
        is_free = owner in (np.int32(NONE), np.int32(row)) and not is_lost_to(arrays, unit, cell)
        if distance < least and (is_free or (distance <= unit.within and is_free_place(arrays, steps, unit, cell))):
            fair = TRAP * steps.costs[ix(unit.cell)] * (1 + span(steps, i64(unit.cell), cell))
            if ws.nodes[ix(cell)].g <= fair or best == NONE:
                best, least = cell, distance
    count, cell = 0, best
    while best != NONE and cell != unit.cell and count < len(draft):
        draft[count], cell, count = cell, _parent(ws, cell), count + 1
    for index in range(count // 2):
        draft[index], draft[count - 1 - index] = draft[count - 1 - index], draft[index]
    return best, count * (cell == unit.cell), is_shut_in


@subroutine
def _look_from_places(flood: Loop, ws: Workspace, arrays: CrowdArrays, steps: Steps, unit: Any, places: int) -> Any:
    """Flood toward a unit from the free places in `ws.ends`, which soon ends if guards shut them in.

    Returns the place that seems nearest or NONE, and the length of the way in the draft: 0 if none has turned up.
    """
    start, nearest, least = i64(unit.cell), NONE, np.inf
    _begin(flood, ws, arrays, places, i64(unit.goal) if unit.leader != NONE else NONE)
    while nearest != start and ws.run[0].expanded < places + _WIDEST_LOOK:
        cell = _next_cell(flood, ws, arrays)
        if cell == NONE or is_guarded(arrays, cell):
            return i64(NONE), 0
        if span(steps, cell, start) < least:
            nearest, least = cell, span(steps, cell, start)
    if nearest != start and unit.leader != NONE and not is_guarded(arrays, i64(unit.goal)):
        return i64(NONE), 0  # The planner might route it through its leader.
    count, cell = 0, nearest
    while _parent(ws, cell) != cell:
        cell = _parent(ws, cell)
        if nearest == start and count < len(arrays.routes.draft):
            arrays.routes.draft[count], count = cell, count + 1
    return cell, count


@subroutine
def _place(flood: Loop, ws: Workspace, arrays: CrowdArrays, live_map: LiveMap, row: int) -> int:
    """Give a unit the free cell of its zone that it can reach soonest, or else one close by. Returns the work."""
    unit, steps = arrays.units[ix(row)], live_map.steps
    best, count, is_shut_in = _look_round(flood, ws, arrays, steps, row)
    work = _EXPANSION * ws.run[0].expanded
    if best == NONE:
        give_up(unit, STUCK)
        return work
    if not is_shut_in and not is_in_zone(steps, unit, best):
        places, size = _list_free_places(arrays, live_map, unit, ws.ends)
        work += size // 2
        if places:
            place, length = _look_from_places(flood, ws, arrays, steps, unit, places)
            work += _EXPANSION * ws.run[0].expanded
            if place != NONE:
                best, count = place, length
    if unit.home != best:
        release(arrays, unit)
        evict(arrays, best)
        claim(arrays, row, best)
        unit.queued = 0
    adopt(unit, best)
    if not count and best != unit.cell:
        if unit.queued == BARRED:  # The planner would find the same route again.
            return work
        ask_for_route(arrays.routes, unit)
    return work + redraw_start(arrays.routes, unit, i64(unit.left), count)


@kernel
def assign_homes(
    back: Loop, out: Loop, ws: Workspace, arrays: CrowdArrays, live_map: LiveMap, rows: Any, budget: int
) -> int:
    """Find homes for a world's CROWDED units, listed by goal, with a flood each way. Returns the budget left."""
    first = 0
    while first < len(rows) and budget > 0:
        unit, stop = arrays.units[ix(rows[first])], first + 1
        if unit.within:
            budget -= _place(out, ws, arrays, live_map, rows[first])
        else:
            while stop < len(rows) and are_mates(unit, arrays.units[ix(rows[stop])]):
                stop += 1
            budget -= _gather(back, ws, arrays, live_map, rows[first:stop], budget)
        first = stop
    return budget


@inline
def _may_move_up(arrays: CrowdArrays, like: LiveMap, unit: Any) -> bool:
    if unit.home == NONE or unit.home == unit.goal or unit.within or arrays.reservations[ix(unit.goal)].owner != NONE:
        return False
    live_map = live_map_of(arrays, like, unit)
    is_quick = len(live_map.exits) <= FEW_EXITS or region_at(live_map, i64(unit.cell)) == region_at(
        live_map, i64(unit.goal)
    )
    is_open = is_quick and not is_lost_to(arrays, unit, i64(unit.goal))
    return is_open and leads_to(live_map, i64(unit.cell), i64(unit.goal))


@inline
def _successor(arrays: CrowdArrays, like: LiveMap, outermost: int) -> int:
    """Choose the unit of a group that is to move onto its empty goal.

    Mates that meet trade homes, so if the outermost sets out, those between each move up and leave no hole. Where
    groups are mixed it would have to shove through strangers, so the nearest is chosen instead.
    """
    unit = arrays.units[ix(outermost)]
    goal, steps = i64(unit.goal), live_map_of(arrays, like, unit).steps
    nearest, least = outermost, span(steps, i64(unit.home), goal)
    radius = min(fewest_steps(steps, i64(unit.home), goal), i64(np.sqrt(len(arrays.units))) + 1)
    members = strangers = 0
    for dy in range(-radius, radius + 1):
        for dx in range(-radius, radius + 1):
            cell = cell_by(steps, goal, dx, dy)
            owner = i64(arrays.reservations[ix(cell)].owner if cell >= 0 else NONE)
            if owner == NONE:
                continue
            is_mate = are_mates(unit, arrays.units[ix(owner)])
            members, strangers = members + is_mate, strangers + (not is_mate)
            if is_mate and span(steps, cell, goal) < least and _may_move_up(arrays, like, arrays.units[ix(owner)]):
                nearest, least = owner, span(steps, cell, goal)
    return nearest if strangers > _MIXED * members else outermost


@inline
def _claim_to_goal(live_map: LiveMap, unit: Any) -> float:
    return span(live_map.steps, i64(unit.home), i64(unit.goal)) + (1 << 20) * unit.ordered


@subroutine
def refill_goals(arrays: CrowdArrays, live_map: LiveMap) -> None:
    """Give each goal that has been left empty to a unit of the group around it."""
    for row in range(len(arrays.units)):
        unit = arrays.units[row]
        if _may_move_up(arrays, live_map, unit):
            best = arrays.reservations[ix(unit.goal)].taker
            if best == NONE or _claim_to_goal(live_map, unit) > _claim_to_goal(live_map, arrays.units[ix(best)]):
                arrays.reservations[ix(unit.goal)].taker = row
    for row in range(len(arrays.units)):
        goal = i64(arrays.units[row].goal)
        if (
            arrays.units[row].home not in (np.int32(NONE), np.int32(goal))
            and arrays.reservations[ix(goal)].taker == row
        ):
            arrays.reservations[ix(goal)].taker = NONE
            if arrays.reservations[ix(goal)].owner == NONE:
                chosen = _successor(arrays, live_map, row)
                unit = arrays.units[ix(chosen)]
                release(arrays, unit)
                claim(arrays, chosen, goal)
                start_afresh(arrays, unit)


@subroutine
def refill_zones(arrays: CrowdArrays, like: LiveMap, scratch: Any) -> None:
    """Have units that wait outside a zone look for a place again: one unit for each free cell of the zone."""
    goal, within, world, free = NONE, 0, 0, 0
    for row in range(len(arrays.units)):
        unit = arrays.units[row]
        live_map = live_map_of(arrays, like, unit)
        if unit.state != FOLLOWING or not lacks_place(live_map.steps, unit):
            continue
        if unit.goal != goal or unit.within != within or unit.world != world:
            goal, within, world = i64(unit.goal), i64(unit.within), i64(unit.world)
            free = _list_free_places(arrays, live_map, unit, scratch)[0]
        if free:
            unit.state, free = CROWDED, free - 1
