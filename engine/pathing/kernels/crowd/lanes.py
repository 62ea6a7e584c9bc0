"""Taking turns at a lane: a run of cells in which two units cannot pass.

A unit queues short of a lane while others come the opposite way, and gives up its priority to them. Once it has queued
for long enough it takes the highest priority instead, which turns the lane round. Where there is no way through at all,
it queues for as long as that lasts.
"""

from typing import Any

from ..grid.lattice import COMPASS, LINKED, RULED
from ..grid.steps import Steps
from ..planning.arrays import NONE, WAITING, ahead
from ..planning.ground import around_of
from ..runtime.compiler import i64, inline, ix
from .arrays import BARRED, CROWDED, QUEUED_TOO_LONG, CrowdArrays, is_guarded, is_queuing, wish_of
from .corridors import LONGEST_CORRIDOR, is_lane, is_shut_in
from .stalls import USUAL_HELD
from .worlds import steps_of

_MOUTH, QUEUE = 2, 12  # Steps from a lane at which a unit looks into it: as a rule, and behind one that queues
_FARTHEST_GUARD = 64  # In steps
_LEAST_TURN, _TURN_PER_CELL = 24, 4  # Turning a lane round wastes a step for each of its cells.


@inline
def oncoming(arrays: CrowdArrays, steps: Steps, unit: Any, reach: int) -> tuple[int, int, int]:
    """Look for units that come the other way in a lane that a unit's route enters within `reach` steps.

    Returns the steps to its first cell, to its last, and to the farthest unit that comes the other way. The last of
    these is 0 if the way is clear, or the nearest unit in the lane is not such a one.
    """
    routes, first, reach = arrays.routes, 1, min(reach, i64(unit.left))
    while first <= reach and not is_lane(steps, ahead(routes, unit, first)):
        first += 1
    if first > reach or is_lane(steps, i64(unit.cell)):
        return 0, 0, 0
    depth, farthest, behind = first, 0, ahead(routes, unit, first - 1) if first > 1 else i64(unit.cell)
    while depth <= min(unit.left, LONGEST_CORRIDOR) and is_lane(steps, ahead(routes, unit, depth)):
        cell = ahead(routes, unit, depth)
        occupant, taker = arrays.reservations[ix(cell)].occupant, arrays.reservations[ix(cell)].taker
        if occupant != NONE:
            other = arrays.units[ix(occupant)]
            # To wait for one that is being pushed back, or is making for a home here, would undo that push.
            if ahead(routes, other, 1) == behind and (farthest or (other.home == NONE and other.left <= other.best)):
                farthest = depth
            elif not farthest:
                break
        elif taker != NONE and arrays.units[ix(taker)].cell == ahead(routes, unit, depth + 1):
            farthest = depth
        depth, behind = depth + 1, cell
    return first, depth - 1, farthest


@inline
def _is_barred(arrays: CrowdArrays, steps: Steps, unit: Any, occupant: int) -> bool:
    """Would pushing be no use to a unit?

    That is so if its leader or a guard is in its way, or if it meets another unit with nowhere to pass.
    """
    if unit.held >= USUAL_HELD and occupant != NONE and occupant == unit.leader:
        return True
    if unit.held >= USUAL_HELD and arrays.counters[0].slowest == 0:
        for depth in range(1, min(i64(unit.left), _FARTHEST_GUARD)):
            if is_guarded(arrays, ahead(arrays.routes, unit, depth)):
                return True
    if occupant == NONE or not is_lane(steps, i64(unit.cell)):
        return False
    other = arrays.units[ix(occupant)]
    is_facing = other.ordered != 0 and not other.within and ahead(arrays.routes, other, 1) == unit.cell
    one, two = i64(unit.cell), i64(other.cell)
    if not ((is_facing or is_queuing(other)) and is_shut_in(arrays, steps, one, two)):
        return False
    return other.world == unit.world or is_shut_in(arrays, steps_of(arrays, steps, other), one, two)


@inline
def must_queue(arrays: CrowdArrays, steps: Steps, unit: Any) -> bool:
    """Should a unit that has a route stand in this tick, unless it is pushed? This updates `queued`."""
    wanted = wish_of(arrays, unit)
    occupant = arrays.reservations[ix(wanted)].occupant
    if _is_barred(arrays, steps, unit, occupant):
        is_sure = unit.state != WAITING and not unit.doubts
        if is_sure and unit.queued != BARRED and unit.within and unit.home != NONE:
            unit.state = CROWDED  # Another place may be open to it.
        unit.queued = BARRED if is_sure else 1
        return True
    is_in_queue = unit.queued != 0 or (occupant != NONE and arrays.units[ix(occupant)].queued != 0)
    if not is_in_queue and around_of(steps, wanted) & (COMPASS | LINKED | RULED) == COMPASS:
        return False  # No lane begins beside a cell in the open.
    first, last, farthest = oncoming(arrays, steps, unit, QUEUE if is_in_queue else _MOUTH)
    if not farthest:
        unit.queued = 0
    elif i64(unit.queued) in (i64(0), i64(BARRED)):
        unit.queued = 1
    elif unit.queued > _LEAST_TURN + _TURN_PER_CELL * (last - first):
        unit.queued = QUEUED_TOO_LONG
    return is_queuing(unit)
