"""A request that may be stale, on a map of nodes. Edits change such a map's tables in place, so it needs a copy."""

import dataclasses

from .._maps.space import Mirror, SearchSpace
from .._search.accelerator import Allowance
from .._search.router import Router
from .._search.snapshot import Snapshot
from ..kernels.search.landmarks import NO_LANDMARKS
from .backend import Backend
from .options import Request
from .serving import Stale

_FREE_COPYING = 4096  # Expansions' worth in each slice, so that the copy gains on a few edits whatever the budget


class Frozen(Stale):
    """A request that has the use of the mirror until it is done, and borrows the map's landmarks and tree."""

    def __init__(
        self, backend: Backend, space: SearchSpace, mirror: Mirror, searcher: Router, request: Request
    ) -> None:
        super().__init__(backend, searcher, request)
        self._space, self._mirror = space, mirror
        self._moment: Snapshot | None = None  # The map's own snapshot, when the copy was complete
        self._version = self._lowerings = 0

    def _follow(self, snapshot: Snapshot, budget: int) -> int:
        allowance = Allowance(budget + _FREE_COPYING)
        if self._solver is None:
            self._freeze(snapshot, allowance)
        if self._solver is None:
            return budget
        if snapshot.version != self._version:
            self._solver.snapshot.hierarchy = None
        if self._space.tables.preparation.lowerings != self._lowerings:
            self._solver.snapshot.landmarks = NO_LANDMARKS
        self._solver.forget_lost_tables()
        return max(int(budget - allowance.left), 0)

    def _freeze(self, snapshot: Snapshot, allowance: Allowance) -> None:
        tables = self._mirror.tables
        if self._moment is None and self._mirror.copy(snapshot, allowance):
            self._moment, self._lowerings = snapshot, self._space.tables.preparation.lowerings
        if (moment := self._moment) and tables.catch_up(allowance, accelerators=True) and tables.is_accelerated:
            frozen = dataclasses.replace(tables.fresh(), landmarks=moment.landmarks, hierarchy=moment.hierarchy)
            self._solver = self._backend.solver(frozen, self.searcher, self._request)
            self._moment, self._version = None, moment.version
