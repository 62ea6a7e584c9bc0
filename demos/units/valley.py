"""The generated battlefield: a river with one bridge, and a pair of portals far from it."""

import math

import numpy as np

from ..common.landscape import countryside
from ..common.layout import Cell
from ..common.world import Terrain, World

CELLS_PER_UNIT = 16
ASPECT = 1.87
MOST_UNITS = 250_000  # Their valley is under 4,096 cells wide, a texture size that graphics cards can all draw.


def check_units(units: int) -> None:
    if units > MOST_UNITS:
        raise ValueError(f"a generated map holds at most {MOST_UNITS:,} units, not {units:,}")


def make_valley(rng: np.random.Generator, units: int, *, hexes: bool = False) -> tuple[World, tuple[Cell, Cell]]:
    """A world with room for that many units, and the middles of its two camps."""
    check_units(units)
    height = max(84, round(math.sqrt(units * CELLS_PER_UNIT / ASPECT)))
    width = round(height * ASPECT)
    terrain = countryside(rng, width, height, feature=height / 7, rock=0.07)
    y, x = np.indices(terrain.shape) / height  # In map heights, so that the valley looks the same at any size.
    x, y = x - ASPECT / 2, y - 0.5
    from_river = np.abs(x - rng.uniform(0.04, 0.07) * np.sin(y * rng.uniform(7, 11)) * np.minimum(np.abs(y) * 4, 1))

    terrain[np.hypot(x / 3.2, y) < 0.18] = Terrain.GRASS
    terrain[np.abs(y - 0.03 * np.sin(x * 7) * np.abs(x)) < 0.02] = Terrain.ROAD
    terrain[from_river < 0.05] = Terrain.WATER
    terrain[(np.abs(x) < 0.07) & (np.abs(y) < 0.09)] = Terrain.BRIDGE

    world = World.from_terrain(terrain, hexes=hexes)
    _add_portals(world, rng)
    return world, ((width // 5, height // 2), (width - width // 5, height // 2))


def _add_portals(world: World, rng: np.random.Generator) -> None:
    """Join the north of the west bank to the south of the east bank."""
    land, size = world.mainland(rng), np.array([world.grid.width, world.grid.height])
    west, east = world.nearest(land, size * (0.4, 0.05), 1)[0], world.nearest(land, size * (0.6, 0.95), 1)[0]
    world.grid.add_link(tuple(west), tuple(east), 2.0, two_way=True)
