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
    kinds: ArrayLike | None
    layout: Layout


class HexGrid(TileMap[Cell]):
    """A map of hexagons in offset coordinates. A step costs what the cell that it enters does.

    Args:
        costs: A table indexed `[y, x]`, as for `Grid`.
        kinds: Each cell's kind of ground, as for `Grid`.
        layout: Which lines are shifted by half a cell: `"odd-r"` and `"even-r"` shift rows toward greater x, and
            `"odd-q"` and `"even-q"` shift columns toward greater y.
    """

    def __init__(self, costs: ArrayLike, *, kinds: ArrayLike | None = None, layout: Layout = "odd-r") -> None:
        self._start_with(GridSpace(costs, {"layout": layout}, kinds))

    @classmethod
    def from_walls(cls, mask: ArrayLike, **options: Unpack[_Options]) -> Self:
        """A map on which nonzero items of `mask` are walls and the rest cost 1. Options are as for the constructor."""
        return cls(checks.table_of(mask, "mask") == 0, **options)

    @property
    def layout(self) -> Layout:
        return self._search_space.options["layout"]

    def for_costs(self, factors: Mapping[Any, Number]) -> "HexGrid":
        """A read-only grid on which cells and links cost so many times as much, as `Grid.for_costs` gives."""
        return self._derive_grid(Recipe(factors_of(factors)))

    def smooth(self, path: object, **options: object) -> NoReturn:
        raise TypeError("smooth() works on square grids only; on a HexGrid, follow the path's cells")

    def for_size(self, n: int) -> NoReturn:
        raise TypeError("for_size() works on square grids only; an n×n unit has no meaning on a HexGrid")

    @staticmethod
    def _derived_class() -> type["HexGrid"]:
        return _DerivedHexGrid


class _DerivedHexGrid(Derived, HexGrid):
    """What `HexGrid.for_costs` returns."""

    def __reduce__(self) -> tuple[object, ...]:
        return HexGrid._restore_costs, self._saved_as(), self.__getstate__()
