"""Maps and armies for agents. A scene is a table of costs, which is played as a grid, a mesh or voxels."""

import numpy as np
import pytest

from engine.pathing import Agents, Grid, NavMesh

from .blocks import Blocks, SeenFromAbove
from .referee import Referee, ground_of

PLANES = ["grid", "mesh"]  # The kinds that have fences, and gaps of any width
KINDS = [*PLANES, "voxels"]


def stage(costs, kind="grid", fences=(), links=(), **options):
    """The map, agents on it, and a function that starts refereeing once they have been added."""
    grid = Grid(costs, **options)
    for a, b in fences:
        grid.set_edge(a, b, np.inf, two_way=True)
    for a, b, cost in links:
        grid.add_link(a, b, cost)
    world = grid if kind == "grid" else NavMesh.from_grid(grid) if kind == "mesh" else Blocks(grid)
    agents = SeenFromAbove(world) if kind == "voxels" else Agents(world)
    ends = [link[:2] for link in links]
    return world, agents, lambda: Referee(agents, ground_of(grid.costs, fences), grid.costs.min(), ends)


def expect_miss(request, is_known, reason):
    """Mark a case that is known to fail, so that it is noticed if it comes to pass."""
    if is_known:
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))


class Turned:
    """One of the eight ways to mirror and turn a scene, by number. It is called on points."""

    def __init__(self, way, costs):
        self._flips, self._is_swapped = np.array([way & 1, way & 2], bool), way & 4
        self._last = np.array(costs.shape[::-1]) - 1
        costs = costs[:: -1 if way & 2 else 1, :: -1 if way & 1 else 1]
        self.costs = costs.T if way & 4 else costs

    def __call__(self, points):
        points = np.where(self._flips, self._last - np.asarray(points), points)
        return points[..., ::-1] if self._is_swapped else points


def turned_stage(costs, kind, way, links=()):
    """What `stage` returns for a mirrored or turned scene, followed by its `Turned`."""
    turn = Turned(way, np.asarray(costs, float))
    return *stage(turn.costs, kind, links=[(turn(a), turn(b), cost) for a, b, cost in links]), turn


def ranks(x, y, columns, rows, seed=0, gap=1.0):
    points = np.mgrid[:columns, :rows].reshape(2, -1).T * gap + (x, y)
    return points + np.random.default_rng(seed).uniform(-0.08, 0.08, points.shape)


def wall_with(*doors, width=41, height=30):
    """A wall down the middle, with doors given as (first row, rows)."""
    costs = np.ones((height, width))
    costs[:, width // 2] = 0
    for first, rows in doors:
        costs[first : first + rows, width // 2] = 1
    return costs


def rubble(seed, side=40, count=22, terrain=False):
    rng, costs = np.random.default_rng(seed), np.ones((side, side))
    for cost in [0] * count + [2, 3, 0.5, 0.5] * terrain:
        (x, y), (width, height) = rng.integers(0, side, 2), rng.integers(1, 12 if cost else 7, 2)
        costs[y : y + height, x : x + width] *= cost
    return costs


def spots(costs, count, radius, seed):
    """Middles of cells with room for a disc, apart from each other and all joined by ways that are wide enough."""
    size = int(np.ceil(radius - 0.5)) * 2 + 1
    grid, rng = Grid(costs).for_size(size), np.random.default_rng(seed)
    cells = rng.permutation(np.argwhere(np.isfinite(grid.costs))[:, ::-1])
    cells = cells[(cells % size == 0).all(axis=1)]
    joined = max(([cell for cell in cells if grid.connected(cell, hub)] for hub in cells[:3]), key=len)
    return np.array(joined[:count], float) + size // 2


def play(agents, seconds, dt=1 / 30):
    for _ in range(round(seconds / dt)):
        agents.step(dt)
    return agents.positions
