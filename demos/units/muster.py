"""Where the units stand at either end of their march."""

import numpy as np

from ..common.layout import Cell
from ..common.world import World

CAMP_CELLS_PER_UNIT = 3
SCOUTS = 16  # An even number, so that the armies still alternate after them.


def muster(
    world: World, land: np.ndarray, camps: tuple[Cell, Cell], units: int, rng: np.random.Generator
) -> np.ndarray:
    """Choose two posts for each unit, one in each camp.

    In the result, `[0]` is each unit's post in its own camp and `[1]` its post in the other. Even units start in the
    first camp.

    Where there are portals, a few scouts are posted at those instead.
    """
    if units > len(land):
        raise ValueError(f"{units:,} units do not fit on the {len(land):,} connected cells of this map")
    if not world.grid.links or units < 4 * SCOUTS:
        return _posts(world, land, camps, units, rng)
    portals = sorted(world.grid.links)[0][:2]
    scouts = _posts(world, land, portals, SCOUTS, rng)
    return np.hstack([scouts, _posts(world, _without(world, land, scouts[0]), camps, units - SCOUTS, rng)])


def _posts(
    world: World, land: np.ndarray, camps: tuple[Cell, Cell], units: int, rng: np.random.Generator
) -> np.ndarray:
    """Choose each unit's posts at home and in the other camp, as `muster` returns them.

    Units change places with those level with them in the other camp, so that an army keeps its ranks.
    """
    room = min(len(land), (units + 1) * CAMP_CELLS_PER_UNIT)
    first = world.nearest(land, camps[0], (room + 1) // 2)
    second = world.nearest(_without(world, land, first), camps[1], room // 2)
    home = np.empty((units, 2), np.int32)
    for army, camp in enumerate((first, second)):
        places = rng.choice(camp, len(home[army::2]), replace=False)
        home[army::2] = places[np.lexsort(places.T)]
    abroad = home[np.minimum(np.arange(units) ^ 1, units - 1)]
    if units % 2:  # The odd unit out has nobody to change places with.
        abroad[-1] = _without(world, np.vstack([second, first]), abroad[:-1])[0]
    return np.stack([home, abroad])


def _without(world: World, cells: np.ndarray, others: np.ndarray) -> np.ndarray:
    taken = np.zeros(world.terrain.shape, bool)
    taken[others[:, 1], others[:, 0]] = True
    return cells[~taken[cells[:, 1], cells[:, 0]]]
