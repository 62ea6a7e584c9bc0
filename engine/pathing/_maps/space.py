"""The interface through which queries and crowds use a map."""

import abc
from collections.abc import Callable, Collection
from typing import Any, Self

import numpy as np

from .._core.checks import count_pairs
from .._core.results import NO_WORK, STATUSES, Path, Pricing, Status, named_path
from .._core.saving import Record
from .._core.types import Floats, Integers, Nodes
from .._search.accelerator import Allowance
from .._search.lease import ReadLease
from .._search.searcher import Outcome
from .._search.snapshot import Snapshot
from .._search.tables import MapTables


class Mirror(abc.ABC):
    """A copy of a map that changes only when it is told to."""

    tables: MapTables

    @abc.abstractmethod
    def copy(self, snapshot: Snapshot, allowance: Allowance) -> bool:
        """Take in the map's edits, for a holder of a lease on it. True once the two are the same."""


class SearchSpace(abc.ABC):
    """A map whose nodes are numbered from 0: how users name them, where they lie, and the tables that join them."""

    names: Any = None  # The label of each node, on a graph that has labels.
    unit_size = 1  # The side of the square of nodes that a unit covers
    one_way = False  # May a node be out of reach from another of its own region?

    def __init__(self, shape: tuple[int, ...], tables: MapTables) -> None:
        self.shape = shape  # Of an array that has an item for each node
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
        """The same for one, for many, or for a mask."""

    @abc.abstractmethod
    def is_one(self, values: Any) -> bool: ...

    def pairs(self, ones: Any, others: Any, roles: tuple[str, str]) -> Nodes:
        """`(n, 2)` rows of nodes, from as many of each, or from one on its own and any number."""
        are_single = self.is_one(ones), self.is_one(others)
        sides = self.nodes(ones, roles[0]), self.nodes(others, roles[1])
        ends = np.empty((count_pairs(sides, are_single, roles), 2), np.int32)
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
        """A view of a kernel's (x, y) rows in the form that `Path.cells` has."""

    def path(self, outcome: Outcome, written: Nodes, pricing: Pricing) -> Path[Any]:
        """The result of a search, from the rows that it wrote."""
        cells = self.from_rows(written[: outcome.length]).copy()
        return named_path(STATUSES[outcome.status], outcome.cost, cells, outcome.work, self.names, pricing)

    def path_along(self, status: Status, cost: float, route: Nodes, pricing: Pricing) -> Path[Any]:
        return named_path(status, cost, self.cells(route), NO_WORK, self.names, pricing)

    @abc.abstractmethod
    def gaps(self, origin: int, nodes: Nodes) -> Floats:
        """Straight-line distances."""

    @abc.abstractmethod
    def nearest(self, snapshot: Snapshot, target: int, start: int, excluded: Nodes) -> Nodes:
        """All the nodes nearest `target` in the regions that `start` leads to, but for `excluded`. Both are sorted."""

    def nearest_of(self, nodes: Nodes, target: int) -> Nodes:
        gaps = self.gaps(target, nodes)
        return np.sort(nodes[gaps == gaps.min()])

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
        """For a holder of the tables' lock."""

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
        """The reverse, for a record in any released format. `what` names the map in errors."""
