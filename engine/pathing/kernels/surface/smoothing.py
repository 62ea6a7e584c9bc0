"""Thinning walkers' routes out to any-angle waypoints."""

from typing import Any, NamedTuple

import numpy as np

from ..grid.lattice import heading
from ..grid.sight import WALKING, Line
from ..grid.smoothing import NO_DEARER, is_straight, may_skip, thin
from ..runtime.compiler import i64, implements, inline, ix, kernel, subroutine
from ..search.workspace import NO_MOVE
from .lines import line_price
from .moves import Strides, costs_between
from .nodes import column_at, next_up


class Walk(NamedTuple):
    """Routes on a surface, and scratch with a row for each cell of one of them."""

    cells: Any  # int32 (n, 3): the routes, one after another
    sums: Any  # As in `Smoothing`
    refused: Any
    nodes: Any  # int64


@subroutine
def _price(strides: Strides, walk: Walk, line: Line, base: int, first: int, last: int) -> float:
    """What a line costs that replaces part of a route; inf unless it is no dearer by either way of pricing the part."""
    before, after = walk.sums[ix(first - base)], walk.sums[ix(last - base)]
    if is_straight(walk, base, first, last):
        return after[1] - before[1]
    allowed = min(after[0] - before[0], after[1] - before[1]) * NO_DEARER
    return line_price(strides, line, walk.nodes[ix(first - base)], walk.nodes[ix(last - base)], allowed)


@implements(may_skip, Strides)
def _may_stride(steps: Strides, job: Walk, line: Line, base: int, first: int, last: int) -> bool:
    return _price(steps, job, line, base, first, last) < np.inf


@inline
def _open_node(strides: Strides, cell: Any) -> int:
    """The node of any cell, if it is open; or 0."""
    node, nodes = column_at(strides.footings, cell[0], cell[1]), strides.footings.nodes
    while node and nodes[ix(node)].z != cell[2]:
        node = next_up(strides.footings, node)
    is_there = nodes[ix(node)].x == cell[0] and nodes[ix(node)].y == cell[1]  # Keys wrap, far out of range.
    return node if is_there and strides.costs[ix(node)] < np.inf else 0


@inline
def _take_stride(strides: Strides, walk: Walk, base: int, row: int) -> int:
    """Add the move into this row to the sums. Returns 1 for a step, 0 for a link, and -1 if it is neither."""
    cell, last, tail = walk.cells[ix(row)], walk.cells[ix(row - 1)], walk.nodes[ix(row - base - 1)]
    dx, dy = i64(cell[0]) - last[0], i64(cell[1]) - last[1]
    d = heading(dx, dy)
    head = 0 if d == NO_MOVE else i64(strides.own[ix(tail)].ends[ix(d)])
    if head == 0 or strides.own[ix(head)].z != cell[2]:
        head = _open_node(strides, cell)
    step, link = costs_between(strides, tail, head)
    if head == 0 or min(step, link) == np.inf:
        return -1
    before, after, length = walk.sums[ix(row - base - 1)], walk.sums[ix(row - base)], np.sqrt(2.0) if dx * dy else 1.0
    ground, gain = (strides.costs[ix(tail)] + strides.costs[ix(head)]) / 2, max(cell[2] - last[2], 0)
    after[0], after[2] = before[0] + min(step, link), before[2] + length
    after[1], walk.nodes[ix(row - base)] = before[1] + length * ground + gain * strides.climb_cost, head
    return i64(step <= link)


@inline
def _straighten(strides: Strides, walk: Walk, line: Line, base: int, kept: Any) -> int:
    """Choose the waypoints among the rows of a stretch of steps, and return how many there are."""
    count, before = len(kept), 0
    while count != before:
        before, count = count, thin(strides, walk, line, base, kept[:count], True)
    return count


@kernel
def smooth_walks(strides: Strides, cells: Any, offsets: Any, blocked: Any, sums: Any, scratch: Any) -> int:
    """Overwrite the `cells` and `offsets` of some routes with those of their waypoints.

    `scratch` is int64 with 3 rows. Those and `sums` are as long as any route. `blocked` is as in `Line`. Returns the
    number of waypoints, or the complement of the first row that cannot be walked to, which is then as it was.
    """
    walk, kept, written, base = Walk(cells, sums, scratch[0], scratch[1]), scratch[2], 0, 0
    for route in range(1, len(offsets)):
        stop, count, stretch = offsets[route], 0, 0
        line = Line(WALKING, blocked, _open_node(strides, cells[base]) if base < stop else -1)
        if line.own == 0:
            return ~base
        for row in range(base, stop + (base < stop)):
            if row == base:
                sums[0, 0] = sums[0, 1] = sums[0, 2] = 0.0
                walk.nodes[0] = line.own
            kind = 1 if row == base else 0 if row == stop else _take_stride(strides, walk, base, row)
            if kind < 0:
                return ~row
            if kind == 0:  # The stretches between links are smoothed apart.
                count = stretch = stretch + _straighten(strides, walk, line, base, kept[stretch:count])
            if row < stop:
                kept[count], walk.refused[row - base], count = row, -1, count + 1
        for row in kept[:count]:
            for axis in range(3):
                cells[written, axis] = cells[row, axis]
            written += 1
        base, offsets[route] = stop, written
    return written
