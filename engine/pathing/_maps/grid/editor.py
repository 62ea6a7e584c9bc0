"""Edits of a grid, and of the derived grids that follow it."""

import math
import weakref
from collections.abc import Iterable

import numpy as np

from ..._core.types import Box, EdgeTable, Floats, Integers
from ..._search.hierarchy.table import TooBig
from ..edges import ends_of
from .boxes import box_of, boxes_of
from .derivation import Derivation
from .tables import GridTables

_SPARSE = 16  # If fewer than one cell in so many changes, they are written one by one,
_MOST_PARTS = 256  # up to this number.


def _changed_part(tables: GridTables, box: Box, costs: Floats) -> tuple[Box, Floats]:
    """The least box that holds the cells to which these costs are new, and its costs. It may be empty."""
    x, y, x1, y1 = box
    differs = tables.costs[y:y1, x:x1] != costs
    rows, columns = np.flatnonzero(differs.any(axis=1)), np.flatnonzero(differs.any(axis=0))
    left, top, right, bottom = map(int, (columns[0], rows[0], columns[-1] + 1, rows[-1] + 1) if len(rows) else [0] * 4)
    return (x + left, y + top, x + right, y + bottom), costs[top:bottom, left:right]


class GridEditor:
    """Makes edits whose arguments have been checked, in a grid's tables and in those of its followers."""

    def __init__(self, tables: GridTables) -> None:
        self._tables = tables
        # The tables of derived grids, each with its rule, for as long as anything uses them
        self._followers: weakref.WeakKeyDictionary[GridTables, Derivation] = weakref.WeakKeyDictionary()
        self._has_followers = False  # Has it ever had any? That is quicker to ask.
        self.two_way: set[tuple[int, int]] = set()  # Both directions of the links that were added as one.

    def add_follower(self, follower: GridTables, derivation: Derivation) -> None:
        """Keep the tables of a derived grid in step from now on. They share the lock."""
        tables = self._tables
        follower.lock, follower.edits = tables.lock, tables.edits
        follower.set_links(tables.link_costs)
        if len(edges := derivation.edges(tables, follower, [(0, 0, tables.lattice.width, tables.lattice.height)])):
            follower.set_edges(edges)
        follower.prepare_like(tables)
        self._followers[follower], self._has_followers = derivation, True

    def prepare_followers(self, hierarchy: bool, max_bytes: int) -> None:
        """Prepare the derived grids. One whose hierarchy would be too big does without."""
        for follower, _ in self._each_follower():
            try:
                follower.prepare(hierarchy, max_bytes)
            except TooBig:
                follower.prepare_like(self._tables)

    def write_cell(self, node: int, cost: float) -> None:
        tables = self._tables
        with tables.lock:
            if tables.costs.item(node) != cost:
                self._retire_all()
                tables.write_cell(node, cost)
                if self._has_followers:
                    self._update_followers(box_of(tables.lattice, node))
            self._count_edit()

    def write(self, box: Box, costs: Floats) -> None:
        """Paste costs into a box. Only the cells that this changes count as edited."""
        tables = self._tables
        with tables.lock:
            box, costs = _changed_part(tables, box, costs)
            x, y, x1, y1 = box
            differs = tables.costs[y:y1, x:x1] != costs
            if np.count_nonzero(differs) <= min(_MOST_PARTS, costs.size // _SPARSE):
                rows, columns = np.nonzero(differs)
                self.write_cells((rows + y) * tables.lattice.width + columns + x, costs[rows, columns])
                return
            self._retire_all()
            tables.write(box, costs)
            self._update_followers(box)
            self._count_edit()

    def write_cells(self, nodes: Integers, costs: Floats) -> None:
        """Give new costs to some nodes, which are sorted and distinct."""
        tables = self._tables
        with tables.lock:
            differs = tables.costs.reshape(-1)[nodes] != costs
            if len(nodes := nodes[differs]):
                self._retire_all()
                tables.write_cells(nodes, costs[differs])
                self._update_followers_at(nodes)
            self._count_edit()

    def set_edges(self, changes: EdgeTable) -> None:
        tables = self._tables
        with tables.lock:
            if len(changes := tables.rules.news_in(changes)):
                self._retire_all()
                tables.set_edges(changes)
                self._update_followers_at(ends_of(changes))
            self._count_edit()

    def add_links(self, links: Iterable[tuple[int, int, float]], two_way: bool) -> None:
        costs = {pair: cost for a, b, cost in links for pair in [(a, b), (b, a)][: 1 + two_way]}
        with self._tables.lock:
            self._set_links(costs)
            self.two_way.update(costs if two_way else ())

    def remove_links(self, pairs: list[tuple[int, int]]) -> None:
        with self._tables.lock:
            back = [(b, a) for a, b in pairs if (a, b) in self.two_way]
            self._set_links(dict.fromkeys(pairs + back, math.inf))

    def _each_follower(self) -> list[tuple[GridTables, Derivation]]:
        return list(self._followers.items()) if self._has_followers else []

    def _update_followers(self, box: Box) -> None:
        for follower, derivation in self._each_follower():
            patches = derivation.costs(self._tables, box)
            for part, costs in patches:
                if (changed := _changed_part(follower, part, costs))[1].size:
                    follower.write(*changed)
            if len(edges := derivation.edges(self._tables, follower, [part for part, _ in patches])):
                follower.set_edges(edges)

    def _update_followers_at(self, nodes: Integers) -> None:
        if self._followers:
            boxes = boxes_of(self._tables.lattice, np.unique(nodes))
            if len(boxes) > _MOST_PARTS:
                boxes = np.array([[*boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0)]])
            for x0, y0, x1, y1 in boxes.tolist():
                self._update_followers((x0, y0, x1, y1))

    def _retire_all(self) -> list[GridTables]:
        family = [self._tables, *self._followers] if self._has_followers else [self._tables]
        for tables in family:
            tables.retire()
        return family

    def _count_edit(self) -> None:
        self._tables.edits += 1
        for follower, _ in self._each_follower():
            follower.edits += 1

    def _set_links(self, costs: dict[tuple[int, int], float]) -> None:
        if changes := {pair: cost for pair, cost in costs.items() if self._tables.link_costs.get(pair) != cost}:
            for tables in self._retire_all():
                tables.set_links(changes)
        self.two_way.difference_update(costs, [(b, a) for a, b in costs])
        self._count_edit()
