"""The backend of every map that has a `SearchSpace`."""

import contextlib
import functools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from .._core import checks
from .._core.results import STATUSES, Path, Pricing, Status
from .._core.types import NOWHERE, Floats, Method, Nodes, one_node
from .._maps.space import SearchSpace
from .._search.accelerator import Allowance
from .._search.calls import call
from .._search.lease import ReadLease
from .._search.router import Binding, Router, is_in_quick_range
from .._search.searcher import Outcome
from .._search.snapshot import METHODS, Snapshot
from ..kernels.routing.arrays import BARE, FLOODED, LISTED_GOALS, QUICK_EXPANSIONS, WITH_OPTIONS
from ..kernels.search.plan import FOUND, RUNNING
from ..kernels.search.ranges import REACHED, read_range
from ..kernels.search.workspace import DONE
from .backend import WORKSPACES, Backend, Job, Progress, Started
from .distances import cost_matrix
from .handles import HandleCache
from .mirrored import Mirrored
from .options import Options, Request, options_of
from .sliced import Resumable
from .solver import NodeSolver, bind, pricing_for, set_options
from .threads import SharedBatch

_FOUND, _ANY_COST = Status.FOUND, math.inf
# After this many quick searches with no edit, the accelerators are repaired, which makes short trips quicker still.
_MOST_QUICK_SEARCHES = 8
_SHORT = 12  # For paths of fewer cells than this, views of the router's output are made in advance.
_FREE_REPAIR = 2048  # Expansions' worth of free repair in each update, so that a few edits never use up a small budget
FREE_REPAIR_STEP = 256  # The free repair rises by this in each update, while edits keep the tables from being ready.
_REPAIR_SHARE = 7 / 8  # The share of an update for accelerators, which make searches many times quicker


