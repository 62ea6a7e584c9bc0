"""Changing a route: a stack of cells that leads on from where its mover stands, unless an edit has broken it."""

from typing import Any

import numpy as np

from ..grid.steps import Steps
from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from .arrays import FOLLOWING, LONGEST_LINE, SLACK, UNMEASURED, Routes, ahead, target_of
from .ground import fewest_steps, is_move, planned_cost, row_width, straight_walk

LOOKAHEAD = 8
_MOST_STRAIGHTENING = 1 << 14  # Steps tried for one route
_ROUNDING = 1 + 1e-9


@inline
def _reserve(routes: Routes, route: Any, length: int, kept: int) -> bool:
    """Make room for a route of this length, keeping so many cells at its end. False if the pool is full."""
    progress = routes.progress[0]
    if length + SLACK > route.capacity:
        capacity = max(length + SLACK, route.capacity * 3 // 2)
        if progress.used + capacity > len(routes.pool):
            return False
        for index in range(kept):
            routes.pool[ix(progress.used + index)] = routes.pool[ix(route.base + index)]
        route.base, route.capacity = progress.used, capacity
        progress.used += capacity
    route.room = length + SLACK
    return True


@inline
def renew_slack(routes: Routes, route: Any) -> int:
    """Give a route more room, which a mover that is pushed back for long would run out of. Returns the work."""
    if route.left + SLACK // 2 <= route.room:
        return 0
    _reserve(routes, route, i64(route.left), i64(route.left))
    return _work_of(route)


@inline
def _work_of(route: Any) -> int:
    """The work that a change of route is charged. It rises with length, so the pool grows no faster than work done."""
    return 16 + route.left // 4


@subroutine
def redraw_start(routes: Routes, route: Any, dropped: int, count: int) -> int:
    """Replace the first cells of a route with the first `count` of `routes.draft`. Returns the work."""
    kept = route.left - dropped
    if _reserve(routes, route, kept + count, kept):
        route.left = route.best = kept + count
        route.strayed = 0
        for index in range(count):
            routes.pool[ix(route.base + route.left - 1 - index)] = routes.draft[ix(index)]
    return _work_of(route)


@subroutine
def redraw_end(routes: Routes, route: Any, dropped: int, count: int) -> int:
    """Replace the last cells of a route with the first `count` of `routes.draft`. Returns the work."""
    kept, shift = route.left - dropped, count - dropped
    if _reserve(routes, route, kept + count, i64(route.left)):
        for turn in range(kept if shift else 0):
            at = route.base + dropped + (kept - 1 - turn if shift > 0 else turn)
            routes.pool[ix(at + shift)] = routes.pool[ix(at)]
        for index in range(count):
            routes.pool[ix(route.base + count - 1 - index)] = routes.draft[ix(index)]
        route.left, route.best = kept + count, min(route.best + shift, UNMEASURED)
    return _work_of(route)


@inline
def draft_path(routes: Routes, steps: Steps, length: int) -> int:
    """Copy a search's path, bar its first cell, from `routes.out` to `routes.draft`. Returns the cells copied."""
    for step in range(1, length):
        routes.draft[ix(step - 1)] = routes.out[ix(step), 1] * row_width(steps) + routes.out[ix(step), 0]
    return length - 1


@inline
def adopt(route: Any, anchor: int) -> None:
    """Mark a request as served, by a route that was searched for the target `anchor`."""
    route.state, route.anchor = FOLLOWING, anchor
    route.doubts = route.is_loose = False


@inline
def splice(routes: Routes, route: Any, dropped: int, count: int) -> bool:
    """Replace the first cells of a route with the first `count` of `routes.line`. False if there is no room."""
    left = route.left - dropped + count
    if left > route.room:
        return False
    route.left = left
    for index in range(count):
        routes.pool[ix(route.base + left - 1 - index)] = routes.line[ix(index)]
    return True


@inline
def cost_between(routes: Routes, steps: Steps, route: Any, first: int, last: int) -> float:
    """The cost of a route from where it is after `first` steps to where it is after `last`."""
    cost, tail = 0.0, ahead(routes, route, first) if first else i64(route.cell)
    for depth in range(first + 1, last + 1):
        head = ahead(routes, route, depth)
        cost, tail = cost + planned_cost(steps, tail, head), head
    return cost


@inline
def set_off(routes: Routes, steps: Steps, route: Any, worse: float) -> None:
    """Give a mover with no route a few steps straight toward its target, on ground at most so many times worse."""
    count, _ = straight_walk(steps, i64(route.cell), target_of(route), routes.line[:LOOKAHEAD])
    easy = 0
    while easy < count and steps.costs[ix(routes.line[ix(easy)])] <= worse * steps.costs[ix(route.cell)]:
        easy += 1
    splice(routes, route, 0, easy)


@inline
def _direct_stretch(routes: Routes, steps: Steps, route: Any, done: int, tail: int, most: int) -> int:
    """For how many steps after the first `done` a route takes no more of them than it would on an empty map."""
    low, high = 1, min(route.left - done, most)
    while low < high:
        middle = (low + high + 1) >> 1
        if fewest_steps(steps, tail, ahead(routes, route, done + middle)) == middle:
            low = middle
        else:
            high = middle - 1
    return low


@subroutine
def straighten(routes: Routes, steps: Steps, route: Any) -> int:
    """Swap stretches of a route for straight walks of the same cost, and return the work.

    A search puts all the steps of one kind first, so its paths share the same few lines. Straight walks spread
    out, and keep a second way forward open for longer.
    """
    done, tail, stretch, walked = 0, i64(route.cell), LONGEST_LINE, 0
    while done < route.left and walked < _MOST_STRAIGHTENING:
        most = LONGEST_LINE if steps.even_cost else min(2 * stretch + 8, LONGEST_LINE)
        stretch = _direct_stretch(routes, steps, route, done, tail, most)
        walked += 8
        while stretch > 3:
            count, cost = straight_walk(steps, tail, ahead(routes, route, done + stretch), routes.line)
            walked += 4 + count
            is_whole = count == stretch and cost < np.inf
            if is_whole and cost <= cost_between(routes, steps, route, done, done + stretch) * _ROUNDING:
                for index in range(count):
                    routes.pool[ix(route.base + route.left - 1 - done - index)] = routes.line[ix(index)]
                break
            stretch = stretch * 2 // 3
        done += stretch
        tail = ahead(routes, route, done)
    return walked // 5


@kernel
def repack(records: Any, pool: Any, into: Any) -> int:
    """Copy the routes, with their spare room, to the start of another pool. Returns how much they take."""
    used = 0
    for row in range(len(records)):
        route = records[row]
        for index in range(route.left):
            into[ix(used + index)] = pool[ix(route.base + index)]
        route.base, route.capacity = used, route.room
        used += route.room
    return used


@kernel
def count_walkable(routes: Routes, steps: Steps, row: int) -> int:
    route, tail = routes.records[row], i64(routes.records[row].cell)
    for depth in range(route.left):
        if not is_move(steps, tail, ahead(routes, route, depth + 1)):
            return depth
        tail = ahead(routes, route, depth + 1)
    return route.left
