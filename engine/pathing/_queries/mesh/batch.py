"""Many queries at once on a mesh: on threads, or on an executor."""

import collections
import functools
import hashlib
import pickle
import threading
from concurrent.futures import Executor
from typing import Any

import numpy as np

from ..._core.results import PathBatch
from ..._core.types import Floats, Point
from ..._maps.mesh.searcher import NO_POINTS, SLICE, MeshSearcher
from ..._maps.mesh.snapshot import MeshSnapshot
from ..._search.calls import call
from ...kernels.mesh.trips import travel_many
from ...kernels.search.route import Answers
from ..tasks import MAPS_KEPT, run_tasks
from ..threads import SharedBatch, join_pieces, progress_bar, run_on_threads, thread_count
from .solver import BY_LENGTH, MeshOptions, MeshRequest, MeshSolver

_SPARE_ROWS = 1 << 15

# On a worker thread: a searcher for each of the meshes last used, by digest
_worker = threading.local()


def _batch_of(answers: Answers, pieces: dict[int, Any] | None) -> PathBatch[Point]:
    points, offsets = (None, None) if pieces is None else join_pieces(answers, pieces, NO_POINTS)
    return PathBatch(answers.status, answers.costs, points, offsets, answers.stats, None, BY_LENGTH)


class _MeshBatch(SharedBatch[MeshSearcher]):
    def __init__(self, snapshot: MeshSnapshot, ends: Floats, options: MeshOptions, paths: bool) -> None:
        super().__init__(len(ends), paths)
        self._snapshot, self._ends, self._options = snapshot, ends, options

    def run_chunk(self, searcher: MeshSearcher, first: int, stop: int, at: int, report: Any) -> int:
        if searcher.snapshot is not self._snapshot:
            searcher.bind(self._snapshot)
        out = np.empty((len(searcher.out) + _SPARE_ROWS, 2))
        while first < stop and self.failure is None:
            if self._options.partial:
                x, y, *goal = self._ends[first].tolist()
                request = MeshRequest((x, y), np.array([goal]), self._options)
                self.record(first, MeshSolver(self._snapshot, searcher, request).run())
                done = 1
            else:
                answers = Answers(*(column[first:stop] for column in self.answers))
                query = (self._ends[first:stop], self._options.bound, answers, SLICE, out)
                done, rows = call(travel_many, searcher.loop(), searcher.ws, *query)
                self.pieces[first] = out[:rows].copy()
            first += done
            self.count(done, report)
        return 0


def run_mesh_batch(
    snapshot: MeshSnapshot,
    searchers: list[MeshSearcher],
    ends: Floats,
    options: MeshOptions,
    threads: int | None,
    paths: bool,
    progress: bool,
) -> PathBatch[Point]:
    """More searchers are added to the list if threads need them."""
    batch, threads = _MeshBatch(snapshot, ends, options, paths), thread_count(threads, len(ends))
    searchers += [MeshSearcher(snapshot) for _ in range(threads - len(searchers))]
    with progress_bar(len(ends), progress) as report:
        run_on_threads(batch, searchers, threads, report)
    return _batch_of(batch.answers, batch.pieces if paths else None)


def _work(payload: bytes, options: MeshOptions, threads: int, paths: bool, ends: Floats) -> PathBatch[Point]:
    """One task. The payload is the snapshot itself, so a worker needs no Shapely and finds the very same paths."""
    kept = vars(_worker).setdefault("searchers", collections.OrderedDict())
    digest = hashlib.sha256(payload).digest()
    searchers = kept[digest] = kept.pop(digest, None) or [MeshSearcher(pickle.loads(payload))]
    while len(kept) > MAPS_KEPT:
        kept.popitem(last=False)
    return run_mesh_batch(searchers[0].snapshot, searchers, ends, options, threads, paths, False)


def run_mesh_tasks(
    executor: Executor,
    snapshot: MeshSnapshot,
    ends: Floats,
    options: MeshOptions,
    threads: int,
    paths: bool,
    progress: bool,
) -> PathBatch[Point]:
    work = functools.partial(_work, pickle.dumps(snapshot), options, threads, paths)
    return _batch_of(*run_tasks(executor, work, ends, paths, progress))
