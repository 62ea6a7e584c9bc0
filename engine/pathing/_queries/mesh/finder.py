"""What a `Pathfinder` does on a mesh."""

import math
import threading
from concurrent.futures import Executor
from typing import Any

import numpy as np

from ..._core.portable import length
from ..._core.results import STATUSES, Path, PathBatch
from ..._core.types import Floats, Point
from ..._maps.mesh.points import pairs_of, point_of, points_of
from ..._maps.mesh.searcher import SLICE, MeshSearcher
from ..._maps.mesh.space import MeshSpace
from ...kernels.mesh.floods import read_lengths
from ...kernels.mesh.trips import PAIR
from ...kernels.search.plan import FOUND, RUNNING, START_BLOCKED
from .batch import run_mesh_batch, run_mesh_tasks
from .solver import BY_LENGTH, MeshOptions, MeshRequest, MeshSolver

PLAIN = MeshOptions()

_PAIRS_A_FLOOD = 12  # With fewer targets for each source, a search for each pair takes less.
_TARGETS_A_CALL = 1 << 14


class MeshFinder:
    def __init__(self, space: MeshSpace) -> None:
        self._space, self._lock = space, threading.Lock()
        self._searchers = [MeshSearcher(space.snapshot)]

    def find(self, start: Any, goal: Any, options: MeshOptions) -> Path[Point]:
        (x, y), (to_x, to_y), searcher = point_of(start, "start"), point_of(goal, "goal"), self._searchers[0]
        with self._lock:
            if searcher.snapshot is not (snapshot := self._space.snapshot):
                searcher.bind(snapshot)
            out = searcher.out
            returned = searcher.travel(*searcher.pins, PAIR, x, y, to_x, to_y, options.bound, SLICE, out)
            status, cost, length, _, _, _ = returned
            if status == FOUND or (status != RUNNING and not options.partial):
                return Path(STATUSES[status], cost, out[:length].copy(), returned, None, BY_LENGTH)
            return MeshSolver(snapshot, searcher, MeshRequest((x, y), np.array([(to_x, to_y)]), options)).run()

    def find_nearest(self, start: Any, goals: Any, options: MeshOptions) -> Path[Point]:
        request = nearest_request(start, goals, options)
        with self._lock:
            return MeshSolver(self._space.snapshot, self._searchers[0], request).run()

    def find_many(
        self,
        starts: Any,
        goals: Any,
        options: MeshOptions,
        threads: int | None,
        paths: bool,
        executor: Executor | None,
        progress: bool,
    ) -> PathBatch[Point]:
        ends, snapshot = pairs_of(starts, goals, ("starts", "goals")), self._space.snapshot
        if executor is not None:
            return run_mesh_tasks(executor, snapshot, ends, options, threads or 1, paths, progress)
        with self._lock:
            return run_mesh_batch(snapshot, self._searchers, ends, options, threads, paths, progress)

    def distances(self, sources: Any, targets: Any) -> Floats:
        sides = points_of(sources, "sources"), points_of(targets, "targets")
        few, many = sides[::-1] if (is_turned := len(sides[0]) > len(sides[1])) else sides
        lengths, searcher = np.full((len(few), len(many)), math.inf), self._searchers[0]
        if len(many) < _PAIRS_A_FLOOD:
            batch = self.find_many(
                few.repeat(len(many), axis=0), np.tile(many, (len(few), 1)), PLAIN, 1, False, None, False
            )
            lengths = batch.costs.reshape(lengths.shape)
        else:
            with self._lock:
                searcher.bind(self._space.snapshot)
                for (x, y), row in zip(few.tolist(), lengths, strict=True):
                    for first in range(0, len(many) * (searcher.run((x, y)).status != START_BLOCKED), _TARGETS_A_CALL):
                        part = slice(first, first + _TARGETS_A_CALL)
                        searcher.ask(read_lengths, searcher.ws, many[part], row[part])
        return np.ascontiguousarray(lengths.T) if is_turned else lengths


def nearest_request(start: Any, goals: Any, options: MeshOptions) -> MeshRequest:
    """Near goals go first, since one that is in plain view spares looking round from all that are farther."""
    start, goals = point_of(start, "start"), points_of(goals, "goals")
    return MeshRequest(start, goals[length(*(goals - start).T).argsort(kind="stable")], options)
