"""How a queued request meets the edits that come between its slices, on any kind of map.

A short search is replayed at no charge. A long search of a mesh starts again. One that allows stale paths goes on with
the map as it was.
"""

import math
from typing import Any

from .._core.results import Path
from .backend import Progress, Solver

# After an edit, a search that has done no more than this is done again at no charge, and so gives just what `find`
# would.
FREE_REPLAY = 4096
_AFTER_AN_EDIT = 256  # Catching up has taken time, so the slice is cut short for a look at the clock.
ATTEMPTS = 8  # After so many stale paths that could not be walked, a search does not pause.


class Restarting(Progress):
    """A queued request whose path must be the cheapest on the map at delivery. After an edit it starts again."""

    def advance(self, snapshot: Any, budget: int) -> int:
        if self._solver is None:
            self._restart(snapshot)
        elif snapshot is not self._solver.snapshot:
            self._catch_up(snapshot)
            budget = min(budget, _AFTER_AN_EDIT)
        used, self.path = self._solver.advance(budget), self._solver.path
        return used

    def _restart(self, snapshot: Any) -> None:
        self._solver = self._backend.solver(snapshot, self.searcher, self._request)

    def _catch_up(self, snapshot: Any) -> None:
        if not self._replay(snapshot):
            self._restart(snapshot)
            self.is_disturbed, self.restarts = True, self.restarts + 1

    def _replay(self, snapshot: Any) -> bool:
        """Do a short search again on the new snapshot. False if it is a long one."""
        if (spent := self._solver.spent) <= FREE_REPLAY:
            self._restart(snapshot)
            self._solver.advance(spent)
        return spent <= FREE_REPLAY


class Stale(Progress):
    """A queued request that goes on with the map as it was, so that edits cannot keep it from finishing.

    A path that has been walled off by the time that it is found is of no use, so it starts again. If that keeps
    happening, the only way to a path that is both cheapest and open is a search that does not pause.
    """

    def advance(self, snapshot: Any, budget: int) -> int:
        used = self._follow(snapshot, budget)
        if self._solver is not None:
            used += self._solver.advance(max(budget - used, 0))
            if self._solver.path is not None:
                self._deliver(self._backend.solver(snapshot, self.searcher, self._request), self._solver.path)
        return used

    def _follow(self, snapshot: Any, budget: int) -> int:
        """Work toward a `_solver` whose snapshot no edit will change, and return what that took."""
        self._solver = self._solver or self._backend.solver(snapshot, self.searcher, self._request)
        return 0

    def _deliver(self, now: Solver, path: Path[Any]) -> None:
        if not path or now.snapshot is self._solver.snapshot or now.cost_now(path) < math.inf:
            self.path = path
        else:
            self._solver, self.is_disturbed, self.restarts = None, True, self.restarts + 1
            now.advance(FREE_REPLAY)
            self.path = now.run() if self.restarts == ATTEMPTS else now.path
