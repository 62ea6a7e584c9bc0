"""One of the maps that a crowd's units walk on."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..._core.saving import Record
from ..._core.types import Nodes
from ..._maps.base import space_of
from ..._maps.grid.space import GridSpace
from ..._maps.grid.tables import GridSnapshot
from ..._maps.surface.space import SurfaceSpace
from ..._maps.voxels.space import VoxelSpace
from ..._search.calls import call, pinned
from ..._search.lease import ReadLease
from ...kernels.crowd.arrays import CROWDED, UNIT, CrowdArrays
from ...kernels.crowd.detours import detour
from ...kernels.crowd.gathering import assign_homes
from ...kernels.planning.arrays import NONE
from ...kernels.runtime.compiler import store_bundle
from ..planning.memory import PlanningMemory
from ..planning.planner import Planner
from ..planning.pool import ROUND
from ..planning.surface import NumberedSurface
from ..planning.table import RouteTable

# One detour may take the budget divided by the first number, or by the second if planning has left over half of it.
_DETOURS = 8, 2


def space_for_crowd(grid: object) -> Any:
    """The `GridSpace` or the `NumberedSurface` of a map that has cells for units to stand on."""
    if isinstance(space := space_of(grid), SurfaceSpace):
        with space.tables.lock:
            return NumberedSurface(space)
    if isinstance(space, VoxelSpace):
        raise TypeError("a Crowd walks, so give it the map from for_walkers(); for fliers, use a PathQueue")
    if not isinstance(space, GridSpace):
        name = type(grid).__name__
        raise TypeError(f"a Crowd needs a map of cells, not a {name}; on a {name}, use a PathQueue or a FlowField")
    return space


def _outline(space: GridSpace) -> str:
    """Describe, for an error message, all that two maps of the same place must have in common."""
    layout, wrap = space.options.get("layout"), space.options.get("wrap")
    kind = "HexGrid" if layout else "Floors" if space.lattice.pitch else "Grid"
    rule = f" with layout={layout!r}" if layout else f" with wrap={wrap!r}" if wrap else ""
    return f"{space.extent} {kind}{rule}"


def check_same_place(space: GridSpace, first: GridSpace) -> None:
    if not isinstance(space, GridSpace) or not isinstance(first, GridSpace):
        raise ValueError("a walkers' map shares its cells with no other map; give each kind of walker its own Crowd")
    if (given := _outline(space)) != (wanted := _outline(first)):
        raise ValueError(f"world must have the same cells as the crowd's grid, a {wanted}, but it is a {given}")


class CrowdWorld:
    """A grid, the records of the units that walk on it, and their planner."""

    def __init__(self, grid: Any, memory: PlanningMemory, record: Record | None = None) -> None:
        self.grid, self.space = grid, (space := space_for_crowd(grid))
        self.table = RouteTable(space, memory.pool, UNIT)
        if record:
            self.table.restore(record)
        self.lease = ReadLease(space.tables, accelerated=False)
        self.planner = Planner(space, self.table, memory, space.size, None, record)
        self.live_map = pinned(self.planner.live_map)  # Its address never changes.
        self._floods: tuple[Any, ...] = (None,)  # A plan of the planner's, and two floods over the same map
        self._left = 0  # What planning has left of this tick's budget

    def begin_tick(self, snapshot: Any, tolled: Nodes | None = None) -> bool:
        """Take in the map as it is held for this tick, and any new tolls. True if a move's cost has changed."""
        planner = self.planner
        is_edited = planner.take_in(snapshot, tolled)
        if self.live_map.bundle is not planner.live_map:
            call(store_bundle, planner.live_map, self.live_map.memory)
            self.live_map.bundle = planner.live_map
        self._left = ROUND
        return is_edited

    def plan(self, arrays: CrowdArrays, first: int, is_crowded: bool) -> None:
        """Spend the tick's budget on homes and routes for this world's units, whose rows begin at `first`."""
        self._left = self.planner.work(self._find_homes(arrays, first) if is_crowded else 0)

    def find_detours(self, arrays: CrowdArrays, index: int) -> None:
        """Search for detours for this world's jammed units. `index` is its place among the crowd's worlds."""
        self.table.make_room(8 * len(arrays.units))
        planner, whole = self.planner, self._whole
        most = whole // _DETOURS[2 * self._left > whole] + 64
        call(detour, planner.local, planner.router.ws, self._with_routes(arrays), index, most)

    def record(self) -> Record:
        record = {"grid": self.grid, **self.planner.record(), **self.table.record()}
        del record["budget"]  # It is a share of the crowd's.
        return record

    @property
    def _whole(self) -> int:
        return min(self.planner.whole_budget, ROUND)

    def _with_routes(self, arrays: CrowdArrays) -> CrowdArrays:
        return arrays if arrays.routes is self.table.routes else arrays._replace(routes=self.table.routes)

    def _find_homes(self, arrays: CrowdArrays, first: int) -> int:
        """Find homes for this world's units that are crowded out of their goals. Returns the work."""
        planner, units, budget = self.planner, self.table.records, self._whole // 4 + 1
        if not len(rows := np.flatnonzero(units["state"] == CROWDED)):
            return 0
        self.table.make_room()
        rows = first + rows[np.lexsort((units["goal"][rows], units["home"][rows] != NONE))]  # The homeless go first.
        router, snapshot, arrays = planner.router, planner.snapshot, self._with_routes(arrays)
        if self._floods[0] is not planner.local:
            out = snapshot.flood()._replace(source=planner.local.plan.source)
            self._floods = planner.local, router.loop(snapshot.flood(backward=True)), router.loop(out)
        return budget - call(assign_homes, *self._floods[1:], router.ws, arrays, planner.live_map, rows, budget)


@contextlib.contextmanager
def hold_all(worlds: list[CrowdWorld]) -> Iterator[list[GridSnapshot]]:
    """Give snapshots of several worlds' maps, and keep edits away until the block ends.

    It takes the maps' own locks, because renewing one lease while holding another could deadlock with an edit.
    """
    with contextlib.ExitStack() as stack:
        for lock in sorted({world.space.tables.lock for world in worlds}, key=id):  # In one order on every thread
            stack.enter_context(lock)
        yield [world.space.tables.plain() for world in worlds]
