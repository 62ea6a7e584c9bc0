"""The queue in which planners wait for the one workspace that they have for jobs.

Planners on many large worlds take turns at it, and at one copy of a map. Those that wait lend their budgets to the one
whose turn it is.
"""

import weakref
from typing import Any

from numpy.typing import NDArray

from ...kernels.planning.arrays import NO_JOB
from ...kernels.search.workspace import Workspace, new_workspace
from .frozen import FrozenMap


class Turn:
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

    All that decides a run is in the members, so each planner saves its own part.
    """

    def __init__(self, size: int) -> None:
        self.members: weakref.WeakSet[Turn] = weakref.WeakSet()
        self._size = size
        self._memory: tuple[Workspace, FrozenMap] | None = None

    def memory(self) -> tuple[Workspace, FrozenMap]:
        """The workspace and the copy. They are made at the first call, so that planners can free their own before."""
        if self._memory is None:
            self._memory = new_workspace(self._size, 0), FrozenMap(self._size)
        return self._memory

    @property
    def jobs(self) -> int:
        """How many are under way, which is at most one."""
        return sum(turn.has_job for turn in self.members)

    @property
    def on_offer(self) -> int:
        """The work that those who wait have lent."""
        return sum(turn.lent for turn in self.members)

    def ask(self, turn: Turn) -> bool:
        """Join the queue, or keep a place in it. True if the turn has come, and the planner has left the queue."""
        tickets = [other.ticket for other in self.members if other.ticket]
        turn.ticket = turn.ticket or max(tickets, default=0) + 1
        if self.jobs or turn.ticket > min(tickets, default=turn.ticket):
            return False
        turn.ticket = turn.lent = 0
        return True

    def spend(self, work: int) -> None:
        """Use up some of what is on offer, beginning at the back of the queue."""
        for turn in sorted(self.members, key=lambda turn: -turn.ticket):
            taken = min(turn.lent, work)
            turn.lent, work = turn.lent - taken, work - taken
