"""The arrays of a set of agents, as they come and go and move."""

import contextlib
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.types import Floats, Mask
from ..._search.calls import call
from ...kernels.agents.arrays import (
    AGENT,
    BODY,
    CONTACT,
    DISC,
    GOING,
    GROUP_SPREAD,
    MOST_NEARBY,
    MOST_PLANES,
    NO_PRIORITY,
    NONE,
    PLANE,
    RESTING,
    ROW_FIELDS,
    SCENE,
    AgentArrays,
)
from ...kernels.agents.enemies import COLUMNS, NODE, SPOT, find_enemies
from ...kernels.agents.guidance import EDITED, ORDERED, VACATED
from ...kernels.agents.motion import move
from ...kernels.agents.orders import adapt, halt, list_finished, send
from ...kernels.runtime.vectors import WIDTH
from ..roster import Rows
from .itineraries import Itineraries, pacesetter_of
from .traits import Columns
from .worlds import Placing, Worlds, check_paces

_LONGEST_TURN = 1 / 15  # Seconds for which one budget of planning must do
_MOST_MOVES = 1 << 18  # In one turn: enough for an agent within that limit to cross its whole map
_SORTED_BY = {"radius", "team", "layers"}


def new_arrays(count: int, seed: int = 0) -> AgentArrays:
    scratch = np.empty((count, MOST_PLANES), PLANE), np.empty(count, BODY), np.empty(count, DISC)
    tables = np.empty(count, np.int32), np.empty(2 * count + 65, np.int32), np.empty(4 * count, CONTACT)
    rest = np.zeros(1, SCENE), np.zeros(count, np.uint8), np.zeros((2, MOST_NEARBY), np.int32)
    return AgentArrays(np.zeros(count, AGENT), *scratch, *tables, *rest, seed)


