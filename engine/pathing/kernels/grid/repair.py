"""Bringing a grid's plain tables up to date after its costs have changed."""

from typing import Any, NamedTuple

from ..runtime.compiler import kernel
from .boxes import grow
from .extremes import repair_extremes
from .lattice import Lattice
from .neighbours import update_neighbours
from .regions import Chunks, note_walls


class PlainTables(NamedTuple):
    """The tables that every grid has, as opposed to its accelerators."""

    lattice: Lattice
    costs: Any  # `costs`, `rules` and `around` are as in `Steps`.
    rules: Any
    around: Any
    pattern_counts: Any  # int64: the open cells that have each pattern of neighbours
    extremes: Any
    chunks: Chunks


@kernel
def repair_cells(tables: PlainTables, boxes: Any, grown: Any) -> tuple[int, float, float]:
    """Update the tables for the costs inside some boxes, except for `settle`. `grown` is the `out` of `grow_boxes`.

    Returns the number of grown boxes, and the least and the greatest finite cost on the map.
    """
    lattice, costs = tables.lattice, tables.costs
    count = grow(lattice, boxes, grown)
    update_neighbours(lattice, costs, tables.rules, tables.around, tables.pattern_counts, grown[:count])
    note_walls(lattice, tables.chunks, tables.around, costs, boxes)
    least, greatest = repair_extremes(costs, lattice.width, tables.extremes, boxes)
    return count, least, greatest
