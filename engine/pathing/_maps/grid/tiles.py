"""What users see of both square and hexagonal grids."""

import dataclasses
import math
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ..._core import checks
from ..._core.saving import Record
from ..._core.types import NOWHERE, Cell, CellLike, CellsLike, Floats, Number
from ...kernels.grid.sight import can_see
from ..base import Map
from .boxes import box_of
from .editor import GridEditor
from .placement import Placed, Placement
from .space import GridSpace


class TileMap(Placed, Map[Cell, CellLike]):
    """A rectangle of cells, each with a cost of entry."""

    _OWN: ClassVar[tuple[str, ...]] = (*Map._OWN, "_placement")
    _search_space: GridSpace

    @property
    def width(self) -> int:
        return self._search_space.width

    @property
    def height(self) -> int:
        return self._search_space.height

    @property
    def costs(self) -> Floats:
        """A read-only view of the costs, indexed `[y, x]`, with `inf` on walls. It shows later edits."""
        return checks.read_only(self._search_space.tables.costs)

    @property
    def version(self) -> int:
        """A number that rises with each edit."""
        return self._search_space.tables.edits

    @property
    def links(self) -> tuple[tuple[Cell, Cell, float], ...]:
        """Each link as `(a, b, cost)`. A two-way link appears once for each direction."""
        space = self._search_space
        with space.tables.lock:
            return tuple((space.cell(a), space.cell(b), cost) for (a, b), cost in space.tables.link_costs.items())

    def set_cost(self, cell: CellLike, cost: Number) -> None:
        """Change one cell. Zero, a negative number or `inf` makes it a wall."""
        space = self._search_space
        box, cost = box_of(space.lattice, space.node(cell, "cell")), checks.cost_of(cost)
        self._grid_editor().write(box, cost)

    def set_region(self, top_left: CellLike, costs: ArrayLike) -> None:
        """Paste a table of costs, indexed `[y, x]`, with its first cell at `top_left`."""
        space = self._search_space
        x, y = space.cell(space.node(top_left, "top_left"))
        patch = checks.costs_of(costs)
        height, width = patch.shape
        if x + width > space.width or y + height > space.height:
            raise ValueError(
                f"a {width}x{height} region at ({x}, {y}) does not fit on the {space.width}x{space.height} map"
            )
        self._grid_editor().write((x, y, x + width, y + height), patch)

    def add_link(self, a: CellLike, b: CellLike, cost: Number, *, two_way: bool = False) -> None:
        """Allow a move from `a` to `b` for exactly `cost`, while both are open. It replaces any such link."""
        link = self._search_space.checked_link(a, b, cost, two_way)
        self._grid_editor().add_link(*link)

    def remove_link(self, a: CellLike, b: CellLike) -> None:
        """Remove the link from `a` to `b`, and the way back too if it was added as two-way."""
        space = self._search_space
        tail, head = space.node(a, "a"), space.node(b, "b")
        with space.tables.lock:
            if (tail, head) not in space.tables.link_costs:
                raise ValueError(f"there is no link from {space.cell(tail)} to {space.cell(head)}")
            self._grid_editor().remove_link(tail, head)

    def would_disconnect(self, cells: CellsLike, sources: CellsLike, targets: CellsLike) -> bool:
        """Would walls on `cells` leave some source with no route to any target? The map is not changed."""
        space = self._search_space
        walls = space.barred(np.unique(space.nodes(cells, "cells")))
        return space.tables.would_disconnect(walls, space.nodes(sources, "sources"), space.nodes(targets, "targets"))

    def nearest_open(self, cell: CellLike) -> Cell | None:
        """The open cell nearest this one in a straight line: itself if it is open, None if the map is all wall."""
        space = self._search_space
        node = space.node(cell, "cell")
        with space.tables.lock:
            found = space.tables.plain().connections.nearest(node, node, NOWHERE, NOWHERE)
        return space.cell(found) if found >= 0 else None

    def line_of_sight(self, a: CellLike, b: CellLike) -> bool:
        """Is the line between the centres of two cells free of walls, their own included?"""
        space = self._search_space
        one, other = space.node(a, "a"), space.node(b, "b")
        with space.tables.lock:
            steps = space.tables.plain().forward
            return can_see(steps, space.corners(steps), one, other)

    def is_clear(self, path: CellsLike) -> bool:
        """Can this path, or this array of cells, be walked on the map as it is? An empty one cannot."""
        space = self._search_space
        route = space.nodes(path, "path")
        with space.tables.lock:
            return len(route) > 0 and bool(space.route_costs(route)[-1] < math.inf)

    @property
    def _hex_layout(self) -> str | None:
        return self._search_space.options.get("layout")

    def _grid_editor(self) -> GridEditor:
        return self._search_space.editor

    def _record(self) -> Record:
        return {**super()._record(), "placement": dataclasses.asdict(self._placement)}

    def _restore(self, record: Record) -> None:
        self._search_space = GridSpace.from_record(record, type(self).__name__)
        self._placement = Placement(**record["placement"])

    def __repr__(self) -> str:
        options = "".join(f", {name}={value!r}" for name, value in self._search_space.options.items())
        return f"<{type(self).__name__} {self.width}x{self.height}{options}>"
