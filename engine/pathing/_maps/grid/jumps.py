"""A grid's table of jump distances, and the choice of whether searches use it."""

import numpy as np
from numpy.typing import NDArray

from ..._search.accelerator import Accelerator, Allowance, Backlog, Changes
from ..._search.calls import call
from ..._search.snapshot import Snapshot
from ...kernels.grid.jump_table import PASSES, Jumps, build_jumps, count_patterns, repair_jumps
from .moves import corner_patterns, sweeps_of

# Jumps pay while few open cells stop them. The choice depends on the map alone, so that equal maps give equal paths.
_MOST_CORNERS = 0.35
_MOST_UNEVEN = 0.03
_ENTRIES = 10  # Writing this many entries of the table takes as long as one expansion.


class JumpTable(Accelerator):
    """A grid's jump distances. They are built and repaired only while the map is one on which jumps pay."""

    def __init__(self, rule: str, diagonal: float, pattern_counts: NDArray[np.int64]) -> None:
        self._sweeps, self._corners = sweeps_of(rule), corner_patterns(rule, diagonal)
        self._pattern_counts = pattern_counts  # The grid's own, which its repairs keep true.
        self._table: NDArray[np.int16] | None = None
        self._rows_built = 0  # Building makes PASSES passes over the map's rows, and this counts them all.
        self._backlog = Backlog(0.5, 20)

    def note(self, snapshot: Snapshot, changes: Changes) -> None:
        if changes is None or self._backlog.is_longer_than(len(snapshot.pieces)):
            self.recover()
        elif self._table is not None:
            self._backlog.add(changes)

    def repair(self, snapshot: Snapshot, allowance: Allowance) -> bool:
        if not self._pays():
            return True
        if self._table is None:
            self._table, self._rows_built = np.zeros((len(snapshot.pieces), 8), np.int16), 0
        jumps, lattice = Jumps(snapshot.forward, self._table, self._sweeps), snapshot.forward.lattice
        if (rows := PASSES * lattice.height - self._rows_built) > 0:
            rows = min(rows, allowance.whole(_ENTRIES / lattice.width) + 1)
            call(build_jumps, jumps, self._rows_built, self._rows_built + rows)
            self._rows_built += rows
            allowance.left -= rows * lattice.width / _ENTRIES
        while self._backlog and allowance.left > 0:
            boxes = self._backlog.take(allowance)
            done, entries = call(repair_jumps, jumps, boxes, allowance.whole(_ENTRIES))
            allowance.left -= entries / _ENTRIES
            self._backlog.add(boxes[done:])
        if is_ready := not self._backlog and self._rows_built == PASSES * lattice.height:
            snapshot.jumps = jumps
        return is_ready

    def recover(self) -> None:
        self._table = None
        self._backlog.clear()

    def _pays(self) -> bool:
        uneven, plain, cornered = count_patterns(self._pattern_counts, self._corners)
        return uneven <= _MOST_UNEVEN * plain and cornered <= _MOST_CORNERS * plain
