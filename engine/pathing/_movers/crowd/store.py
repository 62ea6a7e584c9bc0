"""The arrays of a crowd, as units come and go and are saved."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.saving import Record, pack, unpack
from ..._core.types import Floats, Nodes
from ...kernels.crowd.arrays import COUNTERS, CROWDED, FRAME, MOST_EXITS, RESERVATION, STUCK, UNIT, CrowdArrays
from ...kernels.crowd.orders import halt
from ...kernels.planning.arrays import FOLLOWING, NONE, UNGUIDED, WAITING
from ..planning.memory import PlanningMemory
from ..planning.record import are_nodes, require
from ..planning.table import aligned_records
from ..roster import Rows, repeated
from .world import CrowdWorld, check_same_place, space_for_crowd

_COUNTERS = ("seed", "credit", "vacated")  # The fields of COUNTERS that are saved


class UnitStore:
    """Owns a crowd's units, their worlds and the cells that they hold. Callers check the arguments.

    Each world's planner needs its units in one run of rows. So with several worlds, rows are not in the order of ids.
    """

    def __init__(self, grid: Any, seed: int, record: Record | None = None) -> None:
        size, order, counters = space_for_crowd(grid).size, np.zeros(0, np.int32), np.zeros(1, COUNTERS)
        counters["seed"], self._memory, self.next_id = seed, PlanningMemory(size), 0
        self._is_in_flux = False  # True during a change, and after an interrupt has cut one short.
        self._by_id: Rows | None = None  # The rows in the order of their ids, if there are several worlds
        self.worlds = self._restore_worlds(record, counters) if record else [CrowdWorld(grid, self._memory)]
        reservations = np.full(size * RESERVATION.itemsize // 4, NONE, np.int32).view(RESERVATION)
        scratch = np.zeros(0, FRAME), np.zeros(0), np.zeros(MOST_EXITS, np.int32), np.zeros(2 * MOST_EXITS)
        self._arrays = CrowdArrays(None, self.worlds[0].table.routes, None, order, reservations, counters, *scratch)
        self._join()
        if record:
            self._restore_units(record)

    @property
    def arrays(self) -> CrowdArrays:
        """The crowd's current arrays. They change whenever the pool of routes is replaced by a larger one."""
        if self._is_in_flux:  # After Ctrl-C, no kernel may follow a stale row.
            self._join()
            leaders = self._arrays.units["leader"]
            leaders[leaders >= len(leaders)] = NONE
            self._arrays.reservations.view(np.int32).fill(NONE)
            self._reserve(0, np.arange(len(leaders), dtype=np.int32))
            self._is_in_flux = False
        if self._arrays.routes is not (routes := self.worlds[0].table.routes):
            self._arrays = self._arrays._replace(routes=routes)
        return self._arrays

    def by_id(self, values: NDArray[Any]) -> NDArray[Any]:
        """Reorder values from the order of rows to the order of ids. The result may be the same array."""
        return values if self._by_id is None else values[self._by_id]

    def rows_at(self, places: Rows) -> Rows:
        """The rows of the units that have these places in the order of ids."""
        return places if self._by_id is None else self._by_id[places]

    def add(self, grid: Any, cells: Nodes, speeds: Floats) -> NDArray[np.int64]:
        """Add units, last in priority. They are at home where they stand, unless another has claimed that cell."""
        world = next((world for world in self.worlds if world.grid is grid), None) or CrowdWorld(grid, self._memory)
        new, is_free = world.table.blank(cells), self.arrays.reservations["owner"][cells] == NONE
        new["home"], new["state"] = np.where(is_free, cells, NONE), np.where(is_free, FOLLOWING, CROWDED)
        new["speed"], new["leader"], new["id"] = speeds, NONE, self.next_id + np.arange(len(new))
        self.next_id += len(new)
        with self._changing() as arrays:
            self.worlds += [world] * (world not in self.worlds)
            first = sum(len(each.table.records) for each in self.worlds[: self.worlds.index(world) + 1])
            world.table.add(new)
            self._join()
            order = arrays.order
            if first < len(order):  # The units of later worlds have moved down.
                for rows in (order := order.copy(), self._arrays.units["leader"]):
                    rows[rows >= first] += len(new)
            self._reserve(first, np.append(order, np.arange(first, first + len(new), dtype=np.int32)))
        self._memory.rebalance()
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
            bounds = np.cumsum([len(world.table.records) for world in self.worlds])[:-1]
            parts = zip(np.split(stays, bounds), np.split(kept, np.append(0, renumbered + 1)[bounds]), strict=True)
            for world, part in zip(self.worlds, parts, strict=True):
                world.table.keep(*part)
            self._memory.rebalance()
            self.worlds[1:] = [world for world in self.worlds[1:] if len(world.table.records)]
            self._join()
            self._arrays.units["is_stranded"] *= len(self.worlds) > 1
            self._reserve(0, renumbered[arrays.order[stays[arrays.order]]])

    def set_speeds(self, rows: Rows, speeds: Floats) -> None:
        changed = self.arrays.units[rows]
        changed["busy"] *= changed["speed"] / speeds
        changed["speed"] = speeds
        self.arrays.units[rows] = changed

    def sync_ticks(self) -> None:
        """Give every world the tick of the first, which is the one that kernels advance."""
        for world in self.worlds[1:]:
            world.table.routes.progress["tick"] = self.worlds[0].table.routes.progress["tick"]

    def record(self) -> Record:
        """The first world's record, with what is common to all, and the records of the others in `worlds`."""
        arrays, (record, *others) = self.arrays, (world.record() for world in self.worlds)
        record["clock"] |= {name: int(arrays.counters[name][0]) for name in _COUNTERS}
        return record | {"order": pack(arrays.order, "<i4"), "next_id": self.next_id, "worlds": others}

    def _restore_worlds(self, record: Record, counters: NDArray[Any]) -> list[CrowdWorld]:
        progress, records = dict(record["clock"]), record["worlds"]
        for name in _COUNTERS:
            counters[name] = progress.pop(name, 0)
        require(len({id(saved["grid"]) for saved in (record, *records)}) == 1 + len(records), "worlds")
        for saved in records:
            check_same_place(space_for_crowd(saved["grid"]), space_for_crowd(record["grid"]))
        first: Record = record | {"clock": progress}
        return [CrowdWorld(saved["grid"], self._memory, saved) for saved in (first, *records)]

    def _restore_units(self, record: Record) -> None:
        order, units = unpack(record["order"], "<i4").astype(np.int32), self._arrays.units
        require(np.array_equal(np.sort(order), np.arange(len(units))), "priorities")
        for values in (units["cell"], units["home"][units["home"] != NONE], units["id"]):
            require(repeated(values) is None, "units")
        require(are_nodes(units["leader"], len(units), NONE), "orders")
        self.next_id = record["next_id"]
        self.worlds[0].planner.allow_zone(int(units["within"].max(initial=0)))  # Its scratch serves all the worlds.
        self._reserve(0, order)

    def _join(self) -> None:
        """Gather the units' records from all the worlds into one array, after any world's have changed."""
        worlds, units, self._by_id = self.worlds, self.worlds[0].table.records, None
        if len(worlds) > 1:
            units, first = aligned_records(UNIT, sum(len(world.table.records) for world in worlds)), 0
            for index, world in enumerate(worlds):
                world.table.move_to(units[first : (first := first + len(world.table.records))])
                world.table.records["world"] = index
            self._by_id = units["id"].argsort(kind="stable")
            self.sync_ticks()
        self._arrays = self._arrays._replace(
            units=units, live_maps=np.array([int(each.live_map) for each in worlds], np.int64)
        )

    @contextlib.contextmanager
    def _changing(self) -> Iterator[CrowdArrays]:
        arrays, self._is_in_flux = self.arrays, True
        yield arrays
        self._is_in_flux = False

    def _reserve(self, first: int, order: Nodes) -> None:
        """Reserve the cells and homes of the units from this row on, and set the priorities of all."""
        arrays, units = self._arrays, self._arrays.units[first:]
        rows, has_home = np.arange(first, len(order)), units["home"] != NONE
        arrays.reservations["occupant"][units["cell"]] = rows
        arrays.reservations["owner"][units["home"][has_home]] = rows[has_home]
        if len(arrays.frames) < len(order):
            room = max(len(order), 2 * first)
            arrays = arrays._replace(frames=np.zeros(room, FRAME), untolled=np.zeros(room))
        self._arrays = arrays._replace(order=order)
