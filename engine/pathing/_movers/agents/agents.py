"""Discs that follow routes at any angle, and keep clear of walls and of each other."""

import threading
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._core import checks
from ..._core.checks import show
from ..._core.portable import length
from ..._core.saving import Record
from ..._core.types import Floats, Integer, Integers, Mask, Number, PointLike, PointsLike
from ..._maps.grid.grid import Grid
from ..._maps.mesh.mesh import NavMesh
from ..._maps.mesh.points import MAX_COORDINATE, point_of, points_of
from ..._search.calls import call
from ...kernels.agents.arrays import HOLDING, NONE, RESTING, STEERING
from ...kernels.agents.guidance import ORDERED, VACATED
from ...kernels.agents.orders import ARRIVED, STUCK, halt, list_states, put, send
from ..roster import Ids, Rows, added_to, amounts_of, chase_rows, check_pairing, rows_of
from .grid_world import GridWorld
from .migrations import AGENTS_FORMAT
from .record import record_of, store_of
from .store import AgentStore
from .world import World

_OWN = ("_agent_store", "_lock")
_LONGEST_STEP = 3600
_PACKING = 0.7  # The share of the ground that a group covers once it has gathered


def _world_of(source: object, record: Record | None = None) -> World:
    if isinstance(source, Grid):
        return GridWorld(source, record)
    if not isinstance(source, NavMesh):
        raise TypeError(f"world must be a square Grid or a NavMesh, not {show(source)}; on hexes, use a Crowd")
    from .mesh_world import MeshWorld

    return MeshWorld(source, record)


def _spreads(keys: NDArray[Any], radii: Floats) -> Floats:
    """The radius of the disc that each agent's group fills. A group has one key."""
    groups = np.unique(keys, return_inverse=True)[1] if len(keys) > 1 else np.zeros(len(radii), int)
    return np.sqrt(np.bincount(groups, radii**2) / _PACKING)[groups]


