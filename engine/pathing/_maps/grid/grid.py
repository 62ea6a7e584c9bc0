"""Maps of square cells."""

from typing import Self, Unpack

from numpy.typing import ArrayLike

from ..._core import checks
from ..._core.types import Cell
from .squares import DerivedSquares, SquareMap, SquareOptions


class Grid(SquareMap[Cell, "Grid"]):
    """A map of square cells, each of which is a wall or has a cost.

    A step costs its length times the cost of the cell that it enters. You can edit the grid at any time, and the next
    query sees the change.

    Methods that take `a` and `b` also take many of each, or one and many. A `cost` or `kind` is then one for all, or
    one for each pair. If an edit names a cell or a pair twice, the last one counts.

    Args:
        costs: A 2-D array or nested lists, indexed `[y, x]`, which is copied. Zero, negative numbers, `inf` and `False`
            are walls.
        kinds: Each cell's kind of ground, which `for_costs` uses. Give a table of integers of the same shape, or one
            integer for all. The default is 0.
        diagonal: When a diagonal step is allowed: `"never"`, `"no_cut"` (if both cells beside it are open), `"cut"` (if
            one of them is) or `"always"`.
        diagonal_cost: The length of a diagonal step, from 1 to 2.
        wrap: `"x"`, `"y"` or `"xy"` joins the map's opposite edges. The join is called a seam.

    Limits:
        Grid: A grid has at most 2^26 cells, and 32,767 on a side.
        Cell cost: A cell that is not a wall costs from 0.0001 to 10,000,000.
        Kind of ground: A kind is a whole number from 0 to 255.
        Link or edge cost: A link, or a step that `set_edge` has priced, costs from 0 to 10,000,000.
    """

    @classmethod
    def from_walls(cls, mask: ArrayLike, **options: Unpack[SquareOptions]) -> Self:
        """Make a grid from a table in which nonzero items are walls. Every other cell costs 1.

        The options are those of the constructor.
        """
        return cls(checks.table_of(mask, "mask") == 0, **options)

    @staticmethod
    def _derived_class() -> type["Grid"]:
        return _DerivedGrid


class _DerivedGrid(DerivedSquares, Grid):
    """What `Grid.for_size` and `Grid.for_costs` return."""

    _PLAIN = Grid
