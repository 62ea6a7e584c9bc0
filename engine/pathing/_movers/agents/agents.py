"""Discs that follow routes at any angle, and keep clear of walls and of each other."""

import math
import threading
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._core import checks
from ..._core.checks import show
from ..._core.portable import angle_of, length
from ..._core.types import Floats, Integer, Integers, Mask, Number, PointLike, PointsLike
from ..._maps.grid.floors import Floors
from ..._maps.grid.grid import Grid
from ..._maps.mesh.mesh import NavMesh
from ..._maps.mesh.points import MAX_COORDINATE
from ..._maps.surface.walker_map import WalkerMap
from ..._search.calls import call
from ...kernels.agents.arrays import HOLDING, RESTING, STEERING
from ...kernels.agents.guidance import VACATED
from ...kernels.agents.orders import ARRIVED, ORDER, STUCK, list_states, put, shove
from ..roster import Ids, Rows, added_to, amounts_of, chase_rows, check_pairing, restore_added, rows_of
from .itineraries import orders_for
from .migrations import AGENTS_FORMAT
from .record import record_of, store_of
from .store import AgentStore
from .traits import columns_of, whole_numbers_of
from .world import Faction, World
from .worlds import MOST_RADII, Worlds

Ground = Grid | Floors | NavMesh | WalkerMap

_OWN = ("_agent_store", "_lock")
_LONGEST_STEP, _SHORTEST_PUSH = 3600, 1e-3  # Seconds


