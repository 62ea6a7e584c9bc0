"""The types of unit, and where they muster."""

import math
from typing import NamedTuple

import numpy as np

from ..common.layout import Cell
from ..common.world import Terrain

BLUE, RED = TEAMS = range(2)
GROUND, AIR = 1, 2  # The layers that agents move on

# What each kind of ground costs. A factor of 0 closes it, and one that is left out is 1.
ON_FOOT = {Terrain.ROAD: 0.6, Terrain.BRIDGE: 0.6, Terrain.GATE: 0.6, Terrain.FOREST: 2, Terrain.MARSH: 4}
ON_FOOT |= {Terrain.WATER: 0, Terrain.WALL: 0}
ON_WHEELS = ON_FOOT | {Terrain.FOREST: 5, Terrain.MARSH: 0}


class Body(NamedTuple):
    """A unit's size and way of moving, as keyword arguments of `Agents.add`."""

    radius: float
    speed: float
    mass: float = 1
    acceleration: float = math.inf
    turn_rate: float = math.inf
    layers: int = GROUND


class Troop(NamedTuple):
    """One type of unit, such as infantry: how it fights and moves, and what each kind of ground costs it."""

    share: float  # The fraction of an army that is of this type
    rank: float  # How far ahead of the camp's middle it musters
    health: float
    damage: float
    knockback: float
    factors: dict[Terrain, float]
    body: Body


INFANTRY, CAVALRY, RAM, FLIER = range(4)
TROOPS = (
    Troop(0.83, 0.0, 5, 1, 0.2, ON_FOOT, Body(radius=0.36, speed=3)),
    Troop(0.09, 0.5, 12, 2, 0.8, ON_FOOT, Body(radius=0.6, speed=3.6, mass=4, acceleration=10, turn_rate=5)),
    Troop(0.03, -0.5, 40, 3, 2.0, ON_WHEELS, Body(radius=1.2, speed=2.1, mass=40, acceleration=3, turn_rate=1.5)),
    Troop(0.05, -0.6, 10, 1, 0.0, {}, Body(radius=0.7, speed=7, acceleration=14, turn_rate=4, layers=AIR)),
)


def draw_up(land: np.ndarray, camps: tuple[Cell, Cell], units: int) -> dict[tuple[int, int], np.ndarray]:
    """The starting points of each `(team, troop)`, which form a block and are listed from its middle outwards.

    Units of a troop for which there is no room are replaced by infantry.
    """
    if units > len(land):
        raise ValueError(f"{units:,} units do not fit on the {len(land):,} connected cells of this map")
    free = np.zeros(land.max(axis=0)[::-1] + 1, bool)
    free[land[:, 1], land[:, 0]] = True
    spare, posts = len(land) - units, {}
    for team, count in enumerate(((units + 1) // 2, units // 2)):
        toward = np.subtract(camps[1 - team], camps[team]) / max(math.dist(*camps), 1)
        for troop in (RAM, CAVALRY, FLIER, INFANTRY):
            side = math.ceil(2 * TROOPS[troop].body.radius)
            wanted = min(int(units / 2 * TROOPS[troop].share), spare // side**2)
            if troop == INFANTRY:
                wanted = count
            middle, placed = camps[team] + TROOPS[troop].rank * units**0.5 * toward, list[tuple[float, float]]()
            for x, y in land[np.abs(land - middle).max(axis=1).argsort(kind="stable")[: 12 * units]].tolist():
                if len(placed) < wanted and free[y : y + side, x : x + side].sum() == side**2:
                    free[y : y + side, x : x + side] = False
                    placed.append((x + (side - 1) / 2, y + (side - 1) / 2))
            count, spare = count - len(placed), spare - len(placed) * (side**2 - 1)
            posts[team, troop] = np.reshape(placed, (-1, 2))
    return posts
