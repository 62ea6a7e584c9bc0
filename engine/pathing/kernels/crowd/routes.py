"""Each unit's route: a stack of cells that leads on from where the unit stands, unless an edit has broken it.

A route takes the place of a table of distances. When a unit leaves it, the next few cells are redrawn from the new
position, so giving way costs no search.
"""

from typing import Any

import numpy as np

from ..grid.steps import Steps
from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .arrays import DETOUR_AFTER, FOLLOWING, LONGEST_LINE, SLACK, UNMEASURED, CrowdArrays, ahead, target_of
from .ground import fewest_steps, straight_walk, stride

LOOKAHEAD = 8
_MOST_STRAYS = 6  # After so many, a detour is likely to be better than the way back.
_MOST_STRAIGHTENING = 1 << 14  # Steps tried for one route
_ROUNDING = 1 + 1e-9


@inline
def _reserve(arrays: CrowdArrays, unit: Any, length: int, kept: int) -> bool:
    """Make room for a route of this length, keeping so many cells at its end. False if the pool is full."""
    clock = arrays.clock[0]
    if length + SLACK > unit.capacity:
        capacity = max(length + SLACK, unit.capacity * 3 // 2)
        if clock.used + capacity > len(arrays.pool):
            return False
        for index in range(kept):
            arrays.pool[ix(clock.used + index)] = arrays.pool[ix(unit.base + index)]
        unit.base, unit.capacity = clock.used, capacity
        clock.used += capacity
    unit.room = length + SLACK
    return True


@inline
def renew_slack(arrays: CrowdArrays, unit: Any) -> int:
    """A unit that is pushed back for long would run out of room, and lose its route. Returns the work."""
    if unit.left + SLACK // 2 <= unit.room:
        return 0
    _reserve(arrays, unit, i64(unit.left), i64(unit.left))
    return _work_of(unit)


@inline
def _work_of(unit: Any) -> int:
    """What a change of route is charged. So the pool grows no faster than work is done."""
    return 16 + unit.left // 4


@subroutine
def redraw_start(arrays: CrowdArrays, unit: Any, dropped: int, count: int) -> int:
    """Replace the first cells of a route with the first `count` of `arrays.draft`. Returns the work."""
    kept = unit.left - dropped
    if _reserve(arrays, unit, kept + count, kept):
        unit.left = unit.best = kept + count
        unit.strayed = 0
        for index in range(count):
            arrays.pool[ix(unit.base + unit.left - 1 - index)] = arrays.draft[ix(index)]
    return _work_of(unit)


@subroutine
def redraw_end(arrays: CrowdArrays, unit: Any, dropped: int, count: int) -> int:
    """The same for its last cells."""
    kept, shift = unit.left - dropped, count - dropped
    if _reserve(arrays, unit, kept + count, i64(unit.left)):
        for turn in range(kept if shift else 0):
            at = unit.base + dropped + (kept - 1 - turn if shift > 0 else turn)
            arrays.pool[ix(at + shift)] = arrays.pool[ix(at)]
        for index in range(count):
            arrays.pool[ix(unit.base + count - 1 - index)] = arrays.draft[ix(index)]
        unit.left, unit.best = kept + count, min(unit.best + shift, UNMEASURED)
    return _work_of(unit)


@inline
def draft_path(arrays: CrowdArrays, steps: Steps, length: int) -> int:
    """Copy a search's path, bar its first cell, from `arrays.out` to `arrays.draft`. Returns the cells copied."""
    for step in range(1, length):
        arrays.draft[ix(step - 1)] = arrays.out[ix(step), 1] * steps.lattice.width + arrays.out[ix(step), 0]
    return length - 1


@inline
def adopt(unit: Any, anchor: int) -> None:
    """A unit has the route that it wanted."""
    unit.state, unit.anchor = FOLLOWING, anchor
    unit.doubts = unit.is_loose = False


@inline
def is_broken(arrays: CrowdArrays, steps: Steps, unit: Any) -> bool:
    return unit.left > 0 and stride(steps, i64(unit.cell), ahead(arrays, unit, 1)) == np.inf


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
    depth = min(i64(unit.left), LOOKAHEAD if steps.even_cost else LOOKAHEAD // 2)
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
def set_off(arrays: CrowdArrays, steps: Steps, unit: Any, worse: float) -> None:
    """Give a unit with no route a few steps straight toward its target, on ground at most so many times worse."""
    count, _ = straight_walk(steps, i64(unit.cell), target_of(unit), arrays.line[:LOOKAHEAD])
    easy = 0
    while easy < count and steps.costs[ix(arrays.line[ix(easy)])] <= worse * steps.costs[ix(unit.cell)]:
        easy += 1
    splice(arrays, unit, 0, easy)


@inline
def _direct_stretch(arrays: CrowdArrays, steps: Steps, unit: Any, done: int, tail: int, most: int) -> int:
    """For how many steps after the first `done` a route takes no more of them than it would on an empty map."""
    low, high = 1, min(unit.left - done, most)
    while low < high:
        middle = (low + high + 1) >> 1
        if fewest_steps(steps, tail, ahead(arrays, unit, done + middle)) == middle:
            low = middle
        else:
            high = middle - 1
    return low


@subroutine
def straighten(arrays: CrowdArrays, steps: Steps, unit: Any) -> int:
    """Swap stretches of a route for straight walks of the same cost, and return the work.

    A search puts all the steps of one kind first, so its paths share the same few lines. Straight walks spread
    out, and keep a second way forward open for longer.
    """
    done, tail, stretch, walked = 0, i64(unit.cell), LONGEST_LINE, 0
    while done < unit.left and walked < _MOST_STRAIGHTENING:
        most = LONGEST_LINE if steps.even_cost else min(2 * stretch + 8, LONGEST_LINE)
        stretch = _direct_stretch(arrays, steps, unit, done, tail, most)
        walked += 8
        while stretch > 3:
            count, cost = straight_walk(steps, tail, ahead(arrays, unit, done + stretch), arrays.line)
            walked += 4 + count
            is_whole = count == stretch and cost < np.inf
            if is_whole and cost <= cost_between(arrays, steps, unit, done, done + stretch) * _ROUNDING:
                for index in range(count):
                    arrays.pool[ix(unit.base + unit.left - 1 - done - index)] = arrays.line[ix(index)]
                break
            stretch = stretch * 2 // 3
        done += stretch
        tail = ahead(arrays, unit, done)
    return walked // 5


@kernel
def repack(units: Any, pool: Any, into: Any) -> int:
    """Copy the routes, with their spare room, to the start of another pool. Returns how much they take."""
    used = 0
    for row in range(len(units)):
        unit = units[row]
        for index in range(unit.left):
            into[ix(used + index)] = pool[ix(unit.base + index)]
        unit.base, unit.capacity = used, unit.room
        used += unit.room
    return used


@kernel
def count_walkable(arrays: CrowdArrays, steps: Steps, row: int) -> int:
    unit, tail = arrays.units[row], i64(arrays.units[row].cell)
    for depth in range(unit.left):
        if stride(steps, tail, ahead(arrays, unit, depth + 1)) == np.inf:
            return depth
        tail = ahead(arrays, unit, depth + 1)
    return unit.left
