"""A request that is answered on a copy of the map, so that edits cannot keep it from finishing."""

import dataclasses
import math

from .._core.results import Path
from .._maps.space import Mirror, SearchSpace
from .._search.accelerator import Allowance
from .._search.router import Router
from .._search.snapshot import Snapshot
from ..kernels.search.landmarks import NO_LANDMARKS
from .options import Request
from .serving import ATTEMPTS
from .sliced import SlicedSolver
from .solver import QuerySolver

_FREE_COPYING = 4096  # Expansions' worth in each slice, so that the copy gains on a few edits whatever the budget


class FrozenSolver:
    """It has the use of the mirror until it is done.

    A path that has been walled off by the time that it is found is of no use, so the solver copies the map again. If
    that keeps happening, the only way to a path that is both cheapest and open is a search that does not pause.
    """

    is_disturbed = False

    def __init__(self, space: SearchSpace, mirror: Mirror, searcher: Router, request: Request) -> None:
        self.searcher = searcher
        self.path: Path | None = None
        self.restarts = 0
        self._space, self._mirror, self._request = space, mirror, request
        self._moment: Snapshot | None = None  # The map's own snapshot, when the copy was complete
        self._lowerings = 0
        self._frozen: Snapshot | None = None
        self._solver: SlicedSolver | None = None

    def advance(self, snapshot: Snapshot, budget: int) -> int:
        used = 0
        if self._solver is None:
            allowance = Allowance(budget + _FREE_COPYING)
            self._freeze(snapshot, allowance)
            used = max(int(budget - allowance.left), 0)
        if self._solver is None or self._moment is None or self._frozen is None:
            return budget
        if snapshot.version != self._moment.version:  # Those are borrowed from the map, which has moved on.
            self._frozen.hierarchy = None
        if self._space.tables.preparation.lowerings != self._lowerings:
            self._frozen.landmarks = NO_LANDMARKS
        used += self._solver.advance(self._frozen, budget - used)
        if self._solver.path is not None:
            self._deliver(snapshot, self._solver.path)
        return used

    def _freeze(self, snapshot: Snapshot, allowance: Allowance) -> None:
        tables = self._mirror.tables
        if self._moment is None and self._mirror.copy(snapshot, allowance):
            self._moment, self._lowerings = snapshot, self._space.tables.preparation.lowerings
        if self._moment is not None and tables.catch_up(allowance, accelerators=True) and tables.is_accelerated:
            hierarchy = self._moment.hierarchy if snapshot.version == self._moment.version else None
            self._frozen = dataclasses.replace(tables.fresh(), landmarks=self._moment.landmarks, hierarchy=hierarchy)
            self._solver = SlicedSolver(self._space, self._frozen, self.searcher, self._request)

    def _deliver(self, snapshot: Snapshot, path: Path) -> None:
        now = QuerySolver(self._space, snapshot, self.searcher, self._request, "auto")
        if not path or now.cost_now(path) < math.inf:
            self.path = path
        elif self.restarts + 1 == ATTEMPTS:
            self.path = now.run()
        else:
            self._moment = self._solver = None
            self.is_disturbed, self.restarts = True, self.restarts + 1
