"""Warm-up steps, which between them call every kernel of the queries on voxel worlds."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..._core.types import Method
from ..._maps.base import space_of
from ..._maps.voxels.voxel_grid import VoxelGrid
from ..._search.lease import ReadLease
from ...kernels.grid.steps import reopen
from ...kernels.routing.arrays import BY_CELLS, ESTIMATES, FLOOD, FLOOD_BACK, STRATEGY
from ..finder import Pathfinder
from ..flow import FlowField

_SIDE = 12  # A smaller surface would be one leaf, and would not use its hierarchy.
START, GOAL = (0, 0, 1), (3, 3, 1)


def sample_world() -> VoxelGrid:
    """Level ground with a link on it."""
    world = VoxelGrid(np.repeat([1, 0, 0, 0], _SIDE**2).reshape(4, _SIDE, _SIDE))
    world.add_link(START, (9, 9, 1), 1)
    return world


def _sample_map(walks: bool) -> tuple[VoxelGrid, Any]:
    return (world := sample_world()), world.for_walkers() if walks else world


def _use_finder(walks: bool, method: Method) -> None:
    finder = Pathfinder(_sample_map(walks)[1], method=method)
    finder.find(START, GOAL)
    finder.find_many(START, GOAL)
    with (lease := ReadLease(space_of(finder.grid).tables)).hold() as snapshot:
        router = lease.searcher()
        for each in (BY_CELLS, FLOOD, FLOOD_BACK, STRATEGY, *[ESTIMATES] * (walks and method == "auto")):
            router.link(router.bind(router.view(snapshot), method), each)


def _use_options(walks: bool) -> None:
    world, either = _sample_map(walks)
    finder, field = Pathfinder(either), FlowField(either, GOAL)
    finder.find(START, GOAL, blocked=GOAL, partial=True)
    finder.find(START, GOAL, partial=True, max_cost=0)
    finder.find(START, GOAL, within=1)
    finder.reachable(START, 1).path_to(START)
    if walks:
        either.smooth(finder.find(START, GOAL), blocked=GOAL)
    world.line_of_sight(START, GOAL)
    world.set_block((5, 5, 1), 1)
    world.unload((7, 7, 0), (1, 1, 1))
    either.is_clear(field.path_from(field.next_cells(START)))
    either.connected(either.nearest_open((5, 5, 1)), either.to_cells((0, 0, 1), clip=True))
    copy.deepcopy(either)
    with (lease := ReadLease(space_of(either).tables)).hold() as snapshot:
        (router := lease.searcher()).view(snapshot)
        router.nodes_of(space_of(either).nodes(START, "start"))
        router.expanded_nodes()
        reopen(router.ws, 1, np.zeros((0, 4), np.int64))
    world.set_block((6, 6, 1), 1)
    with lease.hold() as snapshot:
        router.view(snapshot, keeps=True)  # For a queue whose long search meets an edit


def _use_preparation(hierarchy: bool, cost: float) -> None:
    world = sample_world()
    finder = Pathfinder(walkers := world.for_walkers(costs={2: cost}))
    world.set_block((1, 1, 0), 2)
    walkers.prepare(hierarchy=hierarchy)
    finder.distances(START, GOAL)
    world.set_region((0, _SIDE, 0), np.repeat([1, 0, 0, 0], _SIDE**2).reshape(4, _SIDE, _SIDE))
    finder.find(START, (9, 20, 1), extra={GOAL: 1})
    copy.deepcopy(walkers)


def _use_triangles() -> None:
    VoxelGrid.from_triangles([(0, 0, 0), (4, 0, 0), (0, 4, 0)], [(0, 1, 2)], cell_size=1)


VOXEL_STEPS: list[Callable[[], None]] = [
    _use_triangles,
    *(partial(_use_finder, walks, method) for walks in (False, True) for method in ("auto", "classic")),
    *(partial(_use_options, walks) for walks in (False, True)),
    *(partial(_use_preparation, *options) for options in ((False, 2), (True, 2), (True, np.pi))),
]
