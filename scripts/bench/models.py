"""Levels made of triangles, with y up: Recast's samples, and generated ones."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.pathing import VoxelGrid, WalkerMap
from engine.pathing.formats._voxels.wavefront import read_wavefront

from .catalog import Catalog
from .workload import Floats

RECAST_SECONDS = {"nav_test": 0.022, "dungeon": 0.055}  # Recorded figures for Recast's bake of each sample

_BOX = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])


class Model(NamedTuple):
    """A level, and trips on it. A length is seen from above: inf if there is no route, and NaN if it is not known."""

    name: str
    vertices: Floats
    faces: NDArray[Any]
    starts: Floats
    goals: Floats
    lengths: Floats

    def bake(self) -> VoxelGrid:
        return VoxelGrid.from_triangles(self.vertices, self.faces, cell_size=0.3, cell_height=0.2, up="y")

    def ends_on(self, walkers: WalkerMap, trips: slice = slice(None)) -> tuple[Any, Any]:
        """The open cells nearest the starts and the goals."""
        starts, goals = (walkers.nearest_open(walkers.to_cells(ends[trips])) for ends in (self.starts, self.goals))
        return starts, goals


def walkers_on(world: VoxelGrid) -> WalkerMap:
    """The map for the walker that Detour's answers are for."""
    return world.for_walkers(height=2, climb=0.9, drop=0.9, radius=0.6)


def samples(maps: Catalog) -> list[Model]:
    """The Recast sample levels that the folder has, with Detour's answers."""
    found = []
    for name in RECAST_SECONDS:
        for file in maps.files(f"{name}.obj")[:1]:
            (vertices, faces), rows = read_wavefront(file), np.loadtxt(file.with_suffix(".tsv"), skiprows=1)
            triangles = [(face[0], face[at], face[at + 1]) for face in faces for at in range(1, len(face) - 1)]
            found.append(Model(name, vertices, np.array(triangles), rows[:, :3], rows[:, 3:6], rows[:, 6]))
    return found


def _slab(x0: float, x1: float, z0: float, z1: float, top: float, depth: float, rise: float = 0.0) -> Floats:
    """The corners of a box, whose end at `x1` is higher by `rise`."""
    return np.array([(x, y + up, z) for x, up in ((x0, 0), (x1, rise)) for y in (top - depth, top) for z in (z0, z1)])


def courtyard(trips: int = 300, degrees: float = 0.0) -> Model:
    """A yard with a house of two storeys, whose stairs lead up to a bridge, a terrace and a ramp back down.

    One plinth has no way up, which settles whether each trip has a route. The level is turned by `degrees`.
    """
    slabs = [
        _slab(0, 70, 0, 60, 0, 0.5),
        *(_slab(3 + 0.3 * step, 9, 20, 23, 0.2 * step + 0.2, 0.2) for step in range(20)),
        *(_slab(9, 29, 10, 34, 4, 0.3), _slab(9, 29, 10, 34, 8, 0.3)),  # The upper floor and the roof
        *(_slab(9, 29, z, z + 0.1, 7.7, 7.7) for z in (10, 33.9)),
        *(_slab(x, x + 0.1, z, z + 10, 7.7, 7.7) for x in (9, 28.9) for z in (10, 24)),  # Each end has doors.
        _slab(29, 45, 20.5, 23.5, 4, 0.25),  # The bridge
        _slab(45, 55, 14, 30, 4, 4),  # The terrace
        _slab(55, 65, 18, 24, 4, 0.3, -4),  # Its ramp
        _slab(30, 42, 42, 54, 3, 3),  # The plinth
        _slab(28.5, 30, 45, 50, 0, 0.2, 3),  # Too steep a way up it
    ]
    # Each is x0, x1, z0, z1 and a height. Trips end on these, and the last is the plinth's top.
    areas = np.array(
        [
            *((2, 68, 2, 8, 0), (2, 26, 37, 58, 0), (11, 27, 12, 32, 0), (31, 43, 12, 38, 0)),
            *((11, 27, 12, 32, 4), (30, 44, 21.7, 22.3, 4), (47, 53, 16, 28, 4), (32, 40, 44, 52, 3)),
        ]
    )
    rng = np.random.default_rng(0)
    x0, x1, z0, z1, y = areas[chosen := rng.integers(len(areas), size=(2, trips))].transpose(2, 0, 1)
    ends = np.stack([rng.uniform(x0, x1), y, rng.uniform(z0, z1)], axis=-1)
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turn = np.array([(cos, 0, -sin), (0, 1, 0), (sin, 0, cos)])
    faces = np.concatenate([_BOX + 8 * index for index in range(len(slabs))])
    lengths = np.where(np.not_equal(*(chosen == len(areas) - 1)), np.inf, np.nan)
    name = f"courtyard, turned {degrees:g}°" if degrees else "courtyard"
    return Model(name, np.concatenate(slabs) @ turn, faces, ends[0] @ turn, ends[1] @ turn, lengths)


def downs(side: float) -> Model:
    """Rolling ground with a few cliffs, which has a million triangles if it is 500 across."""
    count = round(side * 708 / 500)
    x, z = np.meshgrid(*[np.linspace(0, side, count + 1)] * 2)
    y = 6 * np.sin(x / 23) * np.cos(z / 31) + np.sin(x / 5 + z / 7) + 3.0 * (np.sin(x / 9) * np.sin(z / 9) > 0.8)
    vertices = np.stack([x, y, z], axis=-1)
    first = (np.arange(count)[:, None] * (count + 1) + np.arange(count)).reshape(-1, 1)
    faces = np.concatenate([first + np.array(corners) for corners in ((0, count + 1, 1), (1, count + 1, count + 2))])
    ends = vertices[None, 4, 4], vertices[None, 30, 4]
    return Model(f"downs, {side:g} across", vertices.reshape(-1, 3), faces, *ends, np.array([np.nan]))
