"""Many units on one grid, which get where they are sent without walking through each other."""

import threading
from contextlib import AbstractContextManager
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._core import checks
from ..._core.checks import show
from ..._core.saving import Record
from ..._core.types import CellsLike, Floats, Integer, Integers, Nodes
from ..._maps.grid.grid import Grid
from ..._maps.grid.hexgrid import HexGrid
from ..._maps.grid.space import GridSpace, grid_space_of
from ..._maps.grid.tables import GridSnapshot
from ..._maps.grid.tiles import TileMap
from ..._search.calls import call
from ..._search.lease import ReadLease
from ...kernels.crowd.arrays import CROWDED
from ...kernels.crowd.detours import detour
from ...kernels.crowd.gathering import assign_homes
from ...kernels.crowd.orders import halt, send
from ...kernels.crowd.survey import report, survey_units
from ...kernels.crowd.tick import tick
from ...kernels.planning.arrays import MOST_WITHIN, NONE
from ...kernels.planning.routes import count_walkable
from ..planning.planner import Planner
from ..planning.table import ROUND
from ..roster import Ids, Rows, added_to, amounts_of, chase_rows, check_pairing, repeated, rows_of
from .migrations import CROWD_FORMAT
from .store import UnitStore

_OWN = ("_grid", "_search_space", "_unit_store", "_lock", "_lease", "_planner", "_is_busy", "_holds_changed", "_floods")
_NO_LEADER = np.array([NONE])
_DETOURS = 8, 2  # One may take this fraction of the budget; the second if planning has left half of it.


def _space_of(grid: TileMap) -> GridSpace:
    if (space := grid_space_of(grid)) is None:
        raise TypeError("a Crowd needs a Grid or a HexGrid, not a Graph; on a Graph, use a PathQueue or a FlowField")
    return space


