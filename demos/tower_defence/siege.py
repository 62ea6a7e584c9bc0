"""The rules. All creeps share one flow field, which follows the map as towers go up and come down."""

from dataclasses import dataclass

import numpy as np

from engine.pathing import FlowField

from ..common.landscape import countryside
from ..common.layout import Cell, as_cell
from ..common.world import Terrain, World

WIDTH, HEIGHT = 32, 17
TOWER_PRICE, TOWER_REFUND, BOUNTY = 10, 7, 2
TOWER_RANGE = 2.8
RELOAD_SECONDS = 0.6
CREEP_SPEED = 2.4  # Cells a second, on ground that costs 1.
CREEPS_PER_WAVE = 12
SPAWN_SECONDS, REST_SECONDS = 0.6, 5.0
AUTO_BUILD_SECONDS = 0.4

CREEP = np.dtype([("last", "i4", 2), ("next", "i4", 2), ("progress", "f8"), ("health", "f8"), ("full_health", "f8")])


@dataclass
class Tower:
    """One tower, with the point that it aims at and the seconds since it fired."""

    ground: Terrain  # What comes back when the tower is sold.
    aim: np.ndarray
    since_shot: float = RELOAD_SECONDS


class Siege:
    """The game's state and rules: creeps walk from the gates to the keep, and towers shoot them."""

    def __init__(self, world: World, gates: list[Cell], keep: Cell, seed: int = 0) -> None:
        self.world = world
        self.gates, self.keep = gates, keep
        self.field = FlowField(world.grid, [keep])
        self.towers: dict[Cell, Tower] = {}
        self.creeps = np.zeros(0, CREEP)
        self.gold, self.lives, self.kills = 120, 20, 0
        self.auto_build = False
        self._rng = np.random.default_rng(seed)
        self._spawned = 0
        self._until_spawn = 1.0
        self._until_build = 0.0

    @property
    def wave(self) -> int:
        return self._spawned // CREEPS_PER_WAVE + 1

    def positions(self) -> np.ndarray:
        return self.world.layout.glide(self.creeps["last"], self.creeps["next"], self.creeps["progress"])

    def refusal(self, cell: Cell) -> str | None:
        """Why no tower may go on a cell, or None if one may. Cheap enough to ask on every frame."""
        if not self.lives:
            return "the keep has fallen"
        if not self.world.is_open(cell) or cell == self.keep or cell in self.gates:
            return "that cell is taken"
        # Creeps count as sources too, or a tower could shut some of them in a pocket.
        sources = np.vstack([self.gates, self.creeps["next"]])
        if (np.vstack([sources, self.creeps["last"]]) == cell).all(axis=1).any():
            return "a creep is in the way"
        if self.world.grid.would_disconnect([cell], sources, [self.keep]):
            return "it would seal the route"
        return None if self.gold >= TOWER_PRICE else f"it costs {TOWER_PRICE} gold"

    def build(self, cell: Cell) -> bool:
        if self.refusal(cell) is not None:
            return False
        self.gold -= TOWER_PRICE
        facing_west = self.world.layout.centres(cell) - (1, 0)
        self.towers[cell] = Tower(Terrain(self.world.terrain[cell[1], cell[0]]), facing_west)
        self.world.paint(cell, Terrain.WALL)
        return True

    def sell(self, cell: Cell) -> None:
        if cell in self.towers:
            self.gold += TOWER_REFUND
            self.world.paint(cell, self.towers.pop(cell).ground)

    def update(self, seconds: float) -> None:
        if self.lives:
            self._spawn(seconds)
            self._walk(seconds)
            self._shoot(seconds)
            if self.auto_build:
                self._build_on_route(seconds)

    def summary(self) -> str:
        lives = f"{self.lives} lives" if self.lives else "the keep has fallen"
        return (
            f"Wave {self.wave}: {lives}, {self.gold} gold, {len(self.towers)} towers, "
            f"{len(self.creeps)} creeps, {self.kills} stopped"
        )

    def _spawn(self, seconds: float) -> None:
        self._until_spawn -= seconds
        if self._until_spawn <= 0:
            gate, health = self.gates[self._spawned % len(self.gates)], 4 * 1.3**self.wave
            self.creeps = np.append(self.creeps, np.array([(gate, gate, 1.0, health, health)], CREEP))
            self._spawned += 1
            self._until_spawn = SPAWN_SECONDS if self._spawned % CREEPS_PER_WAVE else REST_SECONDS

    def _walk(self, seconds: float) -> None:
        creeps = self.creeps
        x, y = creeps["next"].T
        length = np.maximum(self.world.layout.distance(creeps["last"], creeps["next"]), 1)
        creeps["progress"] += seconds * CREEP_SPEED / (length * self.world.grid.costs[y, x])
        stepped = creeps["progress"] >= 1
        creeps["progress"][stepped] %= 1
        creeps["last"][stepped] = creeps["next"][stepped]
        creeps["next"][stepped] = self.field.next_cells(creeps["last"][stepped])
        inside = (creeps["last"] == self.keep).all(axis=1)
        self.lives = max(self.lives - int(inside.sum()), 0)
        self.creeps = creeps[~inside]

    def _shoot(self, seconds: float) -> None:
        """Each tower picks the creep in range with the least way left to go, which the field already knows."""
        positions, health = self.positions(), self.creeps["health"]
        way_left = self.field.costs[self.creeps["next"][:, 1], self.creeps["next"][:, 0]]
        for cell, tower in self.towers.items():
            tower.since_shot += seconds
            if tower.since_shot < RELOAD_SECONDS:
                continue
            away = np.linalg.norm(positions - self.world.layout.centres(cell), axis=1)
            in_range = np.flatnonzero((away <= TOWER_RANGE) & (health > 0))
            if len(in_range):
                target = in_range[way_left[in_range].argmin()]
                health[target] -= 1
                tower.aim, tower.since_shot = positions[target], 0.0
        killed = int((health <= 0).sum())
        self.kills += killed
        self.gold += BOUNTY * killed
        self.creeps = self.creeps[health > 0]

    def _build_on_route(self, seconds: float) -> None:
        self._until_build -= seconds
        if self._until_build <= 0:
            self._until_build = AUTO_BUILD_SECONDS
            route = self.field.path_from(as_cell(self._rng.choice(self.gates)))
            self.build(as_cell(self._rng.choice(route.cells)))


def make_siege(seed: int) -> Siege:
    """Two gates in the west and a keep in the east, with a wall between them that has two gaps."""
    terrain = countryside(np.random.default_rng(seed), WIDTH, HEIGHT, feature=5, rock=0.08)
    gates, keep = [(0, 3), (0, HEIGHT - 4)], (WIDTH - 2, HEIGHT // 2)
    terrain[:, WIDTH // 2] = Terrain.WALL
    lanes = np.zeros(terrain.shape, bool)  # Kept free of walls, so that every seed can be played.
    lanes[[y for _, y in gates]] = lanes[:, keep[0]] = True
    terrain[lanes & (terrain == Terrain.WALL)] = Terrain.GRASS
    return Siege(World.from_terrain(terrain), gates, keep, seed)
