"""The arrays of a set of agents, as they come and go and move."""

import contextlib
import math
from collections.abc import Iterator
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
    HOLDING,
    MOST_NEARBY,
    MOST_PLANES,
    NO_TICKET,
    NONE,
    PLANE,
    RESTING,
    ROW_FIELDS,
    SCENE,
    AgentArrays,
)
from ...kernels.agents.guidance import EDITED, VACATED
from ...kernels.agents.motion import move
from ...kernels.agents.orders import halt
from ..roster import Rows
from .world import SizeClass, World

MOST_RADII = 100_000  # That an agent may cover in a second; it takes two moves for each.
_LONGEST_TURN = 1 / 15  # Seconds for which one budget of planning must do
_MOST_MOVES = 1 << 18  # In one turn: enough for an agent within that limit to cross its whole map

Sorting = dict[float, tuple[SizeClass, Mask]]  # By size: a class, and which of some agents belong to it


def new_arrays(count: int, seed: int = 0) -> AgentArrays:
    scratch = np.empty((count, MOST_PLANES), PLANE), np.empty(count, BODY), np.empty(count, DISC)
    tables = np.empty(count, np.int32), np.empty(2 * count + 65, np.int32), np.empty(4 * count, CONTACT)
    looks = np.zeros(1, SCENE), np.zeros(count, np.uint8), np.zeros((2, MOST_NEARBY), np.int32)
    return AgentArrays(np.zeros(count, AGENT), *scratch, *tables, *looks, seed)


def _check_paces(world: World, radii: Floats, speeds: Floats) -> None:
    """Refuse speeds that would make steps too slow. One takes time for each half radius that an agent moves."""
    for index in np.flatnonzero(np.minimum(speeds, world.span) > MOST_RADII * radii):
        raise ValueError(
            f"a speed of {speeds[index]:g} is too great for a radius of {radii[index]:g}: an agent that small may "
            f"cover at most {MOST_RADII:,} radii a second"
        )


def sorted_by_size(world: World, radii: Floats) -> Sorting:
    """The classes that some radii belong to on a world. Any that are new are made, but nothing else is changed."""
    sizes = world.sizes_for(radii)
    return {
        size: (world.classes.get(size) or world.new_class(size), sizes == size) for size in np.unique(sizes).tolist()
    }


def enrol(world: World, classes: Sorting, rows: Rows, agents: NDArray[Any]) -> None:
    """Put the agents in some rows into the classes that they have been sorted into."""
    for size, (size_class, is_member) in classes.items():
        world.classes[size], own = size_class, rows[is_member]
        size_class.add(own, np.column_stack([agents["x"][own], agents["y"][own]]))


