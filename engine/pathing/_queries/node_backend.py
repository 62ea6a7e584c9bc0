"""The backend of every map that has a `SearchSpace`."""

import contextlib
import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from .._core import checks
from .._core.results import Path, Pricing, Status
from .._core.types import NOWHERE, Floats, Method, Nodes, one_node
from .._maps.space import SearchSpace
from .._search.accelerator import Allowance
from .._search.calls import call
from .._search.lease import ReadLease
from .._search.router import Binding, Router
from .._search.snapshot import METHODS, Snapshot
from ..kernels.routing.arrays import BARE, FLOODED, POSED, POSED_GOALS
from ..kernels.search.plan import FOUND, RUNNING, START_BLOCKED
from ..kernels.search.ranges import REACHED, read_range
from ..kernels.search.workspace import DONE
from .backend import WORKSPACES, Backend, Job, Progress, Started
from .distances import cost_matrix
from .frozen import Frozen
from .handles import Lender
from .options import Options, Request, options_of
from .sliced import Outliving
from .solver import NodeSolver, bind, pose, tariff_for, walls_for
from .threads import SharedBatch

_FOUND, _ANY_COST = Status.FOUND, math.inf
_FREE_REPAIR = 2048  # Expansions' worth in each update, so that a few edits never use up a small budget
_GRACE_STEP = 256  # What that rises by in each update for as long as edits keep the tables from being ready
_REPAIR_SHARE = 7 / 8  # Of an update, for the tables that searches can do without but are many times quicker with


