"""The arrays of a crowd, as units come, go and are given orders."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.types import Floats, Nodes
from ...kernels.crowd.arrays import (
    CLOCK,
    CROWDED,
    FOLLOWING,
    FRAME,
    LONGEST_LINE,
    MOST_EXITS,
    NONE,
    RESERVATION,
    SLACK,
    STUCK,
    UNIT,
    UNMEASURED,
    WAITING,
    CrowdArrays,
)
from ...kernels.crowd.routes import repack

Rows = NDArray[np.intp]


def targets_of(units: NDArray[Any], rows: Rows) -> Nodes:
    homes = units["home"][rows]
    return np.where(homes == NONE, units["goal"][rows], homes)


def _guarded(change: Callable[..., None]) -> Callable[..., None]:
    """Leave word for `UnitStore.recover` if a change does not run to its end."""

    @functools.wraps(change)
    def run(store: "UnitStore", *arguments: Any) -> None:
        was_in_flux, store.is_in_flux = store.is_in_flux, True
        change(store, *arguments)
        store.is_in_flux = was_in_flux

    return run


class UnitStore:
    """Owns a `CrowdArrays`. Its arguments have been checked."""

    def __init__(self, size: int, seed: int) -> None:
        self._store = np.zeros(0, UNIT)  # `arrays.units` is the start of this.
        self.is_in_flux = False  # Seen true only after an interrupt has cut a change short.
        self.next_id = 0
        self.arrays = CrowdArrays(
            units=self._store,
            order=np.zeros(0, np.int32),
            reservations=np.full(size * RESERVATION.itemsize // 4, NONE, np.int32).view(RESERVATION),
            pool=np.zeros(0, np.int32),
            clock=np.array([(0, seed, NONE, 0, 0)], CLOCK),
            frames=np.zeros(0, FRAME),
            exits=np.zeros(MOST_EXITS, np.int32),
            scores=np.zeros(MOST_EXITS),
            line=np.zeros(LONGEST_LINE, np.int32),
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
        is_free = self.arrays.reservations["owner"][cells] == NONE
        new["cell"], new["goal"], new["speed"], new["room"] = cells, cells, speeds, SLACK
        new["home"], new["state"] = np.where(is_free, cells, NONE), np.where(is_free, FOLLOWING, CROWDED)
        new["id"] = self.next_id + np.arange(len(new))
        self.next_id += len(new)
        self.enrol(new)
        return new["id"].copy()

    @_guarded
    def enrol(self, new: NDArray[Any]) -> None:
        """Append units, last in priority, each with as much of the pool as its `room` says."""
        wanted = int(new["room"].sum())
        self.make_room(wanted)
        arrays, first = self.arrays, len(self.arrays.units)
        new["base"] = arrays.clock["used"] + np.cumsum(new["room"], dtype=np.int64) - new["room"]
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
        self._mark(arrays.units[rows], np.full(len(rows), NONE))
        self._store = arrays.units[stays]
        self.arrays = arrays._replace(units=self._store, order=renumbered[arrays.order[stays[arrays.order]]])
        self._mark(self._store, np.arange(len(self._store)))
        self._retry_the_stuck()

    @_guarded
    def send(self, rows: Rows, goals: Nodes) -> None:
        """Give new orders. Repeating a unit's present order changes nothing."""
        units, owners = self.arrays.units, self.arrays.reservations["owner"]
        is_new = (units["goal"][rows] != goals) | (units["ordered"][rows] == 0)
        rows, goals = rows[is_new], goals[is_new]
        self.evict(rows)
        is_there = (units["cell"][rows] == goals) & (owners[goals] == NONE)
        units["goal"][rows], units["ordered"][rows], units["shared"][rows] = goals, True, False
        units["state"][rows], units["asked"][rows] = WAITING, self.arrays.clock["tick"]
        units["home"][rows[is_there]], owners[goals[is_there]] = goals[is_there], rows[is_there]

    def set_speeds(self, rows: Rows, speeds: Floats) -> None:
        changed = self.arrays.units[rows]
        changed["busy"] *= changed["speed"] / speeds
        changed["speed"] = speeds
        self.arrays.units[rows] = changed

    @_guarded
    def promote(self, rows: Rows) -> None:
        """Move these units' homes to their goals, which are all different and have no owners."""
        units = self.arrays.units
        self.evict(rows)
        units["home"][rows], self.arrays.reservations["owner"][units["goal"][rows]] = units["goal"][rows], rows
        units["state"][rows], units["asked"][rows] = WAITING, self.arrays.clock["tick"]

    @_guarded
    def evict(self, rows: Rows) -> None:
        """Take away these units' homes and routes."""
        units = self.arrays.units
        homes = units["home"][rows]
        self.arrays.reservations["owner"][homes[homes != NONE]] = NONE
        units["home"][rows], units["best"][rows] = NONE, UNMEASURED
        units["left"][rows] = units["held"][rows] = units["stalled"][rows] = 0

    def make_room(self, wanted: int) -> None:
        """See that the pool has this much to give out. Routes that have been replaced are dropped on the way."""
        arrays = self.arrays
        if arrays.clock["used"][0] + wanted > len(arrays.pool):
            pool = np.empty(2 * (int(arrays.units["room"].sum()) + wanted), np.int32)
            store = self._store.copy()  # So that an interrupt leaves the old pool and its offsets together.
            units, clock = store[: len(arrays.units)], arrays.clock.copy()
            clock["used"] = repack(units, arrays.pool, pool)
            self._store, self.arrays = store, arrays._replace(units=units, pool=pool, clock=clock)

    def route_of(self, row: int) -> Nodes:
        unit = self.arrays.units[row]
        return self.arrays.pool[unit["base"] : unit["base"] + unit["left"]][::-1]

    def _retry_the_stuck(self) -> None:
        """Some may only have lacked a free cell near their goal."""
        units = self.arrays.units
        units["state"][(units["state"] == STUCK) & (units["home"] == NONE)] = WAITING

    def _mark(self, units: NDArray[Any], rows: Rows) -> None:
        has_home = units["home"] != NONE
        self.arrays.reservations["occupant"][units["cell"]] = rows
        self.arrays.reservations["owner"][units["home"][has_home]] = rows[has_home]
