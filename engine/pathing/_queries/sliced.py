"""A solver that is run a slice at a time, while the map changes between slices."""

import math

import numpy as np

from .._core.results import Path
from .._maps.space import SearchSpace
from .._search.searcher import Outcome, Searcher, SearchSpec
from .._search.snapshot import Snapshot
from ..kernels.grid.steps import reopen
from ..kernels.search.plan import RUNNING
from .options import Request
from .solver import QuerySolver

# After an edit, a search that has done no more than this is done again at no charge, and so gives just what `find`
# would.
_FREE_REPLAY = 4096


def _is_same_search(one: SearchSpec, other: SearchSpec) -> bool:
    return (
        type(one.plan.source) is type(other.plan.source)
        and (one.bound, one.keeps) == (other.bound, other.keeps)
        and np.array_equal(one.starts, other.starts)
        and np.array_equal(one.goals, other.goals)
    )


def _heuristic_inputs(snapshot: Snapshot) -> tuple[object, ...]:
    """What, apart from the cells that it has reached, a search's progress depends on."""
    portals = getattr(snapshot.multi_heuristic, "portals", None)
    return snapshot.step, getattr(snapshot.multi_heuristic, "octile", None), id(snapshot.landmarks), id(portals)


class SlicedSolver:
    """A longer search outlives an edit.

    If the edit is beside cells that it has reached, those are expanded again, which takes in every move that became
    cheaper. Moves that became dearer can only leave its costs too low. So its result is the cheapest if it still costs
    what the search believes, and only otherwise does it start again.
    """

    def __init__(self, space: SearchSpace, snapshot: Snapshot, searcher: Searcher, request: Request) -> None:
        self.searcher = searcher
        self.path: Path | None = None
        self._space, self._request = space, request
        self._restart(snapshot)

    def advance(self, snapshot: Snapshot, budget: int) -> int:
        """Search for `budget` expansions, and return how many were used: more, if a query of the tree overran."""
        if snapshot is not self._snapshot:
            self._catch_up(snapshot)
        used = self._run(budget)
        debt, self._solver.debt = self._solver.debt, 0
        return used + debt

    def _restart(self, snapshot: Snapshot, *, direct: bool = False) -> None:
        self._adopt(snapshot, direct)
        self._spent, self._may_be_stale = 0, False
        if self._next_spec(None):
            self._begin()

    def _adopt(self, snapshot: Snapshot, direct: bool) -> None:
        self._snapshot, self._direct = snapshot, direct
        self._solver = QuerySolver(self._space, snapshot, self.searcher, self._request, "auto", direct=direct)
        self._searches = self._solver.searches()

    def _next_spec(self, outcome: Outcome | None) -> bool:
        try:
            self._spec, self._most = next(self._searches) if outcome is None else self._searches.send(outcome)
        except StopIteration as end:
            self.path = end.value
        return self.path is None

    def _begin(self) -> None:
        self.searcher.begin(self._spec)
        self._expanded = 0

    def _run(self, budget: int) -> int:
        left = budget
        while self.path is None:
            outcome = self.searcher.advance(self._spec.plan, int(min(left, self._most - self._expanded)))
            used, self._expanded = outcome.expanded - self._expanded, outcome.expanded
            left, self._spent = left - used, self._spent + used
            if outcome.status == RUNNING and self._expanded < self._most:
                break
            if self._next_spec(outcome):
                self._begin()
            elif self._may_be_stale and self.path and not self._solver.is_true(self.path):
                self.path = None
                self._restart(self._snapshot, direct=self._direct)
        return budget - left

    def _catch_up(self, snapshot: Snapshot) -> None:
        old_snapshot, old_spec, spent = self._snapshot, self._spec, self._spent
        if snapshot.version == old_snapshot.version and snapshot.landmarks is old_snapshot.landmarks:
            self._snapshot = snapshot  # Nothing has changed, so the old snapshot's tables are the new one's.
            return
        if spent <= _FREE_REPLAY and not self._direct:
            self._restart(snapshot)
            self._run(spent)
            return
        boxes = self._space.tables.changes_since(old_snapshot.version)
        was_limited = self._most < math.inf
        self._adopt(snapshot, direct=True)
        if not self._next_spec(None):
            return
        if boxes is None or was_limited or not _is_same_search(old_spec, self._spec):
            self._restart(
                snapshot, direct=True
            )  # A jump search cannot tell what it has passed over, so it turns to cells.
            return
        is_touched = reopen(self.searcher.ws, self._space.shape[-1], boxes)
        self._may_be_stale |= is_touched
        if is_touched or _heuristic_inputs(snapshot) != _heuristic_inputs(old_snapshot):
            self.searcher.retarget(self._spec.plan)
