"""The rules. On its side's turn each soldier may move once, and then shoot an enemy that it can see."""

from dataclasses import dataclass

import numpy as np

from engine.pathing import Pathfinder, Reach

from ..common.landscape import countryside, noise
from ..common.layout import Cell, as_cell, cells_where
from ..common.world import Terrain, World
from .barriers import closed_steps, raise_barriers

WIDTH, HEIGHT = 24, 13
BLUE, RED = "blue", "red"
SQUAD = 4
MOVE_POINTS = 5.0
SHOT_RANGE, SIGHT_RANGE = 5.0, 8.0
HEALTH = 3
STEP_SECONDS, SHOT_SECONDS = 0.09, 0.35


@dataclass(eq=False)
class Soldier:
    """One soldier, and what it may still do in this turn."""

    side: str
    cell: Cell
    health: int = HEALTH
    may_move: bool = True
    may_shoot: bool = True


@dataclass
class Action:
    """A move or shot being played out. Its outcome is already settled."""

    soldier: Soldier
    cells: np.ndarray
    is_shot: bool
    progress: float = 0.0

    @property
    def seconds(self) -> float:
        return SHOT_SECONDS if self.is_shot else STEP_SECONDS * len(self.cells)


class Skirmish:
    """The game's state and rules: the soldiers, whose turn it is, and how the computer plays."""

    def __init__(self, world: World, soldiers: list[Soldier]) -> None:
        self.world = world
        self.soldiers = soldiers
        self.turn = 1
        self.side = BLUE
        self.computer_sides = {RED}
        self.action: Action | None = None
        self._finder = Pathfinder(world.grid)
        # Water stops feet but not eyes, so sight has a grid of its own.
        self._sight = type(world.grid).from_walls(world.terrain == Terrain.WALL)
        self.fences, self.ledges = closed_steps(world.grid)
        self._sight.set_edge([a for a, _ in self.fences], [b for _, b in self.fences], np.inf)

    @property
    def winner(self) -> str | None:
        sides = {soldier.side for soldier in self.soldiers}
        return sides.pop() if len(sides) == 1 else None

    @property
    def awaits_player(self) -> bool:
        return self.side not in self.computer_sides and self.winner is None

    def soldier_at(self, cell: Cell | None) -> Soldier | None:
        return next((soldier for soldier in self.soldiers if soldier.cell == cell), None)

    def zone_of_control(self, soldier: Soldier) -> np.ndarray:
        """The cells beside an enemy that can see them. A soldier who enters one must stop."""
        return self._seen_by(self._enemies(soldier), 1.5)

    def in_view(self, side: str) -> np.ndarray:
        """A `[y, x]` mask of the cells that a side can see. Fog hides the rest."""
        return self._seen_by([soldier for soldier in self.soldiers if soldier.side == side], SIGHT_RANGE)

    def move_range(self, soldier: Soldier) -> Reach:
        """The cells that a soldier can move to in this turn.

        The other soldiers block their cells, for this query alone. The start is exempt from `blocked` and `stop_at`.
        """
        points, others = MOVE_POINTS if soldier.may_move else 0.0, [other.cell for other in self.soldiers]
        return self._finder.reachable(soldier.cell, points, blocked=others, stop_at=self.zone_of_control(soldier))

    def field_of_fire(self, origin: Cell) -> np.ndarray:
        return cells_where(self._sight.visible(origin, SHOT_RANGE) & (self.world.terrain != Terrain.WALL))

    def targets(self, soldier: Soldier, origin: Cell) -> list[Soldier]:
        """The enemies that a soldier could shoot from a cell."""
        seen = self._sight.visible(origin, SHOT_RANGE)
        return [enemy for enemy in self._enemies(soldier) if seen[enemy.cell[::-1]]]

    def move(self, soldier: Soldier, cell: Cell) -> bool:
        path = self.move_range(soldier).path_to(cell)
        if soldier.side != self.side or not path or cell == soldier.cell:
            return False
        soldier.cell, soldier.may_move = cell, False
        self.action = Action(soldier, path.cells, is_shot=False)
        return True

    def shoot(self, soldier: Soldier, target: Soldier) -> bool:
        if soldier.side != self.side or not soldier.may_shoot or target not in self.targets(soldier, soldier.cell):
            return False
        soldier.may_move = soldier.may_shoot = False
        target.health -= 1
        if not target.health:
            self.soldiers.remove(target)
        self.action = Action(soldier, np.array([soldier.cell, target.cell]), is_shot=True)
        return True

    def end_turn(self) -> None:
        self.side = RED if self.side == BLUE else BLUE
        self.turn += self.side == BLUE
        for soldier in self.soldiers:
            soldier.may_move = soldier.may_shoot = True

    def update(self, seconds: float) -> None:
        if self.action is not None:
            self.action.progress += seconds / self.action.seconds
            if self.action.progress >= 1:
                self.action = None
        elif self.winner is None:
            ready = [soldier for soldier in self.soldiers if soldier.side == self.side and soldier.may_shoot]
            if not ready:
                self.end_turn()
            elif self.side in self.computer_sides:
                self._play(ready[0])

    def summary(self) -> str:
        blue = sum(soldier.side == BLUE for soldier in self.soldiers)
        state = f"{self.winner} has won" if self.winner else f"{self.side} to play"
        return f"Turn {self.turn}: {state}   ·   {blue} blue and {len(self.soldiers) - blue} red soldiers"

    def _seen_by(self, soldiers: list[Soldier], radius: float) -> np.ndarray:
        seen = np.zeros(self.world.terrain.shape, bool)
        for soldier in soldiers:
            seen |= self._sight.visible(soldier.cell, radius)
        return seen

    def _enemies(self, soldier: Soldier) -> list[Soldier]:
        return [other for other in self.soldiers if other.side != soldier.side]

    def _play(self, soldier: Soldier) -> None:
        """The computer shoots the weakest enemy in sight, or else closes in."""
        if targets := self.targets(soldier, soldier.cell):
            self.shoot(soldier, min(targets, key=lambda enemy: enemy.health))
        elif not (soldier.may_move and self.move(soldier, self._best_cell(soldier))):
            soldier.may_move = soldier.may_shoot = False

    def _best_cell(self, soldier: Soldier) -> Cell:
        """The cheapest cell in range that gives a shot; failing that, the furthest on the way to the nearest enemy."""
        reach = self.move_range(soldier)
        for cell in map(as_cell, reach.cells[reach.costs.argsort(kind="stable")]):
            if self.targets(soldier, cell):
                return cell
        path = self._finder.find_nearest(soldier.cell, [enemy.cell for enemy in self._enemies(soldier)])
        return next((cell for cell in reversed(list(path)) if cell in reach), soldier.cell)


def make_skirmish(seed: int, *, hexes: bool = False) -> Skirmish:
    """Two squads at either end of a generated field."""
    rng = np.random.default_rng(seed)
    height = HEIGHT + 2 * hexes  # Rows of hexes lie closer together.
    terrain = countryside(rng, WIDTH, height, feature=4, rock=0.12)
    terrain[noise(rng, WIDTH, height, feature=5) < 0.06] = Terrain.WATER
    terrain[height // 2][terrain[height // 2] >= Terrain.WATER] = Terrain.ROAD  # The two ends are always joined.
    world = World.from_terrain(terrain, hexes=hexes)
    raise_barriers(world.grid, rng, 8)
    land = world.mainland(rng)
    soldiers = []
    for side, x in ((BLUE, 3), (RED, WIDTH - 4)):
        camp = world.nearest(land, (x, height // 2), 4 * SQUAD)
        soldiers += [Soldier(side, as_cell(cell)) for cell in rng.choice(camp, SQUAD, replace=False)]
    return Skirmish(world, soldiers)
