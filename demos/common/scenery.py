"""Draws a world: the ground, trees and reeds when the camera is close, and portals."""

import numpy as np

from . import palette
from .camera import Camera
from .cell_layer import CellLayer
from .layout import HEX_PITCH, cells_where
from .pen import Pen
from .world import Terrain, World

DETAIL_ZOOM = 18  # Pixels a cell from which plants are worth drawing.
CLUMP = np.array([(-0.17, -0.12), (0.19, -0.06), (-0.02, 0.18)])  # Where a cell's three plants stand.


class Scenery:
    """Draws a world's ground, plants and portals. The ground is coloured again after each edit."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._ground = CellLayer(world.layout)
        self._shown_version: int | None = None

    def draw(self, pen: Pen, camera: Camera, window_size: tuple[int, int]) -> None:
        if self._shown_version != self._world.grid.version:
            self._shown_version = self._world.grid.version
            self._ground.show(palette.ground_colours(self._world.terrain))
        self._ground.draw(camera, window_size)
        if camera.zoom >= DETAIL_ZOOM:
            trees = self._plants(Terrain.FOREST, camera, window_size)
            pen.discs(trees + 0.03, 0.18, (26, 54, 40, 255))
            pen.discs(trees, 0.16, (58, 108, 66, 255))
            reeds = self._plants(Terrain.MARSH, camera, window_size)
            pen.lines(reeds, reeds - (-0.03, 0.14), 0.04, (136, 132, 80, 255))
        portals = self._world.layout.centres(np.reshape([link[:2] for link in self._world.grid.links], (-1, 2)))
        radius = max(0.6, 9 / camera.zoom)
        pen.discs(portals, radius * 1.6, palette.faded(palette.VIOLET, 0.15))
        pen.rings(portals, radius, radius / 3, palette.VIOLET)
        pen.flush(camera, window_size)

    def _plants(self, kind: Terrain, camera: Camera, window_size: tuple[int, int]) -> np.ndarray:
        """The places of the plants on the cells of one kind that may be in view."""
        left, top = np.maximum(camera.to_world((0, 0)) - 1, 0).astype(int)
        right, bottom = np.maximum(camera.to_world(window_size) / HEX_PITCH + 1, 0).astype(int)
        cells = cells_where(self._world.terrain[top:bottom, left:right] == kind) + np.array([left, top])
        return (self._world.layout.centres(cells)[:, np.newaxis] + CLUMP).reshape(-1, 2)
