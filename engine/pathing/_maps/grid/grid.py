"""Maps of square cells."""

import math
import weakref
from collections.abc import Sequence
from typing import ClassVar, NoReturn, Self, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

from ..._core import checks
from ..._core.results import Path, PathBatch
from ..._core.saving import Record
from ..._core.types import NOWHERE, Cell, CellsLike, Diagonal, Integer, Nodes, Number, Wrap
from ..base import space_of
from .placement import Placement
from .smoothing import are_many, waypoints
from .space import GridSpace
from .tiles import TileMap

_ROOT_TWO = math.sqrt(2)
_READ_ONLY = "a grid from for_size() is read-only; edit the grid that it came from"


class _Options(TypedDict, total=False):
    diagonal: Diagonal
    diagonal_cost: Number
    wrap: Wrap | None


class Grid(TileMap):
    """A map of square cells. A step costs its length times the cost of the cell that it enters.

    Args:
        costs: A table indexed `[y, x]`, which is copied. Zero, negative, `inf` and `False` are walls.
        diagonal: When a diagonal step is allowed: `"never"`, `"no_cut"` (both cells beside it are open), `"cut"` (one
            is enough) or `"always"`.
        diagonal_cost: The length of a diagonal step, from 1 to 2.
        wrap: `"x"`, `"y"` or `"xy"` joins opposite edges.
    """

    _OWN: ClassVar[tuple[str, ...]] = ("_sized",)
    _BODY: ClassVar[float] = 0.0  # How far a unit reaches from its line, beyond the cells that stand for it

    def __init__(
        self,
        costs: ArrayLike,
        *,
        diagonal: Diagonal = "no_cut",
        diagonal_cost: Number = _ROOT_TWO,
        wrap: Wrap | None = None,
    ) -> None:
        self._search_space = GridSpace(costs, {"diagonal": diagonal, "diagonal_cost": diagonal_cost, "wrap": wrap})
        self._sized: weakref.WeakValueDictionary[int, Grid] = weakref.WeakValueDictionary()

    @classmethod
    def from_walls(cls, mask: ArrayLike, **options: Unpack[_Options]) -> Self:
        """A map on which nonzero items of `mask` are walls and the rest cost 1. Options are as for the constructor."""
        return cls(checks.table_of(mask, "mask") == 0, **options)

    @property
    def diagonal(self) -> Diagonal:
        return self._search_space.options["diagonal"]

    @property
    def diagonal_cost(self) -> float:
        return self._search_space.options["diagonal_cost"]

    @property
    def wrap(self) -> Wrap | None:
        return self._search_space.options["wrap"]

    def for_size(self, n: Integer) -> "Grid":
        """A read-only grid for units of n×n cells, which follows this one's edits while it is kept.

        A unit stands on its cell of smallest x and y, which costs the most that any cell under the unit does. It
        covers no `blocked` cell, other than those under it at the start. The grid is prepared as this one is.
        """
        with self._search_space.tables.lock:
            is_new = (n := checks.integer(n, "n", 1)) not in self._sized
            if (tables := space_of(sized := self._for_size(n)).tables).preparation and is_new:
                tables.fresh()
            return sized

    def _for_size(self, n: int) -> "Grid":
        """The same, with its tables left to its first query."""
        with self._search_space.tables.lock:
            if (sized := self._sized.get(n)) is None:
                sized = self._sized[n] = _SizedGrid(self, self._search_space.for_size(n))
            return sized

    @overload
    def smooth(
        self, path: PathBatch[Cell] | Sequence[Path[Cell]], *, blocked: CellsLike | None = None, radius: Number = 0
    ) -> list[Nodes]: ...
    @overload
    def smooth(self, path: CellsLike, *, blocked: CellsLike | None = None, radius: Number = 0) -> Nodes: ...
    def smooth(self, path: object, *, blocked: CellsLike | None = None, radius: Number = 0) -> Nodes | list[Nodes]:
        """`(k, 2)` waypoints of a path, to be joined by straight lines that cross no wall and cost no more.

        The first and last cells are kept, and so are both ends of a link, a priced step or a step across a seam. A
        batch or a list of paths gives a list.

        Args:
            blocked: Cells that shortcuts keep off, other than a path's start.
            radius: How far shortcuts keep from walls, fences and blocked cells.
        """
        space, is_many = self._search_space, are_many(path)
        walls = NOWHERE if blocked is None else np.sort(space.nodes(blocked, "blocked"))
        found = waypoints(space, path if is_many else [path], walls, self._BODY, checks.number(radius, "radius", 0))
        return found if is_many else found[0]

    def _restore(self, record: Record) -> None:
        super()._restore(record)
        self._sized = weakref.WeakValueDictionary()

    @classmethod
    def _restore_size(
        cls, parent: "Grid", n: int, prepared: bool, hierarchy: int | None = None, envelope: Record | None = None
    ) -> "Grid":
        """Saved games name this method, so it keeps its name."""
        sized = Grid._for_size(parent, n)
        space_of(sized).tables.restore_preparation({"prepared": prepared, "hierarchy": hierarchy, "envelope": envelope})
        return sized


class _SizedGrid(Grid):
    """What `Grid.for_size` returns."""

    _OWN = ("_parent",)
    _BODY = 0.5

    def __init__(self, parent: Grid, space: GridSpace) -> None:
        self._parent, self._search_space = parent, space

    @property
    def _placement(self) -> Placement:
        return self._parent._placement

    @_placement.setter
    def _placement(self, placement: Placement) -> None:
        raise TypeError(_READ_ONLY)

    def for_size(self, n: Integer) -> Grid:
        return self._parent.for_size(self._search_space.unit_size + checks.integer(n, "n", 1) - 1)

    def _grid_editor(self) -> NoReturn:
        raise TypeError(_READ_ONLY)

    def __reduce__(self) -> tuple[object, ...]:
        space = self._search_space
        with space.tables.lock:
            arguments = (self._parent, space.unit_size, *space.tables.preparation.record(space.tables).values())
        return Grid._restore_size, arguments, self.__getstate__()
