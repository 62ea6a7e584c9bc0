"""The interface to tables that speed up searches, such as jumps and landmarks, and the budget for their repair."""

import abc
import collections
import math
import time
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from .._core.types import Boxes
from ..kernels.grid.boxes import count_boxes
from .snapshot import Snapshot

_CALL = 50  # The time that Python adds to one step of a repair, in expansions
_SLOW_EXPANSION = 4e-7  # Seconds. A slice is as long as would use up the time left at this pace.
_SHORTEST_SLICE, _LONGEST_SLICE = 32, 1 << 16  # The limits of a slice, in expansions


# A repair that pauses after each step, and says what that step took in expansions. Before a long step that cannot
# pause, it says INDIVISIBLE.
RepairSteps: TypeAlias = Iterator[float]
INDIVISIBLE = math.inf

# What has been edited since the last snapshot: boxes that cover the cells whose moves have changed, or None if any may.
Changes: TypeAlias = Boxes | None


def finish(steps: RepairSteps) -> None:
    """Run a repair to its end, with no budget."""
    collections.deque(steps, 0)


class Allowance:
    """A budget for repairs and searches, in expansions and in time. The last step may overdraw it.

    Kernels cannot read the clock, so they are given a `slice` at a time.
    """

    __slots__ = ("deadline", "left")

    def __init__(self, left: float = math.inf, seconds: float = math.inf) -> None:
        self.left, self.deadline = left, seconds if seconds == math.inf else time.perf_counter() + seconds

    @property
    def is_spent(self) -> bool:
        return self.left <= 0 or time.perf_counter() >= self.deadline

    def part(self, share: float) -> "Allowance":
        """A new allowance with a share of what remains. What is spent from it is not taken off this one."""
        return Allowance(self.left * share, (self.deadline - time.perf_counter()) * share)

    def slice(self, share: float = 1, shortest: int = 0) -> int:
        """The expansions to run before the next look at the clock: at most this share of those left."""
        by_clock = (self.deadline - time.perf_counter()) / _SLOW_EXPANSION
        return math.ceil(min(self.left * share, max(by_clock, shortest, _SHORTEST_SLICE), _LONGEST_SLICE))

    def whole(self, per_expansion: float = 1) -> int:
        """The expansions that are left, in a kernel's own units."""
        return int(min(self.left * per_expansion, 2**60))


class Backlog:
    """Boxes of cells that a table has yet to take in, at a price in expansions for each cell and each box."""

    def __init__(self, per_cell: float, per_box: float) -> None:
        self._per_cell, self._overhead = per_cell, round(per_box / per_cell)
        self._parts: collections.deque[Boxes] = collections.deque()
        self._cells = 0

    def __bool__(self) -> bool:
        return bool(self._parts)

    def add(self, boxes: Boxes) -> None:
        if len(boxes) == 1:  # The commonest case, which takes less than calling a kernel
            ((x0, y0, x1, y1),) = boxes.tolist()
            cells = self._overhead + (x1 - x0) * (y1 - y0)
        elif not (cells := count_boxes(boxes, self._overhead, 2**60)[1]):
            return
        self._cells = cells + (self._cells if self._parts else 0)
        self._parts.append(boxes)

    def clear(self) -> None:
        self._parts.clear()

    def is_longer_than(self, cells: int) -> bool:
        """Has the backlog taken in more than so many cells since it was last empty?"""
        return bool(self._parts) and self._cells > cells

    def take(self, allowance: Allowance) -> Boxes:
        """Remove and return the next boxes that the allowance pays for: at least one row of one box."""
        boxes = self._parts.popleft()
        if allowance.left == math.inf:
            return boxes
        most = allowance.whole(1 / self._per_cell)
        count, cells = count_boxes(boxes, self._overhead, most)
        taken, rest = boxes[: max(count, 1)], boxes[max(count, 1) :]
        if len(rest):
            self._parts.appendleft(rest)
        if not count:
            x0, y0, x1, y1 = taken[0].tolist()
            cut = min(y0 + max(most // (x1 - x0), 1), y1)
            taken, cells = np.array([[x0, y0, x1, cut]]), self._overhead + (x1 - x0) * (cut - y0)
            if cut < y1:
                self._parts.appendleft(np.array([[x0, cut, x1, y1]]))
        allowance.left -= cells * self._per_cell + _CALL
        return taken


class Repair:
    """A repair that is under way, and runs as far as each allowance pays for."""

    def __init__(self, steps: RepairSteps) -> None:
        self._steps, self._is_waiting = steps, False

    def run(self, allowance: Allowance) -> bool:
        """Run more steps, and return True if the repair ends. An indivisible step waits for an endless allowance."""
        while allowance.left == INDIVISIBLE or (allowance.left > 0 and not self._is_waiting):
            if (work := next(self._steps, None)) is None:
                return True
            self._is_waiting = work == INDIVISIBLE
            allowance.left -= 0 if self._is_waiting else work
        return False


class Accelerator(abc.ABC):
    """Tables that speed up searches.

    The methods are called with the map's lock held, while no search reads the tables.
    """

    @abc.abstractmethod
    def note(self, snapshot: Snapshot, changes: Changes) -> None:
        """Remember what is to be repaired. An earlier repair may be unfinished."""

    @abc.abstractmethod
    def repair(self, snapshot: Snapshot, allowance: Allowance) -> bool:
        """Go on bringing the tables up to date, and then give them to the snapshot. False if more remains."""

    @abc.abstractmethod
    def recover(self) -> None:
        """Forget whatever an interrupted `repair` may have left half done."""
