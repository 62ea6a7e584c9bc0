"""A graph as queries see it: checked edges, and nodes by number or by label."""

import contextlib
from collections.abc import Hashable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..._core import checks
from ..._core.checks import show
from ..._core.saving import GRAPH_FORMAT, Record
from ..._core.types import EdgeTable, Floats, Nodes
from ..._search.accelerator import Allowance
from ..._search.snapshot import Snapshot
from ..edges import changes_between, changes_of, edge_settings, edges_from, edges_record
from ..space import Mirror, SearchSpace
from .tables import GraphTables

_MAX_EDGE_COST = 1e15
_MAX_COORDINATE = 1e100  # Its square must not overflow.


def _edges_of(edges: Any) -> NDArray[Any]:
    wanted = "an (m, 2) array of integer nodes"
    array = checks.integers_of(checks.listed(edges), "edges", wanted)
    if array.shape != (0,) and (array.ndim != 2 or array.shape[1] != 2):
        raise ValueError(f"edges must be {wanted}, but its shape is {array.shape}")
    return array.reshape(-1, 2)


def _edge_costs_of(costs: Any, count: int) -> Floats:
    array = checks.array_of(costs, "costs", "one number for each edge")
    if array.shape not in ((), (count,)):
        raise ValueError(f"costs must have one number for each of the {count} edges, but its shape is {array.shape}")
    values = checks.numbers_of(np.broadcast_to(array, count), "costs")
    bad = np.flatnonzero((values < 0) | ((values > _MAX_EDGE_COST) & (values < np.inf)))
    if len(bad):
        raise ValueError(f"edge {bad[0]} costs {values[bad[0]]:g}, but a cost must be from 0 to 1e15, or inf if closed")
    return values


def _positions_of(positions: Any) -> Floats:
    wanted = "an (n, 2) or (n, 3) array with a row for each node"
    array = checks.array_of(positions, "positions", wanted)
    if array.ndim != 2 or array.shape[1] not in (2, 3) or len(array) > checks.MAX_NODES:
        raise ValueError(f"positions must be {wanted}, but its shape is {array.shape}")
    values = checks.numbers_of(array, "positions")
    if (abs(values) > _MAX_COORDINATE).any():
        raise ValueError(f"positions must be finite and within 1e100, but one is {abs(values).max():g}")
    return values


class _GraphMirror(Mirror):
    """A private copy of a graph's tables. It catches up with all edits at once, whatever the allowance."""

    tables: GraphTables

    def __init__(self, original: GraphTables) -> None:
        self.tables = original.copy()

    def copy(self, snapshot: Snapshot, allowance: Allowance) -> bool:
        self.tables.set_edges(changes_between(self.tables.edges, snapshot.edges))
        return True


