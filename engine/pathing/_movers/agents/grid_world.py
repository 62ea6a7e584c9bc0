"""Agents on a grid. Each size class has a planner."""

import math
import weakref
from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from ..._core.saving import Record, pack, unpack
from ..._core.types import NOWHERE, Floats, Nodes
from ..._maps.grid.discs import Disc, widest_alike
from ..._maps.grid.space import DISC_OPTIONS, GridSpace, grid_space_of
from ..._maps.grid.squares import SquareMap
from ..._search.calls import call
from ...kernels.agents.arrays import AgentArrays
from ...kernels.agents.grid_detours import find_detours
from ...kernels.agents.grid_lines import GridTerrain
from ...kernels.agents.grid_routes import FARTHEST_AIM, WIDEST, list_waypoints
from ...kernels.agents.guidance import EDITED
from ...kernels.agents.terrain import SKIN
from ...kernels.planning.arrays import NONE
from ...kernels.planning.zones import Land
from ..planning.memory import PlanningMemory
from ..planning.planner import Planner
from ..planning.record import are_nodes, require
from ..planning.table import RouteTable
from ..roster import Rows
from .world import EXACT_SIZES, SizeClass, World

_TOLL = 200  # What an agent that holds multiplies the cost of the ground by
_TOLLS_A_STEP = 96
_NO_ROOM = np.zeros(0, np.uint8)


class GridWorld(World):
    """A grid, and the cells on which its agents hold."""

    def __init__(self, grid: SquareMap[Any, Any], record: Record | None = None) -> None:
        self.source, self.classes = grid, {}
        self.space = space = cast(GridSpace, grid_space_of(grid))
        if space.options["wrap"] or space.unit_size > 1:
            kind = "wraps" if space.options["wrap"] else "comes from for_size(); give the agents a radius instead"
            raise ValueError(f"agents cannot walk on a grid that {kind}")
        self.lock, self._version = space.tables.lock, space.tables.version
        self.tolled = unpack(record["tolled"], "<i4").astype(np.int32) if record else NOWHERE
        require(are_nodes(self.tolled, space.size) and (np.diff(self.tolled) > 0).all(), "maps")
        self._untaken = NOWHERE  # Cells whose tolls have yet to be raised or lifted
        self._version -= bool(record and record["is_edited"])
        self.memory, self.token = PlanningMemory(space.size), object()  # The token names this world to the memory.

    def share(self, others: Sequence[World]) -> None:
        alike = [other for other in others if isinstance(other, GridWorld) and other.space.size == self.space.size]
        if alike and not self.classes:
            self.memory = alike[0].memory

    @property
    def span(self) -> float:
        return max(self.space.shape[-2:])

    def sizes_for(self, radii: Floats) -> Floats:
        rounded = np.maximum(np.ceil(2 * radii - 1e-9), 1) / 2
        if 2 * rounded.max(initial=0) > min(self.space.shape[-2:]):
            raise ValueError(f"a radius of {radii.max():g} does not fit on this grid; it is in cells, not pixels")
        sizes = widest_alike(radii)
        if len(self.classes.keys() | set(np.unique(sizes).tolist())) <= EXACT_SIZES:
            return sizes
        return np.where(np.isin(sizes, list(self.classes)), sizes, rounded)

    def check_points(self, points: Floats, role: str) -> None:
        width, height = self.space.width, self.space.height
        if len(outside := points[((points < -0.5) | (points > (width - 0.5, height - 0.5))).any(axis=1)]):
            raise ValueError(f"{role} has {tuple(outside[0].tolist())}, which is off the {width}x{height} grid")

    def new_class(self, size: float, record: Record | None = None) -> SizeClass:
        require(1 <= 2 * size <= min(self.space.shape[-2:]), "sizes")
        with self.lock:
            is_plain = size == 0.5 and self.space.options == DISC_OPTIONS
            space = self.space if is_plain else self.space.for_disc(size * SKIN)
            if record and not is_plain:
                space.tables.restore_preparation(record["preparation"])
            return GridSizeClass(self, space, size, record)

    def catch_up(self, holders: np.ndarray | None) -> bool:
        is_edited, self._version = self._version != self.space.tables.version, self.space.tables.version
        if holders is not None:
            self._untaken = np.setxor1d(self.tolled, self._cells_under(holders), assume_unique=True)
        if not len(self._untaken):
            return is_edited
        some, self._untaken = np.split(self._untaken, [_TOLLS_A_STEP])
        self.tolled = np.setxor1d(self.tolled, some, assume_unique=True)
        return True

    def record(self) -> Record:
        return {"tolled": pack(self.tolled, "<i4"), "is_edited": self._version != self.space.tables.version}

    def _cells_under(self, holders: np.ndarray) -> Nodes:
        """The cells whose squares these agents reach well into, in order."""
        found, width, height = [NOWHERE], self.space.width, self.space.height
        spans = np.ceil(holders["radius"])
        for span in np.unique(spans).astype(int):
            some, offsets = holders[spans == span], np.arange(-span, span + 1)
            x, y, radii = (some[name][:, None, None] for name in ("x", "y", "radius"))
            xs, ys = np.rint(x) + offsets, np.rint(y) + offsets[:, None]
            is_under = (
                np.maximum(abs(xs - x) - 0.5, 0) ** 2 + np.maximum(abs(ys - y) - 0.5, 0) ** 2 < (0.75 * radii) ** 2
            )
            found.append((ys.clip(0, height - 1) * width + xs.clip(0, width - 1))[is_under].astype(np.int32))
        return np.unique(np.concatenate(found))


