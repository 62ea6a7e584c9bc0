"""A crowd that goes from camp to camp on foot."""

import numpy as np

from engine.pathing import Crowd

from .land import UP, Block, Cell, Land

TICK = 0.1  # Seconds.
SPEEDS = 0.3, 0.45  # The least and the most cost that a walker covers in a tick.
COSTS = {Block.WATER: 0, Block.LEAVES: 0, Block.ROAD: 0.6, Block.WOOD: 0.6, Block.SAND: 1.5}


class Walkers:
    """The people on foot, who move as one `Crowd` from each camp to the next.

    `bound_for` has the number of the camp that each is going to, and `routes` the cells that it means to walk.
    """

    def __init__(self, land: Land, camps: list[Cell], count: int, rng: np.random.Generator) -> None:
        self.map = land.world.for_walkers(height=2, climb=1, drop=3, costs=COSTS)
        self.crowd, self.camps, self.arrivals = Crowd(self.map), np.array(camps), 0
        cells = self.map.open_cells
        cells = cells[self.map.connected(cells, camps[0])]
        self.ids = self.crowd.add(rng.choice(cells, count, replace=False), rng.uniform(*SPEEDS, count))
        self.bound_for = np.arange(count) % len(camps)
        self.crowd.move_to(self.ids, self.camps[self.bound_for])
        self.routes: list[np.ndarray] = []
        self._since_tick = 0.0

    def update(self, seconds: float) -> None:
        self._since_tick += seconds
        while self._since_tick >= TICK:
            self._since_tick -= TICK
            self.crowd.step()
            if (arrived := self.crowd.arrived).any():
                self.arrivals += int(arrived.sum())
                self.bound_for[arrived] = (self.bound_for[arrived] + 1) % len(self.camps)
                self.crowd.move_to(self.ids[arrived], self.camps[self.bound_for[arrived]])
            self.routes = [
                np.vstack([at, self.crowd.path(id)]) for id, at in zip(self.ids, self.crowd.cells, strict=True)
            ]

    def feet(self) -> np.ndarray:
        """The world position of each walker's feet, interpolated between two ticks."""
        return self.map.to_world(self.crowd.positions(self._since_tick / TICK))

    def are_in(self, cell: Cell) -> bool:
        """Is a walker's body or head in a cell?"""
        return bool((self.crowd.cells[:, np.newaxis] == [cell, cell - UP]).all(axis=2).any())

    def regain_footing(self) -> None:
        """After an edit, move any camp or walker that has lost its ground. The crowd sees to its own routes."""
        for camp in np.flatnonzero(~self.map.is_open(self.camps)):
            self.camps[camp] = self.map.nearest_open(self.camps[camp]) or self.camps[camp]
            self.crowd.move_to(self.ids[self.bound_for == camp], self.camps[camp])
        for row in np.flatnonzero(~self.map.is_open(self.crowd.cells)):
            cells, taken = self.map.open_cells, self.crowd.cells
            distances = np.linalg.norm((cells - taken[row]) * (1, 1, 0.3), axis=1)  # It would sooner fall than leap.
            for cell in cells[distances.argsort(kind="stable")[: len(taken)]]:
                if not (taken == cell).all(axis=1).any():
                    self.crowd.place(self.ids[row], cell)
                    break
