"""Where units stop. The first to reach a goal claims it, and the rest claim the nearest cells that are left."""

from typing import Any

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel
from ..search.plan import Plan, advance
from ..search.route import begin
from ..search.workspace import DONE, Workspace, head_of
from .arrays import CROWDED, FOLLOWING, NONE, STUCK, UNMEASURED, CrowdArrays, ahead, ask_for_route
from .ground import TRAP, span

_RIVALS = 64  # How many units are compared for each home.


@inline
def release(arrays: CrowdArrays, unit: Any) -> None:
    if unit.home != NONE:
        arrays.reservations[ix(unit.home)].owner = NONE
        unit.home = NONE


@inline
def _claim(arrays: CrowdArrays, row: int, cell: int) -> None:
    arrays.units[ix(row)].home, arrays.reservations[ix(cell)].owner = cell, row


@inline
def _can_have_goal(arrays: CrowdArrays, unit: Any) -> bool:
    """A unit that was sent to a cell has a better right to it than one that merely stopped there."""
    owner = arrays.reservations[ix(unit.goal)].owner
    if owner == NONE:
        return True
    holder = arrays.units[ix(owner)]
    return unit.ordered != 0 and (holder.goal != unit.goal or holder.ordered == 0)


@inline
def seek_home(arrays: CrowdArrays, row: int) -> None:
    """For a unit with no home: claim its goal if that is at hand, or notice that it has met the crowd around it."""
    unit = arrays.units[ix(row)]
    wanted = ahead(arrays, unit, 1)
    is_there = unit.cell == unit.goal or wanted == unit.goal
    if not is_there and (wanted == NONE or arrays.reservations[ix(wanted)].owner == NONE):
        return
    if not _can_have_goal(arrays, unit):
        unit.state, unit.left = CROWDED, 0
    elif is_there:
        owner = arrays.reservations[ix(unit.goal)].owner
        if owner != NONE:
            holder = arrays.units[ix(owner)]
            holder.home, holder.left, holder.state = NONE, 0, CROWDED
        _claim(arrays, row, unit.goal)
        arrays.pool[ix(unit.base)] = unit.goal
        unit.state, unit.left = FOLLOWING, unit.cell != unit.goal


@inline
def trade_homes(arrays: CrowdArrays, row: int) -> None:
    """Units with the same goal need not pass each other: the one in the way takes over the journey."""
    unit = arrays.units[ix(row)]
    while unit.left and unit.state == FOLLOWING:
        other_row = i64(arrays.reservations[ix(ahead(arrays, unit, 1))].occupant)
        if other_row == NONE:
            return
        other = arrays.units[ix(other_row)]
        is_settled = other.cell == other.home and other.left == 0
        is_mate = other.goal == unit.goal and other.home != NONE and other.state == FOLLOWING
        if not (is_mate and (is_settled or ahead(arrays, other, 1) == unit.cell)):
            return
        home = unit.home
        _claim(arrays, row, other.home)
        _claim(arrays, other_row, home)
        unit.base, other.base = other.base, unit.base
        unit.room, other.room = other.room, unit.room
        unit.left, other.left = other.left - 1, unit.left - 1
        unit.best = other.best = UNMEASURED
        if is_settled:
            arrays.pool[ix(unit.base)], unit.left = other.cell, 1
        row, unit = other_row, other


@inline
def _assign_nearest(arrays: CrowdArrays, plan: Plan, rows: Any, cell: int, goal: int) -> bool:
    """Give a home to the nearest of these units that is sure to reach it, and move that one to the front of `rows`."""
    best, least, region = 0, np.inf, plan.regions[ix(cell)]
    for index in range(min(len(rows), _RIVALS)):
        stands_on = i64(arrays.units[ix(rows[index])].cell)
        distance = span(plan.source, stands_on, cell)
        if distance < least and (region == plan.regions[ix(goal)] or region == plan.regions[ix(stands_on)]):
            best, least = index, distance
    if least == np.inf:
        return False
    rows[0], rows[best] = rows[best], rows[0]
    unit = arrays.units[ix(rows[0])]
    _claim(arrays, rows[0], cell)
    unit.state, unit.shared = FOLLOWING, True
    if not unit.ordered:
        unit.goal = cell
    if unit.cell != cell:
        ask_for_route(arrays, unit)
    return True


@inline
def _gather(arrays: CrowdArrays, flood: Plan, ws: Workspace, rows: Any, goal: int) -> int:
    """Find homes for units that have one goal. Returns the expansions spent."""
    assigned, costs = 0, flood.source.costs
    run = ws.run[0]
    ws.ends[0], run.starts, run.goals, run.blocked, run.keeps = goal, 1, 0, 0, True
    begin(flood, ws, np.inf, True)
    is_over = flood.regions[ix(goal)] == 0
    while assigned < len(rows) and not is_over:
        is_over = advance(flood.order, flood, ws, 1)
        cell = i64(ws.nodes[ix(head_of(ws, DONE))].next)
        if arrays.reservations[ix(cell)].owner == NONE and costs[ix(cell)] <= TRAP * costs[ix(goal)]:
            assigned += _assign_nearest(arrays, flood, rows[assigned:], cell, goal)
    for row in rows[assigned:]:
        arrays.units[ix(row)].state = STUCK
    return ws.run[0].expanded


@kernel
def assign_homes(flood: Plan, ws: Workspace, arrays: CrowdArrays, rows: Any, budget: int) -> None:
    """Find homes for CROWDED units, listed by goal, until the budget of expansions is spent."""
    first = 0
    while first < len(rows) and budget > 0:
        goal, stop = i64(arrays.units[ix(rows[first])].goal), first + 1
        while stop < len(rows) and arrays.units[ix(rows[stop])].goal == goal:
            stop += 1
        budget -= _gather(arrays, flood, ws, rows[first:stop], goal)
        first = stop
