"""Steps that between them call every kernel that a crowd needs."""

from collections.abc import Callable
from functools import partial

from ..._queries.warm import sample_grid
from .crowd import Crowd


def _use_crowd(cost: float, linked: bool) -> None:
    grid = sample_grid(cost, linked)
    crowd = Crowd(grid)
    crowd.move_to(crowd.add([(0, 1), (0, 2), (0, 3)]), (3, 3))
    for _ in range(6):
        crowd.step()
    grid.set_cost((3, 0), 0)
    crowd.step()
    crowd._warm_up()


CROWD_STEPS: list[Callable[[], None]] = [
    partial(_use_crowd, cost, linked) for cost in (1, 2) for linked in (False, True)
]
