"""Agents on a grid. Their routes come from the crowd's planner."""

import math
from contextlib import AbstractContextManager
from typing import Any, cast

import numpy as np

from ..._core.saving import Record, pack, unpack
from ..._core.types import NOWHERE, Floats, Nodes
from ..._maps.grid.boxes import differences, whole_map
from ..._maps.grid.grid import Grid
from ..._maps.grid.links import link_changes
from ..._maps.grid.space import GridSpace, grid_space_of
from ..._maps.grid.tables import GridSnapshot
from ..._search.calls import call
from ..._search.lease import ReadLease
from ...kernels.agents.arrays import Herd
from ...kernels.agents.grid_lines import GridTerrain
from ...kernels.agents.grid_routes import FARTHEST_AIM, list_waypoints
from ..crowd.planner import Planner
from ..crowd.record import are_nodes, record_of, require, store_of
from ..crowd.store import UnitStore
from ..roster import Rows
from .squad import Squad, World

_RULES = {"diagonal": "no_cut", "diagonal_cost": math.sqrt(2), "wrap": None}  # What a disc can do, whatever cells may
_TOLL = 200  # What an agent that holds multiplies the cost of the ground by
_TOLLS_A_STEP = 96


def _held(lease: ReadLease) -> AbstractContextManager[GridSnapshot]:
    return cast("AbstractContextManager[GridSnapshot]", lease.hold())


class GridWorld(World):
    def __init__(self, grid: Grid, record: Record | None = None) -> None:
        self.source, self.squads = grid, {}
        self._original = cast(GridSpace, grid_space_of(grid))
        if self._original.options["wrap"] or self._original.unit_size > 1:
            kind = (
                "wraps" if self._original.options["wrap"] else "comes from for_size(); give the agents a radius instead"
            )
            raise ValueError(f"agents cannot walk on a grid that {kind}")
        self._lease = ReadLease(self._original.tables, accelerated=False)
        self._version: int | None = None
        if record:
            # A toll may be past the greatest cost that a user can give, so the tolls are laid afresh.
            self.space = GridSpace.from_record(record["copy"] | {"costs": record["ground"]}, "Agents")
            self.ground, self._tolled = unpack(record["ground"], "<f8").copy(), unpack(record["tolled"], "<i4")
            is_sound = self.space.shape == self._original.shape and self.space.options == _RULES
            require(
                is_sound and len(self.ground) == self.space.size and are_nodes(self._tolled, self.space.size), "maps"
            )
            require((self.ground > 0).all() and (np.diff(self._tolled) > 0).all(), "maps")
            self.space.editor.write_cells(self._tolled, self.ground[self._tolled] * _TOLL)
        else:
            with _held(self._lease) as snapshot:
                self.ground, self._tolled = snapshot.forward.costs.copy(), NOWHERE
            self.space = GridSpace(self.ground.reshape(self._original.shape), _RULES)
        self._untaken = NOWHERE  # Cells whose tolls have yet to be raised or lifted
        self._edges = self.space.tables.rules.edges
        if not record:
            self.catch_up(None)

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

    def new_squad(self, size: float, record: Record | None = None) -> Squad:
        require(size == int(size) and 1 <= size <= min(self.space.shape), "sizes")
        return GridSquad(self, self.space if size == 1 else self.space.for_size(int(size)), record)

    def catch_up(self, holders: np.ndarray | None) -> bool:
        space, cells, before = self.space, NOWHERE, self.space.tables.version
        if self._version != self._original.tables.version:
            with _held(self._lease) as snapshot:
                cells = self._copy_edits(snapshot)
        if holders is not None:
            self._untaken = np.setxor1d(self._tolled, self._cells_under(holders), assume_unique=True)
        if len(self._untaken):
            some, self._untaken = np.split(self._untaken, [_TOLLS_A_STEP])
            cells, self._tolled = np.append(cells, some), np.setxor1d(self._tolled, some, assume_unique=True)
        if len(cells):
            cells = np.unique(cells)
            space.editor.write_cells(cells, self.ground[cells] * np.where(np.isin(cells, self._tolled), _TOLL, 1))
        return space.tables.version != before

    def record(self) -> Record:
        return {"copy": self.space.record(), "ground": pack(self.ground, "<f8"), "tolled": pack(self._tolled, "<i4")}

    def _copy_edits(self, snapshot: GridSnapshot) -> Nodes:
        """Returns the cells whose ground has changed."""
        space, live = self.space, snapshot.forward.costs
        boxes = None if self._version is None else self._original.tables.changes_since(self._version)
        cells = differences(space.lattice, self.ground, live, whole_map(space.lattice) if boxes is None else boxes)
        if links := link_changes(space.tables.plain().forward.links, snapshot.forward.links):
            space.editor.add_links([(*pair, cost) for pair, cost in links.items()], False)
        if len(edges := self._edges.changes_to(snapshot.edges)):
            space.editor.set_edges(edges)
        self.ground[cells], self._edges, self._version = live[cells], snapshot.edges, snapshot.version
        return cells

    def _cells_under(self, holders: np.ndarray) -> Nodes:
        """Those whose squares they reach well into. Sorted."""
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


class GridSquad(Squad):
    def __init__(self, world: GridWorld, space: GridSpace, record: Record | None) -> None:
        super().__init__(record)
        self._ground, self._cells, self._space = world.ground, world.space.tables, space
        self._scouts = store_of(record, space, are_scouts=True) if record else UnitStore(space, 0, are_scouts=True)
        require(len(self._scouts.arrays.units) == len(self.rows), "units")
        snapshot = space.tables.plain()
        self._planner = Planner(space, snapshot, self._scouts, None, record)
        chunks = len(snapshot.connections.chunks.stale)
        self._scratch = np.zeros(FARTHEST_AIM + 1), np.zeros(chunks, np.uint8), np.zeros(4)
        self._bind()

    def enlist(self, rows: Rows, points: Floats) -> None:
        x, y = np.rint(points - self.terrain.shift).clip(0).astype(np.int32).T
        self._scouts.add(np.minimum(y * self._space.width + x, self._space.size - 1), np.ones(1))
        super().enlist(rows, points)
        self._bind()

    def discharge(self, stays: np.ndarray, renumbered: np.ndarray) -> None:
        gone = np.flatnonzero(~stays[self.rows])
        super().discharge(stays, renumbered)  # First, so that an interrupt leaves no agent without a scout.
        if len(gone):
            self._scouts.remove(gone)
        self._bind()

    def plan(self, herd: Herd, is_edited: bool) -> None:
        if not len(self.rows):
            return
        snapshot, planner = self._space.tables.plain(), self._planner
        self._scouts.recover()
        planner.take_in(snapshot)
        self._bind()
        self.terrain.memo[:] = -1
        planner.is_needed = self._dispatch(herd, is_edited) or is_edited or planner.has_work()
        planner.budget = self.budget
        planner.work(snapshot)
        self._scouts.arrays.clock["tick"] += 1
        self._bind()

    def path(self, herd: Herd, row: int) -> Floats:
        index = int(self.rows.searchsorted(row))
        out = np.empty((self._scouts.arrays.units["left"][index] + 1, 2))
        return out[: call(list_waypoints, self.terrain, herd, row, index, out)]

    def record(self) -> Record:
        return super().record() | self._planner.record(self._space.tables.plain()) | record_of(self._scouts)

    def _bind(self) -> None:
        cells: Any = self._cells.plain().forward
        shift = (self._space.unit_size - 1) / 2
        self.terrain = GridTerrain(cells, self._ground, self._planner.land, self._scouts.arrays, shift, *self._scratch)