class Agents:
    """A group of round units that walk at any angle, and keep clear of walls and of each other.

    Each agent follows a route that suits its size. Add agents, give them orders, and call `step` once a frame. Methods
    that take `ids` take one id or many. See docs/agents.md.

    Each array property is a new copy with a row for each agent, in the order of `ids`. `len(agents)` is the number of
    agents. The same seed and the same calls give the same run.

    Args:
        world: The map, whose edits the agents follow. It is a square `Grid` or a `Floors` that does not wrap, a
            `NavMesh` of radius 0, or a `WalkerMap`. On a grid, points are fractional cells. On floors, points and
            velocities have a third column, and a point's z is the number of its floor. On a `WalkerMap` they have three
            too, in the world's own axes and units, and a point is where the feet are.
        seed: Settles which way agents part when they stand on the very same point, and what they try in a jam.

    Limits:
        Agent speed: The lesser of an agent's speed and its map's longer side is at most 100,000 times its radius.
        Agent traits: Amounts such as a radius or a mass are from 1e-9 to 1e9.
    """

    def __init__(self, world: Ground, *, seed: Integer = 0) -> None:
        seed = checks.integer(seed, "seed", 0) % 2**63
        worlds = Worlds()
        worlds.all.append(worlds.new_world(world, Faction()))
        self._agent_store, self._lock = AgentStore(worlds, seed), threading.RLock()

    def add(
        self,
        points: PointsLike,
        *,
        radius: ArrayLike = 0.4,
        speed: ArrayLike = 1.0,
        mass: ArrayLike = 1.0,
        world: Ground | None = None,
        team: ArrayLike = 0,
        layers: ArrayLike = 1,
        acceleration: ArrayLike = math.inf,
        turn_rate: ArrayLike = math.inf,
        heading: ArrayLike = 0.0,
    ) -> NDArray[np.int64]:
        """Put an agent at one point or at each of many, and return an array of their ids.

        The keywords are the agents' traits. Each number is one for all the agents, or one for each. An agent that is
        added inside another, or is built over, walks out at its own speed.

        Each size of agent has tables of its own, which the first `add` of that size builds, so do that on a loading
        screen. On a mesh, a size is a mesh with that radius. On a grid, radii that fit the same gaps are one size, as
        are all up to 0.5, and each size takes about 130 bytes a cell besides prepared tables. Three or more large
        worlds share most of that, and then plan more slowly on even ground.

        After six sizes, further radii are rounded up for planning: to a half cell, or by at most 19% on a mesh. A size
        or a world is freed with its last agent, except that each team on the main map keeps the size that it used last.

        On one map, each pair of `team` and `layers` has its own tables for each size. After eight pairs, further teams
        share tables, and their routes go round only agents that hold; after sixteen, round nobody. They still steer
        round whoever they meet.

        Args:
            radius: The agent's size.
            speed: The distance that it walks in a second, on ground that costs 1. At 0 it stays where it is as if it
                held, does not turn, and keeps its orders.
            mass: The heavier of two agents gives way less.
            world: Another map of the same place for these agents alone, usually from `for_costs`. They still avoid all
                the other agents. The default is the main map.
            team: A whole number. No agent pushes one of another team, and routes go round enemies that stand still.
            layers: A mask of up to 32 bits. Two agents avoid each other only if they share a bit, so give fliers a bit
                of their own.
            acceleration: The most that its own velocity changes in a second. It brakes in time for bends, walls and its
                goal.
            turn_rate: How fast it can turn, in radians a second. With a finite rate it drives only forward, and slows
                or turns on the spot as it must.
            heading: The way that it faces at first, in radians from +x toward +y.
        """
        points = self._main_world.to_plane(points, "points")
        traits = {"radius": radius, "speed": speed, "mass": mass, "team": team, "layers": layers, "heading": heading}
        columns = columns_of(traits | {"acceleration": acceleration, "turn_rate": turn_rate}, len(points))
        with self._lock:
            store = self._agent_store
            return store.add(store.worlds.main_map if world is None else world, points, columns)

    def move_to(
        self, ids: Ids, goals: PointsLike, *, within: Number = 0.0, formation: bool = False, queue: bool = False
    ) -> None:
        """Send agents to gather at one goal, or to one goal each.

        If a goal is in a wall, each agent goes to the wall on its own side. If it is off the map, they go as near as
        they fit. Either way they have then `arrived`, so repeat the order if the wall is later removed. If walls or
        agents that hold cut them off from the goal, they go as near as they can, are `stuck`, and go on when a way
        opens.

        Args:
            within: They stop once their centres are this near the goal. If all that room is inside a wall, they stop at
                the wall. Any that find no place are `stuck`.
            formation: Keep the group's shape, on the way and at the goal, where there is room. The shape is the one
                that they have when the order is given or queued, or that of their formation if they are marching in
                one. They march at the pace of their slowest. If one is removed, gets another order or has a speed of 0,
                the rest march on without it. Those with no room at the goal gather round it.
            queue: Carry this out after the orders that they have, instead of dropping those. It begins when an agent
                passes its earlier goal, or has got as near as it can. It waits for a `follow` until the target is
                removed, and ends a patrol at the next point. A formation sets off once all its members are ready.
        """
        goals = self._main_world.to_plane(goals, "goals", are_goals=True)
        within = checks.number(within, "within", 0, MAX_COORDINATE)
        formation, queue = checks.flag(formation, "formation"), checks.flag(queue, "queue")
        if formation and len(goals) != 1:
            raise ValueError(f"a formation takes one goal, not {len(goals)}")
        with self._lock:
            check_pairing(rows := self._rows(ids), goals, "goal")
            store, formation = self._agent_store, formation and len(rows) > 1
            orders = orders_for(store.arrays, rows, goals, within, formation)
            if queue:
                store.itineraries.append(store.arrays.agents, rows, orders, formation)
            else:
                store.itineraries.cancel(store.arrays.agents, rows)
                store.send(rows, orders, formation)

    def patrol(self, ids: Ids, points: PointsLike, *, queue: bool = False) -> None:
        """Have agents go to each of some points in turn, and round again, until their next order.

        Args:
            queue: Begin after the orders that they have, instead of dropping those.
        """
        points, queue = self._main_world.to_plane(points, "points", are_goals=True), checks.flag(queue, "queue")
        if not len(points):
            raise ValueError("a patrol needs at least one point")
        if (points == points[0]).all():
            return self.move_to(ids, self._main_world.from_plane(points[:1]), queue=queue)
        with self._lock:
            rows, store, agents = self._rows(ids), self._agent_store, self._agent_store.arrays.agents
            spreads = orders_for(store.arrays, rows, points[:1], 0.0, False)[:, 4]
            is_new = ~store.itineraries.are_on(agents, rows, points)
            if not queue and is_new.any():
                store.halt(rows[is_new], RESTING)
            store.itineraries.patrol(agents, rows[is_new], points, spreads[is_new])

    def follow(self, ids: Ids, targets: Ids, *, within: Number = 0.0) -> None:
        """Have agents chase one other agent, or one each.

        They surround the target, match its pace and never push it. Any that find no room are `stuck`. If the target is
        removed, they stop.

        Args:
            targets: The id of the agent to chase, or one id for each follower.
            within: The gap to close to, between a follower's rim and its target's.
        """
        within = checks.number(within, "within", 0, MAX_COORDINATE)
        with self._lock:
            agents = self._agent_store.arrays.agents
            rows, leaders = chase_rows(agents["id"], ids, targets, "agent", "agents")
            orders = np.zeros((len(rows), len(ORDER)))
            orders[:, 0], orders[:, 1] = agents["x"][leaders], agents["y"][leaders]
            orders[:, 4], orders[:, 5], orders[:, 6] = agents["radius"][rows], within, agents["z"][leaders]
            self._agent_store.itineraries.cancel(agents, rows)
            self._agent_store.send(rows, orders, leaders=np.full(len(rows), leaders))

    def steer(self, ids: Ids, velocities: PointsLike) -> None:
        """Control agents directly, by giving them one velocity or one each until their next order.

        They slide along walls. None goes faster than its speed, and dear ground slows it.
        """
        velocities = self._main_world.vectors_to_plane(velocities, "velocities")
        with self._lock:
            check_pairing(rows := self._rows(ids), velocities, "velocity vector")
            self._agent_store.halt(rows, STEERING)
            agents = self._agent_store.arrays.agents
            agents["goal_x"][rows], agents["goal_y"][rows] = velocities.T

    def hold(self, ids: Ids) -> None:
        """Have agents stand fast until their next order. No agent pushes them, and routes go round."""
        with self._lock:
            self._agent_store.halt(self._rows(ids), HOLDING)

    def stop(self, ids: Ids) -> None:
        """Have agents drop their orders and stand idle. Idle agents make way for others, and then go back."""
        with self._lock:
            self._agent_store.halt(self._rows(ids), RESTING)

    def place(self, ids: Ids, points: PointsLike) -> None:
        """Move agents at once to one point, or to one each.

        Those that are on their way go on from there. A small correction, as from your own physics, counts as a push.
        """
        points = self._main_world.to_plane(points, "points")
        with self._lock:
            check_pairing(rows := self._rows(ids), points, "point")
            points, store = np.full((len(rows), 3), points, np.float64), self._agent_store
            for world, _, is_on in store.worlds.holding(rows):
                world.check_points(points[is_on, :2], "points")
            call(put, store.arrays, rows, points)
            store.events |= VACATED

    def set_speed(self, ids: Ids, speed: ArrayLike) -> None:
        """Give agents one new speed, or one each. It applies at once."""
        self.change(ids, speed=speed)

    def change(self, ids: Ids, **traits: ArrayLike | Ground | None) -> None:
        """Give agents new traits, which are any of the keywords of `add`. They keep their ids and their orders."""
        with self._lock:
            rows, store = self._rows(ids), self._agent_store
            is_moving, source = "world" in traits, traits.pop("world", None)
            if is_moving and source is None:
                source = store.worlds.main_map
            store.change(rows, columns_of(traits, len(rows)), source)

    def push(self, ids: Ids, offsets: PointsLike, *, seconds: Number = 0.2) -> None:
        """Shove agents on top of their own movement, as for a knock-back.

        Walls and other agents stop them. Their orders carry on, and one with no order stays where it lands. Pushes add
        up, so an id may be repeated. Pushes that overlap in time end together, when the last of them would.

        Args:
            offsets: How far to shove them, as one vector for all or one for each.
            seconds: How long the shove takes.
        """
        offsets = self._main_world.vectors_to_plane(offsets, "offsets")
        seconds = checks.number(seconds, "seconds", 0, _LONGEST_STEP)
        with self._lock:
            check_pairing(rows := self.rows(ids), offsets, "offset")
            offsets, arrays = np.full((len(rows), 2), offsets), self._agent_store.arrays
            for far in offsets[length(*offsets.T) > MOST_RADII * arrays.agents["radius"][rows]]:
                raise ValueError(
                    f"the offset {tuple(far.tolist())} is too long; a push is at most {MOST_RADII:,} radii"
                )
            call(shove, arrays, rows, offsets, max(seconds, _SHORTEST_PUSH))

    def remove(self, ids: Ids) -> None:
        """Take agents off the map. The others keep their ids."""
        with self._lock:
            if len(rows := self._rows(ids)):
                self._agent_store.remove(rows)

    def step(self, dt: Number) -> None:
        """Advance all the agents by `dt` seconds, which may be up to 3,600.

        No agent moves more than half its radius at a time, so a long `dt` or a small, fast agent costs several moves.
        """
        dt = checks.number(dt, "dt", 0, _LONGEST_STEP)
        with self._lock:
            self._agent_store.step(dt)

    @property
    def ids(self) -> NDArray[np.int64]:
        """The id of each agent, in ascending order. No id is ever used twice."""
        return self._columns("id")[:, 0]

    @property
    def positions(self) -> Floats:
        """The position of each agent's centre, or on a `WalkerMap` of its feet."""
        return self._main_world.from_plane(self._columns(*"xyz" if self._main_world.height else "xy"))

    @property
    def velocities(self) -> Floats:
        """The velocity of each agent at the end of the last step, seen from above, in distance a second."""
        return self._main_world.vectors_from_plane(self._columns("vx", "vy"))

    @property
    def radii(self) -> Floats:
        """The radius of each agent."""
        return self._columns("radius")[:, 0]

    @property
    def speeds(self) -> Floats:
        """The speed that each agent was last given. `velocities` says how it is really moving."""
        return self._columns("speed")[:, 0]

    @property
    def headings(self) -> Floats:
        """The way that each agent faces, in radians from +x toward +y, between -π and π.

        An agent turns smoothly to the way that it goes, and a follower at rest faces its target.
        """
        return angle_of(*self._columns("facing_x", "facing_y").T)

    @property
    def teams(self) -> NDArray[np.int64]:
        """The team of each agent."""
        return self._columns("team")[:, 0].astype(np.int64)

    @property
    def arrived(self) -> Mask:
        """Whether each agent is at rest where its last order is met, or at its place in a group, or with no order.

        In a press, half a radius from the goal will do. It is false again while an agent is pushed aside.
        """
        return self._states() == ARRIVED

    @property
    def stuck(self) -> Mask:
        """Whether each agent is unable to carry out its order for now. It keeps the order, and goes on when it can.

        An agent is stuck if it is cut off from its goal, built over, waiting for a place in range, or kept back by a
        speed of 0. It is also stuck once it has been held up for as long as it takes to walk 40 radii.
        """
        return self._states() == STUCK

    def rows(self, ids: Ids) -> Rows:
        """Return an array of the rows that one agent, or each of many, has in arrays such as `positions`.

        Rows change when agents are removed, and ids do not.
        """
        with self._lock:
            return rows_of(self._agent_store.arrays.agents["id"], ids, "ids", "agent", "agents", repeats=True)

    def near(self, point: PointLike, distance: Number) -> NDArray[np.int64]:
        """Return the ids of the agents whose centres are within a distance of a point, in ascending order."""
        distance = checks.number(distance, "distance", 0)
        with self._lock:
            agents = self._agent_store.arrays.agents
            return agents["id"][self._main_world.are_near(agents, point, distance)]

    def nearest_enemy(self, ids: Ids, distance: ArrayLike, *, layers: Integer | None = None) -> NDArray[np.int64]:
        """Return the id of the nearest agent of another team, or -1 if none is in range, for each of some agents.

        Of two that are equally near, the older counts. Each call reads all the agents, so ask for many at once.

        Args:
            distance: The greatest gap between their rims. Give one for all, or one for each.
            layers: Count only enemies that are on one of these layers.
        """
        mask = -1 if layers is None else int(whole_numbers_of(checks.integer(layers, "layers", 0), "layers", 1)[0])
        with self._lock:
            distances = amounts_of(distance, "distance", len(rows := self.rows(ids)), "agents", 0, math.inf)
            return self._agent_store.nearest_enemies(rows, distances, mask)

    def path(self, id: Integer | Integers) -> Floats:
        """Return the waypoints ahead of one agent, as far as they have been planned, in an array with a row each."""
        with self._lock:
            if len(rows := self._rows(id)) != 1:
                raise TypeError(f"id must be the id of one agent, not {show(id)}")
            return self._main_world.from_plane(self._agent_store.path(int(rows[0])))

    def __len__(self) -> int:
        return len(self._agent_store.arrays.agents)

    def __repr__(self) -> str:
        return f"<{len(self):,} Agents on {self._agent_store.worlds.main_map!r}>"

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            return AGENTS_FORMAT.stamp(
                {"added": added_to(super().__getstate__(), _OWN), **record_of(self._agent_store)}
            )

    def __setstate__(self, record: dict[str, Any]) -> None:
        record = AGENTS_FORMAT.upgrade(record, "Agents")
        self._agent_store, self._lock = store_of(record), threading.RLock()
        restore_added(self, record["added"])

    @property
    def _main_world(self) -> World:
        return self._agent_store.worlds.main

    def _states(self) -> NDArray[np.uint8]:
        with self._lock:
            call(list_states, self._agent_store.arrays, states := np.empty(len(self), np.uint8))
            return states

    def _columns(self, *names: str) -> NDArray[Any]:
        with self._lock:
            return np.column_stack([self._agent_store.arrays.agents[name] for name in names])

    def _rows(self, ids: Any) -> Rows:
        return rows_of(self._agent_store.arrays.agents["id"], ids, "ids", "agent", "agents")
