"""The queries."""

import functools
import math
from collections.abc import Iterable
from concurrent.futures import Executor
from typing import Any, Generic, TypeVar

from .._core import checks
from .._core.results import Path, PathBatch, Status
from .._core.types import NOWHERE, Floats, Integer, Method, Node, NodeLike, Nodes, Number, one_node
from .._maps.base import Map, space_of
from .._maps.mesh.mesh import mesh_space_of
from .._search.lease import ReadLease
from .._search.router import Binding
from .._search.snapshot import METHODS, Snapshot
from ..kernels.jit.handles import Handle
from ..kernels.routing.arrays import BARE, FLOODED, POSED, POSED_GOALS
from ..kernels.search.plan import FOUND, START_BLOCKED
from .batch import run_batch
from .distances import cost_matrix
from .handles import Lender
from .mesh.finder import PLAIN, MeshFinder
from .mesh.solver import mesh_options
from .options import Extra, Options, Request, options_of
from .reach import Reach
from .remote import run_remotely
from .solver import QuerySolver, set_options, tariff_for
from .trace import SearchTrace

_FOUND = Status.FOUND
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
        self._router = self._lease.searcher()
        self._node = space.node_reader()
        self._has_cells = len(space.shape) == 2
        self._binding: Binding | None = None  # For queries with no options
        self._lender = Lender(space, self._method)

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
        if is_plain:
            return self._solve(source, target, NOWHERE, None)
        options = options_of(self._search_space, blocked, partial, max_cost, extra, within, stop_at)
        return self._solve(source, target, NOWHERE, options)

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
        return self._solve(
            source, POSED_GOALS, targets, options_of(space, blocked, partial, max_cost, extra, within, stop_at)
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
            return cost_matrix(snapshot, self._router, self._method, *ends)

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
        space, router, source = space_of(self._world), self._router, self._node(start, "start")
        options = options_of(space, blocked, False, checks.number(max_cost, "max_cost"), extra, 0, stop_at)
        walls = NOWHERE if not len(options.blocked) else space.barred(options.blocked, source)
        with self._lease.hold(accelerated=False) as snapshot:
            binding = set_options(space, snapshot, router, self._method, options, walls, NOWHERE)
            status = router.answer(binding, FLOODED, source, POSED_GOALS, options.bound).status
            nodes = NOWHERE if status == START_BLOCKED else router.expanded_nodes()
            return Reach(
                self._world,
                nodes,
                *router.records(nodes),
                functools.partial(tariff_for, space, snapshot, options, walls),
            )

    def trace(self: "Pathfinder[Map[Node, NodeLike]]", start: NodeLike, goal: NodeLike) -> SearchTrace[Node]:
        """The search that `find` would run, paused before its first step, for showing how it works."""
        return SearchTrace(space_of(self._world), self._method, self._node(start, "start"), self._node(goal, "goal"))

    def handle(self) -> Handle:
        """What `jit.route` needs in order to search this finder's grid, until that is next edited or prepared."""
        if self._mesh is not None or not self._has_cells:
            raise TypeError(f"handle() works on grids only, not on {checks.show(self._world)}")
        return self._lender.handle()

    def _solve(self, start: int, goal: int, goals: Nodes, options: Options | None) -> Path:
        """For one `goal`, or else for `goals`."""
        lease, router = self._lease, self._router
        while True:  # This is `lease.hold()`, written out because it would take as long as a short search.
            with lease.lock:
                if (snapshot := lease.snapshot).current and not lease.busy:
                    try:
                        lease.busy = True
                        if options is not None:
                            return self._solve_with(snapshot, start, goal, goals, options)
                        if (binding := self._binding) is None or binding.snapshot is not snapshot:
                            binding = self._binding = router.bind(snapshot, self._method)
                        out = router.out
                        returned = binding.solve(binding.router, BARE, start, goal, _ANY_COST, binding.slice, True, out)
                        if returned[0] == FOUND and self._has_cells:
                            return Path(_FOUND, returned[1], out[: returned[2]].copy(), returned, None, snapshot.tariff)
                        return self._search_space.path(router.complete(binding, returned), router.out, snapshot.tariff)
                    finally:
                        lease.busy = False
            lease.renew()

    def _solve_with(self, snapshot: Snapshot, start: int, goal: int, goals: Nodes, options: Options) -> Path:
        space, router, blocked = self._search_space, self._router, options.blocked
        walls = space.barred(blocked, start) if len(blocked) else NOWHERE
        binding = set_options(space, snapshot, router, self._method, options, walls, goals)
        returned = binding.solve(binding.router, POSED, start, goal, options.bound, binding.slice, True, router.out)
        if returned[0] == FOUND and self._has_cells:
            cells = router.out[: returned[2]].copy()
            return Path(_FOUND, returned[1], cells, returned, None, tariff_for(space, snapshot, options, walls, cells))
        request = Request(start, goals if goal == POSED_GOALS else one_node(goal), options)
        return QuerySolver(space, snapshot, router, request, self._method).run(router.complete(binding, returned))

    def __reduce__(self) -> tuple[object, ...]:
        return functools.partial(Pathfinder, method=self._method), (self._world,)

    def __repr__(self) -> str:
        return f"<Pathfinder {self._method!r} on {self._world!r}>"
