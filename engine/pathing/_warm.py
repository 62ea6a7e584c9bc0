"""Compiling every kernel ahead of time, by using each on a tiny map."""

from typing import Any

import numpy as np

from ._maps.base import Map, space_of
from ._maps.graph.graph import Graph
from ._maps.grid.grid import Grid
from ._movers.crowd.crowd import Crowd
from ._queries.finder import Pathfinder
from ._queries.flow import FlowField
from ._search.lease import ReadLease
from ._search.snapshot import METHODS
from .kernels.grid.steps import reopen


def _use_queries(world: Map[Any, Any], start: object, goal: object) -> None:
    for method in METHODS:
        finder = Pathfinder(world, method=method)
        finder.find(start, goal)
        finder.find(start, goal, blocked=[goal], partial=True)
        finder.find_nearest(start, [goal] * 16)
        finder.find_many(start, goal)
    finder.reachable(start, 1).path_to(start)
    FlowField(world, goal)
    world.prepare()
    with (lease := ReadLease(space_of(world).tables)).hold():  # What a queue does when a long search meets an edit.
        reopen(lease.searcher().ws, 1, np.zeros((0, 4), np.int64))


def _use_crowd(grid: Grid) -> None:
    crowd = Crowd(grid)
    crowd.move_to(crowd.add([(0, 1), (0, 2), (0, 3)]), (3, 3))
    for _ in range(6):
        crowd.step()
    crowd._warm_up()


def warm_up() -> None:
    """Compile every kernel, or load it from the disk cache, so that no later call stalls. For a loading screen."""
    grid = Grid(np.ones((4, 4)))
    _use_queries(grid, (0, 0), (3, 3))
    grid.add_link((0, 0), (2, 3), 1)
    grid.set_cost((3, 0), 0)
    _use_queries(grid, (0, 0), (3, 3))
    grid.smooth(Pathfinder(grid).find((0, 1), (3, 3)))
    grid.line_of_sight((0, 0), (3, 3))
    grid.would_disconnect((1, 1), (0, 0), (3, 3))
    grid.nearest_open((3, 0))
    Pathfinder(grid).find_nearest((0, 0), [(1, 1), (2, 2)])
    for costs in (np.ones((4, 4)), np.ones((4, 4)) + np.eye(4)):  # With jumps, and without.
        grid = Grid(costs)
        _use_crowd(grid)
        grid.add_link((0, 0), (2, 3), 1)
        _use_crowd(grid)
    _use_queries(Graph([(0, 1), (1, 2)], 1, positions=np.eye(3)), 0, 2)
