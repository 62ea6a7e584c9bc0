"""The edges of a graph as a source of successors."""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, implements, ix, kernel
from ..runtime.intrinsics import prefetch
from ..search.sources import beside, block, place, prefetch_moves, successors
from ..search.workspace import BLOCKED, NO_MOVE, STOP, Workspace, add_flags, is_blocked, put_child


class Edges(NamedTuple):
    """A graph's edges in compressed sparse rows, as a source of successors."""

    first: Any  # int64 for each node and one more: where its edges begin
    edges: Any  # EDGE, sorted by tail; a closed one costs inf
    extra: Any  # float64 for each node, added to the edges into it in this query; or empty. Forward searches only.


@implements(successors, Edges)
def _edges_from(source: Edges, ws: Workspace, node: int, via: int, flags: int, g: float) -> int:
    if flags & STOP:
        return 0
    count = 0
    for index in range(source.first[ix(node)], source.first[ix(node + 1)]):
        edge = source.edges[ix(index)]
        if edge.cost < np.inf and not is_blocked(ws, edge.head):
            cost = edge.cost + source.extra[ix(edge.head)] if len(source.extra) else edge.cost
            count = put_child(ws, count, edge.head, edge.head, 0, NO_MOVE, g + cost)
    return count


@implements(prefetch_moves, Edges)
def _fetch_edges(source: Edges, node: int) -> None:
    prefetch(source.edges, source.first[ix(node)])


@implements(place, Edges)
def _place_node(source: Edges, node: int) -> tuple[Any, int]:
    return i64(node), 0


@implements(beside, Edges)
def _node_beside(source: Edges, node: int, which: int) -> int:
    at = source.first[ix(node)] + which
    return i64(source.edges[ix(at)].head) if at < source.first[ix(node + 1)] else -2


@implements(block, Edges)
def _block_node(source: Edges, ws: Workspace, node: int) -> None:
    add_flags(ws, max(node, ~node), STOP if node < 0 else BLOCKED)


@kernel
def write_costs(source: Edges, tails: Any, heads: Any, costs: Any) -> None:
    for change in range(len(costs)):
        for index in range(source.first[tails[change]], source.first[tails[change] + 1]):
            if source.edges[index].head == heads[change]:
                source.edges[index].cost = costs[change]
