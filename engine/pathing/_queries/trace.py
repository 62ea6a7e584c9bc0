"""One search, run slowly enough to watch."""

from typing import Any, Generic

import numpy as np

from .._core import checks
from .._core.results import Path, Stats
from .._core.types import NOWHERE, Node, Nodes, one_node
from .._maps.space import SearchSpace
from .._search.lease import ReadLease
from .._search.router import is_in_quick_range
from .._search.searcher import Outcome, SearchSpec, slice_of
from .._search.snapshot import Snapshot
from ..kernels.routing.arrays import QUICK_EXPANSIONS
from ..kernels.search.landmarks import NO_LANDMARKS
from ..kernels.search.plan import RUNNING, Plan
from ..kernels.search.workspace import BAND_LISTS


class SearchTrace(Generic[Node]):
    """A search that runs a step at a time, so that you can draw how it works. Get one from `Pathfinder.trace`.

    The fringe is the set of cells at the edge of the search. The search visits those whose estimated total cost is
    within a limit, and then raises the limit. An edit of the map starts the search again.
    """

    def __init__(self, space: SearchSpace, method: str, start: int, goal: int) -> None:
        if space.node_type is not np.int32:
            raise TypeError("trace() shows searches on grids and graphs; it does not work on voxels")
        self._space, self._method, self._start, self._goal = space, method, start, goal
        self._lease = ReadLease(space.tables)
        self._searcher = self._lease.searcher()
        self._began_on: Any = None  # A snapshot. The search holds for any other with the same version and landmarks.
        self._path: Path[Node] | None = None
        self._searches = self._is_quick = False
        self.step(0)

    @property
    def done(self) -> bool:
        """Whether the search has ended."""
        return self._path is not None

    @property
    def path(self) -> Path[Node] | None:
        """The `Path` that `find` would give, or None until the search is done."""
        return self._path

    @property
    def stats(self) -> Stats:
        """The work done so far, as a `Stats`."""
        run = self._searcher.ws.run
        return Stats(*(int(run[count][0]) * self._searches for count in Stats._fields))

    @property
    def limit(self) -> float:
        """The present limit on f, the estimated total cost through a cell. Once done, it is the path's cost."""
        return self._path.cost if self._path is not None else float(self._searcher.ws.run["limit"][0])

    @property
    def now(self) -> Nodes:
        """The fringe cells still to be visited under this limit, in order."""
        return self._space.cells(self._fringe()[0])

    @property
    def later(self) -> Nodes:
        """The fringe cells that wait for a higher limit."""
        return self._space.cells(self._fringe()[1])

    @property
    def explored(self) -> Nodes:
        """The cells that are finished, and have left the fringe."""
        with self._lease.lock:
            return self._space.cells(self._searcher.expanded_nodes() if self._searches else NOWHERE)

    def step(self, expansions: int = 1) -> bool:
        """Carry the search on by expanding so many cells, and return `done`."""
        left = checks.integer(expansions, "expansions", 0)
        with self._lease.hold() as snapshot:
            began_on, landmarks = self._began_on, snapshot.usual_landmarks
            if began_on is None or snapshot.version != began_on.version or landmarks is not began_on.usual_landmarks:
                self._begin(snapshot)
            plan = self._plan(snapshot)
            while self._path is None:
                budget = min(left, slice_of(plan))
                outcome = self._searcher.advance(plan, budget)
                if outcome.status != RUNNING:
                    self._path = self._space.path(outcome, self._searcher.out, snapshot.pricing)
                if (left := left - budget) == 0:
                    break
        return self.done

    def _plan(self, snapshot: Snapshot) -> Plan:
        return snapshot.plan("cells", landmarks=NO_LANDMARKS) if self._is_quick else snapshot.plan(self._method)

    def _begin(self, snapshot: Snapshot) -> None:
        self._path, self._searches = None, False
        self._is_quick = self._method != "classic" and is_in_quick_range(snapshot, self._start, self._goal)
        if (status := snapshot.screen(self._start, goals := one_node(self._goal))) == RUNNING:
            spec = SearchSpec(self._plan(snapshot), one_node(self._start), goals, keeps=True)
            self._is_quick = self._is_quick and self._searcher.begin(spec, QUICK_EXPANSIONS).status != RUNNING
            self._searcher.begin(spec._replace(plan=self._plan(snapshot)))
            self._searches = True
        else:
            self._path = self._space.path(Outcome(status), self._searcher.out, None)
        self._began_on = snapshot

    def _fringe(self) -> tuple[Nodes, Nodes]:
        if not self._searches:
            return NOWHERE, NOWHERE
        with self._lease.lock:
            ws, members = self._searcher.ws, self._searcher.members
            if self._method == "classic":
                fringe = members(0, 1)
                cursor = [*fringe.tolist(), self._space.size].index(ws.run["cursor"][0])
                return fringe[cursor:], fringe[:cursor]
            now = int(ws.run["band"][0]) & 255
            return members(now, now + 1), np.append(members(0, now), members(now + 1, BAND_LISTS))
