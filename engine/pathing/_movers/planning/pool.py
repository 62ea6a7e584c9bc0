"""The memory that holds the cells of routes."""

import weakref
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ...kernels.planning.arrays import LONGEST_DRAFT, LONGEST_LINE, PROGRESS, ROUTE, Routes
from ...kernels.planning.routes import repack

ROUND = 1 << 17  # A larger budget is spent in several rounds, which bounds what one can take from the pool.
_HEADROOM = 8 * (ROUND + 2 * LONGEST_DRAFT)
_MOST_RESERVED, _MOST_TOUCHED = 1 << 27, 1 << 21  # Cells of routes
_PAGE = 1024  # The cells in a page of memory
_THRIFT = 8  # A thrifty pool sets aside this fraction of the usual room.


class _Table(Protocol):
    """What `RoutePool` needs of a `RouteTable`."""

    routes: Routes
    usual_route: int


class RoutePool:
    """The cells of the routes in one or more tables. Its size decides nothing but how often it is repacked.

    Kernels hand out its room by counting in their table's `progress`. So only the table that last asked for room may
    take any.
    """

    def __init__(self) -> None:
        self._cells: NDArray[np.int32] = np.zeros(0, np.int32)
        line, draft = np.zeros(LONGEST_LINE, np.int32), np.zeros(LONGEST_DRAFT, np.int32)
        self._scratch = line, draft, np.zeros((LONGEST_DRAFT, 2), np.int32)
        self._tables: weakref.WeakSet[_Table] = weakref.WeakSet()
        self._progress, self._is_thrifty = np.zeros(1, PROGRESS), False

    def admit(self, table: _Table, progress: NDArray[Any]) -> None:
        """Give a new table its `routes`, which have no records yet."""
        table.routes = Routes(np.zeros(0, ROUTE), self._cells, progress, *self._scratch)
        self._tables.add(table)

    def set_thrift(self, is_thrifty: bool) -> None:
        """Choose whether to keep less spare room, at the price of more pauses to repack. Room is freed at once."""
        was_thrifty, self._is_thrifty = self._is_thrifty, is_thrifty
        if is_thrifty and not was_thrifty and len(self._cells) > 2 * self._usual_room() + 3 * _HEADROOM // 2:
            self._repack(0)

    def make_room(self, progress: NDArray[Any], wanted: int) -> None:
        """Make sure that the table with this `progress` has room for a round of planning, and `wanted` more cells.

        Making room drops the routes that have been replaced. That takes time, so `reserve` sets aside enough for long
        routes.
        """
        if progress is not self._progress:
            progress["used"], self._progress = self._progress["used"], progress
        if progress["used"][0] + wanted + _HEADROOM > len(self._cells):
            self._repack(wanted)

    def reserve(self, table: _Table, movers: int, wanted: int) -> int:
        """Give `wanted` cells to a table that is gaining `movers` movers, and return where those cells begin."""
        reserved, used = self._usual_room(movers * table.usual_route), table.routes.progress["used"]
        self.make_room(table.routes.progress, wanted + max(reserved - int(self._progress["used"][0]), 0))
        # The first write to a page of memory can take longer than a small crowd's tick, so it is made now.
        self._cells[(first := int(used[0])) : min(reserved, _MOST_TOUCHED) + _HEADROOM : _PAGE] = 0
        used += wanted
        return first

    def _usual_room(self, more: int = 0) -> int:
        """Room for a long route for each mover. Pages that no route reaches cost nothing."""
        room = more + sum(len(table.routes.records) * table.usual_route for table in self._tables)
        return min(room // _THRIFT if self._is_thrifty else room, _MOST_RESERVED)

    def _repack(self, wanted: int) -> None:
        copies = {table: table.routes.records.view(np.uint8).copy().view(ROUTE) for table in self._tables}
        room = max(2 * sum(int(records["room"].sum()) for records in copies.values()), self._usual_room())
        spare = _HEADROOM // _THRIFT if self._is_thrifty else _HEADROOM
        cells, used = np.empty(room + wanted + _HEADROOM + spare, np.int32), 0
        for records in copies.values():
            taken = repack(records, self._cells, cells[used:])
            records["base"] += used
            used += taken
        try:
            self._move(copies, cells, used)
        except KeyboardInterrupt:  # No route may be left pointing into the wrong array.
            self._move(copies, cells, used)
            raise

    def _move(self, copies: dict[_Table, NDArray[Any]], cells: NDArray[np.int32], used: int) -> None:
        for table, records in copies.items():
            for name in ("base", "capacity"):
                table.routes.records[name] = records[name]
            table.routes = table.routes._replace(pool=cells)
        self._cells, self._progress["used"] = cells, used
