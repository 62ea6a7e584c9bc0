"""Warm-up steps, which between them call every kernel that a crowd and its planner need."""

import copy
from collections.abc import Callable
from functools import partial

import numpy as np

from ..._maps.base import space_of
from ..._maps.grid.grid import Grid
from ..._queries.warm import sample_grid
from ..._search.router import Router
from ...kernels.routing.arrays import METHODS, TREE
from .crowd import Crowd


def _use_crowd(cost: float, linked: bool) -> None:
    grid = sample_grid(cost, linked)
    crowd = Crowd(grid)
    crowd.move_to(crowd.add([(0, 1), (0, 2), (0, 3)]), (3, 3))
    for _ in range(6):
        crowd.step()
    grid.set_cost((3, 0), 0)
    grid.add_link((9, 9), (9, 11), 2)
    grid.set_edge((0, 0), (1, 0), np.inf)
    grid.set_cost([(5, 0)], 0)
    crowd.step()
    crowd.path(0)
    crowd.place(0, crowd.cells[0])
    crowd.arrived.any()
    crowd.add((0, 1), world=sample_grid(cost, linked))
    crowd.step()
    snapshot = space_of(sample_grid(cost, linked)).tables.fresh()
    router = Router(len(snapshot.pieces), snapshot)
    for method in set(METHODS) - {TREE}:  # The hierarchy's kernels come with those that build it.
        router.link(router.bind(snapshot, "auto"), method)


def _use_jam() -> None:
    """Run two units that cannot pass each other, and save them in the middle of a search."""
    crowd = Crowd(Grid(np.arange(1, 7).reshape(1, -1) / 8), budget=1)
    crowd.move_to(crowd.add([(0, 0), (3, 0)]), (5, 0))
    crowd.hold(1)
    for _ in range(40):
        crowd.step()
        copy.copy(crowd)


CROWD_STEPS: list[Callable[[], None]] = [
    _use_jam,
    *(partial(_use_crowd, cost, linked) for cost, linked in ((1, False), (1, True), (2, False))),
]
