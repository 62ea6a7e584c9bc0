"""The queries."""

import functools
import math
import operator
from collections.abc import Iterable
from concurrent.futures import Executor
from typing import Any, Generic, TypeVar

from .._core import checks
from .._core.results import STATUSES, Path, PathBatch, Status, named_path
from .._core.types import NOWHERE, Floats, Integer, Method, Node, NodeLike, Number, one_node
from .._maps.base import Map, space_of
from .._maps.mesh.mesh import mesh_space_of
from .._search.lease import ReadLease
from .._search.searcher import Outcome, SearchSpec, slice_of
from .._search.snapshot import METHODS, Snapshot
from ..kernels.search.plan import FOUND, GOAL_BLOCKED, NO_PATH, RUNNING, Plan
from .batch import run_batch
from .distances import cost_matrix
from .hindrance import Hindered, tariff_for
from .mesh.finder import PLAIN, MeshFinder
from .mesh.solver import mesh_options
from .options import Extra, FastPath, Options, Request, options_of
from .reach import Reach
from .remote import run_remotely
from .solver import FEW_TIES, QuerySolver, turned_round
from .trace import SearchTrace

_FOUND, _PARTIAL, _WITH_EXTRA = Status.FOUND, Status.PARTIAL, FastPath.WITH_EXTRA
_COST = operator.attrgetter("cost")
_ANY_COST = math.inf
_EXACTLY = 0  # Tested by identity, for speed. Any other zero is checked, and then does the same.

AnyMap = TypeVar("AnyMap", bound=Map[Any, Any], covariant=True)


