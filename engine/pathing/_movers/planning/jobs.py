"""The searches that take many ticks, and the copy of the map that they run on."""

import numpy as np

from ..._core.saving import Record, pack
from ..._core.types import NOWHERE, Nodes
from ..._maps.grid.mirror import GridMirror
from ..._maps.grid.space import GridSpace
from ..._search.calls import call
from ..._search.searcher import Searcher
from ...kernels.planning.arrays import FLOOD, NO_JOB, Routes
from ...kernels.planning.jobs import Searches, replay, work_on_jobs
from ...kernels.planning.traffic import TRAFFIC_BITS
from ...kernels.planning.zones import Land
from .record import Moves, cells_and_values
from .tracker import EditTracker, merged

# The work of copying a cell; more for one that does not follow the last; and more if that opens or shuts it, or
# has jumps to mend
_CELL, _BOX, _WALL, _JUMPS = 2, 15, 150, 500
_COPYING = 1500  # And of doing so at all
_MOST_KEPT_UP_WITH = 2048  # Up to so many edits in tick after tick, the copy gains on the map whatever the budget.


class Jobs:
    """Runs jobs on a copy of the map that is edited only between them.

    So edits cannot starve a job, and a saved one can be run again.
    """

    is_current: bool  # Is the copy the same as the tracker's?

    def __init__(self, space: GridSpace, tracker: EditTracker, record: Record | None) -> None:
        self._tracker, self._mirror = tracker, GridMirror(space.tables, *tracker.moves.restored(record, space))
        self._lag = cells_and_values(record, "costs", "<f8", space.size)[0] if record else NOWHERE
        self.searcher, self._fresh_edits = Searcher(space.size, self._mirror.tables.fresh()), 0
        self._bind()
        self._check()

    @property
    def has_jumps(self) -> bool:
        return self.snapshot.jumps is not None

    def has_work(self, routes: Routes) -> bool:
        return not self.is_current or routes.progress["job"][0] != NO_JOB

    def note(self, cells: Nodes) -> None:
        """Hear that the tracker has changed these cells, and perhaps links and edges."""
        self._lag = merged(self._lag, cells)
        self._fresh_edits += len(cells)
        self._check()

    def work(self, routes: Routes, land: Land, deferred: int, budget: int, whole: int) -> int:
        """Call `work_on_jobs`, with a pause to copy edits when a job ends. Returns the budget left."""
        while True:
            searches, was_busy = Searches(*self._plans, self.is_current, whole), routes.progress["job"][0] != NO_JOB
            budget = call(work_on_jobs, searches, self.searcher.ws, routes, land, deferred, budget)
            if self.is_current or not was_busy or budget <= 0:
                return budget
            budget = self.copy_edits(routes, budget)

    def copy_edits(self, routes: Routes, budget: int) -> int:
        """Bring the copy nearer the map, unless a job is under way. It takes half the budget, and returns the rest."""
        if self.is_current or routes.progress["job"][0] != NO_JOB:
            return budget
        cells, (costs, links, edges), mirror = self._lag, self._tracker.moves, self._mirror
        flips = np.isinf(costs[cells]) != np.isinf(mirror.costs[cells])
        each = _BOX + _WALL * flips + _JUMPS * self.has_jumps
        work = _COPYING + np.cumsum(_CELL + (np.diff(cells, prepend=-2) != 1) * each)
        usual = min(self._fresh_edits, int(routes.progress["edits"][0]), _MOST_KEPT_UP_WITH)
        count = max(int(work.searchsorted(budget // 2)), 2 * usual, 16)
        mirror.paste(cells[:count], costs[cells[:count]])
        mirror.paste_moves(links, edges)
        self._lag, self.is_current = cells[count:], count >= len(cells)
        self._bind()
        return budget - min(int(work[:count].max(initial=_COPYING)), budget // 2)

    def end_tick(self, routes: Routes) -> None:
        if self._fresh_edits:
            routes.progress["edits"], self._fresh_edits = self._fresh_edits, 0

    def record(self, routes: Routes) -> Record:
        mirror, ws, progress = self._mirror, self.searcher.ws, routes.progress[0]
        used = np.flatnonzero(ws.overlay >> TRAFFIC_BITS == progress["floods"]) if progress["job"] == FLOOD else NOWHERE
        traffic = {"cells": pack(used, "<i4"), "counts": pack(ws.overlay[used], "<u4")}
        lag = Moves(mirror.costs, mirror.links, mirror.edges).record(self._tracker.moves)
        return lag | {"expanded": int(ws.run["expanded"][0]), "traffic": traffic}

    def resume(self, routes: Routes, record: Record) -> None:
        ws = self.searcher.ws
        cells, counts = cells_and_values(record["traffic"], "counts", "<u4", len(ws.overlay))
        ws.overlay[cells] = counts
        replay(Searches(*self._plans, False, 0), ws, routes, int(record["expanded"]))

    def _check(self) -> None:
        """Keep only the cells that still differ, which is all that a restored game could know."""
        mirror, (costs, links, edges) = self._mirror, self._tracker.moves
        self._lag = self._lag[mirror.costs[self._lag] != costs[self._lag]]
        lags = self._lag, mirror.links.changes_to(links), mirror.edges.changes_to(edges)
        self.is_current = not any(map(len, lags))

    def _bind(self) -> None:
        self.snapshot = snapshot = self._mirror.tables.fresh()
        searcher = self.searcher
        searcher.fit(snapshot)
        heuristic = snapshot.multi_heuristic
        portals = heuristic.portals.copy()
        portals["tails"], portals["heads"] = heuristic.portals["heads"], heuristic.portals["tails"]
        aimed = snapshot.plan("cells")._replace(source=snapshot.backward, heuristic=heuristic._replace(portals=portals))
        self._plans = searcher.loop(aimed), searcher.loop(snapshot.flood(backward=True)), snapshot.forward
