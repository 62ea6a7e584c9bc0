"""Jobs on a workspace and a copy of the map that one planner has to itself."""

from typing import cast

import numpy as np

from ..._core.saving import Record
from ..._core.types import NOWHERE, Nodes
from ..._maps.grid.mirror import GridMirror
from ..._maps.grid.space import GridSpace
from ..._maps.grid.tables import GridSnapshot
from ..._search.searcher import Searcher
from ...kernels.planning.arrays import NO_JOB, Routes
from .grid_tracker import GridTracker
from .jobs import JobsOnOwnCopy
from .record import Moves, cells_and_values
from .tracker import merged

# Copying a cell takes _CELL of work. One that does not follow the last cell adds _BOX, and then also _WALL if it opens
# or shuts, and _JUMPS if the map has jumps to mend.
_CELL, _BOX, _WALL, _JUMPS = 2, 15, 150, 500
_COPYING = 1500  # The fixed work of copying any edits
_MOST_KEPT_UP_WITH = 2048  # With up to so many edits in every tick, the copy catches up whatever the budget.


class OwnJobs(JobsOnOwnCopy):
    """Runs jobs on a private copy of the whole grid, with its jumps, and copies edits into it between jobs."""

    def __init__(self, space: GridSpace, tracker: GridTracker, record: Record | None) -> None:
        self._tracker, self._mirror = tracker, GridMirror(space.tables, *tracker.moves.restored(record, space))
        self._lag = cells_and_values(record, "costs", "<f8", space.size)[0] if record else NOWHERE
        self.searcher, self._fresh_edits = Searcher(space.size, self._mirror.tables.fresh()), 0
        self._bind()
        self._check()

    @property
    def has_jumps(self) -> bool:
        return self._snapshot.jumps is not None

    @property
    def jumping(self) -> GridSnapshot | None:
        return self._snapshot if self.has_jumps and self._is_current else None

    def note(self, snapshot: GridSnapshot, cells: Nodes) -> None:
        self._lag = merged(self._lag, cells)
        self._fresh_edits += len(cells)
        self._check()

    def copy_edits(self, routes: Routes, budget: int) -> int:
        """Copy some edits, unless a job is under way. Spends up to half the budget, and returns the rest."""
        if self._is_current or routes.progress["job"][0] != NO_JOB:
            return budget
        cells, (costs, links, edges), mirror = self._lag, self._tracker.moves, self._mirror
        flips = np.isinf(costs[cells]) != np.isinf(mirror.costs[cells])
        each = _BOX + _WALL * flips + _JUMPS * self.has_jumps
        work = _COPYING + np.cumsum(_CELL + (np.diff(cells, prepend=-2) != 1) * each)
        usual = min(self._fresh_edits, int(routes.progress["edits"][0]), _MOST_KEPT_UP_WITH)
        count = max(int(work.searchsorted(budget // 2)), 2 * usual, 16)
        mirror.paste(cells[:count], costs[cells[:count]])
        mirror.paste_moves(links, edges)
        self._lag, self._is_current = cells[count:], count >= len(cells)
        self._bind()
        return budget - min(int(work[:count].max(initial=_COPYING)), budget // 2)

    def end_tick(self, routes: Routes) -> None:
        if self._fresh_edits:
            routes.progress["edits"], self._fresh_edits = self._fresh_edits, 0

    def record(self, routes: Routes) -> Record:
        mirror = self._mirror
        return Moves(mirror.costs, mirror.links, mirror.edges).record(self._tracker.moves) | self._record_search(routes)

    def _check(self) -> None:
        """Keep only the cells that still differ, which is all that a restored game could know."""
        mirror, (costs, links, edges) = self._mirror, self._tracker.moves
        self._lag = self._lag[mirror.costs[self._lag] != costs[self._lag]]
        lags = self._lag, mirror.links.changes_to(links), mirror.edges.changes_to(edges)
        self._is_current = not any(map(len, lags))

    def _bind(self) -> None:
        self._snapshot = snapshot = cast(GridSnapshot, self._mirror.tables.fresh())
        self._aim_at(snapshot, snapshot.forward, snapshot.backward)
