"""Move ranges."""

import math
from collections.abc import Callable, Iterator
from typing import Any, Generic

import numpy as np

from .._core.results import NO_WORK, Path, Pricing, Status, moves_of, named_path, part_of
from .._core.types import NOWHERE, Floats, Labels, Node, NodeLike, Nodes
from .._maps.base import Map, space_of
from .._search.calls import listing
from ..kernels.search.paths import follow_parents


class Reach(Generic[Node, NodeLike]):
    """Every cell that can be reached within a budget, cheapest first. It is empty if the start is a wall.

    `cells` is `(n, 2)`, and `costs` runs beside it. On a graph, read `nodes` instead of `cells`.
    """

    _pricing: Pricing = None  # Once saved: the move into each node

    def __init__(
        self, world: Map[Node, NodeLike], nodes: Nodes, costs: Floats, parents: Nodes, price: Callable[[Nodes], Pricing]
    ) -> None:
        by_cost = np.lexsort((nodes, costs))
        self.cells = space_of(world).cells(nodes[by_cost])
        self.costs = costs[by_cost]
        self._world, self._pricing = world, price(self.cells)
        by_node = np.argsort(nodes, kind="stable")
        self._nodes, self._costs = nodes[by_node], costs[by_node]
        self._parents = self._nodes.searchsorted(parents[by_node]).astype(np.int32)

    @property
    def nodes(self) -> Labels:
        return self._listed().nodes

    def path_to(self, cell: NodeLike) -> Path[Node]:
        """The cheapest path to a cell, or an empty one whose status is `TOO_FAR` if the cell is not in range."""
        space, index = space_of(self._world), self._index(cell)
        if index is None:
            status, cost, route = Status.TOO_FAR if len(self) else Status.START_BLOCKED, math.inf, NOWHERE
        else:
            status, cost = Status.FOUND, float(self._costs[index])
            route = listing(follow_parents, self._parents, index)[::-1]
        return space.path_along(status, cost, self._nodes[route], part_of(self._pricing, route[1:]))

    def _listed(self) -> Path[Node]:
        """A path already knows how to present cells and labels."""
        return named_path(Status.FOUND, 0.0, self.cells, NO_WORK, space_of(self._world).names)

    def _index(self, cell: NodeLike) -> int | None:
        node = space_of(self._world).node(cell, "cell")
        index = int(np.searchsorted(self._nodes, np.int32(node)))
        return index if index < len(self) and self._nodes[index] == node else None

    def __contains__(self, cell: NodeLike) -> bool:
        return self._index(cell) is not None

    def __iter__(self) -> Iterator[Node]:
        return iter(self._listed())

    def __len__(self) -> int:
        return len(self._nodes)

    def __getstate__(self) -> dict[str, Any]:
        cells = space_of(self._world).cells(self._nodes)
        return self.__dict__ | {"_pricing": moves_of(self._pricing, cells[self._parents], cells)}

    def __repr__(self) -> str:
        return f"<Reach of {len(self)}>"
