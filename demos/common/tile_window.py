"""A window on a map of cells."""

import numpy as np
from numpy.typing import ArrayLike

from . import palette
from .cell_layer import CellLayer
from .layout import Cell
from .runner import Simulation
from .scenery import Scenery
from .window import DemoWindow
from .world import World


class TileWindow(DemoWindow):
    """A demo window that draws a `World` of squares or hexes, and knows which cell is under the mouse."""

    def __init__(self, simulation: Simulation, title: str, world: World) -> None:
        super().__init__(simulation, title, world.layout.extent)
        self.layout = world.layout
        self._scenery, self._tint = Scenery(world), CellLayer(world.layout)

    @property
    def hovered(self) -> Cell | None:
        """The cell under the mouse, unless a bar or panel hides it."""
        return self.layout.cell_at(self.camera.to_world(self.pointer)) if self.is_on_map else None

    def draw_ground(self) -> None:
        self._scenery.draw(self.pen, self.camera, self.size)

    def tint(self, *washes: tuple[ArrayLike, palette.Colour]) -> None:
        """Colour sets of cells, under whatever the pen draws. A later set replaces an earlier one where they meet."""
        colours = np.zeros((self.layout.height, self.layout.width, 4), np.uint8)
        for cells, colour in washes:
            x, y = np.asarray(cells, int).reshape(-1, 2).T
            colours[y, x] = colour
        self._tint.show(colours)
        self._tint.draw(self.camera, self.size)
