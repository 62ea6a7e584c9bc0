"""A workspace for meshes, and the calls that run a search in it."""

import math
from typing import Any

import numpy as np

from ..._core.types import NOWHERE, Floats, Point
from ..._search.calls import call, compiled_for_pins, pinned
from ..._search.searcher import Outcome
from ...kernels.mesh.corner_search import EXIT, TRIP, Corners, TowardGoals
from ...kernels.mesh.sweep import new_lookout
from ...kernels.mesh.trips import PAIR, RESUME, travel
from ...kernels.runtime.compiler import address_of, entry_point
from ...kernels.runtime.intrinsics import LANES
from ...kernels.search.bands import Banded
from ...kernels.search.landmarks import NO_LANDMARKS
from ...kernels.search.plan import RUNNING, Plan
from ...kernels.search.route import Loop
from ...kernels.search.workspace import new_workspace
from .snapshot import MeshSnapshot

SLICE = 1 << 18  # Expansions between looks for Ctrl-C
NO_POINTS: Floats = np.zeros((0, 2))

# Band widths, as shares of the distance between corners if they were evenly spread
_BAND, _LANDMARK_BAND = 0.25, 0.02


class MeshSearcher:
    """The memory for one search at a time. A path is written at the head of `out`."""

    def __init__(self, snapshot: MeshSnapshot, goals: int = 1) -> None:
        self._room, self._goals = -1, np.empty((goals, 2))
        self.bind(snapshot)
        self.travel = self._located(entry_point)

    def bind(self, snapshot: MeshSnapshot) -> None:
        """Turn to another version of the mesh. That ends any search."""
        surface = snapshot.surface
        if len(surface.regions) > self._room:
            self._allocate(len(surface.regions) * 5 // 4 + 16)
        self.snapshot = snapshot
        trip, seats, exits, goal_lanes = self._arrays
        source = Corners(
            surface, snapshot.sights, snapshot.lanes, self._lookout, trip, seats, self._goals, exits, goal_lanes
        )
        width = snapshot.span / math.sqrt(len(surface.corners) + 1) * (_LANDMARK_BAND if len(snapshot.lanes) else _BAND)
        heuristic = TowardGoals(surface.corners, snapshot.lanes, trip, goal_lanes)
        self.plan = Plan(Banded(width, 1 / width), source, heuristic, NO_LANDMARKS, NOWHERE, NOWHERE, True)
        self.pins = pinned(self.plan), pinned(self.ws)

    def _allocate(self, triangles: int) -> None:
        """A triangle's angles make half a turn, and a corner takes at least that, so there are no more of those."""
        nodes = triangles + 2
        self.ws, self.out, self._lookout = (
            new_workspace(nodes, 3 * triangles),
            np.empty((nodes, 2)),
            new_lookout(triangles),
        )
        self._arrays = np.zeros(1, TRIP), np.empty(triangles, np.int32), np.zeros(nodes, EXIT), np.empty((3, LANES))
        self._room = triangles

    def _located(self, locate: Any) -> Any:
        return compiled_for_pins(locate, travel, self.plan, self.ws, PAIR, 0.0, 0.0, 0.0, 0.0, 0.0, 0, self.out)

    def loop(self) -> Loop:
        return Loop(self.plan, self._located(address_of))

    def begin(self, start: Point, goals: Floats, bound: float, budget: int) -> Outcome:
        """With no goals, it floods."""
        if len(goals) > len(self._goals):
            self._goals = np.empty((len(goals), 2))
            self.bind(self.snapshot)
        self._goals[: len(goals)] = goals
        return Outcome(*self.travel(*self.pins, len(goals), *start, 0.0, 0.0, bound, budget, self.out))

    def advance(self, budget: int) -> Outcome:
        return Outcome(*self.travel(*self.pins, RESUME, 0.0, 0.0, 0.0, 0.0, 0.0, budget, self.out))

    def run(self, start: Point, goals: Floats = NO_POINTS, bound: float = math.inf) -> Outcome:
        outcome = self.begin(start, goals, bound, SLICE)
        while outcome.status == RUNNING:
            outcome = self.advance(SLICE)
        return outcome

    def lengths(self) -> Floats:
        """After a flood: of the way to each corner and then to the start; inf for one that no taut path reaches."""
        records = self.ws.nodes[: len(self.snapshot.surface.corners) + 1]
        return np.where(records["marker"] == self.ws.run["generation"][0], records["g"], np.inf)

    def ask(self, kernel: Any, *arguments: object) -> Any:
        """Call a kernel whose first argument is the source."""
        return call(kernel, self.plan.source, *arguments)
