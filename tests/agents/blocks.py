"""A scene for a grid, played among voxels: on rolling ground with two voxels to a cell, beneath an upper floor.

Points and vectors have two numbers here, so the tests of the plane and their referee serve unchanged.
"""

import numpy as np

from engine.pathing import Agents, VoxelGrid
from engine.pathing._maps.base import space_of
from engine.pathing._maps.voxels.frame import Frame

FINE, _RISE, _DECK, _LAYERS = 2, 0.25, 18, 28
_KINDS = [1, 2, 3, 4, 5, 6, 0.5, 0.25, 10, 20, 50, 100, 1000]  # The cost of each kind of block, from kind 1


def _layer(x, y):
    """The height of the ground in voxels, in the columns of some cells."""
    return 1 + abs((x + 2 * y) // 7 % 8 - 4)


class Blocks:
    """The voxels of a grid, which follow the edits that are made here."""

    def __init__(self, grid):
        self._grid, self.voxels = grid, VoxelGrid(self._blocks(grid))
        space_of(self.voxels).frame = Frame(1 / FINE, _RISE, "y", (-0.5, -0.5, 0.0))
        self.walkers = self.voxels.for_walkers(climb=0.5, drop=0.5, climb_cost=0, costs=dict(enumerate(_KINDS, 1)))
        for a, b, cost in grid.links:
            self.voxels.add_link(*self.walkers.to_cells(raised([a, b]) - 0.01), cost)

    def set_cost(self, cells, cost):
        self._grid.set_cost(cells, cost)
        self.voxels.set_region((0, 0, 0), self._blocks(self._grid))

    def set_region(self, corner, costs):
        self._grid.set_region(corner, costs)
        self.voxels.set_region((0, 0, 0), self._blocks(self._grid))

    @staticmethod
    def _blocks(grid):
        costs = grid.costs.repeat(FINE, 0).repeat(FINE, 1)
        assert np.isin(costs, [*_KINDS, np.inf]).all()
        z, y, x = np.ogrid[:_LAYERS, : costs.shape[0], : costs.shape[1]]
        is_solid = (z < _layer(x, y)) | (z == _DECK) | (np.isinf(costs) & (z < _DECK))
        return is_solid * (1 + (costs[..., None] == _KINDS).argmax(axis=2))


def raised(points):
    """Points of the plane, on the ground, with y up."""
    x, y = np.array(points, float).reshape(-1, 2).T
    return np.column_stack([x, _layer((x + 0.5) * FINE // 1, (y + 0.5) * FINE // 1) * _RISE, y])


class SeenFromAbove:
    """Agents on such blocks."""

    def __init__(self, blocks):
        self.agents = Agents(blocks.walkers)

    def __getattr__(self, name):
        return getattr(object.__getattribute__(self, "agents"), name)

    def __getstate__(self):
        return self.__dict__

    def __setstate__(self, state):
        self.__dict__ = state

    def __len__(self):
        return len(self.agents)

    @property
    def positions(self):
        points = self.agents.positions
        assert (abs(points - raised(points[:, ::2]))[:, 1] <= 2 * _RISE).all(), "an agent is off the ground"
        return points[:, ::2]

    @property
    def velocities(self):
        return self.agents.velocities[:, ::2]

    def path(self, id):
        return self.agents.path(id)[:, ::2]

    def add(self, points, **traits):
        return self.agents.add(raised(points), **traits)

    def move_to(self, ids, goals, **options):
        self.agents.move_to(ids, raised(goals), **options)

    def patrol(self, ids, points, **options):
        self.agents.patrol(ids, raised(points), **options)

    def place(self, ids, points):
        self.agents.place(ids, raised(points))

    def near(self, point, distance):
        return self.agents.near(raised(point)[0], distance)
