"""Move ranges."""

import functools
import math
from collections.abc import Iterator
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

    def __init__(self, world: Map[Node, NodeLike], reached: Any, cells: Nodes, pricing: Pricing) -> None:
        self.cells = cells
        self.costs: Floats = reached["cost"].copy()
        self._world, self._reached, self._pricing = world, reached, pricing

    # The look-up table is made when first asked for, since most ranges are only drawn. A saved range has just these.

    @functools.cached_property
    def _by_node(self) -> Any:
        return self._reached[self._reached["node"].argsort(kind="stable")]

    @functools.cached_property
    def _nodes(self) -> Nodes:
        return self._by_node["node"].copy()

    @functools.cached_property
    def _costs(self) -> Floats:
        return self._by_node["cost"].copy()

    @functools.cached_property
    def _parents(self) -> Nodes:
        return self._nodes.searchsorted(self._by_node["parent"]).astype(np.int32)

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
        """The range as a path, which already knows how to present cells and labels."""
        return named_path(Status.FOUND, 0.0, self.cells, NO_WORK, space_of(self._world).names)

    def _index(self, cell: NodeLike) -> int | None:
        node = space_of(self._world).node(cell, "cell")
        index = int(np.searchsorted(self._nodes, np.int32(node)))
        return index if index < len(self._nodes) and self._nodes[index] == node else None

    def __contains__(self, cell: NodeLike) -> bool:
        return self._index(cell) is not None

    def __iter__(self) -> Iterator[Node]:
        return iter(self._listed())

    def __len__(self) -> int:
        return len(self.costs)

    def __getstate__(self) -> dict[str, Any]:
        cells = space_of(self._world).cells(self._nodes)
        saved = {name: getattr(self, name) for name in ("cells", "costs", "_world", "_nodes", "_costs", "_parents")}
        return saved | {"_pricing": moves_of(self._pricing, cells[self._parents], cells)}

    def __repr__(self) -> str:
        return f"<Reach of {len(self)}>"
