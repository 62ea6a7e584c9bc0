"""Waypoint and road graphs."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, NoReturn, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ..._core import checks
from ..._core.checks import show
from ..._core.saving import Record
from ..._core.types import Integer, Labels, Node, Numbers
from ..base import NodeMap
from .space import GraphSpace


class SparseMatrix(Protocol):
    """The part of a SciPy sparse matrix that `Graph.from_scipy` uses."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    def tocsr(self) -> Any: ...


class NetworkxGraph(Protocol):
    """The part of a networkx graph that `Graph.from_networkx` uses."""

    @property
    def nodes(self) -> Any: ...
    @property
    def edges(self) -> Any: ...
    def is_directed(self) -> bool: ...
    def __iter__(self) -> Iterator[Any]: ...


def _not_on_graphs(name: str) -> Callable[..., NoReturn]:
    """Make a stand-in for a method of grids, which raises a helpful error on a graph."""

    def refuse(self: object, *arguments: object, **options: object) -> NoReturn:
        """Raise `TypeError`, because a graph has no cells."""
        raise TypeError(f"{name}() works on grids only; a Graph has no cells, and is edited with set_edge")

    return refuse


class Graph(NodeMap[Node, Node | Integer]):
    """A map of nodes that are joined by edges, such as a road network or a set of waypoints.

    Nodes are numbered from 0. Wherever a query on a grid takes cells, one on a graph takes nodes.

    Positions guide searches, after they are scaled by the least cost that any edge has for its length. So one free edge
    between distant nodes makes them useless, though never wrong. `prepare()` helps there.

    Args:
        edges: An `(m, 2)` array of integers, with a pair of nodes in each row. Parallel edges and self-loops are
            allowed.
        costs: One cost for each edge, or one for all.
        directed: Whether an edge leads only from its first node to its second.
        positions: An `(n, 2)` or `(n, 3)` array of coordinates, in any units. The `partial` option needs them.
        size: The number of nodes, if there are more than the edges or the positions show.

    Limits:
        Graph: A graph has at most 2^26 nodes. An edge costs from 0 to 1e15, or `inf` if it is closed.
    """

    _search_space: GraphSpace

    def __init__(
        self: "Graph[int]",
        edges: ArrayLike,
        costs: ArrayLike,
        *,
        directed: bool = False,
        positions: ArrayLike | None = None,
        size: int | None = None,
    ) -> None:
        self._search_space = GraphSpace(edges, costs, directed, positions, size)

    @classmethod
    def from_scipy(
        cls, matrix: SparseMatrix, *, directed: bool = True, positions: ArrayLike | None = None
    ) -> "Graph[int]":
        """Make a graph from a sparse matrix. Each stored entry `[a, b]`, even a zero, is an edge from a to b."""
        if not hasattr(matrix, "tocsr"):
            raise TypeError(f"matrix must be a SciPy sparse matrix or array, not {show(matrix)}")
        if len(matrix.shape) != 2 or not matrix.shape[0] == matrix.shape[1] <= checks.MAX_NODES:
            raise ValueError(f"matrix must be square, with at most {checks.MAX_NODES:,} rows, not {matrix.shape}")
        entries = matrix.tocsr().tocoo()
        edges = np.column_stack([entries.row, entries.col])
        made: Any = cls(edges, entries.data, directed=directed, positions=positions, size=matrix.shape[0])
        return made

    @classmethod
    def from_networkx(
        cls, graph: NetworkxGraph, *, weight: str = "weight", positions: str | Mapping[Node, ArrayLike] | None = None
    ) -> "Graph[Hashable]":
        """Make a copy of any networkx graph. Queries take its node labels, and `path.nodes` gives them back.

        Args:
            weight: The edge attribute that holds the cost. An edge without it costs 1.
            positions: The name of the node attribute that holds coordinates, or a mapping from node to coordinates.

        Raises:
            ValueError: You named a `weight` that no edge has.
        """
        if not hasattr(graph, "is_directed"):
            raise TypeError(f"graph must be a networkx graph, not {show(graph)}")
        labels = list(graph)
        if all(map(checks.is_integer, labels)):
            labels.sort()
        index = {label: number for number, label in enumerate(labels)}
        edges = list(graph.edges(data=weight, default=1))
        if edges and weight not in ("weight", None) and not any(weight in data for *_, data in graph.edges(data=True)):
            raise ValueError(f"no edge has the attribute {show(weight)}, which was given as the weight")
        points: Any = None
        if positions is not None:
            known = dict(graph.nodes(data=positions)) if isinstance(positions, str) else positions
            if not isinstance(known, Mapping):
                raise TypeError(f"positions must be an attribute's name or a mapping, not {show(positions)}")
            if missing := [label for label in labels if known.get(label) is None]:
                raise ValueError(f"node {show(missing[0])} has no position")
            points = [known[label] for label in labels]
        pairs, costs = [(index[a], index[b]) for a, b, _ in edges], [cost for _, _, cost in edges]
        made: Any = cls(pairs, costs, directed=graph.is_directed(), positions=points, size=len(labels))
        made._search_space.set_labels(labels)
        return made

    @property
    def nodes(self) -> Labels:
        """An array of every node, in the order that arrays such as `FlowField.costs` use."""
        space = self._search_space
        return np.arange(space.size, dtype=np.int32) if space.names is None else space.names.copy()

    @property
    def directed(self) -> bool:
        """Whether each edge leads only from its first node to its second."""
        return self._search_space.one_way

    def set_edge(
        self,
        a: Node | Integer | Iterable[Node | Integer],
        b: Node | Integer | Iterable[Node | Integer],
        cost: Numbers | None,
        *,
        two_way: bool = False,
    ) -> None:
        """Change the cost of an edge that the graph already has, or of many.

        Parallel edges change together, and so do both directions of an undirected one. Closing or opening an edge makes
        the whole graph work out again which nodes are connected.

        Args:
            cost: The new cost. `inf` closes the edge, and None gives it back the cost that it was made with.
            two_way: Change the edge from `b` to `a` too.
        """
        self._search_space.set_edges(a, b, cost, two_way)

    set_cost, set_region, add_link, remove_link = map(
        _not_on_graphs, ["set_cost", "set_region", "add_link", "remove_link"]
    )
    around, random_cells, set_kind, for_costs = map(_not_on_graphs, ["around", "random_cells", "set_kind", "for_costs"])
    smooth, line_of_sight, visible, for_size, nearest_open, is_clear, would_disconnect = map(
        _not_on_graphs,
        ["smooth", "line_of_sight", "visible", "for_size", "nearest_open", "is_clear", "would_disconnect"],
    )

    def _restore(self, record: Record) -> None:
        self._search_space = GraphSpace.from_record(record, type(self).__name__)

    def __repr__(self) -> str:
        space = self._search_space
        return f"<Graph of {space.size} nodes and {len(space.tables.pairs)} {'directed ' * space.one_way}edges>"
