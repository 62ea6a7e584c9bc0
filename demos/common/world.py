"""A map as a game keeps it: terrain kinds for the eye, and a grid of their costs for the pathfinder."""

from enum import IntEnum
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from engine.pathing import FlowField, Grid, HexGrid

from .layout import Cell, Layout, as_cell, cells_where


class Terrain(IntEnum):
    """The kinds of ground that a cell can have."""

    GRASS = 0
    ROAD = 1
    BRIDGE = 2
    FOREST = 3
    MARSH = 4
    WATER = 5
    WALL = 6
    GATE = 7


COSTS = np.array([1, 1, 1, 2, 4, np.inf, np.inf, 1])  # Indexed by Terrain, so `COSTS[terrain]` is a whole map.


class World:
    """A demo's map. It keeps `terrain[y, x]`, which is drawn, in step with `grid`, which is searched."""

    def __init__(self, terrain: np.ndarray, grid: Grid | HexGrid) -> None:
        self.terrain = terrain
        self.grid = grid
        self.layout = Layout(grid.width, grid.height, grid.layout if isinstance(grid, HexGrid) else None)

    @classmethod
    def from_terrain(cls, terrain: np.ndarray, *, hexes: bool = False) -> Self:
        return cls(terrain, HexGrid(COSTS[terrain]) if hexes else Grid(COSTS[terrain]))

    @classmethod
    def from_grid(cls, grid: Grid | HexGrid) -> Self:
        """Make a world from a loaded map. Its costs stay as they are; dearer cells are shown as forest and marsh."""
        costs, cheapest = grid.costs, grid.costs.min()
        kinds = [Terrain.WALL, Terrain.MARSH, Terrain.FOREST]
        terrain = np.select([np.isinf(costs), costs >= 3 * cheapest, costs > cheapest], kinds, Terrain.GRASS)
        return cls(terrain.astype(np.uint8), grid)

    def is_open(self, cell: Cell) -> bool:
        return bool(np.isfinite(self.grid.costs[cell[1], cell[0]]))

    def paint(self, cell: Cell, kind: Terrain, radius: int = 0) -> None:
        """Lay a square of terrain around a cell, as one edit."""
        left, top = max(cell[0] - radius, 0), max(cell[1] - radius, 0)
        patch = self.terrain[top : cell[1] + radius + 1, left : cell[0] + radius + 1]
        patch[:] = kind
        self._lay((left, top), patch)

    def _lay(self, top_left: Cell, patch: np.ndarray) -> None:
        self.grid.set_region(top_left, COSTS[patch])

    def mainland(self, rng: np.random.Generator) -> np.ndarray:
        """The cells of the biggest connected region that a few random floods find."""
        unseen = np.isfinite(self.grid.costs)
        best = np.zeros_like(unseen)
        for _ in range(8):
            if unseen.sum() <= best.sum():
                break
            source = as_cell(rng.choice(cells_where(unseen)))
            region = np.isfinite(FlowField(self.grid, [source]).costs)
            best = max(best, region, key=np.count_nonzero)
            unseen &= ~region
        return cells_where(best)

    def nearest(self, cells: np.ndarray, spot: ArrayLike, count: int) -> np.ndarray:
        """The `count` cells that are nearest to `spot` in a straight line, the nearest first."""
        return cells[self.layout.distance(cells, spot).argsort(kind="stable")[:count]]

    def far_apart(self, cells: np.ndarray) -> tuple[Cell, Cell]:
        """Two of the cells, at opposite ends of the area that they cover."""
        first = cells[self.layout.distance(cells, cells.mean(axis=0)).argmax()]
        return as_cell(first), as_cell(cells[self.layout.distance(cells, first).argmax()])
