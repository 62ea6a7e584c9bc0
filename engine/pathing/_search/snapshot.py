"""A map as the kernels see it between two edits."""

import abc
import dataclasses
from typing import Any, ClassVar, NamedTuple, Protocol, get_args

import numpy as np
from numpy.typing import NDArray

from .._core.types import Floats, Method, Nodes
from ..kernels.hierarchy.query import STEP_EXPANSION
from ..kernels.hierarchy.tree import Tree
from ..kernels.search.bands import Banded
from ..kernels.search.classic import Classic
from ..kernels.search.heuristics import Zero
from ..kernels.search.landmarks import NO_LANDMARKS, Landmarks
from ..kernels.search.plan import GOAL_BLOCKED, NO_PATH, RUNNING, START_BLOCKED, Plan

METHODS = get_args(Method)

# Band widths, in typical steps. A flood reopens nothing while its bands are no wider than the cheapest step.
_LANDMARK_BAND = 0.125  # Landmarks bring most f close to the true cost, so a wide band would hold too many nodes.
_JUMP_BAND, _JUMP_LANDMARK_BAND = 2.0, 0.75
_FLOOD_BAND = 1.0


class Reader(Protocol):
    """Anything that reads a snapshot, and that an edit must wait for."""

    def wait_until_idle(self) -> None: ...


class CostTraits(NamedTuple):
    """The facts about a map's costs that decide how its landmarks are stored."""

    symmetric: bool  # Each move costs the same both ways.
    whole: bool  # Each cost is a whole number.
    least: float  # The cost of the cheapest move that is not free


class Hierarchy(NamedTuple):
    """A separator tree, the size of the scratch that it needs, and the rule for when queries use it."""

    tree: Tree
    depth: int
    vertices: int  # At least as many as there are on the way from any leaf to the root
    near: int = -1  # The fringe is tried first on ends that are no farther apart than this along either axis.
    probe: int = 0  # The expansions that the fringe is then given
    refill: int = 0  # In expansions: the most that filling a leaf and its ancestors took when the tree was new


@dataclasses.dataclass(eq=False)
class Snapshot(abc.ABC):
    """The tables of one version of a map. They may be read by any admitted reader that finds `current` true."""

    has_cells: ClassVar[bool]
    step_band: ClassVar[float] = 0.5  # The width of a band for a search by cells, in typical steps

    forward: Any  # Steps or Edges
    backward: Any
    heuristic: Any  # For one goal
    multi_heuristic: Any  # For any number of goals
    step: float  # The cost that band widths are measured in
    pieces: Nodes  # Each node's connected piece of the map; 0 on walls
    regions: Nodes  # Each piece's region
    sealed: bool  # No route leads from one region to another.
    fan_out: int  # The most successors that a node can have
    version: int
    edges: Any  # What `set_edge` has done: an EdgeSet for a grid, and an EdgeTable for a graph
    pricing: Any  # A `MapPricing`, unless paths are priced as they are found
    jumps: Any = None
    landmarks: Landmarks = NO_LANDMARKS
    hierarchy: Hierarchy | None = None
    deferred: Any = None  # A `LandmarkTable` that is repaired only for a query that the hierarchy cannot answer
    connections: Any = None  # The `RegionGraph` of a map that has one
    has_regions: bool = True  # If not, all open nodes are taken for one region until an accelerator has joined them.
    current: bool = True

    @abc.abstractmethod
    def cost_traits(self) -> CostTraits: ...

    @abc.abstractmethod
    def move_costs(self) -> tuple[Floats, float]:
        """Some costs and the length of a diagonal. Every move costs one of them, or one of them times that length."""

    @abc.abstractmethod
    def coordinates(self, nodes: Nodes) -> list[NDArray[Any]]:
        """Where some nodes lie along each axis that the map has."""

    @property
    def width(self) -> int:
        """The number of nodes in a row. A graph's nodes are all in one row."""
        return len(self.pieces)

    @property
    def expansion_time(self) -> int:
        """The nanoseconds that the fringe takes over a node, on the scale of the tree's figures."""
        return STEP_EXPANSION if self.jumps is None else 110

    def apart(self, one: int, other: int) -> int:
        """How far two nodes lie from each other along the axis on which that is farthest."""
        width = self.width
        return max(abs(one // width - other // width), abs(one % width - other % width))

    @property
    def has_only_steps(self) -> bool:
        """Is every move a step between cells? A link or an edge may be free, or dearer than the step beside it."""
        return False

    @property
    def is_reversible(self) -> bool:
        """Is each route, turned round, a route of the same cost?"""
        return False

    def region_of(self, nodes: Any) -> Any:
        return self.regions[self.pieces[nodes]]

    def regions_from(self, start: int) -> Nodes:
        """The sorted labels of the regions that a node can lead to."""
        piece = self.pieces[start]
        return self.regions[piece : piece + 1]

    def components(self) -> Nodes:
        """A label for each node, such that two nodes share one if a route might lead between them either way."""
        return self.pieces

    def screen(self, start: int, goals: Nodes) -> int:
        """RUNNING if any goal is worth a search, or else the status that says why none is."""
        if not self.pieces[start] or (len(goals) and not self.pieces[goals].any()):
            return GOAL_BLOCKED if self.pieces[start] else START_BLOCKED
        return RUNNING if np.isin(self.region_of(goals), self.regions_from(start)).any() else NO_PATH

    @property
    def has_shortcuts(self) -> bool:
        return self.jumps is not None or self.hierarchy is not None

    def hierarchy_for(self, method: str) -> Hierarchy | None:
        return self.hierarchy if method == "auto" else None

    def repair_deferred(self, allowance: Any) -> bool:
        """Go on repairing the landmarks, if that was deferred. True once the snapshot has them."""
        if (deferred := self.deferred) is not None and deferred.repair(allowance):
            self.landmarks, self.deferred = deferred.table, None
        return self.deferred is None

    @property
    def usual_landmarks(self) -> Landmarks:
        """The landmarks that are always in repair for a query that waits, and so are never deferred."""
        return NO_LANDMARKS if self.hierarchy is not None and self.jumps is None else self.landmarks

    def plan(self, method: str, goals: int = 1, *, landmarks: Landmarks | None = None) -> Plan:
        """The `Plan` for a search for so many goals, with the usual landmarks unless others are given."""
        hops = method == "auto" and goals == 1 and self.jumps is not None
        table = NO_LANDMARKS if method == "classic" else landmarks or self.usual_landmarks
        bands = (_JUMP_BAND, _JUMP_LANDMARK_BAND) if hops else (self.step_band, _LANDMARK_BAND)
        return Plan(
            Classic() if method == "classic" else self._bands(bands[table.live != 0]),
            self.jumps if hops else self.forward,
            self.heuristic if goals == 1 else self.multi_heuristic,
            table,
            self.pieces,
            self.regions,
            self.sealed,
        )

    def flood(self, *, backward: bool = False) -> Plan:
        source = self.backward if backward else self.forward
        return Plan(self._bands(_FLOOD_BAND), source, Zero(), NO_LANDMARKS, self.pieces, self.regions, self.sealed)

    def _bands(self, steps: float) -> Banded:
        return Banded(steps * self.step, 1 / (steps * self.step))
