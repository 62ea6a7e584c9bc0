"""A walled garden with rocks that can be moved, a walker on the shortest path, and a chase."""

import math
import time
from dataclasses import dataclass

import numpy as np

from engine.pathing import NavMesh, Pathfinder

from .chase import Chase

EXTENT = np.array([44.0, 24.0])
RADII = (0.0, 0.2, 0.4, 0.6, 0.8, 1.1, 1.5)
SPEED = 9.0
ROCKS = 26

LAWN = [(1, 5), (6, 1), (20, 2), (27, 0.6), (40, 1.5), (43, 9), (41.5, 22), (30, 23.4), (22, 21), (9, 23), (1.5, 19)]
WALLS: list[list[tuple[float, float]]] = [
    [(13, 0), (13.7, 0), (14.7, 9), (10, 11), (9.7, 10.4), (13.9, 8.6)],
    [(15, 24), (14, 14), (14.7, 14), (15.7, 24)],
    [(33, 6), (38, 6), (38, 16), (32, 17.5), (31.8, 16.8), (37.3, 15.5), (37.3, 6.7), (33, 6.7)],
    [(23.5 + 3.4 * math.cos(turn), 11.5 + 2.6 * math.sin(turn)) for turn in np.arange(14) * math.tau / 14],
]


@dataclass
class Rock:
    outline: np.ndarray
    id: int


class Garden:
    def __init__(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self.level = NavMesh(LAWN, WALLS)
        self.lawn = self.level.triangles
        self.rocks: list[Rock] = []
        while len(self.rocks) < ROCKS:
            rim = self._boulder()
            if self.level.line_of_sight(rim.mean(axis=0), rim * 1.5 - rim.mean(axis=0) / 2).all():
                self.rocks.append(Rock(rim, self.level.add_obstacle(rim)))
        self.walker, self.target = np.array([3.5, 6.0]), np.array([40.0, 20.0])
        self.goal: np.ndarray | None = None  # Where the walker has been sent
        self.is_idle = False  # With no player, it picks its own goals and pushes rocks about.
        self.route, self.length, self.find_seconds, self.edit_seconds = np.zeros((0, 2)), 0.0, 0.0, 0.0
        self.set_radius(RADII[2])
        self.chase = Chase(self.level, self._rng)

    def _boulder(self) -> np.ndarray:
        turns = (np.arange(sides := self._rng.integers(4, 8)) + self._rng.random(sides) * 0.6) * math.tau / sides
        rim = np.column_stack([np.cos(turns), np.sin(turns)]) * self._rng.uniform(0.6, 1.5, 2)
        return rim + self._rng.uniform((6, 3), EXTENT - 4)

    def set_radius(self, radius: float) -> None:
        self.finder = Pathfinder(self.level.for_radius(radius))

    def rock_at(self, point: np.ndarray) -> Rock | None:
        """Rocks are convex, so a point inside one is on the same side of all its edges."""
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

    def update(self, seconds: float) -> None:
        if self.is_idle:
            self.move(self.rocks[self._rng.integers(ROCKS)], self._rng.normal(0, 0.2, 2))
            self.goal = self._rng.uniform(0, EXTENT) if self.goal is None else self.goal
            self.chase.run((self.walker - self.chase.agents.positions[0]).clip(-1, 1))
        self.chase.agents.step(seconds)
        # A rock may have been dropped on the walker, or it may have grown.
        self.walker = np.array(self.finder.grid.nearest_open(self.walker.tolist()))
        if self.goal is not None:
            path = self.finder.find(self.walker, self.goal, partial=True)
            self.walker = path.up_to(SPEED * seconds).points[-1]
            self.goal = self.goal if path.cost > SPEED * seconds else None
        began = time.perf_counter()
        path = self.finder.find(self.walker, self.target, partial=True)
        self.find_seconds += (time.perf_counter() - began - self.find_seconds) / 10
        self.route, self.length = path.points, path.cost

    def summary(self) -> str:
        mesh = self.finder.grid
        found = f"a path of {self.length:.2f} in {self.find_seconds * 1e6:.0f} µs"
        moved = f"   ·   a rock moved in {self.edit_seconds * 1e3:.1f} ms" * (self.edit_seconds > 0)
        return f"Radius {mesh.radius:g}   ·   {len(mesh.triangles)} triangles   ·   {found}{moved}"
