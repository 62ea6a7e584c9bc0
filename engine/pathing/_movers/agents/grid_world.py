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
from ...kernels.agents.cell_routes import FARTHEST_AIM
from ...kernels.agents.cells import WIDEST
from ...kernels.agents.grid_lines import GridTerrain
from ...kernels.agents.terrain import SKIN
from ...kernels.planning.zones import LiveMap
from ..planning.memory import PlanningMemory
from ..planning.record import are_nodes, require
from .planned import PlannedSizeClass
from .world import EXACT_SIZES, SizeClass, World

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


class GridSizeClass(PlannedSizeClass):
    """Agents that plan as discs of one radius, on the grid that is derived for that radius."""

    def __init__(self, world: GridWorld, space: GridSpace, radius: float, record: Record | None) -> None:
        super().__init__(space, world.memory, world.token, record)
        self._world = weakref.proxy(world)  # It owns this class, and a cycle would put off freeing both.
        self._spread = math.ceil(radius - 0.5)  # The cells by which a toll is widened
        self._room = space.derivation.room if isinstance(space.derivation, Disc) and radius > 0.5 else _NO_ROOM
        self._tolled: Nodes | None = None
        chunks = len(self._planner.live_map.chunks.stale)
        self._scratch = np.zeros(FARTHEST_AIM + 1), np.zeros(chunks, np.uint8), np.zeros(WIDEST + 1)

    def record(self) -> Record:
        with self._world.lock:
            tables = self._space.tables
            preparation = None if self._space is self._world.space else tables.preparation.record(tables)
            return super().record() | {"preparation": preparation}

    def _cells_at(self, points: Floats) -> Nodes:
        x, y = np.rint(points).clip(0).astype(np.int32).T
        return np.minimum(y * self._space.width + x, self._space.size - 1)

    def _new_tolls(self) -> Nodes | None:
        before, self._tolled = self._tolled, self._world.tolled
        return None if before is self._tolled else self._widened(self._world.tolled)

    def _widened(self, cells: Nodes) -> Nodes:
        """The cells in which this disc would overlap any of these, in order."""
        (y, x), offsets = np.divmod(cells, self._space.width), np.arange(-self._spread, self._spread + 1)
        xs = (x[:, None, None] + offsets).clip(0, self._space.width - 1)
        ys = (y[:, None, None] + offsets[:, None]).clip(0, self._space.height - 1)
        return np.unique(ys * self._space.width + xs).astype(np.int32) if self._spread else cells

    def _terrain(self, live_map: LiveMap) -> GridTerrain:
        cells = self._world.space.tables.plain().forward
        return GridTerrain(cells, live_map, self._table.routes, self._room, *self._scratch)
