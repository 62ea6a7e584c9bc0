"""The public methods that `Grid` and `Floors` share."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Generic, TypedDict, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike

from ..._core import checks
from ..._core.kinds import factors_of
from ..._core.results import Path, PathBatch
from ..._core.saving import Record
from ..._core.types import NOWHERE, AnyCell, CellsLike, Diagonal, Integer, Nodes, Number, Wrap
from ..routes import are_many
from .family import Derived, Recipe
from .smoothing import waypoints
from .tiles import TileMap

_Plain = TypeVar("_Plain")  # The library's own class, which derived maps have even if their source is a game's subclass

_ROOT_TWO = math.sqrt(2)


class SquareOptions(TypedDict, total=False):
    """The keyword options of `Grid` and `Floors`, for type checkers."""

    kinds: ArrayLike | None
    diagonal: Diagonal
    diagonal_cost: Number
    wrap: Wrap | None


class SquareMap(TileMap[AnyCell], Generic[AnyCell, _Plain]):
    """A map whose cells are squares."""

    def __init__(
        self,
        costs: ArrayLike,
        *,
        kinds: ArrayLike | None = None,
        diagonal: Diagonal = "no_cut",
        diagonal_cost: Number = _ROOT_TWO,
        wrap: Wrap | None = None,
    ) -> None:
        options = {"diagonal": diagonal, "diagonal_cost": diagonal_cost, "wrap": wrap}
        self._start_with(self._SPACE(costs, options, kinds))

    @property
    def diagonal(self) -> Diagonal:
        """The rule for diagonal steps, as given to the constructor."""
        return self._search_space.options["diagonal"]

    @property
    def diagonal_cost(self) -> float:
        """The length of a diagonal step."""
        return self._search_space.options["diagonal_cost"]

    @property
    def wrap(self) -> Wrap | None:
        """The axes along which the map's opposite edges are joined, or None."""
        return self._search_space.options["wrap"]

    def for_size(self, n: Integer) -> _Plain:
        """Return a read-only grid for units that cover n×n cells.

        Starts, goals and paths name the unit's cell of smallest x and y. That cell costs the most that any cell under
        the unit does. The unit covers no `blocked` cell, other than those under it at the start.

        The result follows this grid's edits, links and edges for as long as you keep it, and is prepared as this one
        is.
        """
        return self._derive_grid(Recipe(size=checks.integer(n, "n", 1)))

    def for_costs(self, factors: Mapping[Any, Number]) -> _Plain:
        """Return a read-only grid on which some kinds of ground cost more or less, for one type of unit.

        The result follows this grid's edits for as long as you keep it, and is prepared as this one is. Equal mappings
        give the same object. Walls stay walls, and its `links` leaves out those that are closed.

        Args:
            factors: A `{kind: factor}` mapping. Cells and links of each kind cost that many times as much. A factor of
                0 or `inf` closes the kind, and a negative one raises `ValueError`.
        """
        return self._derive_grid(Recipe(factors_of(factors)))

    @overload
    def smooth(
        self,
        path: PathBatch[AnyCell] | Sequence[Path[AnyCell]],
        *,
        blocked: CellsLike | None = None,
        radius: Number = 0,
    ) -> list[Nodes]: ...
    @overload
    def smooth(self, path: CellsLike, *, blocked: CellsLike | None = None, radius: Number = 0) -> Nodes: ...
    def smooth(self, path: object, *, blocked: CellsLike | None = None, radius: Number = 0) -> Nodes | list[Nodes]:
        """Reduce a path to a `(k, 2)` array of waypoints, joined by straight lines that cross no wall and cost no more.

        The first and last cells are kept, and so are both ends of a link, a priced step or a step across a seam. Where
        no shortcut fits, the path's own steps stay. To check the waypoints after an edit, use `line_of_sight` and not
        `is_clear`.

        Args:
            path: The path to smooth. A `PathBatch` or a list of paths gives a list of arrays.
            blocked: Cells that shortcuts keep off, other than a path's start.
            radius: How far shortcuts keep from walls, closed edges and blocked cells.

        Raises:
            ValueError: The path cannot be walked on the map as it is now.
        """
        space, is_many = self._search_space, are_many(path)
        walls = NOWHERE if blocked is None else np.sort(space.nodes(blocked, "blocked"))
        body = 0.5 if self._grid_recipe.size else 0.0  # How far a unit reaches beyond the cells that stand for it
        found = waypoints(space, path if is_many else [path], walls, body, checks.number(radius, "radius", 0))
        return found if is_many else found[0]

    @classmethod
    def _restore_size(
        cls, parent: "SquareMap", n: int, prepared: bool, hierarchy: int | None = None, envelope: Record | None = None
    ) -> _Plain:
        """Load a grid that `for_size` made. Saved games refer to this method by name, so it must not be renamed."""
        return cls._restore_derived(parent, Recipe(size=checks.integer(n, "n", 1)), prepared, hierarchy, envelope)


class DerivedSquares(Derived):
    """A mixin that pickles a map from `for_size` or `for_costs` by way of its public class, `_PLAIN`."""

    _PLAIN: ClassVar[type[SquareMap[Any, Any]]]

    def __reduce__(self) -> tuple[object, ...]:
        restore = self._PLAIN._restore_size if self._grid_recipe.size else self._PLAIN._restore_costs
        return restore, self._saved_as(), self.__getstate__()
