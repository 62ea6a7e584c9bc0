"""A crowd's progress as plain values, for saved games. Each column is stored by name, so its layout may change."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.saving import Record, pack, unpack
from ..._core.types import Nodes
from ..._maps.edges import changes_between, edge_table, edges_from, edges_record
from ..._maps.grid.edge_set import EdgeSet
from ..._maps.grid.links import link_changes
from ..._maps.grid.space import GridSpace
from ...kernels.crowd.arrays import (
    BEYOND_GUIDING,
    CLOCK,
    CROWDED,
    FLOOD,
    MOST_AIMS,
    MOST_WITHIN,
    NONE,
    SLACK,
    STUCK,
    UNIT,
)
from .store import UnitStore

_COLUMNS = {
    **dict.fromkeys(("cell", "goal", "home", "left", "room", "best", "within", "leader", "anchor", "waited"), "<i4"),
    **dict.fromkeys(("state", "ordered", "doubts", "holds", "is_loose", "strayed", "held", "stalled"), "u1"),
    **dict.fromkeys(("busy", "speed"), "<f8"),
    **dict.fromkeys(("lag", "lag_before"), "<f4"),
    **dict.fromkeys(("asked", "id"), "<i8"),
}
_SAVED_AS = {"stalled": "fuse"}
_COUNTERS = [name for name in CLOCK.names or () if name not in ("used", "chain", "patience", "late")]


def require(is_sound: Any, what: str) -> None:
    if not is_sound:
        raise ValueError(f"this saved Crowd or Agents is damaged: its {what} do not fit its map or each other")


def are_nodes(values: Any, size: int, least: int = 0) -> bool:
    return bool(np.all((np.asarray(values) >= least) & (np.asarray(values) < size)))


def cells_and_values(record: Record, name: str, dtype: str, size: int) -> tuple[Nodes, NDArray[Any]]:
    cells, values = unpack(record["cells"], "<i4"), unpack(record[name], dtype)
    require(len(cells) == len(values) and are_nodes(cells, size), "edits")
    return cells.astype(np.int32), values


def links_record(links: NDArray[Any], usual: NDArray[Any]) -> list[tuple[int, int, float]] | None:
    """None stands for the usual ones."""
    return [(tail, head, cost) for cost, tail, head in links.tolist()] if link_changes(links, usual) else None


def links_from(saved: list[tuple[int, int, float]] | None, usual: NDArray[Any], size: int) -> NDArray[Any]:
    if saved is None:
        return usual
    tails, heads, costs = np.array(saved).reshape(-1, 3).T
    is_sound = are_nodes([tails, heads], size) and (tails != heads).all() and are_nodes(costs, 2**63)
    require(is_sound and len({link[:2] for link in saved}) == len(saved), "links")
    return edge_table(tails, heads, costs)


def lagging_record(edges: EdgeSet, usual: EdgeSet) -> Record | None:
    """The same for closed and priced steps."""
    return {"table": edges_record(edges.table())} if len(edges.changes_to(usual)) else None


def lagging_from(saved: Record | None, usual: EdgeSet, space: GridSpace) -> EdgeSet:
    if saved is None:
        return usual
    return usual.changed(changes_between(usual.table(), space.checked_steps(edges_from(saved["table"], space.size))))


def _places(units: NDArray[Any]) -> NDArray[np.int64]:
    """Where in the pool the cells of the routes are, one unit after another."""
    lengths = units["left"].astype(np.int64)
    return np.repeat(units["base"] - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())


def record_of(store: UnitStore) -> dict[str, Any]:
    arrays = store.arrays
    return {
        "units": {_SAVED_AS.get(name, name): pack(arrays.units[name], dtype) for name, dtype in _COLUMNS.items()},
        "order": pack(arrays.order, "<i4"),
        # Most steps are one of a few differences, which compress far better than the cells do.
        "routes": pack(np.diff(arrays.pool[_places(arrays.units)], prepend=0), "<i4"),
        "next_id": store.next_id,
        "clock": {name: arrays.clock[name][0].tolist() for name in _COUNTERS},
    }


def store_of(record: dict[str, Any], space: GridSpace, *, are_scouts: bool = False) -> UnitStore:
    size = space.size
    order, routes = unpack(record["order"], "<i4"), np.cumsum(unpack(record["routes"], "<i4"))
    require(np.array_equal(np.sort(order), np.arange(len(order))), "priorities")
    units = np.zeros(len(order), UNIT)
    for name, dtype in _COLUMNS.items():
        column = unpack(record["units"][_SAVED_AS.get(name, name)], dtype)
        require(column.size == units[name].size, "units")
        units[name] = column.reshape(units[name].shape)
    for cells in (units["cell"], units["home"][units["home"] != NONE]):
        require(are_nodes(cells, size) and (are_scouts or len(np.unique(cells)) == len(cells)), "units")
    if are_scouts:
        require(
            (units["home"] == NONE).all() and (units["state"] != CROWDED).all() and not units["holds"].any(), "units"
        )
    require(are_nodes(units["goal"], size) and (units["state"] <= STUCK).all(), "units")
    require(are_nodes(units["leader"], len(units), NONE) and are_nodes(units["within"], MOST_WITHIN + 1), "orders")
    require(are_nodes(units["anchor"], size, BEYOND_GUIDING), "routes")
    require(are_nodes(units["left"], units["room"] + 1) and (units["room"] >= SLACK).all(), "routes")
    require(len(routes) == units["left"].sum() and are_nodes(routes, size), "routes")

    store = UnitStore(space, 0, are_scouts=are_scouts)
    store.enrol(units)
    store.next_id, arrays = record["next_id"], store.arrays
    arrays.order[:], arrays.pool[_places(arrays.units)] = order, routes
    for name, value in record["clock"].items():
        require(name in _COUNTERS, "plans")
        arrays.clock[name] = value
    clock = arrays.clock[0]
    require(are_nodes([clock["hub"], *clock["aims"]], size) and are_nodes(clock["client"], len(units), NONE), "plans")
    require(are_nodes([clock[name] for name in ("next_search", "next_guide", "next_review")], len(units) + 1), "plans")
    require(are_nodes(clock["job"], FLOOD + 1) and are_nodes(clock["aim_count"], MOST_AIMS + 1), "plans")
    require(are_nodes(clock["within"], MOST_WITHIN + 1), "plans")
    return store
