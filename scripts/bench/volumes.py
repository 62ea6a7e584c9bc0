"""Worlds of voxels: Warframe's levels with their queries, stand-ins for them, and hills for walkers."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from engine.pathing import Pathfinder, Scenarios, load_scenarios, load_voxels

from . import generate
from .catalog import Catalog
from .workload import Cells, Mask

SIZES = {"Simple": (105, 132, 105), "Complex": (246, 154, 205), "DA1": (389, 313, 511), "BC1": (853, 245, 321)}
_GENERATED_QUERIES = 1000


def pairs_of(starts: Cells, goals: Cells) -> list[tuple[Any, ...]]:
    """Queries as pairs of tuples of plain integers."""
    return list(zip(map(tuple, starts.tolist()), map(tuple, goals.tolist()), strict=True))


@dataclass(frozen=True)
class Flights:
    """A `.3dmap` file and queries on it. Their lengths are NaN unless they were published."""

    name: str
    file: Path
    queries: Scenarios

    def __len__(self) -> int:
        return len(self.queries)

    def sample(self, count: int) -> Self:
        rows, every = np.linspace(0, len(self) - 1, min(count, len(self)), dtype=int), self.queries
        return replace(self, queries=Scenarios(every.starts[rows], every.goals[rows], every.lengths[rows]))

    def pairs(self) -> list[tuple[Any, ...]]:
        return pairs_of(self.queries.starts, self.queries.goals)

    def air(self) -> Mask:
        """The world as a dense array, indexed `[z, y, x]`."""
        air = np.ones(np.loadtxt(self.file, int, usecols=(3, 2, 1), max_rows=1), bool)
        air[tuple(np.loadtxt(self.file, int, skiprows=1, ndmin=2).T[::-1])] = False
        return air


def hull(corner: Any, size: Any) -> Cells:
    """The cells of a hollow box."""
    walls = np.pad(np.zeros(np.subtract(size, 2), bool), 1, constant_values=True)
    return np.argwhere(walls) + corner


def wreckage(size: Any, count: int) -> Cells:
    """The solid cells of hulls that are full of holes, in the middle of a world."""
    rng, size = np.random.default_rng(0), np.array(size)
    hulls = [hull(rng.integers(size // 4, size * 5 // 8), 3 + rng.integers(0, size // 8 + 1)) for _ in range(count)]
    cells = np.unique(np.concatenate(hulls), axis=0)
    return cells[rng.random(len(cells)) < 0.98]


def flights(maps: Catalog, name: str, scratch: Path) -> Flights:
    """The Warframe level of that name in the folder of maps, or else a stand-in, which is written to `scratch`."""
    for file in maps.files(f"{name}.3dmap"):
        if (scenario := file.with_name(f"{file.name}.3dscen")).exists():
            return Flights(name, file, load_scenarios(scenario))
    file, size = scratch / f"{name}.3dmap", [side // maps.shrink for side in SIZES[name]]
    np.savetxt(file, solid := wreckage(size, 24), "%d", header="voxel {} {} {}".format(*size), comments="")
    world, rng = load_voxels(file), np.random.default_rng(0)
    ends = rng.choice(solid, (2, _GENERATED_QUERIES)) + rng.integers(-2, 3, (2, _GENERATED_QUERIES, 3))
    starts, goals = ends[:, world.connected(*ends)]
    return Flights(f"{name}'s stand-in (generated)", file, Scenarios(starts, goals, np.full(len(starts), np.nan)))


def hills(side: int, height: int = 64) -> NDArray[np.uint8]:
    """Hills with a few cliffs, and winding caves beneath. Blocks are of kinds 1, 2, 3 and 5, in terrain's patches."""
    relief = generate.blobs((side, side), 64, seed=5) + generate.blobs((side, side), 16, seed=6) / 4
    ground = height * (0.35 + 0.35 * relief) + 3 * (generate.blobs((side, side), 32, seed=7) > 0.7)
    rng, coarse = np.random.default_rng(8), (height // 8 + 2, side // 24 + 2, side // 24 + 2)
    one, other = (
        ndimage.zoom(rng.random(coarse, np.float32), (8, 24, 24), order=1)[:height, :side, :side] for _ in range(2)
    )
    levels = np.arange(height)[:, None, None]
    is_cave = (abs(one - 0.5) < 0.09) & (abs(other - 0.5) < 0.09) & (levels > 2)
    return ((levels < ground) & ~is_cave) * generate.patches(np.ones((side, side))).astype(np.uint8)


def short_trips(finder: Pathfinder[Any], starts: Cells) -> list[Cells]:
    """The walkers' paths of five to ten steps that lead a little way from some cells."""
    batch = finder.find_many(starts, finder.grid.nearest_open(starts + np.array([5, 3, 0])), max_cost=20, threads=1)
    return [path.cells for path in batch if 5 < len(path) <= 11]
