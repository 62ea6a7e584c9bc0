"""Giving units orders, and moving them at once."""

from typing import Any

from ..grid.steps import Steps
from ..planning.arrays import FOLLOWING, NONE
from ..planning.groups import keeps_route
from ..planning.zones import is_in_zone
from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .arrays import CROWDED, CrowdArrays, start_afresh
from .homes import claim, evict, lacks_place, release
from .worlds import steps_of


@subroutine
def order(arrays: CrowdArrays, steps: Steps, row: int, goal: int, within: int) -> None:
    """Send a unit to a goal. Repeating an order changes nothing, and a goal near the last one keeps the route."""
    unit = arrays.units[ix(row)]
    old_goal, is_alike = i64(unit.goal), unit.ordered != 0 and unit.holds == 0 and unit.within == within
    if is_alike and goal == old_goal:
        return
    unit.goal, unit.within, unit.ordered, unit.holds = goal, within, True, False
    is_placed = within > 0 and unit.home != NONE and unit.state == FOLLOWING and is_in_zone(steps, unit, i64(unit.home))
    if is_placed and (unit.left == 0 or is_alike):
        return
    release(arrays, unit)
    if not within and unit.cell == goal and arrays.reservations[ix(goal)].owner == NONE:
        start_afresh(arrays, unit)
        claim(arrays, row, goal)
    elif not (is_alike and keeps_route(arrays.routes, steps, unit, old_goal)):
        start_afresh(arrays, unit)


@kernel
def send(arrays: CrowdArrays, like: Steps, rows: Any, goals: Any, within: int, leaders: Any) -> None:
    """Order some units. `goals` and `leaders` have one item, or one for each row."""
    for index in range(len(rows)):
        unit = arrays.units[ix(rows[index])]
        unit.leader = leaders[min(index, len(leaders) - 1)]
        order(arrays, steps_of(arrays, like, unit), rows[index], goals[min(index, len(goals) - 1)], within)


@inline
def _stand(arrays: CrowdArrays, row: int, holds: bool) -> None:
    """Drop the order of a unit that has no home.

    If another unit has claimed its cell, one that holds takes the cell, and an idle one looks for a home nearby.
    """
    unit = arrays.units[ix(row)]
    start_afresh(arrays, unit)
    unit.goal, unit.within, unit.leader, unit.ordered, unit.holds = unit.cell, 0, NONE, holds, holds
    if holds:
        evict(arrays, i64(unit.cell))
    unit.state = CROWDED
    if arrays.reservations[ix(unit.cell)].owner == NONE:
        claim(arrays, row, i64(unit.cell))
        unit.state = FOLLOWING


@kernel
def halt(arrays: CrowdArrays, rows: Any, holds: bool) -> None:
    """Have some units drop their orders, and hold or stand idle."""
    for row in rows:
        release(arrays, arrays.units[ix(row)])
    for row in rows:
        _stand(arrays, row, holds)


@kernel
def put(arrays: CrowdArrays, like: Steps, rows: Any, cells: Any) -> None:
    """Move units at once to distinct cells on which no other stands. One that has finished its order forgets it."""
    for row in rows:
        unit = arrays.units[ix(row)]
        is_there = unit.cell == unit.home and unit.busy == 0 and not lacks_place(steps_of(arrays, like, unit), unit)
        if is_there and unit.leader == NONE and not unit.holds:
            unit.ordered = False
        release(arrays, unit)
        arrays.reservations[ix(unit.cell)].occupant = NONE
    for index in range(len(rows)):
        row, unit = rows[index], arrays.units[ix(rows[index])]
        unit.cell, unit.busy, unit.waited, arrays.reservations[ix(cells[index])].occupant = cells[index], 0.0, 0, row
        unit.height_lag = 0
        for axis in range(2):
            unit.lag[axis] = unit.lag_before[axis] = 0
        if unit.holds or not unit.ordered:
            _stand(arrays, row, unit.holds != 0)
        else:
            unit.ordered = False  # So that its order counts as new
            order(arrays, steps_of(arrays, like, unit), row, i64(unit.goal), i64(unit.within))
