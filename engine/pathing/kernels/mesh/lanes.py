"""Landmarks on a mesh: LANES values for each corner.

Corners that see each other differ in no lane by more than their distance. Any other point takes the least that it gets
from the corners that it sees, and so obeys the same rule. The difference between two points' values is then a lower
bound on the path between them. A new obstacle cannot break the rule; where removing one does, values are lowered.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, kernel, subroutine
from ..runtime.intrinsics import LANES
from ..runtime.vectors import any_less, lesser, load, plus, store
from .locate import seats_of_corner
from .predicates import distance
from .sweep import ALL_ROUND, Lookout, sweep
from .triangles import Surface

UNREACHED = 1e30
NO_LANES = np.zeros((0, LANES))


class Relaxation(NamedTuple):
    lanes: Any  # float64 [corner, lane], or empty
    queue: Any  # int32 ring of the corners that may break the rule
    is_queued: Any  # uint8 for each corner
    counts: Any  # int64: the corners taken from the queue, and those put on it
    slack: float  # What rounding may break the rule by


def new_relaxation(lanes: Any, slack: float) -> Relaxation:
    return Relaxation(
        lanes, np.empty(len(lanes), np.int32), np.zeros(len(lanes), np.uint8), np.zeros(2, np.int64), slack
    )


@inline
def enqueue(work: Relaxation, corner: int) -> None:
    if len(work.lanes) and not work.is_queued[ix(corner)]:
        work.queue[work.counts[1] % len(work.queue)], work.is_queued[ix(corner)] = corner, True
        work.counts[1] += 1


@inline
def _lower(work: Relaxation, corner: int, other: int, length: float) -> None:
    most, own = plus(load(work.lanes, other * LANES), length), load(work.lanes, corner * LANES)
    if any_less(plus(most, work.slack), own):
        store(work.lanes, corner * LANES, lesser(most, own))
        enqueue(work, corner)


@subroutine
def relax(work: Relaxation, corners: Any, corner: int, seen: Any) -> None:
    """Restore the rule between a corner and some that it sees: first by lowering its own values, then theirs."""
    own = corners[ix(corner)]
    for outward in range(2 if len(work.lanes) else 0):
        for cone in seen:
            if cone.corner >= 0:
                lowered, other = (i64(cone.corner), corner) if outward else (corner, i64(cone.corner))
                _lower(work, lowered, other, distance(own.x, own.y, cone.right_x, cone.right_y))


@kernel
def relax_queue(surface: Surface, lookout: Lookout, work: Relaxation, budget: int) -> bool:
    """For at most so many corners. True once the rule holds everywhere."""
    while work.counts[0] < work.counts[1] and budget:
        corner = i64(work.queue[work.counts[0] % len(work.queue)])
        own, seats = surface.corners[corner], lookout.seats[: seats_of_corner(surface, corner, lookout.seats)]
        relax(work, surface.corners, corner, lookout.seen[: sweep(surface, lookout, seats, own.x, own.y, ALL_ROUND)])
        work.is_queued[corner] = False
        work.counts[0] += 1
        budget -= 1
    return work.counts[0] == work.counts[1]
