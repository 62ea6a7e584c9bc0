"""Agents on the surface of a voxel world. Their plane is the world seen from above, in its own units."""

import contextlib
import dataclasses
import math
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ..._core.checks import show
from ..._core.portable import length
from ..._core.saving import Record
from ..._core.types import NOWHERE, Floats, Mask, Nodes
from ..._maps.base import space_of
from ..._maps.mesh.points import rows_of_numbers
from ..._maps.surface.space import SurfaceSpace
from ..._maps.surface.walker import MAX_RADIUS
from ..._maps.surface.walker_map import WalkerMap
from ..._maps.voxels.frame import AXES
from ..._search.calls import call, listing
from ..._search.hierarchy.table import TooBig
from ...kernels.agents.arrays import LONGEST_MOVE, AgentArrays
from ...kernels.agents.cell_routes import FARTHEST_AIM
from ...kernels.agents.surface_ground import SurfaceTerrain
from ...kernels.agents.surface_lines import follow_ground
from ...kernels.agents.surface_places import FOUND_KEY, NEARBY, list_covered
from ...kernels.agents.terrain import TRAP
from ...kernels.planning.zones import LiveMap
from ..planning.memory import PlanningMemory
from ..planning.record import require
from ..planning.surface import NumberedSurface
from .planned import PlannedSizeClass
from .world import EXACT_SIZES, SizeClass, World

_TOLLS_A_STEP = 512
_SHY_OF_CORNER = 0.9995  # Of a cell. A spot there is on its own cell's block, and on no neighbour's.


def _is_on_corner(size: float) -> bool:
    """Does a disc of this radius, in cells, span an even number of them?"""
    return math.ceil(2 * size) % 2 == 0


def _widest_alike(radius: float) -> float:
    """The greatest radius of a disc that covers the same cells as one of this radius does."""
    most = max(math.ceil(2 * radius), 1) / 2
    gaps = (np.arange(math.ceil(most) + 1) - (0 if _is_on_corner(most) else 0.5)).clip(0)
    reaches = length(gaps, gaps[:, None])
    return float(reaches[reaches >= radius].min(initial=most))


class SurfaceWorld(World):
    """The world of agents on a `WalkerMap`. A class's size is its radius in cells, which replaces the map's own."""

    def __init__(self, walkers: WalkerMap, record: Record | None = None) -> None:
        self.source, self.classes = walkers, {}
        self.space = space = cast(SurfaceSpace, space_of(walkers))
        self.lock, self._axes = space.tables.lock, AXES[space.frame.up]
        self.height = (space.footings.footings.rules.height + 0.5) * space.frame.cell_height  # A floor is no nearer.
        self._version = walkers.version - bool(record and record["is_edited"])
        self._prepared: object = None  # How the user's map was prepared at the last step

    @property
    def frame(self) -> str:
        size, height, up, offset = dataclasses.astuple(self.space.frame)
        return f"a WalkerMap with {up} up, and cells of {size!r} by {height!r} from {offset}"

    @property
    def span(self) -> float:
        return max(self.source.size[:2]) * self.space.frame.cell_size

    def to_plane(self, points: Any, role: str, *, are_goals: bool = False) -> Floats:
        """A user's points in the plane. A point that is near the ground is put on it, unless it is a goal."""
        points = self._checked(points, role)
        if not are_goals:
            cells = self.source.to_cells(points)
            is_standing = self.space.has_footings(cells)
            points[is_standing, self._axes[2]] = self.source.to_world(cells[is_standing])[:, self._axes[2]]
        return np.ascontiguousarray(points[:, self._axes])

    def from_plane(self, points: Floats) -> Floats:
        return np.ascontiguousarray(points[:, self._axes])

    def vectors_to_plane(self, vectors: Any, role: str) -> Floats:
        """A user's vectors in the plane. The part that points up is dropped, since agents follow the ground."""
        rows = rows_of_numbers(vectors, role, "two or three numbers, or an array of such rows", (2, 3))
        return rows if rows.shape[1] == 2 else np.ascontiguousarray(rows[:, self._axes[:2]])

    def vectors_from_plane(self, vectors: Floats) -> Floats:
        return self.from_plane(np.column_stack([vectors, np.zeros(len(vectors))]))

    def are_near(self, agents: NDArray[Any], point: Any, distance: float) -> Mask:
        if len(centre := self._checked(point, "point")) != 1:
            raise TypeError(f"point must be one (x, y, z) point, not {show(point)}")
        x, y, z = centre[0, self._axes]
        return length(length(agents["x"] - x, agents["y"] - y), agents["z"] - z) <= distance

    def check_points(self, points: Floats, role: str) -> None:
        frame = self.space.frame
        with self.lock:
            low, high = self.space.bounds.reshape(2, 3)[:, :2] * frame.cell_size + frame.offset[:2]
        if len(outside := points[((points < low) | (points > high)).any(axis=1)]):
            names = ["xyz"[axis] for axis in self._axes[:2]]
            at = " and ".join(f"{name} = {value:g}" for name, value in zip(names, outside[0], strict=True))
            raise ValueError(f"{role} has a point at {at}, which is off the world; here {frame.up} is up")

    def sizes_for(self, radii: Floats) -> Floats:
        cell = self.space.frame.cell_size
        if radii.max(initial=0) > MAX_RADIUS * cell:
            raise ValueError(
                f"a radius of {radii.max():g} is too big for cells of {cell:g}; the limit is {MAX_RADIUS} cells"
            )
        own = np.minimum(radii / cell * (1 - 1e-9), MAX_RADIUS)
        distinct, which = np.unique(own, return_inverse=True)
        rounded = np.maximum(np.ceil(2 * own), 1) / 2
        if len(distinct) > 64 * EXACT_SIZES:
            return rounded
        sizes = np.array([_widest_alike(each) for each in distinct.tolist()])[which]
        if len(self.classes.keys() | set(sizes.tolist())) <= EXACT_SIZES:
            return sizes
        return np.where(np.isin(sizes, list(self.classes)), sizes, rounded)

    def new_class(self, size: float, record: Record | None = None) -> SizeClass:
        require(0.5 <= size <= MAX_RADIUS, "sizes")
        radius = size * self.space.frame.cell_size * (size > 0.5)
        walker = dataclasses.replace(self.space.walker, radius=radius, diagonal="no_cut", on_corner=_is_on_corner(size))
        with self.lock:
            walkers = record["walkers"] if record else self.space.map_for(walker)
            require(isinstance(walkers, WalkerMap) and cast(SurfaceSpace, space_of(walkers)).walker == walker, "maps")
            self._prepare_alike(walkers)
            return SurfaceSizeClass(walkers, size, record)

    def catch_up(self, holders: np.ndarray | None) -> bool:
        is_edited, self._version = self._version != self.source.version, self.source.version
        wanted = self.space.tables.preparation
        before, self._prepared = self._prepared, (wanted.has_landmarks, wanted.max_bytes)
        for size_class in self.classes.values() if before != self._prepared else ():
            self._prepare_alike(size_class.walkers)
        return any([is_edited, *(each.catch_up(holders, is_edited) for each in self.classes.values())])

    def record(self) -> Record:
        return {"is_edited": self._version != self.source.version}

    def _prepare_alike(self, walkers: WalkerMap) -> None:
        """Give the map of a size class the tables that the user's has, unless its hierarchy would be far bigger."""
        wanted, own = self.space.tables.preparation, space_of(walkers).tables.preparation
        if wanted.max_bytes is not None and own.max_bytes is None:
            with contextlib.suppress(TooBig):
                walkers.prepare(hierarchy=True, max_bytes=2 * wanted.max_bytes)
        if wanted and not own:
            walkers.prepare(max_bytes=2**62)

    @staticmethod
    def _checked(points: Any, role: str) -> Floats:
        return rows_of_numbers(points, role, "an (x, y, z) point or an (n, 3) array of numbers", (3,))


