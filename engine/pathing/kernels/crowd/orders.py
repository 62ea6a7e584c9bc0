"""Giving units orders."""

from typing import Any

from ..grid.steps import Steps
from ..planning.arrays import FOLLOWING, NONE
from ..planning.groups import keeps_route
from ..planning.zones import is_in_zone
from ..runtime.compiler import i64, ix, kernel, subroutine
from .arrays import CROWDED, CrowdArrays, start_afresh
from .homes import claim, evict, release


@subroutine
def order(arrays: CrowdArrays, steps: Steps, row: int, goal: int, within: int) -> None:
    """Send a unit to a goal. Repeating its order changes nothing, and one that is near it leaves it on its way."""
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
def send(arrays: CrowdArrays, steps: Steps, rows: Any, goals: Any, within: int, leaders: Any) -> None:
    """Order some units. `goals` and `leaders` have one item, or one for each row."""
    for index in range(len(rows)):
        arrays.units[ix(rows[index])].leader = leaders[min(index, len(leaders) - 1)]
        order(arrays, steps, rows[index], goals[min(index, len(goals) - 1)], within)


@kernel
def halt(arrays: CrowdArrays, rows: Any, holds: bool) -> None:
    """Drop orders. A unit that holds takes its cell from any other that has claimed it; an idle one looks about."""
    for row in rows:
        release(arrays, arrays.units[ix(row)])
    for row in rows:
        unit = arrays.units[ix(row)]
        start_afresh(arrays, unit)
        unit.goal, unit.within, unit.leader, unit.ordered, unit.holds = unit.cell, 0, NONE, holds, holds
        if holds:
            evict(arrays, i64(unit.cell))
        unit.state = CROWDED
        if arrays.reservations[ix(unit.cell)].owner == NONE:
            claim(arrays, row, i64(unit.cell))
            unit.state = FOLLOWING
