"""A small strategy game on `Agents`. The armies keep changing camps, until the player gives other orders.

No unit is ever removed here, so a unit's number is both its id and its row in the agents' arrays.
"""

from collections.abc import Callable

import numpy as np

from engine.pathing import Agents, Grid

from ..common.layout import Cell
from ..common.world import World
from .forces import Forces
from .troops import KINDS, draw_up

BLUE, RED = range(2)
TURN_ROUND_AT = 0.95  # The share of the marching units that must be at rest before the armies set off again
TURNING = 9.0  # How quickly a heading follows the way that a unit moves, per second


class Campaign(Forces):
    def __init__(
        self, world: World, land: np.ndarray, camps: tuple[Cell, Cell], units: int, gate: np.ndarray, seed: int = 0
    ) -> None:
        """The cells of the mask `gate` are walls to red."""
        super().__init__(world, units)
        assert isinstance(world.grid, Grid)
        self.gate, self.in_formation, self.crossings = gate, False, 0
        self._red_grid, self._seen_version = Grid(np.where(gate, np.inf, world.grid.costs)), world.grid.version
        points, self.kind, self.army = draw_up(world, land, camps, units)
        radii, speeds, masses = np.array(KINDS)[self.kind, :3].T
        self.agents = Agents(world.grid, seed=seed)
        for army, grid in ((BLUE, None), (RED, self._red_grid if gate.any() else None)):
            own = self.army == army
            self.agents.add(points[own], radius=radii[own], speed=speeds[own], mass=masses[own], world=grid)
        way = np.subtract(camps[RED], camps[BLUE], dtype=float) + 1e-9
        self.headings = np.where(self.army[:, None] == BLUE, way, -way) / np.hypot(*way)
        self.holding, self._marching = np.zeros(units, bool), np.ones(units, bool)
        # Red cannot get into the castle, so it camps beside the gate.
        before_gate = (
            np.argwhere(gate)[:, ::-1].mean(axis=0) + way[0] * np.array([0.06, -0.15]) if gate.any() else camps[BLUE]
        )
        self._goals = (camps[RED], before_gate), camps
        self._march()

    def positions(self) -> np.ndarray:
        return self.world.layout.centres(self.agents.positions)

    def route(self, unit: int) -> np.ndarray:
        return self.world.layout.centres(np.vstack([self.agents.positions[unit], self.agents.path(unit)]))

    def send_selected(self, cell: Cell) -> Cell | None:
        """A unit on that cell that is of none of their armies is chased."""
        enemies = ~np.isin(self.army, self.army[self.selected])
        gaps = np.where(enemies, np.hypot(*(self.agents.positions - cell).T) - self.agents.radii, np.inf)
        if gaps.min() < 0.7:
            self._command(lambda ids: self.agents.follow(ids, int(gaps.argmin())))
            return None
        self._command(lambda ids: self.agents.move_to(ids, cell, formation=self.in_formation))
        return cell

    def hold_selected(self) -> None:
        self._command(self.agents.hold)
        self.holding |= self.selected

    def stop_selected(self) -> None:
        self._command(self.agents.stop)

    def resume_march(self) -> None:
        self._marching[:], self.holding[:] = True, False
        self._march()

    def update(self, seconds: float) -> None:
        if self._seen_version != self.world.grid.version and self.gate.any():
            self._seen_version = self.world.grid.version
            self._red_grid.set_region((0, 0), np.where(self.gate, np.inf, self.world.grid.costs))
        self._advance(self.agents.step, seconds)
        turned = self.headings + self.agents.velocities / self.agents.speeds[:, None] * min(TURNING * seconds, 0.9)
        self.headings = turned / np.maximum(np.hypot(*turned.T), 1e-9)[:, None]
        if self._marching.any() and self.agents.arrived[self._marching].mean() >= TURN_ROUND_AT:
            self.crossings += 1
            self._march()

    def summary(self) -> str:
        return (
            f"Agents mode: {len(self.army):,} units, {(~self.agents.arrived).sum():,} moving, "
            f"{self.selected.sum():,} selected, {self.agents.stuck.sum():,} stuck   ·   {self._timings()}"
        )

    def _command(self, order: Callable[[np.ndarray], None]) -> None:
        self._marching &= ~self.selected
        self.holding &= ~self.selected
        self._order(lambda: order(np.flatnonzero(self.selected)))

    def _march(self) -> None:
        units, goals = np.flatnonzero(self._marching), np.array(self._goals[self.crossings % 2])
        self._order(lambda: self.agents.move_to(units, goals[self.army[units]]))
