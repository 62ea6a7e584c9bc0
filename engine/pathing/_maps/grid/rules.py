"""The closed and priced steps of a grid."""

import numpy as np

from ..._core.types import EdgeTable
from ...kernels.grid.lattice import Lattice
from ...kernels.grid.rules import NO_PRICES, NO_RULES, RULE, first_non_step, keep_news, list_one_ways, write_rules
from ...kernels.search.sources import CLOSED
from ..edges import NO_EDGES, last_of_each, merged

_FEW = 256  # Priced steps that cannot make a search's bands too wide, whatever they cost


class EdgeRules:
    """Kept twice: by cell for searches, and as a sorted table for everything else. For a holder of the lock."""

    def __init__(self, lattice: Lattice, ways: int) -> None:
        self.ways = ways
        self.cells, self.prices = NO_RULES, NO_PRICES  # Each is allocated when first needed.
        self._lattice, self._table = lattice, NO_EDGES
        self._unmerged: list[EdgeTable] = []

    @property
    def table(self) -> EdgeTable:
        if self._unmerged:
            changes = last_of_each(np.concatenate(self._unmerged, dtype=NO_EDGES.dtype))
            write_rules(self._lattice, self.ways, self.cells, self.prices, changes)  # In case `write` was interrupted
            self._table, self._unmerged = merged(self._table, changes)[0], []
        return self._table

    def non_step(self, edges: EdgeTable) -> tuple[int, int] | None:
        """The ends of an entry that is no step of this grid."""
        index = first_non_step(self._lattice, self.ways, edges)
        return None if index < 0 else (int(edges["tail"][index]), int(edges["head"][index]))

    def news_in(self, changes: EdgeTable) -> EdgeTable:
        changes = changes.copy()
        return changes[: keep_news(self._lattice, self.ways, self.cells, self.prices, changes)]

    def write(self, changes: EdgeTable) -> None:
        size = self._lattice.width * self._lattice.height
        if not len(self.cells):
            self.cells = np.zeros(size, RULE)
        if not len(self.prices) and changes["cost"].min() < CLOSED:
            self.prices = np.zeros((size, 8))
        self._unmerged.append(changes)
        write_rules(self._lattice, self.ways, self.cells, self.prices, changes)

    def one_ways(self) -> EdgeTable:
        out = np.empty_like(table := self.table)
        return out[: list_one_ways(self._lattice, self.ways, self.cells, table, out)]

    def low_price(self) -> float:
        """One that few steps are below, if many have a price."""
        if len(self._table) <= _FEW or not len(self.prices):
            return CLOSED
        sample = np.sort(self._table["cost"][:: len(self._table) // 64])
        sample = sample[sample > 0]
        return max(float(sample[len(sample) // 8]), 1e-9) if len(sample) else CLOSED
