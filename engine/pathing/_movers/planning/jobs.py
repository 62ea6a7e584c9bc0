"""The base classes that run a planner's *jobs*: the searches that take many ticks."""

import abc
from typing import Any

import numpy as np

from ..._core.saving import Record, pack
from ..._core.types import NOWHERE, Nodes
from ..._maps.grid.tables import GridSnapshot
from ..._maps.voxels.links import turned_portals
from ..._search.calls import call
from ..._search.searcher import Searcher
from ...kernels.grid.steps import Steps
from ...kernels.planning.arrays import FLOOD, NO_JOB, Routes
from ...kernels.planning.jobs import Searches, replay, work_on_jobs
from ...kernels.planning.traffic import TRAFFIC_BITS
from ...kernels.planning.zones import LiveMap
from ...kernels.search.landmarks import NO_LANDMARKS
from .record import cells_and_values


class Jobs(abc.ABC):
    """Runs a planner's jobs on a copy of the map that is changed only between jobs.

    Edits therefore cannot starve a job, and a saved one can be run again.
    """

    searcher: Searcher

    @property
    def has_jumps(self) -> bool:
        return False

    @property
    def jumping(self) -> GridSnapshot | None:
        """The copy of the map, if it has jumps and is the same as the map with its tolls; otherwise None."""
        return None

    @abc.abstractmethod
    def has_work(self, routes: Routes) -> bool: ...

    @abc.abstractmethod
    def note(self, snapshot: GridSnapshot, cells: Nodes) -> None:
        """Note that the tracker has taken in a snapshot, which changed these cells and perhaps links and edges."""

    @abc.abstractmethod
    def work(self, routes: Routes, live_map: LiveMap, deferred: int, budget: int, whole: int) -> int:
        """Call `work_on_jobs`, with a pause to renew the copy when a job ends. Returns the budget left."""

    def copy_edits(self, routes: Routes, budget: int) -> int:
        """Keep the copy up to date while no job is wanted, if it needs that. Returns the budget left."""
        return budget

    @abc.abstractmethod
    def end_tick(self, routes: Routes) -> None: ...

    @abc.abstractmethod
    def record(self, routes: Routes) -> Record: ...

    def resume(self, routes: Routes, record: Record) -> None:
        """Run the job of a saved game as far as it had come."""
        ws = self.searcher.ws
        cells, counts = cells_and_values(record["traffic"], "counts", "<u4", len(ws.overlay))
        ws.overlay[cells] = counts
        replay(Searches(*self._plans, False, 0), ws, routes, int(record["expanded"]))

    def _record_search(self, routes: Routes) -> Record:
        ws, progress = self.searcher.ws, routes.progress[0]
        used = np.flatnonzero(ws.overlay >> TRAFFIC_BITS == progress["floods"]) if progress["job"] == FLOOD else NOWHERE
        traffic = {"cells": pack(used, "<i4"), "counts": pack(ws.overlay[used], "<u4")}
        return {"expanded": int(ws.run["expanded"][0]), "traffic": traffic}

    def _turned(self, heuristic: Any) -> Any:
        """A heuristic for searches against the direction of travel."""
        return heuristic._replace(portals=turned_portals(heuristic.portals))

    def _aim_at(self, snapshot: Any, forward: Steps, backward: Steps) -> None:
        """Make the plans for searches over these steps, which are those of a snapshot or of a copy of it."""
        searcher, heuristic = self.searcher, snapshot.multi_heuristic
        searcher.fit(snapshot)
        aimed = snapshot.plan("cells", landmarks=NO_LANDMARKS)
        aimed = aimed._replace(source=backward, heuristic=self._turned(heuristic))
        self._plans = searcher.loop(aimed), searcher.loop(snapshot.flood()._replace(source=backward)), forward


class JobsOnOwnCopy(Jobs, abc.ABC):
    """Runs jobs on a copy of the map that one planner has to itself, and copies edits into it between jobs."""

    _is_current: bool  # Is the copy the same as the tracker's view?

    def has_work(self, routes: Routes) -> bool:
        return not self._is_current or routes.progress["job"][0] != NO_JOB

    def work(self, routes: Routes, live_map: LiveMap, deferred: int, budget: int, whole: int) -> int:
        while True:
            searches, was_busy = Searches(*self._plans, self._is_current, whole), routes.progress["job"][0] != NO_JOB
            budget = call(work_on_jobs, searches, self.searcher.ws, routes, live_map, deferred, budget)
            if self._is_current or not was_busy or budget <= 0:
                return budget
            budget = self.copy_edits(routes, budget)
