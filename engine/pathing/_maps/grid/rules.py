"""The closed and priced steps of a grid."""

import mmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.types import NO_COSTS, EdgeTable
from ...kernels.grid.lattice import Lattice
from ...kernels.grid.rules import (
    NO_PRICES,
    NO_RULES,
    RULE,
    first_non_step,
    keep_real_changes,
    list_one_ways,
    write_rules,
)
from ...kernels.search.sources import CLOSED
from ..edges import NO_EDGES, joined, last_of_each, unsorted_edges
from .edge_set import NO_EDGE_SET, EdgeSet

_FEW = 256  # So few priced steps cannot make a search's bands too wide, whatever they cost.


def sparse_zeros(count: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    """An array of zeros that takes memory only where it is written.

    `np.zeros` asks for huge pages, with which a first write anywhere would wait for 2 MB to be cleared.
    """
    return np.frombuffer(mmap.mmap(-1, count * dtype.itemsize, access=mmap.ACCESS_COPY), dtype)


class EdgeRules:
    """The steps of a grid that `set_edge` has closed or priced. For a holder of the lock.

    They are kept twice: by cell for searches, and as a sorted table for everything else.
    """

    def __init__(self, lattice: Lattice, ways: int) -> None:
        self.ways = ways  # How many of the two cells beside a diagonal step must be open
        self.cells, self.prices = NO_RULES, NO_PRICES  # Each is allocated when first needed.
        self._lattice, self._edges = lattice, NO_EDGE_SET
        self._low_price: tuple[EdgeSet, float] = NO_EDGE_SET, CLOSED
        self._unmerged: list[EdgeTable] = []

    @property
    def edges(self) -> EdgeSet:
        if self._unmerged:
            changes = last_of_each(joined(*self._unmerged))
            write_rules(self._lattice, self.ways, self.cells, self.prices, changes)  # In case `write` was interrupted
            self._edges, self._unmerged = self._edges.changed(changes), []
        return self._edges

    def non_step(self, edges: EdgeTable) -> tuple[int, int] | None:
        """The ends of the first entry that is not a step of this grid, or None if all are steps."""
        index = first_non_step(self._lattice, self.ways, edges)
        return None if index < 0 else (int(edges["tail"][index]), int(edges["head"][index]))

    def real_changes(self, changes: EdgeTable) -> EdgeTable:
        """The changes that differ from what the grid has already."""
        changes = changes.copy()
        return changes[: keep_real_changes(self._lattice, self.ways, self.cells, self.prices, changes)]

    def write(self, changes: EdgeTable) -> None:
        size = self._lattice.width * self._lattice.height
        if not len(self.cells):
            self.cells = sparse_zeros(size, RULE)
        if not len(self.prices) and changes["cost"].min() < CLOSED:
            self.prices = sparse_zeros(8 * size, NO_PRICES.dtype).reshape(size, 8)
        self._unmerged.append(changes)
        write_rules(self._lattice, self.ways, self.cells, self.prices, changes)

    def one_way_changes(self, cuts: EdgeTable) -> EdgeTable:
        """The changes that closing or opening these steps makes to the table of steps that lead one way only."""
        tails, heads = np.append(cuts["tail"], cuts["head"]), np.append(cuts["head"], cuts["tail"])
        found = np.zeros(len(tails), NO_EDGES.dtype)
        count = list_one_ways(self._lattice, self.ways, self.cells, unsorted_edges(tails, heads, CLOSED), found)
        return last_of_each(joined(unsorted_edges(tails, heads, np.inf), found[:count]))

    def low_price(self) -> float:
        """A price that few steps are below, for the width of a search's bands. CLOSED if few steps have a price."""
        if (edges := self._edges) is not self._low_price[0]:
            sample = np.sort(edges.every(len(edges) // 64)) if edges.priced and len(edges) > _FEW else NO_COSTS
            sample = sample[sample > 0]
            self._low_price = edges, max(float(sample[len(sample) // 8]), 1e-9) if len(sample) else CLOSED
        return self._low_price[1]
