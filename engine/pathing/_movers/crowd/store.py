"""The arrays of a crowd, as units come, go and are given orders."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.types import Floats, Nodes
from ..._maps.grid.space import GridSpace
from ...kernels.crowd.arrays import (
    CLOCK,
    CROWDED,
    FOLLOWING,
    FRAME,
    LONGEST_DRAFT,
    LONGEST_LINE,
    MOST_EXITS,
    NONE,
    RESERVATION,
    SLACK,
    STUCK,
    UNGUIDED,
    UNIT,
    UNMEASURED,
    WAITING,
    CrowdArrays,
)
from ...kernels.crowd.orders import halt
from ...kernels.crowd.routes import repack
from ..roster import Rows

_MOST_RESERVED, _MOST_TOUCHED = 1 << 27, 1 << 21  # Cells of routes
_PAGE = 1024  # The cells in a page of memory


def _guarded(change: Callable[..., None]) -> Callable[..., None]:
    """Leave word for `UnitStore.recover` if a change does not run to its end."""

    @functools.wraps(change)
    def run(store: "UnitStore", *arguments: Any) -> None:
        was_in_flux, store.is_in_flux = store.is_in_flux, True
        change(store, *arguments)
        store.is_in_flux = was_in_flux

    return run


class UnitStore:
    """Owns a `CrowdArrays`. Its arguments have been checked.

    *Scouts* are units that only have routes found for them. They may share a cell, and claim no homes.
    """

    def __init__(self, space: GridSpace, seed: int, *, are_scouts: bool = False) -> None:
        self._are_scouts, reserved = are_scouts, 0 if are_scouts else space.size
        self._store = np.zeros(0, UNIT)  # `arrays.units` is the start of this.
        self.is_in_flux = False  # Seen true only after an interrupt has cut a change short.
        self.next_id = 0
        self.headroom = 0  # What one tick may take from the pool
        self._usual_route = 2 * (space.width + space.height)
        clock = np.zeros(1, CLOCK)
        clock["client"] = NONE
        clock["seed"], clock["uncounted"], clock["mended_at"] = seed, UNMEASURED, -(1 << 20)
        self.arrays = CrowdArrays(
            units=self._store,
            order=np.zeros(0, np.int32),
            reservations=np.full(reserved * RESERVATION.itemsize // 4, NONE, np.int32).view(RESERVATION),
            pool=np.zeros(0, np.int32),
            clock=clock,
            frames=np.zeros(0, FRAME),
            exits=np.zeros(MOST_EXITS, np.int32),
            scores=np.zeros(MOST_EXITS),
            line=np.zeros(LONGEST_LINE, np.int32),
            draft=np.zeros(LONGEST_DRAFT, np.int32),
            out=np.zeros((LONGEST_DRAFT, 2), np.int32),
        )

    def recover(self) -> None:
        """After Ctrl-C, make the cells agree with the units again, so that no kernel follows a stale row."""
        if self.is_in_flux:
            self._store = self.arrays.units
            self.arrays.reservations.view(np.int32).fill(NONE)
            self._mark(self._store, np.arange(len(self._store)))
            self.is_in_flux = False

    def add(self, cells: Nodes, speeds: Floats) -> NDArray[np.int64]:
        """New units are at home where they stand, unless another unit has claimed that cell."""
        new = np.zeros(len(cells), UNIT)
        new["cell"], new["goal"], new["speed"], new["room"] = cells, cells, speeds, SLACK
        new["home"] = NONE
        if not self._are_scouts:
            is_free = self.arrays.reservations["owner"][cells] == NONE
            new["home"], new["state"] = np.where(is_free, cells, NONE), np.where(is_free, FOLLOWING, CROWDED)
        new["leader"], new["anchor"] = NONE, cells
        new["id"] = self.next_id + np.arange(len(new))
        self.next_id += len(new)
        self.enrol(new)
        return new["id"].copy()

    @_guarded
    def enrol(self, new: NDArray[Any]) -> None:
        """Append units, last in priority, each with as much of the pool as its `room` says."""
        wanted = int(new["room"].sum())
        reserved = min((len(self.arrays.units) + len(new)) * self._usual_route, _MOST_RESERVED)
        self.make_room(wanted + max(reserved - int(self.arrays.clock["used"][0]), 0) + self.headroom)
        arrays, first = self.arrays, len(self.arrays.units)
        new["base"] = arrays.clock["used"] + np.cumsum(new["room"], dtype=np.int64) - new["room"]
        new["capacity"] = new["room"]
        self._touch_pool(min(reserved, _MOST_TOUCHED) + self.headroom)
        arrays.clock["used"] += wanted
        stop = first + len(new)
        if stop > len(self._store):
            self._store = np.concatenate([arrays.units, np.zeros(max(stop, 2 * first) - first, UNIT)], dtype=UNIT)
            arrays = arrays._replace(frames=np.zeros(len(self._store), FRAME))
        self._store[first:stop] = new
        order = np.concatenate([arrays.order, np.arange(first, stop, dtype=np.int32)])
        self.arrays = arrays._replace(units=self._store[:stop], order=order)
        self._mark(new, np.arange(first, stop))

    @_guarded
    def remove(self, rows: Rows) -> None:
        arrays = self.arrays
        stays = np.ones(len(arrays.units), bool)
        stays[rows] = False
        renumbered = np.cumsum(stays, dtype=np.int32) - np.int32(1)
        halt(arrays, np.flatnonzero(np.isin(arrays.units["leader"], rows)), False)
        self._mark(arrays.units[rows], np.full(len(rows), NONE))
        units, clock, new_rows = (
            arrays.units[stays],
            arrays.clock.copy(),
            np.append(np.where(stays, renumbered, NONE), NONE),
        )
        units["leader"], clock["client"], clock["vacated"] = new_rows[units["leader"]], new_rows[clock["client"]], True
        for cursor in ("next_search", "next_guide", "next_review"):
            clock[cursor] = np.count_nonzero(stays[: clock[cursor][0]])
        order = renumbered[arrays.order[stays[arrays.order]]]
        self._store, self.arrays = units, arrays._replace(units=units, order=order, clock=clock)
        self._mark(self._store, np.arange(len(self._store)))
        self._retry_the_stuck()

    def set_speeds(self, rows: Rows, speeds: Floats) -> None:
        changed = self.arrays.units[rows]
        changed["busy"] *= changed["speed"] / speeds
        changed["speed"] = speeds
        self.arrays.units[rows] = changed

    def make_room(self, wanted: int) -> None:
        """See that the pool has this much to give out. Routes that have been replaced are dropped on the way.

        That takes time, so `add` sets aside enough for long routes. Pages that no route reaches cost nothing.
        """
        arrays = self.arrays
        if arrays.clock["used"][0] + wanted > len(arrays.pool):
            reserved = min(len(arrays.units) * self._usual_route, _MOST_RESERVED)
            pool = np.empty(max(2 * int(arrays.units["room"].sum()), reserved) + wanted + self.headroom, np.int32)
            store = self._store.copy()  # So that an interrupt leaves the old pool and its offsets together.
            units, clock = store[: len(arrays.units)], arrays.clock.copy()
            clock["used"] = repack(units, arrays.pool, pool)
            self._store, self.arrays = store, arrays._replace(units=units, pool=pool, clock=clock)

    def route_of(self, row: int) -> Nodes:
        unit = self.arrays.units[row]
        return self.arrays.pool[unit["base"] : unit["base"] + unit["left"]][::-1]

    def _touch_pool(self, stop: int) -> None:
        """The first write to a page of memory can take longer than a small crowd's tick, so it is made now."""
        self.arrays.pool[self.arrays.clock["used"][0] : stop : _PAGE] = 0

    def _retry_the_stuck(self) -> None:
        """Some may only have lacked a free cell near their goal."""
        units = self.arrays.units
        rows = np.flatnonzero((units["state"] == STUCK) & (units["home"] == NONE))
        units["asked"][rows], units["anchor"][rows], units["state"][rows] = self.arrays.clock["tick"], UNGUIDED, WAITING

    def _mark(self, units: NDArray[Any], rows: Rows) -> None:
        if self._are_scouts:
            return
        has_home = units["home"] != NONE
        self.arrays.reservations["occupant"][units["cell"]] = rows
        self.arrays.reservations["owner"][units["home"][has_home]] = rows[has_home]
