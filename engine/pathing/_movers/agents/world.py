"""What agents need of a kind of map: a `World` for the map, and a `SizeClass` for each size of agent on it."""

import abc
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import numpy as np

from ..._core.portable import length
from ..._core.saving import Record, pack, unpack
from ..._core.types import Floats, Mask
from ..._maps.mesh.points import point_of, points_of
from ..._search.calls import call
from ...kernels.agents.arrays import HOLDING, AgentArrays
from ...kernels.agents.decisions import decide
from ...kernels.agents.guidance import dispatch, guide
from ...kernels.agents.terrain import WALL_PIECE
from ...kernels.agents.vehicles import drive
from ...kernels.agents.walls import gather_walls
from ..planning.planner import usual_budget
from ..planning.record import are_nodes, require
from ..roster import Rows

EXACT_SIZES = 6  # Each size has tables of its own, so further radii are rounded up.
_MOST_COUNTED = 30_000
ANY_TEAM = -1


def with_no_height(points: Floats) -> Floats:
    """`(n, 2)` points with a third column of zeros."""
    raised = np.zeros((len(points), 3))
    raised[:, :2] = points
    return raised


class Faction(NamedTuple):
    """The team and the layers that the agents of a world have in common. Those decide whom their routes go round."""

    team: int = 0
    layers: int = 1

    def obstacles_among(self, agents: np.ndarray) -> np.ndarray:
        """Select the agents that are obstacles to this faction, from some that are each an obstacle to somebody."""
        is_enemy = (agents["team"] != self.team) & (self.team != ANY_TEAM)
        return agents[(agents["layers"] & self.layers != 0) & (is_enemy | (agents["mode"] == HOLDING))]


class SizeClass(abc.ABC):
    """The agents of about one size on one map, which are planned for together."""

    terrain: Any  # For the kernels; good from one `plan` to the next

    def __init__(self, record: Record | None) -> None:
        self.rows = np.array(unpack(record["rows"], "<i4") if record else [], np.int32)
        self._cursors = np.array(record["cursors"] if record else [0, 0, 0, 0], np.int64)
        require(self._cursors.shape == (4,) and are_nodes(self._cursors, 2**31), "plans")
        self._walls = np.zeros(64, WALL_PIECE)

    @property
    def budget(self) -> int:
        """The work for routes in one step. Finding places gets half as much."""
        return usual_budget(min(len(self.rows), _MOST_COUNTED) // 3)

    @property
    def _line_budget(self) -> int:
        """The work for taking aim, and again for decisions."""
        return self.budget // 2

    def add(self, rows: Rows, points: Floats) -> None:
        self.rows = np.append(self.rows, rows).astype(np.int32)

    def keep(self, stays: np.ndarray, renumbered: np.ndarray) -> None:
        """Drop the agents that do not stay, and renumber the others. Both arrays have an item for every agent."""
        self.rows = renumbered[self.rows[stays[self.rows]]]

    @abc.abstractmethod
    def plan(self, arrays: AgentArrays, events: int) -> None:
        """Take in edits, even with no agents, and spend a step's budget."""

    @abc.abstractmethod
    def path(self, arrays: AgentArrays, row: int) -> Floats:
        """The waypoints between an agent's aim and its destination, as a `(k, 3)` array."""

    def fits(self, agents: np.ndarray) -> bool:
        """Do these records from a saved game agree with this class's routes?"""
        return True

    def guide(self, arrays: AgentArrays, seconds: float, shortest: float, is_first: bool) -> float:
        limits = seconds, shortest, self._line_budget, is_first
        return call(guide, self.terrain, arrays, self.rows, self._cursors, *limits)

    def gather_walls(self, arrays: AgentArrays, seconds: float) -> None:
        while needed := call(gather_walls, self.terrain, arrays, self.rows, seconds, self._walls):
            self._walls = np.zeros(2 * needed, WALL_PIECE)

    def drive(self, arrays: AgentArrays, seconds: float) -> bool:
        """Set the velocities of vehicles. True if any has turned."""
        return call(drive, self.terrain, arrays, self.rows, seconds)

    def decide(self, arrays: AgentArrays) -> bool:
        """Make decisions for the agents that the last move flagged. True if any wants a detour."""
        return call(decide, self.terrain, arrays, self.rows, self._cursors, self._line_budget)

    def record(self) -> Record:
        return {"rows": pack(self.rows, "<i4"), "cursors": self._cursors.tolist()}

    def _dispatch(self, arrays: AgentArrays, events: int) -> bool:
        """Turn orders into requests for routes. True if any agent is on its way, or would be."""
        return call(dispatch, self.terrain, arrays, self.rows, self._cursors, events, self.budget // 2)


class World(abc.ABC):
    """A map as the agents of one faction see it.

    Agents move in a *plane*, above which they may have heights. On most maps a user's points are those of the plane,
    and the others convert them.
    """

    source: Any  # The user's map
    lock: AbstractContextManager[Any] = nullcontext()  # Keeps edits away, if kernels read the user's own map.
    classes: dict[float, Any]  # By size
    faction = Faction()
    height = 0.0  # The most by which the feet of two that touch can differ in height; 0 on a map that has no heights

    @property
    def is_behind(self) -> bool:
        """Has this world edits still to take in?"""
        return False

    @property
    def pitch(self) -> int:
        """How far apart the map's floors lie along y in the plane, or 0 if it is no stack."""
        return 0

    @property
    def frame(self) -> str:
        """What maps must have in common for their points to mean the same, in words."""
        return "a Grid or a NavMesh"

    def to_plane(self, points: Any, role: str, *, are_goals: bool = False) -> Floats:
        """One of a user's points or many, checked, as a fresh `(n, 3)` array. Goals may be off the map."""
        return with_no_height(points_of(points, role))

    def from_plane(self, points: Floats) -> Floats:
        """The reverse of `to_plane`. On a map that has no heights, their column may be left out."""
        return np.ascontiguousarray(points[:, :2])

    def vectors_to_plane(self, vectors: Any, role: str) -> Floats:
        """A user's velocities or offsets, checked, as vectors in the plane with two columns."""
        return points_of(vectors, role)

    def vectors_from_plane(self, vectors: Floats) -> Floats:
        return vectors

    def are_near(self, agents: np.ndarray, point: Any, distance: float) -> Mask:
        """Which of some agents have their centres within a distance of a user's point?"""
        x, y = point_of(point, "point")
        return length(agents["x"] - x, agents["y"] - y) <= distance

    @property
    @abc.abstractmethod
    def span(self) -> float:
        """The longer side of the box round the map."""

    @abc.abstractmethod
    def sizes_for(self, radii: Floats) -> Floats:
        """The size of the class for each radius."""

    @abc.abstractmethod
    def new_class(self, size: float, record: Record | None = None) -> SizeClass: ...

    @abc.abstractmethod
    def catch_up(self, holders: np.ndarray | None) -> bool:
        """Take in edits, and the records of agents that are obstacles, if those have changed. True if anything has."""

    @abc.abstractmethod
    def record(self) -> Record: ...

    def share(self, others: Sequence["World"]) -> None:  # noqa: B027 - a mesh has nothing to share
        """Use the same memory for planning as the agents' other worlds. It must come before the first `new_class`."""

    def check_points(self, points: Floats, role: str) -> None:  # noqa: B027 - most worlds have no bounds
        """Refuse the points at which no agent can be put."""
