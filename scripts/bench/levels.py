"""Levels made of polygons, for meshes."""

import math
from typing import Any, NamedTuple

import numpy as np

from engine.pathing import NavMesh

from .library import grid_of
from .workload import Floats, Workload

_SQUARE = np.array([(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)])
_SPACING = 10  # Between obstacles, on average


class Level(NamedTuple):
    """A named level of polygons: its walkable ground and its obstacles."""

    name: str
    walkable: Any
    obstacles: Any = ()

    def mesh(self) -> NavMesh:
        return NavMesh(self.walkable, self.obstacles)


def blocks_at(centres: Floats, least: float, most: float, rng: np.random.Generator) -> Floats:
    """Rectangles at any angle, with sides in this range."""
    corners = (_SQUARE * rng.uniform(least, most, (len(centres), 1, 2)) / 2) @ (1, 1j)
    turned = corners * np.exp(1j * rng.uniform(0, math.tau, (len(centres), 1)))
    return centres[:, None] + np.stack([turned.real, turned.imag], axis=-1)


def scattered(name: str, count: int, least: float, most: float) -> Level:
    rng, side = np.random.default_rng(0), _SPACING * math.sqrt(count)
    return Level(name, (_SQUARE + 1) * side / 2, blocks_at(rng.uniform(0, side, (count, 2)), least, most, rng))


def rooms(side: int) -> tuple[Level, Floats]:
    """A square of rooms with two crates in each, and a door for a gap in every wall between two."""
    rng, steps = np.random.default_rng(0), 2 * _SPACING * np.arange(side)
    corners = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 1, 2)
    inner, gaps = corners[corners[:, 0, 0] > 0], rng.uniform(3, 2 * _SPACING - 3, (2, side * (side - 1), 1, 1))
    doors = np.concatenate([inner + gaps[0] * (0, 1) + _SQUARE, (inner + gaps[1] * (0, 1) + _SQUARE)[:, :, ::-1]])
    floors = corners + _SPACING + (_SPACING - 1) * _SQUARE
    crates = blocks_at(corners[:, 0].repeat(2, axis=0) + rng.uniform(5, 2 * _SPACING - 5, (2 * side**2, 2)), 2, 4, rng)
    return Level("Rooms", [*floors, *doors], crates), doors


def outline_of(work: Workload) -> Level:
    return level_of(work.name, NavMesh.from_grid(grid_of(work)))


def level_of(name: str, mesh: NavMesh) -> Level:
    import shapely

    return Level(name, shapely.coverage_union_all(shapely.polygons(mesh.triangles)))


def points_on(mesh: NavMesh, count: int, rng: np.random.Generator) -> Floats:
    """Random points, spread evenly over the ground that is joined to the mesh's biggest triangle."""
    triangles = mesh.triangles
    areas = abs(np.linalg.det(triangles[:, 1:] - triangles[:, :1]))
    areas *= mesh.connected(triangles.mean(axis=1), triangles[areas.argmax()].mean(axis=0))
    return np.einsum("nk,nkd->nd", rng.dirichlet((1, 1, 1), count), rng.choice(triangles, count, p=areas / areas.sum()))
