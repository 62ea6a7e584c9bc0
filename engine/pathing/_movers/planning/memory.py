"""The memory that the planners of one crowd, or of one set of agents, have in common."""

import weakref
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..._core.types import Integers
from ..._maps.grid.tables import GridSnapshot
from ..._search.searcher import Searcher
from ...kernels.search.workspace import Workspace, new_workspace
from .pool import RoutePool
from .turns import JobQueue

# Planners keep workspaces and copies of their own for jobs on up to so many worlds, or so many cells in all.
_FEW_WORLDS, _FEW_CELLS = 2, 2 << 18

Kind = TypeVar("Kind", bound=Searcher)


class _Planner(Protocol):
    """What `PlanningMemory` needs of a `Planner`."""

    world: object

    @property
    def has_movers(self) -> bool: ...

    def share_jobs(self, shares: bool) -> None: ...

    def leave_queue(self) -> None: ...


def working_in(ws: Workspace, searcher: Kind) -> Kind:
    """Make a searcher use the large arrays of a shared workspace. The searcher must have been made for 0 nodes."""
    searcher.ws = searcher.ws._replace(nodes=ws.nodes, overlay=ws.overlay, run=ws.run, occupied=ws.occupied)
    return searcher


class PlanningMemory:
    """The memory that planners on maps of `size` cells share. The planners run one at a time.

    They share the pool of routes, the workspace `ws` for searches that end within a call, and scratch. Sharing those
    does not change how movers move. On many large worlds they also take turns at one workspace for jobs, and that does
    change it.
    """

    def __init__(self, size: int) -> None:
        self.size, self.pool = size, RoutePool()
        self._planners: weakref.WeakSet[_Planner] = weakref.WeakSet()
        self._ws: Workspace | None = None
        self._queue: JobQueue | None = None
        self._scratch: tuple[Integers, ...] = (np.zeros(0, np.int64),)
        self._spare_marks: list[NDArray[np.uint8]] = []

    @property
    def ws(self) -> Workspace:
        if self._ws is None:
            self._ws = new_workspace(self.size, 0)
        return self._ws

    @property
    def queue(self) -> JobQueue:
        if self._queue is None:
            self._queue = JobQueue(self.size)
        return self._queue

    def admit(self, planner: _Planner) -> None:
        """Count a new planner among those that share this. With several worlds, less is set aside for routes."""
        self._planners.add(planner)
        self.pool.set_thrift(len(self._worlds() | {planner.world}) > 1)
        if not self._spare_marks:
            self._spare_marks.append(np.full(self.size, 0, np.uint8))

    def scratch_for(self, snapshot: GridSnapshot) -> tuple[Integers, ...]:
        """The scratch arrays for a snapshot's `LiveMap`. A map needs longer ones once it has a closed step."""
        if len(self._scratch[0]) < (pieces := len(snapshot.regions)):
            self._scratch = np.zeros(pieces, np.int64), np.zeros(pieces, np.int32), np.empty(pieces, np.int32)
        return self._scratch

    def borrow_marks(self) -> NDArray[np.uint8]:
        """Lend a table with a zero for each cell, which the caller gives back with `return_marks`."""
        return self._spare_marks.pop() if self._spare_marks else np.zeros(self.size, np.uint8)

    def return_marks(self, marks: NDArray[np.uint8]) -> None:
        """Take back a table that is all zeros again."""
        self._spare_marks.append(marks)

    def is_too_much(self, world: object) -> bool:
        """With movers on this world too, would a workspace and a map copy for each planner take too much memory?"""
        return self._are_many(self._worlds() | {world})

    def rebalance(self) -> None:
        """Choose whether planners take turns at jobs, once movers have come or gone.

        They go on doing so until only one world is left, so that a world that comes and goes costs little.
        """
        planners, worlds = list(self._planners), self._worlds()
        for planner in planners:
            if not planner.has_movers:
                planner.leave_queue()
            if self._are_many(worlds):
                planner.share_jobs(True)
            elif len(worlds) == 1 and planner.has_movers:
                planner.share_jobs(False)
        self.pool.set_thrift(len(worlds) > 1)
        self.fit_queue()

    def fit_queue(self) -> None:
        """Allocate what taking turns needs, so that no tick has to, or free it if no planner takes turns."""
        if self._queue is not None and not self._queue.members:
            self._queue = None
        if self._queue is not None:
            self._queue.memory()

    def _worlds(self) -> set[object]:
        return {planner.world for planner in self._planners if planner.has_movers}

    def _are_many(self, worlds: set[object]) -> bool:
        return len(worlds) > _FEW_WORLDS and len(worlds) * self.size > _FEW_CELLS
