"""Edits of a grid, and of the grids for big units that follow it."""

import math
import weakref
from collections.abc import Iterable

import numpy as np

from ..._core.types import Box, EdgeTable, Floats, Nodes
from ..._search.hierarchy.table import TooBig
from ..edges import ends_of
from .boxes import boxes_of
from .footprints import footprint_costs, footprint_edges
from .tables import GridTables

_SPARSE = 16  # If fewer than one cell in so many changes, each is a box,
_MOST_PARTS = 256  # up to this number.


def _changed_parts(x: int, y: int, old: Floats, new: Floats) -> list[tuple[Box, Floats | float]]:
    """Boxes of a patch at (x, y) that cover what it changes, each with its new costs."""
    differs = old != new
    rows, columns = np.flatnonzero(differs.any(axis=1)), np.flatnonzero(differs.any(axis=0))
    if not len(rows):
        return []
    left, top, right, bottom = int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1
    if np.count_nonzero(differs) > min(_MOST_PARTS, (right - left) * (bottom - top) // _SPARSE):
        return [((x + left, y + top, x + right, y + bottom), new[top:bottom, left:right])]
    return [((x + u, y + v, x + u + 1, y + v + 1), float(new[v, u])) for v, u in np.argwhere(differs).tolist()]


class GridEditor:
    """Its arguments have been checked."""

    def __init__(self, tables: GridTables) -> None:
        self._tables = tables
        # The tables for big units, each with its size, for as long as anything uses them
        self._followers: weakref.WeakKeyDictionary[GridTables, int] = weakref.WeakKeyDictionary()
        self.two_way: set[tuple[int, int]] = set()  # Both directions of the links that were added as one.

    def add_follower(self, n: int, follower: GridTables) -> None:
        """Keep the tables for units of n×n cells in step from now on. They share the lock."""
        tables = self._tables
        follower.lock, follower.edits = tables.lock, tables.edits
        follower.set_links(tables.link_costs)
        if len(edges := footprint_edges(tables, follower, n, [(0, 0, tables.lattice.width, tables.lattice.height)])):
            follower.set_edges(edges)
        follower.prepare_like(tables)
        self._followers[follower] = n

    def prepare_followers(self, hierarchy: bool, max_bytes: int) -> None:
        """Prepare the tables for big units. One whose hierarchy would be too big does without."""
        for follower, _ in self._each_follower():
            try:
                follower.prepare(hierarchy, max_bytes)
            except TooBig:
                follower.prepare_like(self._tables)

    def write(self, box: Box, costs: Floats | float) -> None:
        """Only the cells that it changes count as edited."""
        tables, (x0, y0, x1, y1) = self._tables, box
        with tables.lock:
            if isinstance(costs, np.ndarray):
                parts = _changed_parts(x0, y0, tables.costs[y0:y1, x0:x1], costs)
            else:
                parts = [(box, costs)] if tables.costs[y0, x0] != costs else []
            if parts:
                self._retire_all()
            for part, values in parts:
                tables.write(part, values)
                self._update_followers(part)
            self._count_edit()

    def write_cells(self, nodes: Nodes, costs: Floats) -> None:
        """The nodes are sorted and distinct."""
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

    def _each_follower(self) -> list[tuple[GridTables, int]]:
        return list(self._followers.items()) if self._followers else []

    def _update_followers(self, box: Box) -> None:
        for follower, n in self._each_follower():
            patches = footprint_costs(self._tables, n, box)
            for anchors, costs in patches:
                follower.write(anchors, costs)
            if len(edges := footprint_edges(self._tables, follower, n, [anchors for anchors, _ in patches])):
                follower.set_edges(edges)

    def _update_followers_at(self, nodes: Nodes) -> None:
        if self._followers:
            boxes = boxes_of(self._tables.lattice, np.unique(nodes))
            if len(boxes) > _MOST_PARTS:
                boxes = np.array([[*boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0)]])
            for x0, y0, x1, y1 in boxes.tolist():
                self._update_followers((x0, y0, x1, y1))

    def _retire_all(self) -> list[GridTables]:
        family = [self._tables, *(follower for follower, _ in self._each_follower())]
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
