"""The tables derived from a graph's edges."""

import dataclasses
import math
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.types import Floats, Nodes
from ..._search.accelerator import Allowance
from ..._search.snapshot import CostTraits, Snapshot
from ..._search.tables import MapTables
from ...kernels.graph.edges import Edges
from ...kernels.graph.heuristics import Euclidean
from ..edges import connected_labels, edge_table

_DISTRICT = 64  # Nodes
_NO_HEURISTIC = Euclidean(np.zeros((0, 2)), 0.0)


def _csr(size: int, tails: Nodes, heads: Nodes, costs: Floats) -> Edges:
    edges = edge_table(tails, heads, costs)
    return Edges(np.searchsorted(edges["tail"], np.arange(size + 1)).astype(np.int64), edges)


def _band_step(size: int, tails: Nodes, heads: Nodes, costs: Floats) -> float:
    """A cost that few edges are below, and that no district of the graph is far below.

    Such a district would lie within one band, where nodes are taken in no order and are expanded again and again.
    """
    if not (costs > 0).any():
        return 1.0
    step = float(np.quantile(costs[costs > 0], 0.1))
    while (is_cheap := (costs > 0) & (costs < step / 4)).sum() > _DISTRICT:
        if np.bincount(connected_labels(size, tails[is_cheap], heads[is_cheap])).max() <= _DISTRICT:
            break
        step = float(np.quantile(costs[is_cheap], 0.1))
    return max(step, 1e-100)


@dataclasses.dataclass(eq=False)
class GraphSnapshot(Snapshot):
    has_cells = False

    positions: Floats | None = None

    def coordinates(self, nodes: Nodes) -> list[NDArray[Any]]:
        return [] if self.positions is None else list(self.positions[nodes].T)

    def move_costs(self) -> tuple[Floats, float]:
        return self.forward.edges["cost"], 1.0

    def cost_traits(self) -> CostTraits:
        costs = self.forward.edges["cost"]
        return CostTraits(self.forward is self.backward, np.array_equal(costs, np.floor(costs)), 0.0)


class GraphTables(MapTables):
    def __init__(self, size: int, pairs: Nodes, costs: Floats, directed: bool, positions: Floats | None) -> None:
        super().__init__(size)
        self.pairs, self.costs = pairs, costs
        self._directed, self._positions = directed, positions
        self._tables: GraphSnapshot | None = None

    def _repair(self, allowance: Allowance) -> tuple[Snapshot, None]:
        self._tables = self._tables or self._build_tables()
        # Positions add next to nothing to what landmarks know, and reading them is a cache miss for each node.
        heuristic = _NO_HEURISTIC if self.landmarks.table.live else self._tables.heuristic
        snapshot = dataclasses.replace(self._tables, heuristic=heuristic, multi_heuristic=heuristic)
        snapshot.readers = weakref.WeakSet()
        return snapshot, None

    def _build_tables(self) -> GraphSnapshot:
        is_useful = (self.costs < np.inf) & (self.pairs[:, 0] != self.pairs[:, 1])
        tails, heads, costs = self.pairs[is_useful, 0], self.pairs[is_useful, 1], self.costs[is_useful]
        heuristic = self._heuristic(tails, heads, costs)
        if self._directed:
            forward, backward = _csr(self.size, tails, heads, costs), _csr(self.size, heads, tails, costs)
        else:
            forward = backward = _csr(self.size, np.append(tails, heads), np.append(heads, tails), np.tile(costs, 2))
        pieces = connected_labels(self.size, tails, heads)
        return GraphSnapshot(
            forward=forward,
            backward=backward,
            heuristic=heuristic,
            multi_heuristic=heuristic,
            step=_band_step(self.size, tails, heads, costs),
            pieces=pieces,
            regions=np.arange(pieces.max(initial=0) + 1, dtype=np.int32),
            sealed=True,
            fan_out=int(max(np.diff(forward.first).max(), np.diff(backward.first).max())),
            version=0,
            positions=self._positions,
        )

    def _heuristic(self, tails: Nodes, heads: Nodes, costs: Floats) -> Euclidean:
        if self._positions is None:
            return _NO_HEURISTIC
        # The margins cover rounding, and lengths too small to square.
        lengths = np.linalg.norm(self._positions[tails] - self._positions[heads], axis=1)
        apart = (self._positions[tails] != self._positions[heads]).any(axis=1)
        scale = float((costs[apart] / (lengths[apart] + 1e-150)).min(initial=math.inf)) * (1 - 1e-12)
        return Euclidean(self._positions, scale if scale < math.inf else 0.0)
