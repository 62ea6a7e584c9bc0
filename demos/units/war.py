"""The rules of a battle on `Agents`: two armies march on each other's camp, fight, and replace their dead."""

import numpy as np

from engine.pathing import Agents, Grid

from ..common.layout import Cell
from ..common.world import Terrain
from .troops import AIR, BLUE, FLIER, GROUND, INFANTRY, RED, TROOPS

SIGHT, REACH = 5.0, 0.4  # How far a unit sees and strikes, from its rim to the other's.
TURN_SECONDS, WAVE_SECONDS = 0.6, 12.0
DAMAGE, KNOCKBACK, MASS = np.array([(each.damage, each.knockback, each.body.mass) for each in TROOPS]).T
MARCHING, FIGHTING, COMMANDED = range(3)
UNIT = np.dtype([("troop", int), ("health", float), ("wait", float), ("duty", int)])


class War:
    """Two armies of `Agents` that the computer marches, sets fighting and reinforces.

    `units` holds what the game knows of each unit, in the same rows as the arrays of `agents`.
    """

    def __init__(
        self, grid: Grid, camps: tuple[Cell, Cell], posts: dict[tuple[int, int], np.ndarray], seed: int = 0
    ) -> None:
        self.grid, self.camps, self.posts = grid, np.array(camps, float), posts
        self.agents, self.units = Agents(grid, seed=seed), np.zeros(0, UNIT)
        self.losses = np.zeros(2, int)
        self._rng, self._next_wave = np.random.default_rng(seed), WAVE_SECONDS
        self._maps = {(team, troop): self._map_of(team, troop) for team, troop in posts}
        self._reinforce()

    def update(self, seconds: float) -> None:
        self.agents.step(seconds)
        self.units["wait"] -= seconds
        ready = np.flatnonzero(self.units["wait"] <= 0)  # They take turns, which spreads the work over the frames.
        self.units["wait"][ready] += TURN_SECONDS
        self._engage(ready[self.units["duty"][ready] != COMMANDED])
        self._strike(ready)
        self._bury()
        self._next_wave -= seconds
        if self._next_wave <= 0:
            self._next_wave = WAVE_SECONDS
            self._reinforce()

    def march(self, rows: np.ndarray, *, in_ranks: bool = False) -> None:
        """Send units against the other camp. Fliers patrol both flanks instead."""
        self.units["duty"][rows] = MARCHING
        ids, teams, troops = self.agents.ids[rows], self.agents.teams[rows], self.units["troop"][rows]
        for team, troop in sorted({*zip(teams.tolist(), troops.tolist(), strict=True)}):
            own, home, goal = ids[(teams == team) & (troops == troop)], self.camps[team], self.camps[1 - team]
            if troop == FLIER:
                middle, flank = (home + goal) / 2, (self.camps[RED] - self.camps[BLUE])[::-1] * (0.2, -0.2)
                self.agents.patrol(own, [middle + flank, goal, middle - flank, home])
            else:
                self.agents.move_to(own, goal, formation=in_ranks and troop == INFANTRY)

    def _map_of(self, team: int, troop: int) -> Grid:
        gate = {} if team == BLUE or troop == FLIER else {Terrain.GATE: 0}
        return self.grid.for_costs(TROOPS[troop].factors | gate)

    def _reinforce(self) -> None:
        """Bring each troop up to its full strength."""
        for (team, troop), posts in self.posts.items():
            alive = ((self.agents.teams == team) & (self.units["troop"] == troop)).sum()
            points, (x, y) = posts[: len(posts) - alive], self.camps[1 - team] - self.camps[team]
            traits = TROOPS[troop].body._asdict()
            ids = self.agents.add(points, team=team, world=self._maps[team, troop], heading=np.arctan2(y, x), **traits)
            recruits = [(troop, TROOPS[troop].health, wait, MARCHING) for wait in self._rng.random(len(ids))]
            self.units = np.append(self.units, np.array(recruits, UNIT))
            self.march(self.agents.rows(ids), in_ranks=True)

    def _engage(self, rows: np.ndarray) -> None:
        """Chase the nearest enemy in sight, or else march on. Each keeps to its own layer."""
        ids, flies = self.agents.ids[rows], self.units["troop"][rows] == FLIER
        foes = self.agents.nearest_enemy(ids, SIGHT, layers=GROUND)
        foes[flies] = self.agents.nearest_enemy(ids[flies], SIGHT, layers=AIR)
        self.agents.follow(ids[foes >= 0], foes[foes >= 0], within=REACH / 2)
        self.march(rows[(foes < 0) & (self.units["duty"][rows] == FIGHTING)])
        self.units["duty"][rows[foes >= 0]] = FIGHTING

    def _strike(self, rows: np.ndarray) -> None:
        """Wound the nearest enemy in reach, on any layer, and knock it back."""
        ids, troops, points = self.agents.ids, self.units["troop"], self.agents.positions
        foes = self.agents.nearest_enemy(ids[rows], REACH)
        rows, struck = rows[foes >= 0], self.agents.rows(foes[foes >= 0])
        np.subtract.at(self.units["health"], struck, DAMAGE[troops[rows]])
        away = points[struck] - points[rows]
        away *= (KNOCKBACK[troops[rows]] / MASS[troops[struck]] / np.hypot(*away.T).clip(0.01))[:, None]
        self.agents.push(ids[struck], away)

    def _bury(self) -> None:
        if (dead := self.units["health"] <= 0).any():
            self.losses += np.bincount(self.agents.teams[dead], minlength=2)
            self.agents.remove(self.agents.ids[dead])
            self.units = self.units[~dead]
