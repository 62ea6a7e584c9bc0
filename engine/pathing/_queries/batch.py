"""Many queries at once, on threads."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .._core.results import PathBatch
from .._core.types import Nodes
from .._maps.space import SearchSpace
from .._search.lease import ReadLease
from .._search.searcher import Searcher, call, slice_of
from .._search.snapshot import Snapshot
from ..kernels.hierarchy.batch import route_many_in_tree
from ..kernels.search.route import Answers, blank_answers, route_many
from .hindrance import tariff_for
from .options import FastPath, Options, Request
from .solver import QuerySolver

_LARGEST_CHUNK = 2048
_QUERIES_A_THREAD = 8  # With fewer, starting a thread is likely to cost more than it saves.
_LARGEST_BUFFER = 1 << 21  # Rows of path that a workspace keeps room for between batches.


def batch_of(
    space: SearchSpace, snapshot: Snapshot, options: Options, answers: Answers, pieces: dict[int, Nodes] | None
) -> PathBatch:
    """Join the answers with the cells of their paths, which come in pieces keyed by their first query."""
    cells = offsets = tariff = None
    if pieces is not None:
        nothing = space.from_rows(np.zeros((0, 2), np.int32))
        cells = np.concatenate([nothing, *(pieces[first] for first in sorted(pieces))])
        offsets = np.zeros(len(answers.lengths) + 1, np.int64)
        np.add.accumulate(answers.lengths, out=offsets[1:])
        walls = space.barred(options.blocked) if len(options.blocked) else options.blocked
        tariff = tariff_for(space, snapshot, options, walls, cells)
    return PathBatch(answers.status, answers.costs, cells, offsets, answers.stats, space.names, tariff)


@contextlib.contextmanager
def progress_bar(total: int, shown: bool) -> Iterator[Callable[[int], Any]]:
    """A function to call with each number of queries finished."""
    if not shown:
        yield lambda count: None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit="path") as bar:
        yield bar.update


class _Batch:
    """The queries of one batch, which its threads claim in chunks that shrink toward the end."""

    def __init__(
        self, space: SearchSpace, snapshot: Snapshot, method: str, ends: Nodes, options: Options, paths: bool
    ) -> None:
        self._space, self._snapshot, self._method, self._ends, self._options = space, snapshot, method, ends, options
        self.answers = blank_answers(len(ends), paths)
        self.pieces: dict[int, Nodes] = {}
        self.failure: BaseException | None = None  # Once set, every thread stops at its next slice.
        self._paths = paths
        self._lock = threading.Lock()
        self._claimed = 0
        self._unreported = 0

    def work(self, searcher: Searcher, threads: int, report: Callable[[int], Any] | None = None) -> None:
        try:
            at = 0
            for first, stop in self._chunks(threads):
                if self._options.fast_path(self._space) not in (FastPath.WHOLE, FastPath.WITH_EXTRA):
                    self._run_solvers(searcher, first, stop, report)
                else:
                    at = self._run_kernel(searcher, first, stop, at, report)
        except BaseException as failure:
            self.failure = self.failure or failure

    def count(self, finished: int, report: Callable[[int], Any] | None) -> None:
        """Only the calling thread reports, so that only it runs the progress bar."""
        with self._lock:
            finished += self._unreported
            self._unreported = 0 if report else finished
        if report:
            report(finished)

    def _chunks(self, threads: int) -> Iterator[tuple[int, int]]:
        while self.failure is None:
            with self._lock:
                first, left = self._claimed, len(self._ends) - self._claimed
                share = left if threads == 1 else -(-left // (4 * threads))
                stop = self._claimed = first + min(share, _LARGEST_CHUNK)
            if first == stop:
                return
            yield first, stop

    def _run_kernel(self, searcher: Searcher, first: int, stop: int, at: int, report: Any) -> int:
        """Paths are written end to end in the searcher's buffer from row `at`, and copied only once, at the end."""
        snapshot, options = self._snapshot, self._options
        if len(options.extra):
            snapshot = snapshot.with_extra(searcher.extra_table(options.extra_nodes, options.extra))
        plan, hierarchy = snapshot.plan(self._method), snapshot.hierarchy_for(self._method)
        resumes = is_hard = False
        if not plan.sealed:
            self._rule_out(first, stop)
        while first < stop and self.failure is None:
            answers = Answers(*(column[first:stop] for column in self.answers))
            out = searcher.out if self._paths else searcher.out[:0]
            query = (searcher.ws, self._ends[first:stop], self._options.bound, answers)
            if hierarchy is None:
                router = searcher.router(plan)
                finished, end, resumes, wanted = call(route_many, router, *query, slice_of(plan), out, at, resumes)
            else:
                both = searcher.tree_router(hierarchy, plan)
                finished, end, is_hard, wanted = call(route_many_in_tree, both, *query, out, at)
            if end > at:
                self.pieces[first] = self._space.from_rows(searcher.out[at:end])
            first, at = first + finished, end
            if wanted:
                searcher.out, at = np.empty((max(min(4 * len(searcher.out), _LARGEST_BUFFER), wanted), 2), np.int32), 0
            self.count(finished, report)
            if is_hard:
                held, searcher.out = searcher.out, np.empty((1024, 2), np.int32)
                self._run_solvers(searcher, first, first + 1, report)
                first, searcher.out = first + 1, held
        return at

    def _rule_out(self, first: int, stop: int) -> None:
        """Answer the queries whose regions no links join, which the kernel would flood."""
        ends = self._ends[first:stop]
        labels = self._snapshot.region_of(ends)
        for row in np.flatnonzero(labels[:, 0] != labels[:, 1]).tolist():
            self.answers.status[first + row], _ = self._snapshot.screen(int(ends[row, 0]), ends[row, 1:])

    def _run_solvers(self, searcher: Searcher, first: int, stop: int, report: Any) -> None:
        answers = self.answers
        for row in range(first, stop):
            if self.failure is not None:
                return
            request = Request(int(self._ends[row, 0]), self._ends[row, 1:], self._options)
            path = QuerySolver(self._space, self._snapshot, searcher, request, self._method).run()
            answers.status[row], answers.costs[row] = path.status, path.cost
            if self._paths:
                answers.lengths[row], answers.stats[row], self.pieces[row] = len(path), path.stats, path.cells
            self.count(1, report)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _thread_count(asked: int | None, queries: int) -> int:
    if asked == 1:
        return 1
    wanted = min(cores(), queries // _QUERIES_A_THREAD) if asked is None else min(asked, queries, 4 * cores())
    return max(wanted, 1)


def run_batch(
    space: SearchSpace,
    lease: ReadLease,
    method: str,
    ends: Nodes,
    options: Options,
    threads: int | None,
    paths: bool,
    progress: bool,
) -> PathBatch:
    threads = _thread_count(threads, len(ends))
    with lease.hold() as snapshot, progress_bar(len(ends), progress) as report:
        batch = _Batch(space, snapshot, method, ends, options, paths)
        own = lease.searcher()
        # The helpers' workspaces leave the lease until they have stopped, so that a second Ctrl-C cannot leave one
        # shared.
        lent = [lease.searcher(index) for index in range(1, threads)]
        del lease.searchers[1:threads]
        helpers = [threading.Thread(target=batch.work, args=(searcher, threads), daemon=True) for searcher in lent]
        try:
            for helper in helpers:
                helper.start()
            batch.work(own, threads, report)
            for helper in helpers:
                helper.join()
        except BaseException as failure:
            batch.failure = failure
            for helper in filter(threading.Thread.is_alive, helpers):
                helper.join()
            raise
        lease.searchers += lent
        if batch.failure is not None:
            raise batch.failure
        batch.count(0, report)
        return batch_of(space, snapshot, options, batch.answers, batch.pieces if paths else None)
