"""Agents on a navigation mesh."""

import functools
import math
import weakref
from typing import cast

import numpy as np
import shapely

from ..._core.portable import direction, length
from ..._core.saving import Record, pack, unpack
from ..._core.types import Floats
from ..._maps.mesh.level import Ground, Level
from ..._maps.mesh.mesh import NavMesh, mesh_space_of
from ..._maps.mesh.searcher import MeshSearcher
from ..._maps.mesh.space import MeshSpace, restored_snapshot
from ..._search.calls import call
from ...kernels.agents.arrays import GOING, AgentArrays
from ...kernels.agents.guidance import EDITED
from ...kernels.agents.mesh_routes import RIM, MeshTerrain, plan_routes, room_for
from ...kernels.agents.terrain import WALL_PIECE
from ..planning.record import are_nodes, require
from .world import EXACT_SIZES, SizeClass, World

_RUNGS = np.sqrt(np.sqrt([1 / 16, 1 / 8, 1 / 4, 1 / 2, 1]))  # A radius is rounded to one of these, times 2^n.
_SLIM = 0.998  # Routes are for a disc this much smaller, or a gap of just its width would be shut.
_MOST_HOLDERS, _SAMPLE = 1000, 16  # Each is an edit of a mesh, so they are taken in one in a step.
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
        if len(self.classes.keys() | set(np.unique(radii).tolist())) <= EXACT_SIZES:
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
        self._bare = self._snapshot  # With no holders, for when most of them go at once
        if record and self._solid:
            self._bare = (
                restored_snapshot(tolerance, record["bare"]) if record["bare"] else self._ground.snapshot(tolerance)
            )
        self._pool = unpack(record["pool"], "<f8").reshape(-1, 3).copy() if record else np.zeros((0, 3))
        require(np.isfinite(self._pool).all(), "routes")
        self._used, self._is_busy = len(self._pool), bool(record and record["is_busy"])
        self._searcher = MeshSearcher(self._snapshot, RIM + 1)
        self._bind()

    def plan(self, arrays: AgentArrays, news: int) -> None:
        solid = self._next_holders(arrays) if self._is_busy or self._has_ghosts() else self._solid
        if (news & EDITED or solid is not self._solid) and self._edit(solid):
            news |= EDITED
            arrays.agents["is_waiting"][self.rows] |= arrays.agents["mode"][self.rows] == GOING
        self._is_busy, searcher = len(self.rows) > 0 and self._dispatch(arrays, news), self._searcher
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
        bare = pack(self._bare.triangles, "<f8") if self._solid else None
        return super().record() | tables | {"bare": bare, "holders": self._solid, "is_busy": self._is_busy}

    def _has_ghosts(self) -> bool:
        """Are any obstacles left of agents that no longer hold there?"""
        return not self._solid.items() <= self._world.holders.items()

    def _next_holders(self, arrays: AgentArrays) -> Holders:
        """The holders that are obstacles, one change nearer to the world's. If most have gone, it starts from none."""
        solid, wanted = self._solid, self._world.holders
        if solid == wanted:
            return solid
        gone = {key: disc for key, disc in solid.items() if wanted.get(key) != disc}
        if 2 * len(gone) > len(solid):
            return {}
        changes = {key: disc for key, disc in wanted.items() if key not in solid} | gone
        key = list(changes)[self._most_in_the_way(arrays, np.array(list(changes.values()))[:, :2])]
        return (
            {other: disc for other, disc in solid.items() if other != key}
            if key in gone
            else solid | {key: wanted[key]}
        )

    def _most_in_the_way(self, arrays: AgentArrays, points: Floats) -> int:
        """Which of some points is nearest the straight line from an agent to its goal, judging by a sample of them."""
        going = self.rows[arrays.agents["mode"][self.rows] == GOING]
        sample = arrays.agents.take(going[:: len(going) // _SAMPLE + 1])
        x, y, dx, dy = sample["x"], sample["y"], sample["goal_x"] - sample["x"], sample["goal_y"] - sample["y"]
        x, y = points[:, :1] - x, points[:, 1:] - y
        share = ((x * dx + y * dy) / np.maximum(dx * dx + dy * dy, 1e-300)).clip(0, 1)
        return int(length(x - share * dx, y - share * dy).min(axis=1, initial=math.inf).argmin())

    @staticmethod
    def _with_holders(ground: Ground, holders: Holders) -> Ground:
        shapes = {~key: _octagon(x, y, radius + ground.radius) for key, (x, y, radius) in holders.items()}
        return Ground(ground.radius, ground.floor, {**ground.obstacles, **shapes})

    def _edit(self, solid: Holders) -> bool:
        ground = self._ground.following(self._world.level)
        whole = self._with_holders(ground, solid)
        self._bare = ground.snapshot_after(self._ground, self._bare)
        if is_changed := whole.obstacles.keys() != self._whole.obstacles.keys():
            self._snapshot = whole.snapshot_after(self._whole, self._snapshot) if solid else self._bare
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
        scratch = found, others, np.empty(len(walls.regions), np.int32), np.empty(0, WALL_PIECE)
        self.terrain = MeshTerrain(walls, surface, has_ground, *scratch, self._pool)


@functools.lru_cache(4 * _MOST_HOLDERS)
def _octagon(x: float, y: float, reach: float) -> shapely.Polygon:
    return shapely.Polygon(reach * _OCTAGON + (x, y))
