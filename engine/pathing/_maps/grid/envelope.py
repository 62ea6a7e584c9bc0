"""The lower envelope of a grid."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..._core.types import EdgeTable, Floats
from ..._search.envelope import CELLS, EDGES, LINKS, Edit, Envelope, Lowering, saving_of
from ...kernels.search.sources import CLOSED
from .edge_set import NO_EDGE_SET, EdgeSet


class GridEnvelope(Envelope):
    """Where a step has had both a price of its own and its ordinary cost, the envelope has the price as a link."""

    def __init__(self, origin: Any) -> None:
        super().__init__(origin)
        self._edges: EdgeSet = origin.rules.edges

    @functools.cached_property
    def _costs(self) -> Floats:
        return self.origin.costs.reshape(-1).copy()

    @functools.cached_property
    def _links(self) -> EdgeSet:
        return NO_EDGE_SET.changed(self.origin.link_table())

    def _lower(self, edit: Edit) -> Iterator[Lowering]:
        return (self._lower_cells, self._lower_links, self._lower_edges)[edit.kind](edit.changes)

    def _lower_cells(self, changes: EdgeTable) -> Iterator[Lowering]:
        before = self._costs[changes["tail"]]
        if (is_lower := changes["cost"] < before).any():
            changes = changes[is_lower]
            yield Lowering(Edit(CELLS, changes), self.origin.diagonal * saving_of(before[is_lower], changes["cost"]))
            self._costs[changes["tail"]] = changes["cost"]

    def _lower_links(self, changes: EdgeTable) -> Iterator[Lowering]:
        if len(changes) and len(changes := changes[changes["cost"] < self._links.costs(changes)]):
            yield Lowering(Edit(LINKS, changes), math.inf)
            self._links = self._links.changed(changes)

    def _lower_edges(self, changes: EdgeTable) -> Iterator[Lowering]:
        before, after, prices = self._edges.costs(changes), changes["cost"], changes.copy()
        prices["cost"] = np.minimum(before, after)
        yield from self._lower_links(prices[(prices["cost"] < CLOSED) & (np.maximum(before, after) == math.inf)])
        if len(changes := changes[(before < math.inf) & ((after < before) | (after == math.inf))]):
            yield Lowering(Edit(EDGES, changes), math.inf)
            self._edges = self._edges.changed(changes)
