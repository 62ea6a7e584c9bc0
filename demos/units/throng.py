"""Units in a `Crowd`: one to a cell, giving way to each other. The crowd replans for itself after an edit."""

import numpy as np

from engine.pathing import Crowd

from ..common.layout import Cell
from ..common.world import World

TICKS_PER_SECOND = 12


class Throng:
    """Moves a battle's units as a `Crowd`.

    No unit is ever removed here, so a unit's number is also its row in the crowd's arrays.
    """

    name = "crowd"

    def __init__(self, world: World, cells: np.ndarray, speeds: np.ndarray, seed: int) -> None:
        """Put a unit on each of the cells. `speeds` are in cells a second, on ground that costs 1."""
        self._world = world
        self._crowd = Crowd(world.grid, seed=seed)
        self._ids = self._crowd.add(cells, speed=speeds / TICKS_PER_SECOND)
        self._fraction = 0.0  # How far the picture is between one tick and the next.

    @property
    def cells(self) -> np.ndarray:
        return self._crowd.cells

    @property
    def resting(self) -> np.ndarray:
        return self._crowd.arrived | self._crowd.stuck

    def positions(self) -> np.ndarray:
        return self._world.layout.centres(self._crowd.positions(self._fraction))

    def route(self, unit: int) -> np.ndarray:
        return np.vstack([self.cells[unit], self._crowd.path(self._ids[unit])])

    def note(self) -> str:
        return f"{self._crowd.stuck.sum():,} stuck"

    def send(self, units: np.ndarray, goals: np.ndarray) -> None:
        self._crowd.move_to(self._ids[units], goals)

    def gather(self, units: np.ndarray, cell: Cell) -> None:
        self._crowd.move_to(self._ids[units], cell)

    def update(self, seconds: float) -> None:
        self._fraction += seconds * TICKS_PER_SECOND
        while self._fraction >= 1:
            self._fraction -= 1
            self._crowd.step()
