"""Deciding when a planner may use a prepared map's landmarks and hierarchy.

After an edit those must be repaired. Whether they have been depends on who else has asked the map for paths, and a run
must not depend on that. So the planner estimates the work from the edits alone, and pays it off tick by tick.
Whatever the estimate misses must be done within one tick, so it allows for the worst that an edit does to this tree.
"""

from typing import Any

import numpy as np

from ..._core.saving import Record
from ..._core.types import NOWHERE, Nodes
from ..._search.accelerator import Allowance
from ..._search.snapshot import Snapshot
from ...kernels.planning.arrays import WAITING, Routes
from .record import are_nodes, require
from .tracker import merged

_BLOCK = 16  # Edits in one square of this side are repaired together.
_LEAST = 12_000  # The most work for one square, besides filling branches of the tree
_REFILLS = 1.5  # An edit may lie in two leaves, which share the branches nearest the root.
_LIKELY = 6  # As a rule, so many squares together take as much work as the worst one.
_REBUILDING = 12  # The work of new tables, for each cell
_PACE = 2.5  # The map's units of work in one of the planner's
_MANY, _HASTE = 16, 6  # Once so many movers lack routes, a debt of so many ticks is paid at once.


class RepairDebt:
    """An estimate of the repairs that a map's prepared tables need.

    `owed` is that work, and the most work that edits in one square can cause. It is None until the map is prepared.
    """

    def __init__(self, space: Any, record: Record | None) -> None:
        """Make a prepared map's tables ready now, so that no tick has to. The caller holds the map's lock."""
        self._space = space
        self.owed: tuple[int, int] | None = None
        if space.tables.preparation:
            space.tables.expect_edits()
            self._settle()
        if record:
            saved = record["repairs"]
            require(saved is None or (len(saved) == 2 and are_nodes(saved, 2**62)), "plans")
            self.owed = (int(saved[0]), int(saved[1])) if saved else None

    def note(self, cells: Nodes) -> None:
        """Add the work for edits at these cells. Few edits are as bad as the worst, so it allows for just one."""
        if self.owed and len(cells):
            (work, worst), (y, x) = self.owed, np.divmod(cells, self._space.width)
            blocks = len(merged(y // _BLOCK * self._space.width + x // _BLOCK, NOWHERE))
            work = max(work, worst - worst // _LIKELY) + blocks * (worst // _LIKELY)
            self.owed = min(work, _REBUILDING * self._space.size), worst

    def pay(self, share: int, routes: Routes) -> Snapshot | None:
        """Do a tick's share of the repairs. If the tables may be used, finish those and return the snapshot."""
        if not self._space.tables.preparation and not self.owed:
            return None
        work, worst = self.owed or (0, 0)
        if work <= share or (work <= _HASTE * share and np.count_nonzero(routes.records["state"] == WAITING) >= _MANY):
            return self._settle()
        self.owed = work - share, worst
        self._space.tables.catch_up(Allowance(_PACE * share), accelerators=True)
        return None

    def _settle(self) -> Snapshot:
        """Finish the repairs, and note the most that one square may take."""
        snapshot = self._space.tables.fresh()
        self.owed = 0, _LEAST + int(_REFILLS * snapshot.hierarchy.refill / _PACE if snapshot.hierarchy else 0)
        return snapshot
