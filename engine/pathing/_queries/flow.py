"""Flow fields."""

import math
from collections.abc import Hashable, Iterable
from typing import Generic, NamedTuple, overload

import numpy as np

from .._core.checks import read_only
from .._core.results import Path, Status
from .._core.types import NOWHERE, Cell, CellLike, CellsLike, Floats, Integer, Labels, Node, NodeLike, Nodes
from .._maps.base import Map, space_of
from .._search.searcher import SearchSpec, listing
from .._search.snapshot import Snapshot
from ..kernels.search.paths import follow_parents, read_flood


class _Flood(NamedTuple):
    version: int
    costs: Floats
    following: Nodes  # The next node toward a goal, or the node itself.
    has_goal: bool


class FlowField(Generic[Node, NodeLike]):
    """The way to the nearest of some goals from every cell, for any number of units.

    It follows the map's edits, by flooding again when it is next read. Goals that are walls count for nothing.
    """

    def __init__(self, grid: Map[Node, NodeLike], goals: NodeLike | Iterable[NodeLike]) -> None:
        self._world = grid
        self._search_space = space = space_of(grid)
        self._goals = np.unique(space.nodes(goals, "goals"))
        self._lease = space.shared_lease()
        self._last = self._flood()

    @property
    def costs(self) -> Floats:
        """The cost from each cell to its nearest goal, read-only and indexed `[y, x]`; `inf` with no route."""
        return read_only(self._current().costs.reshape(self._search_space.shape))

    @overload
    def next_cells(self: "FlowField[Cell, CellLike]", cells: CellsLike) -> Nodes: ...  # type: ignore[overload-overlap]
    @overload
    def next_cells(self: "FlowField[int, Integer]", cells: Integer) -> int: ...
    @overload
    def next_cells(self: "FlowField[int, Integer]", cells: Iterable[Integer]) -> Nodes: ...
    @overload
    def next_cells(self: "FlowField[Hashable, Hashable]", cells: Hashable) -> Hashable: ...
    @overload
    def next_cells(self: "FlowField[Hashable, Hashable]", cells: Iterable[Hashable]) -> Labels: ...
    def next_cells(self, cells: object) -> object:
        """The next step from one cell or from each of many. A cell on a goal, or with no route, stays as it is."""
        space = self._search_space
        following = self._current().following[space.nodes(cells, "cells")]
        found = space.cells(following) if space.names is None else space.names[following]
        return found[0] if space.is_one(cells) else found

    def path_from(self, cell: NodeLike) -> Path[Node]:
        """The whole path from a cell to its nearest goal."""
        space = self._search_space
        node = space.node(cell, "cell")
        with self._lease.hold() as snapshot:
            flood = self._last if self._last.version == snapshot.version else self._flood_in(snapshot)
            is_wall = not snapshot.pieces[node]
        cost = float(flood.costs[node])
        if cost < math.inf:
            status, route = Status.FOUND, listing(follow_parents, flood.following, node)
        elif is_wall:
            status, route = Status.START_BLOCKED, NOWHERE
        else:
            status, route = Status.NO_PATH if flood.has_goal or not len(self._goals) else Status.GOAL_BLOCKED, NOWHERE
        return space.path_along(status, cost, route)

    def _current(self) -> _Flood:
        return self._last if self._last.version == self._search_space.tables.version else self._flood()

    def _flood(self) -> _Flood:
        with self._lease.hold() as snapshot:
            return self._flood_in(snapshot)

    def _flood_in(self, snapshot: Snapshot) -> _Flood:
        searcher, goals = self._lease.searcher(), self._goals[snapshot.pieces[self._goals] != 0]
        searcher.run(SearchSpec(snapshot.flood(backward=True), goals))
        costs, following = np.empty(self._search_space.size), np.empty(self._search_space.size, np.int32)
        read_flood(searcher.ws, costs, following)
        self._last = _Flood(snapshot.version, costs, following, len(goals) > 0)
        return self._last

    def __reduce__(self) -> tuple[object, ...]:
        space = self._search_space
        goals = space.cells(self._goals) if space.names is None else list(space.names[self._goals])
        return FlowField, (self._world, goals)
