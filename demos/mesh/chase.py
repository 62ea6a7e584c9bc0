"""A player under direct control, and a pack that chases it."""

import numpy as np

from engine.pathing import Agents, NavMesh

CHASERS, RADIUS = 50, 0.28
PLAYER_SPEED, CHASER_SPEEDS = 8.0, (3.0, 5.5)


class Chase:
    """The player and the chasers, as one set of `Agents`. Row 0 of the agents' arrays is the player."""

    def __init__(self, level: NavMesh, rng: np.random.Generator) -> None:
        self.agents = Agents(level)
        (self.player,) = self.agents.add((40, 12), radius=RADIUS, speed=PLAYER_SPEED, mass=4)
        lairs = level.for_radius(RADIUS).random_points(CHASERS, reachable_from=(40, 12), seed=rng.integers(2**32))
        self.agents.follow(
            self.agents.add(lairs, radius=RADIUS, speed=rng.uniform(*CHASER_SPEEDS, CHASERS)), self.player
        )

    def run(self, direction: np.ndarray) -> None:
        self.agents.steer(self.player, direction * PLAYER_SPEED)
