"""A picture of a map and one search: a mesh's triangles, or cells in their true shape."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.extras import require
from .._core.types import Floats, Nodes
from .._maps.grid.grid import Grid
from .._maps.grid.hexgrid import HexGrid
from .._maps.mesh.mesh import NavMesh
from .mesh_flags import triangle_costs

WALL, CHEAP, DEAR, OUTSIDE = (38, 42, 52), (242, 240, 232), (170, 140, 96), (120, 124, 132)
EXPLORED, ROUTE, START, GOAL = (70, 150, 235), (225, 55, 45), (30, 165, 80), (150, 50, 200)
SEAM, SWEPT = (196, 204, 214), (240, 180, 170)

_USUAL_SIDE, _LARGEST_SIDE, _LARGEST_TILE, _BORDER = 1024, 4096, 48, 8  # Pixels.
_NO_CELLS: Nodes = np.zeros((0, 2), np.int32)


def check_name(picture: str | None) -> None:
    if picture and not picture.lower().endswith(".png"):
        raise ValueError(f"--picture writes a PNG, so its name must end in .png, not {picture!r}")


def _pillow() -> list[Any]:
    return [require(module, "pillow", "--picture") for module in ("PIL.Image", "PIL.ImageDraw")]


def draw_search(grid: Grid | HexGrid, explored: Nodes = _NO_CELLS, route: Nodes = _NO_CELLS, ends: Any = ()) -> Any:
    """A Pillow image of the map, the cells that the search expanded, its path and its two ends."""
    pillow, drawing = _pillow()
    view = _View(grid)
    image = pillow.fromarray(view.render(_cell_colours(grid.costs, explored)))
    pen = drawing.Draw(image)
    width = max(2, round(view.tile_pixels / 4))
    # A path that wraps round the map's edge is drawn in separate runs.
    breaks = np.flatnonzero(np.abs(np.diff(route, axis=0)).max(axis=1) > 1) + 1
    for run in np.split(route, breaks) if len(route) else ():
        pen.line(view.pixels(run).ravel().tolist(), ROUTE, width, joint="curve")
    _mark_ends(pen, view.pixels(np.array(ends)), max(5, view.tile_pixels / 3))
    return image


def draw_mesh(mesh: NavMesh, y_up: bool, route: Any = (), ends: Any = ()) -> Any:
    """A Pillow image of the triangles shaded by cost, a path as wide as the disc that takes it, and its two ends."""
    pillow, drawing = _pillow()
    parts = [np.reshape(points, (-1, 2)) * (1, -1 if y_up else 1) for points in (mesh.triangles, route, ends)]
    shown = next((points for points in parts if len(points)), np.zeros((1, 2)))
    extent = np.ptp(shown, axis=0) + 2 * mesh.radius
    scale, corner = _USUAL_SIDE / (extent.max() or 1), shown.min(axis=0) - mesh.radius
    corners, route, ends = ((points - corner) * scale + _BORDER for points in parts)
    image = pillow.new("RGB", (extent * scale + 2 * _BORDER).round().astype(int).tolist(), WALL)
    pen = drawing.Draw(image)
    for triangle, shade in zip(corners.reshape(-1, 6).tolist(), _shades(triangle_costs(mesh)).tolist(), strict=True):
        pen.polygon(triangle, tuple(shade), SEAM)
    for colour, width in ((SWEPT, round(2 * mesh.radius * scale)), (ROUTE, 3)) if len(route) else ():
        pen.line(route.ravel().tolist(), colour, width, joint="curve")
    _mark_ends(pen, ends.clip(0, image.size), max(6, mesh.radius * scale))
    return image


def _mark_ends(pen: Any, centres: Floats, radius: float) -> None:
    for centre, colour in zip(centres, (START, GOAL), strict=False):
        pen.ellipse([*(centre - radius), *(centre + radius)], colour)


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


def _shades(costs: NDArray[np.floating]) -> NDArray[np.uint8]:
    dearness = np.log(costs / costs.min(initial=np.inf))
    shades = np.linspace(CHEAP, DEAR, 256).astype(np.uint8)
    return shades[(255 * dearness / (dearness.max(initial=0) or 1)).astype(np.uint8)]


def _cell_colours(costs: NDArray[np.floating], explored: NDArray[np.int32]) -> NDArray[np.uint8]:
    colours = np.full((*costs.shape, 3), WALL, np.uint8)
    walkable = np.isfinite(costs)
    colours[walkable] = _shades(costs[walkable])
    x, y = explored.T
    colours[y, x] = (colours[y, x] + np.array(EXPLORED)) // 2
    return colours
