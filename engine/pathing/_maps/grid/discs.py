"""The grid on which routes are planned for a disc."""

import math

import numpy as np

from ..._core.types import Box, EdgeTable, Floats
from ..._search.calls import listing
from ...kernels.grid.discs import Walls, derive_disc_edges, measure_room, spot_reach_of
from ...kernels.grid.lattice import Lattice
from ..edges import NO_EDGES, last_of_each
from .boxes import grown
from .derivation import Change, Derivation
from .tables import GridTables


def _walls_of(tables: GridTables) -> Walls:
    return Walls(tables.lattice, tables.costs.reshape(-1), tables.rules.cells, tables.rules.prices)


class Disc(Derivation):
    """The derivation of a disc's grid, whose open cells are those in which the disc fits.

    `room` has an item for each of the `size` cells, which says where in that cell the disc fits.
    """

    def __init__(self, radius: float, size: int) -> None:
        self.radius, self.room = radius, np.zeros(size, np.uint8)

    def reach(self, lattice: Lattice, box: Box) -> list[Box]:
        spot_reach, (x0, y0, x1, y1) = spot_reach_of(self.radius), box
        return [
            (
                max(x0 - spot_reach, 0),
                max(y0 - spot_reach, 0),
                min(x1 + spot_reach, lattice.width),
                min(y1 + spot_reach, lattice.height),
            )
        ]

    def costs_in(self, source: GridTables, box: Box) -> Floats:
        """The costs inside a box. This brings `room` up to date there too."""
        (left, top, right, bottom), spot_reach = box, spot_reach_of(self.radius)
        costs = np.empty((bottom - top, right - left))
        measure_room(
            _walls_of(source), self.radius, spot_reach, left, top, np.zeros(costs.shape, np.int32), self.room, costs
        )
        return costs

    def new_edges(self, source: GridTables, derived: GridTables, change: Change) -> EdgeTable:
        if self.radius < 0.5 and not len(source.rules.cells):  # No gap is too narrow for it.
            return NO_EDGES
        boxes = grown(source.lattice, np.array(self.reached(source.lattice, change)))
        arguments = _walls_of(source), _walls_of(derived), self.radius, self.room, boxes
        return last_of_each(listing(derive_disc_edges, *arguments, likely=64, dtype=NO_EDGES.dtype))


def widest_alike(radii: Floats) -> Floats:
    """For each radius, the greatest that fits the same gaps. A gap between two corners is √(a² + b²) wide."""
    distinct, where = np.unique(radii, return_inverse=True)
    least = np.maximum(np.ceil(4 * distinct * distinct - 1e-8), 1)
    squares = np.full(len(distinct), np.inf)
    for across in range(math.isqrt(int(least.max(initial=0))) + 2):
        down = np.ceil(np.sqrt(np.maximum(least - across * across, 0)))
        squares = np.minimum(squares, across * across + down * down)
    return np.sqrt(squares)[where] / 2
