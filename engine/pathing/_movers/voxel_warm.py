"""Steps that between them call every kernel that movers need on a walkers' map."""

import copy
from collections.abc import Callable

from .._queries.sparse.warm import GOAL, START, sample_world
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
    """Two units that cannot pass, saved in the middle of a search."""
    world = sample_world()
    world.unload((0, 1, 0), (99, 99, 99))
    crowd = Crowd(world.for_walkers(), budget=1)
    crowd.move_to(crowd.add([START, (3, 0, 1)]), (11, 0, 1))
    crowd.hold(1)
    for _ in range(40):
        crowd.step()
        copy.copy(crowd)


VOXEL_MOVER_STEPS: list[Callable[[], None]] = [_use_crowd, _use_jam]