class GraphSpace(SearchSpace):
    """The `SearchSpace` of a graph. It checks the user's edges and positions, and maps labels to node numbers."""

    tables: GraphTables

    def __init__(self, edges: Any, costs: Any, directed: object, positions: Any, size: Any) -> None:
        pairs = _edges_of(edges)
        edge_costs = _edge_costs_of(costs, len(pairs))
        self.one_way = checks.flag(directed, "directed")
        self._positions = None if positions is None else _positions_of(positions)
        if size is None:
            size = int(pairs.max(initial=0)) + 1 if self._positions is None else len(self._positions)
        size = checks.integer(size, "the number of nodes", 1)
        if size > checks.MAX_NODES:
            raise ValueError(f"a graph of {size:,} nodes is too big; the limit is {checks.MAX_NODES:,}")
        if self._positions is not None and len(self._positions) != size:
            raise ValueError(f"there are {len(self._positions)} positions for {size} nodes")
        bad = np.flatnonzero(((pairs < 0) | (pairs >= size)).any(axis=1))
        if len(bad):
            raise ValueError(f"edge {bad[0]} is {tuple(pairs[bad[0]].tolist())}, but nodes run from 0 to {size - 1}")
        super().__init__((size,), GraphTables(size, pairs.astype(np.int32), edge_costs, self.one_way, self._positions))
        self._index: dict[Hashable, int] | None = None

    def set_labels(self, labels: Sequence[Hashable] | None) -> None:
        if labels is not None and not all(checks.is_integer(label) and label == i for i, label in enumerate(labels)):
            self.names = np.fromiter(labels, object, len(labels))
            self._index = {label: number for number, label in enumerate(labels)}

    def node(self, value: Any, role: str) -> int:
        if self._index is not None:
            if not self.is_one(value):
                raise ValueError(f"{role} {show(value)} is not a node of this graph")
            return self._index[value]
        if not checks.is_integer(value):
            raise TypeError(f"{role} must be a node, which is an integer, not {show(value)}")
        if not 0 <= value < self.size:
            raise ValueError(
                f"{role} {show(int(value))} is not a node of this graph; they run from 0 to {self.size - 1}"
            )
        return int(value)

    def nodes(self, values: Any, role: str) -> Nodes:
        if isinstance(values, np.ndarray) and values.dtype == bool and values.ndim:
            return checks.masked_nodes(checks.array_of(values, role, "a mask"), self.shape, role)
        if self.is_one(values) or isinstance(values, str) or not np.iterable(values):
            return np.array([self.node(values, role)], np.int32)
        if self._index is not None:
            return np.array([self.node(value, f"in {role},") for value in values], np.int32)
        array = checks.integers_of(checks.listed(values), role, "a node or an array of integer nodes")
        if array.ndim != 1:
            raise ValueError(f"{role} must be a node or a 1-D array of nodes, but its shape is {array.shape}")
        for outside in array[(array < 0) | (array >= self.size)][:1]:
            self.node(outside, f"in {role},")
        return array.astype(np.int32)

    def is_one(self, values: Any) -> bool:
        if self._index is None:
            return checks.is_integer(values)
        with contextlib.suppress(TypeError):
            return values in self._index
        return False

    def cells(self, nodes: Nodes) -> Nodes:
        return nodes.copy()

    def numbers(self, cells: Nodes) -> Nodes:
        return cells

    def from_rows(self, written: Nodes) -> Nodes:
        return written[:, 0]

    def check_partial(self) -> None:
        if self._positions is None:
            raise ValueError("partial=True needs to know what is near the goal; give the Graph positions")

    def gaps(self, origin: int, nodes: Nodes) -> Floats:
        assert self._positions is not None
        return np.linalg.norm(self._positions[nodes] - self._positions[origin], axis=1)

    def fewest_steps(self, origin: int, nodes: Nodes) -> int:
        """Find the nearest of `nodes` by a breadth-first search of the original edges. One must be in reach."""
        forward, frontier, seen = self.tables.original().forward, {origin}, {origin}
        first, heads, wanted = forward.first, forward.edges["head"], set(nodes.tolist())
        while frontier and wanted.isdisjoint(frontier):
            frontier = {head for node in frontier for head in heads[first[node] : first[node + 1]].tolist()} - seen
            seen |= frontier
        return int(np.isin(nodes, list(wanted & frontier)).argmax())

    def mirror(self, snapshot: Snapshot) -> Mirror:
        return _GraphMirror(self.tables)

    def set_edges(self, a: Any, b: Any, cost: Any, two_way: object) -> None:
        ends, two_way = self.pairs(a, b, ("a", "b")), checks.flag(two_way, "two_way") or not self.one_way
        self._set_edges(changes_of(ends, edge_settings(cost, len(ends), _MAX_EDGE_COST), two_way))

    def _set_edges(self, changes: EdgeTable) -> None:
        with self.tables.lock:
            if len(changes) and (pair := self.tables.first_missing(changes)):
                a, b = pair if self.names is None else self.names[list(pair)]
                raise ValueError(f"there is no edge from {show(a)} to {show(b)}; set_edge cannot add one")
            self.tables.set_edges(changes)

    def record(self) -> Record:
        points = self._positions
        record = {
            **self.tables.preparation.record(self.tables),
            "size": self.size,
            "directed": self.one_way,
            "edges": self.tables.pairs.astype("<i4").tobytes(),
            "costs": self.tables.costs.astype("<f8").tobytes(),
            "set_edges": edges_record(self.tables.edges),
            "positions": None if points is None else points.astype("<f8").tobytes(),
            "labels": None if self.names is None else self.names.tolist(),
        }
        return GRAPH_FORMAT.stamp(record)

    @classmethod
    def from_record(cls, record: Record, what: str) -> Self:
        record = GRAPH_FORMAT.upgrade(record, what)
        size, points = record["size"], record["positions"]
        edges, costs = np.frombuffer(record["edges"], "<i4").reshape(-1, 2), np.frombuffer(record["costs"], "<f8")
        points = None if points is None else np.frombuffer(points, "<f8").reshape(size, -1)
        space = cls(edges, costs, record["directed"], points, size)
        space.set_labels(record["labels"])
        space._set_edges(edges_from(record["set_edges"], space.size))
        space.tables.restore_preparation(record)
        return space
