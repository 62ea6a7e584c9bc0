"""Where cells lie in the world. Neighbouring cells are one unit apart, and y grows downwards."""

import functools
import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from engine.pathing import Grid, HexGrid

Cell = tuple[int, int]

HEX_PITCH = math.sqrt(3) / 2  # The distance between two rows of hexes.


def as_cell(pair: ArrayLike) -> Cell:
    """One row of a cell array as a tuple, which can be compared and hashed."""
    x, y = np.asarray(pair).tolist()
    return x, y


@dataclass(frozen=True)
class Layout:
    """The geometry of a square map, or of a hex map when `hexes` names an offset layout such as "odd-r"."""

    width: int
    height: int
    hexes: Literal["odd-r", "even-r", "odd-q", "even-q"] | None = None

    @property
    def in_columns(self) -> bool:
        """Whether the hexes lie in columns. Those "q" layouts are the "r" layouts with x and y exchanged."""
        return self.hexes in ("odd-q", "even-q")

    @property
    def shifted_parity(self) -> int:
        """1 if the odd rows (or columns) of hexes are pushed along by half a cell, 0 if the even ones are."""
        return int(self.hexes in ("odd-r", "odd-q"))

    @functools.cached_property
    def _placed(self) -> Grid | HexGrid:
        """A grid placed in the demos' units. It converts cells off the map too, so one cell is enough."""
        if not self.hexes:
            return Grid([[1]])
        grid = HexGrid([[1]], layout=self.hexes)
        grid.set_placement(self._turn(np.array([1, 1 / HEX_PITCH])))
        return grid

    @property
    def extent(self) -> np.ndarray:
        """The width and height of the map in world units."""
        size = np.array([self.width, self.height], float)
        if not self.hexes:
            return size
        return self._turn((self._turn(size) + np.array([1 / 2, 1 / 3])) * (1, HEX_PITCH))

    def centres(self, cells: ArrayLike) -> np.ndarray:
        """The middle of one cell or of many. A fractional cell, between two neighbours, lies between their middles."""
        return self._placed.to_world(cells)

    def cell_at(self, point: ArrayLike) -> Cell | None:
        """The cell under a point, or None off the map."""
        x, y = as_cell(self._placed.to_cells(point))
        return (x, y) if 0 <= x < self.width and 0 <= y < self.height else None

    def distance(self, a: ArrayLike, b: ArrayLike) -> np.ndarray:
        """The straight distance between cells; either side may be one cell or many."""
        return np.linalg.norm(self.centres(a) - self.centres(b), axis=-1)

    def glide(self, a: ArrayLike, b: ArrayLike, fraction: ArrayLike) -> np.ndarray:
        """Points part of the way through steps from `a` to `b`. A jump, as through a portal, is made at once."""
        fraction = np.where(self.distance(a, b) > 1.5, 1.0, fraction)[..., np.newaxis]
        return self.centres(a) * (1 - fraction) + self.centres(b) * fraction

    def _turn(self, pairs: np.ndarray) -> np.ndarray:
        return pairs[..., ::-1] if self.in_columns else pairs


def cells_where(mask: np.ndarray) -> np.ndarray:
    """The `(x, y)` cells at which a `[y, x]` mask is true."""
    return np.argwhere(mask)[:, ::-1]
