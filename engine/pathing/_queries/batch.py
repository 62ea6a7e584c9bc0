"""Many queries at once, on threads."""

from typing import Any

import numpy as np

from .._core.results import PathBatch
from .._core.types import NOWHERE, Nodes
from .._maps.space import SearchSpace
from .._search.lease import ReadLease
from .._search.router import Router
from .._search.snapshot import Snapshot
from ..kernels.routing.arrays import POSED
from ..kernels.search.plan import FOUND, RUNNING
from ..kernels.search.route import Answers
from .options import Options, Request
from .solver import QuerySolver, set_options, tariff_for
from .threads import SharedBatch, join_pieces, progress_bar, run_on_threads, thread_count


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


class _Batch(SharedBatch[Router]):
    def __init__(
        self, space: SearchSpace, snapshot: Snapshot, method: str, ends: Nodes, options: Options, paths: bool
    ) -> None:
        super().__init__(len(ends), paths)
        self._space, self._snapshot, self._method, self._ends, self._options = space, snapshot, method, ends, options

    def run_chunk(self, searcher: Router, first: int, stop: int, at: int, report: Any) -> int:
        """Paths are written end to end in the router's buffer from row `at`, and copied only once, at the end."""
        space, options, status = self._space, self._options, FOUND
        is_by_start = len(options.blocked) > 0 and space.unit_size > 1  # What bars a big unit depends on where it is.
        while first < stop and self.failure is None:
            if is_by_start or status not in (FOUND, RUNNING):
                self._solve_alone(searcher, first, has_failed=not is_by_start)
                count, status = 1, FOUND
            else:
                if status == FOUND:
                    binding = set_options(
                        space, self._snapshot, searcher, self._method, options, options.blocked, NOWHERE
                    )
                query = self._ends[first:stop], options.bound, Answers(*(column[first:stop] for column in self.answers))
                count, rows, at, status = searcher.answer_some(
                    binding, POSED, *query, at, status == RUNNING, options.partial
                )
                if len(rows):
                    self.pieces[first] = space.from_rows(rows)
            first += count
            self.count(count, report)
        return at

    def _solve_alone(self, router: Router, row: int, *, has_failed: bool) -> None:
        request = Request(int(self._ends[row, 0]), self._ends[row, 1:], self._options)
        solver = QuerySolver(self._space, self._snapshot, router, request, self._method)
        held, router.out = router.out, np.empty((1024, 2), np.int32)
        self.record(row, solver.run(router.outcome if has_failed else None))
        router.out = held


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
