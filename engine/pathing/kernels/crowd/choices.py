"""Which cells a unit may take this tick, and how much it likes each.

A score is the delay that a move causes, in steps: 0 for the next cell of the route, and about 1 for standing still.
A route takes the place of a table of distances. When a unit leaves it, the next few cells are redrawn from the new
position, so giving way costs no search.
"""

from typing import Any

import numpy as np

from ..grid.lattice import COMPASS
from ..grid.steps import Steps
from ..planning.arrays import NONE, ahead
from ..planning.ground import (
    TRAP,
    around_of,
    cells_passed,
    cost_at,
    fewest_steps,
    list_exits,
    planned_cost,
    span,
    straight_walk,
)
from ..planning.routes import LOOKAHEAD, cost_between, splice
from ..runtime.compiler import i64, inline, ix
from ..runtime.intrinsics import prefetch
from .arrays import DECIDED, DETOUR_AFTER, LATE, MOST_EXITS, PUT_OFF, CrowdArrays, chance, is_queuing, wish_of
from .stalls import pace, randomness

_STANDING = 1.0
_SHOVING = 0.6  # Entering the cell of a unit that would rather stay, or come this way.
_FOLLOWING = 0.05  # Entering the cell of a unit that is leaving anyway.
_HINDERING = 2.0  # Staying in the way of the unit that is pushing.
_WAITING = 2.0  # The most that is added for a cell whose unit is in mid-step.
_NOISE = 0.04
_MOST_NOISE = 2.0  # Enough to reverse any two choices.
_MOST_STRAYS = 6  # After so many steps off its route, a detour is likely to be better than the way back.


@inline
def _heads_for(arrays: CrowdArrays, tail: int, head: int) -> bool:
    occupant = arrays.reservations[ix(tail)].occupant
    return (occupant != NONE) & (arrays.reservations[ix(head)].taker == occupant)


@inline
def is_available(arrays: CrowdArrays, steps: Steps, cell: int, to: int) -> bool:
    """Given what has been decided, can the unit on `cell` move to `to` without meeting, swapping or crossing?"""
    reservation, counters = arrays.reservations[ix(to)], arrays.counters[0]
    if (reservation.taker != NONE) | _heads_for(arrays, to, cell):
        return False
    if (reservation.occupant != NONE) & ((reservation.wish == LATE) | (counters.sparing == counters.chain)):
        occupant = arrays.units[ix(reservation.occupant)]
        if reservation.wish == LATE and not (counters.most_wait and occupant.busy < counters.most_wait):
            return False
        if occupant.next == NONE and occupant.spared == counters.chain:  # One of its followers is in the chain.
            return False
    one, other = cells_passed(steps, cell, to)
    return one == NONE or not _heads_for(arrays, one, other) | _heads_for(arrays, other, one)


@inline
def interference(arrays: CrowdArrays, cell: int, to: int) -> float:
    """The penalty for getting in others' way if the unit on `cell` moves to `to`."""
    occupant, wanted = arrays.reservations[ix(to)].occupant, i64(arrays.reservations[ix(to)].wish)
    if (occupant == NONE) | (wanted == DECIDED) | (wanted == PUT_OFF):
        return 0.0
    if wanted == LATE:
        wanted = ahead(arrays.routes, arrays.units[ix(occupant)], 1)
    return _SHOVING if wanted in (i64(NONE), cell) else _FOLLOWING


@inline
def _with_wait(arrays: CrowdArrays, steps: Steps, unit: Any, to: int, score: float) -> float:
    """Add to a score the wait for the occupant of `to` to finish its step. This orders options, but bars none."""
    occupant = arrays.reservations[ix(to)].occupant
    if (occupant == NONE) | (arrays.reservations[ix(to)].wish > PUT_OFF):
        return score
    return score + min(arrays.units[ix(occupant)].busy / pace(steps, unit), _WAITING)


@inline
def _hindrance(arrays: CrowdArrays, other: int, to: int) -> float:
    return _HINDERING if other != NONE and ahead(arrays.routes, arrays.units[ix(other)], 2) == to else 0.0


@inline
def _waypoint(arrays: CrowdArrays, steps: Steps, unit: Any) -> Any:
    """A cell some way along the route, but not round a bend, by which to judge the cells beside it."""
    depth = min(i64(unit.left), LOOKAHEAD)
    while depth > 1 and fewest_steps(steps, i64(unit.cell), ahead(arrays.routes, unit, depth)) != depth:
        depth >>= 1
    return ahead(arrays.routes, unit, depth) if depth else i64(unit.cell)


