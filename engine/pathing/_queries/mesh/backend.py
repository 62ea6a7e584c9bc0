"""The backend of a mesh. An edit does its own repairs, so a query has none to make."""

import contextlib
import functools
import math
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from ..._core import checks
from ..._core.portable import length
from ..._core.results import STATUSES, Path, Pricing
from ..._core.types import Floats, Method, Point
from ..._maps.mesh.points import pairs_of, point_of, points_of
from ..._maps.mesh.searcher import NO_POINTS, SLICE, MeshSearcher
from ..._maps.mesh.space import MeshSnapshot, MeshSpace
from ..._search.calls import call
from ...kernels.mesh.floods import read_lengths
from ...kernels.mesh.trips import PAIR, travel_many
from ...kernels.search.plan import FOUND, RUNNING, START_BLOCKED
from ..backend import WORKSPACES, Backend, Job, Progress, Started
from ..batch import run_batch
from ..options import NO_OPTIONS, Options, Request
from ..serving import Restarting, Stale
from ..threads import SharedBatch
from .solver import BY_LENGTH, MeshSolver, pricing_of

_PAIRS_A_FLOOD = 12  # With fewer targets for each source, a search for each pair takes less.
_TARGETS_A_CALL = 1 << 14
_SPARE_ROWS = 1 << 15


