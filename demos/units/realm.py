"""The map of the strategy scene: a castle whose gate opens only for blue, a river, and quick roads."""

import math
from typing import NamedTuple

import numpy as np

from engine.pathing import Grid

from ..common.landscape import countryside
from ..common.layout import Cell
from ..common.world import COSTS, Terrain, World
from .valley import ASPECT, check_units

CELLS_PER_UNIT = 22
ROAD_COST = 0.6


class Realm(NamedTuple):
    world: World
    camps: tuple[Cell, Cell]  # Blue's and red's
    gate: np.ndarray  # A mask of the cells that are walls to red


def make_realm(rng: np.random.Generator, units: int) -> Realm:
    check_units(units)
    height = max(50, round(math.sqrt(units * CELLS_PER_UNIT / ASPECT)))
    width = round(height * ASPECT)
    terrain = countryside(rng, width, height, feature=height / 6, rock=0.05)
    y, x = np.indices(terrain.shape) / height  # In map heights, so that it looks the same at any size.
    x, y, cell = x - ASPECT / 2, y - 0.5, 1 / height

    terrain[np.hypot((x - 0.66) / 1.1, y) < 0.24] = Terrain.GRASS
    highway = np.abs(y + 0.08 * np.cos(np.clip(x / 0.4, -1, 1) * math.pi / 2) ** 2)
    terrain[highway < 0.14] = Terrain.GRASS
    terrain[(highway < 0.06) & (np.abs(x) < 0.66)] = Terrain.ROAD
    river = np.abs(x - 0.04 * np.sin((y + 0.08) * rng.uniform(6, 9))) < 0.045
    terrain[river] = Terrain.WATER
    terrain[river & (highway < 0.1)] = Terrain.BRIDGE
    terrain[river & (np.abs(y - 0.3) < 0.06)] = Terrain.MARSH  # A ford

    from_walls = np.maximum(np.abs(x + 0.66) - 0.21, np.abs(y) - 0.25)
    terrain[(from_walls < 0.08) & (terrain != Terrain.ROAD)] = Terrain.GRASS
    walls = (from_walls > -cell / 2) & (from_walls <= 1.5 * cell)
    gate = walls & (x > -0.66) & (np.abs(y) < 0.07)
    postern = walls & (y > 0) & (np.abs(x + 0.66) <= cell / 2)  # Too narrow for all but infantry
    terrain[walls & ~gate & ~postern] = Terrain.WALL
    terrain[gate] = Terrain.BRIDGE

    costs = COSTS.copy()
    costs[[Terrain.ROAD, Terrain.BRIDGE]] = ROAD_COST
    blue, red = ((round(width / 2 + side * 0.66 * height), height // 2) for side in (-1, 1))
    return Realm(World(terrain, Grid(costs[terrain])), (blue, red), gate)
