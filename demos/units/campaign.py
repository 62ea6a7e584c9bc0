"""A player's part in the war: a selection, and orders that take units out of the computer's hands."""

from collections.abc import Callable

import numpy as np

from ..common.layout import Cell
from .forces import Forces
from .realm import Realm
from .troops import BLUE, RED, draw_up
from .war import COMMANDED, War


class Campaign(Forces):
    """The game in the "agents" mode: a `War`, and the player's orders to its units."""

    def __init__(self, realm: Realm, units: int, seed: int = 0) -> None:
        super().__init__(realm, units)
        self.war = War(realm.grid, realm.camps, draw_up(realm.land, realm.camps, units), seed)
        self.agents = self.war.agents
        self.holding = np.zeros(units, bool)
        self.in_formation = self.is_queuing = False

    def positions(self) -> np.ndarray:
        return self.world.layout.centres(self.agents.positions)

    def route(self, row: int) -> np.ndarray:
        return self.world.layout.centres(
            np.vstack([self.agents.positions[row], self.agents.path(self.agents.ids[row])])
        )

    def send_selected(self, cell: Cell) -> Cell | None:
        """Send the selected units to a cell and return it, or have them chase an enemy there and return None.

        An enemy is a unit whose team has no unit selected. A queued order never chases.
        """
        agents = self.agents
        enemies = ~np.isin(agents.teams, agents.teams[self.selected])
        gaps = np.where(enemies, np.hypot(*(agents.positions - cell).T) - agents.radii, np.inf)
        if gaps.min(initial=np.inf) < 0.7 and not self.is_queuing:
            self._command(lambda ids: agents.follow(ids, agents.ids[gaps.argmin()]))
            return None
        # The computer's own orders may never end, so only the player's are waited for.
        agents.stop(agents.ids[self.selected & (self.war.units["duty"] != COMMANDED)])
        self._command(lambda ids: agents.move_to(ids, cell, formation=self.in_formation, queue=self.is_queuing))
        return cell

    def hold_selected(self) -> None:
        self._command(self.agents.hold)
        self.holding |= self.selected

    def stop_selected(self) -> None:
        self._command(self.agents.stop)

    def resume_march(self) -> None:
        self.holding[:] = False
        self._order(lambda: self.war.march(np.arange(len(self.agents))))

    def update(self, seconds: float) -> None:
        before = self.agents.ids
        self._advance(self.war.update, seconds)
        if not np.array_equal(ids := self.agents.ids, before):
            self.selected, self.holding = np.isin(ids, before[self.selected]), np.isin(ids, before[self.holding])

    def summary(self) -> str:
        return (
            f"Agents mode: {len(self.agents):,} units, {self.selected.sum():,} selected   ·   "
            f"blue has lost {self.war.losses[BLUE]:,} and red {self.war.losses[RED]:,}   ·   {self._timings()}"
        )

    def _command(self, order: Callable[[np.ndarray], None]) -> None:
        self.war.units["duty"][self.selected] = COMMANDED
        self.holding &= ~self.selected
        self._order(lambda: order(self.agents.ids[self.selected]))
