"""Maps of square cells."""

from typing import Self, Unpack

from numpy.typing import ArrayLike

from ..._core import checks
from ..._core.types import Cell
from .squares import DerivedSquares, SquareMap, SquareOptions


class Grid(SquareMap[Cell, "Grid"]):
    """A map of square cells. A step costs its length times the cost of the cell that it enters.

    Args:
        costs: A table indexed `[y, x]`, which is copied. Zero, negative, `inf` and `False` are walls.
        kinds: Each cell's kind of ground, from 0 to 255, for `for_costs`. It is a table of the same shape.
        diagonal: When a diagonal step is allowed: `"never"`, `"no_cut"` (both cells beside it are open), `"cut"` (one
            is enough) or `"always"`.
        diagonal_cost: The length of a diagonal step, from 1 to 2.
        wrap: `"x"`, `"y"` or `"xy"` joins opposite edges.
    """

    @classmethod
    def from_walls(cls, mask: ArrayLike, **options: Unpack[SquareOptions]) -> Self:
        """A map on which nonzero items of `mask` are walls and the rest cost 1. Options are as for the constructor."""
        return cls(checks.table_of(mask, "mask") == 0, **options)

    @staticmethod
    def _derived_class() -> type["Grid"]:
        return _DerivedGrid


class _DerivedGrid(DerivedSquares, Grid):
    """What `Grid.for_size` and `Grid.for_costs` return."""

    _PLAIN = Grid
