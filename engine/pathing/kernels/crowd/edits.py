"""Finding the units that an edit of the map affects."""

from typing import Any, NamedTuple

import numpy as np

from ..grid.steps import Steps
from ..runtime.compiler import i64, inline, ix, kernel
from .arrays import FOLLOWING, NONE, STUCK, CrowdArrays, ahead, ask_for_route, target_of
from .ground import span, stride
from .homes import release

NEARBY, DEARER = 1, 2
_WORTH_A_LOOK = 0.8  # The share of a route's steps that a way through a new opening must be able to beat.


class Edits(NamedTuple):
    marks: Any  # uint8 for each cell: NEARBY where its moves may have changed, DEARER where it has become so
    openings: Any  # int64 (n, 2): the two ends of some moves that have become cheaper


@inline
def _cut_if_broken(arrays: CrowdArrays, steps: Steps, unit: Any, marks: Any) -> bool:
    """Keep as much of a route as can be walked. True if it has become dearer or shorter."""
    tail, is_worse = i64(unit.cell), False
    for depth in range(1, unit.left + 1):
        head = ahead(arrays, unit, depth)
        if marks[ix(tail)] or marks[ix(head)]:
            is_worse |= marks[ix(head)] == DEARER
            if stride(steps, tail, head) == np.inf:
                lost = unit.left - depth + 1
                for index in range(depth - 1):
                    arrays.pool[ix(unit.base + index)] = arrays.pool[ix(unit.base + index + lost)]
                unit.left = depth - 1
                return True
        tail = head
    return is_worse


@inline
def _may_gain(steps: Steps, unit: Any, openings: Any) -> bool:
    for index in range(len(openings)):
        there = span(steps, i64(unit.cell), openings[index, 0])
        if there + span(steps, openings[index, 1], target_of(unit)) < _WORTH_A_LOOK * unit.left:
            return True
    return False


@kernel
def review(arrays: CrowdArrays, steps: Steps, edits: Edits) -> None:
    """Have the affected units, and the stuck ones, ask for new routes."""
    for row in range(len(arrays.units)):
        unit = arrays.units[row]
        if steps.costs[ix(unit.cell)] == np.inf:
            unit.state, unit.left = STUCK, 0
            if unit.home != unit.cell:
                release(arrays, unit)
        elif unit.state == STUCK and unit.cell == unit.home:
            unit.state = FOLLOWING
        elif (
            unit.state == STUCK
            or _cut_if_broken(arrays, steps, unit, edits.marks)
            or _may_gain(steps, unit, edits.openings)
        ):
            unit.shared = unit.home != NONE
            ask_for_route(arrays, unit)
