"""Thinning walkers' routes out to any-angle waypoints.

The line from end to end is parted where a taut string would bend. Then needless waypoints are dropped, and the
rest slide along the route. Taking the farthest cell in sight each time would overshoot corners.
"""

from typing import Any, NamedTuple

import numpy as np

from ..grid.lattice import DX, DY, heading
from ..grid.sight import WALKING, Line
from ..grid.smoothing import NO_DEARER, is_straight, may_skip, thin
from ..runtime.compiler import i64, implements, inline, ix, kernel, subroutine
from ..search.workspace import NO_MOVE
from .lines import price_of_line
from .moves import SurfaceSteps, cost_of_step, costs_between
from .nodes import column_at, next_up

_LONGEST_SCAN = 1024  # Longer parts are halved, or a maze would take quadratic time.


class Walk(NamedTuple):
    """Routes on a surface, and scratch with a row for each cell of one of them."""

    cells: Any  # int32 (n, 3): the routes, one after another
    sums: Any  # As in `Smoothing`
    refused: Any
    nodes: Any  # int64
    walls: Any  # int64, from `_walls_round`


@subroutine
def _is_no_dearer(steps: SurfaceSteps, walk: Walk, line: Line, base: int, first: int, last: int) -> bool:
    before, after = walk.sums[ix(first - base)], walk.sums[ix(last - base)]
    allowed = min(after[0] - before[0], after[1] - before[1]) * NO_DEARER
    return price_of_line(steps, line, walk.nodes[ix(first - base)], walk.nodes[ix(last - base)]) <= allowed


@implements(may_skip, SurfaceSteps)
def _may_skip_on_surface(steps: SurfaceSteps, job: Walk, line: Line, base: int, first: int, last: int) -> bool:
    return (
        last == first + 1 or is_straight(job, base, first, last) or _is_no_dearer(steps, job, line, base, first, last)
    )


@inline
def _open_node(steps: SurfaceSteps, cell: Any) -> int:
    """The node of any cell, if it is open; or 0."""
    node, nodes = column_at(steps.footings, cell[0], cell[1]), steps.footings.nodes
    while node and nodes[ix(node)].z != cell[2]:
        node = next_up(steps.footings, node)
    is_there = nodes[ix(node)].x == cell[0] and nodes[ix(node)].y == cell[1]  # Keys wrap, far out of range.
    return node if is_there and steps.costs[ix(node)] < np.inf else 0


@inline
def _add_move(steps: SurfaceSteps, walk: Walk, base: int, row: int) -> int:
    """Add the move into this row to the sums. Returns 1 for a step, 0 for a link, and -1 if it is neither."""
    cell, last, tail = walk.cells[ix(row)], walk.cells[ix(row - 1)], walk.nodes[ix(row - base - 1)]
    dx, dy = i64(cell[0]) - last[0], i64(cell[1]) - last[1]
    d = heading(dx, dy)
    head = 0 if d == NO_MOVE else i64(steps.own[ix(tail)].ends[ix(d)])
    if head and steps.own[ix(head)].z == cell[2] and not steps.own[ix(tail)].more:
        step, link = cost_of_step(steps, tail, head, d, steps.own[ix(tail)].climbs[ix(d)]), np.inf
    else:
        head = _open_node(steps, cell)
        step, link = costs_between(steps, tail, head)
    if head == 0 or min(step, link) == np.inf:
        return -1
    before, after, length = walk.sums[ix(row - base - 1)], walk.sums[ix(row - base)], np.sqrt(2.0) if dx * dy else 1.0
    ground, gain = (steps.costs[ix(tail)] + steps.costs[ix(head)]) / 2, max(cell[2] - last[2], 0)
    after[0], after[2] = before[0] + min(step, link), before[2] + length
    after[1], walk.nodes[ix(row - base)] = before[1] + length * ground + gain * steps.climb_cost, head
    return i64(step <= link)


@inline
def _walls_round(steps: SurfaceSteps, node: int) -> int:
    """A bit for each direction in which a node has no step."""
    walls, moves = 0, steps.own[ix(node)]
    for d in range(8):
        walls |= (moves.ends[d] == 0) << d
    return walls


@inline
def _bend_between(walk: Walk, base: int, first: int, last: int) -> int:
    """The row at which to part a line that was refused.

    A taut string bends at the cell that is farthest from the line, of those with a wall on the line's side. If there is
    none, it was costs that refused the line, and the farthest of all will do.
    """
    cells = walk.cells
    x, y = i64(cells[ix(first), 0]), i64(cells[ix(first), 1])
    dx, dy, to_left, to_right = cells[ix(last), 0] - x, cells[ix(last), 1] - y, 0, 0
    for d in range(8):
        to_left |= (dx * DY[d] - dy * DX[d] > 0) << d
        to_right |= (dx * DY[d] - dy * DX[d] < 0) << d
    bend, best = (first + last) // 2, 0
    for row in range(first + 1, last if last - first < _LONGEST_SCAN else 0):
        aside = dx * (cells[ix(row), 1] - y) - dy * (cells[ix(row), 0] - x)
        is_held = walk.walls[ix(row - base)] & (to_right if aside > 0 else to_left) != 0
        if (abs(aside) << 30 * is_held) > best:
            bend, best = row, abs(aside) << 30 * is_held
    return bend


