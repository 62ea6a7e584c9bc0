"""Two armies that keep changing camps, until the player gives some of their units other orders."""

import numpy as np

from ..common.layout import Cell, as_cell, cells_where
from ..common.world import World
from .forces import Forces
from .muster import muster
from .throng import Throng
from .walkers import Walkers

MODES = ("crowd", "paths")
SPEEDS = (10.0, 12.0)  # The slowest and fastest units, in cells a second.
TURN_ROUND_AT = 0.95  # The share of the marching units that must be at rest before the armies set off again.


class Battle(Forces):
    """The game in the "crowd" and "paths" modes. Its `mover`, a `Throng` or `Walkers`, moves the units."""

    def __init__(
        self, world: World, land: np.ndarray, camps: tuple[Cell, Cell], units: int, mode: str = "crowd", seed: int = 0
    ) -> None:
        """Muster the units on the cells of `land`, half around each camp."""
        rng = np.random.default_rng(seed)
        self._posts = muster(world, land, camps, units, rng)
        super().__init__(world, units)
        self.army = np.arange(units) % 2
        self.crossings = 0
        self._seed = seed
        self._speeds = rng.uniform(*SPEEDS, units)
        self._marching = np.ones(units, bool)
        self._rallies: list[tuple[np.ndarray, Cell]] = []  # The player's orders, kept for a change of mode.
        self.mover = self._make_mover(mode, self._posts[0])
        self._march()

    def positions(self) -> np.ndarray:
        return self.mover.positions()

    def send_selected(self, cell: Cell) -> Cell | None:
        """Send the selected units to a cell, or beside it if it is a wall. Returns where they are going."""
        goal = self.world.grid.nearest_open(cell)
        if goal is None or not self.selected.any():
            return None
        self._marching &= ~self.selected
        older = [(units[~self.selected[units]], spot) for units, spot in self._rallies]
        self._rallies = [rally for rally in older if len(rally[0])] + [(np.flatnonzero(self.selected), goal)]
        self._order(lambda: self.mover.gather(*self._rallies[-1]))
        return goal

    def resume_march(self) -> None:
        self._marching[:] = True
        self._rallies.clear()
        self._march()

    def switch_mode(self) -> None:
        """Hand the units, with their orders, to the other kind of mover."""
        cells = self._spread_out(self.mover.cells)
        if cells is not None:
            self.mover = self._make_mover(MODES[self.mover.name == MODES[0]], cells)
            self._march()
            for units, cell in self._rallies:
                self.mover.gather(units, self.world.grid.nearest_open(cell) or cell)

    def update(self, seconds: float) -> None:
        self._advance(self.mover.update, seconds)
        if self._marching.any() and self.mover.resting[self._marching].mean() >= TURN_ROUND_AT:
            self._turn_round_if_there()

    def summary(self) -> str:
        return (
            f"{self.mover.name.capitalize()} mode: {len(self.army):,} units, {(~self.mover.resting).sum():,} moving, "
            f"{self.selected.sum():,} selected, {self.mover.note()}   ·   {self._timings()}"
        )

    def _make_mover(self, mode: str, cells: np.ndarray) -> Throng | Walkers:
        if mode == "crowd":
            return Throng(self.world, cells, self._speeds, self._seed)
        return Walkers(self.world, cells, self._speeds)

    def _destinations(self) -> np.ndarray:
        return self._posts[(self.crossings + 1) % 2]

    def _march(self) -> None:
        if self._marching.any():
            self._order(lambda: self.mover.send(np.flatnonzero(self._marching), self._destinations()[self._marching]))

    def _turn_round_if_there(self) -> None:
        """Send the armies back once most of the marching units have reached their posts.

        Armies that have stopped short, at a blocked bridge say, wait for the way to open.
        """
        if (self.mover.cells == self._destinations()).all(axis=1)[self._marching].mean() > 0.5:
            self.crossings += 1
            self._march()

    def _spread_out(self, cells: np.ndarray) -> np.ndarray | None:
        """An open cell of its own for each unit, near where it stands, or None if the map has too few."""
        free = np.isfinite(self.world.grid.costs)
        if free.sum() < len(cells):
            return None
        spread = cells.copy()
        for unit, (x, y) in enumerate(cells.tolist()):
            if not free[y, x]:
                x, y = spread[unit] = _nearest_true(free, x, y)
            free[y, x] = False
        return spread


def _nearest_true(mask: np.ndarray, x: int, y: int) -> Cell:
    radius = 2
    while True:
        left, top = max(x - radius, 0), max(y - radius, 0)
        found = cells_where(mask[top : y + radius + 1, left : x + radius + 1]) + np.array([left, top])
        if len(found):
            return as_cell(found[np.hypot(*(found - (x, y)).T).argmin()])
        radius *= 2
