"""A grid as queries and crowds see it."""

import math
import weakref
from collections.abc import Callable, Collection
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._core import checks
from ..._core.kinds import Factors, kind_of, kinds_for
from ..._core.saving import GRID_FORMAT, Record, pack, unpack
from ..._core.types import Diagonal, EdgeTable, Floats, Integers, Kinds, Mask, Nodes, Wrap
from ..._search.searcher import Searcher, address_of_mask
from ..._search.snapshot import Snapshot
from ...kernels.grid.lattice import COMPASS, EVEN_Q, EVEN_R, ODD_Q, ODD_R, SQUARE, STRAIGHTS, Lattice
from ...kernels.grid.nearest import Eligible, measure_gaps
from ..base import space_of
from ..edges import edges_from, edges_record
from ..space import SearchSpace
from .derivation import Derivation
from .discs import Disc
from .editor import GridEditor, Link
from .footprints import Square, anchors_over, greatest_under, is_under
from .kinds import GridKinds, Scaling
from .links import axial_coordinates
from .mirror import GridMirror
from .tables import GridSnapshot, GridTables

_LAYOUTS = {"odd-r": ODD_R, "even-r": EVEN_R, "odd-q": ODD_Q, "even-q": EVEN_Q}
DISC_OPTIONS = {"diagonal": "no_cut", "diagonal_cost": math.sqrt(2), "wrap": None}  # Whatever the source's are
_FEW = 1024  # Fewer tuples than this are quicker to read one by one than as an array.


def _checked(options: Record) -> Record:
    if "layout" in options:
        return {"layout": checks.choice(options["layout"], "layout", _LAYOUTS)}
    return {
        "diagonal": checks.choice(options["diagonal"], "diagonal", get_args(Diagonal)),
        "diagonal_cost": checks.number(options["diagonal_cost"], "diagonal_cost", 1, 2),
        "wrap": checks.choice(options["wrap"], "wrap", (None, *get_args(Wrap))),
    }


