"""Batches on an executor: other processes, or other machines."""

import collections
import contextlib
import functools
import pickle
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.checks import show
from .._core.results import Moves, PathBatch
from ..kernels.search.route import blank_answers
from .backend import Backend
from .batch import joined, run_batch
from .options import Options
from .threads import LONGEST_WAIT, progress_bar

_MAPS_KEPT = 2  # The number of maps that each worker caches
_CHUNKS = 64  # A batch is cut into about this many tasks, within the two limits below.
_SMALLEST_CHUNK = 64
_LARGEST_CHUNK = 1 << 16
_IN_FLIGHT = 128

_unpacking = threading.Lock()  # Without this, each of a worker's threads would build the map.


@functools.lru_cache(_MAPS_KEPT)
def _unpacked(payload: bytes) -> tuple[Callable[[], Backend], list[Backend]]:
    """Build a map on a worker. Returns a function that makes backends for it, and a list for the idle ones."""
    kind, method, make_space = pickle.loads(payload)
    return functools.partial(kind, make_space(), method), []


def _task(payload: bytes, options: Options, threads: int, paths: bool, ends: NDArray[Any]) -> tuple[Any, ...]:
    with _unpacking:
        new_backend, idle = _unpacked(payload)
        backend = idle.pop() if idle else new_backend()
    # Arrays may arrive read-only.
    options = Options._make(np.array(value) if isinstance(value, np.ndarray) else value for value in options)
    batch = run_batch(backend, np.array(ends), options, threads, paths, False)
    idle.append(backend)
    moves = batch.__getstate__()["_pricing"] if backend.prices_at_once else None
    return batch.status, batch.costs, batch.cells, batch.offsets, batch._work, moves


def _next_of(ended: queue.SimpleQueue[Future[Any]]) -> Future[Any]:
    while True:
        with contextlib.suppress(queue.Empty):
            return ended.get(timeout=LONGEST_WAIT)


def run_remotely(
    executor: Executor,
    backend: Backend,
    method: str,
    ends: Any,
    options: Options,
    threads: int,
    paths: bool,
    progress: bool,
) -> PathBatch:
    if not isinstance(executor, Executor):
        raise TypeError(
            f"executor must be a concurrent.futures.Executor, not {show(executor)}; for Dask, use client.get_executor()"
        )
    snapshot, exported = backend.export()
    payload, packed = pickle.dumps((type(backend), method, exported)), options.packed()
    answers, pieces, moves = blank_answers(len(ends), paths), {}, dict[int, Moves]()
    size = min(max(len(ends) // _CHUNKS, _SMALLEST_CHUNK), _LARGEST_CHUNK)
    waiting = collections.deque(range(0, len(ends), size))
    running: dict[Future[Any], int] = {}
    ended: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()  # `wait` misses tasks that a shutdown cancels.
    with progress_bar(len(ends), progress) as report:
        try:
            while waiting or running:
                while waiting and len(running) < _IN_FLIGHT:
                    first = waiting.popleft()
                    task = executor.submit(_task, payload, packed, threads, paths, ends[first : first + size])
                    running[task] = first
                    task.add_done_callback(ended.put)
                task = _next_of(ended)
                status, costs, cells, offsets, stats, priced = task.result()
                first = running.pop(task)
                rows = slice(first, first + size)
                answers.status[rows], answers.costs[rows] = status, costs
                if paths:
                    answers.lengths[rows], answers.stats[rows], pieces[first] = np.diff(offsets), stats, cells
                    moves |= {first: priced} if priced else {}
                report(len(status))
        finally:
            for task in running:
                task.cancel()
    return joined(backend, snapshot, options, answers, pieces if paths else None, moves)