@inline
def rejoin(arrays: CrowdArrays, steps: Steps, unit: Any, cell: int) -> tuple[int, int, float]:
    """Find a straight walk from a cell beside a unit to its route, which is no dearer than stepping back.

    The walk is written to `routes.line`. Returns how many cells of the route it replaces (0 if there is no such walk),
    how many cells it has, and its extra cost.
    """
    depth = min(i64(unit.left), LOOKAHEAD)
    back = cost_at(steps, i64(unit.cell)) * steps.diagonal
    while depth:
        count, cost = straight_walk(steps, cell, ahead(arrays.routes, unit, depth), arrays.routes.line[: LOOKAHEAD + 1])
        if cost < np.inf:
            extra = cost - cost_between(arrays.routes, steps, unit, 0, depth)
            if extra <= back:
                return depth, count, extra
        depth >>= 1
    return 0, 0, back


@inline
def follow(arrays: CrowdArrays, steps: Steps, unit: Any, cell: int) -> None:
    """Make a unit's route start from the cell that it is about to enter."""
    if cell == ahead(arrays.routes, unit, 1):
        unit.left -= 1
    elif unit.left or unit.cell == unit.home:
        dropped, count, _ = rejoin(arrays, steps, unit, cell)
        if not dropped:
            arrays.routes.line[0], count = unit.cell, 1
            unit.strayed = min(unit.strayed + 1, _MOST_STRAYS)
        if not splice(arrays.routes, unit, dropped, count):
            unit.left = 0
        if unit.strayed == _MOST_STRAYS:
            unit.stalled = max(unit.stalled, 2 * DETOUR_AFTER)


@inline
def _insert(arrays: CrowdArrays, frame: Any, to: int, score: float) -> None:
    at = i64(frame.count)
    prefetch(arrays.units, i64(arrays.reservations[ix(to)].occupant))
    while at and arrays.scores[ix(at - 1)] > score:
        arrays.scores[ix(at)], frame.options[ix(at)] = arrays.scores[ix(at - 1)], frame.options[ix(at - 1)]
        at -= 1
    arrays.scores[ix(at)], frame.options[ix(at)] = score, to
    frame.count += 1


@inline
def rank_options(arrays: CrowdArrays, steps: Steps, frame: Any, pusher: int) -> None:
    """List in a frame, best first, the moves that its unit prefers to standing still; all of them if it is pushed."""
    unit = arrays.units[ix(frame.unit)]
    cell, wanted, waypoint = i64(unit.cell), wish_of(arrays, unit), _waypoint(arrays, steps, unit)
    per_cost, distance = 1 / cost_at(steps, cell), span(steps, cell, waypoint)
    retreats = frame.partner != NONE
    holds_back = retreats or is_queuing(unit)
    limit = TRAP if retreats or pusher != NONE else _STANDING
    noise = _NOISE + _MOST_NOISE * max(
        randomness(unit), randomness(arrays.units[ix(pusher)]) if pusher != NONE else 0.0
    )
    frame.count = frame.tried = 0
    if wanted != NONE and (pusher != NONE or not retreats) and is_available(arrays, steps, cell, wanted):
        _insert(
            arrays,
            frame,
            wanted,
            np.inf if holds_back else _with_wait(arrays, steps, unit, wanted, interference(arrays, cell, wanted)),
        )
    candidates = 0  # Most moves fail the first tests, which have no branches.
    for index in range(list_exits(steps, cell, arrays.exits[: MOST_EXITS - 1])):
        to = i64(arrays.exits[index])
        score = max(planned_cost(steps, cell, to) * per_cost + span(steps, to, waypoint) - distance, 0.0) * (
            not retreats
        )
        arrays.exits[ix(candidates)], arrays.scores[ix(MOST_EXITS + candidates)] = to, score
        candidates += (to != wanted) & (arrays.reservations[ix(to)].taker == NONE) & (score < limit)
    for index in range(candidates):
        to, score = i64(arrays.exits[index]), arrays.scores[MOST_EXITS + index]
        if not is_available(arrays, steps, cell, to):
            continue
        penalty = interference(arrays, cell, to)
        if score + penalty >= limit:
            continue
        if score < _STANDING and not retreats and around_of(steps, to) & COMPASS != COMPASS:
            # It looks like progress, but there may be a wall behind it. In the open that is too dear to find out.
            score = max(planned_cost(steps, cell, to) * per_cost + rejoin(arrays, steps, unit, to)[2] * per_cost, 0.0)
        score += penalty + noise * chance(arrays, unit, to)
        score += _hindrance(arrays, i64(frame.partner) if retreats else pusher, to)
        if score < limit:
            _insert(arrays, frame, to, _with_wait(arrays, steps, unit, to, score))