class GridSpace(SearchSpace):
    """The `SearchSpace` of a grid, with its tables and its editor.

    `options` are the rules of movement of a `Grid` or of a `HexGrid`. A derived space shares the kinds of its `parent`,
    and keeps the parent alive, since edits reach it that way.
    """

    tables: GridTables
    derivation: Derivation | None = None  # How it follows another grid, if it does
    rows_are_cells = True
    axes = "(x, y)"  # For errors

    def __init__(
        self,
        costs: ArrayLike,
        options: Record,
        kinds: ArrayLike | None = None,
        unit_size: int = 1,
        parent: "GridSpace | None" = None,
    ) -> None:
        self.options = _checked(options)
        self.unit_size, self._parent = unit_size, parent
        table, cells, pitch = self._lay_out(costs, kinds)
        self.kinds: GridKinds = parent.kinds if parent else GridKinds(table.shape, cells)
        self.height, self.width = table.shape  # Of the lattice
        self.rule, wrap = self.options.get("diagonal", "always"), self.options.get("wrap") or ""
        layout = _LAYOUTS.get(self.options.get("layout", ""), SQUARE)
        joins = COMPASS if self.rule == "always" else STRAIGHTS
        self.lattice = Lattice(self.width, self.height, "x" in wrap, "y" in wrap, layout, joins, pitch)
        super().__init__(table.shape, GridTables(self.lattice, table, self.rule, self.options.get("diagonal_cost", 1)))
        self.editor = GridEditor(self.tables, self.kinds)
        self._pricer: Searcher | None = None
        self._discs: weakref.WeakValueDictionary[float, GridSpace] = weakref.WeakValueDictionary()

    def _lay_out(self, costs: ArrayLike, kinds: ArrayLike | None) -> tuple[Floats, Kinds | None, int]:
        """Check a user's costs and kinds, and copy them into the shape of the lattice. Also returns its pitch."""
        table = checks.costs_of(costs)
        return table, None if kinds is None else kinds_for(kinds, table.shape, "kinds"), 0

    @property
    def extent(self) -> str:
        """The map's size as text, such as "7x2"."""
        return "x".join(map(str, self.shape[::-1]))

    def cell(self, node: int) -> Any:
        return node % self.width, node // self.width

    def node(self, value: Any, role: str) -> int:
        return checks.node_of(self.width, self.height, value, role)

    def node_reader(self) -> Callable[[Any, str], int]:
        width, height = self.width, self.height

        def read(cell: Any, role: str) -> int:
            if type(cell) is tuple and len(cell) == 2:
                x, y = cell
                if type(x) is int and type(y) is int and 0 <= x < width and 0 <= y < height:
                    return y * width + x
            return checks.node_of(width, height, cell, role)

        return read

    def each_node(self, values: Collection[Any], role: str) -> list[int]:
        return self._plain_nodes(values) or super().each_node(values, role)

    def _plain_nodes(self, values: Collection[Any]) -> list[int]:
        """The nodes of some cells, if all are tuples of two Python integers and on the map. Otherwise an empty list."""
        width, height, nodes = self.width, self.height, []
        for cell in values:
            if type(cell) is not tuple or len(cell) != 2:
                return []
            x, y = cell
            if type(x) is not int or type(y) is not int or not (0 <= x < width and 0 <= y < height):
                return []
            nodes.append(y * width + x)
        return nodes

    def nodes(self, values: Any, role: str) -> Nodes:
        if type(values) in (list, set) and len(values) < _FEW and (nodes := self._plain_nodes(values)):
            return np.array(nodes, np.int32)
        return self._array_nodes(values, role)

    def _array_nodes(self, values: Any, role: str) -> Nodes:
        return checks.nodes_of(self.width, self.height, values, role)

    def is_one(self, values: Any) -> bool:
        return checks.is_one_cell(values)

    def cells(self, nodes: Nodes) -> Nodes:
        cells = np.empty((len(nodes), 2), np.int32)
        np.divmod(nodes, self.width, out=(cells[:, 1], cells[:, 0]))
        return cells

    def numbers(self, cells: Nodes) -> Nodes:
        return cells[:, 1] * self.width + cells[:, 0]

    def from_rows(self, written: Nodes) -> Nodes:
        return written

    def level_vectors(self, vectors: NDArray[Any]) -> NDArray[Any]:
        """Give `(n, 2)` horizontal vectors as many columns as a cell has. On floors, that adds a z of 0."""
        return vectors

    def gaps(self, origin: int, nodes: Nodes) -> Floats:
        gaps = np.empty(len(nodes))
        measure_gaps(self.lattice, origin, nodes, gaps)
        return gaps

    def fewest_steps(self, origin: int, nodes: Nodes) -> int:
        if (lattice := self.lattice).layout != SQUARE:
            places = axial_coordinates(lattice, np.append(nodes, origin))
            u, v = (places[:-1] - places[-1]).T
            return int((abs(u) + abs(v) + abs(u + v)).argmin())
        (ys, xs), (y, x) = np.divmod(nodes, self.width), divmod(origin, self.width)
        across, down = abs(xs - x), abs(ys - y)
        if lattice.wrap_x:
            across = np.minimum(across, self.width - across)
        if lattice.wrap_y:
            down = np.minimum(down, self.height - down)
        steps = across + down if self.rule == "never" else np.maximum(across, down)
        if pitch := lattice.pitch:
            steps[xs // pitch != x // pitch if lattice.wrap_y else ys // pitch != y // pitch] = self.size
        return int(steps.argmin())

    def nearest(self, snapshot: Snapshot, targets: Nodes, start: int, excluded: Nodes, mask: Mask | None) -> Nodes:
        assert isinstance(snapshot, GridSnapshot)
        eligible = Eligible(snapshot.regions_from(start), excluded, address_of_mask(mask), start)
        return snapshot.connections.nearest(targets, eligible)

    def zone_size(self, within: int) -> int:
        return (2 * within + 1) ** 2

    def barred(self, walls: Nodes, start: int | None = None) -> Nodes:
        if self.unit_size == 1:
            return super().barred(walls, start)
        if start is not None:
            walls = walls[~is_under(self.lattice, walls, self.unit_size, start)]
        return anchors_over(self.lattice, np.sort(walls), self.unit_size)

    def spread_costs(self, nodes: Integers, costs: Floats) -> tuple[Integers, Floats]:
        return (nodes, costs) if self.unit_size == 1 else greatest_under(self.lattice, nodes, costs, self.unit_size)

    def mirror(self, snapshot: Any) -> GridMirror:
        return GridMirror(self.tables, snapshot.forward.costs, snapshot.links, snapshot.edges)

    def for_size(self, n: int) -> "GridSpace":
        """A new space for units of n×n cells, which follows this one's edits. For a holder of the lock."""
        return self._derived(Square(n), self.options, n)

    def for_costs(self, factors: Factors) -> "GridSpace":
        """A new space in which kinds have these factors, which follows this one's edits. For a holder of the lock."""
        return self._derived(Scaling(self.kinds, factors), self.options, 1)

    def for_disc(self, radius: float) -> "GridSpace":
        """The space in which routes are planned for discs of a radius. For a holder of the lock.

        There is one for each radius, and it follows this one's edits. Its `derivation` is a `Disc`.
        """
        if (space := self._discs.get(radius)) is None:
            space = self._discs[radius] = self._derived(Disc(radius, self.size), DISC_OPTIONS, 1)
        return space

    def _derived(self, derivation: Derivation, options: Record, unit_size: int) -> "GridSpace":
        costs = derivation.costs_in(self.tables, (0, 0, self.width, self.height))
        space = type(self)(self.map_shaped(costs) < np.inf, options, None, unit_size, self)
        space.tables.costs[...], space.derivation = costs, derivation  # Unchecked, since they are not a user's
        self.editor.add_dependent(space.editor, derivation)
        return space

    def links(self) -> list[Link]:
        """The links, in the order of the source's, whatever edits have closed and opened them here."""
        with self.tables.lock:
            costs = self.tables.link_costs
            return [(*pair, costs[pair], kind) for pair, kind in self.kinds.links.items() if pair in costs]

    def route_costs(self, route: Nodes) -> Floats:
        """The cost of a route up to each of its cells; inf from where it is broken. For a holder of the lock."""
        snapshot = self.tables.plain()
        self._pricer = self._pricer or Searcher(0, snapshot)
        self._pricer.fit(snapshot)
        return self._pricer.route_costs(snapshot, route)

    def region_sizes(self) -> NDArray[np.int64]:
        with self.tables.lock:
            labels = self.tables.plain().region_of(slice(None))
            return np.unique(labels[labels != 0], return_counts=True)[1]

    def record(self) -> Record:
        tables = self.tables
        record = {
            **tables.preparation.record(tables),
            "shape": self.shape,
            "costs": pack(self.map_shaped(tables.costs), "<f8"),
            "kinds": pack(self.map_shaped(self.kinds.cells), "u1") if self.kinds.are_used else None,
            "links": [(a, b, cost, (a, b) in self.editor.two_way, kind) for a, b, cost, kind in self.links()],
            "set_edges": edges_record(tables.rules.edges.table()),
            "version": tables.edits,
            "options": self.options,
        }
        # A saved game holds a big unit's grid by way of its parent, so only a worker is sent this size.
        return GRID_FORMAT.stamp(record | ({"unit_size": self.unit_size} if self.unit_size > 1 else {}))

    @classmethod
    def from_record(cls, record: Record, what: str) -> Self:
        record = GRID_FORMAT.upgrade(record, what)
        costs = unpack(record["costs"], "<f8").reshape(record["shape"])
        kinds = None if record["kinds"] is None else unpack(record["kinds"], "u1").reshape(record["shape"])
        space = cls(costs, record["options"], kinds, record.get("unit_size", 1))
        for a, b, cost, two_way, kind in record["links"]:
            space.editor.add_links(space.checked_links(space.cell(a), space.cell(b), cost, kind), bool(two_way))
        space.editor.set_edges(space.checked_steps(edges_from(record["set_edges"], space.size)))
        space.tables.edits = record["version"]
        space.tables.restore_preparation(record)
        return space

    def checked_links(self, a: Any, b: Any, cost: Any, kind: Any) -> list[Link]:
        if self.is_one(a) and self.is_one(b):
            links = [(self.node(a, "a"), self.node(b, "b"), cost, kind_of(kind))]
        else:
            ends = self.pairs(a, b, ("a", "b"))
            costs, kinds = checks.numbers_for(cost, len(ends), "cost"), kinds_for(kind, (len(ends),), "kind")
            links = list(zip(*ends.T.tolist(), costs.tolist(), kinds.tolist(), strict=True))
        for tail, head, _, _ in links:
            if tail == head:
                raise ValueError(f"a link must join two cells, but both ends are {self.cell(tail)}")
        return [(a, b, checks.number(cost, "a link's cost", 0, checks.MAX_COST), kind) for a, b, cost, kind in links]

    def checked_steps(self, edges: EdgeTable) -> EdgeTable:
        if pair := self.tables.rules.non_step(edges):
            a, b = map(self.cell, pair)
            raise ValueError(f"{a} and {b} are not neighbours on this grid; to join any two cells, use add_link")
        return edges


def grid_space_of(grid: object) -> GridSpace | None:
    """The space of a grid, or None for another kind of map."""
    space = space_of(grid)
    return space if isinstance(space, GridSpace) else None
