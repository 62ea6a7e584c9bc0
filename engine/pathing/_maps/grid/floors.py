"""Stacks of grids."""

from typing import Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ..._core import checks
from ..._core.kinds import kinds_for
from ..._core.types import Cell3, CellLike
from .floor_space import FloorSpace, stack_of, stacked_costs_of
from .squares import DerivedSquares, SquareMap, SquareOptions


class Floors(SquareMap[Cell3, "Floors"]):
    """A stack of grids of one size, such as the storeys of a building. Only links join one floor to another.

    A cell is `(x, y, z)`, where z is the number of its floor, and arrays are indexed `[z, y, x]`. Floors have the
    options and the methods of a `Grid`.

    Sight, `within` and `around` keep to one floor. So do `nearest_open` and `partial` if that floor has an answer;
    otherwise they go to the nearest floor that has one. See docs/floors.md.

    Args:
        costs: An array indexed `[z, y, x]`, or a list of floors, which is copied. Walls are as on a `Grid`.
        kinds: Each cell's kind of ground, in an array of the same shape.
        diagonal: When a diagonal step is allowed, as on a `Grid`.
        diagonal_cost: The length of a diagonal step, from 1 to 2.
        wrap: `"x"` or `"y"` joins opposite edges of each floor.
    """

    _SPACE = FloorSpace

    @classmethod
    def from_walls(cls, mask: ArrayLike, **options: Unpack[SquareOptions]) -> Self:
        """Make floors from a `[z, y, x]` array in which nonzero items are walls. Every other cell costs 1.

        The options are those of the constructor.
        """
        return cls(stack_of(mask, "mask", options.get("wrap") == "y") == 0, **options)

    @property
    def depth(self) -> int:
        """The number of floors."""
        return self._map_shape[0]

    def set_region(self, top_left: CellLike, costs: ArrayLike, *, kinds: ArrayLike | None = None) -> None:
        """Paste a block of costs onto one floor or several. It must fit.

        Args:
            top_left: The cell that gets the first cost.
            costs: A `[y, x]` table for that cell's floor, or a `[z, y, x]` array that reaches up from it.
            kinds: One kind for those cells, or an array of the same shape. Without it, they keep their kinds.
        """
        space, editor = self._search_space, self._grid_editor()
        corner = space.cell(space.node(top_left, "top_left"))
        given = checks.array_of(costs, "costs", "a table indexed [y, x] or [z, y, x]")
        patch = stacked_costs_of(given[None] if given.ndim == 2 else given, self.wrap == "y")
        depth, height, width = patch.shape
        if (np.add(corner, (width, height, depth)) > space.shape[::-1]).any():
            raise ValueError(f"a {width}x{height}x{depth} region at {corner} does not fit on the {space.extent} map")
        sorts = None if kinds is None else kinds_for(kinds, given.shape, "kinds").reshape(patch.shape)
        with space.tables.lock:
            for floor in range(depth):
                y, x = divmod(space.node((*corner[:2], corner[2] + floor), "top_left"), space.width)
                editor.write((x, y, x + width, y + height), patch[floor], None if sorts is None else sorts[floor])

    @staticmethod
    def _derived_class() -> type["Floors"]:
        return _DerivedFloors


class _DerivedFloors(DerivedSquares, Floors):
    """What `Floors.for_size` and `Floors.for_costs` return."""

    _PLAIN = Floors
