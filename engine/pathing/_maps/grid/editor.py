"""Edits of a grid, and of the grids for big units that follow it."""

import math

import numpy as np

from ..._core.types import Box, Floats
from .footprints import footprint_costs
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
        self._followers: dict[int, GridTables] = {}  # By the size of unit
        self.two_way: set[tuple[int, int]] = set()  # Both directions of the links that were added as one.

    def add_follower(self, n: int, follower: GridTables) -> None:
        """Keep the tables for units of n×n cells in step from now on. They share the lock."""
        tables = self._tables
        follower.lock, follower.edits = tables.lock, tables.edits
        follower.set_links(tables.link_costs)
        self._followers[n] = follower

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
                for n, follower in self._followers.items():
                    for anchors, footprints in footprint_costs(tables.lattice, tables.costs, n, part):
                        follower.write(anchors, footprints)
            self._count_edit()

    def add_link(self, tail: int, head: int, cost: float, two_way: bool) -> None:
        pairs = [(tail, head), (head, tail)][: 1 + two_way]
        with self._tables.lock:
            self._set_links(pairs, cost)
            self.two_way.update(pairs if two_way else ())

    def remove_link(self, tail: int, head: int) -> None:
        with self._tables.lock:
            self._set_links([(tail, head), (head, tail)][: 1 + ((tail, head) in self.two_way)], math.inf)

    def _retire_all(self) -> list[GridTables]:
        family = [self._tables, *self._followers.values()]
        for tables in family:
            tables.retire()
        return family

    def _count_edit(self) -> None:
        self._tables.edits += 1
        for follower in self._followers.values():
            follower.edits += 1

    def _set_links(self, pairs: list[tuple[int, int]], cost: float) -> None:
        if changes := {pair: cost for pair in pairs if self._tables.link_costs.get(pair) != cost}:
            for tables in self._retire_all():
                tables.set_links(changes)
        self.two_way -= {pairs[0], pairs[0][::-1]}
        self._count_edit()
