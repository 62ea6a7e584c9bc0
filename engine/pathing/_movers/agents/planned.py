"""A size class on a map of cells, whose routes a `Planner` finds."""

import abc
from typing import Any

import numpy as np

from ..._core.saving import Record
from ..._core.types import Floats, Nodes
from ..._search.calls import call
from ...kernels.agents.arrays import AgentArrays
from ...kernels.agents.cell_detours import find_detours
from ...kernels.agents.cell_routes import list_waypoints
from ...kernels.agents.cells import WIDEST
from ...kernels.agents.guidance import EDITED
from ...kernels.planning.arrays import NONE
from ...kernels.planning.zones import LiveMap
from ..planning.memory import PlanningMemory
from ..planning.planner import Planner
from ..planning.record import require
from ..planning.table import RouteTable
from ..roster import Rows
from .world import SizeClass

_TOLL = 200  # What an agent that holds multiplies the cost of the ground by


class PlannedSizeClass(SizeClass):
    """Agents that plan as discs of one radius, on the map for that radius."""

    _planned: Any

    def __init__(self, space: Any, memory: PlanningMemory, token: object, record: Record | None) -> None:
        super().__init__(record)
        self._wants_detours = True  # The first step then loads the kernel, which a later one would wait for.
        self._plan_on(space, memory, token, record)
        routes = self._table.records
        require(len(routes) == len(self.rows) and (routes["home"] == NONE).all(), "units")

    @property
    def terrain(self) -> Any:
        """The terrain of the last `plan`, with the pool as it is now. Any class may have had that repacked."""
        if self._planned.routes is not self._table.routes:
            self._planned = self._planned._replace(routes=self._table.routes)
        return self._planned

    @terrain.setter
    def terrain(self, terrain: Any) -> None:
        self._planned = terrain

    def add(self, rows: Rows, points: Floats) -> None:
        self._table.add(self._table.blank(self._cells_at(points)))
        super().add(rows, points)
        self._memory.rebalance()

    def keep(self, stays: np.ndarray, renumbered: np.ndarray) -> None:
        own = stays[self.rows]
        super().keep(stays, renumbered)  # First, so that an interrupt leaves no agent without a route.
        if not own.all():
            self._table.keep(own, self._table.records[: len(own)][own])
            self._memory.rebalance()

    def plan(self, arrays: AgentArrays, events: int) -> None:
        if not len(self.rows):
            return
        planner = self._planner
        planner.budget = self.budget
        planner.follow_map(self._new_tolls())
        planner.take_in(self._space.tables.plain())
        self._table.make_room()
        self.terrain = self._terrain(planner.live_map)
        self.terrain.memo[:WIDEST] = -1
        if self._wants_detours:
            arguments = planner.local, planner.router.ws, arrays, self.rows, self._cursors, self.budget // 4
            self._wants_detours = call(find_detours, self.terrain, *arguments)
        if self._dispatch(arrays, events) or events & EDITED or planner.has_work():
            planner.allow_zone(int(self.terrain.memo[WIDEST]))
            planner.work()
        self._table.routes.progress["tick"] += 1

    def decide(self, arrays: AgentArrays) -> bool:
        self._wants_detours |= super().decide(arrays)
        return self._wants_detours

    def path(self, arrays: AgentArrays, row: int) -> Floats:
        index, live_map = int((self.rows == row).argmax()), self._planner.live_map
        out = np.empty((self._table.records["left"][index] + 1, 3))
        with self._space.tables.lock:  # The map may have been edited since the last step.
            steps = self._space.tables.plain().forward._replace(
                costs=live_map.steps.costs, even_cost=live_map.steps.even_cost
            )
            return out[: call(list_waypoints, self._terrain(live_map._replace(steps=steps)), arrays, row, index, out)]

    def record(self) -> Record:
        with self._space.tables.lock:
            return super().record() | self._planner.record() | self._table.record()

    def _plan_on(self, space: Any, memory: PlanningMemory, token: object, record: Record | None) -> None:
        table = RouteTable(space, memory.pool)
        if record:
            table.restore(record)
        planner = Planner(space, table, memory, _TOLL, None, record, token)
        self._space, self._memory, self._table, self._planner = space, memory, table, planner

    @abc.abstractmethod
    def _cells_at(self, points: Floats) -> Nodes:
        """The cells at which the routes of new agents start, until they are first asked for."""

    @abc.abstractmethod
    def _new_tolls(self) -> Nodes | None:
        """The cells that have tolls, in order, if those have changed since it was last asked."""

    @abc.abstractmethod
    def _terrain(self, live_map: LiveMap) -> Any: ...
