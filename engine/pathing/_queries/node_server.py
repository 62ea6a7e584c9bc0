"""What a `PathQueue` does on a grid or a graph."""

import contextlib
from typing import Any

from .._core.types import one_node
from .._maps.space import SearchSpace
from .._search.accelerator import Allowance
from .._search.lease import ReadLease
from .._search.snapshot import Snapshot
from .frozen import FrozenSolver
from .options import Request, options_of
from .serving import WORKSPACES, Budget, Job, Server, Started
from .sliced import SlicedSolver

_FREE_REPAIR = 2048  # Expansions' worth in each update, so that a few edits never use up a small budget
_GRACE_STEP = 256  # What that rises by in each update for as long as edits keep the tables from being ready


class NodeServer(Server):
    def __init__(self, space: SearchSpace) -> None:
        self._space, self._tables = space, space.tables
        with space.tables.lock:
            self._mirror = space.mirror(snapshot := space.tables.fresh())
            self._lease = ReadLease(space.tables, accelerated=False)
        for searcher in map(self._lease.searcher, range(WORKSPACES)):
            if snapshot.hierarchy is not None:
                searcher.scratch_for(snapshot.hierarchy)
        self._grace, self._left_behind = _FREE_REPAIR, -1  # The version whose repair an update left unfinished

    @property
    def size(self) -> int:
        return self._space.size

    def read(self, start: Any, goals: Any, is_one: bool, *options: Any) -> Request:
        space = self._space
        source = space.node(start, "start")
        targets = one_node(space.node(goals, "goal")) if is_one else space.nodes(goals, "goals")
        return Request(source, targets, options_of(space, *options))

    def repair(self, budget: Budget, is_wanted: bool) -> bool:
        """Searches must wait for the plain tables. They can do without the rest, which get half of what is left."""
        with self._tables.lock:
            if not self._repair_plain(budget):
                return False
            share = budget.part(0.5 if is_wanted else 1)
            while not self._tables.is_accelerated and share:
                allowance = Allowance(given := share.slice())
                self._tables.catch_up(allowance, accelerators=True)
                used = given - max(allowance.left, 0)  # What its last step overdraws must not starve the searches.
                share.left, budget.left = share.left - used, budget.left - used
                if allowance.left > 0:
                    break
            return True

    def _repair_plain(self, budget: Budget) -> bool:
        tables = self._tables
        is_ready = tables.catch_up(Allowance(self._grace), accelerators=True)
        while not is_ready and budget:
            allowance = Allowance(given := budget.slice())
            is_ready = tables.catch_up(allowance, accelerators=False)
            budget.left -= given - allowance.left
        if is_ready:
            self._grace, self._left_behind = max(self._grace - _GRACE_STEP // 4, _FREE_REPAIR), -1
            return True
        if self._left_behind not in (-1, tables.version):  # Edits may be coming faster than they are repaired.
            self._grace += _GRACE_STEP
        self._left_behind = tables.version
        return False

    def hold(self) -> contextlib.AbstractContextManager[Snapshot]:
        return self._lease.hold()

    def solver_for(self, job: Job, started: Started, snapshot: Snapshot) -> SlicedSolver | FrozenSolver:
        solver, searchers = started.pop(job, None), self._lease.searchers
        could_freeze = solver is None or (isinstance(solver, SlicedSolver) and solver.is_disturbed)
        if job.allows_stale and could_freeze and _free_mirror(job, started):
            return FrozenSolver(self._space, self._mirror, self.idle(started, searchers), job.request)
        return solver or SlicedSolver(self._space, snapshot, self.idle(started, searchers), job.request)


def _free_mirror(job: Job, started: Started) -> bool:
    """A request that edits have set back may take it from a less urgent one."""
    for other, solver in started.items():
        if isinstance(solver, FrozenSolver):
            if is_taken := job.rounds > 0 and job.rank < other.rank:
                del started[other]
            return is_taken
    return True
