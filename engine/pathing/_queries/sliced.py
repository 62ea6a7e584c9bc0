"""A solver that is run a slice at a time, while the map changes between slices."""

import math

import numpy as np

from .._core.results import Path
from .._core.types import NOWHERE
from .._maps.space import SearchSpace
from .._search.searcher import Outcome, Searcher, SearchSpec
from .._search.snapshot import Snapshot
from ..kernels.grid.boxes import count_boxes
from ..kernels.grid.steps import reopen
from ..kernels.search.landmarks import NO_LANDMARKS
from ..kernels.search.plan import RUNNING
from .options import Request
from .solver import QuerySolver

# After an edit, a search that has done no more than this is done again at no charge, and so gives just what `find`
# would.
_FREE_REPLAY = 4096
_AFTER_AN_EDIT = 256  # Catching up has taken time, so the slice is cut short for a look at the clock.
_NEXT_SEARCH = 400  # What the Python between two searches of one request is worth in expansions
_MOST_REOPENED = 1 << 16  # Cells


def _is_same_search(one: SearchSpec, other: SearchSpec) -> bool:
    return (
        type(one.plan.source) is type(other.plan.source)
        and (one.bound, one.keeps) == (other.bound, other.keeps)
        and np.array_equal(one.starts, other.starts)
        and np.array_equal(one.goals, other.goals)
    )


def _heuristic_inputs(snapshot: Snapshot) -> tuple[object, ...]:
    """What, apart from its landmarks and the cells that it has reached, a search's progress depends on."""
    portals = getattr(snapshot.multi_heuristic, "portals", NOWHERE)
    rates = [getattr(snapshot.multi_heuristic, name, None) for name in ("octile", "scale")]
    return snapshot.step, *rates, portals.tobytes()


class SlicedSolver:
    """A longer search outlives an edit.

    If the edit is beside cells that it has reached, those are expanded again, which takes in every move that became
    cheaper. Moves that became dearer can only leave its costs too low. So its result is the cheapest if it still costs
    what the search believes, and only otherwise does it start again.
    """

    def __init__(self, space: SearchSpace, snapshot: Snapshot, searcher: Searcher, request: Request) -> None:
        self.searcher = searcher
        self.path: Path | None = None
        self.is_disturbed = False  # Has an edit made work for it?
        self.restarts = 0
        self._expanded = 0
        self._space, self._request = space, request
        self._restart(snapshot)

    def advance(self, snapshot: Snapshot, budget: int) -> int:
        """Search for `budget` expansions, and return how many were used: more, if a query of the tree overran."""
        if snapshot is not self._snapshot and self.path is None:
            self._catch_up(snapshot)
            budget = min(budget, _AFTER_AN_EDIT)
        elif self.path is None and self._forget_landmarks():
            self.searcher.retarget(self._spec.plan)
        if self.path is None and self._lacks_shortcuts and not self._direct and snapshot.has_shortcuts:
            self._restart(snapshot)
        return self._run(budget)

    def _restart(self, snapshot: Snapshot, *, direct: bool = False) -> None:
        self._adopt(snapshot, direct)
        self._spent, self._may_be_stale, self._lacks_shortcuts = 0, False, not snapshot.has_shortcuts
        if self._next_spec(None):
            self._begin()

    def _start_over(self, snapshot: Snapshot, direct: bool) -> None:
        self.path, self.is_disturbed, self.restarts = None, True, self.restarts + 1
        self._restart(snapshot, direct=direct)

    def _adopt(self, snapshot: Snapshot, direct: bool) -> None:
        self._snapshot, self._direct = snapshot, direct
        self._inputs = _heuristic_inputs(snapshot)
        self._solver = QuerySolver(self._space, snapshot, self.searcher, self._request, "auto", direct=direct)
        self._searches = self._solver.searches()

    def _next_spec(self, outcome: Outcome | None) -> bool:
        try:
            self._spec, self._most = next(self._searches) if outcome is None else self._searches.send(outcome)
        except StopIteration as end:
            self.path = end.value
        return self.path is None

    def _run(self, budget: int) -> int:
        left = budget
        while self.path is None and left > 0:
            outcome = self.searcher.advance(self._spec.plan, int(min(left, self._most - self._expanded)))
            used, self._expanded = outcome.expanded - self._expanded, outcome.expanded
            left, self._spent = left - used, self._spent + used
            if outcome.status == RUNNING and self._expanded < self._most:
                self._solver.take_stock()
                break
            if self._next_spec(outcome):
                self._begin()
                debt, self._solver.debt = self._solver.debt, 0
                left, self._spent = left - _NEXT_SEARCH - debt, self._spent + debt
            elif self._may_be_stale and self.path and self._solver.cost_now(self.path) > self.path.cost * (1 + 1e-11):
                self._start_over(self._snapshot, self._direct)
        debt, self._solver.debt = self._solver.debt, 0
        return budget - left + debt

    def _catch_up(self, snapshot: Snapshot) -> None:
        old_snapshot, old_spec, old_inputs, spent = self._snapshot, self._spec, self._inputs, self._spent
        if snapshot.version == old_snapshot.version and old_spec.plan.landmarks is snapshot.landmarks:
            self._snapshot = snapshot  # Nothing has changed, so the old snapshot's tables are the new one's.
            return
        if spent <= _FREE_REPLAY and not self._direct:
            self._restart(snapshot)
            while self.path is None and self._spent < spent:
                self._run(spent - self._spent)
            return
        boxes = self._space.tables.changes_since(old_snapshot.version)
        was_limited = self._most < math.inf
        self._adopt(snapshot, direct=True)
        if not self._next_spec(None):
            return
        is_lost = boxes is None or count_boxes(boxes, 0, _MOST_REOPENED)[0] < len(boxes)
        if is_lost or was_limited or not _is_same_search(old_spec, self._spec):
            # A jump search cannot tell what it has passed over, so it turns to cells.
            self._start_over(snapshot, True)
            return
        is_touched = reopen(self.searcher.ws, self._space.shape[-1], boxes)
        self._may_be_stale |= is_touched
        self.is_disturbed |= is_touched
        if is_touched or self._inputs != old_inputs or old_spec.plan.landmarks is not self._spec.plan.landmarks:
            self.searcher.retarget(self._spec.plan)

    def _begin(self) -> None:
        self._forget_landmarks()
        self.searcher.begin(self._spec)
        self._expanded = 0

    def _forget_landmarks(self) -> bool:
        """Take them out of the plan if the snapshot has lost them. True if it has."""
        if is_lost := bool(self._spec.plan.landmarks.live and not self._snapshot.landmarks.live):
            self._spec = self._spec._replace(plan=self._spec.plan._replace(landmarks=NO_LANDMARKS))
        return is_lost
