"""Thinning routes of single steps out to any-angle waypoints.

`thin` serves any kind of map that `implements` `may_skip`. Its job must have `cells`, `sums` and `refused`, as
`Smoothing` does.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from ..runtime.intrinsics import prefetch
from ..search.sources import listed_cost
from ..search.workspace import NO_MOVE
from .clearance import has_room
from .lattice import LINKED, heading, shortest
from .rules import OUT
from .sight import WALKING, Line, line_cost
from .steps import Steps, moves_from, step_cost

NO_DEARER = 1 + 1e-9


class Smoothing(NamedTuple):
    """A job for `smooth_routes`: the routes, the size of the unit, scratch, and the results."""

    cells: Any  # int32 (n, 2): the routes, one after another
    offsets: Any  # int64: where each begins, and where the last ends
    blocked: Any  # As in `Line`
    body: float  # As for `has_room`
    radius: float
    cheapest: float  # No cell costs less.
    sums: Any  # Scratch, with a row for each cell of a route: its running cost, cost as lines, and length
    refused: Any  # Scratch, int64 for each cell of a route: the last row to which a line from it was refused
    kept: Any  # Result, with an int64 for each cell: the rows of the waypoints
    ends: Any  # Result, int64 for each route: where its waypoints end in `kept`


@inline
def _is_cheap_line(steps: Steps, node: int, dx: int, dy: int, cheapest: float, most: float) -> bool:
    """Is a line's `line_cost` at most `most`, where only walls can stop it?

    This goes a column at a time along the longer axis, which takes a third as long.
    """
    costs, long, short = steps.costs, max(abs(dx), abs(dy)), min(abs(dx), abs(dy))
    across, down = np.sign(dx), np.sign(dy) * steps.lattice.width
    ahead, aside = (across, down) if abs(dx) >= abs(dy) else (down, across)
    half, ways = max(short, 1), min(steps.ways, 2)
    whole = 2 * long * half
    time, end, turn = 0, half, long if short else 2 * whole
    spare = (most / np.sqrt(dx * dx + dy * dy) - cheapest) * whole  # What it may cost above the cheapest ground
    while True:
        split, other = min(turn, end), node + aside * (turn < end)
        spare -= (split - time) * (costs[ix(node)] - cheapest) + (end - split) * (costs[ix(other)] - cheapest)
        if not spare >= 0 or end == whole:  # A wall makes it -inf or NaN.
            return spare >= 0
        if turn == end:
            if (costs[ix(node + ahead)] < np.inf) + (costs[ix(node + aside)] < np.inf) < ways:
                return False
            other += aside
        node, turn, time, end = other + ahead, turn + 2 * long * (turn <= end), end, min(end + 2 * half, whole)


@inline
def is_straight(job: Any, base: int, first: int, last: int) -> bool:
    """Is this part of a route one line already?"""
    dx, dy = job.cells[ix(last), 0] - job.cells[ix(first), 0], job.cells[ix(last), 1] - job.cells[ix(first), 1]
    return (job.sums[ix(last - base), 2] - job.sums[ix(first - base), 2]) ** 2 <= (dx * dx + dy * dy) * NO_DEARER


@subroutine
def may_skip(steps: Steps, job: Smoothing, line: Line, base: int, first: int, last: int) -> bool:
    """May one line replace this part of a route? It must be no dearer by either way of pricing the part."""
    lattice, before, after = steps.lattice, job.sums[ix(first - base)], job.sums[ix(last - base)]
    x, y = i64(job.cells[ix(first), 0]), i64(job.cells[ix(first), 1])
    dx, dy = job.cells[ix(last), 0] - x, job.cells[ix(last), 1] - y
    if (lattice.wrap_x and 2 * abs(dx) >= lattice.width) or (lattice.wrap_y and 2 * abs(dy) >= lattice.height):
        return False  # It could be taken for a line across the seam.
    if is_straight(job, base, first, last):
        return True
    allowed = min(after[0] - before[0], after[1] - before[1]) * NO_DEARER
    if len(steps.rules) or len(line.blocked) or dx == dy == 0:
        if line_cost(steps, line, x, y, dx, dy, allowed) == np.inf:
            return False
    elif not _is_cheap_line(steps, y * lattice.width + x, dx, dy, job.cheapest, allowed):
        return False
    return job.body + job.radius == 0 or has_room(steps, line, x, y, dx, dy, job.body, job.radius)


@inline
def thin(steps: Any, job: Any, line: Line, base: int, kept: Any, may_run: bool) -> int:
    """Drop some of the waypoints on a stretch of ordinary steps, and return how many remain.

    `may_run` says that a straight part is always a line, however long it is.
    """
    count, at = 1, 0
    while at < len(kept) - 1:
        first, good, stride, growing = kept[at], at + 1, 1, True
        while may_run and good + 1 < len(kept) and is_straight(job, base, first, kept[good + 1]):
            good += 1
        while stride:  # Gallop to the first line that fails, then close in.
            last = kept[ix(good + stride)] if good + stride < len(kept) else job.refused[ix(first - base)]
            if last != job.refused[ix(first - base)] and may_skip(steps, job, line, base, first, last):
                good += stride
            else:
                growing, job.refused[ix(first - base)] = False, last
            stride = stride * 2 if growing else stride // 2
        if good < len(kept) - 1 and at == 0 and may_skip(steps, job, line, base, first, kept[len(kept) - 1]):
            good = len(kept) - 1
        kept[count], at = kept[good], good
        count += 1
    return count


@inline
def _take_move(steps: Steps, job: Smoothing, base: int, row: int) -> int:
    """Add the move into this row to the sums. Returns 1 for an ordinary step, 0 for any other, and -1 if it is none."""
    lattice, cells = steps.lattice, job.cells
    tail, head = cells[row - 1, 1] * lattice.width + cells[row - 1, 0], cells[row, 1] * lattice.width + cells[row, 0]
    dx, dy = cells[row, 0] - cells[row - 1, 0], cells[row, 1] - cells[row - 1, 1]
    d = heading(shortest(dx, lattice.width, lattice.wrap_x), shortest(dy, lattice.height, lattice.wrap_y))
    step = step_cost(steps, tail, head, d) if moves_from(steps, tail, NO_MOVE, 0) >> d & 1 else np.inf
    link = listed_cost(steps.links, tail, head) if steps.around[ix(tail)] & LINKED else np.inf
    if min(step, link) == np.inf or steps.costs[ix(head)] == np.inf:
        return -1
    before, after, length = job.sums[ix(row - base - 1)], job.sums[ix(row - base)], np.sqrt(2.0) if dx * dy else 1.0
    after[0], after[2] = before[0] + min(step, link), before[2] + length
    after[1] = before[1] + length * (steps.costs[ix(tail)] + steps.costs[ix(head)]) / 2
    is_priced = len(steps.prices) > 0 and steps.rules[ix(tail)].priced[OUT] >> d & 1 != 0
    return i64(step <= link and max(abs(dx), abs(dy)) == 1 and not is_priced)


@kernel
def smooth_routes(steps: Steps, job: Smoothing) -> int:
    """Choose the waypoints of some routes. Returns -1, or the first row that cannot be walked to."""
    count, width, cells = 0, steps.lattice.width, job.cells
    may_run = not (steps.lattice.wrap_x or steps.lattice.wrap_y)
    for route in range(len(job.ends)):
        base, stop, stretch = job.offsets[route], job.offsets[route + 1], count
        line = Line(WALKING, job.blocked, cells[base, 1] * width + cells[base, 0] if base < stop else -1)
        if base < stop and steps.costs[ix(line.own)] == np.inf:
            return base
        job.sums[0, 0] = job.sums[0, 1] = job.sums[0, 2] = 0.0
        for row in range(base, stop + (base < stop)):
            ahead = min(row + 12, len(cells) - 1)
            prefetch(steps.costs, cells[ahead, 1] * width + cells[ahead, 0])
            prefetch(steps.around, cells[ahead, 1] * width + cells[ahead, 0])
            kind = 1 if row == base else 0 if row == stop else _take_move(steps, job, base, row)
            if kind < 0:
                return row
            while kind == 0 and stretch < count:  # The stretches between other moves are smoothed apart.
                before, count = count, stretch + thin(steps, job, line, base, job.kept[stretch:count], may_run)
                stretch = count if count == before else stretch
            if row < stop:
                job.kept[count], job.refused[row - base], count = row, -1, count + 1
        job.ends[route] = count
    return -1