class Pathfinder(Generic[AnyMap]):
    """Finds cheapest paths on one map. It owns the search arrays, so keep it and use it again.

    It serves one thread at a time; others wait.

    Args:
        grid: A `Grid`, `HexGrid`, `Graph` or `NavMesh`.
        method: `"auto"` is the fastest exact way. `"cells"` is the banded fringe search, cell by cell. `"classic"` is
            the algorithm of 2005 as published.
    """

    def __init__(self, grid: AnyMap, *, method: Method = "auto") -> None:
        self._world = grid
        mesh = mesh_space_of(grid)
        self._method: Method = checks.choice(method, "method", METHODS if mesh is None else ["auto"])
        self._mesh: Any = mesh and MeshFinder(mesh)
        if mesh is not None:
            return
        self._search_space = space = space_of(grid)
        self._lease = ReadLease(space.tables)
        self._searcher = self._lease.searcher()
        self._node = space.node_reader()
        self._has_cells = len(space.shape) == 2
        self._bound: tuple[Any, ...] = (None,)  # A snapshot, and the calls that search it.
        self._with_extra: tuple[Any, ...] = (None, None)  # A snapshot, a table of extra costs, and the call for them

    @property
    def grid(self) -> AnyMap:
        return self._world

    @property
    def method(self) -> Method:
        return self._method

    def find(
        self: "Pathfinder[Map[Node, NodeLike]]",
        start: NodeLike,
        goal: NodeLike,
        *,
        blocked: NodeLike | Iterable[NodeLike] | None = None,
        partial: bool = False,
        max_cost: Number | None = None,
        extra: Extra[Node] | None = None,
        within: Integer = 0,
        stop_at: NodeLike | Iterable[NodeLike] | None = None,
    ) -> Path[Node]:
        """The cheapest path from `start` to `goal`.

        Args:
            blocked: Cells that are walls for this query alone. The start never blocks itself.
            partial: If the goal cannot be reached, go to the reachable cell nearest it in a straight line.
            max_cost: Give up, with `TOO_FAR`, on routes that cost more.
            extra: Costs added to cells for this query alone: a `{cell: cost}` mapping or a map-shaped array.
            within: Any cell will do that is at most so many steps from the goal, as on an empty map.
            stop_at: Cells that can be entered but not left, unless one is the start.
        """
        is_plain = blocked is max_cost is extra is stop_at is None and partial is False and within is _EXACTLY
        if self._mesh is not None:
            given = PLAIN if is_plain else mesh_options(blocked, partial, max_cost, extra, within, stop_at)
            return self._mesh.find(start, goal, given)
        source, target = self._node(start, "start"), self._node(goal, "goal")
        bound, way = _ANY_COST, None
        if not is_plain:
            options = options_of(self._search_space, blocked, partial, max_cost, extra, within, stop_at)
            bound, way = options.bound, options.fast_path(self._search_space)
            if way is FastPath.NONE:
                return self._run(Request(source, one_node(target), options))
        lease = self._lease
        while True:  # This is `lease.hold()`, written out because it would take as long as a short search.
            with lease.lock:
                if lease.snapshot.current and not lease.busy:
                    try:
                        lease.busy = True
                        if way is _WITH_EXTRA:
                            return self._find_with_extra(lease.snapshot, source, target, options)
                        return self._find_fast(lease.snapshot, source, target, bound, partial)
                    finally:
                        lease.busy = False
            lease.renew()

    def find_nearest(
        self: "Pathfinder[Map[Node, NodeLike]]",
        start: NodeLike,
        goals: NodeLike | Iterable[NodeLike],
        *,
        blocked: NodeLike | Iterable[NodeLike] | None = None,
        partial: bool = False,
        max_cost: Number | None = None,
        extra: Extra[Node] | None = None,
        within: Integer = 0,
        stop_at: NodeLike | Iterable[NodeLike] | None = None,
    ) -> Path[Node]:
        """The cheapest path from `start` to any of `goals`. Options are as for `find`."""
        if self._mesh is not None:
            return self._mesh.find_nearest(
                start, goals, mesh_options(blocked, partial, max_cost, extra, within, stop_at)
            )
        space = self._search_space
        source, targets = space.node(start, "start"), space.nodes(goals, "goals")
        return self._run(
            Request(source, targets, options_of(space, blocked, partial, max_cost, extra, within, stop_at))
        )

    def find_many(
        self: "Pathfinder[Map[Node, NodeLike]]",
        starts: NodeLike | Iterable[NodeLike],
        goals: NodeLike | Iterable[NodeLike],
        *,
        blocked: NodeLike | Iterable[NodeLike] | None = None,
        partial: bool = False,
        max_cost: Number | None = None,
        extra: Extra[Node] | None = None,
        within: Integer = 0,
        stop_at: NodeLike | Iterable[NodeLike] | None = None,
        threads: int | None = None,
        paths: bool = True,
        executor: Executor | None = None,
        progress: bool = False,
    ) -> PathBatch[Node]:
        """What `find` gives for each pair of a start and a goal. Either side may be a single cell.

        Args:
            threads: How many to search on. The default suits the machine; with an executor, it is 1 for each task.
            paths: False keeps only statuses and costs.
            executor: Run on this `concurrent.futures.Executor`, such as a process pool or Dask's.
            progress: Show a progress bar.
        """
        threads = None if threads is None else checks.integer(threads, "threads", 1)
        paths, progress = checks.flag(paths, "paths"), checks.flag(progress, "progress")
        if self._mesh is not None:
            given = mesh_options(blocked, partial, max_cost, extra, within, stop_at)
            return self._mesh.find_many(starts, goals, given, threads, paths, executor, progress)
        ends = self._search_space.pairs(starts, goals, ("starts", "goals"))
        options = options_of(self._search_space, blocked, partial, max_cost, extra, within, stop_at)
        if executor is not None:
            return run_remotely(
                executor, self._search_space, self._method, ends, options, threads or 1, paths, progress
            )
        return run_batch(self._search_space, self._lease, self._method, ends, options, threads, paths, progress)

    def distances(
        self: "Pathfinder[Map[Node, NodeLike]]",
        sources: NodeLike | Iterable[NodeLike],
        targets: NodeLike | Iterable[NodeLike],
    ) -> Floats:
        """The cost of the cheapest path for every pair: a row for each source, and `inf` where there is none."""
        if self._mesh is not None:
            return self._mesh.distances(sources, targets)
        ends = self._search_space.nodes(sources, "sources"), self._search_space.nodes(targets, "targets")
        with self._lease.hold() as snapshot:
            return cost_matrix(snapshot, self._searcher, self._method, *ends)

    def reachable(
        self: "Pathfinder[Map[Node, NodeLike]]",
        start: NodeLike,
        max_cost: Number,
        *,
        blocked: NodeLike | Iterable[NodeLike] | None = None,
        extra: Extra[Node] | None = None,
        stop_at: NodeLike | Iterable[NodeLike] | None = None,
    ) -> Reach[Node, NodeLike]:
        """Every cell that can be reached from `start` for `max_cost` or less. Options are as for `find`."""
        space, searcher, source = space_of(self._world), self._searcher, self._node(start, "start")
        options = options_of(space, blocked, False, checks.number(max_cost, "max_cost"), extra, 0, stop_at)
        with self._lease.hold() as snapshot:
            nodes, hindered = NOWHERE, Hindered(space, snapshot, searcher, options, source)
            if snapshot.pieces[source]:
                plan = hindered.snapshot.flood()
                searcher.run(SearchSpec(plan, one_node(source), NOWHERE, hindered.overlay, options.bound, True))
                nodes = searcher.expanded_nodes()
            return Reach(self._world, nodes, *searcher.records(nodes), hindered.tariff(space.cells(nodes)))

    def trace(self: "Pathfinder[Map[Node, NodeLike]]", start: NodeLike, goal: NodeLike) -> SearchTrace[Node]:
        """The search that `find` would run, paused before its first step, for showing how it works."""
        return SearchTrace(space_of(self._world), self._method, self._node(start, "start"), self._node(goal, "goal"))

    def _run(self, request: Request) -> Path:
        with self._lease.hold() as snapshot:
            return QuerySolver(self._search_space, snapshot, self._searcher, request, self._method).run()

    def _bind(self, snapshot: Snapshot) -> None:
        searcher, plan = self._searcher, snapshot.plan(self._method)
        fringe, hierarchy = (snapshot, searcher.fringe_entry_point(plan), plan), snapshot.hierarchy_for(self._method)
        if hierarchy is None:
            self._bound = (*fringe, slice_of(plan), None, None, None, None)
        else:
            climb, scratch = searcher.tree_entry_point(hierarchy), searcher.scratch_for(hierarchy)
            is_near = hierarchy.is_near if hierarchy.near < checks.MAX_NODES else None
            self._bound = (*fringe, hierarchy.probe, is_near, hierarchy, climb, scratch)

    def _solve_pair(self, snapshot: Snapshot, start: int, goal: int, bound: float, partial: bool) -> Path[Any]:
        request = Request(start, one_node(goal), Options(NOWHERE, bool(partial), bound))
        return QuerySolver(self._search_space, snapshot, self._searcher, request, self._method).run()

    def _find_fast(self, snapshot: Snapshot, start: int, goal: int, bound: float, partial: bool) -> Path:
        """What a solver would give with no blocked cells, in one call to a kernel wherever that is enough."""
        searcher, space = self._searcher, self._search_space
        if self._bound[0] is not snapshot:
            self._bind(snapshot)
        _, route, plan, budget, is_near, hierarchy, climb, scratch = self._bound
        if not snapshot.sealed and snapshot.region_of(goal) not in snapshot.regions_from(start):
            return self._solve_pair(snapshot, start, goal, bound, partial)
        out = searcher.out
        if is_near is None or is_near(start, goal):
            returned = route(plan, searcher.ws, start, goal, bound, budget, out)
            status, cost, length, _, _, _ = returned
        else:
            status = RUNNING
        if status == RUNNING and hierarchy is not None:
            returned = climb(hierarchy.tree, searcher.ws, scratch, start, goal, bound, True, out)
            status, cost, length, _, _, _ = returned
        if status == FOUND and length <= len(out) and self._has_cells:
            return Path(_FOUND, cost, out[:length].copy(), returned, None, snapshot.tariff)
        if status < RUNNING and length <= len(out):
            outcome = Outcome(*returned)
        elif hierarchy is None:
            outcome = searcher.finish(plan)
        else:
            self._bound = (None,)  # The scratch may be about to grow.
            return self._solve_pair(snapshot, start, goal, bound, partial)
        if partial and outcome.status in (NO_PATH, GOAL_BLOCKED):
            return self._find_substitute(snapshot, plan, start, goal)
        return space.path(outcome, searcher.out, snapshot.tariff)

    def _find_substitute(self, snapshot: Snapshot, plan: Plan, start: int, goal: int) -> Path:
        """For `FastPath.THEN_NEAREST`, so with no bound on the cost."""
        searcher, space, is_auto = self._searcher, self._search_space, self._method == "auto"
        ties = space.nearest(snapshot, goal, start, NOWHERE)
        if len(ties) > 1 and is_auto and snapshot.jumps_both_ways:
            found = searcher.run(SearchSpec(plan, ties, one_node(start)))
            cells = turned_round(searcher.out[: found.length])
            return Path(_PARTIAL, found.cost, cells, found.work, None, snapshot.tariff)
        if len(ties) > (FEW_TIES if is_auto and snapshot.has_shortcuts else 1):
            return self._solve_pair(snapshot, start, goal, _ANY_COST, True)
        path = min((self._find_fast(snapshot, start, tie, _ANY_COST, False) for tie in ties.tolist()), key=_COST)
        path.status = _PARTIAL
        return path

    def _find_with_extra(self, snapshot: Snapshot, start: int, goal: int, options: Options) -> Path:
        searcher, space = self._searcher, self._search_space
        if not snapshot.sealed:
            return QuerySolver(space, snapshot, searcher, Request(start, one_node(goal), options), self._method).run()
        table = searcher.extra_table(options.extra_nodes, options.extra)
        if self._with_extra[0] is not snapshot or self._with_extra[1] is not table:
            plan = snapshot.with_extra(table).plan(self._method)
            self._with_extra = snapshot, table, searcher.fringe_entry_point(plan), plan, slice_of(plan)
        _, _, route, plan, budget = self._with_extra
        returned = route(plan, searcher.ws, start, goal, options.bound, budget, searcher.out)
        if returned[0] == RUNNING or returned[2] > len(searcher.out):
            returned = searcher.finish(plan)
        cells = space.from_rows(searcher.out[: returned[2]]).copy()
        tariff = tariff_for(space, snapshot, options, NOWHERE, cells)
        return named_path(STATUSES[returned[0]], returned[1], cells, returned, space.names, tariff)

    def __reduce__(self) -> tuple[object, ...]:
        return functools.partial(Pathfinder, method=self._method), (self._world,)

    def __repr__(self) -> str:
        return f"<Pathfinder {self._method!r} on {self._world!r}>"
