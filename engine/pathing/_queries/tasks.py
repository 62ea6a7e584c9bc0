"""Sharing the queries of a batch among an executor's tasks, whatever the map."""

import collections
import contextlib
import queue
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.checks import show
from .._core.results import PathBatch
from ..kernels.search.route import Answers, blank_answers
from .threads import LONGEST_WAIT, progress_bar

MAPS_KEPT = 2  # By each worker

_CHUNKS = 64  # A batch is cut into about this many tasks, within the two limits below.
_SMALLEST_CHUNK = 64
_LARGEST_CHUNK = 1 << 16
_IN_FLIGHT = 128

Work = Callable[[Any], PathBatch[Any]]


def _task(work: Work, ends: NDArray[Any]) -> tuple[Any, ...]:
    batch = work(np.array(ends))  # Arrays may arrive read-only.
    return batch.status, batch.costs, batch.cells, batch.offsets, batch._work


def _next_of(ended: queue.SimpleQueue[Future[Any]]) -> Future[Any]:
    while True:
        with contextlib.suppress(queue.Empty):
            return ended.get(timeout=LONGEST_WAIT)


def run_tasks(
    executor: Executor, work: Work, ends: NDArray[Any], paths: bool, progress: bool
) -> tuple[Answers, dict[int, Any] | None]:
    """The answers, and the rows of their paths in pieces keyed by their first query."""
    if not isinstance(executor, Executor):
        raise TypeError(
            f"executor must be a concurrent.futures.Executor, not {show(executor)}; for Dask, use client.get_executor()"
        )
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
                    task = executor.submit(_task, work, ends[first : first + size])
                    running[task] = first
                    task.add_done_callback(ended.put)
                task = _next_of(ended)
                status, costs, cells, offsets, stats = task.result()
                first = running.pop(task)
                rows = slice(first, first + size)
                answers.status[rows], answers.costs[rows] = status, costs
                if paths:
                    answers.lengths[rows], answers.stats[rows], pieces[first] = np.diff(offsets), stats, cells
                report(len(status))
        finally:
            for task in running:
                task.cancel()
    return answers, pieces if paths else None
