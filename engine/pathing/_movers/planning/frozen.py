"""A copy of a grid that is quick to take, and holds only what a search by cells reads."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.types import Floats, Nodes
from ..._maps.grid.rules import sparse_zeros
from ..._maps.grid.tables import GridSnapshot
from ...kernels.grid.lattice import DX, DY, PLAIN, SQUARE
from ...kernels.grid.rules import NO_PRICES, NO_RULES, RULE
from ...kernels.grid.steps import Steps


class FrozenMap:
    """A buffer that holds a copy of one grid's moves at a time, with tolls. Edits of that grid do not reach it."""

    def __init__(self, size: int) -> None:
        self.owner: object = None  # A token from its last user, which shows that no other has used it since
        self._costs, self._around = np.full(size, np.inf), np.full(size, 0, np.uint16)
        self._rules: NDArray[Any] = NO_RULES  # These are allocated when first needed.
        self._prices, self._untolled = NO_PRICES, self._costs
        self._tolled, self._under = np.zeros(0, np.int32), np.zeros(0)

    def take(self, snapshot: GridSnapshot, tolled: Nodes, toll: float) -> tuple[Steps, Steps]:
        """Copy a map, and multiply the costs of some cells. Returns its steps, forward and backward."""
        live, costs, around = snapshot.forward, self._costs, self._around
        costs[:], around[:] = live.costs, live.around
        self._tolled, self._under = tolled, costs[tolled]
        costs[tolled] *= toll
        if (lattice := live.lattice).layout == SQUARE:  # Moves are pruned only where all round costs the same.
            y, x = np.divmod(tolled[:, None], lattice.width)
            beside = (y + DY) % lattice.height * lattice.width + (x + DX) % lattice.width
            around[np.append(beside, tolled)] &= ~np.uint16(PLAIN)
        parts = {"costs": costs, "around": around, "even_cost": live.even_cost * (not len(tolled))}
        parts |= self._take_edges(snapshot)
        forward, backward = (steps._replace(links=steps.links.copy(), **parts) for steps in (live, snapshot.backward))
        return forward, backward

    def untolled_costs(self) -> Floats:
        """The costs of the map when it was copied, without the tolls."""
        costs = self._costs.copy()
        costs[self._tolled] = self._under
        return costs

    def _take_edges(self, snapshot: GridSnapshot) -> dict[str, Any]:
        live, size = snapshot.forward, len(self._costs)
        parts = {"rules": NO_RULES, "prices": NO_PRICES, "untolled": self._costs}
        if len(snapshot.edges):
            if not len(self._rules):
                self._rules = np.zeros(size, RULE)
            self._rules.view(np.uint8)[:], parts["rules"] = live.rules.view(np.uint8), self._rules
        if snapshot.edges.priced:  # These two are read only for the cell that a priced step enters.
            if not len(self._prices):
                self._prices = sparse_zeros(8 * size, NO_PRICES.dtype).reshape(size, 8)
                self._untolled = sparse_zeros(size, NO_PRICES.dtype)
            heads = snapshot.edges.table()["head"]
            self._prices[heads], self._untolled[heads] = live.prices[heads], live.costs[heads]
            parts |= {"prices": self._prices, "untolled": self._untolled}
        return parts
