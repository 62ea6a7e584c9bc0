"""Finding the movers that an edit of the map affects."""

from typing import Any, NamedTuple

import numpy as np

from ..grid.lattice import DX, DY, Lattice, cell_of, node_at
from ..grid.steps import Steps
from ..runtime.compiler import i64, inline, ix, kernel
from .arrays import FOLLOWING, Routes, doubt, target_of
from .ground import move_cost, span

NEARBY, DEARER = 1, 2
_CELLS = 24  # The cells of a route that are checked in the time of an expansion
_WORTH_A_LOOK = 0.8  # The share of a route's steps that a way through a new opening must be able to beat.


class Edits(NamedTuple):
    """A batch of edits that routes are checked against."""

    marks: Any  # uint8 for each cell: NEARBY where its moves may have changed, DEARER where it has become so
    openings: Any  # int64 (n, 2): the two ends of some moves that have become cheaper


@kernel
def mark_edits(lattice: Lattice, marks: Any, dearer: Any, out: Any) -> int:
    """Mark cells that have become dearer, and those beside them. Lists and counts the cells that had no mark."""
    count = 0
    for cell in dearer:
        x, y = cell_of(lattice, cell)
        for d in range(9):
            other = node_at(lattice, x + DX[d], y + DY[d]) if d < 8 else i64(cell)
            if other >= 0:
                if not marks[ix(other)]:
                    out[count], count = other, count + 1
                marks[ix(other)] = max(marks[ix(other)], NEARBY if d < 8 else DEARER)
    return count


@inline
def _is_worse(routes: Routes, steps: Steps, route: Any, marks: Any) -> bool:
    tail = i64(route.cell)
    for at in range(route.base + route.left - 1, route.base - 1, -1):
        head = i64(routes.pool[ix(at)])
        if marks[ix(head)] and (marks[ix(head)] == DEARER or move_cost(steps, tail, head) == np.inf):
            return True
        tail = head
    return False


@inline
def _may_gain(steps: Steps, route: Any, openings: Any) -> bool:
    for index in range(len(openings)):
        there = span(steps, i64(route.cell), openings[index, 0])
        if there + span(steps, openings[index, 1], target_of(route)) < _WORTH_A_LOOK * route.left:
            return True
    return False


@kernel
def review(routes: Routes, steps: Steps, edits: Edits, has_marks: bool, budget: int) -> int:
    """Go on checking routes against edits, and request new ones for those affected. Returns the budget left."""
    progress = routes.progress[0]
    while progress.next_review < len(routes.records) and budget > 0:
        route = routes.records[ix(progress.next_review)]
        progress.next_review += 1
        if route.left and route.state == FOLLOWING and not route.doubts:
            budget -= 1 + len(edits.openings) // 2 + has_marks * route.left // _CELLS
            if (has_marks and _is_worse(routes, steps, route, edits.marks)) or _may_gain(steps, route, edits.openings):
                doubt(routes, route)
    return budget
