"""The queue in which planners wait for the one workspace that they have for jobs.

Planners on many large worlds take turns at that workspace, and at one copy of a map. Those that wait lend their budgets
to the one whose turn it is.
"""

import weakref
from typing import Any

from numpy.typing import NDArray

from ...kernels.planning.arrays import NO_JOB
from ...kernels.search.workspace import Workspace, new_workspace
from .frozen import FrozenMap


class QueueEntry:
    """One planner's place in a queue. `progress` is that of its routes."""

    def __init__(self, progress: NDArray[Any]) -> None:
        self.progress = progress
        self.ticket = 0  # The lowest goes first; 0 if it is not waiting.
        self.lent = 0  # What it has left of its budget while it waits, for the planner whose turn it is

    @property
    def has_job(self) -> bool:
        return bool(self.progress["job"][0] != NO_JOB)


class JobQueue:
    """A workspace and a copy of a map, which serve one job at a time, and the planners that take turns at those.

    All the state that affects a run is in the `members`, so each planner saves its own part.
    """

    def __init__(self, size: int) -> None:
        self.members: weakref.WeakSet[QueueEntry] = weakref.WeakSet()
        self._size = size
        self._memory: tuple[Workspace, FrozenMap] | None = None

    def memory(self) -> tuple[Workspace, FrozenMap]:
        """The workspace and the copy of a map, which are made at the first call so planners can free theirs first."""
        if self._memory is None:
            self._memory = new_workspace(self._size, 0), FrozenMap(self._size)
        return self._memory

    @property
    def jobs(self) -> int:
        """The number of jobs under way, which is at most one."""
        return sum(entry.has_job for entry in self.members)

    @property
    def total_lent(self) -> int:
        """The budget that the waiting planners have lent."""
        return sum(entry.lent for entry in self.members)

    def ask(self, entry: QueueEntry) -> bool:
        """Join the queue, or keep a place in it. True if the turn has come, and the planner has left the queue."""
        tickets = [other.ticket for other in self.members if other.ticket]
        entry.ticket = entry.ticket or max(tickets, default=0) + 1
        if self.jobs or entry.ticket > min(tickets, default=entry.ticket):
            return False
        entry.ticket = entry.lent = 0
        return True

    def spend(self, work: int) -> None:
        """Use up some of the budget that has been lent, beginning at the back of the queue."""
        for entry in sorted(self.members, key=lambda entry: -entry.ticket):
            taken = min(entry.lent, work)
            entry.lent, work = entry.lent - taken, work - taken
