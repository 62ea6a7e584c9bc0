"""A solver that is run a slice at a time, while the map changes between slices."""

import numpy as np

from .._core.results import Path
from .._core.types import NOWHERE
from .._maps.space import SearchSpace
from .._search.router import Router
from .._search.searcher import Outcome
from .._search.snapshot import Snapshot
from ..kernels.grid.boxes import count_boxes
from ..kernels.grid.steps import reopen
from ..kernels.routing.arrays import TREE
from ..kernels.search.plan import RUNNING
from .options import Request
from .solver import QuerySolver

# After an edit, a search that has done no more than this is done again at no charge, and so gives just what `find`
# would.
_FREE_REPLAY = 4096
_AFTER_AN_EDIT = 256  # Catching up has taken time, so the slice is cut short for a look at the clock.
_NEXT_ATTEMPT = 400  # What the Python between two attempts of one request is worth in expansions
_MOST_REOPENED = 1 << 16  # Cells


def _last_search(router: Router) -> tuple[object, ...] | None:
    """What tells one search by cells from another, of the same request. None in any other stage."""
    return (int(router.state["method"]), np.sort(router.goals).tobytes()) if router.is_in_last_search else None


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

    def __init__(self, space: SearchSpace, snapshot: Snapshot, searcher: Router, request: Request) -> None:
        self.searcher = searcher
        self.path: Path | None = None
        self.is_disturbed = False  # Has an edit made work for it?
        self.restarts = 0
        self._space, self._request = space, request
        self._restart(snapshot)

    def advance(self, snapshot: Snapshot, budget: int) -> int:
        """Search for `budget` expansions, and return how many were used: more, if a query of the tree overran."""
        if snapshot is not self._snapshot and self.path is None:
            self._catch_up(snapshot)
            budget = min(budget, _AFTER_AN_EDIT)
        elif self.path is None:
            self._forget_lost_tables()
        if self.path is None and self._lacks_shortcuts and not self._direct and snapshot.has_shortcuts:
            self._restart(snapshot)
        return self._run(budget)

    def _restart(self, snapshot: Snapshot, *, direct: bool = False) -> None:
        self._adopt(snapshot, direct)
        self._spent, self._may_be_stale, self._lacks_shortcuts = 0, False, not snapshot.has_shortcuts
        self._next_attempt(None)

    def _start_over(self, snapshot: Snapshot, direct: bool) -> None:
        self.path, self.is_disturbed, self.restarts = None, True, self.restarts + 1
        self._restart(snapshot, direct=direct)

    def _adopt(self, snapshot: Snapshot, direct: bool) -> None:
        self._snapshot, self._direct = snapshot, direct
        self._inputs = _heuristic_inputs(snapshot)
        self._solver = QuerySolver(self._space, snapshot, self.searcher, self._request, "auto", direct=direct)
        self._attempts = self._solver.attempts()

    def _next_attempt(self, outcome: Outcome | None) -> None:
        """Set up the next that needs a search, or else take the path."""
        try:
            while outcome is None or outcome.status != RUNNING:
                outcome = self._solver.begin(next(self._attempts) if outcome is None else self._attempts.send(outcome))
        except StopIteration as end:
            self.path = self._solver.path_of(end.value)

    def _run(self, budget: int) -> int:
        left, router = budget, self.searcher
        while self.path is None and left > 0:
            before, outcome = router.spent, router.work(self._solver.binding, left)
            used = router.spent - before
            left, self._spent = left - used, self._spent + used
            if outcome.status == RUNNING:
                self._solver.take_stock()
                break
            self._next_attempt(outcome)
            if self.path is None:
                left -= _NEXT_ATTEMPT
            elif self._may_be_stale and self.path and self._solver.cost_now(self.path) > self.path.cost * (1 + 1e-11):
                self._start_over(self._snapshot, self._direct)
        return budget - left

    def _catch_up(self, snapshot: Snapshot) -> None:
        router, spent, old_inputs = self.searcher, self._spent, self._inputs
        version, old_landmarks = self._snapshot.version, self._solver.binding.landmarks
        if snapshot.version == version and old_landmarks is snapshot.landmarks:
            self._snapshot = snapshot  # Nothing has changed, so the old snapshot's tables are the new one's.
            return
        if spent <= _FREE_REPLAY and not self._direct:
            self._restart(snapshot)
            while self.path is None and self._spent < spent:
                self._run(spent - self._spent)
            return
        boxes, old_search, is_begun = (
            self._space.tables.changes_since(version),
            _last_search(router),
            router.state["is_begun"],
        )
        self._adopt(snapshot, direct=True)
        self._next_attempt(None)
        if self.path is not None or (old_search and not is_begun):
            return
        is_lost = boxes is None or count_boxes(boxes, 0, _MOST_REOPENED)[0] < len(boxes)
        if is_lost or old_search != _last_search(router):
            # A jump search cannot tell what it has passed over, so it turns to cells.
            self._start_over(snapshot, True)
            return
        is_touched = reopen(router.ws, self._space.shape[-1], boxes)
        self._may_be_stale |= is_touched
        self.is_disturbed |= is_touched
        is_misaimed = self._inputs != old_inputs or old_landmarks is not snapshot.landmarks
        router.carry_on(self._solver.binding, retargets=is_touched or is_misaimed)

    def _forget_lost_tables(self) -> None:
        """A frozen snapshot loses its landmarks and its tree when the map moves on."""
        old, snapshot, router = self._solver.binding, self._snapshot, self.searcher
        has_lost_landmarks = bool(old.landmarks.live and not snapshot.landmarks.live)
        if has_lost_landmarks or (old.hierarchy is not None and snapshot.hierarchy is None):
            self._solver.binding = router.bind(snapshot, old.method, old.extra)
            if router.state["is_begun"] and router.state["method"] != TREE:
                router.carry_on(self._solver.binding, retargets=has_lost_landmarks)
