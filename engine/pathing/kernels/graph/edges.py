"""The edges of a graph as a source of successors."""

from typing import Any, NamedTuple

from ..runtime.compiler import i64, implements, ix
from ..runtime.intrinsics import prefetch
from ..search.sources import block, look_ahead, place, successors
from ..search.workspace import BLOCKED, NO_MOVE, Workspace, add_flags, flags_of, put_child


class Edges(NamedTuple):
    first: Any  # int64 for each node and one more: where its edges begin
    edges: Any  # EDGE, sorted by tail


@implements(successors, Edges)
def _edges_from(source: Edges, ws: Workspace, node: int, via: int, flags: int, g: float) -> int:
    count = 0
    for index in range(source.first[ix(node)], source.first[ix(node + 1)]):
        edge = source.edges[ix(index)]
        if not flags_of(ws, edge.head) & BLOCKED:
            count = put_child(ws, count, edge.head, edge.head, 0, NO_MOVE, g + edge.cost)
    return count


@implements(look_ahead, Edges)
def _fetch_edges(source: Edges, ws: Workspace, node: int, lanes: Any) -> None:
    prefetch(source.edges, source.first[ix(node)])


@implements(place, Edges)
def _place_node(source: Edges, node: int) -> tuple[Any, int]:
    return i64(node), 0


@implements(block, Edges)
def _block_node(source: Edges, ws: Workspace, node: int) -> None:
    add_flags(ws, node, BLOCKED)
