"""The lower envelope of a grid: the least cost that each move has had since `prepare`."""

import functools
import math
from collections.abc import Generator, Iterator
from typing import Any

import numpy as np

from ..._core.types import EdgeTable, Floats
from ..._search.envelope import CELLS, EDGES, LINKS, Edit, Envelope, Lowering, saving_of
from ...kernels.search.sources import CLOSED
from .edge_set import NO_EDGE_SET, EdgeSet
from .links import table_of_links
from .rules import sparse_zeros

# A cell's cost when the envelope began, and its least since. Both are 0 until it is edited, and take no memory.
_HISTORY = np.dtype([("first", "f8"), ("least", "f8")])
_MOST_COPIED = 1 << 14  # The most cells that are copied between two pauses


class GridEnvelope(Envelope):
    """A grid's lower envelope. If a step has had both a price and its ordinary cost, the price is kept as a link."""

    def __init__(self, tables: Any) -> None:
        super().__init__()
        self._blank, self._diagonal = tables.blank, tables.diagonal
        self._first_links, self._first_edges = tables.link_costs.copy(), tables.rules.edges
        self._edges: EdgeSet = self._first_edges
        self._cells = sparse_zeros(tables.size, _HISTORY)
        self.attach(tables)

    def attach(self, tables: Any) -> None:
        self._live: Floats = tables.costs.reshape(-1)

    def copy_origin(self) -> Generator[float, None, Any]:
        costs = np.empty(len(self._live))
        for start in range(0, len(costs), _MOST_COPIED):
            first = self._cells["first"][part := slice(start, start + _MOST_COPIED)]
            costs[part] = np.where(first > 0, first, self._live[part])
            yield _MOST_COPIED / 8
        return self._blank(costs).with_moves(self._first_links, self._first_edges)

    @functools.cached_property
    def _links(self) -> EdgeSet:
        return NO_EDGE_SET.changed(table_of_links(self._first_links))

    def _lower(self, edit: Edit) -> Iterator[Lowering]:
        return (self._lower_cells, self._lower_links, self._lower_edges)[edit.kind](edit.changes)

    def _lower_cells(self, changes: EdgeTable) -> Iterator[Lowering]:
        first, least, nodes = self._cells["first"], self._cells["least"], changes["tail"]
        untouched = nodes[least[nodes] == 0]
        first[untouched] = least[untouched] = self._live[untouched]
        if (is_lower := changes["cost"] < (before := least[nodes])).any():
            changes = changes[is_lower]
            yield Lowering(Edit(CELLS, changes), self._diagonal * saving_of(before[is_lower], changes["cost"]))
            least[changes["tail"]] = changes["cost"]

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