class SurfaceSizeClass(PlannedSizeClass):
    """Agents that plan as discs of one radius, on the `WalkerMap` for that radius."""

    def __init__(self, walkers: WalkerMap, size: float, record: Record | None) -> None:
        self.walkers, self._surface = walkers, cast(SurfaceSpace, space_of(walkers))
        space = NumberedSurface(self._surface, has_level_zones=True)
        super().__init__(space, PlanningMemory(space.size), None, record)
        frame, prices = self._surface.frame, self._surface.footings.footings.rules.prices
        has_traps = prices[prices < np.inf].max(initial=0) > TRAP * prices.min()
        self._frame = *frame.offset, frame.cell_size, frame.cell_height, _SHY_OF_CORNER if _is_on_corner(size) else 0.5
        self._has_traps, near = bool(has_traps), int(2 * ((1 + LONGEST_MOVE) * size + NEARBY + 1)) ** 2
        self._scratch = np.zeros(FARTHEST_AIM + 1), np.zeros(near, np.int32), np.zeros(4 * near, np.int32)
        self._memo = np.zeros(FOUND_KEY + 1, np.int64)
        self._holders, self._untaken = np.zeros((0, 5)), NOWHERE  # The second has the nodes whose tolls must change.
        self._tolled: Nodes | None = None  # Those that have tolls, until the planner has heard of them

    @property
    def _line_budget(self) -> int:
        """The work for taking aim, and again for decisions. A line takes about twice as long as on a grid."""
        return self.budget // 4

    def catch_up(self, holders: np.ndarray | None, is_edited: bool) -> bool:
        """Take in new numbers for nodes, and any new obstacles. True if some tolls have changed."""
        self._follow_numbers()
        if holders is not None:
            self._holders = np.column_stack([holders[name] for name in ("x", "y", "z", "radius", "height")])
        tolled = self._planner.tolled
        if holders is not None or (is_edited and len(self._holders)):
            covered = listing(call, list_covered, self._terrain(self._planner.live_map), self._holders)
            self._untaken = np.setxor1d(tolled, covered)
        if not len(self._untaken) or not len(self.rows):
            return False
        some, self._untaken = np.split(self._untaken, [_TOLLS_A_STEP])
        self._tolled = np.setxor1d(tolled, some, assume_unique=True)
        return True

    def decide(self, arrays: AgentArrays) -> bool:
        call(follow_ground, self.terrain, arrays, self.rows)
        return super().decide(arrays)

    def path(self, arrays: AgentArrays, row: int) -> Floats:
        with self._space.tables.lock:
            self._follow_numbers()
            return super().path(arrays, row)

    def record(self) -> Record:
        return super().record() | {"walkers": self.walkers}

    def _follow_numbers(self) -> None:
        """Make this class's tables anew if the map has more nodes, or has given some to other cells."""
        self._surface.tables.plain()
        if (old := self._space).is_outdated:
            table, space = self._table, NumberedSurface(self._surface, has_level_zones=True)
            self._plan_on(space, PlanningMemory(space.size), None, super().record())
            old.holders.discard(table)

    def _cells_at(self, points: Floats) -> Nodes:
        return np.zeros(len(points), np.int32)

    def _new_tolls(self) -> Nodes | None:
        tolled, self._tolled = self._tolled, None
        return tolled

    def _terrain(self, live_map: LiveMap) -> SurfaceTerrain:
        maps = self._surface.tables.plain().forward, live_map, self._table.routes, self._surface.store.blocks
        return SurfaceTerrain._make((*maps, *self._frame, self._has_traps, *self._scratch, self._memo))
