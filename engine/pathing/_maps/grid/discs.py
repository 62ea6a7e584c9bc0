"""The grid on which routes are planned for a disc."""

import functools
import math

import numpy as np

from ..._core.types import Box, EdgeTable, Floats
from ...kernels.grid.discs import Walls, derive_disc_edges, measure_room, sway_of
from .boxes import grown
from .derivation import Derivation, listed_edges
from .tables import GridTables


def _walls_of(tables: GridTables) -> Walls:
    return Walls(tables.lattice, tables.costs.reshape(-1), tables.rules.cells, tables.rules.prices)


class Disc(Derivation):
    """Opens the cells in which a disc fits. `room` says, for each of so many cells, where in it that is."""

    def __init__(self, radius: float, size: int) -> None:
        self.radius, self.room = radius, np.zeros(size, np.uint8)

    def costs(self, source: GridTables, box: Box) -> list[tuple[Box, Floats]]:
        sway, lattice = sway_of(self.radius), source.lattice
        left, top = max(box[0] - sway, 0), max(box[1] - sway, 0)
        right, bottom = min(box[2] + sway, lattice.width), min(box[3] + sway, lattice.height)
        costs = np.empty((bottom - top, right - left))
        measure_room(_walls_of(source), self.radius, sway, left, top, np.zeros(costs.shape, np.int32), self.room, costs)
        return [((left, top, right, bottom), costs)]

    def edges(self, source: GridTables, derived: GridTables, boxes: list[Box]) -> EdgeTable:
        arguments = self.radius, self.room, grown(source.lattice, np.array(boxes))
        return listed_edges(functools.partial(derive_disc_edges, _walls_of(source), _walls_of(derived), *arguments))


def widest_alike(radii: Floats) -> Floats:
    """For each radius, the greatest that fits the same gaps. A gap between two corners is √(a² + b²) wide."""
    distinct, where = np.unique(radii, return_inverse=True)
    least = np.maximum(np.ceil(4 * distinct * distinct - 1e-8), 1)
    squares = np.full(len(distinct), np.inf)
    for across in range(math.isqrt(int(least.max(initial=0))) + 2):
        down = np.ceil(np.sqrt(np.maximum(least - across * across, 0)))
        squares = np.minimum(squares, across * across + down * down)
    return np.sqrt(squares)[where] / 2
