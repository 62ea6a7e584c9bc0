"""Move ranges."""

import functools
import math
from collections.abc import Iterator
from typing import Any, Generic

import numpy as np
from numpy.typing import NDArray

from .._core.results import NO_WORK, Path, Pricing, Status, moves_of, named_path, part_of
from .._core.types import NOWHERE, Floats, Labels, Node, NodeLike, Nodes
from .._maps.base import Map, space_of
from .._search.calls import listing
from ..kernels.search.paths import follow_parents


class Reach(Generic[Node, NodeLike]):
    """The cells that a unit can reach within a budget, as `Pathfinder.reachable` returns them.

    It is empty if the start is a wall. Iteration, `len(reach)` and `cell in reach` work. As everywhere, a cell off the
    map raises `ValueError`.

    Attributes:
        cells: An `(n, 2)` array of the cells in range, cheapest first. On a graph, read `nodes` instead.
        costs: The cost of reaching each of those cells.
    """

    _pricing: Pricing = None  # In a range that was saved, this holds the cost of the move into each node.

    def __init__(self, world: Map[Node, NodeLike], reached: NDArray[np.void], cells: Nodes, pricing: Pricing) -> None:
        self.cells = cells
        self.costs: Floats = reached["cost"].copy()
        self._world, self._reached, self._pricing = world, reached, pricing

    @functools.cached_property
    def _index(self) -> tuple[Nodes, Floats, Nodes]:
        """The nodes in order, their costs, and the places of their parents. A range that is only drawn needs none."""
        reached = self._reached[self._reached["node"].argsort(kind="stable")]
        nodes = reached["node"].copy()
        return nodes, reached["cost"].copy(), nodes.searchsorted(reached["parent"]).astype(np.int32)

    @property
    def nodes(self) -> Labels:
        """The nodes in range on a graph, cheapest first."""
        return self._listed().nodes

    def path_to(self, cell: NodeLike) -> Path[Node]:
        """Return the cheapest `Path` to a cell. Out of range, that is an empty path whose status is `TOO_FAR`."""
        space, index, (nodes, costs, parents) = space_of(self._world), self._place_of(cell), self._index
        if index is None:
            status, cost, route = Status.TOO_FAR if len(self) else Status.START_BLOCKED, math.inf, NOWHERE
        else:
            status, cost, route = Status.FOUND, float(costs[index]), listing(follow_parents, parents, index)[::-1]
        return space.path_along(status, cost, nodes[route], part_of(self._pricing, route[1:]))

    def _listed(self) -> Path[Node]:
        """The range as a path, which already knows how to present cells and labels."""
        return named_path(Status.FOUND, 0.0, self.cells, NO_WORK, space_of(self._world).names)

    def _place_of(self, cell: NodeLike) -> int | None:
        node, nodes = space_of(self._world).node(cell, "cell"), self._index[0]
        index = int(nodes.searchsorted(nodes.dtype.type(node)))
        return index if index < len(nodes) and nodes[index] == node else None

    def __contains__(self, cell: NodeLike) -> bool:
        return self._place_of(cell) is not None

    def __iter__(self) -> Iterator[Node]:
        return iter(self._listed())

    def __len__(self) -> int:
        return len(self.costs)

    def __getstate__(self) -> dict[str, Any]:
        nodes, costs, parents = self._index
        cells, saved = space_of(self._world).cells(nodes), {"_nodes": nodes, "_costs": costs, "_parents": parents}
        pricing = moves_of(self._pricing, cells[parents], cells)
        return saved | {"cells": self.cells, "costs": self.costs, "_world": self._world, "_pricing": pricing}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _index=(state["_nodes"], state["_costs"], state["_parents"]))

    def __repr__(self) -> str:
        return f"<Reach of {len(self)}>"
