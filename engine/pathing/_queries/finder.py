"""`Pathfinder`, the public entry to every query that is answered at once."""

import functools
from collections.abc import Iterable
from concurrent.futures import Executor
from typing import Any, Generic, TypeVar

from .._core import checks
from .._core.results import Path, PathBatch
from .._core.types import Floats, Integer, Method, Node, NodeLike, Number
from .._maps.base import Map, space_of
from ..kernels.jit.handles import Handle
from .batch import run_batch
from .kinds import backend_for
from .options import Extra
from .reach import Reach
from .remote import run_remotely
from .trace import SearchTrace

_EXACTLY = 0  # Tested by identity, for speed. Any other zero is checked, and then does the same.

AnyMap = TypeVar("AnyMap", bound=Map[Any, Any], covariant=True)


class Pathfinder(Generic[AnyMap]):
    """An object that finds cheapest paths on one map.

    It owns the arrays that searches need, so keep it and use it again. It serves one thread at a time, and other
    threads wait.

    Args:
        grid: Any map: a `Grid`, `HexGrid`, `Floors`, `Graph`, `NavMesh`, `VoxelGrid` or `WalkerMap`.
        method: How to search. `"auto"` is the fastest exact way. `"cells"` is this library's fringe search, cell by
            cell. `"classic"` is fringe search as it was published in 2005, which ignores landmarks.

    Limits:
        Exactness: Every path is a cheapest one, except over a mesh's areas. Its `cost` is within 1e-6 (relative) of
            what Dijkstra's algorithm gives in float64. To a hierarchy, routes closer than that may count as equal.
        `max_cost`: A route that costs exactly `max_cost` is allowed, with 1e-9 (relative) to spare for rounding.
    """

    def __init__(self, grid: AnyMap, *, method: Method = "auto") -> None:
        self._world, self._backend = grid, backend_for(grid, method)
        self._method: Method = method

    @property
    def grid(self) -> AnyMap:
        """The map that this finder searches."""
        return self._world

    @property
    def method(self) -> Method:
        """The way of searching, as given to the constructor."""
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
        """Return the cheapest `Path` from `start` to `goal`.

        If there is no route, the path is empty and false, and its `status` says why. The options can be combined
        freely; see docs/guide.md.

        Args:
            blocked: Cells that are walls for this query alone. The start never blocks itself.
            partial: If the goal cannot be reached, go to the reachable cell that is nearest to it in a straight line.
            max_cost: Give up on routes that cost more than this, with the status `TOO_FAR`.
            extra: Costs added to cells for this query alone, as a `{cell: cost}` mapping or a map-shaped array.
            within: Accept any cell that is at most so many steps from the goal, counted as on an empty map.
            stop_at: Cells that can be entered but not left, unless one is the start.
        """
        if blocked is max_cost is extra is stop_at is None and partial is False and within is _EXACTLY:
            return self._backend.find(start, goal, None)
        return self._backend.find(
            start, goal, self._backend.options(blocked, partial, max_cost, extra, within, stop_at)
        )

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
        """Return the cheapest `Path` from `start` to any of `goals`. Its `goal_index` says which goal it went to.

        The options are those of `find`.
        """
        options = self._backend.options(blocked, partial, max_cost, extra, within, stop_at)
        path = self._backend.find_nearest(request := self._backend.request(start, goals, False, options))
        if path:
            path.goal_index = self._backend.goal_index(request, path)
        return path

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
        """Find a path for each pair of a start and a goal, and return them as a `PathBatch`.

        Either side may be a single cell. The options of `find` apply to every pair. With `blocked`, `partial`, `within`
        or `stop_at`, each query passes through Python, so threads help less. The same is true of a mapping as `extra`
        on a map of over 16,384 cells.

        Args:
            threads: How many threads to search on. The default suits the machine; with an executor, it is 1 for each
                task.
            paths: Pass False to keep only the statuses and the costs.
            executor: A `concurrent.futures.Executor` to run on, such as a process pool or Dask's.
            progress: Show a progress bar.
        """
        threads = None if threads is None else checks.integer(threads, "threads", 1)
        paths, progress = checks.flag(paths, "paths"), checks.flag(progress, "progress")
        ends = self._backend.pairs(starts, goals)
        options = self._backend.options(blocked, partial, max_cost, extra, within, stop_at)
        if executor is not None:
            return run_remotely(executor, self._backend, self._method, ends, options, threads or 1, paths, progress)
        return run_batch(self._backend, ends, options, threads, paths, progress)

    def distances(
        self: "Pathfinder[Map[Node, NodeLike]]",
        sources: NodeLike | Iterable[NodeLike],
        targets: NodeLike | Iterable[NodeLike],
    ) -> Floats:
        """Return a float64 matrix of the cheapest cost from each source to each target.

        It has a row for each source, and `inf` where there is no route. On a mesh with areas, each pair takes a search
        of its own.
        """
        return self._backend.distances(sources, targets)

    def reachable(
        self: "Pathfinder[Map[Node, NodeLike]]",
        start: NodeLike,
        max_cost: Number,
        *,
        blocked: NodeLike | Iterable[NodeLike] | None = None,
        extra: Extra[Node] | None = None,
        stop_at: NodeLike | Iterable[NodeLike] | None = None,
    ) -> Reach[Node, NodeLike]:
        """Return a `Reach` of every cell that can be reached from `start` for `max_cost` or less.

        The options are those of `find`.
        """
        if max_cost is None:
            raise TypeError("max_cost must be a number, not None")
        options = self._backend.options(blocked, False, max_cost, extra, 0, stop_at)
        return Reach(self._world, *self._backend.reachable(start, options))

    def trace(self: "Pathfinder[Map[Node, NodeLike]]", start: NodeLike, goal: NodeLike) -> SearchTrace[Node]:
        """Return a `SearchTrace`: the search that `find` would run, paused before its first step."""
        space = space_of(self._world)
        return SearchTrace(space, self._method, space.node(start, "start"), space.node(goal, "goal"))

    def handle(self) -> Handle:
        """Return what `jit.route` needs in order to search this finder's grid from compiled code.

        A handle serves one thread at a time. It lasts until the grid is next edited or prepared, or is asked
        `would_disconnect`.
        """
        if (handle := self._backend.handle()) is None:
            raise TypeError(f"handle() works on two-dimensional grids only, not on {checks.show(self._world)}")
        return handle

    def __reduce__(self) -> tuple[object, ...]:
        return functools.partial(Pathfinder, method=self._method), (self._world,)

    def __repr__(self) -> str:
        return f"<Pathfinder {self._method!r} on {self._world!r}>"
