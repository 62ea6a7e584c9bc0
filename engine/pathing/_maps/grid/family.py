"""A grid's family: the grid itself, and the read-only grids that `for_costs` and `for_size` derive from it.

A *recipe* holds the arguments of those calls, and a family has one member for each. A member's tables are built when it
is first read. If its parent is prepared they are built at once, since ties depend on when that happened. Factors come
before sizes, so no member is more than two derivations from the source.
"""

import functools
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

from ..._core.kinds import Factors, product_of
from ..._core.saving import Record
from ..base import space_of
from .placement import Placement
from .space import GridSpace

_UNPREPARED = {"prepared": False, "hierarchy": None, "envelope": None}


class Recipe(NamedTuple):
    """The arguments that define a derived grid: the factors of `for_costs`, and the size of `for_size`.

    Factors are applied first, so that no part of a big unit stands on a closed kind.
    """

    factors: Factors | None = None
    size: int | None = None

    def then(self, other: "Recipe") -> "Recipe":
        """The one recipe that has the effect of applying this one and then `other`."""
        has_factors = self.factors is not None or other.factors is not None
        return Recipe(
            product_of(self.factors or (), other.factors or ()) if has_factors else None,
            self.size + other.size - 1 if self.size and other.size else self.size or other.size,
        )

    @property
    def parent(self) -> "Recipe":
        """The recipe of the grid that this one follows."""
        return Recipe(self.factors) if self.size else SOURCE


SOURCE = Recipe()  # The empty recipe, which stands for the grid that can be edited


class Family:
    """The cache of the grids that are derived from one source. It keeps one for each recipe, while that is in use.

    A member has no `GridSpace`, and so takes almost no memory, until it is first read. The paths on a prepared grid
    depend on when it was prepared, so a member whose parent is prepared always has one.
    """

    def __init__(self, space: GridSpace, new_member: Callable[["Family", Any, Any, Recipe], Any]) -> None:
        self._lock, self._new_member = space.tables.lock, new_member
        self._members: weakref.WeakValueDictionary[Recipe, Any] = weakref.WeakValueDictionary()
        # Spaces are cached apart from members, since a queue may hold a space after its grid has gone.
        self._spaces: weakref.WeakValueDictionary[Recipe, GridSpace] = weakref.WeakValueDictionary()
        self._spaces[SOURCE] = space

    def derive(self, source: Any, asker: Recipe, wanted: Recipe) -> Any:
        """Return the grid that results from applying `wanted` to the member whose recipe is `asker`.

        If that grid is new and is prepared, its tables are built now.
        """
        with self._lock:
            is_new = (recipe := asker.then(wanted)) not in self._members
            member = self._member(source, recipe)
            if is_new and self._is_prepared(asker) and not self._is_prepared(recipe):
                space_of(member).tables.prepare_like(self._spaces[asker].tables)
            if is_new and self._is_prepared(recipe):
                space_of(member).tables.fresh()
            return member

    def restore(self, source: Any, recipe: Recipe, preparation: Record) -> Any:
        """Return a member for a saved game that is being loaded. Its tables are left to its first query."""
        with self._lock:
            member = self._member(source, recipe)
            if preparation != _UNPREPARED or recipe in self._spaces:
                space_of(member).tables.restore_preparation(preparation)
            return member

    def preparation(self, recipe: Recipe) -> Record:
        """How a member is prepared, as a saved game holds it."""
        with self._lock:
            space = self._spaces.get(recipe)
            return _UNPREPARED if space is None else space.tables.preparation.record(space.tables)

    def space(self, recipe: Recipe) -> GridSpace:
        """The space of a member, which is made if it has none."""
        with self._lock:
            if (space := self._spaces.get(recipe)) is None:
                parent = self.space(recipe.parent)
                space = parent.for_size(recipe.size) if recipe.size else parent.for_costs(recipe.factors or ())
                self._spaces[recipe] = space
            return space

    def build_dependents(self, recipe: Recipe) -> None:
        """Give spaces to the members derived from one that is about to be prepared. For a holder of the lock."""
        for own, member in list(self._members.items()):
            if recipe in (SOURCE, own.parent):
                space_of(member)

    def _member(self, source: Any, recipe: Recipe) -> Any:
        if (member := source if recipe == SOURCE else self._members.get(recipe)) is None:
            member = self._new_member(self, source, self._member(source, recipe.parent), recipe)
            if recipe in self._spaces or self._is_prepared(recipe.parent):
                space_of(member)
            self._members[recipe] = member
        return member

    def _is_prepared(self, recipe: Recipe) -> bool:
        return (space := self._spaces.get(recipe)) is not None and bool(space.tables.preparation)


class Derived:
    """A mixin for derived grids. It makes them read-only, and fetches their space when that is first needed."""

    _OWN: Any = ("_grid_source", "_parent", "_grid_recipe")
    _search_space: Any = functools.cached_property(lambda self: self._grid_family.space(self._grid_recipe))

    def __init__(self, family: Family, source: Any, parent: Any, recipe: Recipe) -> None:
        self._grid_family, self._grid_source, self._parent, self._grid_recipe = family, source, parent, recipe

    @property
    def _placement(self) -> Placement:
        return self._grid_source._placement

    @_placement.setter
    def _placement(self, placement: Placement) -> None:
        self._grid_editor()

    def _source_grid(self) -> Any:
        return self._grid_source

    def _grid_editor(self) -> NoReturn:
        call = "for_size" if self._grid_recipe.size else "for_costs"
        raise TypeError(f"a grid from {call}() is read-only; edit the grid that it came from")

    def _saved_as(self) -> tuple[object, ...]:
        """The arguments from which `_restore_size` or `_restore_costs` makes this grid again."""
        factors, size = recipe = self._grid_recipe
        return self._parent, size or dict(factors or ()), *self._grid_family.preparation(recipe).values()
