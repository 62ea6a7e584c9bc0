"""Units that each walk a path of their own, and pass through one another.

Every path comes from a `PathQueue`, which gets a fixed share of each frame however many units ask. The demo's own
work for each unit is rationed in the same way.
"""

import numpy as np

from engine.pathing import Pathfinder, PathQueue, Ticket

from ..common.layout import Cell, as_cell
from ..common.world import World

PLANNING_MS = 4.0
MOST_QUEUED = 100  # Making ten thousand requests at once would itself stall a frame.
MOST_CHECKED = 100  # How many whole paths are checked in each frame after an edit.
LONGEST_STEP = 1.5  # A trip through a portal takes as long as a step of this length.


class Walkers:
    """Moves a battle's units along separate paths, and finds new ones for those that an edit breaks."""

    name = "paths"

    def __init__(self, world: World, cells: np.ndarray, speeds: np.ndarray) -> None:
        """Put a unit on each of the cells. `speeds` are in cells a second, on ground that costs 1."""
        self.cells = cells.copy()  # A unit belongs to a cell from the moment that it starts to step into it.
        self.replans = 0
        self._world = world
        self._speeds = speeds
        world.grid.prepare(hierarchy=True)
        self._finder = Pathfinder(world.grid)
        self._queue = PathQueue(world.grid)
        self._tickets: dict[int, Ticket] = {}
        self._askers: dict[Ticket, int] = {}
        self._waiting = np.zeros(len(cells), bool)  # The unit has no path, and may not have its ticket yet.
        self._goals = cells.copy()
        self._routes = list(cells[:, np.newaxis].copy())  # What is left of each path, from the unit's cell on.
        self._walking = np.zeros(len(cells), bool)
        self._came_from, self._next = cells.copy(), cells.copy()
        self._step_seconds = np.ones(len(cells))
        self._seconds_left = np.zeros(len(cells))
        self._seen_version = world.grid.version
        self._unchecked = np.zeros(len(cells), bool)  # An edit may have broken the unit's path.
        self._may_retry = np.zeros(len(cells), bool)  # An edit may have opened a way to a goal that was cut off.

    @property
    def resting(self) -> np.ndarray:
        return ~self._walking & ~self._waiting & (self._seconds_left <= 0)

    def positions(self) -> np.ndarray:
        done = 1 - np.maximum(self._seconds_left, 0) / self._step_seconds
        return self._world.layout.glide(self._came_from, self.cells, done)

    def route(self, unit: int) -> np.ndarray:
        return self._routes[unit] if self._walking[unit] else self.cells[[unit]]

    def note(self) -> str:
        return f"{self.replans:,} replanned, {self._waiting.sum():,} waiting for a path"

    def send(self, units: np.ndarray, goals: np.ndarray) -> None:
        """Give each unit its own goal. One that cannot get there goes as near as it can."""
        self._goals[units] = goals
        self._stop_and_ask(units)

    def gather(self, units: np.ndarray, cell: Cell) -> None:
        """Send units to the cells around one cell, so that they do not end up in a heap."""
        budget = float(self._world.grid.costs[cell[1], cell[0]])
        reach = self._finder.reachable(cell, budget)
        for _ in range(12):
            if len(reach.cells) >= len(units):
                break
            budget *= 2
            reach = self._finder.reachable(cell, budget)
        self.send(units, np.resize(reach.cells[reach.costs.argsort(kind="stable")], (len(units), 2)))

    def update(self, seconds: float) -> None:
        if self._seen_version != self._world.grid.version:
            self._notice_edit()
        self._replan(np.flatnonzero(self._may_retry & self.resting & (self.cells != self._goals).any(axis=1)))
        self._check_paths(np.flatnonzero(self._unchecked & self._walking)[:MOST_CHECKED])
        self._plan()
        self._seconds_left = np.maximum(self._seconds_left, 0) - seconds
        while len(ready := np.flatnonzero(self._walking & (self._seconds_left <= 0))):
            self._check_paths(ready[self._unchecked[ready] & self._passes_a_wall(ready)])
            self._start_steps(ready[self._walking[ready]])

    def _passes_a_wall(self, units: np.ndarray) -> np.ndarray:
        """Does the next step enter a wall, or go by the corner of one?"""
        costs, (x, y), (to_x, to_y) = self._world.grid.costs, self.cells[units].T, self._next[units].T
        return np.isinf(costs[to_y, to_x] + costs[y, to_x] + costs[to_y, x])

    def _start_steps(self, units: np.ndarray) -> None:
        self._came_from[units], self.cells[units] = self.cells[units], self._next[units]
        for unit in units.tolist():
            self._follow(unit, self._routes[unit][1:])
        x, y = self.cells[units].T
        length = np.minimum(self._world.layout.distance(self._came_from[units], self.cells[units]), LONGEST_STEP)
        self._step_seconds[units] = length * self._world.grid.costs[y, x] / self._speeds[units]
        self._seconds_left[units] += self._step_seconds[units]

    def _follow(self, unit: int, route: np.ndarray) -> None:
        self._routes[unit] = route
        if len(route) > 1:
            self._next[unit] = route[1]
        else:
            self._walking[unit] = False

    def _notice_edit(self) -> None:
        grid = self._world.grid
        self._seen_version = grid.version
        self._unchecked[:] = self._may_retry[:] = True
        buried = np.flatnonzero(np.isinf(grid.costs[self.cells[:, 1], self.cells[:, 0]]))
        for unit in buried.tolist():
            self.cells[unit] = self._came_from[unit] = grid.nearest_open(as_cell(self.cells[unit])) or self.cells[unit]
        self._replan(buried)

    def _check_paths(self, units: np.ndarray) -> None:
        self._unchecked[units] = False
        self._replan(units[[not self._world.grid.is_clear(self._routes[unit]) for unit in units.tolist()]])

    def _replan(self, units: np.ndarray) -> None:
        self.replans += len(units)
        self._stop_and_ask(units)

    def _stop_and_ask(self, units: np.ndarray) -> None:
        self._walking[units], self._waiting[units] = False, True
        for unit in self._tickets.keys() & units.tolist():
            del self._askers[ticket := self._tickets.pop(unit)]
            ticket.cancel()

    def _plan(self) -> None:
        for unit in np.flatnonzero(self._waiting)[:MOST_QUEUED].tolist():
            if unit not in self._tickets and len(self._tickets) < MOST_QUEUED:
                ticket = self._queue.request(self.cells[unit], self._goals[unit], partial=True)
                self._tickets[unit], self._askers[ticket] = ticket, unit
        for ticket in self._queue.update(ms=PLANNING_MS):
            del self._tickets[unit := self._askers.pop(ticket)]
            self._waiting[unit] = self._unchecked[unit] = self._may_retry[unit] = False
            if ticket.path:
                self._walking[unit] = True
                self._follow(unit, ticket.path.cells)
