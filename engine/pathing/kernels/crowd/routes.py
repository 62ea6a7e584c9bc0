"""Each unit's route: a stack of cells that can always be walked from where the unit stands.

A route takes the place of a table of distances. When a unit leaves it, the next few cells are redrawn from the new
position, so giving way costs no search.
"""

from typing import Any

import numpy as np

from ..grid.steps import Steps
from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .arrays import DETOUR_AFTER, FOLLOWING, LONGEST_LINE, SLACK, CrowdArrays, ahead
from .ground import fewest_steps, straight_walk, stride

LOOKAHEAD = 8
_MOST_STRAYS = 6  # After so many, a detour is likely to be better than the way back.
_ROUNDING = 1 + 1e-9


@inline
def allot(arrays: CrowdArrays, unit: Any, length: int) -> bool:
    """Give a unit a route of this length to fill in. False if the pool is too full."""
    clock = arrays.clock[0]
    if length + SLACK > unit.room:
        if clock.used + length + SLACK > len(arrays.pool):
            return False
        unit.base = clock.used
        clock.used += length + SLACK
    unit.left, unit.room, unit.state, unit.strayed = length, length + SLACK, FOLLOWING, 0
    unit.best = length
    return True


@inline
def write_route(arrays: CrowdArrays, steps: Steps, unit: Any, out: Any, length: int) -> None:
    """Fill in the start of a route from a search's path, whose first row is the unit's own cell."""
    for step in range(1, length):
        arrays.pool[ix(unit.base + unit.left - step)] = out[step, 1] * steps.lattice.width + out[step, 0]


@inline
def splice(arrays: CrowdArrays, unit: Any, dropped: int, count: int) -> bool:
    """Replace the first cells of a route with the first `count` of `arrays.line`. False if there is no room."""
    left = unit.left - dropped + count
    if left > unit.room:
        return False
    unit.left = left
    for index in range(count):
        arrays.pool[ix(unit.base + left - 1 - index)] = arrays.line[ix(index)]
    return True


@inline
def cost_between(arrays: CrowdArrays, steps: Steps, unit: Any, first: int, last: int) -> float:
    """The cost of a route from where it is after `first` steps to where it is after `last`."""
    cost, tail = 0.0, ahead(arrays, unit, first) if first else i64(unit.cell)
    for depth in range(first + 1, last + 1):
        head = ahead(arrays, unit, depth)
        cost, tail = cost + stride(steps, tail, head), head
    return cost


@inline
def rejoin(arrays: CrowdArrays, steps: Steps, unit: Any, cell: int) -> tuple[int, int, float]:
    """A straight walk, left in `arrays.line`, from a cell beside a unit to its route, and better than going back.

    Returns the cells of the route that it replaces (0 if there is no such line), its own cells, and its extra cost.
    """
    depth = min(i64(unit.left), LOOKAHEAD)
    back = steps.costs[ix(unit.cell)] * steps.diagonal
    while depth:
        count, cost = straight_walk(steps, cell, ahead(arrays, unit, depth), arrays.line[: LOOKAHEAD + 1])
        if cost < np.inf:
            extra = cost - cost_between(arrays, steps, unit, 0, depth)
            if extra <= back:
                return depth, count, extra
        depth >>= 1
    return 0, 0, back


@inline
def follow(arrays: CrowdArrays, steps: Steps, unit: Any, cell: int) -> None:
    """Make a unit's route start from the cell that it is about to enter."""
    if cell == ahead(arrays, unit, 1):
        unit.left -= 1
    elif unit.left or unit.cell == unit.home:
        dropped, count, _ = rejoin(arrays, steps, unit, cell)
        if not dropped:
            arrays.line[0], count = unit.cell, 1
            unit.strayed = min(unit.strayed + 1, _MOST_STRAYS)
        if not splice(arrays, unit, dropped, count):
            unit.left = 0
        if unit.strayed == _MOST_STRAYS:
            unit.stalled = max(unit.stalled, 2 * DETOUR_AFTER)


@inline
def set_off(arrays: CrowdArrays, steps: Steps, unit: Any, target: int) -> None:
    """Give a unit that is waiting for its route a few steps straight toward its target, on ground no worse."""
    count, _ = straight_walk(steps, i64(unit.cell), target, arrays.line[:LOOKAHEAD])
    easy = 0
    while easy < count and steps.costs[ix(arrays.line[ix(easy)])] <= steps.costs[ix(unit.cell)]:
        easy += 1
    splice(arrays, unit, 0, easy)


@inline
def _direct_stretch(arrays: CrowdArrays, steps: Steps, unit: Any, done: int, tail: int) -> int:
    """For how many steps after the first `done` a route takes no more of them than it would on an empty map."""
    low, high = 1, min(unit.left - done, LONGEST_LINE)
    while low < high:
        middle = (low + high + 1) >> 1
        if fewest_steps(steps, tail, ahead(arrays, unit, done + middle)) == middle:
            low = middle
        else:
            high = middle - 1
    return low


@subroutine
def straighten(arrays: CrowdArrays, steps: Steps, unit: Any) -> None:
    """Swap stretches of a route for straight walks of the same cost.

    A search puts all the steps of one kind first, so its paths share the same few lines. Straight walks spread
    out, and keep a second way forward open for longer.
    """
    done, tail = 0, i64(unit.cell)
    while done < unit.left:
        stretch = _direct_stretch(arrays, steps, unit, done, tail)
        while stretch > 3:
            count, cost = straight_walk(steps, tail, ahead(arrays, unit, done + stretch), arrays.line)
            is_whole = count == stretch and cost < np.inf
            if is_whole and cost <= cost_between(arrays, steps, unit, done, done + stretch) * _ROUNDING:
                for index in range(count):
                    arrays.pool[ix(unit.base + unit.left - 1 - done - index)] = arrays.line[ix(index)]
                break
            stretch = stretch * 2 // 3
        done += stretch
        tail = ahead(arrays, unit, done)


@kernel
def repack(units: Any, pool: Any, into: Any) -> int:
    """Copy the routes, with their spare room, to the start of another pool. Returns how much they take."""
    used = 0
    for row in range(len(units)):
        unit = units[row]
        for index in range(unit.left):
            into[ix(used + index)] = pool[ix(unit.base + index)]
        unit.base = used
        used += unit.room
    return used
