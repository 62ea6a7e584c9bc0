"""The arrays of a crowd, as units come and go and are saved."""

import contextlib
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..._core.saving import Record, pack, unpack
from ..._core.types import Floats, Nodes
from ..._maps.grid.space import GridSpace
from ...kernels.crowd.arrays import COUNTERS, CROWDED, FRAME, MOST_EXITS, RESERVATION, STUCK, UNIT, CrowdArrays
from ...kernels.crowd.orders import halt
from ...kernels.planning.arrays import FOLLOWING, NONE, UNGUIDED, WAITING
from ..planning.record import are_nodes, require
from ..planning.table import RouteTable
from ..roster import Rows

_COUNTERS = ("seed", "credit", "vacated")  # Those that are saved


class UnitStore:
    """Owns a crowd's units, their routes and the cells that they hold. Callers check the arguments."""

    def __init__(self, space: GridSpace, seed: int) -> None:
        self.table, self.next_id = RouteTable(space, UNIT), 0
        self._is_in_flux = False  # Seen true only after an interrupt has cut a change short.
        reservations = np.full(space.size * RESERVATION.itemsize // 4, NONE, np.int32).view(RESERVATION)
        scratch = np.zeros(0, FRAME), np.zeros(0), np.zeros(MOST_EXITS, np.int32), np.zeros(2 * MOST_EXITS)
        order, counters = np.zeros(0, np.int32), np.zeros(1, COUNTERS)
        counters["seed"] = seed
        self._arrays = CrowdArrays(self.table.records, self.table.routes, order, reservations, counters, *scratch)

    @property
    def arrays(self) -> CrowdArrays:
        """The arrays as they are now. The table replaces its own when it needs room."""
        if self._is_in_flux:  # After Ctrl-C, no kernel may follow a stale row.
            self._arrays.reservations.view(np.int32).fill(NONE)
            self._reserve(0, np.arange(len(self.table.records), dtype=np.int32))
            self._is_in_flux = False
        if self._arrays.routes is not self.table.routes:
            self._arrays = self._arrays._replace(units=self.table.records, routes=self.table.routes)
        return self._arrays

    def add(self, cells: Nodes, speeds: Floats) -> NDArray[np.int64]:
        """Add units, last in priority. They are at home where they stand, unless another has claimed that cell."""
        new, is_free = self.table.blank(cells), self.arrays.reservations["owner"][cells] == NONE
        new["home"], new["state"] = np.where(is_free, cells, NONE), np.where(is_free, FOLLOWING, CROWDED)
        new["speed"], new["leader"], new["id"] = speeds, NONE, self.next_id + np.arange(len(new))
        self.next_id += len(new)
        with self._changing() as arrays:
            self.table.add(new)
            first = len(arrays.units)
            self._reserve(first, np.append(arrays.order, np.arange(first, first + len(new), dtype=np.int32)))
        return new["id"].copy()

    def remove(self, rows: Rows) -> None:
        with self._changing() as arrays:
            stays = np.ones(len(arrays.units), bool)
            stays[rows] = False
            renumbered = np.cumsum(stays, dtype=np.int32) - np.int32(1)
            halt(arrays, np.flatnonzero(np.isin(arrays.units["leader"], rows)), False)
            gone, kept = arrays.units[rows], arrays.units[stays]
            arrays.reservations["occupant"][gone["cell"]] = NONE
            arrays.reservations["owner"][gone["home"][gone["home"] != NONE]] = NONE
            kept["leader"], arrays.counters["vacated"] = np.append(renumbered, NONE)[kept["leader"]], True
            retry = np.flatnonzero((kept["state"] == STUCK) & (kept["home"] == NONE))  # Some only lacked a free cell.
            for name, value in (("asked", arrays.routes.progress["tick"]), ("anchor", UNGUIDED), ("state", WAITING)):
                kept[name][retry] = value
            self.table.keep(stays, kept)
            self._reserve(0, renumbered[arrays.order[stays[arrays.order]]])

    def set_speeds(self, rows: Rows, speeds: Floats) -> None:
        changed = self.arrays.units[rows]
        changed["busy"] *= changed["speed"] / speeds
        changed["speed"] = speeds
        self.arrays.units[rows] = changed

    def record(self) -> Record:
        arrays, record = self.arrays, self.table.record()
        record["clock"] |= {name: int(arrays.counters[name][0]) for name in _COUNTERS}
        return record | {"order": pack(arrays.order, "<i4"), "next_id": self.next_id}

    def restore(self, record: Record) -> None:
        order, progress = unpack(record["order"], "<i4").astype(np.int32), dict(record["clock"])
        for name in _COUNTERS:
            self._arrays.counters[name] = progress.pop(name, 0)
        self.table.restore(record | {"clock": progress})
        units, self.next_id = self.table.records, record["next_id"]
        require(np.array_equal(np.sort(order), np.arange(len(units))), "priorities")
        for cells in (units["cell"], units["home"][units["home"] != NONE]):
            require(len(np.unique(cells)) == len(cells), "units")
        require(are_nodes(units["leader"], len(units), NONE), "orders")
        self._reserve(0, order)

    @contextlib.contextmanager
    def _changing(self) -> Iterator[CrowdArrays]:
        arrays, self._is_in_flux = self.arrays, True
        yield arrays
        self._is_in_flux = False

    def _reserve(self, first: int, order: Nodes) -> None:
        """Reserve the cells and homes of the units from this row on, and set the priorities of all."""
        arrays, units = self._arrays, self.table.records[first:]
        rows, has_home = np.arange(first, len(order)), units["home"] != NONE
        arrays.reservations["occupant"][units["cell"]] = rows
        arrays.reservations["owner"][units["home"][has_home]] = rows[has_home]
        if len(arrays.frames) < len(order):
            room = max(len(order), 2 * first)
            arrays = arrays._replace(frames=np.zeros(room, FRAME), untolled=np.zeros(room))
        self._arrays = arrays._replace(order=order)
