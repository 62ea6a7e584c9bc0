"""Many units on one grid, which get where they are sent without walking through each other."""

import threading
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._core import checks
from ..._core.checks import show
from ..._core.saving import CROWD_FORMAT
from ..._core.types import NOWHERE, CellsLike, Floats, Integer, Integers, Nodes
from ..._maps.grid.grid import Grid
from ..._maps.grid.hexgrid import HexGrid
from ..._maps.grid.space import GridSpace, grid_space_of
from ..._maps.grid.tiles import TileMap
from ..._search.lease import ReadLease
from ..._search.searcher import SearchSpec
from ...kernels.crowd.arrays import NONE, STUCK
from ...kernels.crowd.planning import share
from ...kernels.crowd.tick import tick
from ...kernels.runtime.compiler import entry_point
from .planner import Job, Planner
from .record import are_nodes, record_of, require, store_of
from .store import Rows, UnitStore
from .tracker import EditTracker

Ids: TypeAlias = Integer | Iterable[Integer]

_SPEEDS = 1e-9, 1e9
_OWN = (
    "_grid",
    "_search_space",
    "_unit_store",
    "_lock",
    "_lease",
    "_planner",
    "_needs_planner",
    "_tick",
    "_edit_tracker",
)


def _space_of(grid: TileMap) -> GridSpace:
    if (space := grid_space_of(grid)) is None:
        raise TypeError("a Crowd needs a Grid or a HexGrid, not a Graph; on a Graph, use a PathQueue or a FlowField")
    return space


def _repeated(values: NDArray[Any]) -> int | None:
    """One of the values that occur more than once."""
    ordered = np.sort(values)
    repeats = ordered[1:][ordered[1:] == ordered[:-1]]
    return int(repeats[0]) if len(repeats) else None


def _speeds_of(speed: ArrayLike, count: int) -> Floats:
    wanted = f"a number, or one for each of the {count} units"
    speeds = checks.array_of(speed, "speed", wanted)
    if speeds.shape not in ((), (count,)):
        raise ValueError(f"speed must be {wanted}, but its shape is {speeds.shape}")
    speeds = checks.numbers_of(speeds.reshape(-1), "speed")
    for extreme in (speeds.min(initial=1), speeds.max(initial=1)):
        checks.number(extreme, "speed", *_SPEEDS)
    return speeds


