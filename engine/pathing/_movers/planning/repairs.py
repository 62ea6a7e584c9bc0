"""Deciding when a planner may use a prepared map's landmarks and hierarchy.

After an edit those must be repaired. Whether they have been depends on who else has asked the map for paths, and a run
must not. So the planner goes by an estimate of the work, which it makes from the edits alone and pays off tick by tick.
"""

import numpy as np

from ..._core.saving import Record
from ..._core.types import NOWHERE, Nodes
from ..._maps.grid.space import GridSpace
from ..._search.accelerator import Allowance
from ..._search.snapshot import Snapshot
from ...kernels.planning.arrays import WAITING, Routes
from .record import are_nodes, require
from .tracker import merged

_BLOCK = 16  # Edits in one square of this side are repaired together.
_LIKELY, _WORST = 12_000, 3  # The work for one square: as a rule; and for each cell of the map, at most
_REBUILDING = 12  # That of new tables, for each cell
_PACE = 2.5  # The map's units of work in one of the planner's
_MANY = 16  # Once so many movers lack routes, jobs would take longer than the worst repair is likely to.


class RepairDebt:
    """The repairs that a map is likely to owe, and the most that it may. `owed` is None until it is prepared."""

    def __init__(self, space: GridSpace, record: Record | None) -> None:
        """Make a prepared map's tables ready now, so that no tick need. For a holder of the map's lock."""
        saved = record["repairs"] if record else [0, 0] if space.tables.preparation else None
        require(saved is None or (len(saved) == 2 and are_nodes(saved, 2**62)), "plans")
        self._space, self.owed = space, (int(saved[0]), int(saved[1])) if saved else None
        if space.tables.preparation:
            space.tables.fresh()

    def note(self, cells: Nodes) -> None:
        """Add to the debt for edits at these cells."""
        if self.owed and len(cells):
            size, (y, x) = self._space.size, np.divmod(cells, self._space.width)
            blocks = len(merged(y // _BLOCK * self._space.width + x // _BLOCK, NOWHERE))
            likely, worst = (min(each * blocks, _REBUILDING * size) for each in (min(_LIKELY, size), _WORST * size))
            self.owed = min(self.owed[0] + likely, _REBUILDING * size), min(self.owed[1] + worst, _REBUILDING * size)

    def pay(self, work: int, routes: Routes) -> Snapshot | None:
        """Do a tick's share of the repairs. If the tables may be used, finish those and return the snapshot."""
        tables = self._space.tables
        if not self.owed:
            if not tables.preparation:
                return None
            self.owed = 0, 0
        likely, worst = self.owed = max(self.owed[0] - work, 0), max(self.owed[1] - work, 0)
        if likely or (worst and np.count_nonzero(routes.records["state"] == WAITING) < _MANY):
            tables.catch_up(Allowance(_PACE * work), accelerators=True)
            return None
        self.owed = 0, 0
        return tables.fresh()
