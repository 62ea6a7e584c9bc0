"""Edits of a grid, and of the grids for big units that follow it."""

import numpy as np

from ..._core.types import Box, Floats
from .boxes import box_of
from .footprints import footprint_costs
from .tables import GridTables


class GridEditor:
    """Its arguments have been checked."""

    def __init__(self, tables: GridTables) -> None:
        self._tables = tables
        self._followers: dict[int, GridTables] = {}  # By the size of unit
        self.two_way: set[tuple[int, int]] = set()  # Both directions of the links that were added as one.

    def add_follower(self, n: int, follower: GridTables) -> None:
        """Keep the tables for units of n×n cells in step from now on. They share the lock and the links."""
        tables = self._tables
        follower.lock, follower.link_costs, follower.version = tables.lock, tables.link_costs, tables.version
        follower.touch(box_of(tables.lattice, 0), links=True)
        self._followers[n] = follower

    def write(self, box: Box, costs: Floats | float) -> None:
        tables = self._tables
        with tables.lock:
            self._retire_all()
            tables.write(box, costs)
            for n, follower in self._followers.items():
                for part, footprints in footprint_costs(tables.lattice, tables.costs, n, box):
                    follower.write(part, footprints)

    def add_link(self, tail: int, head: int, cost: float, two_way: bool) -> None:
        pairs = [(tail, head), (head, tail)][: 1 + two_way]
        with self._tables.lock:
            self._touch_link(tail, head, cheapens=True)
            self._tables.link_costs.update(dict.fromkeys(pairs, cost))
            self.two_way.update(pairs if two_way else ())

    def remove_link(self, tail: int, head: int) -> None:
        with self._tables.lock:
            pairs = [(tail, head), (head, tail)][: 1 + ((tail, head) in self.two_way)]
            self._touch_link(tail, head, cheapens=False)
            for pair in pairs:
                del self._tables.link_costs[pair]

    def _retire_all(self) -> list[GridTables]:
        family = [self._tables, *self._followers.values()]
        for tables in family:
            tables.retire()
        return family

    def _touch_link(self, tail: int, head: int, cheapens: bool) -> None:
        for tables in self._retire_all():
            for node in (tail, head):
                tables.touch(box_of(tables.lattice, node), links=True)
            if cheapens:
                tables.cheapen(np.array([tail, head]))
            tables.version += 1
        self.two_way -= {(tail, head), (head, tail)}
