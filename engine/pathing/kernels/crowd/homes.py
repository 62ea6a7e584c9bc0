"""The cells that units stop on. A unit claims one only when it comes near, and may trade it with a mate."""

from typing import Any

import numpy as np

from ..grid.steps import Steps
from ..planning.arrays import FOLLOWING, NONE, UNMEASURED, ahead, end_of
from ..planning.ground import TRAP, move_cost
from ..planning.routes import adopt
from ..planning.zones import is_in_zone
from ..runtime.compiler import i64, inline, ix
from .arrays import CROWDED, CrowdArrays, is_lost_to, note_wish
from .worlds import steps_of

_APPROACH = 4  # Steps from its zone at which a unit chooses its place
_LONGEST_TRADE = 64  # The steps of a route that a unit of another world may take over


@inline
def release(arrays: CrowdArrays, unit: Any) -> None:
    if unit.home != NONE:
        arrays.reservations[ix(unit.home)].owner = NONE
        unit.home, arrays.counters[0].vacated = NONE, True


@inline
def claim(arrays: CrowdArrays, row: int, cell: int) -> None:
    arrays.units[ix(row)].home, arrays.reservations[ix(cell)].owner = cell, row


@inline
def evict(arrays: CrowdArrays, cell: int) -> None:
    owner = arrays.reservations[ix(cell)].owner
    if owner != NONE:
        arrays.reservations[ix(cell)].owner = NONE
        unit = arrays.units[ix(owner)]
        unit.home, unit.left, unit.state, arrays.counters[0].vacated = NONE, 0, CROWDED, True
        note_wish(arrays, unit)


@inline
def lacks_place(steps: Steps, unit: Any) -> bool:
    """Is a unit's home only somewhere to wait, outside its zone?"""
    return unit.within > 0 and unit.home != NONE and not is_in_zone(steps, unit, i64(unit.home))


@inline
def is_free_place(arrays: CrowdArrays, steps: Steps, unit: Any, cell: int) -> bool:
    """May a unit claim this cell of its zone? It may take the cell from an owner that is only waiting there."""
    owner = arrays.reservations[ix(cell)].owner
    is_free = owner == NONE or lacks_place(steps_of(arrays, steps, arrays.units[ix(owner)]), arrays.units[ix(owner)])
    return is_free and not is_lost_to(arrays, unit, cell) and (cell != unit.goal or unit.leader == NONE)


@inline
def are_mates(unit: Any, other: Any) -> bool:
    return other.goal == unit.goal and other.within == unit.within and other.ordered == unit.ordered and not other.holds


@inline
def _can_have_goal(arrays: CrowdArrays, unit: Any) -> bool:
    """May a unit claim its goal? One that was sent to a cell may take it from one that merely stopped there."""
    owner = arrays.reservations[ix(unit.goal)].owner
    if is_lost_to(arrays, unit, i64(unit.goal)):
        return False
    if owner == NONE:
        return True
    holder = arrays.units[ix(owner)]
    return unit.ordered != 0 and (holder.goal != unit.goal or holder.ordered == 0 or holder.within > 0)


@inline
def _seek_place(arrays: CrowdArrays, steps: Steps, row: int) -> None:
    """Claim a cell of a unit's zone if one is at hand, or notice that it has met the crowd there."""
    unit = arrays.units[ix(row)]
    is_there = is_in_zone(steps, unit, i64(unit.cell))
    place = i64(unit.cell) if is_there else end_of(arrays.routes, unit)
    if is_there or (unit.state == FOLLOWING and unit.left <= _APPROACH and is_in_zone(steps, unit, place)):
        is_free = arrays.reservations[ix(place)].owner == NONE and not is_lost_to(arrays, unit, place)
        if is_free and (unit.leader == NONE or place != unit.goal):
            claim(arrays, row, place)
            adopt(unit, place)
            unit.left *= not is_there
        else:
            unit.state = CROWDED
    elif unit.left:
        owner = arrays.reservations[ix(ahead(arrays.routes, unit, 1))].owner
        if owner != NONE and are_mates(unit, arrays.units[ix(owner)]):
            unit.state = CROWDED