class NodeBackend(Backend):
    """The `Backend` of a grid or a graph, and the base of that of voxels. Its searchers are routers."""

    def __init__(self, space: SearchSpace, method: Method, *, budgeted: bool = False) -> None:
        self._space, self._method = space, checks.choice(method, "method", METHODS)
        self.names, self._node, self._rows_are_cells = space.names, space.node_reader(), space.rows_are_cells
        self.no_cells, self.size = space.cells(NOWHERE.astype(space.node_type)), space.size
        self._has_cells, self._copy_rows = self.no_cells.ndim == 2, space.copy_rows  # A graph has none.
        self._handles = HandleCache(space, method)
        self._binding: Binding | None = None  # The last binding that had no extra costs
        self._quickly_searched: Snapshot | None = None  # The snapshot of the last quick search
        self._quick_searches = 0  # How many that snapshot has had
        self._free_repair, self._left_behind = _FREE_REPAIR, -1  # The version whose repair an update left unfinished
        with space.tables.lock:
            snapshot = space.tables.fresh()
            self._mirror: Any = space.mirror(snapshot) if budgeted else None
            self._lease = ReadLease(space.tables, accelerated=not budgeted)
        self._router = self._lease.searcher()
        self._out = out = self._router.out  # A view of it takes a tenth of a short query, so the shortest are kept.
        self._heads = [out[:length] for length in range(_SHORT)]
        for router in self.searchers(WORKSPACES) if budgeted else ():
            if snapshot.hierarchy is not None:
                router.scratch_for(snapshot.hierarchy)

    def options(self, blocked: Any, partial: Any, max_cost: Any, extra: Any, within: Any, stop_at: Any) -> Options:
        return options_of(self._space, blocked, partial, max_cost, extra, within, stop_at)

    def request(self, start: Any, goals: Any, is_one: bool, options: Options) -> Request:
        start = self._node(start, "start")
        goals = one_node(self._node(goals, "goal")) if is_one else self._space.nodes(goals, "goals")
        return Request(start, goals, options)

    def hold(self) -> contextlib.AbstractContextManager[Snapshot]:
        return self._lease.hold()

    def searchers(self, count: int) -> list[Router]:
        self._lease.searcher(count - 1)
        return self._lease.searchers

    def solver(self, snapshot: Snapshot, searcher: Router, request: Request, *, direct: bool = False) -> NodeSolver:
        return NodeSolver(self._space, snapshot, searcher, request, self._method, direct=direct)

    def find(self, start: Any, goal: Any, options: Options | None) -> Path[Any]:
        node, lease, router = self._node, self._lease, self._router
        start, goal = node(start, "start"), node(goal, "goal")
        if options is not None:
            return lease.read(self._solve, start, goal, NOWHERE, options)
        while True:  # This is `lease.read`, written out because a call would add a tenth to a short search.
            with lease.lock:
                if (snapshot := lease.snapshot).current and not lease.busy:
                    try:
                        lease.busy = True
                        if (binding := self._binding) is None or binding.snapshot is not snapshot:
                            binding = self._binding = router.bind(snapshot, self._method)
                        solve, out, heads = binding.solve, router.out, self._heads
                        returned = solve(binding.router, BARE, start, goal, _ANY_COST, binding.slice, True, out)
                        status, cost, length, _, _, _ = returned
                        if status == FOUND and self._rows_are_cells:
                            cells = heads[length] if length < _SHORT and out is self._out else out[:length]
                            return Path(_FOUND, cost, cells.copy(), returned, None, snapshot.pricing)
                        if status == FOUND and self._has_cells:
                            return Path(_FOUND, cost, self._copy_rows(out, length), returned, None, snapshot.pricing)
                        return self._space.path(router.complete(binding, returned), router.out, snapshot.pricing)
                    finally:
                        lease.busy = False
            self._quick_searches += 1
            may_be_quick = self._quick_searches <= _MOST_QUICK_SEARCHES and is_in_quick_range(snapshot, start, goal)
            if may_be_quick and (path := lease.read(self._search_quickly, start, goal, accelerated=False)) is not None:
                return path
            self._quick_searches = 0
            lease.renew()

    def _search_quickly(self, snapshot: Snapshot, start: int, goal: int) -> Path[Any] | None:
        """Try the router's first stage alone, and return its path, or None if that stage cannot tell.

        After an edit, this spares a short trip the wait for the accelerators to be repaired.
        """
        router, self._binding = self._router, None  # This snapshot may yet gain tables.
        if snapshot is not self._quickly_searched:
            self._quickly_searched, self._quick_searches = snapshot, 0
        binding = router.bind(snapshot, self._method)
        returned = binding.solve(binding.router, BARE, start, goal, _ANY_COST, QUICK_EXPANSIONS, True, router.out)
        if returned[0] > RUNNING:
            returned = router.work(binding, QUICK_EXPANSIONS, BARE, start, goal, _ANY_COST)
        if returned[0] == FOUND and self._has_cells:
            return Path(_FOUND, returned[1], self._copy_rows(router.out, returned[2]), returned, None, snapshot.pricing)
        return None if returned[0] == RUNNING else self._space.path(Outcome(*returned), router.out, snapshot.pricing)

    def find_nearest(self, request: Request) -> Path[Any]:
        return self._lease.read(self._solve, request.start, LISTED_GOALS, request.goals, request.options)

    def goal_index(self, request: Request, path: Path[Any]) -> int:
        space, last = self._space, path.cells[-1].tolist()
        end = self._node(tuple(last), "goal") if self._has_cells else last
        if path.status is not _FOUND:
            return int(space.gaps(end, request.goals).argmin())
        return (
            space.fewest_steps(end, request.goals) if request.options.within else int((request.goals == end).argmax())
        )

    def _ask(self, snapshot: Snapshot, mode: int, start: int, goal: int, goals: Nodes, options: Options) -> Any:
        """Run a query with options to its end, for one `goal` or else for `goals`. Returns what `solve` does."""
        router, binding = self._router, self._binding
        set_options(self._space, router, options, start, goals)
        if len(options.extra):
            binding = bind(self._space, snapshot, router, self._method, options)
        elif binding is None or binding.snapshot is not snapshot or binding.query is not router.query:
            binding = router.bind(snapshot, self._method)
            self._binding = binding if snapshot is self._lease.snapshot else None  # Any other may yet gain tables.
        returned = binding.solve(binding.router, mode, start, goal, options.bound, binding.slice, True, router.out)
        return returned if returned[0] < RUNNING else router.complete(binding, returned)

    def _solve(self, snapshot: Snapshot, start: int, goal: int, goals: Nodes, options: Options) -> Path[Any]:
        """Answer a query that has options or several goals, with a `NodeSolver` only if one call is not enough.

        If a `partial` query's goal is plainly out of reach, the solver's first try is made here, which is quicker.
        """
        space, router, found, ends = self._space, self._router, _FOUND, goals
        is_simple = (
            options.partial and self._has_cells and not (len(options.blocked) or options.within or goal == LISTED_GOALS)
        )
        if is_simple and snapshot.sealed and 0 != snapshot.region_of(start) != snapshot.region_of(goal):
            found, ends = Status.PARTIAL, space.nearest(snapshot, one_node(goal), start, NOWHERE, options.mask)
        returned = self._ask(snapshot, WITH_OPTIONS, start, LISTED_GOALS if len(ends) else goal, ends, options)
        status, cost, length, _, _, _ = returned
        if self._has_cells and (status == FOUND or not options.partial):
            cells = router.out[:length].copy() if self._rows_are_cells else self._copy_rows(router.out, length)
            pricing = pricing_for(space, snapshot, options, start, cells)
            return Path(found if status == FOUND else STATUSES[status], cost, cells, returned, None, pricing)
        request = Request(start, goals if goal == LISTED_GOALS else one_node(goal), options)
        first = Outcome(*returned) if ends is goals else None
        return NodeSolver(space, snapshot, router, request, self._method, first=first).run()

    def reachable(self, start: Any, options: Options) -> tuple[Any, Nodes, Pricing]:
        return self._lease.read(self._flood, self._node(start, "start"), options, accelerated=False)

    def _flood(self, snapshot: Snapshot, start: int, options: Options) -> tuple[Any, Nodes, Pricing]:
        space, count = self._space, self._ask(snapshot, FLOODED, start, LISTED_GOALS, NOWHERE, options)[3]
        reached, rows = np.empty(count, REACHED), np.empty((count, 2), np.int32)
        count = count and call(read_range, self._router.ws.nodes, space.size + DONE, snapshot.width, reached, rows)
        cells = rows[:count] if self._rows_are_cells else self._copy_rows(rows, count)
        return reached[:count], cells, pricing_for(space, snapshot, options, start, cells)

    def distances(self, sources: Any, targets: Any) -> Floats:
        ends = self._space.nodes(sources, "sources"), self._space.nodes(targets, "targets")
        return self._lease.read(cost_matrix, self._router, self._method, *ends)

    def handle(self) -> Any:
        return self._handles.handle() if len(self._space.shape) == 2 else None

    def pairs(self, starts: Any, goals: Any) -> Nodes:
        return self._space.pairs(starts, goals, ("starts", "goals"))

    def answer(
        self, snapshot: Any, ends: Any, options: Options, batch: SharedBatch, searcher: Router, chunks: Iterable[range]
    ) -> Iterator[int]:
        """Answer some chunks of a batch.

        Paths are written end to end in the router's buffer, and copied only once, when the batch is joined.
        """
        space, at, status = self._space, 0, FOUND
        is_by_start = len(options.blocked) > 0 and space.unit_size > 1  # What bars a big unit depends on where it is.
        for rows in chunks:
            while rows:
                if is_by_start or status not in (FOUND, RUNNING):
                    request = Request(int(ends[rows[0], 0]), ends[rows[0], 1:], options)
                    first = None if is_by_start else searcher.outcome
                    held, searcher.out = searcher.out, np.empty((1024, 2), np.int32)
                    solver = NodeSolver(space, snapshot, searcher, request, self._method, first=first)
                    batch.record(rows[0], solver.run())
                    searcher.out, count, status = held, 1, FOUND
                else:
                    if status == FOUND:
                        set_options(space, searcher, options, None, NOWHERE)
                        binding = bind(space, snapshot, searcher, self._method, options)
                    query = ends[rows.start : rows.stop], options.bound, batch.answers_for(rows), at, status == RUNNING
                    count, written, at, status = searcher.answer_some(binding, *query, options.partial)
                    if len(written):
                        batch.pieces[rows.start] = space.from_rows(written)
                rows = rows[count:]
                yield count

    def pricing(self, snapshot: Snapshot, options: Options, cells: Nodes) -> Pricing:
        return pricing_for(self._space, snapshot, options, None, cells)

    def export(self) -> tuple[Snapshot, Callable[[], SearchSpace]]:
        """Export the map as its record. A game's subclass and attributes stay behind, since a worker may lack them."""
        space = self._space
        with space.tables.lock:
            return space.tables.plain(), functools.partial(space.from_record, space.record(), "map")

    def repair(self, budget: Allowance, is_wanted: bool) -> bool:
        """Repair the plain tables, which searches must wait for. Accelerators then get a share of what is left."""
        tables = self._space.tables
        with tables.lock:
            if not self._repair_plain(budget):
                return False
            share = budget.part(_REPAIR_SHARE if is_wanted else 1)
            while not tables.is_accelerated and not share.is_spent:
                allowance = Allowance(given := share.slice())
                tables.catch_up(allowance, accelerators=True)
                used = given - max(allowance.left, 0)  # What its last step overdraws must not starve the searches.
                share.left, budget.left = share.left - used, budget.left - used
                if allowance.left > 0:
                    break
            return True

    def _repair_plain(self, budget: Allowance) -> bool:
        tables = self._space.tables
        is_ready = tables.catch_up(Allowance(self._free_repair), accelerators=True)
        while not is_ready and not budget.is_spent:
            allowance = Allowance(given := budget.slice())
            is_ready = tables.catch_up(allowance, accelerators=False)
            budget.left -= given - allowance.left
        if is_ready:
            self._free_repair, self._left_behind = max(self._free_repair - FREE_REPAIR_STEP // 4, _FREE_REPAIR), -1
            return True
        if self._left_behind not in (-1, tables.version):  # Edits may be coming faster than they are repaired.
            self._free_repair += FREE_REPAIR_STEP
        self._left_behind = tables.version
        return False

    def serve(self, job: Job, progress: Progress | None, started: Started) -> Progress:
        could_use_mirror = progress is None or (isinstance(progress, Resumable) and progress.is_disturbed)
        if job.allows_stale and could_use_mirror and _free_mirror(job, started):
            return Mirrored(self, self._space, self._mirror, self.idle(started), job.request)
        return progress or Resumable(self, self._space, self.idle(started), job.request)


def _free_mirror(job: Job, started: Started) -> bool:
    """Return whether a job can have the mirror. One that edits have set back takes it from a less urgent job."""
    for other, progress in started.items():
        if isinstance(progress, Mirrored):
            if is_taken := job.rounds > 0 and job.rank < other.rank:
                del started[other]
            return is_taken
    return True
