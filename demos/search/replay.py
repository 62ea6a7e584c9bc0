"""Steps through one search with `finder.trace`, then through the same query with the next method."""

from typing import Literal

import numpy as np

from engine.pathing import Path, Pathfinder

from ..common.layout import Cell
from ..common.world import Terrain, World

Method = Literal["classic", "cells", "auto"]

METHODS: dict[Method, str] = {
    "classic": "The limit rises to the least f that was put off",
    "cells": "The limit rises by a whole band at once",
    "auto": "Bands, and jump points where costs are even",
}
SEARCH_SECONDS = 7.0  # Each search is paced to take about this long, however much work it is.
SLOWEST_RATE = 4.0  # Expansions a second.
LINGER_SECONDS = 2.5


class Replay:
    """One query that is searched a few expansions at a time, so that it can be watched."""

    def __init__(self, world: World, start: Cell, goal: Cell, method: Method | None = None) -> None:
        """Given a method, stay with it. Otherwise play each in turn."""
        self.world = world
        self.start, self.goal = start, goal
        self.speed = 1.0
        self.paused = False
        self.results: dict[str, Path] = {}
        self._touring = method is None
        self._finders = {name: Pathfinder(world.grid, method=name) for name in METHODS}
        self._begin(method or "classic")

    def _begin(self, method: Method) -> None:
        self.method = method
        self.total = self._finders[method].find(self.start, self.goal).stats.expanded
        self.trace = self._finders[method].trace(self.start, self.goal)
        self.expanded = 0
        self.limits: list[tuple[int, float]] = []  # Each limit, with the number of expansions when it was seen.
        self._rate = max(self.total / SEARCH_SECONDS, SLOWEST_RATE)
        self._owed = 0.0  # The part of an expansion that earlier frames have paid for.
        self._lingered = 0.0
        self._note_progress()

    def choose(self, method: Method) -> None:
        self._touring = False
        self._begin(method)

    def move_ends(self, start: Cell, goal: Cell) -> None:
        self.start, self.goal = start, goal
        self.results.clear()
        self._begin(self.method)

    def toggle_wall(self, cell: Cell) -> None:
        if cell not in (self.start, self.goal):
            self.world.paint(cell, Terrain.WALL if self.world.is_open(cell) else Terrain.GRASS)
            self.move_ends(self.start, self.goal)

    def step(self, expansions: int = 1) -> None:
        if not self.trace.done:
            self.trace.step(expansions)
            self.expanded = min(self.expanded + expansions, self.total)
            self._note_progress()

    def update(self, seconds: float) -> None:
        if self.paused:
            return
        if not self.trace.done:
            due, self._owed = divmod(self._owed + seconds * self.speed * self._rate, 1)
            if due:
                self.step(int(due))
        elif self._touring:
            self._lingered += seconds
            if self._lingered >= LINGER_SECONDS:
                names = list(METHODS)
                self._begin(names[(names.index(self.method) + 1) % len(names)])

    def summary(self) -> str:
        query = f"{self.method} from {self.start} to {self.goal}: {self.expanded:,} expanded"
        path = self.trace.path
        if path is None:
            return f"{query}, limit {self.trace.limit:.2f}"
        return f"{query}, " + (f"found a path of cost {path.cost:.2f}" if path else "no path")

    def _note_progress(self) -> None:
        if np.isfinite(self.trace.limit) and not (self.limits and self.limits[-1][1] == self.trace.limit):
            self.limits.append((self.expanded, self.trace.limit))
        if self.trace.path is not None:
            self.results[self.method] = self.trace.path
