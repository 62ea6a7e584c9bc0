"""Where successors come from: what a kind of map implements in order to be searched."""

from typing import Any

import numpy as np

from ..runtime.compiler import abstract, i64, inline, ix
from .workspace import Workspace

EDGE = np.dtype([("cost", "f8"), ("tail", "i4"), ("head", "i4")], align=True)
CLOSED = 1e300  # The cost of a closed edge in a table of edits, where inf removes an entry


@inline
def key_of(edge: Any) -> int:
    """The key by which tables of edges are sorted: the tail, and then the head."""
    return i64(edge.tail) << 32 | edge.head


@inline
def first_edge(edges: Any, tail: int, head: int) -> int:
    """Where an edge is in a sorted table, or would be."""
    low, high = 0, len(edges)
    while low < high:
        middle = (low + high) >> 1
        if key_of(edges[ix(middle)]) < tail << 32 | head:
            low = middle + 1
        else:
            high = middle
    return low


@inline
def listed_cost(edges: Any, tail: int, head: int) -> float:
    """The least cost that a sorted table has for a pair of nodes, or inf."""
    at, cost = first_edge(edges, tail, head), np.inf
    while at < len(edges) and key_of(edges[ix(at)]) == tail << 32 | head:
        at, cost = at + 1, min(cost, edges[ix(at)].cost)
    return cost


@abstract
def successors(source: Any, ws: Workspace, node: int, via: int, flags: int, g: float) -> int:
    """Fill `ws.children` for a node that was reached by `via` at cost `g`, and return how many there are.

    A `STOP` node has no successors, and a blocked node is nobody's. A move pays the source's `extra` for its head.
    """
    raise NotImplementedError


@inline
def quick_moves(source: Any, node: int, via: int) -> int:
    """A bit for each `quick_move` from a node, in a query with no options; or -1 if it has other successors too."""
    return -1


@inline
def quick_move(source: Any, node: int, via: int) -> tuple[int, float]:
    """The node that one of the `quick_moves` leads to, and the cost of that move."""
    return node, 0.0


@inline
def prefetch_moves(source: Any, node: int) -> None:
    """Start to fetch what the map holds of a node."""


@inline
def look_ahead(source: Any, ws: Workspace, node: int, potentials: Any) -> None:
    """Start to fetch all that expanding a node will read, including its row of the landmarks' `potentials`.

    Searches wait mostly on memory.
    """
    prefetch_moves(source, node)


@abstract
def place(source: Any, node: int) -> tuple[int, int]:
    """A node's (x, y) in the rows of nodes, as paths are written. Only a grid has more than one row."""
    raise NotImplementedError


@inline
def position(source: Any, node: int) -> tuple[int, int, int]:
    """Where a node lies in the world, in cells."""
    x, y = place(source, node)
    return x, y, i64(0)


@abstract
def block(source: Any, ws: Workspace, node: int) -> None:
    """Make a node a wall in this query's overlay. Given `~node`, make it a STOP."""
    raise NotImplementedError


@abstract
def beside(source: Any, node: int, which: int) -> int:
    """One of the nodes that lie a step from this one on an empty map. -1 is a gap in that list, and -2 its end."""
    raise NotImplementedError


@inline
def legs_of(source: Any, dx: int, dy: int, via: int) -> tuple[int, int, int, int, int, int]:
    """Split the way (dx, dy) from a parent to its child into two straight legs, each (steps, x a step, y a step)."""
    return 1, dx, dy, 0, 0, 0


@abstract
def move_between(source: Any, ws: Workspace, tail: int, head: int) -> tuple[float, bool]:
    """The cost of a move that a search has made, and whether it is a link. It is for maps that price paths at once."""
    raise NotImplementedError
