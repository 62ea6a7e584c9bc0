"""The interface to a map in three dimensions, which is too big to number every cell."""

import abc
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core import checks
from ..._core.results import Path, Status
from ..._core.types import Floats, Keys, Mask, Nodes
from ..._search.router import Router
from ..._search.snapshot import Snapshot
from ..._search.sparse import SparseRouter
from ..._search.tables import MapTables
from ...kernels.search.plan import GOAL_BLOCKED, NO_PATH, RUNNING, START_BLOCKED
from ..space import SearchSpace
from .cells import cells_of, is_one_voxel, key_of, keys_of, packed
from .frame import Frame
from .store import BlockStore

MAX_SHAPED = 2**28  # The cells in a map-shaped array that is made for a user


def _shape_of(box: NDArray[np.int64]) -> tuple[int, int, int]:
    x0, y0, z0, x1, y1, z1 = box.tolist()
    return z1 - z0, y1 - y0, x1 - x0


class SparseSpace(SearchSpace):
    """A map whose places are keys, wherever a `SearchSpace` speaks of nodes. Its routers number what they need."""

    node_type = np.int64
    one_way = True
    extra_scale = 1.0  # What an extra cost of 1 adds to a straight step
    numbers_are_shared: bool  # Does a cell have the same node in every router?

    def __init__(self, store: BlockStore, frame: Frame, tables: MapTables) -> None:
        self.store, self.frame, self.tables, self.width = store, frame, tables, 0
        self._shared_lease = None
        self._pricer: Any = None

    @property
    def size(self) -> int:  # type: ignore[override]
        return self.tables.size

    @property
    def bounds(self) -> NDArray[np.int64]:
        """The box that a map-shaped array covers. For a holder of the lock or of a lease."""
        return self.store.bounds

    @property
    def shape(self) -> tuple[int, ...]:  # type: ignore[override]
        with self.tables.lock:
            return _shape_of(self.bounds)

    def node(self, value: Any, role: str) -> int:
        return key_of(value, role)

    def node_reader(self) -> Callable[[Any, str], int]:
        return key_of

    def nodes(self, values: Any, role: str) -> Any:
        if not (isinstance(values, np.ndarray) and values.dtype == bool and values.ndim > 1):
            return keys_of(values, role)
        return self.items_of(checks.array_of(values, role, "a mask"), f"{role}, as a mask,")[0]

    def items_of(self, array: NDArray[Any], role: str) -> tuple[Keys, NDArray[Any]]:
        """The keys at which a map-shaped array is not zero, in order, and its items there."""
        with self.tables.lock:
            checks.check_shape(array, self.shape, role)
            z, y, x = where = np.nonzero(array)
            return packed(np.column_stack([x, y, z]) + self.bounds[:3]), array[where]

    def values_at(self, array: NDArray[Any], places: Any) -> NDArray[Any]:
        with self.tables.lock:
            cells = cells_of(places) - self.bounds[:3]
        if len(outside := places[((cells < 0) | (cells >= array.shape[::-1])).any(axis=1)]):
            raise ValueError(f"the goal {tuple(cells_of(outside)[0].tolist())} is outside the array of values")
        return array[tuple(cells.T[::-1])]

    def spread(self, values: Floats, router: Router) -> Floats:
        """A new map-shaped array of the values of nodes, with inf wherever there is no node."""
        if math.prod(shape := _shape_of(self.bounds)) > MAX_SHAPED:
            raise ValueError(f"this map's shape, {shape}, has more than {MAX_SHAPED:,} cells; use costs_at() instead")
        array, nodes = np.full(shape, np.inf), np.flatnonzero(values < np.inf).astype(np.int32)
        array[tuple((cells_of(router.places_of(nodes)) - self.bounds[:3]).T[::-1])] = values[nodes]
        return checks.read_only(array)

    def path_over(self, router: Any, snapshot: Snapshot, status: Status, cost: float, route: Nodes) -> Path[Any]:
        moves = router.price(snapshot.forward, route[:-1], route[1:])
        return self.path_along(status, cost, router.places_of(route), moves)

    def screen(self, start: int, goals: Any) -> int:
        is_open = self.are_open(np.append(goals, start))
        if not is_open[-1] or (len(goals) and not is_open[:-1].any()):
            return GOAL_BLOCKED if is_open[-1] else START_BLOCKED
        return RUNNING if self.leads(np.full(len(goals), start), goals).any() else NO_PATH

    def is_one(self, values: Any) -> bool:
        return is_one_voxel(values)

    def cells(self, nodes: Any) -> Nodes:
        return cells_of(nodes)

    def numbers(self, cells: Nodes) -> Any:
        return packed(cells)

    def from_rows(self, written: Nodes) -> Nodes:
        """Return a path's rows unchanged, since this map's routers write them as cells."""
        return written

    def gaps(self, origin: int, nodes: Any) -> Floats:
        x, y, z = (cells_of(nodes) - cells_of(np.array([origin]))).astype(np.float64).T
        return np.sqrt(x * x + y * y + (z * self.frame.lift) ** 2)

    def mirror(self, snapshot: Snapshot) -> Any:
        """Return None, since a queue keeps no copy of a voxel world."""

    def is_clear(self, route: Keys) -> bool:
        """Can each move of a route be made on the map as it is?"""
        with self.tables.lock:
            snapshot = self.tables.plain()
            router = self._pricer = self._pricer or self._new_pricer(snapshot)
            router.fit(snapshot)
            return router.cost_along(snapshot, route) < math.inf

    def refuses(self, snapshot: Snapshot, start: int, goals: Keys) -> bool:
        """Are all these goals out of reach, in a way that the router cannot tell by itself?"""
        return False

    @abc.abstractmethod
    def _new_pricer(self, snapshot: Snapshot) -> SparseRouter:
        """Make a router that is used only to price routes."""

    def leads(self, starts: Keys, goals: Keys) -> Mask:
        """For each pair of cells, is there a route from the first to the second?"""
        with self.tables.lock:
            return self._leads_in(self.tables.unprepared(), starts, goals)

    def are_open(self, keys: Keys) -> Mask:
        """Can a route pass each of these cells?"""
        with self.tables.lock:
            return self._are_open_in(self.tables.plain(), keys)

    @abc.abstractmethod
    def _leads_in(self, snapshot: Snapshot, starts: Keys, goals: Keys) -> Mask: ...

    @abc.abstractmethod
    def _are_open_in(self, snapshot: Snapshot, keys: Keys) -> Mask: ...

    @abc.abstractmethod
    def nearest_open(self, key: int) -> int | None:
        """The first of the open cells that are nearest one. For a holder of the lock."""

    @abc.abstractmethod
    def zone(self, snapshot: Snapshot, start: int, goals: Keys, within: int) -> Keys:
        """The sorted cells on which a route from `start` may end, if it is to come `within` reach of any goal."""

    def quick_budget(self, start: int, goal: int, is_bare: bool) -> int:
        """The expansions for a quick search, which is tried before the accelerators are repaired."""
        return 2048
