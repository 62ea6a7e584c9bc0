"""Many units on one grid, which get where they are sent without walking through each other."""

import threading
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._core import checks
from ..._core.checks import show
from ..._core.saving import Record
from ..._core.types import CellsLike, Floats, Integer, Integers, Nodes
from ..._maps.base import space_of
from ..._maps.grid.floors import Floors
from ..._maps.grid.grid import Grid
from ..._maps.grid.hexgrid import HexGrid
from ..._maps.grid.space import GridSpace
from ..._maps.grid.tables import GridSnapshot
from ..._maps.surface.walker_map import WalkerMap
from ..._search.calls import call
from ...kernels.crowd.orders import halt, put, send
from ...kernels.crowd.survey import find_stranded, report, survey_units
from ...kernels.crowd.tick import tick
from ...kernels.grid.steps import Steps
from ...kernels.planning.arrays import MOST_WITHIN, NONE
from ...kernels.planning.routes import count_walkable
from ..planning.surface import NumberedSurface
from ..roster import Ids, Rows, added_to, amounts_of, chase_rows, check_pairing, repeated, restore_added, rows_of
from .migrations import CROWD_FORMAT
from .store import UnitStore
from .world import check_same_place, hold_all, space_for_crowd

CrowdMap = Grid | HexGrid | Floors | WalkerMap

_OWN = ("_grid", "_search_space", "_unit_store", "_lock", "_crowd_budget", "_is_busy", "_holds_changed")
_NO_LEADER, _NO_ROWS = np.array([NONE]), np.zeros(0, np.intp)


