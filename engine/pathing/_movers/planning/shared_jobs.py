"""Jobs on a workspace and a copy of the map at which several planners take turns."""

import numpy as np

from ..._core.saving import Record, pack, unpack
from ..._core.types import NOWHERE, Nodes
from ..._maps.grid.links import costs_of_links
from ..._maps.grid.space import GridSpace
from ..._maps.grid.tables import GridSnapshot
from ..._search.calls import call
from ..._search.searcher import Searcher
from ...kernels.planning.arrays import NONE, Routes
from ...kernels.planning.groups import JOBS, QUERIES, survey
from ...kernels.planning.jobs import Searches, work_on_jobs
from ...kernels.planning.zones import LiveMap
from .grid_tracker import GridTracker
from .jobs import Jobs
from .memory import working_in
from .pool import ROUND
from .record import Moves, are_nodes, require
from .turns import JobQueue, QueueEntry

_CELLS = 128  # The cells that are copied in the time of an expansion


class SharedJobs(Jobs):
    """Runs a planner's jobs when its turn comes, on a copy of the map that it takes then.

    A turn is one call's work, and then the rest of the job that is under way. Planners that wait lend their budgets to
    that job, so they get as much done between them as each would alone. The copy has no jumps.
    """

    def __init__(
        self, space: GridSpace, tracker: GridTracker, snapshot: GridSnapshot, queue: JobQueue, routes: Routes
    ) -> None:
        self._space, self._tracker, self._queue, self._entry = space, tracker, queue, QueueEntry(routes.progress)
        self._snapshot = self._copied = snapshot  # The map as it is, and as it was for the last job
        self._tolled = NOWHERE  # The cells that had tolls for the last job
        self._claim, self._has_asked = object(), False
        self.searcher = Searcher(0, snapshot)
        queue.members.add(self._entry)

    def has_work(self, routes: Routes) -> bool:
        return self._entry.has_job or self._entry.ticket > 0

    def note(self, snapshot: GridSnapshot, cells: Nodes) -> None:
        self._snapshot = snapshot

    def work(self, routes: Routes, live_map: LiveMap, deferred: int, budget: int, whole: int) -> int:
        entry = self._entry
        if entry.has_job:
            budget = self._run(routes, live_map, deferred, budget, Searches(*self._plans, False, whole))
        if entry.has_job or not call(survey, routes) & (JOBS | QUERIES * (deferred == NONE)):
            return budget
        self._has_asked = True
        if not self._queue.ask(entry):
            entry.lent = min(entry.lent + max(budget, 0), whole)
            return min(budget, 0)
        self._copy(self._snapshot, self._tracker.tolled)
        budget -= min(self._space.size // _CELLS, max(budget, 0) // 2)
        return self._run(routes, live_map, deferred, budget, Searches(*self._plans, True, whole))

    def end_tick(self, routes: Routes) -> None:
        if not self._has_asked:
            self.leave_queue()
        self._has_asked = False

    def leave_queue(self) -> None:
        self._entry.ticket = self._entry.lent = 0

    def record(self, routes: Routes) -> Record:
        record: Record = {"turn": [self._entry.ticket, self._entry.lent]}
        if self._entry.has_job:
            moves = Moves(self._queue.memory()[1].untolled_costs(), self._copied.links, self._copied.edges)
            record |= moves.record(self._tracker.moves) | self._record_search(routes)
            record["tolled"] = pack(self._tolled, "<i4")
        return record

    def restore_turn(self, record: Record) -> None:
        require(len(record["turn"]) == 2 and are_nodes(record["turn"], 2**62), "plans")
        self._entry.ticket, self._entry.lent = map(int, record["turn"])

    def resume(self, routes: Routes, record: Record) -> None:
        require(self._queue.jobs == 1 and "tolled" in record, "plans")
        tolled = unpack(record["tolled"], "<i4").astype(np.int32)
        require(are_nodes(tolled, self._space.size), "edits")
        costs, links, edges = self._tracker.moves.restored(record, self._space)
        self._copy(self._space.tables.blank(costs).with_moves(costs_of_links(links.table()), edges).plain(), tolled)
        super().resume(routes, record)

    def _copy(self, snapshot: GridSnapshot, tolled: Nodes) -> None:
        """Copy a map with these tolls, unless the copy is just that already."""
        ws, copy = self._queue.memory()
        if copy.owner is not self._claim or snapshot is not self._copied or tolled is not self._tolled:
            copy.owner = None
            working_in(ws, self.searcher)
            self._aim_at(snapshot, *copy.take(snapshot, tolled, self._tracker.toll))
            ws.overlay[:] = 0  # Each planner numbers its own floods, whose traffic is counted there.
            self._copied, self._tolled, copy.owner = snapshot, tolled, self._claim

    def _run(self, routes: Routes, live_map: LiveMap, deferred: int, budget: int, searches: Searches) -> int:
        """Spend a budget, and then what others have lent. The pool has room for one round in all."""
        borrowed = min(self._queue.total_lent, ROUND - searches.whole)
        left = call(work_on_jobs, searches, self.searcher.ws, routes, live_map, deferred, budget + borrowed)
        self._queue.spend(min(max(borrowed - left, 0), borrowed))
        return left - borrowed if left > borrowed else min(left, 0)
