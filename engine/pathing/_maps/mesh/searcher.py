"""A workspace for meshes, and the calls that run a search in it."""

import math
from typing import Any

import numpy as np

from ..._core.types import NOWHERE, Floats, Point
from ..._search.calls import call, compiled_for_pins, pinned
from ..._search.searcher import Outcome
from ...kernels.mesh.corner_search import JOIN, TRIP, Corners, TowardGoals
from ...kernels.mesh.ends import DIRECT_FEET
from ...kernels.mesh.legs import WAYPOINT
from ...kernels.mesh.refining import new_refiner
from ...kernels.mesh.sweep import new_sweeper
from ...kernels.mesh.trips import PAIR, RESUME, travel
from ...kernels.runtime.compiler import address_of, entry_point
from ...kernels.runtime.intrinsics import POTENTIALS
from ...kernels.search.bands import Banded
from ...kernels.search.landmarks import NO_LANDMARKS
from ...kernels.search.plan import RUNNING, Plan
from ...kernels.search.route import Loop
from ...kernels.search.workspace import new_workspace
from .surface import span_of
from .tables import MeshTables

SLICE = 1 << 18  # Expansions between looks for Ctrl-C
NO_POINTS: Floats = np.zeros((0, 2))

# Band widths, as shares of the distance between nodes if they were evenly spread
_BAND, _LANDMARK_BAND = 0.25, 0.02


class MeshSearcher:
    """The memory for one search at a time. A path is written at the head of `out`."""

    def __init__(self, tables: MeshTables, goals: int = 1) -> None:
        self._room, self._goals = (-1, -1, False), np.empty((goals, 2))
        self.bind(tables)
        self.travel = self._located(entry_point)

    def bind(self, tables: MeshTables, is_shut: Any = None) -> None:
        """Point the searcher at a mesh's arrays as they now are. That ends any search."""
        surface, state = tables.surface, tables.surface.state[0]
        wanted = len(surface.pieces), len(surface.roles), not state["is_plain"]
        if any(need > have for need, have in zip(wanted, self._room, strict=True)):
            self._allocate(wanted[0] * 9 // 8, wanted[1] * 9 // 8, wanted[2])
        self.tables, self.binding, is_shut = (
            tables,
            tables.binding,
            tables.labels.is_shut if is_shut is None else is_shut,
        )
        source = Corners(surface, tables.sights, is_shut, tables.potentials, goals=self._goals, **self._arrays)
        spread = span_of(surface) / math.sqrt(state["nodes"] + 1) * state["cheapest"]
        width = float(spread) * (_LANDMARK_BAND if len(tables.potentials) else _BAND)
        heuristic = TowardGoals(surface.corners, tables.potentials, source.trip, source.goal_potentials)
        self.plan = Plan(Banded(width, 1 / width), source, heuristic, NO_LANDMARKS, NOWHERE, NOWHERE, True)
        self.is_by_length = tables.is_by_length
        self.pins = pinned(self.plan), pinned(self.ws)

    def ignore_doors(self) -> None:
        """Search as if all doors were open, as they must be on the triangles."""
        self.bind(self.tables, np.zeros_like(self.tables.labels.is_shut))

    def _allocate(self, triangles: int, nodes: int, has_features: bool) -> None:
        """Find memory for searches.

        A path has at most a point for each node, or on a mesh that is not plain for each triangle too.
        """
        size = nodes + 4 + triangles * has_features
        self.ws, self.out = new_workspace(size, 2 * nodes + 8), np.empty((size, 2))
        self._arrays: dict[str, Any] = {
            "sweeper": new_sweeper(triangles, nodes),
            "trip": np.zeros(1, TRIP),
            "containing": np.empty(triangles, np.int32),
            "marks": np.zeros(triangles + 1, np.int64),
            "exits": np.zeros(nodes, JOIN),
            "entries": np.zeros(nodes if has_features else 0, JOIN),
            "entered": np.empty(nodes if has_features else 0, np.int32),
            "feet": np.zeros(DIRECT_FEET + 2, WAYPOINT),
            "refiner": new_refiner(size * has_features, triangles * has_features),
            "goal_potentials": np.empty((2, POTENTIALS)),
        }
        self._room = triangles, nodes, has_features

    def _located(self, locate: Any) -> Any:
        return compiled_for_pins(locate, travel, self.plan, self.ws, PAIR, 0.0, 0.0, 0.0, 0.0, 0.0, 0, self.out)

    def loop(self) -> Loop:
        return Loop(self.plan, self._located(address_of))

    def begin(self, start: Point, goals: Floats, bound: float, budget: int) -> Outcome:
        """Begin a search. With no goals, it floods."""
        if len(goals) > len(self._goals):
            self._goals = np.empty((len(goals), 2))
            self.bind(self.tables)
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
        """The costs that a flood found to each node and then to the start; inf where no taut path leads."""
        records = self.ws.nodes[: len(self.tables.surface.corners) + 1]
        return np.where(records["marker"] == self.ws.run["generation"][0], records["g"], np.inf)

    def ask(self, kernel: Any, *arguments: object) -> Any:
        """Call a kernel whose first argument is the source."""
        return call(kernel, self.plan.source, *arguments)
