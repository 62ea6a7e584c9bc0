"""The links of a grid: stairs, portals and drops."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.types import Boxes, EdgeTable, Floats, Nodes
from ..._search.calls import listing
from ...kernels.grid.heuristics import MAX_PORTALS, PORTAL
from ...kernels.grid.lattice import EVEN_R, SQUARE, Lattice
from ...kernels.grid.links import (
    LEAST_SHARE,
    flag_ends,
    group_links,
    list_heads,
    measure_links,
)
from ...kernels.search.edge_tables import splice_edges
from ...kernels.search.sources import EDGE
from ..edges import NO_EDGES, costs_in, edge_table, joined, merged, unsorted_edges
from .edge_set import NO_EDGE_SET, EdgeSet

_FEW = 8  # Up to this many changes are spliced into a table in place.
_NO_PORTALS = np.zeros(0, PORTAL)


class _Shortcuts(NamedTuple):
    """What a heuristic must allow for links that beat walking, when a step costs at least `unit`. See `shortcuts`."""

    unit: float
    share: float
    portals: NDArray[Any]
    are_many: bool  # More links beat walking than there can be portals.


def axial_coordinates(lattice: Lattice, nodes: Nodes) -> NDArray[Any]:
    """The axial coordinates of nodes on hexagons, or their plain (x, y) on squares."""
    y, x = np.divmod(nodes, lattice.width)
    even = 1 - (lattice.layout & 1)
    if lattice.layout != SQUARE:
        x, y = (x - ((y + even) >> 1), y) if lattice.layout <= EVEN_R else (x, y - ((x + even) >> 1))
    return np.column_stack([x, y])


def costs_of_links(table: EdgeTable) -> dict[tuple[int, int], float]:
    return {(tail, head): cost for cost, tail, head in table.tolist()}


def table_of_links(costs: Mapping[tuple[int, int], float]) -> EdgeTable:
    tails, heads = np.array(list(costs), np.int32).reshape(-1, 2).T
    return edge_table(tails, heads, list(costs.values()))


class _SortedLinks:
    """Links in order of their tails, which a few changes edit in place."""

    def __init__(self) -> None:
        self.table = self._room = NO_EDGES

    def apply(self, changes: EdgeTable) -> int:
        """Apply a table of changes. Returns an upper bound on the number of links from any tail that changed."""
        if len(changes) <= _FEW and len(self.table) + len(changes) <= len(self._room):
            count, most = splice_edges(self._room, len(self.table), changes)
        else:
            table, _, most = merged(self.table, changes)
            self._room, count = joined(table, np.zeros(len(table) // 8 + _FEW, EDGE)), len(table)
        self.table = self._room[:count]
        return most


class LinkTables:
    """A grid's links, in the forms that searches read. The forms depend on the links alone, and not on past edits."""

    def __init__(self, lattice: Lattice, diagonal: float, around: NDArray[np.uint16]) -> None:
        self.links = NO_EDGE_SET  # Unlike `forward` and `backward`, this is replaced and never changed.
        self.forward = self.backward = NO_EDGES
        self._by_tail, self._by_head = _SortedLinks(), _SortedLinks()
        self._edges = NO_EDGE_SET
        self._cheap: tuple[float, EdgeTable] | None = None  # A `unit`, and the edges that cost less than that a step
        self.fan_out = 0
        self._lattice, self._diagonal, self._around = lattice, diagonal, around
        self._shortcuts: _Shortcuts | None = None

    def apply(self, changes: Mapping[tuple[int, int], float]) -> tuple[NDArray[Any], NDArray[Any]]:
        """Set the costs of links, where inf removes one. Returns the links that were set, and those that have gone."""
        ahead = table_of_links(changes)
        back = edge_table(ahead["head"], ahead["tail"], ahead["cost"])
        replaced = unsorted_edges(ahead["tail"], ahead["head"], costs_in(self.forward, ahead))
        self.fan_out = max(self.fan_out, self._by_tail.apply(ahead), self._by_head.apply(back))
        self.links, self.forward, self.backward = self.links.changed(ahead), self._by_tail.table, self._by_head.table
        flag_ends(self._around, self.forward, self.backward, ahead)
        is_set = ahead["cost"] < np.inf
        self._review(ahead[is_set], replaced[replaced["cost"] < np.inf])
        return ahead[is_set], ahead[~is_set]

    def note_edges(self, edges: EdgeSet, changes: EdgeTable, replaced: EdgeTable) -> None:
        """Take in changes to the grid's edges. To a heuristic, a step with a low price is a link like any other."""
        self._edges = edges
        if self._cheap:
            unit, cheap = self._cheap
            news = changes.copy()
            news["cost"][self._measure(changes, unit)[2] >= 1] = np.inf
            self._cheap = unit, merged(cheap, news)[0]
        self._review(changes[changes["cost"] < np.inf], replaced)

    def shortcuts(self, unit: float) -> tuple[float, NDArray[Any]]:
        """Return what keeps a heuristic from overestimating, given that an ordinary step costs at least `unit`.

        That is the share of `unit` to charge for each step, and the portals: groups of the links that beat even that.
        """
        if not len(self.forward) + self._edges.priced:
            return 1.0, _NO_PORTALS
        if self._shortcuts is None or self._shortcuts.unit != unit:
            if self._cheap is None or self._cheap[0] != unit:
                edges = self._edges.table()
                self._cheap = unit, edges[self._measure(edges, unit)[2] < 1]
            links = joined(self.forward, self._cheap[1])
            share, ends, shares = self._measure(links, unit)
            members = np.flatnonzero(shares < share)
            portals = np.zeros(min(len(members), MAX_PORTALS), PORTAL)
            if len(portals):
                group_links(links, ends, members, np.empty((MAX_PORTALS, 2), np.int64), portals)
            self._shortcuts = _Shortcuts(unit, share, portals, int(np.count_nonzero(shares < 1)) > MAX_PORTALS)
        return self._shortcuts.share, self._shortcuts.portals

    def joined_to(self, boxes: Boxes, *, backward: bool) -> Nodes:
        """The heads of the links that leave these boxes or, if `backward`, the tails of those that enter them."""
        links = self.backward if backward else self.forward
        return listing(list_heads, links, self._around, self._lattice.width, boxes, likely=64)

    def _measure(self, links: NDArray[Any], unit: float) -> tuple[float, Nodes, Floats]:
        ends, shares = np.empty((len(links), 4), np.int32), np.empty(len(links))
        return measure_links(self._lattice, links, unit, self._diagonal, ends, shares), ends, shares

    def _review(self, added: NDArray[Any], replaced: NDArray[Any]) -> None:
        if self._shortcuts and not self._still_hold(self._shortcuts, added, replaced):
            self._shortcuts = None

    def _still_hold(self, known: _Shortcuts, added: NDArray[Any], replaced: NDArray[Any]) -> bool:
        """Would the known shortcuts be the same if worked out again? Among many links, most new ones change nothing."""
        if len(added) > MAX_PORTALS or (self._measure(replaced, known.unit)[2] < 1).any():
            return False
        _, ends, shares = self._measure(added, known.unit)
        boxes = np.hstack([known.portals["tails"], known.portals["heads"]])
        for link, end, share in zip(added, ends, shares.tolist(), strict=True):
            if share >= 1 or (known.are_many and share > known.share * (1 + 1e-9)):
                continue
            is_inside = ((boxes[:, [0, 1, 4, 5]] <= end) & (end <= boxes[:, [2, 3, 6, 7]])).all(axis=1)
            is_covered = (is_inside & (known.portals["cost"] <= link["cost"])).any()
            if not (known.are_many and share < LEAST_SHARE and len(boxes) == MAX_PORTALS and is_covered):
                return False
        return True
