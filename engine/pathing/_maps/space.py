"""The interface through which queries and crowds use a map."""

import abc
from collections.abc import Callable, Collection
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .._core.checks import count_pairs
from .._core.results import NO_WORK, STATUSES, Path, Pricing, Status, named_path
from .._core.saving import Record
from .._core.types import Floats, Integers, Mask, Nodes
from .._search.accelerator import Allowance
from .._search.lease import ReadLease
from .._search.router import Router
from .._search.searcher import Outcome, Searcher
from .._search.snapshot import Snapshot
from .._search.tables import MapTables
from ..kernels.grid.boxes import count_boxes
from ..kernels.grid.steps import reopen

_MOST_REOPENED = 1 << 16  # Nodes


class Mirror(abc.ABC):
    """A copy of a map that changes only when it is told to."""

    tables: MapTables

    @abc.abstractmethod
    def copy(self, snapshot: Snapshot, allowance: Allowance) -> bool:
        """Take in the map's edits, for a holder of a lease on it. True once the two are the same."""


class SearchSpace(abc.ABC):
    """A map whose nodes are numbered from 0: how users name them, where they lie, and the tables that join them."""

    names: Any = None  # The label of each node, on a graph that has labels.
    node_type: Any = np.int32
    unit_size = 1  # The side of the square of nodes that a unit covers
    rows_are_cells = False  # Does `from_rows` change nothing, and do the nodes have no labels?
    one_way = False  # May a node be out of reach from another of its own region?

    def __init__(self, shape: tuple[int, ...], tables: MapTables) -> None:
        self.shape = shape  # Of a map-shaped array
        self.width = shape[-1]  # Edits are noted as boxes, in which a row has so many nodes.
        self.size = tables.size
        self.tables = tables
        self._shared_lease: ReadLease | None = None

    @abc.abstractmethod
    def node(self, value: Any, role: str) -> int:
        """The number of the node that a user named."""

    def node_reader(self) -> Callable[[Any, str], int]:
        """`node`, in the form that is quickest to call."""
        return self.node

    def each_node(self, values: Collection[Any], role: str) -> list[int]:
        """`node` for each of a few."""
        return [self.node(value, role) for value in values]

    @abc.abstractmethod
    def nodes(self, values: Any, role: str) -> Nodes:
        """The numbers of one node, of many, or of those set in a mask, as a fresh array."""

    @abc.abstractmethod
    def is_one(self, values: Any) -> bool:
        """Has a user named one node, and not a collection?"""

    def pairs(self, ones: Any, others: Any, roles: tuple[str, str]) -> NDArray[Any]:
        """`(n, 2)` rows of nodes, from as many of each, or from one on its own and any number."""
        are_single = self.is_one(ones), self.is_one(others)
        sides = self.nodes(ones, roles[0]), self.nodes(others, roles[1])
        ends = np.empty((count_pairs(sides, are_single, roles), 2), self.node_type)
        ends[:, 0], ends[:, 1] = sides
        return ends

    @abc.abstractmethod
    def cells(self, nodes: Nodes) -> Nodes:
        """Node numbers in the form that `Path.cells` has."""

    @abc.abstractmethod
    def numbers(self, cells: Nodes) -> Nodes:
        """The reverse of `cells`."""

    @abc.abstractmethod
    def from_rows(self, written: Nodes) -> Nodes:
        """A kernel's (x, y) rows in the form that `Path.cells` has. It may be a view of them."""

    def copy_rows(self, written: Nodes, length: int) -> Nodes:
        """`from_rows` for the first so many, as a fresh array."""
        return self.from_rows(written[:length]).copy()

    def by_node(self, array: NDArray[Any]) -> NDArray[Any]:
        """A map-shaped array as a flat, contiguous one with an item for each node. It may be a view."""
        return array.ravel()

    def map_shaped(self, array: NDArray[Any]) -> NDArray[Any]:
        """The reverse of `by_node`, as a view of a contiguous array."""
        return array.reshape(self.shape)

    def values_at(self, array: NDArray[Any], nodes: Nodes) -> NDArray[Any]:
        """The items of a map-shaped array at some nodes."""
        return self.by_node(array).take(nodes)

    def spread(self, values: Floats, router: Router) -> Floats:
        """A read-only map-shaped array, from such a one with an item for each of a router's nodes. It may be a view."""
        return self.map_shaped(values)

    def screen(self, start: int, goals: Nodes) -> int:
        """RUNNING if any goal is worth a search, or else the status that says why none is. It takes the lock."""
        with self.tables.lock:
            return self.tables.plain().screen(start, goals)

    def path_over(self, router: Router, snapshot: Snapshot, status: Status, cost: float, route: Nodes) -> Path[Any]:
        """The path along some of a router's nodes."""
        return self.path_along(status, cost, route, snapshot.pricing)

    def path(self, outcome: Outcome, written: Nodes, pricing: Pricing) -> Path[Any]:
        """The result of a search, from the rows that it wrote."""
        cells = self.copy_rows(written, outcome.length)
        return named_path(STATUSES[outcome.status], outcome.cost, cells, outcome.work, self.names, pricing)

    def path_along(self, status: Status, cost: float, route: Nodes, pricing: Pricing) -> Path[Any]:
        return named_path(status, cost, self.cells(route), NO_WORK, self.names, pricing)

    @abc.abstractmethod
    def gaps(self, origin: int, nodes: Nodes) -> Floats:
        """The straight-line distance from one node to each of some others."""

    @abc.abstractmethod
    def fewest_steps(self, origin: int, nodes: Nodes) -> int:
        """The index of the first of some nodes that is fewest steps from one, counted as `within` counts them."""

    def nearest(self, snapshot: Snapshot, targets: Nodes, start: int, excluded: Nodes, mask: Mask | None) -> Nodes:
        """All the nodes nearest any target, in order, in the regions that `start` leads to.

        None but the start is in `excluded`, which is sorted, or set in `mask`, which may be packed.
        """
        is_candidate = np.isin(snapshot.region_of(slice(None)), snapshot.regions_from(start))
        is_candidate[excluded] = False
        if mask is not None:
            is_candidate[np.flatnonzero(mask if mask.dtype == bool else np.unpackbits(mask.view(np.uint8)))] = False
        is_candidate[start] = True
        return self.nearest_of(np.flatnonzero(is_candidate).astype(np.int32), targets)

    def nearest_of(self, nodes: Nodes, targets: Nodes) -> Nodes:
        """Those of some nodes that are nearest any target. The triangle inequality spares asking about most targets."""
        least, floors, ties = np.inf, np.zeros(len(targets)), nodes[:0]
        while floors[index := int(floors.argmin())] <= least * (1 + 1e-9):
            gaps = self.gaps(int(targets[index]), nodes)
            if (gap := gaps.min()) <= least:
                least, ties = gap, np.append(ties[: len(ties) * (gap == least)], nodes[gaps == gap])
            np.maximum(floors, gap - self.gaps(int(targets[index]), targets), out=floors)
            floors[index] = np.inf
        return np.unique(ties)

    def zone_size(self, within: int) -> int:
        """The most nodes that can lie so many steps or fewer from one."""
        return self.size if within else 1

    def reopen_edited(self, searcher: Searcher, version: int) -> bool | None:
        """Have a paused search expand again what it has reached of the nodes whose moves have changed since a version.

        Returns whether it had reached any, or None if they are too many to tell.
        """
        boxes = self.tables.changes_since(version)
        if boxes is None or count_boxes(boxes, 0, _MOST_REOPENED)[0] < len(boxes):
            return None
        return reopen(searcher.ws, self.width, boxes)

    def check_partial(self) -> None:  # noqa: B027 - most maps have nothing to refuse
        """Raise if `partial` has no meaning here."""

    def barred(self, walls: Nodes, start: int | None = None) -> Nodes:
        """Where a unit could not stand if these nodes were walls, bar any under it at its start."""
        return walls if start is None else walls[walls != start]

    def spread_costs(self, nodes: Integers, costs: Floats) -> tuple[Integers, Floats]:
        """What a unit pays for extra costs, by where it stands. With no nodes, there is a cost for every node."""
        return nodes, costs

    @abc.abstractmethod
    def mirror(self, snapshot: Snapshot) -> Mirror:
        """A new copy of the map. For a holder of the tables' lock."""

    def shared_lease(self) -> ReadLease:
        """The one lease, and so the one workspace, of all this map's flow fields and its own searches."""
        with self.tables.lock:
            self._shared_lease = self._shared_lease or ReadLease(self.tables, accelerated=False)
            return self._shared_lease

    @abc.abstractmethod
    def record(self) -> Record:
        """What the user gave, as plain values. For a holder of the tables' lock."""

    @classmethod
    @abc.abstractmethod
    def from_record(cls, record: Record, what: str) -> Self:
        """The map of a record in any released format. `what` names the map in errors."""
