"""Warm-up steps, which between them call every kernel that movers need on a walkers' map."""

import copy
import math
from collections.abc import Callable

from .._queries.sparse.warm import GOAL, START, sample_world
from .agents import Agents
from .crowd import Crowd


def _use_crowd() -> None:
    world = sample_world()
    crowd = Crowd(walkers := world.for_walkers())
    crowd.move_to(crowd.add([START, (0, 1, 1), (0, 2, 1)]), GOAL)
    for _ in range(6):
        crowd.step()
    world.set_block((5, 5, 1), 1)
    walkers.prepare()
    crowd.move_to(0, (11, 0, 0), within=1)
    crowd.move_to(1, (0, 11, 1))
    crowd.step()
    crowd.path(0)
    crowd.place(0, crowd.cells[0])
    crowd.arrived.any()


def _use_jam() -> None:
    """Run two units that cannot pass each other, and save them in the middle of a search."""
    world = sample_world()
    world.unload((0, 1, 0), (99, 99, 99))
    crowd = Crowd(world.for_walkers(), budget=1)
    crowd.move_to(crowd.add([START, (3, 0, 1)]), (11, 0, 1))
    crowd.hold(1)
    for _ in range(40):
        crowd.step()
        copy.copy(crowd)


def _use_agents() -> None:
    world = sample_world()
    agents = Agents(walkers := world.for_walkers())
    ids = agents.add([(1, 1, 1), (8, 8, 1), (4, 8, 1)], radius=[0.4, 0.9, 0.4], turn_rate=[math.inf, 3, math.inf])
    agents.hold(ids[2])
    agents.push(ids, (0.1, 0))
    agents.nearest_enemy(ids, 1)
    agents.place(ids[0], (1, 2, 1))
    agents.move_to(ids[:2], GOAL, queue=True)
    agents.step(0.1)
    world.set_block((5, 5, 1), 1)
    walkers.prepare()
    agents.move_to(ids[0], (11, 1, 1), within=2)
    agents.step(0.1)
    agents.path(ids[0])
    agents.stop(ids[agents.arrived])


VOXEL_MOVER_STEPS: list[Callable[[], None]] = [_use_crowd, _use_jam, _use_agents]