class GridSizeClass(SizeClass):
    """Agents that plan as discs of one radius, on the grid for that."""

    _planned: GridTerrain

    def __init__(self, world: GridWorld, space: GridSpace, radius: float, record: Record | None) -> None:
        super().__init__(record)
        self._world = weakref.proxy(world)  # It owns this class, and a cycle would put off freeing both.
        self._space, self._spread = space, math.ceil(radius - 0.5)  # The cells by which a toll is widened
        self._room = space.derivation.room if isinstance(space.derivation, Disc) and radius > 0.5 else _NO_ROOM
        self._wants_detours = True  # The first step then loads the kernel, which a later one would wait for.
        self._table, self._tolled = RouteTable(self._space, world.memory.pool), None
        if record:
            self._table.restore(record)
        routes = self._table.records
        require(len(routes) == len(self.rows) and (routes["home"] == NONE).all(), "units")
        self._memory = world.memory
        self._planner = Planner(self._space, self._table, world.memory, _TOLL, None, record, world.token)
        chunks = len(self._planner.land.chunks.stale)
        self._scratch = np.zeros(FARTHEST_AIM + 1), np.zeros(chunks, np.uint8), np.zeros(WIDEST + 1)

    @property
    def terrain(self) -> GridTerrain:
        """The terrain of the last `plan`, with the pool as it is now. Any class may have had that repacked."""
        if self._planned.routes is not self._table.routes:
            self._planned = self._planned._replace(routes=self._table.routes)
        return self._planned

    @terrain.setter
    def terrain(self, terrain: GridTerrain) -> None:
        self._planned = terrain

    def add(self, rows: Rows, points: Floats) -> None:
        x, y = np.rint(points).clip(0).astype(np.int32).T
        self._table.add(self._table.blank(np.minimum(y * self._space.width + x, self._space.size - 1)))
        super().add(rows, points)
        self._memory.rebalance()

    def keep(self, stays: np.ndarray, renumbered: np.ndarray) -> None:
        own = stays[self.rows]
        super().keep(stays, renumbered)  # First, so that an interrupt leaves no agent without a route.
        if not own.all():
            self._table.keep(own, self._table.records[: len(own)][own])
            self._memory.rebalance()

    def plan(self, arrays: AgentArrays, news: int) -> None:
        if not len(self.rows):
            return
        planner, tolled = self._planner, self._world.tolled
        planner.budget = self.budget
        planner.follow_map(None if tolled is self._tolled else self._widened(tolled))
        planner.take_in(self._space.tables.plain())
        self._table.make_room()
        self.terrain, self._tolled = self._terrain(planner.land), tolled
        self.terrain.memo[:WIDEST] = -1
        if self._wants_detours:
            arguments = planner.local, planner.router.ws, arrays, self.rows, self._cursors, self.budget // 4
            self._wants_detours = call(find_detours, self.terrain, *arguments)
        if self._dispatch(arrays, news) or news & EDITED or planner.has_work():
            planner.allow_zone(int(self.terrain.memo[WIDEST]))
            planner.work()
        self._table.routes.progress["tick"] += 1

    def look_round(self, arrays: AgentArrays) -> bool:
        self._wants_detours |= super().look_round(arrays)
        return self._wants_detours

    def path(self, arrays: AgentArrays, row: int) -> Floats:
        index, land = int((self.rows == row).argmax()), self._planner.land
        out = np.empty((self._table.records["left"][index] + 1, 2))
        with self._world.lock:  # The map may have been edited since the last step.
            steps = self._space.tables.plain().forward._replace(costs=land.steps.costs, even_cost=land.steps.even_cost)
            return out[: call(list_waypoints, self._terrain(land._replace(steps=steps)), arrays, row, index, out)]

    def record(self) -> Record:
        with self._world.lock:
            tables = self._space.tables
            preparation = None if self._space is self._world.space else tables.preparation.record(tables)
            return super().record() | self._planner.record() | self._table.record() | {"preparation": preparation}

    def _widened(self, cells: Nodes) -> Nodes:
        """The cells in which this disc would overlap any of these, in order."""
        (y, x), offsets = np.divmod(cells, self._space.width), np.arange(-self._spread, self._spread + 1)
        xs = (x[:, None, None] + offsets).clip(0, self._space.width - 1)
        ys = (y[:, None, None] + offsets[:, None]).clip(0, self._space.height - 1)
        return np.unique(ys * self._space.width + xs).astype(np.int32) if self._spread else cells

    def _terrain(self, land: Land) -> GridTerrain:
        cells = self._world.space.tables.plain().forward
        return GridTerrain(cells, land, self._table.routes, self._room, *self._scratch)
