"""Flow fields."""

import contextlib
import functools
import math
import weakref
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, Generic, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike

from .._core import checks
from .._core.results import Path, Status
from .._core.types import (
    NO_COSTS,
    NOWHERE,
    AnyCell,
    CellLike,
    CellsLike,
    Floats,
    Integer,
    Labels,
    Mask,
    Node,
    NodeLike,
    Nodes,
    Number,
)
from .._maps.base import NodeMap, space_of
from .._maps.grid.placement import points_of
from .._maps.grid.space import GridSpace
from .._maps.space import SearchSpace
from .._search.calls import call, listing
from .._search.searcher import SearchSpec
from .._search.snapshot import Snapshot
from ..kernels.grid.boxes import list_nodes
from ..kernels.search.field_repair import new_field_repair, repair_field
from ..kernels.search.fields import Field, follow_field, prime, read_flood, step_each
from ..kernels.search.plan import RUNNING
from .steering import directions_at

_Numbered: TypeAlias = Integer | Iterable[Integer] | None
_Labelled: TypeAlias = Hashable | Iterable[Hashable]

_MOST_VALUE = 1e15
_MENDED = 6  # To mend a node takes about as long as to flood this many.
_NEVER = -1  # A version that no map has


def _goals_and_values(space: SearchSpace, goals: Any, values: Any) -> tuple[Nodes, Floats]:
    """The goals, sorted and distinct, and their values. Of two values for one goal, the lower counts."""
    nodes = space.nodes(goals, "goals")
    if values is None:
        starts = np.zeros(len(nodes))
    elif (array := checks.array_of(checks.listed(values), "values", "numbers")).shape == space.shape and (
        array.shape != nodes.shape or len(space.shape) > 1
    ):
        starts = checks.numbers_of(space.values_at(array, nodes), "values")
    elif array.ndim > 1:
        raise ValueError(f"values must be one for each goal or have the map's shape, {space.shape}, not {array.shape}")
    else:
        starts = checks.numbers_for(array, len(nodes), "values")
    if (is_odd := (abs(starts) > _MOST_VALUE) & (starts != math.inf)).any():
        raise ValueError(
            f"values must be within ±{_MOST_VALUE:g}, or inf for no goal, not {float(starts[is_odd][0])!r}"
        )
    if len(nodes) < 2 or (nodes[1:] > nodes[:-1]).all():
        return nodes, starts
    order = np.lexsort((starts, nodes))
    nodes, firsts = np.unique(nodes[order], return_index=True)
    return nodes, starts[order[firsts]]


