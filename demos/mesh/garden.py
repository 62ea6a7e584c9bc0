"""A walled garden with rocks that can be moved, a walker on the cheapest path, and a chase."""

import math
import time
from dataclasses import dataclass

import numpy as np

from engine.pathing import Pathfinder

from .chase import Chase
from .grounds import ROAD, SWAMP, Grounds

EXTENT = np.array([44.0, 24.0])
RADII = (0.0, 0.2, 0.4, 0.6, 0.8, 1.1, 1.5)
SPEED = 7.0
ROCKS = 18
DOOR_SECONDS, BRIDGE_SECONDS = 4.0, 7.0  # How often each is switched when there is no player


@dataclass
class Rock:
    """A convex obstacle that can be moved. `id` is what the mesh's `add_obstacle` returned for it."""

    outline: np.ndarray
    id: int


class Garden:
    """The game's state: the level, its rocks, the walker with its path to `target`, and the chase."""

    def __init__(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self.grounds = Grounds()
        self.level = self.grounds.level
        grass = self.level.for_costs({ROAD: 0, SWAMP: 0})
        self.rocks: list[Rock] = []
        while len(self.rocks) < ROCKS:
            rim = self._boulder()
            if grass.line_of_sight(rim.mean(axis=0), rim * 1.5 - rim.mean(axis=0) / 2).all():
                self.rocks.append(Rock(rim, self.level.add_obstacle(rim)))
        self.walker, self.target = np.array([3.5, 6.0]), np.array([40.0, 20.0])
        self.goal: np.ndarray | None = None  # Where the walker has been sent
        self.is_idle = False  # With no player, it picks its own goals, pushes rocks, and works the door and the bridge.
        self._clock = self._climbed = 0.0
        self.route, self.cost, self.find_seconds, self.edit_seconds = np.zeros((0, 2)), 0.0, 0.0, 0.0
        self.set_radius(RADII[2])
        self.chase = Chase(self.level, self._rng)

    def _boulder(self) -> np.ndarray:
        turns = (np.arange(sides := self._rng.integers(4, 8)) + self._rng.random(sides) * 0.6) * math.tau / sides
        rim = np.column_stack([np.cos(turns), np.sin(turns)]) * self._rng.uniform(0.6, 1.5, 2)
        return rim + self._rng.uniform((6, 3), EXTENT - 4)

    def set_radius(self, radius: float) -> None:
        self.finder = Pathfinder(self.level.for_radius(radius))

    def rock_at(self, point: np.ndarray) -> Rock | None:
        """The rock that covers a point, or None.

        Rocks are convex, so a point inside one is on the same side of all its edges.
        """
        for rock in reversed(self.rocks):
            edges, toward = np.roll(rock.outline, -1, axis=0) - rock.outline, point - rock.outline
            if (edges[:, 0] * toward[:, 1] >= edges[:, 1] * toward[:, 0]).all():
                return rock
        return None

    def move(self, rock: Rock, by: np.ndarray) -> None:
        began = time.perf_counter()
        self.level.remove_obstacle(rock.id)
        rock.outline = rock.outline + by
        rock.id = self.level.add_obstacle(rock.outline)
        self.edit_seconds = time.perf_counter() - began

    def _play_alone(self, seconds: float) -> None:
        self._clock += seconds
        if self.grounds.is_door_open == self._clock // DOOR_SECONDS % 2:
            self.grounds.switch_door()
        if self.grounds.is_bridge_down == self._clock // BRIDGE_SECONDS % 2:
            self.grounds.switch_bridge()
        self.move(self.rocks[self._rng.integers(ROCKS)], self._rng.normal(0, 0.2, 2))
        self.goal = self._rng.uniform(0, EXTENT) if self.goal is None else self.goal
        self.chase.run((self.walker - self.chase.agents.positions[0]).clip(-1, 1))

    def _walk(self, goal: np.ndarray, budget: float) -> None:
        """Move the walker towards a goal, along as much of the path as `budget` pays for.

        `up_to` never ends on the ladder, so what is left of the budget at its foot is saved for the climb.
        """
        path, budget = self.finder.find(self.walker, goal, partial=True), budget + self._climbed
        walked = path.up_to(budget)
        self.walker = walked.points[-1]
        self.goal, self._climbed = (goal, budget - walked.cost) if path.cost > budget else (None, 0.0)

    def update(self, seconds: float) -> None:
        if self.is_idle:
            self._play_alone(seconds)
        self.chase.agents.step(seconds)
        # A rock may have been dropped on the walker, or the bridge raised under it, or it may have grown.
        self.walker = np.array(self.finder.grid.nearest_open(self.walker.tolist()))
        if self.goal is not None:
            self._walk(self.goal, SPEED * seconds)
        began = time.perf_counter()
        path = self.finder.find(self.walker, self.target, partial=True)
        self.find_seconds += (time.perf_counter() - began - self.find_seconds) / 10
        self.route, self.cost = path.points, path.cost

    def summary(self) -> str:
        mesh = self.finder.grid
        found = f"a path that costs {self.cost:.2f} in {self.find_seconds * 1e6:.0f} µs"
        moved = f"   ·   a rock moved in {self.edit_seconds * 1e3:.1f} ms" * (self.edit_seconds > 0)
        return f"Radius {mesh.radius:g}   ·   {len(mesh.triangles)} triangles   ·   {found}{moved}"
