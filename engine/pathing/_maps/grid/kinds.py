"""The kinds of a grid's cells and links, and the grid on which each kind has a factor."""

import math

import numpy as np

from ..._core.checks import MAX_COST, MIN_COST
from ..._core.kinds import MAX_KIND, Factors
from ..._core.types import Box, EdgeTable, Floats, Integers, Kinds
from .derivation import Change, Derivation
from .tables import GridTables


class GridKinds:
    """The kind of each cell and link, which a grid shares with those derived from it. For a holder of the lock."""

    def __init__(self, shape: tuple[int, ...], cells: Kinds | None) -> None:
        self._shape, self._cells = shape, cells
        self.links: dict[tuple[int, int], int] = {}  # Every link of the source, in the order in which it lists them

    @property
    def cells(self) -> Kinds:
        """The table, indexed `[y, x]`. A grid that makes no use of kinds never allocates it."""
        if self._cells is None:
            self._cells = np.zeros(self._shape, np.uint8)
        return self._cells

    @property
    def are_used(self) -> bool:
        """Is any cell of a kind other than 0?"""
        return self._cells is not None and bool(self._cells.any())


class Scaling(Derivation):
    """The derivation for `for_costs`. It multiplies the cost of each cell and link by the factor of its kind.

    A product is clamped to the limits of costs.
    """

    def __init__(self, kinds: GridKinds, factors: Factors) -> None:
        self._kinds, self._factors = kinds, np.ones(MAX_KIND + 1)
        for kind, factor in factors:
            self._factors[kind] = factor

    def costs_in(self, source: GridTables, box: Box) -> Floats:
        x0, y0, x1, y1 = box
        return self._scaled(source.costs[y0:y1, x0:x1], self._kinds.cells[y0:y1, x0:x1])

    def new_costs(self, source: GridTables, derived: GridTables, change: Change) -> tuple[Integers, Floats]:
        """Scale the edited cells all at once, and not box by box, since no cell depends on another."""
        costs = self._scaled(source.costs.take(change.nodes), self._kinds.cells.take(change.nodes))
        differs = costs != derived.costs.take(change.nodes)
        return change.nodes[differs], costs[differs]

    def new_edges(self, source: GridTables, derived: GridTables, change: Change) -> EdgeTable:
        return change.edges

    def link_cost(self, pair: tuple[int, int], cost: float) -> float:
        factor = self._factors.item(self._kinds.links.get(pair, 0))
        return math.inf if math.inf in (cost, factor) else min(cost * factor, MAX_COST)

    def _scaled(self, costs: Floats, kinds: Kinds) -> Floats:
        scaled = costs * self._factors[kinds]
        np.minimum(scaled, MAX_COST, out=scaled, where=scaled < math.inf)
        return np.maximum(scaled, np.minimum(costs, MIN_COST), out=scaled)  # A cost may be a rounding below the limit.
