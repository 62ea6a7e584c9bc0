"""A picture of one search, with cells in their true shape: rectangles, diamonds or hexagons."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.results import Path
from .._maps.grid.grid import Grid
from .._maps.grid.hexgrid import HexGrid
from ..formats._common import require

WALL, CHEAP, DEAR, OUTSIDE = (38, 42, 52), (242, 240, 232), (170, 140, 96), (120, 124, 132)
EXPLORED, ROUTE, START, GOAL = (70, 150, 235), (225, 55, 45), (30, 165, 80), (150, 50, 200)

_USUAL_SIDE, _LARGEST_SIDE, _LARGEST_TILE = 1024, 4096, 48  # Pixels.


def draw_search(
    grid: Grid | HexGrid, explored: NDArray[np.int32], path: Path, ends: tuple[tuple[int, int], tuple[int, int]]
) -> Any:
    """A Pillow image of the map, the cells that the search expanded, its path and its two ends."""
    pillow, drawing = (require(module, "pillow", "--picture") for module in ("PIL.Image", "PIL.ImageDraw"))
    view = _View(grid)
    image = pillow.fromarray(view.render(_cell_colours(grid.costs, explored)))
    pen = drawing.Draw(image)
    width = max(2, round(view.tile_pixels / 4))
    # A path that wraps round the map's edge is drawn in separate runs.
    breaks = np.flatnonzero(np.abs(np.diff(path.cells, axis=0)).max(axis=1) > 1) + 1
    for run in np.split(path.cells, breaks) if path else ():
        pen.line(view.pixels(run).ravel().tolist(), ROUTE, width, joint="curve")
    radius = max(5, view.tile_pixels / 3)
    for centre, colour in zip(view.pixels(np.array(ends)), (START, GOAL), strict=True):
        pen.ellipse([*(centre - radius), *(centre + radius)], colour)
    return image


class _View:
    """The map's world, scaled to fit a picture."""

    def __init__(self, grid: Grid | HexGrid) -> None:
        self._grid = grid
        tile = np.array(grid.tile_size)
        xs, ys = (np.clip([0, 1, side - 2, side - 1], 0, side - 1) for side in (grid.width, grid.height))
        corners = grid.to_world([(x, y) for x in xs for y in ys], y_up=False)
        self._corner = corners.min(axis=0) - tile / 2
        extent = corners.max(axis=0) + tile / 2 - self._corner
        tiles_across = extent.max() / tile.min()
        self.tile_pixels = min(np.clip(_USUAL_SIDE // tiles_across, 1, _LARGEST_TILE), _LARGEST_SIDE / tiles_across)
        self._scale = self.tile_pixels / tile.min()
        self._width, self._height = np.maximum(np.round(extent * self._scale), 1).astype(int)

    def pixels(self, cells: NDArray[np.integer]) -> NDArray[np.float64]:
        return (self._grid.to_world(cells, y_up=False) - self._corner) * self._scale

    def render(self, colours: NDArray[np.uint8]) -> NDArray[np.uint8]:
        picture = np.full((self._height, self._width, 3), OUTSIDE, np.uint8)
        for y, row in enumerate(picture):
            pixels = np.stack([np.arange(self._width), np.full(self._width, y)], axis=1) + 0.5
            cells = self._grid.to_cells(self._corner + pixels / self._scale, y_up=False)
            inside = ((cells >= 0) & (cells < (self._grid.width, self._grid.height))).all(axis=1)
            row[inside] = colours[cells[inside, 1], cells[inside, 0]]
        return picture


def _cell_colours(costs: NDArray[np.floating], explored: NDArray[np.int32]) -> NDArray[np.uint8]:
    colours = np.full((*costs.shape, 3), WALL, np.uint8)
    walkable = np.isfinite(costs)
    if walkable.any():
        dearness = np.log(costs[walkable] / costs[walkable].min())
        shades = np.linspace(CHEAP, DEAR, 256).astype(np.uint8)
        colours[walkable] = shades[(255 * dearness / (dearness.max() or 1)).astype(np.uint8)]
    x, y = explored.T
    colours[y, x] = (colours[y, x] + np.array(EXPLORED)) // 2
    return colours
