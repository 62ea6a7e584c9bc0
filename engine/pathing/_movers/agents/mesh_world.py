"""Agents on a navigation mesh."""

import functools
import math
import weakref
from typing import cast

import numpy as np
import shapely

from ..._core.portable import direction
from ..._core.saving import Record, pack, unpack
from ..._core.types import Floats
from ..._maps.mesh.level import Ground, Level
from ..._maps.mesh.mesh import NavMesh, mesh_space_of
from ..._maps.mesh.searcher import MeshSearcher
from ..._maps.mesh.space import MeshSpace, restored_snapshot
from ..._search.calls import call
from ...kernels.agents.arrays import GOING, AgentArrays
from ...kernels.agents.mesh_routes import MeshTerrain, plan_routes, room_for
from ..planning.record import are_nodes, require
from .world import SizeClass, World

_EXACT_SIZES = 6  # Each size has a mesh of its own, so further radii are rounded up
_RUNGS = np.sqrt(np.sqrt([1 / 16, 1 / 8, 1 / 4, 1 / 2, 1]))  # to one of these, times a power of two.
_SLIM = 0.998  # Routes are for a disc this much smaller, or a gap of just its width would be shut.
_HOLDERS_A_STEP, _MOST_HOLDERS = 1, 1000  # Each is an edit of a mesh.
_OCTAGON = direction(math.tau * (np.arange(8) + 0.5) / 8) / direction(math.pi / 8)[0]

Holders = dict[int, tuple[float, float, float]]  # The x, y and radius of each, by id


class MeshWorld(World):
    def __init__(self, mesh: NavMesh, record: Record | None = None) -> None:
        if mesh.radius:
            raise ValueError(f"agents need a NavMesh of radius 0, not {mesh.radius:g}; each has a radius of its own")
        self.source, self.classes = mesh, {}
        self._space = cast(MeshSpace, mesh_space_of(mesh))
        self.holders: Holders = {}
        if record:
            self.level = Level.from_record(record["level"])
            self.walls = restored_snapshot(self.level.tolerance, record["triangles"])
        else:
            self.level, self.walls = self._space.with_level()
        self._ground = Ground.of(self.level, 0.0)

    @property
    def span(self) -> float:
        return self.walls.span

    def sizes_for(self, radii: Floats) -> Floats:
        if radii.min(initial=math.inf) < 1e4 * self.level.tolerance:
            raise ValueError(f"a radius of {radii.min():g} is too small beside the coordinates of this mesh")
        if len(self.classes.keys() | set(np.unique(radii).tolist())) <= _EXACT_SIZES:
            return radii
        fractions, exponents = np.frexp(radii)
        rungs = np.ldexp(_RUNGS[_RUNGS.searchsorted(fractions)], exponents)
        return np.where(np.isin(radii, list(self.classes)), radii, rungs)

    def new_class(self, size: float, record: Record | None = None) -> SizeClass:
        require(0 < size < math.inf, "sizes")
        return MeshSizeClass(self, size, record)

    def catch_up(self, holders: np.ndarray | None) -> bool:
        if holders is not None:
            discs = holders[["id", "x", "y", "radius"]][:_MOST_HOLDERS].tolist()
            self.holders = {key: (x, y, radius) for key, x, y, radius in discs}
        if (level := self._space.with_level()[0]).version == self.level.version:
            return False
        ground = self._ground.following(level)
        if ground.obstacles.keys() != self._ground.obstacles.keys():
            self.walls = ground.snapshot_after(self._ground, self.walls)
        self._ground, self.level = ground, level
        return True

    def record(self) -> Record:
        return {"level": self.level.record(), "triangles": pack(self.walls.triangles, "<f8")}


