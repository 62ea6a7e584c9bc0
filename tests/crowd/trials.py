"""Scenes that can be mirrored and turned, and a judge that reads only the units' cells."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse.csgraph import dijkstra

from engine.pathing import Crowd, Grid

from ..oracle import grid_oracle
from .scenes import patchy, rooms

TURNS = range(8)  # Bits: mirror x, mirror y, and then swap the axes.


@dataclass
class Scene:
    """Units with a goal each. At the tick `change`, `walls` go up, and units that had `decoys` get their true goals."""

    costs: np.ndarray
    starts: np.ndarray
    goals: np.ndarray
    speeds: np.ndarray | float = 1.0
    diagonal: str = "no_cut"
    links: list = field(default_factory=list)  # Pairs of cells, joined both ways at a cost of 1
    change: int = 0
    walls: list = field(default_factory=list)
    decoys: np.ndarray | None = None

    def turned(self, turn):
        cells = {name: getattr(self, name) for name in ("starts", "goals", "links", "walls", "decoys")}
        cells = {name: turned_cells(each, self.costs, turn) for name, each in cells.items() if each is not None}
        return replace(self, costs=turned_costs(self.costs, turn), **cells)


def turned_costs(costs, turn):
    costs = np.asarray(costs, float)[:: -1 if turn & 2 else 1, :: -1 if turn & 1 else 1]
    return (costs.T if turn & 4 else costs).copy()


def turned_cells(cells, costs, turn):
    if not len(cells):
        return []
    cells = np.where((turn & 1, turn & 2), np.subtract(np.shape(costs)[::-1], 1) - cells, cells)
    return cells[..., ::-1] if turn & 4 else cells


def block(x, y, width, height):
    return np.argwhere(np.ones((width, height))) + np.array((x, y))


def _least_ticks(scene, costs, starts):
    """What the slowest unit would need alone, or the narrowest line across the map to let all through."""
    links = [(tuple(a), tuple(b), 1) for pair in scene.links for a, b in (pair, pair[::-1])]
    oracle = grid_oracle(costs, diagonal=scene.diagonal, links=links)
    speeds, alone = np.broadcast_to(scene.speeds, len(starts)), np.zeros(len(starts))
    tails, heads = (np.array([oracle.index[tuple(cell)] for cell in cells]) for cells in (starts, scene.goals))
    for speed in np.unique(speeds):
        ticks, rows = oracle.matrix.copy(), np.flatnonzero(speeds == speed)
        ticks.data = np.maximum(ticks.data / speed, 1)
        alone[rows] = dijkstra(ticks, indices=tails[rows])[np.arange(len(rows)), heads[rows]]
    can_arrive = alone < np.inf
    least = alone[can_arrive].max(initial=1)
    for axis, lines in enumerate((costs.T, costs)):
        for at, line in enumerate(lines):
            crosses = can_arrive & ((starts[:, axis] - at) * (scene.goals[:, axis] - at) < 0)
            doors = [*line[line > 0], *(1 for a, b in scene.links if (a[axis] - at) * (b[axis] - at) < 0)]
            if crosses.any():
                rates = np.minimum(speeds[crosses, None] / doors, 1).sum(axis=1)
                least = max(least, (1 / rates).sum())
    return least, can_arrive


def play(scene, seed=0, kind=Crowd, most=10):
    """The ticks until every unit that can reach its goal stands on it, and the least that they could need.

    Both count from the scene's change. The first is inf if they take more than `most` times the second.
    """
    grid, costs = Grid(scene.costs, diagonal=scene.diagonal), scene.costs.copy()
    for a, b in scene.links:
        grid.add_link(tuple(a), tuple(b), 1, two_way=True)
    crowd = kind(grid, seed=seed)
    ids = crowd.add(scene.starts, scene.speeds)
    crowd.move_to(ids, scene.goals if scene.decoys is None else scene.decoys)
    for _ in range(scene.change):
        crowd.step()
    for x, y in scene.walls:
        if not (np.vstack([crowd.cells, scene.goals]) == (x, y)).all(axis=1).any():
            costs[y, x] = 0
            grid.set_cost((x, y), 0)
    crowd.move_to(ids, scene.goals)
    least, can_arrive = _least_ticks(scene, costs, crowd.cells)
    for tick in range(int(most * least) + 1):
        if (crowd.cells == scene.goals)[can_arrive].all():
            return tick, least
        crowd.step()
    return np.inf, least


def two_rooms(lanes, length=24, each=6, side=12):
    """Square rooms joined by lanes one cell wide in these rows. Two sides near the top change places."""
    costs = np.ones((side, 2 * side + length))
    costs[:, side:-side] = 0
    costs[lanes] = 1
    west = block(2, 0, -(-each // 5) + 1, 5)[:each]
    east = west * (-1, 1) + (costs.shape[1] - 1, 0)
    return Scene(costs, np.vstack([west, east]), np.vstack([east, west]))


def two_nooks(each=40, depth=2):
    """Rooms joined only by a link between the ends of two nooks."""
    scene = two_rooms([], 2 * depth + 3, each, 14)
    scene.costs[7, 14 : 14 + depth] = scene.costs[7, -14 - depth : -14] = 1
    return replace(scene, links=[((13 + depth, 7), (17 + depth, 7))])


def generated(seed):
    """Rooms, lanes, links or terrain; some with mixed speeds, new walls or a change of orders."""
    rng = np.random.default_rng(seed)
    kind, count = seed % 4, int(rng.integers(4, 41))
    if kind == 0:
        scene = Scene(rooms(int(rng.integers(3, 6)) * 8, 8, seed), [], [])
    elif kind == 1:
        scene = two_rooms(rng.choice(12, rng.integers(1, 4), replace=False), int(rng.integers(1, 31)))
    elif kind == 2:
        scene = two_nooks(depth=int(rng.integers(0, 5)))
    else:
        scene = Scene(patchy(40, seed, walls=0.15), [], [])
    land = np.argwhere(scene.costs > 0)[:, ::-1]
    if kind in (1, 2):
        land = land[np.minimum(land[:, 0], scene.costs.shape[1] - 1 - land[:, 0]) < 11]
    scene.starts, scene.goals, decoys = (rng.permutation(land)[: 2 * count] for _ in range(3))
    scene.diagonal = str(rng.choice(["never", "no_cut"]))
    scene.speeds = rng.choice([(1, 1), (0.5, 0.5), (0.4, 1)][rng.integers(3)], 2 * count)
    if rng.random() < 0.5:
        scene.change, scene.walls = int(rng.integers(5, 30)), rng.permutation(land)[:8]
        scene.decoys = np.where(rng.random((2 * count, 1)) < 0.5, decoys, scene.goals)
    return scene.turned(int(rng.integers(8)))
