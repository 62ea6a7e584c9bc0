"""The costs and obstacles that a unit of n×n cells meets.

Such a unit is said to stand on its *anchor*, which is its cell of smallest x and y.
"""

import numpy as np
from numpy.typing import NDArray

from ..._core.checks import MAX_NODES
from ..._core.types import Box, EdgeTable, Floats, Integers, Nodes
from ..._search.calls import listing
from ...kernels.grid.footprints import derive_edges, wall_off
from ...kernels.grid.lattice import Lattice
from ..edges import NO_EDGES, last_of_each
from .boxes import grown
from .derivation import Change, Derivation
from .tables import GridTables


def _anchors(start: int, stop: int, n: int, size: int, wraps: bool) -> list[tuple[int, int]]:
    """The ranges along one axis in which a unit stands if it covers part of `start:stop`."""
    first = start - n + 1
    if not wraps or first >= 0:
        return [(max(first, 0), stop)]
    return [(0, size)] if first + size <= stop else [(0, stop), (first + size, size)]


def _running_max(rows: Floats, n: int) -> Floats:
    """The greatest of each n neighbouring rows, by doubling."""
    covered = 1
    while covered < n:
        shift = min(covered, n - covered)
        rows = np.maximum(rows[:-shift], rows[shift:])
        covered += shift
    return rows


def _greatest_in(lattice: Lattice, costs: Floats, n: int, box: Box) -> Floats:
    across, down = min(n, lattice.width), min(n, lattice.height)
    xs, ys = np.arange(box[0], box[2] + across - 1), np.arange(box[1], box[3] + down - 1)
    under = costs[np.ix_(ys % lattice.height, xs % lattice.width)]
    if not lattice.wrap_x:
        under[:, (xs >= lattice.width) | (n > across)] = np.inf
    if not lattice.wrap_y:
        under[(ys >= lattice.height) | (n > down)] = np.inf
    return np.ascontiguousarray(_running_max(_running_max(under, down).T, across).T)


def _spread(nodes: Nodes, n: int, stride: int, size: int, wraps: bool) -> Nodes:
    """Add to these nodes the n - 1 before each along one axis, by doubling."""
    covered, n = 1, min(n, size)
    while covered < n:
        shift = min(covered, n - covered)
        is_inside = nodes // stride % size >= shift
        moved = nodes - shift * stride
        moved[~is_inside] += size * stride
        nodes = np.union1d(nodes, moved if wraps else moved[is_inside])
        covered += shift
    return nodes


def anchors_over(lattice: Lattice, nodes: Nodes, n: int) -> Nodes:
    """The anchors at which a unit covers any of these sorted nodes. The result is sorted too."""
    across = _spread(nodes, n, 1, lattice.width, lattice.wrap_x)
    return _spread(across, n, lattice.width, lattice.height, lattice.wrap_y)


def greatest_under(lattice: Lattice, nodes: Integers, costs: Floats, n: int) -> tuple[Integers, Floats]:
    """The anchors at which a unit covers any of these nodes, and for each the greatest cost that it covers.

    If `nodes` is empty, there is a cost for every node, both in `costs` and in the result.
    """
    width, height = lattice.width, lattice.height
    if not len(nodes):
        return nodes, _greatest_in(lattice, costs.reshape(height, width), n, (0, 0, width, height)).reshape(-1)
    for stride, size, wraps in ((1, width, lattice.wrap_x), (width, height, lattice.wrap_y)):
        back = np.arange(min(n, size))[:, None]
        places = nodes // stride % size - back
        fits = (places >= 0) | wraps
        nodes, costs = (nodes + ((places < 0) * size - back) * stride)[fits], np.broadcast_to(costs, fits.shape)[fits]
        dearest_first = np.argsort(-costs, kind="stable")
        nodes, firsts = np.unique(nodes[dearest_first].astype(np.int32), return_index=True)
        costs = costs[dearest_first[firsts]]
    return nodes, costs


def is_under(lattice: Lattice, nodes: Nodes, n: int, anchor: int) -> NDArray[np.bool_]:
    """Does a unit that stands on `anchor`, and fits on the map there, cover each of these nodes?"""
    y, x = np.divmod(nodes, lattice.width)
    top, left = divmod(anchor, lattice.width)
    return ((x - left) % lattice.width < n) & ((y - top) % lattice.height < n)


class Square(Derivation):
    """The derivation for `for_size`. Each cell gets the greatest cost under a unit of n×n cells that stands on it."""

    def __init__(self, n: int) -> None:
        self._n = n

    def reach(self, lattice: Lattice, box: Box) -> list[Box]:
        return [
            (x0, y0, x1, y1)
            for x0, x1 in _anchors(box[0], box[2], self._n, lattice.width, lattice.wrap_x)
            for y0, y1 in _anchors(box[1], box[3], self._n, lattice.height, lattice.wrap_y)
        ]

    def costs_in(self, source: GridTables, box: Box) -> Floats:
        greatest = _greatest_in(source.lattice, source.costs, self._n, box)
        if len(source.rules.cells):
            wall_off(source.lattice, source.rules.cells, min(self._n, MAX_NODES), box[0], box[1], greatest)
        return greatest

    def new_edges(self, source: GridTables, derived: GridTables, change: Change) -> EdgeTable:
        if not len(source.rules.cells):
            return NO_EDGES
        small, large = ((each.costs.reshape(-1), each.rules.cells, each.rules.prices) for each in (source, derived))
        lattice, n = source.lattice, min(self._n, MAX_NODES)
        boxes = grown(lattice, np.array(self.reached(lattice, change)))
        arguments = lattice, source.rules.ways, (*small, source.diagonal), large, n, boxes
        return last_of_each(listing(derive_edges, *arguments, likely=64, dtype=NO_EDGES.dtype))
