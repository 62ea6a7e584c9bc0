"""How the tables of a derived grid come from those of its source."""

import abc
import dataclasses
from collections.abc import Mapping

import numpy as np

from ..._core.types import NOWHERE, Box, EdgeTable, Floats, Integers
from ...kernels.grid.lattice import Lattice
from ..edges import NO_EDGES, ends_of
from .boxes import boxes_of, nodes_in
from .tables import GridTables

MOST_BOXES = 256  # With more boxes than this, it is quicker to treat the one box round them all.


@dataclasses.dataclass
class Change:
    """What one edit has done to a grid."""

    nodes: Integers = dataclasses.field(default_factory=lambda: NOWHERE)  # The cells with a new cost or kind, sorted
    edges: EdgeTable = dataclasses.field(default_factory=lambda: NO_EDGES)
    links: Mapping[tuple[int, int], float] = dataclasses.field(default_factory=dict)  # inf for one that has gone
    cover: list[Box] | None = None  # What `boxes` returns, once that is known

    def boxes(self, lattice: Lattice) -> list[Box]:
        """A few boxes that cover the nodes and both ends of the edges."""
        if self.cover is None:
            nodes = np.union1d(self.nodes, ends_of(self.edges)) if len(self.edges) else self.nodes
            boxes = boxes_of(lattice, nodes)
            if len(boxes) > MOST_BOXES:
                boxes = np.array([[*boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0)]])
            self.cover = [(x0, y0, x1, y1) for x0, y0, x1, y1 in boxes.tolist()]
        return self.cover


class Derivation(abc.ABC):
    """The rule that gives a derived grid its costs, edges and links, from those of the grid that it follows.

    Its methods only work out what is new. `GridEditor` writes that, and passes it on to the derived grid's own
    dependents.
    """

    @abc.abstractmethod
    def costs_in(self, source: GridTables, box: Box) -> Floats:
        """The derived grid's costs inside a box."""

    @abc.abstractmethod
    def new_edges(self, source: GridTables, derived: GridTables, change: Change) -> EdgeTable:
        """The changes that the derived grid's edges need after an edit, once its costs are right."""

    def reach(self, lattice: Lattice, box: Box) -> list[Box]:
        """The boxes of the derived grid whose costs an edit inside a box can change."""
        return [box]

    def link_cost(self, pair: tuple[int, int], cost: float) -> float:
        """What a link of the source costs on the derived grid. inf stands for no link, on either."""
        return cost

    def reached(self, lattice: Lattice, change: Change) -> list[Box]:
        """The boxes of the derived grid whose costs an edit can have changed. They may overlap."""
        return [part for box in change.boxes(lattice) for part in self.reach(lattice, box)]

    def new_costs(self, source: GridTables, derived: GridTables, change: Change) -> tuple[Integers, Floats]:
        """The nodes of the derived grid whose costs an edit changes, sorted and distinct, and their new costs."""
        found = []
        for box in self.reached(source.lattice, change):
            costs = self.costs_in(source, box)
            differs = costs != derived.costs[box[1] : box[3], box[0] : box[2]]
            found.append((nodes_in(source.lattice, box)[differs.ravel()], costs[differs]))
        if len(found) == 1:
            return found[0]
        nodes, firsts = np.unique(np.concatenate([nodes for nodes, _ in found]), return_index=True)
        return nodes, np.concatenate([costs for _, costs in found])[firsts]