class Crowd:
    """A group of units that move from cell to cell, a tick at a time, and never share a cell.

    Add units, give them orders, and call `step` at a fixed rate. Each order replaces a unit's earlier one. Methods that
    take `ids` take one id or many. See docs/crowds.md.

    Each array is a new copy with a row for each unit, in the order of `ids`. `len(crowd)` is the number of units. The
    same seed and the same calls give the same run.

    A crowd takes about 110 bytes a cell. For each unit it also sets aside 4 bytes a step of a route twice as long as
    the map's width and height together, or an eighth of that with several worlds.

    Args:
        grid: The map, whose edits the crowd follows. It is a `Grid` or a `HexGrid`, or else a `Floors` or a
            `WalkerMap`, on which cells have a third column.
        seed: Settles ties between equally good moves.
        budget: The most planning to do in a tick, in cells expanded. The default is 16,000 and 5 more for each unit, or
            10,000 and 9 on a map of one cost, up to 125,000. One query of a prepared map may overdraw it by half. With
            several worlds, each has the default for its own units, and a budget that you give is divided equally among
            them.
    """

    def __init__(self, grid: CrowdMap, *, seed: Integer = 0, budget: Integer | None = None) -> None:
        self._attach(grid, checks.integer(seed, "seed", 0) % 2**63, budget, None)

    def _attach(self, grid: CrowdMap, seed: int, budget: Integer | None, record: Record | None) -> None:
        # An edit of a walkers' map may number its cells anew, so none is made while the crowd is in use.
        self._lock = space_of(grid).tables.lock if isinstance(grid, WalkerMap) else threading.RLock()
        with self._lock:
            space = space_for_crowd(grid)
            self._crowd_budget = None if budget is None else min(checks.integer(budget, "budget", 1), 2**40)
            self._unit_store, self._grid, self._search_space = UnitStore(grid, seed, record), grid, space
        self._is_busy = True  # False only if no unit needs anything of a planner
        self._holds_changed = record is not None
        self._share_budget()

    def add(self, cells: CellsLike, speed: ArrayLike = 1.0, *, world: CrowdMap | None = None) -> NDArray[np.int64]:
        """Put a unit on one open, empty cell or on each of many, and return an array of their ids.

        A second world adds 55 to 70 bytes a cell. With three or more, and over 524,288 cells between them, the worlds
        share their search arrays and add about 10 each instead. Until only one world has units, planning is then slower
        on even ground, unless the grid is prepared.

        Args:
            speed: The cost that a unit covers in a tick, from 1e-9 to 1e9. Give one for all, or one for each. No unit
                moves more than a cell a tick, and fractions of a tick carry over.
            world: Another grid of the same place for these units alone, usually from `for_costs`. They still give way
                to all the other units. It is saved with the crowd, and freed when its last unit is removed.

        Raises:
            ValueError: The `world` differs from the crowd's grid in its shape, its `wrap` or its `layout`.
        """
        grid = self._grid if world is None else world
        if not isinstance(grid, CrowdMap):
            raise TypeError(f"world must be a Grid or a HexGrid, not {show(world)}")
        if grid is not self._grid:
            check_same_place(space_for_crowd(grid), self._search_space)
        with self._lock:
            nodes = self._nodes(checks.listed(cells), "cells", are_open=True)
            speeds, space = amounts_of(speed, "speed", len(nodes), "units"), space_for_crowd(grid)
            store = self._unit_store
            self._check_open(space, nodes, "add")
            self._check_vacant(nodes, _NO_ROWS, "add")
            self._is_busy = True
            if not len(nodes):
                return np.zeros(0, np.int64)
            self._holds_changed |= all(known.grid is not grid for known in store.worlds)  # A new world needs tolls.
            ids = store.add(grid, nodes, speeds)
            self._share_budget()
            return ids

    def move_to(self, ids: Ids, goals: CellsLike, *, within: Integer = 0) -> None:
        """Send units to one goal, or to one goal each. Those with the same goal gather around it.

        Args:
            within: Accept any cell that is at most so many steps from the goal, which may then be a wall. Each unit
                goes to the free one that is nearest by route, so they spread round the goal.
        """
        within = checks.integer(within, "within", 0)
        with self._lock:
            rows, nodes = self._rows(ids), self._nodes(goals, "goals")
            check_pairing(rows, nodes, "goal")
            self._send(rows, nodes, within, _NO_LEADER)

    def follow(self, ids: Ids, targets: Ids, *, within: Integer = 1) -> None:
        """Have units keep near one other unit, or one each. They never push it, and they stop if it is removed.

        A follower that is up to four times as fast as its leader matches the pace. It keeps to cells of its own world,
        and is `stuck` while none of those is in reach of its leader.

        Args:
            targets: The id of the unit to follow, or one id for each follower.
            within: How many steps from the target a follower may be.
        """
        within = max(checks.integer(within, "within", 0), 1)
        with self._lock:
            store = self._unit_store
            rows, leaders = map(store.rows_at, chase_rows(self._ids(), ids, targets, "unit", "crowd"))
            self._send(rows, store.arrays.units["cell"][leaders], within, leaders)

    def hold(self, ids: Ids) -> None:
        """Have units stand fast until their next order. Nothing pushes them, and others go round."""
        self._halt(ids, True)

    def stop(self, ids: Ids) -> None:
        """Have units drop their orders and stand idle."""
        self._halt(ids, False)

    def place(self, ids: Ids, cells: CellsLike) -> None:
        """Move units at once, each to an open cell on which no other unit stays. Two units may therefore swap.

        Those on their way go on from there, and those that hold, hold there. One that has arrived forgets its order,
        unless that is to follow.
        """
        with self._lock:
            nodes, store = self._nodes(checks.listed(cells), "cells", are_open=True), self._unit_store
            check_pairing(rows := self._rows(ids), nodes, "cell")
            nodes, worlds = np.full(len(rows), nodes), store.arrays.units["world"][rows]
            for index, world in enumerate(store.worlds):
                self._check_open(world.space, nodes[worlds == index], "place")
            self._check_vacant(nodes, rows, "place")
            self._expect_orders()
            call(put, store.arrays, self._any_steps, rows, nodes.astype(np.int32))

    def set_speed(self, ids: Ids, speed: ArrayLike) -> None:
        """Give units one new speed, or one each. It applies at once, even to what is left of a step."""
        with self._lock:
            rows = self._rows(ids)
            self._unit_store.set_speeds(rows, amounts_of(speed, "speed", len(rows), "units"))

    def remove(self, ids: Ids) -> None:
        """Take units off the map. The others keep their ids."""
        with self._lock:
            if len(rows := self._rows(ids)):
                self._expect_orders()
                self._unit_store.remove(rows)
                self._share_budget()

    def step(self) -> None:
        """Advance all the units by one tick."""
        with self._lock:
            self._follow_numbers()
            worlds, held, is_edited = self._unit_store.worlds, self._held() if self._holds_changed else None, False
            for world in worlds:
                is_edited |= world.planner.follow_map(held)
            self._holds_changed = False
            if len(worlds) == 1:
                worlds[0].lease.read(self._tick_alone, is_edited)
            else:
                with hold_all(worlds) as snapshots:
                    self._tick(self._take_in(snapshots) or is_edited)

    @property
    def ids(self) -> NDArray[np.int64]:
        """The id of each unit, in ascending order. No id is ever used twice."""
        return self._column("id")

    @property
    def cells(self) -> Nodes:
        """An `(n, 2)` array of the cell that each unit holds, which it does from the start of its step into it."""
        with self._lock:
            return self._search_space.cells(self._column("cell"))

    @property
    def goals(self) -> Nodes:
        """An `(n, 2)` array of each unit's goal.

        That is where it was last sent, or where the unit that it follows was, or else the cell that it keeps to.
        """
        with self._lock:
            return self._search_space.cells(self._column("goal"))

    @property
    def speeds(self) -> Floats:
        """The speed that each unit was last given, which is the cost that it covers in a tick."""
        return self._column("speed")

    @property
    def arrived(self) -> NDArray[np.bool_]:
        """Whether each unit is at rest on its goal, or on its place in the group around it.

        With `within` or `follow`, a unit has arrived when it is at rest and in reach.
        """
        return self._report()[0]

    @property
    def stuck(self) -> NDArray[np.bool_]:
        """Whether each unit was unable to carry out its order at the last tick.

        A unit is stuck if it is built over, has no route, cannot get past other units, or is waiting for a place in
        reach of its goal. It keeps its order, and goes on when it can.
        """
        return self._report()[1]

    def positions(self, fraction: float = 1.0) -> Floats:
        """Return an `(n, 2)` array of the fractional cells at which to draw the units.

        A link is taken in one bound. A unit that crosses the seam of a map that wraps glides in from just outside the
        map.

        Args:
            fraction: The moment to draw, from the start of the last tick (0) to its end (1).
        """
        fraction = checks.number(fraction, "fraction", 0, 1)
        with self._lock:
            store = self._unit_store
            before, after = (store.by_id(store.arrays.units[name]) for name in ("lag_before", "lag"))
            if isinstance(self._search_space, NumberedSurface):
                above, busy = store.arrays.units["height_lag"], store.arrays.units["busy"]
                before, after = np.column_stack([before, above]), np.column_stack([after, above * busy / (busy + 1)])
            else:
                before, after = map(self._search_space.level_vectors, (before, after))
            return self.cells + before * np.float64(1 - fraction) + after * np.float64(fraction)

    def rows(self, ids: Ids) -> Rows:
        """Return an array of the rows that one unit, or each of many, has in arrays such as `cells`.

        After a `remove`, rows and ids differ. To go the other way, from a mask of rows to ids, use `crowd.ids[mask]`.
        """
        with self._lock:
            return rows_of(self._ids(), ids, "ids", "unit", "crowd", repeats=True)

    def path(self, id: Integer | Integers) -> Nodes:
        """Return a `(k, 2)` array of the cells that one unit means to enter, as far as they have been planned."""
        with self._lock:
            if len(rows := self._rows(id)) != 1:
                raise TypeError(f"id must be the id of one unit, not {show(id)}")
            self._follow_numbers()
            worlds, index = self._unit_store.worlds, self._unit_store.arrays.units["world"][rows[0]]
            table, row = worlds[index].table, rows[0] - sum(len(world.table.records) for world in worlds[:index])
            with worlds[index].lease.hold() as snapshot:
                walkable = count_walkable(table.routes, snapshot.forward, row)
            return self._search_space.cells(table.cells_of(row)[:walkable])

    def __len__(self) -> int:
        with self._lock:
            return len(self._unit_store.arrays.units)

    def __repr__(self) -> str:
        return f"<Crowd of {len(self):,} on {self._grid!r}>"

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            self._follow_numbers()
            record = {
                "budget": self._crowd_budget,
                "added": added_to(super().__getstate__(), _OWN),
                **self._unit_store.record(),
            }
        return CROWD_FORMAT.stamp(record)

    def __setstate__(self, record: dict[str, Any]) -> None:
        record = CROWD_FORMAT.upgrade(record, "Crowd")
        self._attach(record["grid"], 0, record["budget"], record)
        restore_added(self, record["added"])

    @property
    def _any_steps(self) -> Steps:
        """The first world's steps, from which a kernel learns the type of every world's steps."""
        return self._unit_store.worlds[0].planner.live_map.steps

    def _nodes(self, cells: Any, role: str, *, are_open: bool = False) -> Nodes:
        if are_open and isinstance(self._search_space, NumberedSurface):
            self._search_space.check_open(cells, role)
        nodes: Nodes = self._search_space.nodes(cells, role)
        self._follow_numbers()
        return nodes

    def _follow_numbers(self) -> None:
        """Make the crowd's tables anew if a walkers' map has more nodes, or has given some to other cells."""
        if isinstance(space := self._search_space, NumberedSurface):
            space.tables.plain()
            if space.is_outdated:
                old = self._unit_store
                self._attach(self._grid, 0, self._crowd_budget, old.record())
                space.holders.discard(old.worlds[0].table)

    def _share_budget(self) -> None:
        """Divide a budget that was given among the worlds that have units."""
        planners = [world.planner for world in self._unit_store.worlds]
        shares = max(sum(planner.has_movers for planner in planners), 1)
        for planner in planners:
            planner.budget = self._crowd_budget and max(self._crowd_budget // shares, 1)

    def _held(self) -> Nodes:
        """The sorted cells of the units that nothing can push."""
        units = self._unit_store.arrays.units
        return np.sort(units["cell"][units["holds"] | units["is_stranded"] != 0])

    def _tick_alone(self, snapshot: GridSnapshot, is_edited: bool) -> None:
        """Advance a crowd that has one world, which another thread may have edited since `follow_map`."""
        self._tick(self._unit_store.worlds[0].begin_tick(snapshot) or is_edited)

    def _take_in(self, snapshots: list[GridSnapshot]) -> bool:
        """Begin a tick on several worlds, and put tolls on units that have no move left. True on any change."""
        pairs = list(zip(self._unit_store.worlds, snapshots, strict=True))
        edits = [world.begin_tick(snapshot) for world, snapshot in pairs]
        if call(find_stranded, self._unit_store.arrays, self._any_steps):
            held = self._held()
            edits += [True, *(world.begin_tick(snapshot, held) for world, snapshot in pairs)]
        return any(edits)

    def _tick(self, is_edited: bool) -> None:
        """Plan and move, while the maps are held."""
        store, worlds = self._unit_store, self._unit_store.worlds
        had_work, self._is_busy = self._is_busy or is_edited, True
        planner, first = worlds[0].planner, 0
        if had_work:
            is_crowded = call(survey_units, store.arrays, planner.live_map, planner.router.ws.ends, is_edited)
            for world in worlds:
                world.plan(store.arrays, first, is_crowded)
                first += len(world.table.records)
        is_busy, is_jammed = call(tick, store.arrays, planner.live_map.steps)
        if len(worlds) > 1:
            store.sync_ticks()
        self._is_busy = is_busy or (had_work and any(world.planner.has_work() for world in worlds))
        if is_jammed:
            self._find_detours()

    def _find_detours(self) -> None:
        """Search for detours in each world. The worlds share one credit, so they take it in turn to go first."""
        store = self._unit_store
        first = int(store.arrays.routes.progress["tick"][0])
        for turn in range(first, first + len(store.worlds)):
            store.worlds[index := turn % len(store.worlds)].find_detours(store.arrays, index)

    def _expect_orders(self) -> None:
        self._is_busy = True
        self._holds_changed |= len(self._unit_store.worlds[0].planner.tolled) > 0

    def _send(self, rows: Rows, goals: Nodes, within: int, leaders: Rows) -> None:
        for world in self._unit_store.worlds:
            world.planner.allow_zone(within := min(within, MOST_WITHIN))
        self._expect_orders()
        send(self._unit_store.arrays, self._any_steps, rows, np.array(goals), within, leaders)

    def _halt(self, ids: Ids, holds: bool) -> None:
        with self._lock:
            rows = self._rows(ids)
            self._expect_orders()
            self._holds_changed |= holds
            halt(self._unit_store.arrays, rows, holds)

    def _report(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        with self._lock:
            arrived, stuck = np.empty(len(self), bool), np.empty(len(self), bool)
            call(report, self._unit_store.arrays, self._any_steps, arrived, stuck)
            return self._unit_store.by_id(arrived), self._unit_store.by_id(stuck)

    def _column(self, field: str) -> NDArray[Any]:
        with self._lock:
            return self._unit_store.by_id(self._unit_store.arrays.units[field].copy())

    def _ids(self) -> NDArray[np.int64]:
        return self._unit_store.by_id(self._unit_store.arrays.units["id"])

    def _rows(self, ids: Any) -> Rows:
        """The rows of some units in the store, which are not always those that they have in the public arrays."""
        return self._unit_store.rows_at(rows_of(self._ids(), ids, "ids", "unit", "crowd"))

    def _check_open(self, space: GridSpace, nodes: Nodes, verb: str) -> None:
        if len(walls := nodes[space.tables.costs.reshape(-1)[nodes] == np.inf]):
            where = "" if space.tables is self._search_space.tables else " in its world"
            raise ValueError(f"cannot {verb} a unit on {space.cell(int(walls[0]))}, which is a wall{where}")

    def _check_vacant(self, nodes: Nodes, leaving: Rows, verb: str) -> None:
        """Refuse cells that are given twice, or are taken by units other than those in the rows that are `leaving`."""
        space, arrays = self._search_space, self._unit_store.arrays
        occupants = arrays.reservations["occupant"][nodes]
        if len(taken := np.flatnonzero(occupants != NONE)) and len(taken := taken[~np.isin(occupants[taken], leaving)]):
            cell, holder = space.cell(int(nodes[taken[0]])), arrays.units["id"][occupants[taken[0]]]
            raise ValueError(f"cannot {verb} a unit on {cell}, where unit {holder} stands")
        if (twice := repeated(nodes)) is not None:
            raise ValueError(f"cannot {verb} two units on {space.cell(twice)}; a cell holds one")
