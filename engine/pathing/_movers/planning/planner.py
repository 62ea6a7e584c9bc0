"""Finding routes for the movers that lack them, within a budget for each tick.

The budget counts work, not time, so a run does not depend on the machine. Its unit is one expansion by cells.
"""

from typing import Any

from ..._core.saving import Record
from ..._core.types import NOWHERE, Nodes
from ..._maps.grid.space import GridSpace
from ..._search.calls import call
from ..._search.router import Router
from ..._search.snapshot import Snapshot
from ...kernels.planning.arrays import AIMED, NO_JOB, NONE
from ...kernels.planning.groups import INTERIM, JOBS, QUERIES, survey
from ...kernels.planning.interim import plan_interim
from ...kernels.planning.jobs import ask_router
from ...kernels.planning.zones import WIDEST_ZONE, LiveMap
from ...kernels.routing.arrays import ANY_REGION, TREE
from ...kernels.search.landmarks import NO_LANDMARKS
from .grid_tracker import GridTracker
from .jobs import Jobs
from .memory import PlanningMemory, working_in
from .own_jobs import OwnJobs
from .pool import ROUND
from .repairs import RepairDebt
from .shared_jobs import SharedJobs
from .surface import NumberedSurface, SurfaceJobs, SurfaceTracker
from .table import RouteTable

# The default budget, and what each mover adds. The second pair is for a map that jumps: its edits take longer, and
# its planning is sooner over.
_BUDGETS, _MOST_BUDGET = ((16_000, 5), (10_000, 9)), 125_000
_REVIEWS, _INTERIM = 0.25, 0.4  # The most of a round that each may take from the searches
_BY_JUMPS, _BY_HIERARCHY, _LONG_WAIT = 1000, 200, 40  # The work of a typical query each way; a long wait in ticks


def usual_budget(movers: int, has_jumps: bool = False) -> int:
    least, each = _BUDGETS[has_jumps]
    return min(least + each * movers, _MOST_BUDGET)


