"""The map of the strategy scene: a castle whose gate opens only for blue, a river, and quick roads."""

import math

import numpy as np

from engine.pathing import Grid

from ..common.landscape import countryside
from ..common.layout import Cell
from ..common.world import Terrain, World
from .valley import ASPECT, check_units

CELLS_PER_UNIT = 22


class Realm(World):
    """The world of the "agents" mode, in which all units share one grid.

    The grid's cells are all open, and their kinds tell each troop where it may go.
    """

    grid: Grid

    def __init__(self, terrain: np.ndarray, grid: Grid, land: np.ndarray, camps: tuple[Cell, Cell]) -> None:
        super().__init__(terrain, grid)
        self.land, self.camps = land, camps  # The cells on which units may muster; blue's camp and red's

    def _lay(self, top_left: Cell, patch: np.ndarray) -> None:
        self.grid.set_region(top_left, np.ones(patch.shape), kinds=patch)


def realm_of(rng: np.random.Generator, world: World) -> Realm:
    """Take over a loaded map. Open cells keep their costs, and walls become a kind of ground that fliers can cross."""
    assert isinstance(world.grid, Grid)
    land, costs = world.mainland(rng), world.grid.costs
    walls = np.isinf(costs)
    kinds = np.where(walls, Terrain.WALL, Terrain.GRASS)
    world.grid.set_region((0, 0), np.where(walls, costs.min(), costs), kinds=kinds)
    return Realm(world.terrain, world.grid, land, world.far_apart(land))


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
    terrain[gate] = Terrain.GATE

    blue, red = ((round(width / 2 + side * 0.66 * height), height // 2) for side in (-1, 1))
    land = World.from_terrain(terrain).mainland(rng)
    return Realm(terrain, Grid(np.ones(terrain.shape), kinds=terrain), land, (blue, red))
