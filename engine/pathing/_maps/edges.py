"""Tables of edges, which serve for a graph, for the links of a grid, and for what `set_edge` has done to either.

No table is changed once it is made. In a table of changes, a cost of inf removes an entry.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core import checks
from .._core.saving import pack, unpack
from .._core.types import EdgeTable, Floats, Nodes
from ..kernels.graph.regions import label_graph
from ..kernels.search.edge_tables import list_changes, look_up, merge_edges
from ..kernels.search.sources import CLOSED, EDGE

NO_EDGES: EdgeTable = np.zeros(0, EDGE)


def keys_of(edges: NDArray[Any]) -> NDArray[np.int64]:
    """One integer for each edge, which sorts by tail and then by head."""
    return edges["tail"].astype(np.int64) << 32 | edges["head"]


def unsorted_edges(tails: Any, heads: Any, costs: Any) -> NDArray[Any]:
    edges = np.zeros(len(tails), EDGE)
    edges["tail"], edges["head"], edges["cost"] = tails, heads, costs
    return edges


def edge_table(tails: Any, heads: Any, costs: Any) -> EdgeTable:
    edges = unsorted_edges(tails, heads, costs)
    return edges[np.argsort(keys_of(edges), kind="stable")]


def joined(*lists: NDArray[Any]) -> NDArray[Any]:
    """Concatenate arrays of edges as raw bytes. NumPy would copy a field at a time, which is many times slower."""
    return np.concatenate([edges.view(f"V{EDGE.itemsize}") for edges in (NO_EDGES, *lists)]).view(EDGE)


def last_of_each(edges: NDArray[Any]) -> EdgeTable:
    """Sort changes that are listed in the order made into a table, keeping only the last for each pair of nodes."""
    if len(edges) < 2:
        return edges
    keys = keys_of(edges)
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    return edges[order[np.append(keys[1:] != keys[:-1], True)]]


def changes_of(ends: Nodes, costs: Floats, two_way: bool) -> EdgeTable:
    """A table of changes for `(n, 2)` ends, each with its cost."""
    if two_way:
        return last_of_each(unsorted_edges(ends.reshape(-1), ends[:, ::-1].reshape(-1), costs.repeat(2)))
    return last_of_each(unsorted_edges(ends[:, 0], ends[:, 1], costs))


def edge_settings(cost: Any, count: int, most: float) -> Floats:
    """Check the `cost` given to `set_edge`, and convert it for a table of changes: None to inf, and inf to CLOSED."""
    if cost is None:
        return np.full(count, np.inf)
    costs = checks.numbers_for(cost, count, "cost")
    if len(bad := costs[(costs < 0) | ((costs > most) & (costs < np.inf))]):
        raise ValueError(f"an edge's cost must be from 0 to {most:g}, inf to close it, or None, not {float(bad[0])!r}")
    return np.minimum(costs, CLOSED)


def merged(edges: EdgeTable, changes: EdgeTable) -> tuple[EdgeTable, EdgeTable, int]:
    """Apply changes to a table of edges.

    Returns the new table, the entries that were replaced or removed, and the most entries that have one tail.
    """
    table, replaced = np.empty(len(edges) + len(changes), EDGE), np.empty(len(changes), EDGE)
    count, gone, most = merge_edges(edges, changes, table, replaced)
    return table[:count], replaced[:gone], most


def changes_between(old: EdgeTable, new: EdgeTable) -> EdgeTable:
    """The table of changes that turns `old` into `new`."""
    if old is new:
        return NO_EDGES
    out = np.empty(len(old) + len(new), EDGE)
    return out[: list_changes(old, new, out)].copy()


def costs_in(edges: EdgeTable, wanted: NDArray[Any]) -> Floats:
    """The least cost that a table has for each pair; inf if it has none."""
    costs = np.empty(len(wanted))
    look_up(edges, wanted, costs)
    return costs


def ends_of(edges: NDArray[Any]) -> Nodes:
    return np.concatenate([edges["tail"], edges["head"]])


def edges_record(edges: EdgeTable) -> dict[str, bytes] | None:
    if not len(edges):
        return None
    return {name: pack(edges[name], dtype) for name, dtype in (("tail", "<i4"), ("head", "<i4"), ("cost", "<f8"))}


def edges_from(record: dict[str, bytes] | None, size: int) -> EdgeTable:
    if record is None:
        return NO_EDGES
    tails, heads, costs = unpack(record["tail"], "<i4"), unpack(record["head"], "<i4"), unpack(record["cost"], "<f8")
    ends = np.append(tails, heads)
    if not (len(tails) == len(heads) == len(costs) and ((ends >= 0) & (ends < size)).all() and (costs >= 0).all()):
        raise ValueError("this saved game is damaged: its edges do not fit its map")
    return last_of_each(unsorted_edges(tails, heads, np.minimum(costs, CLOSED)))


def connected_labels(size: int, tails: Nodes, heads: Nodes) -> Nodes:
    """Label each node with its connected component, counted from 1. The direction of edges is ignored."""
    labels = np.empty(size, np.int32)
    label_graph(tails, heads, labels)
    return labels
