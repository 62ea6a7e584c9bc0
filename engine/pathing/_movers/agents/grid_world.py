"""Agents on a grid. Each size class has a planner."""

import math
import weakref
from typing import cast

import numpy as np

from ..._core.saving import Record, pack, unpack
from ..._core.types import NOWHERE, Floats, Nodes
from ..._maps.grid.boxes import differences, whole_map
from ..._maps.grid.footprints import anchors_over
from ..._maps.grid.grid import Grid
from ..._maps.grid.space import GridSpace, grid_space_of
from ..._search.calls import call
from ...kernels.agents.arrays import AgentArrays
from ...kernels.agents.grid_lines import GridTerrain
from ...kernels.agents.grid_routes import FARTHEST_AIM, list_waypoints
from ...kernels.planning.arrays import NONE
from ...kernels.planning.zones import Land
from ..planning.planner import Planner
from ..planning.record import are_nodes, require
from ..planning.table import RouteTable
from ..roster import Rows
from .world import SizeClass, World

_RULES = {"diagonal": "no_cut", "diagonal_cost": math.sqrt(2), "wrap": None}  # What a disc can do, whatever cells may
_TOLL = 200  # What an agent that holds multiplies the cost of the ground by
_TOLLS_A_STEP = 96


def _space_of(grid: Grid) -> GridSpace:
    return cast(GridSpace, grid_space_of(grid))


