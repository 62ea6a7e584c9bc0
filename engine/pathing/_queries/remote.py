"""Batches on an executor: other processes, or other machines."""

import collections
import hashlib
import pickle
import queue
import threading
from concurrent.futures import Executor, Future
from typing import Any

import numpy as np

from .._core.checks import show
from .._core.results import PathBatch
from .._core.types import Nodes
from .._maps.space import SearchSpace
from .._search.lease import ReadLease
from ..kernels.search.route import blank_answers
from .batch import batch_of, progress_bar, run_batch
from .options import Options

_CHUNKS = 64  # A batch is cut into about this many tasks, within the two limits below.
_SMALLEST_CHUNK = 64
_LARGEST_CHUNK = 1 << 16
_IN_FLIGHT = 128
_MAPS_KEPT = 2

# On a worker: for each of the maps last used, by digest, the map and its idle leases.
_maps: collections.OrderedDict[bytes, tuple[SearchSpace, list[ReadLease]]] = collections.OrderedDict()
_maps_lock = threading.Lock()


def _payload(space: SearchSpace) -> bytes:
    """A map as a worker needs it in order to give the same paths.

    A game's subclass and attributes stay behind: a worker may be unable to import them.
    """
    with space.tables.lock:
        return pickle.dumps((type(space), space.tables.history(), space.record()))


def _unpack(payload: bytes) -> SearchSpace:
    kind, history, record = pickle.loads(payload)
    space = kind.from_record(record, "map")
    space.tables.restore_history(history)
    return space


def _work(payload: bytes, method: str, ends: Nodes, options: Options, threads: int, paths: bool) -> tuple[Any, ...]:
    """One task. A worker builds each map once, and keeps a lease for each of its own threads."""
    digest = hashlib.sha256(payload).digest()
    with _maps_lock:
        space, idle = _maps[digest] = _maps.pop(digest) if digest in _maps else (_unpack(payload), [])
        while len(_maps) > _MAPS_KEPT:
            _maps.popitem(last=False)
        lease = idle.pop() if idle else ReadLease(space.tables)
    # Arrays may arrive read-only.
    options = Options._make(np.array(value) if isinstance(value, np.ndarray) else value for value in options)
    batch = run_batch(space, lease, method, np.array(ends), options, threads, paths, False)
    idle.append(lease)
    return batch.status, batch.costs, batch.cells, batch.offsets, batch._work


def run_remotely(
    executor: Executor,
    space: SearchSpace,
    method: str,
    ends: Nodes,
    options: Options,
    threads: int,
    paths: bool,
    progress: bool,
) -> PathBatch:
    if not isinstance(executor, Executor):
        raise TypeError(
            f"executor must be a concurrent.futures.Executor, not {show(executor)}; for Dask, use client.get_executor()"
        )
    with space.tables.lock:
        payload, snapshot = _payload(space), space.tables.plain()
    answers, pieces = blank_answers(len(ends), paths), {}
    size = min(max(len(ends) // _CHUNKS, _SMALLEST_CHUNK), _LARGEST_CHUNK)
    waiting = collections.deque(range(0, len(ends), size))
    running: dict[Future[Any], int] = {}
    ended: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()  # `wait` misses tasks that a shutdown cancels.
    with progress_bar(len(ends), progress) as report:
        try:
            while waiting or running:
                while waiting and len(running) < _IN_FLIGHT:
                    first = waiting.popleft()
                    task = executor.submit(_work, payload, method, ends[first : first + size], options, threads, paths)
                    running[task] = first
                    task.add_done_callback(ended.put)
                task = ended.get()
                status, costs, cells, offsets, work = task.result()
                first = running.pop(task)
                rows = slice(first, first + size)
                answers.status[rows], answers.costs[rows] = status, costs
                if paths:
                    answers.lengths[rows], answers.stats[rows], pieces[first] = np.diff(offsets), work, cells
                report(len(status))
        finally:
            for task in running:
                task.cancel()
    return batch_of(space, snapshot, options, answers, pieces if paths else None)
