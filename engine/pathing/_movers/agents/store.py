"""The arrays of a set of agents, as they come and go and move."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..._core.types import Floats, Mask
from ..._search.calls import call
from ...kernels.agents.arrays import AGENT, BODY, CONTACT, DISC, GOING, HOLDING, MOST_PLANES, NONE, PLANE, RESTING, Herd
from ...kernels.agents.motion import move
from ...kernels.agents.orders import halt
from ..roster import Rows
from .squad import Squad, World

MOST_RADII = 100_000  # That an agent may cover in a second; it takes two moves for each.
_LONGEST_TURN = 1 / 15  # Seconds for which one budget of planning must do
_MOST_MOVES = 1 << 18  # In one turn: enough for an agent within that limit to cross its whole map


def herd_of(count: int, seed: int = 0) -> Herd:
    scratch = np.empty((count, MOST_PLANES), PLANE), np.empty(count, BODY), np.empty(count, DISC)
    tables = np.empty(count, np.int32), np.empty(2 * count + 65, np.int32), np.empty(4 * count, CONTACT)
    return Herd(np.zeros(count, AGENT), *scratch, *tables, seed)


def _check_paces(world: World, radii: Floats, speeds: Floats) -> None:
    """A step takes time for each half radius that an agent moves, which is at most across its map."""
    for index in np.flatnonzero(np.minimum(speeds, world.span) > MOST_RADII * radii):
        raise ValueError(
            f"a speed of {speeds[index]:g} is too great for a radius of {radii[index]:g}: an agent that small may "
            f"cover at most {MOST_RADII:,} radii a second"
        )


class AgentStore:
    """The agents' records, and the worlds that they are on. Its arguments have been checked."""

    def __init__(self, world: World, seed: int, count: int = 0) -> None:
        self.worlds = [world]
        self.herd = herd_of(count, seed)
        self._room = self.herd.agents  # The agents in use are the start of this.
        self.next_id = 0
        self._held: bytes | None = None  # Those that hold, as the worlds last heard

    @property
    def squads(self) -> list[Squad]:
        return [squad for world in self.worlds for squad in world.squads.values() if len(squad.rows)]

    def add(self, world: World, points: Floats, radii: Floats, speeds: Floats, masses: Floats) -> NDArray[np.int64]:
        new, first = np.zeros(len(points), AGENT), len(self.herd.agents)
        new["x"], new["y"] = points.T
        new["radius"], new["speed"], new["mass"], new["id"] = radii, speeds, masses, self.next_id + np.arange(len(new))
        sizes = world.sizes_for(new["radius"])
        _check_paces(world, new["radius"], new["speed"])
        squads = {size: world.squads.get(size) or world.new_squad(size) for size in np.unique(sizes).tolist()}
        herd, stop = self.herd, first + len(new)
        if stop > len(self._room):
            herd = herd_of(stop + first // 2, herd.seed)
            herd.agents[:first], self._room = self.herd.agents, herd.agents
        self._room[first:stop] = new
        herd = herd._replace(agents=self._room[:stop])
        call(halt, herd, np.arange(first, stop), RESTING)
        self.herd, self.next_id = herd, self.next_id + len(new)
        self.worlds += [world] * (world not in self.worlds and len(new) > 0)
        world.squads |= squads
        self._held = None
        for size, squad in squads.items():
            squad.enlist(first + np.flatnonzero(sizes == size), points[sizes == size])
        return new["id"].copy()

    def set_speeds(self, rows: Rows, speeds: Floats) -> None:
        speeds = np.broadcast_to(speeds, len(rows))
        for world, is_on in self.worlds_of(rows):
            _check_paces(world, self.herd.agents["radius"][rows[is_on]], speeds[is_on])
        self.herd.agents["speed"][rows] = speeds

    def worlds_of(self, rows: Rows) -> Iterator[tuple[World, Mask]]:
        """Each world, with a mask of the rows that are on it; once for each size."""
        return ((world, np.isin(rows, squad.rows)) for world in self.worlds for squad in world.squads.values())

    def remove(self, rows: Rows) -> None:
        agents, stays = self.herd.agents, np.ones(len(self.herd.agents), bool)
        stays[rows] = False
        call(halt, self.herd, np.flatnonzero(np.isin(agents["leader"], rows)), RESTING)
        renumbered = np.cumsum(stays, dtype=np.int32) - np.int32(1)
        for squad in (were_in_use := self.squads):
            squad.discharge(stays, renumbered)
        kept = agents.view(np.uint8).reshape(len(agents), -1)[stays].reshape(-1).view(AGENT)
        kept["leader"] = np.append(renumbered, NONE)[kept["leader"]]
        self._room.view(np.uint8)[: kept.nbytes] = kept.view(np.uint8)
        self.herd = self.herd._replace(agents=self._room[: len(kept)])
        if emptied := [squad for squad in were_in_use if not len(squad.rows)]:
            self._free_unused(emptied)

    def _free_unused(self, emptied: list[Squad]) -> None:
        """Drop the sizes and worlds that have no agents. The first world keeps one size, for the next wave of it."""
        idle = [squad for squad in self.worlds[0].squads.values() if not len(squad.rows)]
        spare = [squad for squad in emptied + idle if squad in idle][:1]
        for world in self.worlds:
            world.squads = {size: squad for size, squad in world.squads.items() if len(squad.rows) or squad in spare}
        self.worlds[1:] = [world for world in self.worlds[1:] if world.squads]

    def path(self, row: int) -> Floats:
        agent = self.herd.agents[row]
        if agent["mode"] != GOING or agent["is_new"]:
            return np.zeros((0, 2))
        (squad,) = [squad for squad in self.squads if row in squad.rows]
        end = agent[["post_x", "post_y"] if agent["is_settled"] else ["place_x", "place_y"]].tolist()
        points = np.vstack(
            [agent[["x", "y"]].tolist(), agent[["aim_x", "aim_y"]].tolist(), squad.path(self.herd, row), end]
        )
        points = points[: len(points) - agent["is_waiting"]]
        return points[1:][np.diff(points, axis=0).any(axis=1)]

    def step(self, seconds: float) -> None:
        turns = math.ceil(seconds / _LONGEST_TURN - 1e-9) or 1
        for _ in range(turns if seconds and len(self.herd.agents) else 0):
            self._plan()
            if not self._walk(seconds / turns):
                return

    def _plan(self) -> None:
        agents = self.herd.agents
        holders = agents.take(np.flatnonzero(agents["mode"] == HOLDING))
        held = b"".join(holders[name].tobytes() for name in ("id", "x", "y"))
        for world in self.worlds:
            is_edited = world.catch_up(None if held == self._held else holders)
            for squad in world.squads.values():
                squad.plan(self.herd, is_edited)
        self._held = held

    def _walk(self, whole: float) -> bool:
        """In moves short enough for the quickest. False if all are at rest."""
        squads, left, seconds, shortest, is_astir = self.squads, whole, whole, whole / _MOST_MOVES, True
        while left > 0 and is_astir:
            longest = min([squad.guide(self.herd, seconds, shortest, left == whole) for squad in squads])
            seconds = left / max(math.ceil(left / max(longest, shortest) - 1e-9), 1)
            for squad in squads:
                squad.feel_walls(self.herd, seconds)
            while (outcome := call(move, self.herd, seconds))[0] > len(self.herd.contacts):
                self.herd = self.herd._replace(contacts=np.empty(2 * outcome[0], CONTACT))
            left, is_astir = left - seconds, outcome[1]
        return is_astir