@inline
def _length_via(walk: Walk, first: int, bend: int, last: int) -> float:
    a, b, c = walk.cells[ix(first)], walk.cells[ix(bend)], walk.cells[ix(last)]
    return np.sqrt((b[0] - a[0]) ** 2 + (b[1] - a[1]) ** 2) + np.sqrt((c[0] - b[0]) ** 2 + (c[1] - b[1]) ** 2)


@subroutine
def _slide(steps: SurfaceSteps, walk: Walk, line: Line, base: int, first: int, bend: int, last: int, way: int) -> int:
    """Move a waypoint along its route, one way, for as long as that shortens its two lines."""
    stride, growing = 1, True
    while stride:
        row = bend + way * stride
        longer, shorter = ((first, row), (row, last)) if way > 0 else ((row, last), (first, row))
        if (
            first < row < last
            and _length_via(walk, first, row, last) * NO_DEARER < _length_via(walk, first, bend, last)
            and may_skip(steps, walk, line, base, longer[0], longer[1])
            and may_skip(steps, walk, line, base, shorter[0], shorter[1])
        ):
            bend = row
        else:
            growing = False
        stride = stride * 2 if growing else stride // 2
    return bend


@inline
def _tighten(steps: SurfaceSteps, walk: Walk, line: Line, base: int, kept: Any) -> None:
    """Slide each waypoint whichever way gains more."""
    for at in range(1, len(kept) - 1):
        first, bend, last = kept[at - 1], kept[at], kept[at + 1]
        back = _slide(steps, walk, line, base, first, bend, last, -1)
        ahead = _slide(steps, walk, line, base, first, bend, last, 1)
        kept[at] = back if _length_via(walk, first, back, last) < _length_via(walk, first, ahead, last) else ahead


@inline
def _part(steps: SurfaceSteps, walk: Walk, line: Line, base: int, first: int, last: int, kept: Any) -> int:
    """Part the line between two rows until each piece can be walked. Write their ends, and return how many."""
    count, top = 1, last - first  # The ends of the pieces that are yet to be tried are stacked from `top` on.
    kept[0], kept[top] = first, last
    while first < last:
        end = kept[ix(top)]
        if may_skip(steps, walk, line, base, first, end):
            kept[ix(count)], first, count, top = end, end, count + 1, top + 1
        else:
            walk.refused[ix(first - base)], top = end, top - 1
            kept[ix(top)] = _bend_between(walk, base, first, end)
    return count


@inline
def _straighten(steps: SurfaceSteps, walk: Walk, line: Line, base: int, first: int, last: int, kept: Any) -> int:
    """Write the waypoints of a stretch of steps, and return how many there are. `kept` has room for all its rows."""
    count = _part(steps, walk, line, base, first, last, kept)
    if count > 2:
        count = thin(steps, walk, line, base, kept[:count], True)
        _tighten(steps, walk, line, base, kept[:count])
    return count


@kernel
def smooth_walks(steps: SurfaceSteps, cells: Any, offsets: Any, blocked: Any, sums: Any, scratch: Any) -> int:
    """Overwrite the `cells` and `offsets` of some routes with those of their waypoints.

    `scratch` is int64 with 4 rows. Those and `sums` are as long as any route. `blocked` is as in `Line`. Returns the
    number of waypoints, or the complement of the first row that cannot be walked to, which is then as it was.
    """
    walk, kept, written, base = Walk(cells, sums, scratch[0], scratch[1], scratch[2]), scratch[3], 0, 0
    for route in range(1, len(offsets)):
        stop, count, stretch = offsets[route], 0, base
        line = Line(WALKING, blocked, _open_node(steps, cells[base]) if base < stop else -1)
        if line.own == 0:
            return ~base
        for row in range(base, stop + (base < stop)):
            if row == base:
                sums[0, 0] = sums[0, 1] = sums[0, 2] = 0.0
                walk.nodes[0] = line.own
            kind = 1 if row == base else 0 if row == stop else _add_move(steps, walk, base, row)
            if kind < 0:
                return ~row
            if kind == 0:  # The stretches between links are smoothed apart.
                count, stretch = count + _straighten(steps, walk, line, base, stretch, row - 1, kept[count:]), row
            if row < stop:
                walk.walls[row - base], walk.refused[row - base] = _walls_round(steps, walk.nodes[row - base]), -1
        for row in kept[:count]:
            for axis in range(3):
                cells[written, axis] = cells[row, axis]
            written += 1
        base, offsets[route] = stop, written
    return written
