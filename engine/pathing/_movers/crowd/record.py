"""A crowd's progress as plain values, for saved games. Each column is stored by name, so its layout may change."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.saving import pack, unpack
from ...kernels.crowd.arrays import NONE, SLACK, STUCK, UNIT
from .store import UnitStore

_COLUMNS = {
    **dict.fromkeys(("cell", "goal", "home", "left", "room", "best"), "<i4"),
    **dict.fromkeys(("state", "ordered", "shared", "strayed", "held", "stalled"), "u1"),
    **dict.fromkeys(("busy", "speed"), "<f8"),
    **dict.fromkeys(("lag", "lag_before"), "<f4"),
    **dict.fromkeys(("asked", "id"), "<i8"),
}
_SAVED_AS = {"stalled": "fuse"}
_COUNTERS = ("tick", "seed", "pinned", "credit")


def require(is_sound: Any, what: str) -> None:
    if not is_sound:
        raise ValueError(f"this saved Crowd is damaged: its {what} do not fit its grid or each other")


def are_nodes(values: Any, size: int, least: int = 0) -> bool:
    return bool(np.all((np.asarray(values) >= least) & (np.asarray(values) < size)))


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
        **{name: int(arrays.clock[name][0]) for name in _COUNTERS},
    }


def store_of(record: dict[str, Any], size: int) -> UnitStore:
    order, routes = unpack(record["order"], "<i4"), np.cumsum(unpack(record["routes"], "<i4"))
    require(np.array_equal(np.sort(order), np.arange(len(order))), "priorities")
    units = np.zeros(len(order), UNIT)
    for name, dtype in _COLUMNS.items():
        column = unpack(record["units"][_SAVED_AS.get(name, name)], dtype)
        require(column.size == units[name].size, "units")
        units[name] = column.reshape(units[name].shape)
    for cells in (units["cell"], units["home"][units["home"] != NONE]):
        require(are_nodes(cells, size) and len(np.unique(cells)) == len(cells), "units")
    require(are_nodes(units["goal"], size) and (units["state"] <= STUCK).all(), "units")
    require(are_nodes(units["left"], units["room"] + 1) and (units["room"] >= SLACK).all(), "routes")
    require(len(routes) == units["left"].sum() and are_nodes(routes, size), "routes")

    store = UnitStore(size, 0)
    store.enrol(units)
    store.next_id, arrays = record["next_id"], store.arrays
    arrays.order[:], arrays.pool[_places(arrays.units)] = order, routes
    for name in _COUNTERS:
        arrays.clock[name] = record[name]
    return store