class Agents:
    """Discs that walk at any angle, each by a route that suits its size, and give way to each other.

    The arrays have a row for each agent, in the order of `ids`, and belong to the caller. The same seed and the same
    calls give the same run.

    Args:
        world: A square `Grid`, on which points are fractional cells, or a `NavMesh` of radius 0. Edits are followed.
        seed: Settles which way agents part when they stand on the very same point, and what they try in a jam.
    """

    def __init__(self, world: Grid | NavMesh, *, seed: Integer = 0) -> None:
        seed = checks.integer(seed, "seed", 0) % 2**63
        self._agent_store, self._lock = AgentStore(_world_of(world), seed), threading.RLock()

    def add(
        self,
        points: PointsLike,
        *,
        radius: ArrayLike = 0.4,
        speed: ArrayLike = 1.0,
        mass: ArrayLike = 1.0,
        world: Grid | NavMesh | None = None,
    ) -> NDArray[np.int64]:
        """Put an agent at one point or at each of many, and return their ids. No id is ever used again.

        Args:
            radius: One for all or one each, as are the next two.
            speed: The distance that it walks in a second, on ground that costs 1.
            mass: The heavier of two gives way less.
            world: Another map of the same place, for these agents alone. They still avoid all the others.
        """
        points = points_of(points, "points")
        traits = {"radius": radius, "speed": speed, "mass": mass}
        amounts = [amounts_of(values, name, len(points), "agents") for name, values in traits.items()]
        with self._lock:
            worlds = self._agent_store.worlds
            known = [each for each in worlds if world is None or each.source is world]
            (chosen := known[0] if known else _world_of(world)).check_points(points, "points")
            chosen.share(worlds)
            return self._agent_store.add(chosen, points, *amounts)

    def move_to(self, ids: Ids, goals: PointsLike, *, within: Number = 0.0, formation: bool = False) -> None:
        """Send agents to gather at one goal, or to one each. If a goal is out of reach, they go as near as they can.

        Args:
            within: They stop once their centres are so near the goal. Any that find no room there are `stuck`.
            formation: The group keeps its shape, on the way and round the one goal, at the pace of its slowest.
        """
        goals, within = points_of(goals, "goals"), checks.number(within, "within", 0, MAX_COORDINATE)
        if checks.flag(formation, "formation") and len(goals) != 1:
            raise ValueError(f"a formation takes one goal, not {len(goals)}")
        with self._lock:
            check_pairing(rows := self._rows(ids), goals, "goal")
            orders, agents = np.zeros((len(rows), 5)), self._agent_store.arrays.agents
            orders[:, :2], orders[:, 4] = goals, _spreads(goals.view(np.complex128)[:, 0], agents["radius"][rows])
            marshal = NONE
            if formation and len(rows) > 1:
                orders[:, 2:4] = (points := self.positions[rows]) - points.mean(axis=0)
                radii = agents["radius"][rows]  # Where the biggest can go, all can.
                marshal = int(rows[np.where(radii == radii.max(), length(*orders[:, 2:4].T), np.inf).argmin()])
            self._send(rows, orders, np.full(len(rows), NONE), within, marshal)

    def follow(self, ids: Ids, targets: Ids, *, within: Number = 0.0) -> None:
        """Have agents chase one other agent, or one each, until the gap between their rims is `within`.

        They surround it, and never push it. Any that find no room are `stuck`. If it is removed, they stop.
        """
        within = checks.number(within, "within", 0, MAX_COORDINATE)
        with self._lock:
            agents = self._agent_store.arrays.agents
            rows, leaders = chase_rows(agents["id"], ids, targets, "agent", "agents")
            orders = np.zeros((len(rows), 5))
            orders[:, 0], orders[:, 1] = agents["x"][leaders], agents["y"][leaders]
            orders[:, 4] = agents["radius"][rows]
            self._send(rows, orders, np.resize(leaders, len(rows)), within, NONE)

    def steer(self, ids: Ids, velocities: PointsLike) -> None:
        """Give agents one velocity, or one each, until their next order. They slide along walls.

        None goes faster than its speed, and dear ground slows it.
        """
        velocities = points_of(velocities, "velocities")
        with self._lock:
            check_pairing(rows := self._rows(ids), velocities, "velocity vector")
            self._halt(rows, STEERING)
            agents = self._agent_store.arrays.agents
            agents["goal_x"][rows], agents["goal_y"][rows] = velocities.T

    def hold(self, ids: Ids) -> None:
        """Have agents stand fast until their next order. Nothing pushes them, and routes go round."""
        with self._lock:
            self._halt(self._rows(ids), HOLDING)

    def stop(self, ids: Ids) -> None:
        """Have agents drop their orders and stand idle. They make way for others, and then go back."""
        with self._lock:
            self._halt(self._rows(ids), RESTING)

    def place(self, ids: Ids, points: PointsLike) -> None:
        """Move agents at once to one point, or to one each. Those that are on their way go on from there."""
        points = points_of(points, "points")
        with self._lock:
            check_pairing(rows := self._rows(ids), points, "point")
            points, store = np.resize(points, (len(rows), 2)), self._agent_store
            for world, is_on in store.worlds_of(rows):
                world.check_points(points[is_on], "points")
            call(put, store.arrays, rows, points)
            store.news |= VACATED

    def set_speed(self, ids: Ids, speed: ArrayLike) -> None:
        """Give agents one speed, or one each."""
        with self._lock:
            rows = self._rows(ids)
            self._agent_store.set_speeds(rows, amounts_of(speed, "speed", len(rows), "agents"))

    def remove(self, ids: Ids) -> None:
        """Take agents off the map. The others keep their ids."""
        with self._lock:
            if len(rows := self._rows(ids)):
                self._agent_store.remove(rows)

    def step(self, dt: Number) -> None:
        """Advance by `dt` seconds. A long time is taken in short moves, so it costs as much as many steps."""
        dt = checks.number(dt, "dt", 0, _LONGEST_STEP)
        with self._lock:
            self._agent_store.step(dt)

    @property
    def ids(self) -> NDArray[np.int64]:
        """The id of each agent, ascending."""
        return self._columns("id")[:, 0]

    @property
    def positions(self) -> Floats:
        """`(n, 2)`: their centres."""
        return self._columns("x", "y")

    @property
    def velocities(self) -> Floats:
        """`(n, 2)`: how they were moving at the end of the last step, in distance a second."""
        return self._columns("vx", "vy")

    @property
    def radii(self) -> Floats:
        return self._columns("radius")[:, 0]

    @property
    def speeds(self) -> Floats:
        return self._columns("speed")[:, 0]

    @property
    def arrived(self) -> Mask:
        """Is each at rest where its order is met, or at its place in a group, or with no order?"""
        return self._states() == ARRIVED

    @property
    def stuck(self) -> Mask:
        """Is each cut off from its goal, built over, long held up, or waiting for a place? Its order still stands."""
        return self._states() == STUCK

    def rows(self, ids: Ids) -> Rows:
        """Where one agent, or each of many, is in the arrays. That changes when agents are removed."""
        with self._lock:
            return rows_of(self._agent_store.arrays.agents["id"], ids, "ids", "agent", "agents", repeats=True)

    def near(self, point: PointLike, distance: Number) -> NDArray[np.int64]:
        """The ids of the agents whose centres are within a distance of a point, ascending."""
        (x, y), distance = point_of(point, "point"), checks.number(distance, "distance", 0)
        with self._lock:
            agents = self._agent_store.arrays.agents
            return agents["id"][length(agents["x"] - x, agents["y"] - y) <= distance]

    def path(self, id: Integer | Integers) -> Floats:
        """`(k, 2)`: the waypoints that one agent has ahead of it, as far as they have been planned."""
        with self._lock:
            if len(rows := self._rows(id)) != 1:
                raise TypeError(f"id must be the id of one agent, not {show(id)}")
            return self._agent_store.path(int(rows[0]))

    def __len__(self) -> int:
        return len(self._agent_store.arrays.agents)

    def __repr__(self) -> str:
        return f"<{len(self):,} Agents on {self._agent_store.worlds[0].source!r}>"

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            return AGENTS_FORMAT.stamp(
                {"added": added_to(super().__getstate__(), _OWN), **record_of(self._agent_store)}
            )

    def __setstate__(self, record: dict[str, Any]) -> None:
        record = AGENTS_FORMAT.upgrade(record, "Agents")
        self._agent_store, self._lock = store_of(record, _world_of), threading.RLock()
        for name, value in record["added"].items():
            object.__setattr__(self, name, value)

    def _send(self, rows: Rows, orders: Floats, leaders: Rows, within: float, marshal: int) -> None:
        self._agent_store.news |= ORDERED * call(send, self._agent_store.arrays, rows, orders, leaders, within, marshal)

    def _halt(self, rows: Rows, mode: int) -> None:
        call(halt, self._agent_store.arrays, rows, mode)
        self._agent_store.news |= ORDERED

    def _states(self) -> NDArray[np.uint8]:
        with self._lock:
            call(list_states, self._agent_store.arrays, states := np.empty(len(self), np.uint8))
            return states

    def _columns(self, *names: str) -> NDArray[Any]:
        with self._lock:
            return np.column_stack([self._agent_store.arrays.agents[name] for name in names])

    def _rows(self, ids: Any) -> Rows:
        return rows_of(self._agent_store.arrays.agents["id"], ids, "ids", "agent", "agents")
