"""`SearchSpace`, the interface through which queries and crowds use a map of nodes.

A new kind of map implements the abstract methods here, and gives the constructor its own `MapTables`. The other methods
have defaults, which it may override.
"""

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
    """A private copy of a map, on which a long search can finish. It takes in the map's edits only when told to."""

    tables: MapTables

    @abc.abstractmethod
    def copy(self, snapshot: Snapshot, allowance: Allowance) -> bool:
        """Bring the copy up to date with a snapshot of the map, and return True once the two are the same.

        The caller holds a lease on the map. If the work is long, charge it to `allowance`, and return False when that
        is spent. The next call must carry on from there.
        """


class SearchSpace(abc.ABC):
    """A map as searches see it: nodes that are numbered from 0, and the tables that join them.

    It converts between three forms of a place: what a user writes, such as `(x, y)` or a label; the node's number; and
    an item of `Path.cells`. On a map of voxels, the "nodes" that these methods take and return are 64-bit keys.

    A `role` is the name of a user's argument, such as "start", for use in errors.
    """

    names: Any = None  # The label of each node, on a graph that has labels.
    node_type: Any = np.int32
    unit_size = 1  # The side of the square of nodes that a unit covers
    rows_are_cells = False  # True if a kernel's rows can serve as `Path.cells` as they are, with no labels
    one_way = False  # May a node be out of reach from another of its own region?

    def __init__(self, shape: tuple[int, ...], tables: MapTables) -> None:
        self.shape = shape  # The shape of a user's array with an item for each place, which is called map-shaped
        self.width = shape[-1]  # Edits are noted as boxes, in which a row has so many nodes.
        self.size = tables.size
        self.tables = tables
        self._shared_lease: ReadLease | None = None

    @abc.abstractmethod
    def node(self, value: Any, role: str) -> int:
        """Check one place that a user named, and return the number of its node.

        Raise `TypeError` or `ValueError`, naming `role`, if it is not a place on this map. Kernels check no bounds.
        """

    def node_reader(self) -> Callable[[Any, str], int]:
        """Return a function that does what `node` does, and is as quick to call as possible."""
        return self.node

    def each_node(self, values: Collection[Any], role: str) -> list[int]:
        """Check each place in a small collection, and return a list of their nodes."""
        return [self.node(value, role) for value in values]

    @abc.abstractmethod
    def nodes(self, values: Any, role: str) -> Nodes:
        """Check one place, many places or a map-shaped mask, and return their nodes in a fresh 1-D array.

        Keep the user's order and any repeats, and raise as `node` does. Callers may write to the result.
        """

    @abc.abstractmethod
    def is_one(self, values: Any) -> bool:
        """Return True if a user's argument has the form of a single place, and not of a collection. Never raise."""

    def pairs(self, ones: Any, others: Any, roles: tuple[str, str]) -> NDArray[Any]:
        """Check two arguments and pair their nodes off in `(n, 2)` rows. A single place pairs with all the others."""
        are_single = self.is_one(ones), self.is_one(others)
        sides = self.nodes(ones, roles[0]), self.nodes(others, roles[1])
        ends = np.empty((count_pairs(sides, are_single, roles), 2), self.node_type)
        ends[:, 0], ends[:, 1] = sides
        return ends

    @abc.abstractmethod
    def cells(self, nodes: Nodes) -> Nodes:
        """Convert node numbers to a fresh array in the form of `Path.cells`, such as `(x, y)` rows on a grid."""

    @abc.abstractmethod
    def numbers(self, cells: Nodes) -> Nodes:
        """Convert an array in the form of `Path.cells` back to node numbers. The cells need not be checked."""

    @abc.abstractmethod
    def from_rows(self, written: Nodes) -> Nodes:
        """Convert the rows in which a kernel wrote a path to the form of `Path.cells`. The result may be a view.

        On a grid or a graph, a kernel writes each node as an `(x, y)` row. A graph's nodes all have a y of 0.
        """

    def copy_rows(self, written: Nodes, length: int) -> Nodes:
        """Convert the first `length` rows as `from_rows` does, but always into a fresh array."""
        return self.from_rows(written[:length]).copy()

    def by_node(self, array: NDArray[Any]) -> NDArray[Any]:
        """A map-shaped array as a flat, contiguous one with an item for each node. It may be a view."""
        return array.ravel()

    def map_shaped(self, array: NDArray[Any]) -> NDArray[Any]:
        """Return a map-shaped view of a contiguous array that has an item for each node. This undoes `by_node`."""
        return array.reshape(self.shape)

    def values_at(self, array: NDArray[Any], nodes: Nodes) -> NDArray[Any]:
        """The items of a map-shaped array at some nodes."""
        return self.by_node(array).take(nodes)

    def spread(self, values: Floats, router: Router) -> Floats:
        """Convert a read-only array with an item for each of a router's nodes to a read-only, map-shaped one.

        The result may be a view.
        """
        return self.map_shaped(values)

    def screen(self, start: int, goals: Nodes) -> int:
        """Return RUNNING if any goal is worth a search, or else the status that says why none is. Takes the lock."""
        with self.tables.lock:
            return self.tables.plain().screen(start, goals)

    def path_over(self, router: Router, snapshot: Snapshot, status: Status, cost: float, route: Nodes) -> Path[Any]:
        """The path along some of a router's nodes."""
        return self.path_along(status, cost, route, snapshot.pricing)

    def path(self, outcome: Outcome, written: Nodes, pricing: Pricing) -> Path[Any]:
        """Make the `Path` of a finished search, from its outcome and the rows that it wrote."""
        cells = self.copy_rows(written, outcome.length)
        return named_path(STATUSES[outcome.status], outcome.cost, cells, outcome.work, self.names, pricing)

    def path_along(self, status: Status, cost: float, route: Nodes, pricing: Pricing) -> Path[Any]:
        return named_path(status, cost, self.cells(route), NO_WORK, self.names, pricing)

    @abc.abstractmethod
    def gaps(self, origin: int, nodes: Nodes) -> Floats:
        """Return the straight-line distance from `origin` to each of `nodes`, whatever lies between them.

        `partial` uses this to choose where to stop. It must obey the triangle inequality, which `nearest_of` relies on.
        """

    @abc.abstractmethod
    def fewest_steps(self, origin: int, nodes: Nodes) -> int:
        """Return the index in `nodes` of the one that is fewest steps from `origin`, or of the first if several tie.

        Count steps as the `within` option does. This decides the `goal_index` of a path that used that option.
        """

    def nearest(self, snapshot: Snapshot, targets: Nodes, start: int, excluded: Nodes, mask: Mask | None) -> Nodes:
        """Return, in order, all the nodes that tie for nearest to any target, in the regions that `start` leads to.

        Nodes that are in `excluded` or are set in `mask` are left out, except for the start. `excluded` is sorted, and
        `mask` may be packed into bits.
        """
        is_candidate = np.isin(snapshot.region_of(slice(None)), snapshot.regions_from(start))
        is_candidate[excluded] = False
        if mask is not None:
            is_candidate[np.flatnonzero(mask if mask.dtype == bool else np.unpackbits(mask.view(np.uint8)))] = False
        is_candidate[start] = True
        return self.nearest_of(np.flatnonzero(is_candidate).astype(np.int32), targets)

    def nearest_of(self, nodes: Nodes, targets: Nodes) -> Nodes:
        """Return all the `nodes` that tie for nearest to any target. The triangle inequality rules out most targets."""
        least, bounds, ties = np.inf, np.zeros(len(targets)), nodes[:0]
        while bounds[index := int(bounds.argmin())] <= least * (1 + 1e-9):
            gaps = self.gaps(int(targets[index]), nodes)
            if (gap := gaps.min()) <= least:
                least, ties = gap, np.append(ties[: len(ties) * (gap == least)], nodes[gaps == gap])
            np.maximum(bounds, gap - self.gaps(int(targets[index]), targets), out=bounds)
            bounds[index] = np.inf
        return np.unique(ties)

    def zone_size(self, within: int) -> int:
        """Return an upper bound on the number of nodes that lie at most `within` steps from any one node."""
        return self.size if within else 1

    def reopen_edited(self, searcher: Searcher, version: int) -> bool | None:
        """Make a paused search expand again each node that it has reached whose moves have changed since `version`.

        Returns whether there was any such node, or None if the edits are too many to tell.
        """
        boxes = self.tables.changes_since(version)
        if boxes is None or count_boxes(boxes, 0, _MOST_REOPENED)[0] < len(boxes):
            return None
        return reopen(searcher.ws, self.width, boxes)

    def check_partial(self) -> None:  # noqa: B027 - most maps have nothing to refuse
        """Raise if `partial` has no meaning here."""

    def barred(self, walls: Nodes, start: int | None = None) -> Nodes:
        """Return the nodes on which a unit could not stand if `walls` were walls.

        Any of `walls` that lie under the unit at `start` are ignored.
        """
        return walls if start is None else walls[walls != start]

    def spread_costs(self, nodes: Integers, costs: Floats) -> tuple[Integers, Floats]:
        """Convert extra costs on nodes to what a unit pays for standing on each node, which differs for a big unit.

        If `nodes` is empty, `costs` has an item for every node.
        """
        return nodes, costs

    @abc.abstractmethod
    def mirror(self, snapshot: Snapshot) -> Mirror:
        """Return a new `Mirror` of the map as it is in `snapshot`, for a queue's `allow_stale` requests.

        The caller holds the tables' lock. A map whose backend makes no use of a mirror may return None.
        """

    def shared_lease(self) -> ReadLease:
        """Return the one lease, and so the one workspace, that this map's flow fields and its own searches share."""
        with self.tables.lock:
            self._shared_lease = self._shared_lease or ReadLease(self.tables, accelerated=False)
            return self._shared_lease

    @abc.abstractmethod
    def record(self) -> Record:
        """Return a dict of plain values from which `from_record` can make the map again, with the same paths.

        It holds what the user gave, with later edits and how the map was prepared, and is stamped by a `Format`. It is
        pickled in saved games and sent to workers. The caller holds the tables' lock.
        """

    @classmethod
    @abc.abstractmethod
    def from_record(cls, record: Record, what: str) -> Self:
        """Make a space from what `record` returned, in this release or in any earlier one.

        Bring the record up to date with its `Format.upgrade` first. `what` names the map in errors.
        """
