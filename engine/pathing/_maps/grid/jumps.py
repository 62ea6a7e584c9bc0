"""When a grid jumps, and the table that it jumps by."""

import numpy as np
from numpy.typing import NDArray

from ..._search.accelerator import Accelerator, Changes
from ..._search.snapshot import Snapshot
from ...kernels.grid.jump_table import Jumps, build_jumps, repair_jumps
from ...kernels.grid.lattice import PLAIN
from .moves import corner_patterns, sweeps_of

# Jumps pay while few open cells stop them. The choice depends on the map alone, so that equal maps give equal paths.
_MOST_CORNERS = 0.35
_MOST_UNEVEN = 0.03


class JumpTable(Accelerator[Jumps]):
    """It is built when first wanted, and kept in repair from then on."""

    def __init__(self, rule: str, diagonal: float, pattern_counts: NDArray[np.int64]) -> None:
        self._sweeps, self._corners = sweeps_of(rule), corner_patterns(rule, diagonal)
        self._pattern_counts = pattern_counts  # The grid's own, which its repairs keep true.
        self._table: NDArray[np.int16] | None = None

    def build(self, snapshot: Snapshot) -> None:
        table = np.zeros((len(snapshot.regions), 8), np.int16)
        build_jumps(Jumps(snapshot.forward, table, self._sweeps))
        self._table = table

    def repair(self, snapshot: Snapshot, changes: Changes) -> None:
        if changes.boxes is None:
            self._table = None
        elif self._table is not None:
            repair_jumps(Jumps(snapshot.forward, self._table, self._sweeps), changes.boxes)

    def usable(self, snapshot: Snapshot) -> Jumps | None:
        uneven, plain = np.add.reduceat(self._pattern_counts, [0, PLAIN]).tolist()
        if uneven > _MOST_UNEVEN * plain or self._pattern_counts @ self._corners > _MOST_CORNERS * plain:
            return None
        if self._table is None:
            self.build(snapshot)
        return Jumps(snapshot.forward, self._table, self._sweeps)
