"""Agents on a navigation mesh."""

import math
import weakref

import numpy as np

from ..._core.portable import length
from ..._core.saving import Record, pack, unpack
from ..._core.types import Floats
from ..._maps.mesh.mesh import NavMesh, level_mesh_of
from ..._maps.mesh.searcher import MeshSearcher
from ..._maps.mesh.surface import span_of
from ..._search.calls import call
from ...kernels.agents.arrays import GOING, AgentArrays
from ...kernels.agents.guidance import EDITED
from ...kernels.agents.mesh_planning import RIM, plan_routes, room_for
from ...kernels.agents.mesh_routes import COLUMNS
from ..planning.record import are_nodes, require
from .mesh_replica import Holders, Replica
from .mesh_terrain import terrain_of
from .world import EXACT_SIZES, SizeClass, World, with_no_height

_SIZE_STEPS = np.sqrt(np.sqrt([1 / 16, 1 / 8, 1 / 4, 1 / 2, 1]))  # A radius is rounded to one of these, times 2^n.
_SLIM = 0.998  # Routes are for a disc this much smaller, or a gap of just its width would be shut.
_MOST_HOLDERS, _SAMPLE = 1000, 16  # Each is an edit of a mesh, so they are taken in one in a step.


class MeshWorld(World):
    """A mesh, and the agents that hold on it.

    Its walls stop agents as soon as they are built. Its size classes take turns at their own meshes, one in each step.
    """

    def __init__(self, mesh: NavMesh, record: Record | None = None) -> None:
        if mesh.radius:
            raise ValueError(f"agents need a NavMesh of radius 0, not {mesh.radius:g}; each has a radius of its own")
        self.source, self.classes = mesh, {}
        self.level_mesh = level_mesh_of(mesh)
        self.level, self.lock = self.level_mesh.level, self.level_mesh.level.lock
        self.holders: Holders = {}
        self.turn: float = record["turn"] if record else 0.0  # The size of the class that last had a turn

    @property
    def span(self) -> float:
        return span_of(self.level_mesh.tables.surface)

    @property
    def is_behind(self) -> bool:
        return any(each.is_behind for each in self.classes.values())

    def sizes_for(self, radii: Floats) -> Floats:
        if radii.min(initial=math.inf) < 1e4 * self.level.base.tolerance:
            raise ValueError(f"a radius of {radii.min():g} is too small beside the coordinates of this mesh")
        if len(self.classes.keys() | set(np.unique(radii).tolist())) <= EXACT_SIZES:
            return radii
        fractions, exponents = np.frexp(radii)
        rounded = np.ldexp(_SIZE_STEPS[_SIZE_STEPS.searchsorted(fractions)], exponents)
        return np.where(np.isin(radii, list(self.classes)), radii, rounded)

    def new_class(self, size: float, record: Record | None = None) -> SizeClass:
        require(0 < size < math.inf, "sizes")
        with self.lock:
            return MeshSizeClass(self, size, record)

    def catch_up(self, holders: np.ndarray | None) -> bool:
        if holders is not None:
            discs = holders[["id", "x", "y", "radius"]][:_MOST_HOLDERS].tolist()
            self.holders = {key: (x, y, radius) for key, x, y, radius in discs}
        for each in self.classes.values():
            each.catch_up()
        sizes = sorted(
            (size for size, each in self.classes.items() if each.wants_turn), key=lambda size: (size <= self.turn, size)
        )
        for size in sizes[:1]:
            self.turn, self.classes[size].has_turn = size, True
        return False

    def record(self) -> Record:
        return {"turn": self.turn}


class MeshSizeClass(SizeClass):
    """Agents that plan as discs of one radius, on a mesh of their own."""

    def __init__(self, world: MeshWorld, radius: float, record: Record | None) -> None:
        super().__init__(record)
        self._world = weakref.proxy(world)  # It owns this size class, and a cycle would put off freeing both.
        recipe = world.level_mesh.ground.recipe._replace(radius=radius * _SLIM)
        self._replica = Replica(world.level, recipe, world.level_mesh.is_prepared, record)
        self._pool = unpack(record["pool"], "<f8").reshape(-1, COLUMNS).copy() if record else np.zeros((0, COLUMNS))
        require(np.isfinite(self._pool).all(), "routes")
        self._used, self._is_busy = len(self._pool), bool(record and record["is_busy"])
        self._searcher = MeshSearcher(self._replica.tables, RIM + 1)
        self.has_turn, self._edit_flags = False, 0
        self._walls_binding: object = None

    @property
    def is_behind(self) -> bool:
        """Has this class yet to take in an edit, or to forget an agent that no longer holds?"""
        return bool(self._replica.waiting) or not self._replica.holders.items() <= self._world.holders.items()

    @property
    def wants_turn(self) -> bool:
        return self.is_behind or (self._is_busy and self._replica.holders != self._world.holders)

    def catch_up(self) -> None:
        self._edit_flags |= self._replica.catch_up(self._world.level_mesh.is_prepared)

    def plan(self, arrays: AgentArrays, events: int) -> None:
        if self.has_turn and self._replica.waiting:
            self._edit_flags |= self._replica.take_edits()
        elif self.has_turn:
            self._edit_flags |= self._replica.set_holders(self._next_holders(arrays))
        if is_edited := self._edit_flags > 0:
            events |= EDITED
            arrays.agents["edit_flags"][self.rows] |= self._edit_flags
        self._edit_flags, self.has_turn = 0, False
        searcher = self._searcher
        if (
            is_edited
            or searcher.binding is not self._replica.tables.binding
            or self._walls_binding is not self._world.level_mesh.tables.binding
        ):
            self._bind()
        self._is_busy = len(self.rows) > 0 and self._dispatch(arrays, events)
        if self._is_busy:
            self._make_room(arrays, room_for(self.budget, len(searcher.out)))
            arguments = (searcher.loop(), searcher.ws, arrays, self.rows, self._cursors, searcher.out)
            self._used = call(plan_routes, self.terrain, *arguments, self._used, self.budget)

    def path(self, arrays: AgentArrays, row: int) -> Floats:
        return with_no_height(self._pool[arrays.agents["at"][row] + 1 : arrays.agents["stop"][row], :2][:-1])

    def fits(self, agents: np.ndarray) -> bool:
        return are_nodes(agents["stop"], self._used + 1) and are_nodes(agents["at"], agents["stop"] + 1)

    def record(self) -> Record:
        with self._world.lock:
            routes = {"pool": pack(self._pool[: self._used], "<f8"), "is_busy": self._is_busy}
            return super().record() | self._replica.record() | routes

    def _next_holders(self, arrays: AgentArrays) -> Holders:
        """The holders that are obstacles, one change nearer to the world's. If most have gone, it starts from none."""
        solid, wanted = self._replica.holders, self._world.holders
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
        self._pool, self._used = (np.concatenate([kept, np.zeros((len(kept) + 2 * wanted, COLUMNS))]), len(kept))
        arrays.agents["at"][self.rows], arrays.agents["stop"][self.rows] = numbers[ats], numbers[stops]
        self._bind()

    def _bind(self) -> None:
        tables, walls = self._replica.tables, self._world.level_mesh.tables
        if self._searcher.binding is not tables.binding:
            self._searcher.bind(tables)
        has_costs = self._world.level_mesh.ground.cost_range != (1, 1) or tables.has_borders
        self.terrain, self._walls_binding = terrain_of(walls, tables, has_costs, self._pool), walls.binding
