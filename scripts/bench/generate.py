"""Seeded maps of the kinds that games use. Each is an array of costs, with `inf` on walls."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from .workload import Cells, Floats, Mask


def _costs(walls: Mask) -> Floats:
    return np.where(walls, np.inf, 1.0)


def blobs(shape: tuple[int, ...], grain: int, seed: int) -> Floats:
    """Smooth noise whose features are about `grain` cells across."""
    coarse = np.random.default_rng(seed).random([side // grain + 2 for side in shape])
    return ndimage.zoom(coarse, grain, order=2)[: shape[0], : shape[1]]


def lattice(side: int) -> Cells:
    """The pairs of 4-way neighbours among `side` × `side` nodes numbered row by row."""
    nodes = np.arange(side * side).reshape(side, side)
    across, down = (nodes[:, :-1], nodes[:, 1:]), (nodes[:-1], nodes[1:])
    return np.concatenate([np.stack(ends, axis=-1).reshape(-1, 2) for ends in (across, down)])


def _passages(side: int, loops: float, rng: np.random.Generator) -> Cells:
    """A random spanning tree of the lattice, plus the share `loops` of all its edges."""
    edges = lattice(side)
    tree = minimum_spanning_tree(sparse.csr_array((1 + rng.random(len(edges)), edges.T), shape=(side**2, side**2)))
    return np.concatenate([np.column_stack(tree.nonzero()), edges[rng.random(len(edges)) < loops]])


def _chambers(side: int, pitch: int, door: int, loops: float) -> Floats:
    """Square chambers behind thin walls, all joined by doors `door` cells wide."""
    rng, count = np.random.default_rng(pitch), side // pitch
    walls = np.ones((side, side), bool)
    inside = np.flatnonzero(np.arange(count * pitch) % pitch)
    walls[np.ix_(inside, inside)] = False
    for first, second in np.sort(_passages(count, loops, rng)):
        y, x = pitch * np.array(divmod(second, count))
        along = rng.integers(1, pitch - door + 1) + np.arange(door)
        walls[(y + along, x) if second - first == 1 else (y, x + along)] = False
    return _costs(walls)


def rooms(side: int, room: int = 32) -> Floats:
    return _chambers(side, room, door=1, loops=0.6)


def maze(side: int, corridor: int = 8) -> Floats:
    return _chambers(side, corridor + 1, door=corridor, loops=0.0)


def caves(side: int, grain: int = 24, rock: float = 0.4) -> Floats:
    """Rounded masses of wall, with ragged edges, over the share `rock` of the map."""
    height = blobs((side, side), grain, seed=grain) + blobs((side, side), 4, seed=1) * 2 / grain
    return _costs(height < np.quantile(height, rock))


def dungeon(seed: int, width: int = 80, height: int = 45) -> Floats:
    """Rooms that do not touch, each joined to the last by a bent corridor, as in most roguelikes."""
    rng, floor, taken = np.random.default_rng(seed), np.zeros((height, width), bool), np.zeros((height, width), bool)
    last = None
    for across, down in rng.integers(5, 10, (30, 2)).tolist():
        x, y = int(rng.integers(1, width - across)), int(rng.integers(1, height - down))
        if not taken[y - 1 : y + down + 1, x - 1 : x + across + 1].any():
            floor[y : y + down, x : x + across] = taken[y : y + down, x : x + across] = True
            x, y = x + across // 2, y + down // 2
            u, v = last or (x, y)
            floor[v, min(x, u) : max(x, u) + 1] = floor[min(y, v) : max(y, v) + 1, x] = True
            last = x, y
    return _costs(~floor)


def streets(side: int) -> Floats:
    """City blocks at an angle to the axes, with a few left open as squares."""
    y, x = np.mgrid[:side, :side]
    (column, along), (row, across) = np.divmod(0.94 * x + 0.34 * y, 26), np.divmod(0.94 * y - 0.34 * x + side, 19)
    built = np.random.default_rng(0).random((side, side)) < 0.7
    return _costs((along > 6) & (across > 5) & built[row.astype(int), column.astype(int)])


def noise(side: int, share: float = 0.2) -> Floats:
    return _costs(np.random.default_rng(0).random((side, side)) < share)


def warehouse(side: int, aisle: int) -> Floats:
    """Rows of 10×2 shelves with open floor at both ends."""
    y, x = np.mgrid[: side // 2, :side]
    shelves = (x % (10 + aisle) >= aisle) & (y % (2 + aisle) >= aisle)
    return _costs(shelves & (abs(x - side // 2) < side // 3))


def patches(costs: Floats) -> Floats:
    """A map with the walls of the given one, on irregular patches of cost 1, 2, 3 and 5 in equal shares."""
    height = blobs(costs.shape, 16, seed=2)
    return costs * np.array([1.0, 2.0, 3.0, 5.0])[np.digitize(height, np.quantile(height, [0.25, 0.5, 0.75]))]


def kinds(costs: Floats) -> NDArray[np.uint8]:
    """Kinds of ground for a map: irregular patches of 0 to 3 in equal shares, and a few gates of kinds 4 and 5."""
    height, luck = blobs(costs.shape, 16, seed=3), np.random.default_rng(3).random(costs.shape)
    ground = np.digitize(height, np.quantile(height, [0.25, 0.5, 0.75]))
    return np.where(luck < 0.002, 4 + (luck < 0.001), ground).astype(np.uint8)


def unit_factors() -> list[dict[int, float]]:
    """What four types of unit on two teams make of those kinds. Each team is kept out of the other's gates."""
    types: list[dict[int, float]] = [{1: 2, 2: 3}, {1: 0.5, 2: 5, 3: 4}, {2: 2, 3: 0}, {3: 2}]
    return [factors | {gate: 0} for factors in types for gate in (4, 5)]