class Planner:
    """Serves the requests in a table of routes. It allocates all that it needs when it is made, so no tick stalls.

    In each tick a client calls `follow_map`, and then calls `work` while it keeps edits of the map away. The client may
    use `live_map`, which is the map with its tolls. Between those calls it may also use the workspace of `router` with
    the plan `local`.

    Args:
        memory: What it shares with the client's other planners. The table must use this memory's pool. After movers
            have come or gone, the client calls `memory.rebalance`.
        toll: What the cost of a cell that has a toll is multiplied by.
        budget: The work for a tick, or None for the usual.
        world: What stands for the movers' world, if that has several planners.
    """

    def __init__(
        self,
        space: GridSpace | NumberedSurface,
        table: RouteTable,
        memory: PlanningMemory,
        toll: float,
        budget: int | None,
        record: Record | None,
        world: object = None,
    ) -> None:
        self.budget, self._space, self._table = budget, space, table
        self.world: object = world or space
        self._memory, self._ends, search = memory, 0, record and record["search"]
        with space.tables.lock:
            self._debt = RepairDebt(space, record)
            snapshot, self._is_on_surface = space.tables.joined(), isinstance(space, NumberedSurface)
            kind: Any = SurfaceTracker if self._is_on_surface else GridTracker
            self._tracker = kind(space, snapshot, toll, memory, record)
            shares = "turn" in search if search else memory.is_too_much(self.world)
            self._jobs = self._new_jobs(shares, snapshot, search)
            self.router = working_in(memory.ws, Router(0, snapshot))
            self.router.set_options(NOWHERE, NOWHERE, NOWHERE, 0, min(space.zone_size(WIDEST_ZONE), space.size))
            self._bind(snapshot)
            if self._debt.owed and snapshot.hierarchy:  # The first query would find memory and touch its pages.
                self.router.link(self.router.bind(snapshot, "auto"), TREE)
                self.router.ws.nodes["marker"][::128] = 0
            if isinstance(space, NumberedSurface):
                space.holders.add(table)
        self._has_news = record is not None
        self._prepared: Snapshot | None = None  # The map, if its prepared tables may be used in this tick
        progress = table.routes.progress[0]
        self.allow_zone(max(int(table.records["within"].max(initial=0)), int(progress["within"])))
        if record and progress["job"] != NO_JOB:
            self._jobs.resume(table.routes, record["search"])
        memory.admit(self)
        if record:
            memory.fit_queue()

    @property
    def whole_budget(self) -> int:
        return self.budget or usual_budget(len(self._table.records), self._jobs.has_jumps)

    @property
    def tolled(self) -> Nodes:
        """The cells that have tolls, in order."""
        return self._tracker.tolled

    @property
    def has_movers(self) -> bool:
        return len(self._table.records) > 0

    def has_work(self) -> bool:
        """Is there anything to do, even if no route is wanted?"""
        return self._tracker.has_work or self._jobs.has_work(self._table.routes)

    def allow_zone(self, within: int) -> None:
        """Make room for the cells of a zone."""
        self._ends = max(self._ends, min(self._space.zone_size(within), self._space.size) + 1)
        for searcher in (self.router, self._jobs.searcher):
            searcher.make_room(self._ends)

    def share_jobs(self, shares: bool) -> None:
        """Take turns with other planners at jobs from now on, or stop doing so. A job under way is begun again."""
        if shares != isinstance(self._jobs, SharedJobs) and not self._is_on_surface:
            jobs = self._new_jobs(shares, self.snapshot, None)
            jobs.searcher.make_room(self._ends)
            self.leave_queue()
            self._drop_job()
            self._jobs = jobs

    def leave_queue(self) -> None:
        """Give up this planner's place in the queue for shared jobs, and any such job under way."""
        if isinstance(self._jobs, SharedJobs):
            self._jobs.leave_queue()
            self._drop_job()

    def follow_map(self, tolled: Nodes | None = None) -> bool:
        """Take in edits, and the cells that have tolls if those have changed. True if any move's cost has changed."""
        tables = self._space.tables
        with tables.lock:
            is_edited = self.take_in(self._space.tables.joined(), tolled)
            self._prepared = self._debt.pay(3 * self.whole_budget // 4 + 1, self._table.routes)
        return is_edited

    def take_in(self, snapshot: Any, tolled: Nodes | None = None) -> bool:
        """Bring `live_map` up to date with a snapshot, as `follow_map` does, but repair nothing."""
        if snapshot is self.snapshot and tolled is None and not self._has_news:
            return False
        cells, edited = self._tracker.catch_up(snapshot, tolled)
        self._jobs.note(snapshot, cells)
        self._debt.note(edited)
        self._bind(snapshot)
        self._has_news = False
        return len(cells) + len(edited) > 0

    def work(self, spent: int = 0) -> int:
        """Spend a tick's budget, less what the client has `spent`. Returns what is left of the last round."""
        budget = self.whole_budget
        while (left := self._work_a_round(min(budget, ROUND), spent)) <= 0 and budget > ROUND:
            budget, spent = budget - ROUND, 0
        self._jobs.end_tick(self._table.routes)
        return left

    def record(self) -> Record:
        with self._space.tables.lock:
            edits = self._tracker.record(self._space.tables.plain())
            if isinstance(self._jobs, SurfaceJobs) and self._jobs.is_outdated:
                self._drop_job()
            search = self._jobs.record(self._table.routes)
        owed = self._debt.owed and list(self._debt.owed)
        return {"budget": self.budget, "search": search, "repairs": owed, **edits}

    def _new_jobs(self, shares: bool, snapshot: Any, record: Record | None) -> Jobs:
        if isinstance(self._space, NumberedSurface):
            return SurfaceJobs(self._space, self._tracker, record)
        if not shares:
            return OwnJobs(self._space, self._tracker, record)
        jobs = SharedJobs(self._space, self._tracker, snapshot, self._memory.queue, self._table.routes)
        if record:
            jobs.restore_turn(record)
        return jobs

    def _drop_job(self) -> None:
        self._table.routes.progress["job"] = NO_JOB
        self._table.records["deferred"] &= AIMED  # Those that were waiting for a flood must ask again.

    def _bind(self, snapshot: Any) -> None:
        connections, (steps, tolled) = snapshot.connections, self._tracker.tolled_steps(snapshot)
        self.router.fit(snapshot)
        self.live_map = LiveMap(steps, connections.chunks, connections.exits, *self._memory.scratch_for(snapshot))
        # These searches go on whether or not the landmarks are in repair, so they do without.
        plan = snapshot.plan("cells", landmarks=NO_LANDMARKS)._replace(heuristic=snapshot.multi_heuristic)
        self.local, self.snapshot = self.router.loop(plan._replace(source=tolled)), snapshot

    def _work_a_round(self, whole: int, spent: int) -> int:
        """Share a budget among reviews, searches and interim routes. Returns what is left."""
        self._table.make_room()
        routes, budget = self._table.routes, whole - spent
        if self._tracker.has_work:
            share = int(_REVIEWS * whole) + 1
            budget -= share - self._tracker.review(routes, self.live_map.steps, share)
        needs, kept = call(survey, routes), int(_INTERIM * whole) + 1
        has_searches, left = needs & (QUERIES | JOBS) or self._jobs.has_work(routes), max(budget - kept, whole // 8 + 1)
        if has_searches:
            left = self._search(left, whole, needs)
        budget = left + kept
        if needs & INTERIM:
            share, ws = max(budget, kept // 2 + 1), self.router.ws
            budget -= share - call(
                plan_interim, self.local, ws, routes, self.live_map, share, whole, self._needs_guides()
            )
        if has_searches and left <= 0 < budget:
            budget = self._search(budget, whole, call(survey, routes))
        return budget

    def _map_for_router(self) -> Snapshot | None:
        """The snapshot on which the router may answer requests, or None if only jobs can.

        It is the map itself if its prepared tables may be used. Otherwise it is the jobs' copy, which has the tolls, if
        that copy has jumps.
        """
        live: Snapshot = self.snapshot
        copy = self._jobs.jumping
        if self._prepared is live and (live.hierarchy or live.landmarks.live) and not (copy and len(self.tolled)):
            return live
        return copy

    def _search(self, budget: int, whole: int, needs: int) -> int:
        """Find whole routes, and return the budget left. The router and the jobs may each have half."""
        routes, live_map, jobs = self._table.routes, self.live_map, self._jobs
        budget = jobs.copy_edits(routes, budget)
        if (snapshot := self._map_for_router()) is None:
            return jobs.work(routes, live_map, NONE, budget, whole)
        if not needs & QUERIES:
            return jobs.work(routes, live_map, AIMED, budget, whole)
        if needs & JOBS or routes.progress["job"][0] != NO_JOB:
            budget = budget // 2 + jobs.work(routes, live_map, AIMED, budget - budget // 2, whole)
        binding = self.router.bind(snapshot, "auto")
        binding.reach[0] = ANY_REGION  # The planner has ruled out the goals that are cut off.
        arguments = binding.solver, self.router.query.state, snapshot.forward.costs, binding.has_jumps, routes, live_map
        while (outcome := call(ask_router, *arguments, budget, whole))[1]:
            budget = outcome[0]
            self.router.work(binding, 1)  # This supplies what the query lacked.
        has_jobs = outcome[0] > 0 and call(survey, routes) & JOBS
        return jobs.work(routes, live_map, AIMED, outcome[0], whole) if has_jobs else outcome[0]

    def _needs_guides(self) -> bool:
        """Are guides, the rough routes from door to door, worth making for the movers that wait?

        A query by jumps or the hierarchy costs little more than a guide, so with those, guides pay only in a long wait.
        """
        snapshot, routes = self._map_for_router(), self._table.routes
        if snapshot is None or not snapshot.has_shortcuts or routes.progress["job"][0] != NO_JOB:
            return True
        return (
            len(routes.records) * (_BY_HIERARCHY if snapshot.hierarchy else _BY_JUMPS) > _LONG_WAIT * self.whole_budget
        )