class Crowd:
    """Units that move a tick at a time, one to a cell, and give way to each other.

    The arrays have a row for each unit, in the order of `ids`, and belong to the caller. The same seed and the same
    calls give the same run.

    Args:
        grid: A `Grid` or `HexGrid`. The crowd follows its edits.
        seed: Settles ties between equally good moves.
        budget: The planning work for a tick, in expansions. By default it grows with the number of units.
    """

    def __init__(self, grid: Grid | HexGrid, *, seed: Integer = 0, budget: Integer | None = None) -> None:
        self._attach(grid, UnitStore(_space_of(grid), checks.integer(seed, "seed", 0) % 2**63), budget, None)

    def _attach(self, grid: TileMap, store: UnitStore, budget: Integer | None, record: Record | None) -> None:
        budget = None if budget is None else min(checks.integer(budget, "budget", 1), 2**40)
        self._grid, self._unit_store = grid, store
        self._search_space = space = _space_of(grid)
        self._lock = threading.RLock()
        self._lease = ReadLease(space.tables, accelerated=False)
        self._planner = Planner(space, store.table, space.size, budget, record)
        self._is_busy = True  # False only if no unit needs anything of the planner
        self._holds_changed = record is not None
        self._floods: tuple[Any, ...] = (None,)  # A plan of the planner's, and two floods over the same map

    def add(self, cells: CellsLike, speed: ArrayLike = 1.0) -> NDArray[np.int64]:
        """Put a unit on one open, empty cell or on each of many, and return their ids. No id is ever used again.

        `speed`, one for all or one each, is the cost that a unit covers in a tick. None moves more than a cell a tick.
        """
        nodes = self._search_space.nodes(cells, "cells")
        speeds = amounts_of(speed, "speed", len(nodes), "units")
        with self._lock:
            self._check_vacant(nodes)
            self._is_busy = True
            return self._unit_store.add(nodes, speeds)

    def move_to(self, ids: Ids, goals: CellsLike, *, within: Integer = 0) -> None:
        """Send units to one goal, or to one each. Those with the same goal gather around it.

        With `within`, any cell that many steps from the goal will do, and the goal may be a wall. Each unit goes to the
        side that is nearest by route, and they spread round it.
        """
        nodes, within = self._search_space.nodes(goals, "goals"), checks.integer(within, "within", 0)
        with self._lock:
            rows = self._rows(ids)
            check_pairing(rows, nodes, "goal")
            self._send(rows, nodes, within, _NO_LEADER)

    def follow(self, ids: Ids, targets: Ids, *, within: Integer = 1) -> None:
        """Have units keep within so many steps of one other unit, or of one each. They never push it.

        If it is removed, they stop.
        """
        within = max(checks.integer(within, "within", 0), 1)
        with self._lock:
            units = self._unit_store.arrays.units
            rows, leaders = chase_rows(units["id"], ids, targets, "unit", "crowd")
            self._send(rows, units["cell"][leaders], within, leaders)

    def hold(self, ids: Ids) -> None:
        """Have units stand fast until their next order. Nothing pushes them, and others go round."""
        self._halt(ids, True)

    def stop(self, ids: Ids) -> None:
        """Have units drop their orders and stand idle."""
        self._halt(ids, False)

    def set_speed(self, ids: Ids, speed: ArrayLike) -> None:
        """Give units one speed, or one each. It applies at once, to what is left of a step too."""
        with self._lock:
            rows = self._rows(ids)
            self._unit_store.set_speeds(rows, amounts_of(speed, "speed", len(rows), "units"))

    def remove(self, ids: Ids) -> None:
        """Take units off the map. The others keep their ids."""
        with self._lock:
            if len(rows := self._rows(ids)):
                self._expect_orders()
                self._unit_store.remove(rows)

    def step(self) -> None:
        """Advance by one tick."""
        with self._lock:
            planner, store, held = self._planner, self._unit_store, None
            if self._holds_changed:
                held = np.sort(store.arrays.units["cell"][store.arrays.units["holds"] != 0])
            is_edited, self._holds_changed = planner.follow_map(held), False
            with self._hold() as snapshot:
                is_edited |= planner.take_in(snapshot)  # Another thread may have got in first.
                left = whole = min(planner.whole_budget, ROUND)
                had_work, self._is_busy = self._is_busy or is_edited, True
                if had_work:
                    left = planner.work(self._find_homes(is_edited, whole // 4 + 1))
                is_busy, is_jammed = call(tick, store.arrays, planner.land.steps)
                self._is_busy = is_busy or (had_work and planner.has_work())
                if is_jammed:
                    store.table.make_room(8 * len(self))
                    call(
                        detour, planner.local, planner.router.ws, store.arrays, whole // _DETOURS[2 * left > whole] + 64
                    )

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
        """`(n, 2)`: where each was last sent, where the unit that it follows was, or the cell that it keeps to."""
        return self._search_space.cells(self._column("goal"))

    @property
    def speeds(self) -> Floats:
        """The cost that each unit covers in a tick."""
        return self._column("speed")

    @property
    def arrived(self) -> NDArray[np.bool_]:
        """Is each unit at rest on its goal, in the reach that it was given, or on its place in the group?"""
        return self._report()[0]

    @property
    def stuck(self) -> NDArray[np.bool_]:
        """At the last tick, was each unit built over, without a route, or waiting for a place in reach of its goal?"""
        return self._report()[1]

    def positions(self, fraction: float = 1.0) -> Floats:
        """`(n, 2)` cell coordinates at which to draw the units, from the start of the last tick (0) to its end (1)."""
        fraction = checks.number(fraction, "fraction", 0, 1)
        with self._lock:
            units = self._unit_store.arrays.units
            return self.cells + units["lag_before"] * np.float64(1 - fraction) + units["lag"] * np.float64(fraction)

    def rows(self, ids: Ids) -> Rows:
        """Where one unit, or each of many, is in the arrays. That changes when units are removed."""
        with self._lock:
            return rows_of(self._unit_store.arrays.units["id"], ids, "ids", "unit", "crowd", repeats=True)

    def path(self, id: Integer | Integers) -> Nodes:
        """`(k, 2)`: the cells that one unit means to enter, as far as they have been planned."""
        with self._lock, self._hold() as snapshot:
            if len(rows := self._rows(id)) != 1:
                raise TypeError(f"id must be the id of one unit, not {show(id)}")
            walkable = count_walkable(self._unit_store.table.routes, snapshot.forward, rows[0])
            return self._search_space.cells(self._unit_store.table.cells_of(rows[0])[:walkable])

    def __len__(self) -> int:
        return len(self._unit_store.table.records)

    def __repr__(self) -> str:
        return f"<Crowd of {len(self):,} on {self._grid!r}>"

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            record = {
                "grid": self._grid,
                **self._planner.record(),
                "added": added_to(super().__getstate__(), _OWN),
                **self._unit_store.record(),
            }
        return CROWD_FORMAT.stamp(record)

    def __setstate__(self, record: dict[str, Any]) -> None:
        record = CROWD_FORMAT.upgrade(record, "Crowd")
        (store := UnitStore(_space_of(record["grid"]), 0)).restore(record)
        self._attach(record["grid"], store, record["budget"], record)
        for name, value in record["added"].items():
            object.__setattr__(self, name, value)

    def _hold(self) -> AbstractContextManager[GridSnapshot]:
        return cast("AbstractContextManager[GridSnapshot]", self._lease.hold())

    def _find_homes(self, is_edited: bool, budget: int) -> int:
        """Bring orders up to date, and find homes for the units that are crowded out. Returns the work."""
        planner, store = self._planner, self._unit_store
        if not call(survey_units, store.arrays, planner.land, planner.router.ws.ends, is_edited):
            return 0
        if not len(rows := np.flatnonzero((units := store.arrays.units)["state"] == CROWDED)):
            return 0
        store.table.make_room()
        rows = rows[np.lexsort((units["goal"][rows], units["home"][rows] != NONE))]  # Those with no home go first.
        router, snapshot = planner.router, planner.snapshot
        if self._floods[0] is not planner.local:
            out = snapshot.flood()._replace(source=planner.local.plan.source)
            self._floods = planner.local, router.loop(snapshot.flood(backward=True)), router.loop(out)
        return budget - call(assign_homes, *self._floods[1:], router.ws, store.arrays, planner.land, rows, budget)

    def _expect_orders(self) -> None:
        self._is_busy = True
        self._holds_changed |= self._planner.has_tolls

    def _send(self, rows: Rows, goals: Nodes, within: int, leaders: Rows) -> None:
        self._planner.allow_zone(within := min(within, MOST_WITHIN))
        self._expect_orders()
        send(self._unit_store.arrays, self._planner.land.steps, rows, np.array(goals), within, leaders)

    def _halt(self, ids: Ids, holds: bool) -> None:
        with self._lock:
            rows = self._rows(ids)
            self._expect_orders()
            self._holds_changed |= holds
            halt(self._unit_store.arrays, rows, holds)

    def _report(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        with self._lock:
            arrived, stuck = np.empty(len(self), bool), np.empty(len(self), bool)
            call(report, self._unit_store.arrays.units, self._planner.land.steps, arrived, stuck)
            return arrived, stuck

    def _column(self, field: str) -> NDArray[Any]:
        with self._lock:
            return self._unit_store.arrays.units[field].copy()

    def _rows(self, ids: Any) -> Rows:
        return rows_of(self._unit_store.arrays.units["id"], ids, "ids", "unit", "crowd")

    def _check_vacant(self, nodes: Nodes) -> None:
        space, arrays = self._search_space, self._unit_store.arrays
        if len(walls := nodes[space.tables.costs.reshape(-1)[nodes] == np.inf]):
            raise ValueError(f"cannot add a unit on {space.cell(int(walls[0]))}, which is a wall")
        if len(taken := nodes[arrays.reservations["occupant"][nodes] != NONE]):
            holder = arrays.units["id"][arrays.reservations["occupant"][taken[0]]]
            raise ValueError(f"cannot add a unit on {space.cell(int(taken[0]))}, where unit {holder} stands")
        if (twice := repeated(nodes)) is not None:
            raise ValueError(f"cannot add two units on {space.cell(twice)}; a cell holds one")