class MeshBackend(Backend):
    """The `Backend` through which the finder, batches and the queue search a mesh."""

    def __init__(self, space: MeshSpace, method: Method, *, budgeted: bool = False) -> None:
        checks.choice(method, "method", ["auto"])
        self._space, self._lock, self.no_cells = space, threading.Lock(), NO_POINTS
        self._searchers = list[MeshSearcher]()
        self.searchers(WORKSPACES if budgeted else 1)

    def options(self, blocked: Any, partial: Any, max_cost: Any, extra: Any, within: Any, stop_at: Any) -> Options:
        if not blocked is extra is stop_at is None:
            name = "blocked" if blocked is not None else "stop_at" if extra is None else "extra"
            raise TypeError(f"{name}= works on grids and graphs; on a NavMesh, use add_obstacle()")
        if (type(within) is not int or within) and checks.number(within, "within"):
            raise TypeError("within= works on grids and graphs; on a NavMesh, cut the path short with up_to()")
        most = math.inf if max_cost is None else checks.number(max_cost, "max_cost", 0)
        return Options(partial=checks.flag(partial, "partial"), bound=checks.bound_of(max_cost), max_cost=most)

    def request(self, start: Any, goals: Any, is_one: bool, options: Options) -> Request:
        start = point_of(start, "start")
        return Request(start, np.array([point_of(goals, "goal")]) if is_one else points_of(goals, "goals"), options)

    @contextlib.contextmanager
    def hold(self) -> Iterator[MeshSnapshot]:
        with self._lock:
            snapshot = self._space.enter()
            try:
                yield snapshot
            finally:
                snapshot.leave()

    def searchers(self, count: int) -> list[MeshSearcher]:
        while len(self._searchers) < count:
            with self._space.reading() as tables:
                self._searchers.append(MeshSearcher(tables))
        return self._searchers

    def solver(self, snapshot: MeshSnapshot, searcher: MeshSearcher, request: Request) -> MeshSolver:
        return MeshSolver(snapshot, searcher, request)

    def find(self, start: Any, goal: Any, options: Options | None) -> Path[Point]:
        (x, y), (to_x, to_y), searcher = point_of(start, "start"), point_of(goal, "goal"), self._searchers[0]
        options = options or NO_OPTIONS
        with self._lock:
            tables = (snapshot := self._space.snapshot).tables
            tables.readers.append(None)  # As `enter` does, but a call would add a twentieth to a short query.
            if snapshot.is_retired:
                tables.readers.pop()
                tables = (snapshot := self._space.enter()).tables
            try:
                if searcher.binding is not tables.binding:
                    searcher.bind(tables)
                out = searcher.out
                returned = searcher.travel(*searcher.pins, PAIR, x, y, to_x, to_y, options.bound, SLICE, out)
                status, cost, length, _, _, _ = returned
                if status == FOUND or (status != RUNNING and not options.partial):
                    points = out[:length].copy()
                    pricing = BY_LENGTH if searcher.is_by_length else pricing_of(tables, points)
                    return Path(STATUSES[status], cost, points, returned, None, pricing)
                return MeshSolver(snapshot, searcher, Request((x, y), np.array([(to_x, to_y)]), options)).run()
            finally:
                tables.readers.pop()

    def find_nearest(self, request: Request) -> Path[Point]:
        with self.hold() as snapshot:
            return MeshSolver(snapshot, self._searchers[0], request).run()

    def goal_index(self, request: Request, path: Path[Point]) -> int:
        return int(length(*(request.goals - path.points[-1]).T).argmin())

    def distances(self, sources: Any, targets: Any) -> Floats:
        sides = points_of(sources, "sources"), points_of(targets, "targets")
        with self.hold() as snapshot:
            tables, searcher = snapshot.tables, self._searchers[0]
            is_turned = len(sides[0]) > len(sides[1]) and not len(tables.links)
            few, many = sides[::-1] if is_turned else sides
            if len(many) >= _PAIRS_A_FLOOD and not tables.has_borders:  # Over areas, each path must be refined.
                searcher.bind(tables)
                lengths = np.full((len(few), len(many)), math.inf)
                for (x, y), row in zip(few.tolist(), lengths, strict=True):
                    for first in range(0, len(many) * (searcher.run((x, y)).status != START_BLOCKED), _TARGETS_A_CALL):
                        part = slice(first, first + _TARGETS_A_CALL)
                        searcher.ask(read_lengths, searcher.ws, many[part], row[part])
                return np.ascontiguousarray(lengths.T) if is_turned else lengths
        ends = self.pairs(sides[0].repeat(len(sides[1]), axis=0), np.tile(sides[1], (len(sides[0]), 1)))
        return run_batch(self, ends, NO_OPTIONS, 1, False, False).costs.reshape(len(sides[0]), len(sides[1]))

    def pairs(self, starts: Any, goals: Any) -> Floats:
        return pairs_of(starts, goals, ("starts", "goals"))

    def answer(
        self, snapshot: Any, ends: Any, options: Options, batch: SharedBatch, searcher: Any, chunks: Iterable[range]
    ) -> Iterator[int]:
        if searcher.binding is not snapshot.tables.binding:
            searcher.bind(snapshot.tables)
        out = np.empty((len(searcher.out) + _SPARE_ROWS, 2))
        for rows in chunks:
            while rows:
                if options.partial:
                    count, (x, y, *goal) = 1, ends[rows[0]].tolist()
                    request = Request((x, y), np.array([goal]), options)
                    batch.record(rows[0], MeshSolver(snapshot, searcher, request).run())
                else:
                    query = (ends[rows.start : rows.stop], options.bound, batch.answers_for(rows), SLICE, out)
                    count, written = call(travel_many, searcher.loop(), searcher.ws, *query)
                    batch.pieces[rows.start] = out[:written].copy()
                rows = rows[count:]
                yield count

    def pricing(self, snapshot: MeshSnapshot, options: Options, cells: Floats) -> Pricing:
        return pricing_of(snapshot.tables, cells)

    def export(self) -> tuple[MeshSnapshot, Callable[[], MeshSpace]]:
        """Copy the tables for a worker process, which then needs no Shapely and finds the very same paths."""
        with self._space.reading() as tables:
            copy = tables.copy()
        return MeshSnapshot(copy), functools.partial(MeshSpace, copy)

    def serve(self, job: Job, progress: Progress | None, started: Started) -> Progress:
        self.size = len(self._space.snapshot.tables.surface.pieces)
        return progress or (_Stale if job.allows_stale else Restarting)(self, self.idle(started), job.request)


class _Stale(Stale):
    """A request that counts as a reader of its snapshot while it is paused, so that an edit leaves that alone."""

    _leave: Callable[[], object] | None = None

    def advance(self, snapshot: MeshSnapshot, budget: int) -> int:
        used = super().advance(snapshot, budget)
        paused = None if self.path is not None or self._solver is None else self._solver.snapshot
        if paused and not self._leave:
            paused.tables.readers.append(None)
            self._leave = weakref.finalize(self, paused.leave)
        elif not paused and self._leave:
            self._leave()
            self._leave = None
        return used
