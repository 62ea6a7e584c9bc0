"""Queued requests that allow stale paths, on a map of nodes.

Edits change such a map's tables in place, so the search runs on a copy: the backend's `Mirror`.
"""

import dataclasses

from .._maps.space import Mirror, SearchSpace
from .._search.accelerator import Allowance
from .._search.router import Router
from .._search.snapshot import Snapshot
from ..kernels.search.landmarks import NO_LANDMARKS
from .backend import Backend
from .options import Request
from .serving import Stale

# The expansions' worth of copying that is free in each slice, so that the copy gains on a few edits whatever the budget
_FREE_COPYING = 4096


class Mirrored(Stale):
    """A request that is searched on the backend's mirror of the map, which it keeps until it is done.

    It uses the real map's landmarks and hierarchy, until edits make those wrong for the copy.
    """

    def __init__(
        self, backend: Backend, space: SearchSpace, mirror: Mirror, searcher: Router, request: Request
    ) -> None:
        super().__init__(backend, searcher, request)
        self._space, self._mirror = space, mirror
        self._source: Snapshot | None = None  # The map's snapshot when the copy was complete
        self._version = self._lowerings = 0

    def _follow(self, snapshot: Snapshot, budget: int) -> int:
        allowance = Allowance(budget + _FREE_COPYING)
        if self._solver is None:
            self._copy_map(snapshot, allowance)
        if self._solver is None:
            return budget
        if snapshot.version != self._version:
            self._solver.snapshot.hierarchy = None
        if self._space.tables.preparation.lowerings != self._lowerings:
            self._solver.snapshot.landmarks = NO_LANDMARKS
        self._solver.forget_lost_tables()
        return max(int(budget - allowance.left), 0)

    def _copy_map(self, snapshot: Snapshot, allowance: Allowance) -> None:
        """Work on bringing the mirror and its tables up to date. Once they are, make the solver."""
        tables = self._mirror.tables
        if self._source is None and self._mirror.copy(snapshot, allowance):
            self._source, self._lowerings = snapshot, self._space.tables.preparation.lowerings
        if (source := self._source) and tables.catch_up(allowance, accelerators=True) and tables.is_accelerated:
            copied = dataclasses.replace(tables.fresh(), landmarks=source.landmarks, hierarchy=source.hierarchy)
            self._solver = self._backend.solver(copied, self.searcher, self._request)
            self._source, self._version = None, source.version
