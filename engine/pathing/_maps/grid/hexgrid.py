"""Maps of hexagons."""

from collections.abc import Mapping
from typing import Any, NoReturn, Self, TypedDict, Unpack

from numpy.typing import ArrayLike

from ..._core import checks
from ..._core.kinds import factors_of
from ..._core.types import Cell, Layout, Number
from .family import Derived, Recipe
from .space import GridSpace
from .tiles import TileMap


class _Options(TypedDict, total=False):
    """The keyword options of `HexGrid`, for type checkers."""

    kinds: ArrayLike | None
    layout: Layout


class HexGrid(TileMap[Cell]):
    """A map of hexagons, whose cells are named by their column and row.

    Each step has a length of 1, so it costs what the cell that it enters does. The limits are those of a `Grid`.

    Args:
        costs: A table indexed `[y, x]`, as for `Grid`.
        kinds: Each cell's kind of ground, as for `Grid`.
        layout: Which lines are shifted by half a cell. `"odd-r"` and `"even-r"` shift those rows toward greater x, and
            `"odd-q"` and `"even-q"` shift those columns toward greater y.
    """

    def __init__(self, costs: ArrayLike, *, kinds: ArrayLike | None = None, layout: Layout = "odd-r") -> None:
        self._start_with(GridSpace(costs, {"layout": layout}, kinds))

    @classmethod
    def from_walls(cls, mask: ArrayLike, **options: Unpack[_Options]) -> Self:
        """Make a map of hexagons from a table in which nonzero items are walls. Every other cell costs 1.

        The options are those of the constructor.
        """
        return cls(checks.table_of(mask, "mask") == 0, **options)

    @property
    def layout(self) -> Layout:
        """Which rows or columns are shifted, as given to the constructor."""
        return self._search_space.options["layout"]

    def for_costs(self, factors: Mapping[Any, Number]) -> "HexGrid":
        """Return a read-only map of hexagons on which some kinds of ground cost more or less. See `Grid.for_costs`."""
        return self._derive_grid(Recipe(factors_of(factors)))

    def smooth(self, path: object, **options: object) -> NoReturn:
        """Raise `TypeError`, because the cells are not square."""
        raise TypeError("smooth() works on square grids only; on a HexGrid, follow the path's cells")

    def for_size(self, n: int) -> NoReturn:
        """Raise `TypeError`, because the cells are not square."""
        raise TypeError("for_size() works on square grids only; an n×n unit has no meaning on a HexGrid")

    @staticmethod
    def _derived_class() -> type["HexGrid"]:
        return _DerivedHexGrid


class _DerivedHexGrid(Derived, HexGrid):
    """What `HexGrid.for_costs` returns."""

    def __reduce__(self) -> tuple[object, ...]:
        return HexGrid._restore_costs, self._saved_as(), self.__getstate__()
