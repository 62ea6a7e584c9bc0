"""The backend of voxel worlds and walkers' maps."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ..._core import checks
from ..._core.results import STATUSES, Path, Pricing, Status
from ..._core.types import NO_COSTS, NOWHERE, Floats, Keys, Nodes, one_node
from ..._maps.voxels.cells import MAX_COORDINATE, NO_KEYS, cells_of
from ..._maps.voxels.sparse_space import SparseSpace
from ..._search.accelerator import Allowance
from ..._search.calls import call
from ..._search.searcher import SearchSpec
from ..._search.snapshot import Snapshot
from ...kernels.routing.arrays import BARE, ENDLESS, FLOODED
from ...kernels.search.plan import FOUND, NO_PATH, RUNNING
from ...kernels.search.ranges import REACHED, read_range
from ...kernels.search.workspace import DONE
from ...kernels.surface.nodes import find_pair
from ..backend import Job, Progress, Started
from ..distances import cost_matrix
from ..node_backend import FREE_REPAIR_STEP, NodeBackend
from ..options import NO_OPTIONS, Options, Request, check_extra, mapped_extra
from ..sliced import MustFinish, Resumable
from ..threads import SharedBatch
from .search import KeyedSearch, set_keyed_options
from .solver import SparseSolver

_REACHED_KEYS = np.dtype([("cost", "f8"), ("node", "i8"), ("parent", "i8")])
_BARE = NO_OPTIONS._replace(blocked=NO_KEYS, stops=NO_KEYS)
_MOST_QUICK_SEARCHES = 8  # After so many quick searches with no edit, the accelerators are repaired.
_FLOOD = 1 << 20  # The most expansions that a queue takes a flood of the map to be


def _extra_of(space: SparseSpace, extra: Any) -> tuple[Any, Floats, Any]:
    """The keys that have a finite extra cost, those costs, and the keys that are blocked."""
    if isinstance(extra, Mapping):
        return mapped_extra(space, extra)
    wanted = "a {cell: cost} mapping or a map-shaped array"
    if (array := checks.array_of(extra, "extra", wanted)).ndim == 0:
        raise TypeError(f"extra must be {wanted}, not {checks.show(extra)}")
    keys, items = space.items_of(array, "extra")
    is_wall = (costs := checks.numbers_of(items, "extra")) == math.inf
    check_extra(costs.min(initial=0), costs[~is_wall].max(initial=0))
    return keys[~is_wall], costs[~is_wall], keys[is_wall]


class SparseBackend(NodeBackend):
    """The backend for maps whose places are keys.

    Requests hold keys, which become nodes only while a snapshot is held. So requests outlast any streaming.
    """

    prices_at_once = True
    _space: SparseSpace
    _router: Any

    def __init__(self, space: Any, method: Any, *, budgeted: bool = False) -> None:
        super().__init__(space, method, budgeted=budgeted)
        self.size = min(space.size, _FLOOD)

    def options(self, blocked: Any, partial: Any, max_cost: Any, extra: Any, within: Any, stop_at: Any) -> Options:
        space = self._space
        walls = NO_KEYS if blocked is None else space.nodes(blocked, "blocked")
        keys, costs, more = (NO_KEYS, NO_COSTS, NO_KEYS) if extra is None else _extra_of(space, extra)
        return Options(
            blocked=np.append(walls, more) if len(more) else walls,
            partial=checks.flag(partial, "partial"),
            bound=checks.bound_of(max_cost),
            extra=costs * space.extra_scale,
            extra_nodes=keys,
            within=min(checks.integer(within, "within", 0), 2 * MAX_COORDINATE),
            stops=NO_KEYS if stop_at is None else np.unique(space.nodes(stop_at, "stop_at")),
        )

    def request(self, start: Any, goals: Any, is_one: bool, options: Options) -> Request:
        start = self._node(start, "start")
        return Request(
            start, np.array([self._node(goals, "goal")]) if is_one else self._space.nodes(goals, "goals"), options
        )

    def solver(self, snapshot: Snapshot, searcher: Any, request: Request, *, direct: bool = False) -> SparseSolver:
        return SparseSolver(self._space, snapshot, searcher, request, self._method, direct=direct)

    def find(self, start: Any, goal: Any, options: Options | None) -> Path[Any]:
        start, goal, lease = self._node(start, "start"), self._node(goal, "goal"), self._lease
        is_behind = not lease.snapshot.current and self._method != "classic"
        if is_behind and (budget := self._space.quick_budget(start, goal, options is None)):
            path = lease.read(self._try_first, start, goal, options, budget, accelerated=False)
            if path is not None and self._quick_searches < _MOST_QUICK_SEARCHES:
                return path
        if options is not None:
            return self.find_nearest(Request(start, np.array([goal]), options))
        return lease.read(self._find_bare, start, goal, None)

    def _try_first(self, snapshot: Snapshot, start: int, goal: int, options: Options | None, budget: int) -> Any:
        """Try a quick search, which need not wait for the regions or the prepared tables. Returns a path or None."""
        self._quick_searches = (self._quick_searches + 1) * (snapshot is self._quickly_searched)
        self._quickly_searched = snapshot
        if options is None:
            path = self._find_bare(snapshot, start, goal, budget)
            return self._refuse_pocket(snapshot, start, goal, budget) if path is None else path
        if options.within:  # Regions would rule out some of its goals, and so change which way it leans.
            return None
        solver = self.solver(snapshot, self._router, Request(start, np.array([goal]), options._replace(partial=False)))
        solver.advance(budget)
        return solver.path or None

    def _refuse_pocket(self, snapshot: Snapshot, start: int, goal: int, budget: int) -> Any:
        """The empty path, if a short flood back from a walker's goal shows that it is cut off; or else None."""
        if not self._space.numbers_are_shared:
            return None
        first, last = map(one_node, self._router.store.call(find_pair, goal, start))
        outcome = self._router.begin(SearchSpec(snapshot.flood(backward=True), first, last), budget)
        return Path(Status.NO_PATH, math.inf, cells_of(NO_KEYS), outcome, None, None) if outcome[0] == NO_PATH else None

    def _find_bare(self, snapshot: Snapshot, start: int, goal: int, budget: int | None) -> Any:
        """The path for a query with no options; or None if it takes more than a budget."""
        router, binding = self._router, self._binding
        if not self._space.numbers_are_shared:
            solver = self.solver(snapshot, router, Request(start, np.array([goal]), _BARE))
            solver.advance(budget or ENDLESS)
            return solver.path
        if (
            budget is not None
            or binding is None
            or binding.snapshot is not snapshot
            or binding.query is not router.query
        ):
            binding = router.bind(snapshot, self._method)
            self._binding = binding if budget is None else None  # That snapshot may yet gain tables.
        ends, most = router.store.call(find_pair, start, goal), budget or binding.slice
        returned = binding.solve(binding.router, BARE, *ends, math.inf, most, True, router.out)
        if returned[0] >= RUNNING and budget is None:
            returned = router.complete(binding, returned)
        elif returned[0] > RUNNING:
            returned = router.work(binding, most, BARE, *ends, math.inf)
        if returned[0] == RUNNING:
            return None
        cells, moves = router.read_route(binding.source, router.out, returned[2])
        return Path(STATUSES[returned[0]], returned[1], cells, returned, None, moves)

    def find_nearest(self, request: Request) -> Path[Any]:
        return self._lease.read(lambda snapshot: self.solver(snapshot, self._router, request).run())

    def goal_index(self, request: Request, path: Path[Any]) -> int:
        space, end = self._space, self._node(path[-1], "goal")
        if path.status is not Status.FOUND:
            return int(space.gaps(end, request.goals).argmin())
        return space.fewest_steps(end, request.goals)

    def _flood(self, snapshot: Snapshot, start: int, options: Options) -> tuple[Any, Nodes, Pricing]:
        router = self._router
        search = KeyedSearch(router, snapshot, self._method, FLOODED, np.array([start]), options)
        while search.outcome.status == RUNNING:
            search.work(ENDLESS)
        found, rows = np.empty(count := search.outcome.expanded, REACHED), np.empty((count, 2), np.int32)
        size = len(router.ws.overlay)
        found = found[: count and call(read_range, router.ws.nodes, size + DONE, size, found, rows)]
        reached = np.empty(len(found), _REACHED_KEYS)
        reached["cost"], reached["node"], reached["parent"] = (
            found["cost"],
            *map(router.places_of, (found["node"], found["parent"])),
        )
        found = found[reached["node"].argsort(kind="stable")]
        reached = reached[np.lexsort((reached["node"], reached["cost"]))]
        return reached, cells_of(reached["node"]), router.price(search.binding.source, found["parent"], found["node"])

    def distances(self, sources: Any, targets: Any) -> Floats:
        return self._lease.read(
            self._distances, self._space.nodes(sources, "sources"), self._space.nodes(targets, "targets")
        )

    def _distances(self, snapshot: Snapshot, sources: Keys, targets: Keys) -> Floats:
        router = self._router
        if self._space.numbers_are_shared:
            return cost_matrix(snapshot, router, self._method, router.nodes_of(sources), router.nodes_of(targets))
        (sources, rows), (targets, columns) = (np.unique(keys, return_inverse=True) for keys in (sources, targets))
        costs = np.empty((len(sources), len(targets)))
        for row, column in np.ndindex(costs.shape):  # A flood of open air takes far more than a search for each pair.
            costs[row, column] = self._find_bare(snapshot, int(sources[row]), int(targets[column]), None).cost
        return costs[np.ix_(rows, columns)]

    def answer(
        self, snapshot: Any, ends: Any, options: Options, batch: SharedBatch, searcher: Any, chunks: Iterable[range]
    ) -> Iterator[int]:
        is_one_kernel = self._space.numbers_are_shared and not (options.within or options.partial)
        for rows in chunks:
            yield from (self._answer_together if is_one_kernel else self._answer_each)(
                snapshot, ends, options, batch, searcher, rows
            )

    def _answer_each(
        self, snapshot: Any, ends: Keys, options: Options, batch: SharedBatch, searcher: Any, rows: range
    ) -> Iterator[int]:
        for row in rows:
            solver = self.solver(snapshot, searcher, Request(int(ends[row, 0]), ends[row, 1:], options))
            while solver.path is None:
                solver.advance(_FLOOD)
                yield 0
            batch.record(row, path := solver.path)
            if path and len(batch.answers.lengths):
                batch.moves[row] = np.append(solver.moves[0], 0), np.append(solver.moves[1], False)
            yield 1

    def _answer_together(
        self, snapshot: Any, ends: Keys, options: Options, batch: SharedBatch, searcher: Any, rows: range
    ) -> Iterator[int]:
        binding, status = set_keyed_options(searcher, searcher.view(snapshot), self._method, options, NOWHERE), FOUND
        nodes, at = searcher.nodes_of(ends[rows.start : rows.stop].ravel()).reshape(-1, 2), 0
        while rows:
            query = nodes[-len(rows) :], options.bound, batch.answers_for(rows), at, status == RUNNING, False
            count, written, at, status = searcher.answer_some(binding, *query)
            if len(written):
                batch.pieces[rows.start], (costs, links) = searcher.read_route(binding.source, written, len(written))
                batch.moves[rows.start] = np.append(costs, 0), np.append(links, False)
            rows = rows[count:]
            yield count

    def pricing(self, snapshot: Snapshot, options: Options, cells: Nodes) -> Pricing:
        """Empty prices, since only a batch that has no paths asks for them."""
        return np.zeros(0), np.zeros(0, bool)

    def repair(self, budget: Allowance, is_wanted: bool) -> bool:
        """Repair the tables within a budget, and return whether searches may run.

        Searches wait for the regions too, or a goal that is sealed off would take a flood of the world.
        """
        with self._space.tables.lock:
            is_ready = super().repair(budget, is_wanted) and self._space.tables.plain().connections is not None
        self._free_repair += 0 if is_ready else FREE_REPAIR_STEP
        return is_ready

    def serve(self, job: Job, progress: Progress | None, started: Started) -> Progress:
        return progress or (MustFinish if job.allows_stale else Resumable)(
            self, self._space, self.idle(started), job.request
        )