class AgentStore:
    """The agents' records, and the worlds that they are on. Callers check the arguments."""

    def __init__(self, world: World, seed: int, count: int = 0) -> None:
        self.worlds = [world]
        self.arrays = new_arrays(count, seed)
        self._room = self.arrays.agents  # The agents in use are the start of this.
        self.next_id = 0
        self.news = 0  # What has happened since the last step, for `dispatch`
        self._held: bytes | None = None  # Those that hold, as the worlds last heard

    @property
    def classes(self) -> list[SizeClass]:
        return [each for world in self.worlds for each in world.classes.values() if len(each.rows)]

    def add(self, world: World, points: Floats, radii: Floats, speeds: Floats, masses: Floats) -> NDArray[np.int64]:
        new, first = np.zeros(len(points), AGENT), len(self.arrays.agents)
        (new["x"], new["y"]), new["spent"] = points.T, -NO_TICKET
        new["radius"], new["speed"], new["mass"], new["id"] = radii, speeds, masses, self.next_id + np.arange(len(new))
        world.sizes_for(new["radius"])  # For its checks, which come before the next
        _check_paces(world, new["radius"], new["speed"])
        classes = sorted_by_size(world, new["radius"])
        arrays, stop = self.arrays, first + len(new)
        if stop > len(self._room):
            arrays = new_arrays(stop + first // 2, arrays.seed)._replace(scene=arrays.scene)
            arrays.agents[:first], self._room = self.arrays.agents, arrays.agents
        self._room[first:stop] = new
        arrays = arrays._replace(agents=self._room[:stop])
        call(halt, arrays, np.arange(first, stop), RESTING)
        self.arrays, self.next_id = arrays, self.next_id + len(new)
        self.worlds += [world] * (world not in self.worlds and len(new) > 0)
        self._held = None
        enrol(world, classes, np.arange(first, stop), arrays.agents)
        return new["id"].copy()

    def set_speeds(self, rows: Rows, speeds: Floats) -> None:
        speeds = np.broadcast_to(speeds, len(rows))
        for world, is_on in self.worlds_of(rows):
            _check_paces(world, self.arrays.agents["radius"][rows[is_on]], speeds[is_on])
        self.arrays.agents["speed"][rows] = speeds

    def worlds_of(self, rows: Rows) -> Iterator[tuple[World, Mask]]:
        """Each world, with a mask of the rows that are on it; once for each size."""
        return ((world, np.isin(rows, each.rows)) for world in self.worlds for each in world.classes.values())

    def remove(self, rows: Rows) -> None:
        agents, stays = self.arrays.agents, np.ones(len(self.arrays.agents), bool)
        stays[rows] = False
        call(halt, self.arrays, np.flatnonzero(np.isin(agents["leader"], rows)), RESTING)
        renumbered = np.cumsum(stays, dtype=np.int32) - np.int32(1)
        for size_class in (were_in_use := self.classes):
            size_class.keep(stays, renumbered)
        kept = agents.view(np.uint8).reshape(len(agents), -1)[stays].reshape(-1).view(AGENT)
        new_rows, self.news = np.append(np.where(stays, renumbered, NONE), NONE), self.news | VACATED
        for name in ROW_FIELDS:
            kept[name] = new_rows[kept[name]]
        self._room.view(np.uint8)[: kept.nbytes] = kept.view(np.uint8)
        self.arrays = self.arrays._replace(agents=self._room[: len(kept)])
        if emptied := [size_class for size_class in were_in_use if not len(size_class.rows)]:
            self._free_unused(emptied)

    def _free_unused(self, emptied: list[SizeClass]) -> None:
        """Drop the sizes and worlds that have no agents. The first world keeps one size, for the next wave of it."""
        idle = [each for each in self.worlds[0].classes.values() if not len(each.rows)]
        spare = [each for each in emptied + idle if each in idle][:1]
        for world in self.worlds:
            world.classes = {size: each for size, each in world.classes.items() if len(each.rows) or each in spare}
        self.worlds[1:] = [world for world in self.worlds[1:] if world.classes]

    def path(self, row: int) -> Floats:
        agent = self.arrays.agents[row]
        if agent["mode"] != GOING or agent["is_new"]:
            return np.zeros((0, 2))
        (size_class,) = [each for each in self.classes if row in each.rows]
        end = agent[["post_x", "post_y"] if agent["is_settled"] else ["place_x", "place_y"]].tolist()
        points = np.vstack(
            [agent[["x", "y"]].tolist(), agent[["aim_x", "aim_y"]].tolist(), size_class.path(self.arrays, row), end]
        )
        points = points[: len(points) - agent["is_waiting"]]
        return points[1:][np.diff(points, axis=0).any(axis=1)]

    def step(self, seconds: float) -> None:
        turns = math.ceil(seconds / _LONGEST_TURN - 1e-9) or 1
        for _ in range(turns if seconds and len(self.arrays.agents) else 0):
            with contextlib.ExitStack() as stack:
                for lock in sorted([world.lock for world in self.worlds], key=id):  # In one order on every thread
                    stack.enter_context(lock)
                self._plan()
                if not self._walk(seconds / turns):
                    return

    def _plan(self) -> None:
        agents = self.arrays.agents
        holders = agents.take(np.flatnonzero(agents["mode"] == HOLDING))
        held = b"".join(holders[name].tobytes() for name in ("id", "x", "y"))
        for world in self.worlds:
            news = self.news | EDITED * world.catch_up(None if held == self._held else holders)
            for size_class in world.classes.values():
                size_class.plan(self.arrays, news)
        self._held, self.news = held, 0

    def _walk(self, whole: float) -> bool:
        """Move the agents for so many seconds, in moves short enough for the quickest. False if all are at rest."""
        classes, left, seconds, shortest, is_astir = self.classes, whole, whole, whole / _MOST_MOVES, True
        while left > 0 and is_astir:
            longest = min([each.guide(self.arrays, seconds, shortest, left == whole) for each in classes])
            seconds = left / max(math.ceil(left / max(longest, shortest) - 1e-9), 1)
            for size_class in classes:
                size_class.feel_walls(self.arrays, seconds)
            while (outcome := call(move, self.arrays, seconds))[0] > len(self.arrays.contacts):
                self.arrays = self.arrays._replace(contacts=np.empty(2 * outcome[0], CONTACT))
            for size_class in classes:
                size_class.look_round(self.arrays)
            left, is_astir = left - seconds, outcome[1]
        return is_astir