class NodeBackend(Backend):
    def __init__(self, space: SearchSpace, method: Method, *, budgeted: bool = False) -> None:
        self._space, self._method = space, checks.choice(method, "method", METHODS)
        self.names, self._node, self._rows_are_cells = space.names, space.node_reader(), space.rows_are_cells
        self._lender = Lender(space, method)
        self._binding: Binding | None = None  # The last with no extra costs
        self._grace, self._left_behind = _FREE_REPAIR, -1  # The version whose repair an update left unfinished
        with space.tables.lock:
            snapshot = space.tables.fresh()
            self._mirror: Any = space.mirror(snapshot) if budgeted else None
            self._lease = ReadLease(space.tables, accelerated=not budgeted)
        self._router = self._lease.searcher()
        for router in self.searchers(WORKSPACES) if budgeted else ():
            if snapshot.hierarchy is not None:
                router.scratch_for(snapshot.hierarchy)

    def options(self, blocked: Any, partial: Any, max_cost: Any, extra: Any, within: Any, stop_at: Any) -> Options:
        return options_of(self._space, blocked, partial, max_cost, extra, within, stop_at)

    def request(self, start: Any, goals: Any, is_one: bool, options: Options) -> Request:
        source = self._node(start, "start")
        return Request(
            source, one_node(self._node(goals, "goal")) if is_one else self._space.nodes(goals, "goals"), options
        )

    def hold(self) -> contextlib.AbstractContextManager[Snapshot]:
        return self._lease.hold()

    def searchers(self, count: int) -> list[Router]:
        self._lease.searcher(count - 1)
        return self._lease.searchers

    def solver(self, snapshot: Snapshot, searcher: Router, request: Request) -> NodeSolver:
        return NodeSolver(self._space, snapshot, searcher, request, self._method)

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
                        solve = binding.solve
                        returned = solve(binding.router, BARE, start, goal, _ANY_COST, binding.slice, True, router.out)
                        status, cost, length, _, _, _ = returned
                        if status == FOUND and self._rows_are_cells:
                            return Path(_FOUND, cost, router.out[:length].copy(), returned, None, snapshot.tariff)
                        return self._space.path(router.complete(binding, returned), router.out, snapshot.tariff)
                    finally:
                        lease.busy = False
            lease.renew()

    def find_nearest(self, request: Request) -> Path[Any]:
        return self._lease.read(self._solve, request.start, POSED_GOALS, request.goals, request.options)

    def _posed(self, snapshot: Snapshot, options: Options, walls: Nodes, goals: Nodes) -> Binding:
        """Make the router ready for a query."""
        router, binding = self._router, self._binding
        pose(self._space, router, options, walls, goals)
        if len(options.extra):
            return bind(self._space, snapshot, router, self._method, options)
        if binding is None or binding.snapshot is not snapshot or binding.query is not router.query:
            binding = router.bind(snapshot, self._method)
            self._binding = binding if snapshot is self._lease.snapshot else None  # Any other may yet gain tables.
        return binding

    def _solve(self, snapshot: Snapshot, start: int, goal: int, goals: Nodes, options: Options) -> Path[Any]:
        """Answer a query with options, for one `goal` or else for `goals`."""
        space, router = self._space, self._router
        binding = self._posed(snapshot, options, walls := walls_for(space, options, start), goals)
        returned = binding.solve(binding.router, POSED, start, goal, options.bound, binding.slice, True, router.out)
        if returned[0] == FOUND and space.rows_are_cells:
            cells = router.out[: returned[2]].copy()
            return Path(
                _FOUND, returned[1], cells, returned, None, tariff_for(space, snapshot, options, walls, start, cells)
            )
        outcome = router.complete(binding, returned)
        if outcome.status != FOUND and not options.partial:
            return space.path(outcome, router.out, None)
        request = Request(start, goals if goal == POSED_GOALS else one_node(goal), options)
        return NodeSolver(space, snapshot, router, request, self._method, first=outcome).run()

    def reachable(self, start: Any, options: Options) -> tuple[Any, Nodes, Pricing]:
        return self._lease.read(self._flood, self._node(start, "start"), options, accelerated=False)

    def _flood(self, snapshot: Snapshot, start: int, options: Options) -> tuple[Any, Nodes, Pricing]:
        space, router = self._space, self._router
        binding = self._posed(snapshot, options, walls := walls_for(space, options, start), NOWHERE)
        returned = binding.solve(
            binding.router, FLOODED, start, POSED_GOALS, options.bound, binding.slice, True, router.out
        )
        status, _, _, count, _, _ = router.complete(binding, returned) if returned[0] >= RUNNING else returned
        reached, rows = np.empty(count, REACHED), np.empty((count, 2), np.int32)
        if status != START_BLOCKED:
            count = call(read_range, router.ws.nodes, space.size + DONE, snapshot.width, reached, rows)
        cells = rows[:count] if space.rows_are_cells else space.from_rows(rows[:count]).copy()
        return reached[:count], cells, tariff_for(space, snapshot, options, walls, start, cells)

    def distances(self, sources: Any, targets: Any) -> Floats:
        ends = self._space.nodes(sources, "sources"), self._space.nodes(targets, "targets")
        return self._lease.read(cost_matrix, self._router, self._method, *ends)

    def handle(self) -> Any:
        return self._lender.handle() if len(self._space.shape) == 2 else None

    def pairs(self, starts: Any, goals: Any) -> Nodes:
        return self._space.pairs(starts, goals, ("starts", "goals"))

    def answer(
        self, snapshot: Any, ends: Any, options: Options, batch: SharedBatch, searcher: Router, chunks: Iterable[range]
    ) -> Iterator[int]:
        """Paths are written end to end in the router's buffer, and copied only once, when the batch is joined."""
        space, at, status = self._space, 0, FOUND
        is_by_start = len(options.blocked) > 0 and space.unit_size > 1  # What bars a big unit depends on where it is.
        for rows in chunks:
            while rows:
                if is_by_start or status not in (FOUND, RUNNING):
                    request = Request(int(ends[rows[0], 0]), ends[rows[0], 1:], options)
                    first = None if is_by_start else searcher.outcome
                    held, searcher.out = searcher.out, np.empty((1024, 2), np.int32)
                    batch.record(
                        rows[0], NodeSolver(space, snapshot, searcher, request, self._method, first=first).run()
                    )
                    searcher.out, count, status = held, 1, FOUND
                else:
                    if status == FOUND:
                        pose(space, searcher, options, options.blocked, NOWHERE)
                        binding = bind(space, snapshot, searcher, self._method, options)
                    query = ends[rows.start : rows.stop], options.bound, batch.answers_for(rows), at, status == RUNNING
                    count, written, at, status = searcher.answer_some(binding, POSED, *query, options.partial)
                    if len(written):
                        batch.pieces[rows.start] = space.from_rows(written)
                rows = rows[count:]
                yield count

    def no_cells(self) -> Nodes:
        return self._space.cells(NOWHERE)

    def pricing(self, snapshot: Snapshot, options: Options, cells: Nodes) -> Pricing:
        return tariff_for(self._space, snapshot, options, walls_for(self._space, options, None), -1, cells)

    def export(self) -> tuple[Snapshot, Any]:
        """A game's subclass and attributes stay behind, since a worker may be unable to import them."""
        space = self._space
        with space.tables.lock:
            return space.tables.plain(), (type(space), space.record())

    @staticmethod
    def imported(exported: Any) -> SearchSpace:
        kind, record = exported
        return kind.from_record(record, "map")

    @property
    def size(self) -> int:
        return self._space.size

    def repair(self, budget: Allowance, is_wanted: bool) -> bool:
        """Searches must wait for the plain tables. They can do without the rest, which get a share of what is left."""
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
        is_ready = tables.catch_up(Allowance(self._grace), accelerators=True)
        while not is_ready and not budget.is_spent:
            allowance = Allowance(given := budget.slice())
            is_ready = tables.catch_up(allowance, accelerators=False)
            budget.left -= given - allowance.left
        if is_ready:
            self._grace, self._left_behind = max(self._grace - _GRACE_STEP // 4, _FREE_REPAIR), -1
            return True
        if self._left_behind not in (-1, tables.version):  # Edits may be coming faster than they are repaired.
            self._grace += _GRACE_STEP
        self._left_behind = tables.version
        return False

    def serve(self, job: Job, started: Started, snapshot: Snapshot) -> Progress:
        progress = started.pop(job, None)
        could_freeze = progress is None or (isinstance(progress, Outliving) and progress.is_disturbed)
        if job.allows_stale and could_freeze and _free_mirror(job, started):
            return Frozen(self, self._space, self._mirror, self.idle(started), job.request.unpacked())
        return progress or Outliving(self, self._space, snapshot, self.idle(started), job.request.unpacked())


def _free_mirror(job: Job, started: Started) -> bool:
    """Can a job have the mirror? One that edits have set back may take it from a less urgent one."""
    for other, progress in started.items():
        if isinstance(progress, Frozen):
            if is_taken := job.rounds > 0 and job.rank < other.rank:
                del started[other]
            return is_taken
    return True
