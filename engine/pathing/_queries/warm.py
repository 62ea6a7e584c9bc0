"""The steps of `warm_up` for queries. Between them they call every kernel, each on a tiny map of its own."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .._core.types import Method, one_node
from .._maps.base import NodeMap, space_of
from .._maps.graph.graph import Graph
from .._maps.grid.floors import Floors
from .._maps.grid.grid import Grid
from .._maps.grid.hexgrid import HexGrid
from .._search.lease import ReadLease
from .._search.snapshot import METHODS
from ..kernels.grid.steps import reopen
from ..kernels.routing.arrays import BY_CELLS, BY_CELLS_TO_MANY, BY_JUMPS, ESTIMATES, FLOOD, FLOOD_BACK, STRATEGY
from .finder import Pathfinder
from .flow import FlowField
from .queue import PathQueue

_SIDE = 12  # A smaller map would be one leaf, and would not use its hierarchy.


def sample_grid(cost: float, linked: bool) -> Grid:
    """A small grid that calls one set of kernels.

    It jumps if `cost` is 1, and its hierarchy has integer weights if that is whole. A link changes the heuristic.
    """
    grid = Grid(np.where(np.eye(_SIDE), cost, 1))
    if linked:
        grid.add_link((0, 0), (2, 3), 1)
    return grid


def _sample_graph(cost: float) -> Graph[int]:
    size = _SIDE**2
    edges = np.column_stack([range(size - 1), range(1, size)])
    return Graph(edges, np.resize([1, cost], size - 1), positions=np.eye(size, 2))


def _use_finder(make: Callable[[], NodeMap[Any, Any]], start: object, goal: object, method: Method) -> None:
    finder = Pathfinder(make(), method=method)
    finder.find(start, goal)
    finder.find_many(start, goal)
    with (lease := ReadLease(space_of(finder.grid).tables)).hold() as snapshot:
        others = [ESTIMATES] * (method != "classic") + [BY_JUMPS] * (method == "auto" and snapshot.jumps is not None)
        for each in (BY_CELLS, BY_CELLS_TO_MANY, FLOOD, FLOOD_BACK, STRATEGY, *others):
            lease.searcher().link(lease.searcher().bind(snapshot, method), each)


def _use_field(world: Any, start: object, goal: object) -> None:
    field = FlowField(world, goal)
    world.set_edge(start, field.path_from(start)[1] if isinstance(world, Graph) else (1, 0), 9)
    len(field.path_from(field.next_cells(start)).costs)


def _use_options(make: Callable[[], NodeMap[Any, Any]], start: object, goal: object) -> None:
    finder = Pathfinder(make())
    finder.find(start, goal, blocked=[goal], partial=True)
    finder.find_nearest(start, [goal, goal], blocked=[goal], partial=True)
    finder.find(start, goal, partial=True, max_cost=0)
    finder.reachable(start, 1).path_to(start)
    finder.find(start, goal, within=1, extra=np.zeros(space_of(finder.grid).shape))
    _use_field(finder.grid, start, goal)
    finder.grid.prepare()
    with (lease := ReadLease(space_of(finder.grid).tables)).hold() as snapshot:
        lease.searcher().route_costs(snapshot, one_node(0))
        lease.searcher().expanded_nodes()
        reopen(lease.searcher().ws, 1, np.zeros((0, 4), np.int64))  # For a queue whose long search meets an edit


def _use_hierarchy(make: Callable[[], NodeMap[Any, Any]], start: object, goal: object) -> None:
    finder = Pathfinder(make())
    finder.grid.prepare(hierarchy=True)
    finder.distances(start, goal)


def _use_edits() -> None:
    grid = Grid(np.pad(np.ones((3, 4)), [(0, 1), (0, 0)]))
    grid.prepare()
    for cost in (1, 1e-3):
        grid.set_region((0, 3), [[cost] * 4])
        grid.nearest_open((3, 0))


def _use_edges() -> None:
    grid = sample_grid(1, False)
    grid.set_edge((0, 0), [(1, 0), (0, 1)], [math.inf, 2])
    Pathfinder(grid.for_size(2))
    grid.set_cost([(3, 3), (4, 4)], 2)
    Pathfinder(grid)


def _use_graph_edges(cost: float | None) -> None:
    """Edit a prepared graph, which has a hierarchy if a cost is given."""
    graph = _sample_graph(cost or 1)
    graph.set_edge(0, 1, math.inf)  # Opening it again changes the tree's shape.
    graph.prepare(hierarchy=cost is not None)
    for new in (0.5, 0):
        graph.set_edge(range(99), range(1, 100), new)
        Pathfinder(graph)
    graph.set_edge(0, 1, 0.1)


def _use_queue() -> None:
    grid = sample_grid(1, False)
    grid.prepare()
    queue = PathQueue(grid)
    for turn in range(2):
        grid.add_link((0, 0), (9, 9), 1 - turn)
        grid.set_cost((5, 5), 0)
        queue.request((0, 0), (3, 3), allow_stale=True)
        queue.update(expansions=10**6)


def _use_lines() -> None:
    grid = sample_grid(1, False)
    grid.smooth([(0, 0), (1, 0), (2, 1)])
    for ends in ((3, 3), [(3, 3)]):
        grid.line_of_sight((0, 0), ends)
    grid.visible((0, 0))
    for world in (grid, HexGrid([[1]])):
        FlowField(world, (0, 0)).directions((0, 0))
    grid.would_disconnect((1, 1), (0, 0), (3, 3))


def _use_floors() -> None:
    Pathfinder(Floors([[[1]]])).find((0, 0, 0), (0, 0, 0))


def _use_hierarchy_edits() -> None:
    grid = Grid(np.zeros((12, 12)))
    grid.prepare(hierarchy=True)
    grid.set_region((0, 0), np.eye(12) + 1)
    Pathfinder(grid).find((0, 0), (1, 1))


_CORNERS = ((0, 0), (3, 3))
_EVEN, _LINKED = partial(sample_grid, 1, False), partial(sample_grid, 1, True)

GRID_STEPS: list[Callable[[], None]] = [
    *(partial(_use_finder, make, *_CORNERS, method) for make in (_EVEN, _LINKED) for method in METHODS),
    *(partial(_use_options, make, *_CORNERS) for make in (_EVEN, _LINKED)),
    _use_edits,
    _use_edges,
    _use_queue,
    _use_lines,
    _use_floors,
]
GRID_HIERARCHY_STEPS: list[Callable[[], None]] = [
    *(partial(_use_hierarchy, partial(sample_grid, cost, False), *_CORNERS) for cost in (2, math.pi)),
    _use_hierarchy_edits,
]
GRAPH_STEPS: list[Callable[[], None]] = [
    *(partial(_use_finder, partial(_sample_graph, 1), 0, 2, method) for method in ("auto", "classic")),
    partial(_use_options, partial(_sample_graph, 1), 0, 2),
    partial(_use_graph_edges, None),
]
GRAPH_HIERARCHY_STEPS: list[Callable[[], None]] = [
    *(partial(_use_hierarchy, partial(_sample_graph, cost), 0, 2) for cost in (1, math.pi)),
    partial(_use_graph_edges, 1),
]