class Crowd:
    """Units that move a tick at a time, one to a cell, and give way to each other.

    The arrays have a row for each unit, in the order of `ids`, and belong to the caller. The same seed and the same
    calls give the same run.

    Args:
        grid: A `Grid` or `HexGrid`. The crowd follows its edits.
        seed: Settles ties between equally good moves.
    """

    def __init__(self, grid: Grid | HexGrid, *, seed: Integer = 0) -> None:
        self._attach(grid, UnitStore(_space_of(grid).size, checks.integer(seed, "seed", 0) % 2**63))

    def _attach(self, grid: TileMap, store: UnitStore) -> None:
        self._grid, self._unit_store = grid, store
        self._search_space = space = _space_of(grid)
        self._lock = threading.RLock()
        self._lease = ReadLease(space.tables)
        self._needs_planner = False
        self._tick: Any = None
        with self._lease.hold() as snapshot:
            self._planner = Planner(space, self._lease, self._unit_store)
            self._edit_tracker = EditTracker(space, snapshot)

    def add(self, cells: CellsLike, speed: ArrayLike = 1.0) -> NDArray[np.int64]:
        """Put a unit on one open, empty cell or on each of many, and return their ids. No id is ever used again.

        `speed`, one for all or one each, is the cost that a unit covers in a tick. None moves more than a cell a tick.
        """
        nodes = self._search_space.nodes(cells, "cells")
        speeds = _speeds_of(speed, len(nodes))
        with self._lock:
            self._unit_store.recover()
            self._check_vacant(nodes)
            self._needs_planner = True
            return self._unit_store.add(nodes, speeds)

    def move_to(self, ids: Ids, goals: CellsLike) -> None:
        """Send units to one goal, or to one each. Those with the same goal gather around it."""
        nodes = self._search_space.nodes(goals, "goals")
        with self._lock:
            rows = self._rows(ids)
            if len(nodes) not in (1, len(rows)):
                raise ValueError(f"there are {len(rows)} ids and {len(nodes)} goals; give one goal, or one for each id")
            self._needs_planner = True
            self._unit_store.recover()
            self._unit_store.send(rows, np.broadcast_to(nodes, rows.shape))

    def set_speed(self, ids: Ids, speed: ArrayLike) -> None:
        """Give units one speed, or one each. It applies at once, to what is left of a step too."""
        with self._lock:
            rows = self._rows(ids)
            self._unit_store.set_speeds(rows, _speeds_of(speed, len(rows)))

    def remove(self, ids: Ids) -> None:
        """Take units off the map. The others keep their ids."""
        with self._lock:
            if len(rows := self._rows(ids)):
                self._needs_planner = True
                self._unit_store.remove(rows)

    def step(self) -> None:
        """Advance by one tick."""
        with self._lock, self._lease.hold() as snapshot:
            self._unit_store.recover()
            if self._edit_tracker.version != snapshot.version:
                self._needs_planner = True
                self._edit_tracker.catch_up(snapshot, self._unit_store.arrays)
            if self._needs_planner or self._planner.job:
                self._planner.work(snapshot)
            arrays = self._unit_store.arrays
            self._tick = self._tick or entry_point(tick, arrays, snapshot.forward)
            self._needs_planner = True
            self._needs_planner, is_jammed = self._tick(arrays, snapshot.forward)
            if is_jammed:
                self._planner.find_detours(snapshot, self._edit_tracker.costs)

    @property
    def ids(self) -> NDArray[np.int64]:
        """The id of each unit, ascending."""
        return self._column("id")

    @property
    def cells(self) -> Nodes:
        """`(n, 2)`: the cell that each unit holds. It holds a cell from the start of its step into it."""
        return self._search_space.cells(self._column("cell"))

    @property
    def goals(self) -> Nodes:
        """`(n, 2)`: where each unit was last sent, or else the cell that it keeps to."""
        return self._search_space.cells(self._column("goal"))

    @property
    def speeds(self) -> Floats:
        """The cost that each unit covers in a tick."""
        return self._column("speed")

    @property
    def arrived(self) -> NDArray[np.bool_]:
        """Is each unit at rest on its goal, or on its place in the group around it?"""
        with self._lock:
            units = self._unit_store.arrays.units
            return (units["cell"] == units["home"]) & (units["busy"] == 0) & (units["state"] != STUCK)

    @property
    def stuck(self) -> NDArray[np.bool_]:
        """At the last tick, was each unit built over, or without a route to its goal?"""
        return self._column("state") == STUCK

    def positions(self, fraction: float = 1.0) -> Floats:
        """`(n, 2)` cell coordinates at which to draw the units, from the start of the last tick (0) to its end (1)."""
        fraction = checks.number(fraction, "fraction", 0, 1)
        with self._lock:
            units = self._unit_store.arrays.units
            return self.cells + units["lag_before"] * np.float64(1 - fraction) + units["lag"] * np.float64(fraction)

    def path(self, id: Integer | Integers) -> Nodes:
        """`(k, 2)`: the cells that one unit means to enter, as far as they have been planned."""
        with self._lock:
            if len(rows := self._rows(id)) != 1:
                raise TypeError(f"id must be the id of one unit, not {show(id)}")
            return self._search_space.cells(self._unit_store.route_of(rows[0]))

    def __len__(self) -> int:
        return len(self._unit_store.arrays.units)

    def __repr__(self) -> str:
        return f"<Crowd of {len(self):,} on {self._grid!r}>"

    def __getstate__(self) -> dict[str, Any]:
        state: Any = super().__getstate__()
        attributes, slots = state if isinstance(state, tuple) else (state, {})
        with self._lock, self._lease.hold() as snapshot:
            record = {
                "grid": self._grid,
                "job": self._planner.job and tuple(self._planner.job),
                "needs_planner": self._needs_planner,
                "unseen": self._edit_tracker.unseen(snapshot),
                "added": {name: value for name, value in (attributes | slots).items() if name not in _OWN},
                **record_of(self._unit_store),
            }
        return CROWD_FORMAT.stamp(record)

    def __setstate__(self, record: dict[str, Any]) -> None:
        record = CROWD_FORMAT.upgrade(record, "Crowd")
        grid, size = record["grid"], _space_of(record["grid"]).size
        self._attach(grid, store_of(record, size))
        self._needs_planner = record["needs_planner"]
        if record["job"]:
            job = self._planner.job = Job(*record["job"])
            require(are_nodes(job.start, size, NONE) and are_nodes(job.target, size), "plans")
        if record["unseen"]:
            self._edit_tracker.forget(record["unseen"])
        for name, value in record["added"].items():
            object.__setattr__(self, name, value)

    def _warm_up(self) -> None:
        """Call the kernels that only jams and large groups call for."""
        with self._lease.hold() as snapshot:
            self._planner.find_detours(snapshot, self._edit_tracker.costs)
            share(self._lease.searcher().ws, self._unit_store.arrays, snapshot.forward, NOWHERE, 0)
            self._search_space.gaps(0, NOWHERE)
            self._lease.searcher().begin(SearchSpec(snapshot.flood(), NOWHERE))

    def _column(self, field: str) -> NDArray[Any]:
        with self._lock:
            return self._unit_store.arrays.units[field].copy()

    def _rows(self, ids: Any) -> Rows:
        wanted = "an id from add(), or a list of them (for a mask, pass crowd.ids[mask])"
        given = checks.integers_of(checks.listed(ids), "ids", wanted)
        if given.ndim > 1:
            raise ValueError(f"ids must be {wanted}, but its shape is {given.shape}")
        known, numbers = self._unit_store.arrays.units["id"], given.reshape(-1).astype(np.int64)
        rows = np.searchsorted(known, numbers)
        is_missing = rows == np.searchsorted(known, numbers, side="right")
        if is_missing.any():
            raise ValueError(f"there is no unit with id {given.reshape(-1)[is_missing][0]} in this crowd")
        if (twice := _repeated(numbers)) is not None:
            raise ValueError(f"id {twice} is given more than once")
        return rows

    def _check_vacant(self, nodes: Nodes) -> None:
        space, arrays = self._search_space, self._unit_store.arrays
        if len(walls := nodes[space.tables.costs.reshape(-1)[nodes] == np.inf]):
            raise ValueError(f"cannot add a unit on {space.cell(int(walls[0]))}, which is a wall")
        if len(taken := nodes[arrays.reservations["occupant"][nodes] != NONE]):
            holder = arrays.units["id"][arrays.reservations["occupant"][taken[0]]]
            raise ValueError(f"cannot add a unit on {space.cell(int(taken[0]))}, where unit {holder} stands")
        if (twice := _repeated(nodes)) is not None:
            raise ValueError(f"cannot add two units on {space.cell(twice)}; a cell holds one")