class MeshSizeClass(SizeClass):
    def __init__(self, world: MeshWorld, radius: float, record: Record | None) -> None:
        super().__init__(record)
        self._world = weakref.proxy(world)  # It owns this size class, and a cycle would put off freeing both.
        self._ground = Ground.of(world.level, radius * _SLIM)
        self._solid: Holders = record["holders"] if record else {}  # Those that are obstacles so far
        self._whole = self._with_holders(self._ground, self._solid)
        tolerance = world.level.tolerance
        self._snapshot = (
            restored_snapshot(tolerance, record["triangles"]) if record else self._whole.snapshot(tolerance)
        )
        self._pool = unpack(record["pool"], "<f8").reshape(-1, 3).copy() if record else np.zeros((0, 3))
        require(np.isfinite(self._pool).all(), "routes")
        self._used, self._is_busy = len(self._pool), bool(record and record["is_busy"])
        self._searcher = MeshSearcher(self._snapshot)
        self._bind()

    def plan(self, arrays: AgentArrays, is_edited: bool) -> None:
        solid = self._next_holders() if self._is_busy else self._solid
        if (is_edited or solid is not self._solid) and self._edit(solid):
            is_edited = True
            arrays.agents["is_waiting"][self.rows] |= arrays.agents["mode"][self.rows] == GOING
        self._is_busy, searcher = len(self.rows) > 0 and self._dispatch(arrays, is_edited), self._searcher
        if self._is_busy:
            self._make_room(arrays, room_for(self.budget, len(searcher.out)))
            arguments = (searcher.loop(), searcher.ws, arrays, self.rows, self._cursors, searcher.out)
            self._used = call(plan_routes, self.terrain, *arguments, self._used, self.budget)

    def path(self, arrays: AgentArrays, row: int) -> Floats:
        return self._pool[arrays.agents["at"][row] + 1 : arrays.agents["stop"][row], :2][:-1]

    def fits(self, agents: np.ndarray) -> bool:
        return are_nodes(agents["stop"], self._used + 1) and are_nodes(agents["at"], agents["stop"] + 1)

    def record(self) -> Record:
        tables = {"triangles": pack(self._snapshot.triangles, "<f8"), "pool": pack(self._pool[: self._used], "<f8")}
        return super().record() | tables | {"holders": self._solid, "is_busy": self._is_busy}

    def _next_holders(self) -> Holders:
        """The holders that are obstacles, a few changes nearer to the world's. One that has moved first goes."""
        solid, wanted = self._solid, self._world.holders
        if solid == wanted:
            return solid
        gone = [key for key, disc in solid.items() if wanted.get(key) != disc][:_HOLDERS_A_STEP]
        come = [key for key in wanted if key not in solid][: _HOLDERS_A_STEP - len(gone)]
        return {key: disc for key, disc in solid.items() if key not in gone} | {key: wanted[key] for key in come}

    @staticmethod
    def _with_holders(ground: Ground, holders: Holders) -> Ground:
        shapes = {~key: _octagon(x, y, radius + ground.radius) for key, (x, y, radius) in holders.items()}
        return Ground(ground.radius, ground.floor, {**ground.obstacles, **shapes})

    def _edit(self, solid: Holders) -> bool:
        ground = self._ground.following(self._world.level)
        whole = self._with_holders(ground, solid)
        if is_changed := whole.obstacles.keys() != self._whole.obstacles.keys():
            self._snapshot = whole.snapshot_after(self._whole, self._snapshot)
        self._ground, self._whole, self._solid = ground, whole, solid
        self._bind()
        return is_changed

    def _make_room(self, arrays: AgentArrays, wanted: int) -> None:
        """Make room in the pool, dropping the waypoints that no agent has ahead of it."""
        if self._used + wanted <= len(self._pool):
            return
        ats, stops = arrays.agents["at"][self.rows], arrays.agents["stop"][self.rows]
        is_kept = (
            np.cumsum(np.bincount(ats, minlength=self._used + 1) - np.bincount(stops, minlength=self._used + 1))[:-1]
            > 0
        )
        kept, numbers = self._pool[: self._used][is_kept], np.append(0, np.cumsum(is_kept))
        self._pool, self._used = (np.concatenate([kept, np.zeros((len(kept) + 2 * wanted, 3))]), len(kept))
        arrays.agents["at"][self.rows], arrays.agents["stop"][self.rows] = numbers[ats], numbers[stops]
        self._bind()

    def _bind(self) -> None:
        surface = self._snapshot.surface
        if self._searcher.snapshot is not self._snapshot:
            self._searcher.bind(self._snapshot)
        found, others = np.empty((2, len(surface.regions)), np.int32)
        walls, has_ground = self._world.walls.surface, bool(surface.regions.any())
        self.terrain = MeshTerrain(walls, surface, has_ground, found, others, self._pool)


@functools.lru_cache(4 * _MOST_HOLDERS)
def _octagon(x: float, y: float, reach: float) -> shapely.Polygon:
    return shapely.Polygon(reach * _OCTAGON + (x, y))