@inline
def seek_home(arrays: CrowdArrays, steps: Steps, row: int) -> None:
    """Have a unit with no home claim its goal if that is at hand, or notice that it has met the crowd round it."""
    unit = arrays.units[ix(row)]
    if unit.within:
        _seek_place(arrays, steps, row)
        return
    wanted = ahead(arrays.routes, unit, 1)
    is_there = unit.cell == unit.goal or wanted == unit.goal
    if not is_there and (wanted == NONE or arrays.reservations[ix(wanted)].owner == NONE):
        return
    if not _can_have_goal(arrays, unit):
        unit.state, unit.left = CROWDED, 0
    elif is_there:
        evict(arrays, i64(unit.goal))
        claim(arrays, row, unit.goal)
        arrays.routes.pool[ix(unit.base)], unit.left = unit.goal, unit.cell != unit.goal
        adopt(unit, i64(unit.goal))


@inline
def _takes_any_cell(unit: Any) -> bool:
    return unit.within > 0 or unit.ordered == 0


@inline
def settle_here(arrays: CrowdArrays, row: int) -> None:
    """Let a unit that cannot reach its home stop where it stands, unless it or the owner needs an exact cell."""
    unit = arrays.units[ix(row)]
    owner = arrays.reservations[ix(unit.cell)].owner
    if _takes_any_cell(unit) and (owner == NONE or _takes_any_cell(arrays.units[ix(owner)])):
        release(arrays, unit)
        evict(arrays, i64(unit.cell))
        claim(arrays, row, i64(unit.cell))
        adopt(unit, i64(unit.cell))
        unit.left = unit.held = unit.stalled = 0


@inline
def _can_take_over(arrays: CrowdArrays, like: Steps, receiver: Any, unit: Any) -> bool:
    """Could `receiver`, a unit of another world on the next cell of `unit`'s route, walk the rest of that route?"""
    steps, tail = steps_of(arrays, like, receiver), i64(receiver.cell)
    for depth in range(2, min(i64(unit.left), _LONGEST_TRADE) + 1):
        head = ahead(arrays.routes, unit, depth)
        if move_cost(steps, tail, head) > TRAP * steps.costs[ix(receiver.cell)]:
            return False
        tail = head
    return unit.left <= _LONGEST_TRADE and steps.costs[ix(receiver.cell)] < np.inf


@inline
def trade_homes(arrays: CrowdArrays, like: Steps, row: int) -> None:
    """Swap homes and routes with a mate that is in a unit's way, so that the two need not pass each other."""
    unit = arrays.units[ix(row)]
    while unit.left and unit.state == FOLLOWING:
        other_row = i64(arrays.reservations[ix(ahead(arrays.routes, unit, 1))].occupant)
        if other_row == NONE:
            return
        other = arrays.units[ix(other_row)]
        is_settled = other.cell == other.home and other.left == 0
        is_mate = are_mates(unit, other) and other.home != NONE and other.state == FOLLOWING
        if not (is_mate and (is_settled or ahead(arrays.routes, other, 1) == unit.cell)):
            return
        if other.world != unit.world and not (
            _can_take_over(arrays, like, other, unit) and _can_take_over(arrays, like, unit, other)
        ):
            return
        home = unit.home
        claim(arrays, row, other.home)
        claim(arrays, other_row, home)
        unit.base, other.base = other.base, unit.base
        unit.room, other.room = other.room, unit.room
        unit.capacity, other.capacity = other.capacity, unit.capacity
        unit.left, other.left = other.left - 1, unit.left - 1
        unit.best = other.best = UNMEASURED
        if is_settled:
            arrays.routes.pool[ix(unit.base)], unit.left = other.cell, 1
        note_wish(arrays, unit)
        note_wish(arrays, other)
        row, unit = other_row, other
