"""Maps and armies for the crowd's tests."""

import numpy as np
from scipy import ndimage

from engine.pathing import Grid, HexGrid

from .. import worlds
from .validator import Checked


def sketch(rows, diagonal="never"):
    return Grid(worlds.sketch(rows), diagonal=diagonal)


def rubble(side, share, seed=0):
    return np.random.default_rng(seed).random((side, side)) >= share


def swamp(side, seed=0):
    """Rubble on ground of several costs."""
    return rubble(side, 0.1, seed) * np.random.default_rng(seed + 1).choice([1, 1, 2, 3], (side, side))


def patchy(side, seed=0, walls=0.05):
    """Rubble on patches of terrain."""
    return rubble(side, walls, seed) * worlds.terrain(np.random.default_rng(seed + 1), "patches", side, side)


def rooms(side, room, seed=0):
    rng, costs = np.random.default_rng(seed), np.ones((side, side))
    costs[::room] = costs[:, ::room] = 0
    for wall in range(room, side, room):
        for first in range(1, side, room):
            costs[wall, first + rng.integers(room - 1)] = costs[first + rng.integers(room - 1), wall] = 1
    return costs


def warehouse(width, height):
    """Shelves with aisles one cell wide."""
    y, x = np.indices((height, width))
    return ~((x % 11 > 0) & (y % 3 > 0) & (x > 11) & (x < width - 12))


def _linked(costs):
    grid = Grid(costs)
    a, b, c, d = map(tuple, scatter(grid, 4, seed=9))
    grid.add_link(a, b, 1.5, two_way=True)
    grid.add_link(c, d, 0)
    return grid


KINDS = {
    **{rule: lambda costs, rule=rule: Grid(costs, diagonal=rule) for rule in ("never", "no_cut", "cut", "always")},
    **{name: lambda costs, name=name: HexGrid(costs, layout=name) for name in ("odd-r", "even-r", "odd-q", "even-q")},
    "chessboard": lambda costs: Grid(costs, diagonal_cost=1),
    "wrapped": lambda costs: Grid(costs, wrap="xy"),
    "linked": _linked,
    "sized": lambda costs: Grid(np.kron(costs, np.ones((2, 2)))).for_size(2),
}


def scatter(grid, count, seed=0):
    """Distinct cells of the largest piece of open ground."""
    labels = ndimage.label(np.isfinite(grid.costs))[0]
    land = np.argwhere(labels == np.bincount(labels[labels > 0]).argmax())[:, ::-1]
    return np.random.default_rng(seed).permutation(land)[:count]


def marching(grid, starts, goals, speed=1.0, **options):
    crowd = Checked(grid, **options)
    crowd.move_to(crowd.add(starts, speed), goals)
    return crowd


def melee(grid, count, speed=1.0, seed=0, budget=None):
    """Units sent from random cells to random cells."""
    starts, goals = scatter(grid, count, 2 * seed), scatter(grid, count, 2 * seed + 1)
    return marching(grid, starts, goals, speed, seed=seed, budget=budget)
