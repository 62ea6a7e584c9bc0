"""The rules of the game: who lives on the land, and what the player may dig and build."""

import numpy as np

from .fliers import Fliers
from .land import UP, Block, Cell, Land, as_cell
from .walkers import Walkers

AUTO_PAUSE = 0.4  # Seconds between the computer's edits.


class Colony:
    """The game's state: the land, and the walkers and fliers that live on it."""

    def __init__(self, land: Land, camps: list[Cell], *, walkers: int = 30, fliers: int = 8, seed: int = 0) -> None:
        self.land, self.is_auto, self.edits = land, False, 0
        self._rng, self._since_edit = np.random.default_rng(seed), 0.0
        self.walkers = Walkers(land, camps, walkers, self._rng)
        self.fliers = Fliers(land, self.walkers.crowd.cells, fliers, self._rng)

    def update(self, seconds: float) -> None:
        self._since_edit += seconds
        if self.is_auto and self._since_edit >= AUTO_PAUSE:
            self._meddle()
        self.walkers.update(seconds)
        self.fliers.update(seconds)

    def can_dig(self, cell: Cell) -> bool:
        """Whether a cell holds a block that may be dug out. Water may not be, nor may the lowest layer."""
        return self.land.holds(cell) and cell[2] > 0 and self.land.block_at(cell) not in (Block.AIR, Block.WATER)

    def can_build(self, cell: Cell) -> bool:
        is_air = self.land.holds(cell) and self.land.block_at(cell) == Block.AIR
        return is_air and not self.walkers.are_in(cell) and not self.fliers.are_in(cell)

    def dig(self, cell: Cell) -> None:
        if self.can_dig(cell):
            self._edit(cell, Block.AIR)

    def build(self, cell: Cell) -> None:
        if self.can_build(cell):
            self._edit(cell, Block.BRICK)

    def summary(self) -> str:
        walkers, fliers = self.walkers, self.fliers
        return "   ·   ".join(
            [
                f"Walkers: {len(walkers.ids)}, {walkers.arrivals} arrivals, {walkers.crowd.stuck.sum()} with no way",
                f"Fliers: {len(fliers.flock)}, {fliers.replans} routes found again",
                f"Edits: {self.edits}",
            ]
        )

    def _edit(self, cell: Cell, block: Block) -> None:
        self.land.set_block(cell, block)
        self.walkers.regain_footing()
        self.fliers.check_routes()
        self.edits, self._since_edit = self.edits + 1, 0.0

    def _meddle(self) -> None:
        """Put a block on someone's route, or dig one from under it. Bricks are taken away in the same way."""
        self._since_edit = 0.0
        if len(bricks := np.argwhere(self.land.blocks == Block.BRICK)) > 20:
            self.dig(as_cell(self._rng.choice(bricks)[::-1]))
            return
        routes = [*self.walkers.routes, *(flier.route for flier in self.fliers.flock)]
        cell = self._rng.choice(routes[self._rng.integers(len(routes))])
        if self._rng.random() < 0.3 and self.land.block_at(as_cell(cell - UP)) == Block.GRASS:
            self.dig(as_cell(cell - UP))
        else:
            self.build(as_cell(cell))