class AgentStore:
    """The agents' records, their orders, and the worlds that they are on. Callers check the arguments."""

    def __init__(self, worlds: Worlds, seed: int, count: int = 0) -> None:
        self.worlds, self.itineraries = worlds, Itineraries()
        self.arrays = new_arrays(count, seed)
        self.arrays.scene[["pitch", "has_heights"]] = worlds.main.pitch, worlds.main.height > 0
        self._buffer = self.arrays.agents  # The agents in use are the start of this.
        self.next_id = 0
        self.events = 0  # What has happened since the last step, for `dispatch`
        self._obstacles: bytes | None = None  # The agents that routes go round, as the worlds last heard
        self._has_vehicles: bool | None = None  # None until the next step looks

    def add(self, source: object, points: Floats, traits: Columns) -> NDArray[np.int64]:
        new, first = np.zeros(len(points), AGENT), len(self.arrays.agents)
        (new["x"], new["y"], new["z"]), new["dropped_priority"], new["id"] = (
            points.T,
            -NO_PRIORITY,
            self.next_id + np.arange(len(new)),
        )
        for name, column in traits.items():
            new[name] = column
        placings = self.worlds.sort(source, new)
        arrays, stop = self.arrays, first + len(new)
        if stop > len(self._buffer):
            arrays = new_arrays(stop + first // 2, arrays.seed)._replace(scene=arrays.scene)
            arrays.agents[:first], self._buffer = self.arrays.agents, arrays.agents
        self._buffer[first:stop] = new
        arrays, rows = arrays._replace(agents=self._buffer[:stop]), np.arange(first, stop)
        call(halt, arrays, rows, RESTING)
        call(adapt, arrays, rows, np.zeros(len(rows), bool))
        self.arrays, self.next_id = arrays, self.next_id + len(new)
        self._obstacles = self._has_vehicles = None
        for placing in placings:
            self.worlds.enrol(placing, first + placing.indices, arrays.agents)
        return new["id"].copy()

    def change(self, rows: Rows, traits: Columns, source: object) -> None:
        """Give agents new traits, and another map unless `source` is None."""
        agents, has_moved = self.arrays.agents, np.zeros(len(rows), bool)
        moves = self._moves_for(rows, traits, source)
        if "radius" in traits:
            radii, spreads = agents["radius"][rows], agents["spread"][rows]
            has_moved |= radii != traits["radius"]
            is_alone = spreads <= GROUP_SPREAD * radii
            agents["spread"][rows] = spreads * np.where(
                is_alone, traits["radius"] / radii, np.maximum(traits["radius"] / radii, 1)
            )
        for name, column in traits.items():
            agents[name][rows] = column
        for placing in moves:
            has_moved[placing.indices] = True
        self._move_between_classes(rows, moves)
        call(adapt, self.arrays, rows, has_moved)
        if "speed" in traits:
            self._regroup(agents["pacesetter"][rows])
        if has_moved.any():
            self.events, self._obstacles = self.events | VACATED, None
        if traits.keys() & {"acceleration", "turn_rate"}:
            self._has_vehicles = None

    def _moves_for(self, rows: Rows, traits: Columns, source: object) -> list[Placing]:
        """Check a change, and find the classes of the agents that it takes out of theirs."""
        agents, homes = self.arrays.agents, list(self.worlds.holding(rows))
        new = np.empty(len(rows), [(name, AGENT[name]) for name in ("x", "y", "speed", *sorted(_SORTED_BY))])
        for name in new.dtype.names or ():
            new[name] = traits[name] if name in traits else agents[name][rows]
        if source is None and not traits.keys() & _SORTED_BY:
            for world, _, is_member in homes:
                check_paces(world, new["radius"][is_member], new["speed"][is_member])
            return []
        by_map: dict[Any, Mask] = {} if source is None else {id(source): np.ones(len(rows), bool)}
        maps = {id(world.source): world.source for world in self.worlds} | {id(source): source}
        for world, _, is_member in homes * (source is None):
            by_map[id(world.source)] = by_map.get(id(world.source), False) | is_member
        moves = []
        for key, is_on in by_map.items():
            for placing in self.worlds.sort(maps[key], new[is_on]):
                indices = np.flatnonzero(is_on)[placing.indices]
                moves.append(placing._replace(indices=indices[~np.isin(rows[indices], placing.size_class.rows)]))
        return [placing for placing in moves if len(placing.indices)]

    def _move_between_classes(self, rows: Rows, moves: list[Placing]) -> None:
        if moves:
            stays, were_in_use = np.ones(len(self.arrays.agents), bool), self.worlds.classes
            stays[rows[np.concatenate([placing.indices for placing in moves])]] = False
            for size_class in were_in_use:
                size_class.keep(stays, np.arange(len(stays), dtype=np.int32))
            for placing in moves:
                self.worlds.enrol(placing, rows[placing.indices], self.arrays.agents)
            self.worlds.free_unused(were_in_use)

    def _regroup(self, pacesetters: NDArray[Any]) -> None:
        """Give these pacesetters' formations the pace of their slowest, and a pacesetter that still marches."""
        if not len(pacesetters := pacesetters[pacesetters != NONE]):
            return
        agents = self.arrays.agents
        formations: dict[tuple[int, float, float, float], list[int]] = {}
        members = np.flatnonzero(np.isin(agents["pacesetter"], pacesetters))
        keys = agents[["pacesetter", "goal_x", "goal_y", "goal_z"]][members].tolist()
        for row, key in zip(members.tolist(), keys, strict=True):
            formations.setdefault(key, []).append(row)
        for (pacesetter, *_), listed in formations.items():
            rows = np.array(listed)
            if len(able := rows[agents["speed"][rows] > 0]):
                agents["march"][able] = agents["speed"][able].min()
                if pacesetter not in able:
                    offsets = np.column_stack([agents["offset_x"][able], agents["offset_y"][able]])
                    agents["pacesetter"][rows] = pacesetter = pacesetter_of(agents, able, offsets)
                    agents["is_in_rank"][pacesetter] = agents["due"][pacesetter] = 0

    def send(self, rows: Rows, orders: Floats, is_formation: bool = False, leaders: Rows | None = None) -> None:
        """Have agents begin some orders now. Those that they have queued are kept."""
        agents = self.arrays.agents
        pacesetter = pacesetter_of(agents, rows, orders[:, 2:4]) if is_formation and len(rows) > 1 else NONE
        leaders, before = np.full(len(rows), NONE) if leaders is None else leaders, agents["pacesetter"][rows]
        is_any_new = call(send, self.arrays, rows, orders, leaders, pacesetter)
        self.events |= ORDERED * is_any_new
        if is_any_new or not is_formation:
            self._regroup(before)

    def halt(self, rows: Rows, mode: int) -> None:
        """Have agents drop all their orders, and take a mode in which they have no goal."""
        self.itineraries.cancel(self.arrays.agents, rows)
        before = self.arrays.agents["pacesetter"][rows]
        call(halt, self.arrays, rows, mode)
        self._regroup(before)
        self.events |= ORDERED

    def advance(self) -> None:
        """Have the agents that have finished an order begin their next."""
        if self.itineraries:
            rows = np.empty(len(self.arrays.agents), np.intp)
            for party in self.itineraries.advance(self.arrays.agents, rows[: call(list_finished, self.arrays, rows)]):
                self.send(*party)

    def remove(self, rows: Rows) -> None:
        agents, stays = self.arrays.agents, np.ones(len(self.arrays.agents), bool)
        stays[rows] = False
        self.itineraries.cancel(agents, rows)
        before, agents["pacesetter"][rows] = agents["pacesetter"][rows], NONE
        self._regroup(before)
        call(halt, self.arrays, np.flatnonzero(np.isin(agents["leader"], rows)), RESTING)
        renumbered = np.cumsum(stays, dtype=np.int32) - np.int32(1)
        for size_class in (were_in_use := self.worlds.classes):
            size_class.keep(stays, renumbered)
        kept = agents.view(np.uint8).reshape(len(agents), -1)[stays].reshape(-1).view(AGENT)
        new_rows, self.events = np.append(np.where(stays, renumbered, NONE), NONE), self.events | VACATED
        for name in ROW_FIELDS:
            kept[name] = new_rows[kept[name]]
        self._buffer.view(np.uint8)[: kept.nbytes] = kept.view(np.uint8)
        self.arrays, self._has_vehicles = (
            self.arrays._replace(agents=self._buffer[: len(kept)]),
            self._has_vehicles and None,
        )
        self.worlds.free_unused(were_in_use)

    def nearest_enemies(self, rows: Rows, distances: Floats, layers: int) -> NDArray[np.int64]:
        agents, pitch, out = self.arrays.agents, float(self.worlds.main.pitch), np.empty(len(rows), np.int64)
        if len(rows):
            count, lists = len(agents), np.empty((2, len(agents)), np.int32)
            lists[0] = (
                ((agents["y"] + 1) / pitch).astype(np.int16).argsort(kind="stable") if pitch else np.arange(count)
            )
            scratch = np.empty(count, SPOT), np.empty(2 * count, NODE), lists, np.empty(COLUMNS * (count + WIDTH))
            call(find_enemies, agents, self.arrays.scene, rows, np.full(len(rows), distances), layers, *scratch, out)
        return out

    def path(self, row: int) -> Floats:
        agent = self.arrays.agents[row]
        if agent["mode"] != GOING or agent["is_new"]:
            return np.zeros((0, 3))
        (size_class,) = [each for each in self.worlds.classes if row in each.rows]
        prefixes = "", "aim_", "post_" if agent["is_settled"] else "place_"
        own, aim, end = ([agent[prefix + axis] for axis in "xyz"] for prefix in prefixes)
        points = np.vstack([own, aim, size_class.path(self.arrays, row), end])
        points = points[: len(points) - agent["is_waiting"]]
        return points[1:][np.diff(points, axis=0).any(axis=1)]

    def step(self, seconds: float) -> None:
        turns = math.ceil(seconds / _LONGEST_TURN - 1e-9) or 1
        for _ in range(turns if seconds and len(self.arrays.agents) else 0):
            with contextlib.ExitStack() as stack:
                for lock in sorted({world.lock for world in self.worlds}, key=id):  # In one order on every thread
                    stack.enter_context(lock)
                self.advance()
                self._plan()
                if not self._walk(seconds / turns) and not (
                    self.itineraries or any(each.is_behind for each in self.worlds)
                ):
                    return

    def _plan(self) -> None:
        agents = self.arrays.agents
        obstacles = agents.take(np.flatnonzero(agents["is_obstacle"]))
        summary = b"".join(obstacles[name].tobytes() for name in ("id", "x", "y", "z", "mode"))
        for world in self.worlds:
            own = None if summary == self._obstacles else world.faction.obstacles_among(obstacles)
            events = self.events | EDITED * world.catch_up(own)
            for size_class in world.classes.values():
                size_class.plan(self.arrays, events)
        self._obstacles, self.events = summary, 0
        if self._has_vehicles is None:
            self._has_vehicles = bool(agents["is_vehicle"].any())

    def _walk(self, whole: float) -> bool:
        """Move the agents for so many seconds, in moves short enough for the quickest. False if all are at rest."""
        classes, left, seconds, shortest, is_active = self.worlds.classes, whole, whole, whole / _MOST_MOVES, True
        while left > 0 and is_active:
            longest = min([each.guide(self.arrays, seconds, shortest, left == whole) for each in classes])
            seconds = left / max(math.ceil(left / max(longest, shortest) - 1e-9), 1)
            for size_class in classes:
                size_class.gather_walls(self.arrays, seconds)
            turned = [each.drive(self.arrays, seconds) for each in classes if self._has_vehicles]
            while (outcome := call(move, self.arrays, seconds))[0] > len(self.arrays.contacts):
                self.arrays = self.arrays._replace(contacts=np.empty(2 * outcome[0], CONTACT))
            for size_class in classes:
                size_class.decide(self.arrays)
            left, is_active = left - seconds, outcome[1] or any(turned)
        return is_active