class FlowField(Generic[Node, NodeLike]):
    """The way from every cell to the best of some goals, which any number of units can share.

    A field follows the map's edits. It is mended when it is next read, and is computed afresh if a sixth of the map is
    affected. It takes up to 16 bytes a cell. All the fields of a map also share one set of search arrays, which stays
    with the map.

    Args:
        grid: Any map but a `NavMesh`.
        goals: One cell or many. Goals that are walls count for nothing.
        values: The cost that each goal starts at, in place of 0. A unit steps on from a goal if another is better. Give
            one for each goal, or a map-shaped array, within ±1e15 or `inf` for no goal. On a graph, an array with an
            item for every node is taken as map-shaped, unless there are as many goals.
        max_cost: Cells that would cost more than this have no route.
    """

    def __init__(
        self,
        grid: NodeMap[Node, NodeLike],
        goals: NodeLike | Iterable[NodeLike] | Mask,
        *,
        values: ArrayLike | None = None,
        max_cost: Number | None = None,
    ) -> None:
        self._world = grid
        self._search_space = space = space_of(grid)
        nodes, starts = _goals_and_values(space, goals, values)
        floor = float(starts.min(initial=0))
        least = 0 if values is None else -math.inf
        self._max_cost = most = None if max_cost is None else checks.number(max_cost, "max_cost", least)
        bound = math.inf if most is None else math.nextafter(most + 1e-9 * max(most - floor, 0), math.inf)
        self._goals, self._values = nodes, starts  # As the space names them; the field has its router's nodes.
        self._field = Field(NO_COSTS, NOWHERE, NOWHERE, NOWHERE, starts, floor, bound)
        self._version = _NEVER
        self._user_view: Callable[[], Floats | None] = lambda: None  # The view of the costs, while a user has it
        self._spread = _NEVER, starts[:0]  # The map-shaped costs as of a version of the map, if they are no view
        self._lease = space.shared_lease()
        with self._hold():
            pass

    @property
    def costs(self) -> Floats:
        """A read-only, map-shaped array of the cost from each cell to its best goal, with `inf` for no route.

        Later edits do not change an array that you have already read.
        """
        version = getattr(self._world, "version", 0)
        with self._hold():
            if self._spread[0] == version:
                return self._spread[1]
            if (view := self._user_view()) is None:
                self._user_view = weakref.ref(view := checks.read_only(self._field.costs))
            if not np.may_share_memory(costs := self._search_space.spread(view, self._lease.searcher()), view):
                self._spread = version, costs
            return costs

    def costs_at(self, cells: NodeLike | Iterable[NodeLike]) -> Floats:
        """Return the items of `costs` for one cell or many. Use this where the whole array would be too big.

        That is the case in a large voxel world.
        """
        places = self._search_space.nodes(cells, "cells")
        with self._hold():
            return self._field.costs[self._lease.searcher().nodes_of(places, adds=False)]

    @overload
    def next_cells(  # type: ignore[overload-overlap]
        self: "FlowField[AnyCell, CellLike]", cells: CellsLike, *, blocked: CellsLike | None = None
    ) -> Nodes: ...
    @overload
    def next_cells(self: "FlowField[int, Integer]", cells: Integer, *, blocked: _Numbered = None) -> int: ...
    @overload
    def next_cells(
        self: "FlowField[int, Integer]", cells: Iterable[Integer], *, blocked: _Numbered = None
    ) -> Nodes: ...
    @overload
    def next_cells(
        self: "FlowField[Hashable, Hashable]", cells: Hashable, *, blocked: _Labelled = None
    ) -> Hashable: ...
    @overload
    def next_cells(
        self: "FlowField[Hashable, Hashable]", cells: Iterable[Hashable], *, blocked: _Labelled = None
    ) -> Labels: ...
    def next_cells(self, cells: object, *, blocked: object = None) -> object:
        """Return the next cell to step to, from one cell or from each of many.

        A cell that is on its best goal, or has no route, is returned as it is.

        Args:
            blocked: Cells not to enter. A step into one gives way to the best free step that lowers the cost. If there
                is none, the unit stays where it is.
        """
        space = self._search_space
        places = space.nodes(cells, "cells")
        walls = places[:0] if blocked is None else space.nodes(blocked, "blocked")
        with self._hold() as snapshot:
            ws = (router := self._lease.searcher()).ws
            nodes, walls = router.nodes_of(places, adds=False), np.sort(router.nodes_of(walls, adds=False))
            before = None if nodes is places else nodes.copy()
            if len(walls) and isinstance(space, GridSpace) and space.unit_size > 1:
                for index, node in enumerate(nodes.tolist()):  # What blocks each depends on where it stands.
                    step_each(snapshot.forward, ws, self._field, space.barred(walls, node), nodes[index : index + 1])
            else:
                call(step_each, snapshot.forward, ws, self._field, walls, nodes)
            if before is not None:  # A place with no node stays as it is.
                places[nodes != before] = router.places_of(nodes[nodes != before])
        found = space.cells(places) if space.names is None else space.names[places]
        return found[0] if space.is_one(cells) else found

    def directions(self: "FlowField[AnyCell, CellLike]", points: ArrayLike) -> Floats:
        """Return a unit vector to move along, from one point or from each of many, for units that move at any angle.

        The vector aims at a cell up to 16 steps along the route, or on hexagons at the next cell, and never into a
        wall. It is zero on a best goal, where there is no route, and where the next move is a link. On floors, its z is
        0.

        Args:
            points: One fractional cell or an `(n, 2)` array of them. The centres of cells are at whole numbers.
        """
        if not isinstance(space := self._search_space, GridSpace):
            raise TypeError("directions() works on grids only; on any other map, use next_cells")
        places = points_of("points", points, len(space.shape))
        with self._hold() as snapshot:
            return directions_at(space, snapshot.forward, self._lease.searcher().ws, self._field, places)

    def path_from(self, cell: NodeLike) -> Path[Node]:
        """Return the whole `Path` from a cell to its best goal. The path's cost leaves out that goal's value."""
        space = self._search_space
        place = space.node(cell, "cell")
        with self._hold() as snapshot:
            field, searcher = self._field, self._lease.searcher()
            node = int(searcher.nodes_of(np.array([place], space.node_type), adds=False)[0])
            if field.costs[node] < math.inf:
                route = listing(follow_field, snapshot.forward, searcher.ws, field, node)
                has_values = field.floor != 0 or field.costs[route[-1]] != 0
                cost = searcher.route_costs(snapshot, route)[-1] if has_values else field.costs[node]
                return space.path_over(searcher, snapshot, Status.FOUND, float(cost), route)
        if (verdict := space.screen(place, self._goals)) == RUNNING:
            verdict = Status.NO_PATH if self._max_cost is None else Status.TOO_FAR
        return space.path_along(Status(verdict), math.inf, self._goals[:0], None)

    @contextlib.contextmanager
    def _hold(self) -> Iterator[Snapshot]:
        """Bring the field up to date with the map, and hold the map's snapshot until the block ends."""
        with self._lease.hold() as snapshot:
            if self._version != snapshot.version:
                version, self._version = self._version, _NEVER  # After an interrupt, it floods.
                if version == _NEVER or not self._mend(snapshot, version):
                    self._flood(snapshot)
                self._version = snapshot.version
            yield self._lease.searcher().view(snapshot, keeps=True)

    def _take(self, costs: Floats, parents: Nodes) -> Field:
        self._user_view, self._spread = lambda: None, (_NEVER, costs[:0])
        self._field = Field(costs, parents, np.zeros(len(costs), np.int32), *self._field[3:])
        return self._field

    def _number_goals(self) -> bool:
        """Look up the router's node numbers for the goals, and store them. Returns True if they have not changed."""
        nodes, values = self._lease.searcher().nodes_of(self._goals), self._values
        if nodes is not self._goals:
            nodes, firsts = np.unique(nodes, return_index=True)
            values = values[firsts]
        is_same = nodes is self._field.goals or np.array_equal(nodes, self._field.goals)
        self._field = self._field._replace(goals=nodes, values=values)
        return is_same

    def _flood(self, snapshot: Snapshot) -> None:
        searcher = self._lease.searcher()
        while True:
            view = searcher.view(snapshot)
            self._number_goals()
            field, starts = self._field, np.empty_like(self._field.goals)
            starts = starts[: call(prime, field, searcher.ws.nodes, view.pieces, starts)]
            searcher.run(SearchSpec(view.flood(backward=True), starts, bound=field.bound - field.floor, primed=True))
            if not searcher.make_numbers():
                break
        field = self._take(np.empty(len(view.pieces)), np.empty(len(view.pieces), np.int32))
        call(read_flood, field, searcher.ws.nodes, int(searcher.ws.run["generation"][0]))

    def _mend(self, snapshot: Snapshot, version: int) -> bool:
        """Repair the field after edits. False if a flood would take less."""
        boxes, most = self._search_space.tables.changes_since(version), self._search_space.size // _MENDED + 64
        edited = np.empty(most, np.int32)
        if boxes is None or (count := list_nodes(snapshot.width, boxes, edited)) > most // 2:
            return False
        if not self._number_goals():
            return False
        field = self._take(
            self._field.costs if self._user_view() is None else self._field.costs.copy(), self._field.parents
        )
        sources = snapshot.forward, snapshot.backward, self._lease.searcher().ws
        return call(repair_field, *sources, field, snapshot.pieces, edited[:count], new_field_repair(most))

    def __reduce__(self) -> tuple[object, ...]:
        space = self._search_space
        goals = space.cells(self._goals) if space.names is None else list(space.names[self._goals])
        values = self._values if self._values.any() or (self._max_cost or 0) < 0 else None
        return functools.partial(FlowField, values=values, max_cost=self._max_cost), (self._world, goals)
