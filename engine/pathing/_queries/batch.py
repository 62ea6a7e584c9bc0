"""Many queries at once, on threads."""

from typing import Any

import numpy as np

from .._core.results import PathBatch
from .._core.types import Nodes
from .._maps.space import SearchSpace
from .._search.lease import ReadLease
from .._search.searcher import Searcher, call, slice_of
from .._search.snapshot import Snapshot
from ..kernels.hierarchy.batch import route_many_in_tree
from ..kernels.search.route import Answers, route_many
from .hindrance import tariff_for
from .options import FastPath, Options, Request
from .solver import QuerySolver
from .threads import SharedBatch, join_pieces, progress_bar, run_on_threads, thread_count

_LARGEST_BUFFER = 1 << 21  # Rows of path that a workspace keeps room for between batches.


def batch_of(
    space: SearchSpace, snapshot: Snapshot, options: Options, answers: Answers, pieces: dict[int, Nodes] | None
) -> PathBatch:
    """Join the answers with the cells of their paths, which come in pieces keyed by their first query."""
    cells = offsets = tariff = None
    if pieces is not None:
        cells, offsets = join_pieces(answers, pieces, space.from_rows(np.zeros((0, 2), np.int32)))
        walls = space.barred(options.blocked) if len(options.blocked) else options.blocked
        tariff = tariff_for(space, snapshot, options, walls, cells)
    return PathBatch(answers.status, answers.costs, cells, offsets, answers.stats, space.names, tariff)


class _Batch(SharedBatch[Searcher]):
    def __init__(
        self, space: SearchSpace, snapshot: Snapshot, method: str, ends: Nodes, options: Options, paths: bool
    ) -> None:
        super().__init__(len(ends), paths)
        self._space, self._snapshot, self._method, self._ends, self._options = space, snapshot, method, ends, options

    def run_chunk(self, searcher: Searcher, first: int, stop: int, at: int, report: Any) -> int:
        if self._options.fast_path(self._space) in (FastPath.WHOLE, FastPath.WITH_EXTRA):
            return self._run_kernel(searcher, first, stop, at, report)
        self._run_solvers(searcher, first, stop, report)
        return at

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
        for row in range(first, stop):
            if self.failure is not None:
                return
            request = Request(int(self._ends[row, 0]), self._ends[row, 1:], self._options)
            self.record(row, QuerySolver(self._space, self._snapshot, searcher, request, self._method).run())
            self.count(1, report)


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
    threads = thread_count(threads, len(ends))
    with lease.hold() as snapshot, progress_bar(len(ends), progress) as report:
        batch = _Batch(space, snapshot, method, ends, options, paths)
        lease.searcher(threads - 1)
        run_on_threads(batch, lease.searchers, threads, report)
        return batch_of(space, snapshot, options, batch.answers, batch.pieces if paths else None)
