"""The records of a set of routes, as movers come and go."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.saving import Record, pack, unpack
from ..._core.types import Mask, Nodes
from ...kernels.planning import arrays
from ...kernels.planning.arrays import NONE, PROGRESS, ROUTE, SLACK, Routes
from .pool import RoutePool
from .record import are_nodes, require

_CURSORS = ("next_query", "next_search", "next_guide", "next_review")
_UNSAVED = ("base", "capacity", "spare", "used", "next", "is_late", "spared", "world")
_SAVED_AS = {"stalled": "fuse"}


def aligned_records(kind: np.dtype, count: int) -> NDArray[Any]:
    """Memory for so many records. Each is aligned, so that it spans the fewest cache lines."""
    memory = np.zeros((count + 1) * kind.itemsize, np.uint8)
    return memory[-memory.ctypes.data % kind.itemsize :][: count * kind.itemsize].view(kind)


def _copy_of(records: NDArray[Any], room: int) -> NDArray[Any]:
    """A copy of some records, in memory with `room` for so many."""
    memory = aligned_records(records.dtype, room)
    memory.view(np.uint8)[: records.nbytes] = records.view(np.uint8)
    return memory


class RouteTable:
    """Owns a `Routes`. Its `records` may be of a client's own kind, which begins with the fields of a route.

    The pool replaces `routes` when it is repacked, which any of its tables may cause.
    """

    routes: Routes

    def __init__(self, space: Any, pool: RoutePool, kind: np.dtype = ROUTE) -> None:
        self.records: NDArray[Any] = np.zeros(0, kind)
        self._memory = self.records  # The records are the start of this.
        self._size, self._pool, self.usual_route = space.size, pool, 2 * (space.width + space.height)
        progress = np.zeros(1, PROGRESS)
        progress["client"], progress["uncounted"], progress["mended_at"] = NONE, arrays.UNMEASURED, -(1 << 20)
        pool.admit(self, progress)

    def blank(self, cells: Nodes) -> NDArray[Any]:
        """Records for `add`, of movers that stand on these cells and have nowhere to go."""
        new: NDArray[Any] = np.zeros(len(cells), self.records.dtype)
        new["cell"], new["goal"], new["anchor"], new["home"], new["room"] = cells, cells, cells, NONE, SLACK
        return new

    def add(self, new: NDArray[Any]) -> None:
        """Append records, each with as much of the pool as its `room` says."""
        first, stop, wanted = len(self.records), len(self.records) + len(new), int(new["room"].sum())
        base, memory = self._pool.reserve(self, len(new), wanted), self._memory
        new["base"], new["capacity"] = base + np.cumsum(new["room"], dtype=np.int64) - new["room"], new["room"]
        if stop > len(memory):
            memory = _copy_of(self.records, max(stop, 2 * first))
        memory[first:stop] = new
        self._replace(memory, stop)

    def keep(self, stays: Mask, kept: NDArray[Any]) -> None:
        """Drop the rows that do not stay. `kept` has the records of the others."""
        progress = self.routes.progress
        for cursor in _CURSORS:
            progress[cursor] = np.count_nonzero(stays[: progress[cursor][0]])
        if (client := progress["client"][0]) != NONE:
            progress["client"] = np.count_nonzero(stays[:client]) if stays[client] else NONE
        self._replace(_copy_of(kept, len(kept)), len(kept))

    def move_to(self, memory: NDArray[Any]) -> None:
        """Keep the records in this memory, which has room for just those, until movers next come or go."""
        memory.view(np.uint8)[:] = self.records.view(np.uint8)
        self._replace(memory, len(memory))

    def make_room(self, wanted: int = 0) -> None:
        """Make sure that the pool has room for a round of planning and `wanted` more, until another table asks."""
        self._pool.make_room(self.routes.progress, wanted)

    def cells_of(self, row: int) -> Nodes:
        route = self.records[row]
        return self.routes.pool[route["base"] : route["base"] + route["left"]][::-1]

    def held_nodes(self) -> Nodes:
        """Every node that the table's records and routes name."""
        records, progress = self.records, self.routes.progress[0]
        named = [records[name] for name in ("cell", "goal", "home", "anchor")]
        return np.concatenate([*named, self.routes.pool[self._places()], [progress["hub"]], progress["aims"]]).clip(0)

    def record(self) -> Record:
        """The table as a saved game holds it. Each column is stored by name, so the layout may change."""
        progress = self.routes.progress[0]
        return {
            "units": {key: pack(self.records[name], dtype) for name, key, dtype in self._columns()},
            # Most steps are one of a few differences, which compress far better than the cells do.
            "routes": pack(np.diff(self.routes.pool[self._places()], prepend=0), "<i4"),
            "clock": {name: progress[name].tolist() for name in PROGRESS.names or () if name not in _UNSAVED},
        }

    def restore(self, record: Record) -> None:
        size, cells = self._size, np.cumsum(unpack(record["routes"], "<i4"))
        new: NDArray[Any] = np.zeros(len(unpack(record["units"]["cell"], "<i4")), self.records.dtype)
        for name, key, dtype in self._columns():
            column = unpack(record["units"][key], dtype)
            require(column.size == new[name].size, "units")
            new[name] = column.reshape(new[name].shape)
        require(are_nodes([new["cell"], new["goal"]], size) and are_nodes(new["home"], size, NONE), "units")
        require((new["state"] <= arrays.UNREACHABLE).all() and (new["deferred"] < 4).all(), "units")
        require(are_nodes(new["anchor"], size, arrays.BEYOND_GUIDING), "routes")
        require(are_nodes(new["left"], new["room"] + 1) and (new["room"] >= SLACK).all(), "routes")
        require(len(cells) == new["left"].sum() and are_nodes(cells, size), "routes")
        self.add(new)
        self.routes.pool[self._places()], progress = cells, self.routes.progress[0]
        for name, value in record["clock"].items():
            require(name in (PROGRESS.names or ()) and name not in _UNSAVED, "plans")
            progress[name] = value
        require(are_nodes([progress["hub"], *progress["aims"]], size), "plans")
        require(are_nodes([progress["client"] + 1, *(progress[name] for name in _CURSORS)], len(new) + 1), "plans")
        require(0 <= progress["job"] <= arrays.FLOOD and 0 <= progress["aim_count"] <= arrays.MOST_AIMS, "plans")
        require(are_nodes(np.append(new["within"], progress["within"]), arrays.MOST_WITHIN + 1), "orders")

    def _columns(self) -> list[tuple[str, str, str]]:
        """The name of each field that is saved, its key in a record, and its type there."""
        kind = self.records.dtype
        names = [name for name in kind.names or () if name not in _UNSAVED]
        return [(name, _SAVED_AS.get(name, name), kind[name].base.newbyteorder("<").str) for name in names]

    def _places(self) -> NDArray[np.int64]:
        """Where in the pool the cells of the routes are, one route after another."""
        lengths = self.records["left"].astype(np.int64)
        return np.repeat(self.records["base"] - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())

    def _replace(self, memory: NDArray[Any], count: int) -> None:
        routes = self.routes._replace(records=memory[:count].view(ROUTE))
        self._memory, self.records, self.routes = memory, memory[:count], routes
