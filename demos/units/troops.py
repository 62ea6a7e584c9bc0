"""The kinds of unit, and where they first stand."""

from typing import NamedTuple

import numpy as np

from ..common.layout import Cell
from ..common.world import World


class Kind(NamedTuple):
    radius: float
    speed: float
    mass: float
    share: float  # Of an army
    room: int  # The side of the square of cells that one is mustered on


INFANTRY, CAVALRY, SIEGE = range(3)
KINDS = Kind(0.36, 3.6, 1, 0.82, 1), Kind(0.6, 6.0, 4, 0.15, 2), Kind(1.2, 2.8, 40, 0.03, 3)


def draw_up(world: World, land: np.ndarray, camps: tuple[Cell, Cell], units: int) -> tuple[np.ndarray, ...]:
    """Each unit's point, kind and army. Where a big one finds no room, infantry stands instead."""
    if units > len(land):
        raise ValueError(f"{units:,} units do not fit on the {len(land):,} connected cells of this map")
    free = np.zeros(world.terrain.shape, bool)
    free[land[:, 1], land[:, 0]] = True
    spare, placed = len(land) - units, []
    for army, count in enumerate(((units + 1) // 2, units // 2)):
        toward = np.subtract(camps[1 - army], camps[army]) / max(world.layout.distance(*camps), 1)
        for kind, rank in ((SIEGE, -0.45), (CAVALRY, 0.5), (INFANTRY, 0)):
            side = KINDS[kind].room
            wanted = count if kind == INFANTRY else min(int(units / 2 * KINDS[kind].share), spare // side**2)
            for x, y in world.nearest(land, camps[army] + rank * units**0.5 * toward, 12 * units).tolist():
                if wanted and free[y : y + side, x : x + side].sum() == side**2:
                    free[y : y + side, x : x + side] = False
                    placed.append((x + (side - 1) / 2, y + (side - 1) / 2, kind, army))
                    wanted, count, spare = wanted - 1, count - 1, spare - side**2 + 1
    table = np.array(placed)
    return table[:, :2], table[:, 2].astype(int), table[:, 3].astype(int)
