"""The public methods that every grid shares: squares, hexagons and floors."""

import abc
import dataclasses
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, cast, overload

import numpy as np
from numpy.typing import ArrayLike

from ..._core import checks
from ..._core.kinds import factors_of, kinds_for
from ..._core.saving import Record
from ..._core.types import (
    AnyCell,
    CellLike,
    CellsLike,
    Floats,
    Integer,
    Integers,
    Kinds,
    KindsLike,
    Mask,
    Nodes,
    Number,
    Numbers,
)
from ...kernels.search.sources import CLOSED
from ..base import NodeMap
from ..edges import changes_of, edge_settings
from .editor import GridEditor
from .family import SOURCE, Family, Recipe
from .placement import Placed, Placement
from .sight import each_sees, field_of_view, sees
from .space import GridSpace
from .surroundings import within_steps


class TileMap(Placed, NodeMap[AnyCell, CellLike]):
    """A rectangle of cells, or a stack of them, each with a cost of entry.

    Its tables and masks are map-shaped: indexed `[y, x]`, or on floors `[z, y, x]`.
    """

    _OWN: ClassVar[tuple[str, ...]] = ("_placement", "_grid_family")
    _SPACE: ClassVar[type[GridSpace]] = GridSpace
    _search_space: GridSpace
    _grid_recipe = SOURCE

    @property
    def width(self) -> int:
        """The number of columns."""
        return self._map_shape[-1]

    @property
    def height(self) -> int:
        """The number of rows."""
        return self._map_shape[-2]

    @property
    def costs(self) -> Floats:
        """Each cell's cost, as a read-only, map-shaped float64 view with `inf` on walls. It shows later edits."""
        return self._search_space.map_shaped(checks.read_only(self._search_space.tables.costs))

    @property
    def kinds(self) -> Kinds:
        """Each cell's kind of ground, as a read-only, map-shaped uint8 view. It shows later edits."""
        with self._search_space.tables.lock:
            return self._search_space.map_shaped(checks.read_only(self._search_space.kinds.cells))

    @property
    def version(self) -> int:
        """A number that rises with each edit, even one that changes nothing."""
        return self._search_space.tables.edits

    @property
    def links(self) -> tuple[tuple[AnyCell, AnyCell, float], ...]:
        """The map's links, each as `(a, b, cost)`. A two-way link appears once for each direction."""
        space = self._search_space
        return tuple((space.cell(a), space.cell(b), cost) for a, b, cost, _ in space.links())

    @property
    def link_kinds(self) -> tuple[int, ...]:
        """The kind of each item of `links`."""
        return tuple(kind for _, _, _, kind in self._search_space.links())

    @property
    def edges(self) -> tuple[tuple[AnyCell, AnyCell, float], ...]:
        """The steps that `set_edge` has changed, as `(a, b, cost)` for each direction. A closed one costs `inf`."""
        space = self._search_space
        with space.tables.lock:
            edges = space.tables.rules.edges.table().tolist()
        return tuple((space.cell(a), space.cell(b), cost if cost < CLOSED else math.inf) for cost, a, b in edges)

    def set_cost(self, cell: CellsLike, cost: Numbers) -> None:
        """Change the cost of one cell or of many.

        Args:
            cost: One cost for all the cells, or one for each. Zero, a negative number or `inf` makes a wall.
        """
        space = self._search_space
        if (type(cell) is tuple and len(cell) == 2 and type(cell[0]) is int) or space.is_one(cell):
            node, cost = space.node(cell, "cell"), checks.cost_of(cost)
            self._grid_editor().write_cell(node, cost)
            return
        nodes = space.nodes(cell, "cell")
        costs = checks.cell_costs(checks.numbers_for(cost, len(nodes), "cost"), lambda at: space.cell(int(nodes[at])))
        nodes, lasts = np.unique(nodes[::-1], return_index=True)
        self._grid_editor().write_cells(nodes, costs[::-1][lasts])

    def set_kind(self, cells: CellsLike, kind: KindsLike) -> None:
        """Change the kind of ground of one cell or of many.

        Their costs on this map stay as they are. Only maps from `for_costs` change in cost.

        Args:
            kind: A number from 0 to 255 for all the cells, or one for each.
        """
        nodes = self._search_space.nodes(cells, "cells")
        kinds = kinds_for(kind, nodes.shape, "kind")
        nodes, lasts = np.unique(nodes[::-1], return_index=True)
        self._grid_editor().write_kinds(nodes, kinds[::-1][lasts])

    def set_region(self, top_left: CellLike, costs: ArrayLike, *, kinds: ArrayLike | None = None) -> None:
        """Paste a table of costs onto the map. It must fit.

        Args:
            top_left: The cell that gets the table's first cost.
            costs: A table indexed `[y, x]`.
            kinds: One kind for those cells, or a table of the same shape. Without it, they keep their kinds.
        """
        space = self._search_space
        x, y = space.cell(space.node(top_left, "top_left"))
        patch = checks.costs_of(costs)
        height, width = patch.shape
        if x + width > space.width or y + height > space.height:
            raise ValueError(
                f"a {width}x{height} region at ({x}, {y}) does not fit on the {space.width}x{space.height} map"
            )
        kinds = None if kinds is None else kinds_for(kinds, patch.shape, "kinds")
        self._grid_editor().write((x, y, x + width, y + height), patch, kinds)

    def set_edge(self, a: CellsLike, b: CellsLike, cost: Numbers | None, *, two_way: bool = False) -> None:
        """Close or price the step from cell `a` to its neighbour `b`, to make a fence, a ledge or a conveyor.

        Both cells stay as they are, and either may be a wall at the time.

        Args:
            cost: Exactly what the step costs. `inf` closes it, and None gives it back its ordinary cost.
            two_way: Change the step from `b` to `a` too.
        """
        space = self._search_space
        ends = space.pairs(a, b, ("a", "b"))
        changes = changes_of(ends, edge_settings(cost, len(ends), checks.MAX_COST), checks.flag(two_way, "two_way"))
        self._grid_editor().set_edges(space.checked_steps(changes))

    def add_link(
        self, a: CellsLike, b: CellsLike, cost: Numbers, *, two_way: bool = False, kind: KindsLike = 0
    ) -> None:
        """Add a move from cell `a` to any cell `b`, such as a ladder or a teleporter.

        The link can be used while both its ends are open. It replaces any link from `a` to `b`, which is also how to
        change a link's kind.

        Args:
            cost: Exactly what the move costs.
            two_way: Add the move from `b` to `a` too.
            kind: The kind whose factor the link pays on a map from `for_costs`.
        """
        links = self._search_space.checked_links(a, b, cost, kind)
        self._grid_editor().add_links(links, checks.flag(two_way, "two_way"))

    def remove_link(self, a: CellsLike, b: CellsLike) -> None:
        """Remove the link from `a` to `b`, and the way back too if it was added as two-way.

        Raises:
            ValueError: There is no such link.
        """
        space, editor = self._search_space, self._grid_editor()
        pairs = [(tail, head) for tail, head in space.pairs(a, b, ("a", "b")).tolist()]
        with space.tables.lock:
            for tail, head in pairs:
                if (tail, head) not in space.tables.link_costs:
                    raise ValueError(f"there is no link from {space.cell(tail)} to {space.cell(head)}")
            editor.remove_links(pairs)

    @property
    def regions(self) -> Nodes:
        """A map-shaped array that gives each cell the number of its region, and -1 on walls.

        Two cells are in one region if each can reach the other. Regions are numbered from 0, in the order in which they
        first appear.
        """
        space = self._search_space
        with space.tables.lock:
            labels = space.map_shaped(space.tables.plain().region_of(slice(None))).ravel()
        firsts = np.full(int(labels.max()) + 1, space.size)
        np.minimum.at(firsts, labels, np.arange(len(labels)))
        numbers = np.append(-1, firsts[1:].argsort(kind="stable").argsort(kind="stable")).astype(np.int32)
        return numbers[labels].reshape(space.shape)

    @overload  # type: ignore[override]
    def connected(self, a: Sequence[Integer], b: Sequence[Integer]) -> bool: ...  # type: ignore[overload-overlap]
    @overload
    def connected(self, a: CellsLike, b: CellsLike) -> Mask: ...
    def connected(self, a: CellsLike, b: CellsLike) -> bool | Mask:
        """Return whether there is a route from `a` to `b`. Many pairs give an array of booleans.

        One-way links and edges count only in their own direction.
        """
        space = self._search_space
        if space.is_one(a) and space.is_one(b):
            return super().connected(cast(CellLike, a), cast(CellLike, b))
        starts, goals = space.pairs(a, b, ("a", "b")).T
        with space.tables.lock:
            return space.tables.plain().connections.leads(starts, goals)

    def around(self, cells: CellsLike, steps: Integer = 1) -> Mask:
        """Return a map-shaped mask of the cells within so many steps of one cell or of many.

        Steps are counted as on an empty map, as they are for `within`, so the mask includes walls.
        """
        space = self._search_space
        return within_steps(space, space.nodes(cells, "cells"), checks.integer(steps, "steps", 0))

    def random_cells(self, n: Integer, *, reachable_from: CellLike | None = None, seed: Integer | None = None) -> Nodes:
        """Return an array of `n` random open cells. Each is equally likely, so one may come up twice.

        Args:
            reachable_from: Choose only among the cells that have a route from this one.
            seed: The same seed and map give the same cells.

        Raises:
            ValueError: There are no cells to choose from.
        """
        space, n = self._search_space, checks.integer(n, "n", 0)
        if n > checks.MAX_NODES:
            raise ValueError(f"n must be at most {checks.MAX_NODES:,}, not {n:,}")
        start = None if reachable_from is None else space.node(reachable_from, "reachable_from")
        rng = np.random.default_rng(None if seed is None else checks.integer(seed, "seed", 0))
        with space.tables.lock:
            labels = (snapshot := space.tables.plain()).region_of(slice(None))
            is_chosen = labels != 0 if start is None else (labels != 0) & np.isin(labels, snapshot.regions_from(start))
        if n and not is_chosen.any():
            raise ValueError(
                "the map is all wall" if start is None else f"reachable_from {space.cell(start)} is a wall"
            )
        return space.cells(rng.choice(np.flatnonzero(is_chosen), n).astype(np.int32))

    def would_disconnect(self, cells: CellsLike, sources: CellsLike, targets: CellsLike) -> bool:
        """Return whether walls on `cells` would leave some source with no route to any target.

        The answer is also true if a source has no route already. The map is not changed.
        """
        space = self._search_space
        walls = space.barred(np.unique(space.nodes(cells, "cells")))
        return space.tables.would_disconnect(walls, space.nodes(sources, "sources"), space.nodes(targets, "targets"))

    @overload
    def nearest_open(self, cell: Sequence[Integer]) -> AnyCell | None: ...
    @overload
    def nearest_open(self, cell: Iterable[Sequence[Integer]] | Iterable[Integers]) -> Nodes | None: ...
    def nearest_open(self, cell: CellsLike) -> AnyCell | Nodes | None:
        """Return the open cell that is nearest to a cell in a straight line, or None if the map is all wall.

        Many cells give an array.
        """
        space = self._search_space
        nodes = space.nodes(cell, "cell")
        with space.tables.lock:
            space.tables.plain().connections.move_to_open(nodes)
        if len(nodes) and nodes[0] < 0:
            return None
        return space.cell(int(nodes[0])) if space.is_one(cell) else space.cells(nodes)

    @overload
    def line_of_sight(self, a: Sequence[Integer], b: Sequence[Integer]) -> bool: ...  # type: ignore[overload-overlap]
    @overload
    def line_of_sight(self, a: CellsLike, b: CellsLike) -> Mask: ...
    def line_of_sight(self, a: CellsLike, b: CellsLike) -> bool | Mask:
        """Return whether the line between the centres of two cells is free of walls and fences.

        It is false if either end is a wall. Many lines give an array of booleans. A line takes the short way round a
        seam, and ignores links. On hexagons, a line along a border may lean to either side.
        """
        space = self._search_space
        if space.is_one(a) and space.is_one(b):
            return sees(space, space.node(a, "a"), space.node(b, "b"))
        return each_sees(space, space.pairs(a, b, ("a", "b")))

    def visible(self, cell: CellLike, radius: Number | None = None) -> Mask:
        """Return a map-shaped mask of what can be seen from a cell, including the walls that stop the view.

        If one open cell sees another, that one sees it too. On a map that wraps, the view reaches halfway round.

        Args:
            radius: How far the view reaches. It is measured in a straight line, or on hexagons in steps.
        """
        space = self._search_space
        radius = math.inf if radius is None else checks.number(radius, "radius", 0)
        return field_of_view(space, space.node(cell, "cell"), radius)

    def is_clear(self, path: CellsLike) -> bool:
        """Return whether a `Path`, or an array of cells, can be walked on the map as it is now. An empty one cannot."""
        space = self._search_space
        route = space.nodes(path, "path")
        with space.tables.lock:
            return len(route) > 0 and bool(space.route_costs(route)[-1] < math.inf)

    @property
    def _hex_layout(self) -> str | None:
        return self._search_space.options.get("layout")

    @property
    def _map_shape(self) -> tuple[int, ...]:
        return self._search_space.shape

    def _grid_editor(self) -> GridEditor:
        return self._search_space.editor

    def _start_with(self, space: GridSpace) -> None:
        self._search_space, self._grid_family = space, Family(space, self._derived_class())

    @staticmethod
    @abc.abstractmethod
    def _derived_class() -> type[Any]:
        """Return the class of the read-only grids that are derived from this one. It must inherit from `Derived`."""

    def _source_grid(self) -> Any:
        """The grid that can be edited: this one, or the one that it is derived from."""
        return self

    def _derive_grid(self, wanted: Recipe) -> Any:
        return self._grid_family.derive(self._source_grid(), self._grid_recipe, wanted)

    def _restore_derived(self, wanted: Recipe, prepared: bool, hierarchy: int | None, envelope: Record | None) -> Any:
        preparation = {"prepared": prepared, "hierarchy": hierarchy, "envelope": envelope}
        return self._grid_family.restore(self._source_grid(), self._grid_recipe.then(wanted), preparation)

    @classmethod
    def _restore_costs(cls, parent: "TileMap", factors: Mapping[int, float], *preparation: Any) -> Any:
        """Load a grid that `for_costs` made. Saved games refer to this method by name, so it must not be renamed."""
        return cls._restore_derived(parent, Recipe(factors_of(factors)), *preparation)

    def _prepare(self, hierarchy: bool, max_bytes: int) -> None:
        with self._search_space.tables.lock:
            self._grid_family.build_dependents(self._grid_recipe)
            super()._prepare(hierarchy, max_bytes)
            self._search_space.editor.prepare_dependents(hierarchy, max_bytes)

    def _record(self) -> Record:
        return {**super()._record(), "placement": dataclasses.asdict(self._placement)}

    def _restore(self, record: Record) -> None:
        self._start_with(self._SPACE.from_record(record, type(self).__name__))
        self._placement = Placement(**record["placement"])

    def __repr__(self) -> str:
        options = "".join(f", {name}={value!r}" for name, value in self._search_space.options.items())
        return f"<{type(self).__name__} {self._search_space.extent}{options}>"