class GridWorld(World):
    """Agents plan on the user's own grid if its diagonals are a disc's, and otherwise on a copy with those."""

    def __init__(self, grid: Grid, record: Record | None = None) -> None:
        self.source, self.classes = grid, {}
        self._original = original = _space_of(grid)
        if original.options["wrap"] or original.unit_size > 1:
            kind = "wraps" if original.options["wrap"] else "comes from for_size(); give the agents a radius instead"
            raise ValueError(f"agents cannot walk on a grid that {kind}")
        with original.tables.lock:
            self.lock, self._version = original.tables.lock, original.tables.version
            self.grid = grid if original.options == _RULES else Grid(original.tables.costs)
            self.space, self._copied = _space_of(self.grid), -1
            self.copy_edits()
        self.tolled = unpack(record["tolled"], "<i4").astype(np.int32) if record else NOWHERE
        require(are_nodes(self.tolled, original.size) and (np.diff(self.tolled) > 0).all(), "maps")
        self._untaken = NOWHERE  # Cells whose tolls have yet to be raised or lifted
        self._version -= bool(record and record["is_edited"])

    @property
    def span(self) -> float:
        return max(self.space.shape)

    def sizes_for(self, radii: Floats) -> Floats:
        sizes = np.maximum(np.ceil(2 * radii - 1e-9), 1)
        if sizes.max(initial=1) > min(self.space.shape):
            raise ValueError(f"a radius of {radii.max():g} does not fit on this grid; it is in cells, not pixels")
        return sizes

    def check_points(self, points: Floats, role: str) -> None:
        width, height = self.space.width, self.space.height
        if len(outside := points[((points < -0.5) | (points > (width - 0.5, height - 0.5))).any(axis=1)]):
            raise ValueError(f"{role} has {tuple(outside[0].tolist())}, which is off the {width}x{height} grid")

    def new_class(self, size: float, record: Record | None = None) -> SizeClass:
        require(size == int(size) and 1 <= size <= min(self.space.shape), "sizes")
        with self.lock:
            self.copy_edits()
            return GridSizeClass(self, self.grid.for_size(int(size)) if size > 1 else self.grid, record)

    def catch_up(self, holders: np.ndarray | None) -> bool:
        self.copy_edits()
        is_edited, self._version = self._version != self._original.tables.version, self._original.tables.version
        if holders is not None:
            self._untaken = np.setxor1d(self.tolled, self._cells_under(holders), assume_unique=True)
        if not len(self._untaken):
            return is_edited
        some, self._untaken = np.split(self._untaken, [_TOLLS_A_STEP])
        self.tolled = np.setxor1d(self.tolled, some, assume_unique=True)
        return True

    def record(self) -> Record:
        return {"tolled": pack(self.tolled, "<i4"), "is_edited": self._version != self._original.tables.version}

    def copy_edits(self) -> None:
        """Bring the copy up to date, if there is one."""
        space, tables = self.space, self._original.tables
        if space is self._original or self._copied == tables.version:
            return
        snapshot, boxes = tables.plain(), tables.changes_since(self._copied)
        own, live = space.tables.plain(), snapshot.forward
        boxes = whole_map(space.lattice) if boxes is None else boxes
        cells = np.unique(differences(space.lattice, own.forward.costs, live.costs, boxes))
        space.editor.add_links([(a, b, cost) for cost, a, b in own.links.changes_to(snapshot.links).tolist()], False)
        space.editor.set_edges(own.edges.changes_to(snapshot.edges))
        space.editor.write_cells(cells, live.costs[cells])
        self._copied = snapshot.version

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
    """Agents that plan as squares of n×n cells, on the grid for that size."""

    def __init__(self, world: GridWorld, grid: Grid, record: Record | None) -> None:
        super().__init__(record)
        self._world = weakref.proxy(world)  # It owns this class, and a cycle would put off freeing both.
        self._grid, self._space = grid, _space_of(grid)
        self._table, self._tolled = RouteTable(self._space), None
        if record:
            self._table.restore(record)
        routes = self._table.records
        require(len(routes) == len(self.rows) and (routes["home"] == NONE).all(), "units")
        self._planner = Planner(self._space, self._table, _TOLL, None, record)
        chunks = len(self._planner.land.chunks.stale)
        self._scratch = np.zeros(FARTHEST_AIM + 1), np.zeros(chunks, np.uint8), np.zeros(4)

    def add(self, rows: Rows, points: Floats) -> None:
        x, y = np.rint(points - (self._space.unit_size - 1) / 2).clip(0).astype(np.int32).T
        self._table.add(self._table.blank(np.minimum(y * self._space.width + x, self._space.size - 1)))
        super().add(rows, points)

    def keep(self, stays: np.ndarray, renumbered: np.ndarray) -> None:
        own = stays[self.rows]
        super().keep(stays, renumbered)  # First, so that an interrupt leaves no agent without a route.
        if not own.all():
            self._table.keep(own, self._table.records[: len(own)][own])

    def plan(self, arrays: AgentArrays, is_edited: bool) -> None:
        if not len(self.rows):
            return
        space, planner, tolled = self._space, self._planner, self._world.tolled
        planner.budget = self.budget
        planner.follow_map(None if tolled is self._tolled else anchors_over(space.lattice, tolled, space.unit_size))
        planner.take_in(space.tables.plain())
        self._table.make_room()
        self.terrain, self._tolled = self._terrain(planner.land), tolled
        self.terrain.memo[:] = -1
        if self._dispatch(arrays, is_edited) or is_edited or planner.has_work():
            planner.work()
        self._table.routes.progress["tick"] += 1
        if self.terrain.routes is not self._table.routes:
            self.terrain = self.terrain._replace(routes=self._table.routes)

    def path(self, arrays: AgentArrays, row: int) -> Floats:
        index, land = int(self.rows.searchsorted(row)), self._planner.land
        out = np.empty((self._table.records["left"][index] + 1, 2))
        with self._world.lock:  # The map may have been edited since the last step.
            self._world.copy_edits()
            steps = self._space.tables.plain().forward._replace(costs=land.steps.costs, even_cost=land.steps.even_cost)
            return out[: call(list_waypoints, self._terrain(land._replace(steps=steps)), arrays, row, index, out)]

    def record(self) -> Record:
        with self._world.lock:
            self._world.copy_edits()
            planned = self._planner.record() | self._table.record()
        # The grid for this size is saved for the sake of its prepared tables.
        return super().record() | planned | {"map": self._grid if self._world.grid is self._world.source else None}

    def _terrain(self, land: Land) -> GridTerrain:
        cells, shift = self._world.space.tables.plain().forward, (self._space.unit_size - 1) / 2
        return GridTerrain(cells, land, self._table.routes, shift, *self._scratch)