def platforms(count: int) -> tuple[Floats, Cells]:
    """A map of `count` × `count` walled platforms of 4×4 cells, and the links that join neighbours both ways.

    Each link is a row `(x, y, x, y)`.
    """
    y, x = np.mgrid[: 5 * count, : 5 * count]
    pairs = np.stack(np.divmod(lattice(count), count)[::-1], axis=-1) * 5 + 1
    return _costs((x % 5 == 4) | (y % 5 == 4)), np.concatenate([pairs, pairs[:, ::-1] + 1]).reshape(-1, 4)


def floors(count: int, side: int) -> tuple[Floats, Cells]:
    """A stack of floors of rooms with terrain, and the feet and the heads of two stairs from each to the next."""
    costs, rng = patches(np.tile(rooms(side, 20), (count, 1))), np.random.default_rng(0)
    stairs = rng.choice(np.argwhere(np.isfinite(costs[:side]))[:, ::-1], (count - 1, 2), replace=False)
    feet = np.column_stack([stairs.reshape(-1, 2), np.arange(count - 1).repeat(2)])
    return costs.reshape(count, side, side), np.array([feet, feet + np.array([0, 0, 1])])


def spread(costs: Floats) -> Floats:
    """A map with the walls of the given one, and each cell's cost drawn log-uniformly from 0.001 to 1,000."""
    return costs * 10 ** np.random.default_rng(3).uniform(-3, 3, costs.shape)


def spikes(costs: Floats) -> Floats:
    """A map with the walls of the given one, and one cell in 200 a million times dearer than the rest."""
    return costs * np.where(np.random.default_rng(4).random(costs.shape) < 0.005, 1e6, 1.0)


def roads(side: int) -> tuple[Cells, Floats, Floats]:
    """Edges, travel times and node positions of a connected road network: slow streets, and a fast road every 16."""
    rng = np.random.default_rng(0)
    rows, columns = np.divmod(np.arange(side * side), side)
    positions = np.column_stack([columns, rows]) + rng.uniform(-0.35, 0.35, (side * side, 2))

    def is_fast(edges: Cells) -> Mask:
        return (rows[edges] % 16 == 0).all(axis=1) | (columns[edges] % 16 == 0).all(axis=1)

    every = lattice(side)
    edges = np.unique(np.sort(np.concatenate([_passages(side, 0.35, rng), every[is_fast(every)]])), axis=0)
    lengths = np.hypot(*(positions[edges[:, 0]] - positions[edges[:, 1]]).T)
    return edges, lengths * np.where(is_fast(edges), 1.0, rng.uniform(1.5, 2.5, len(edges))), positions
