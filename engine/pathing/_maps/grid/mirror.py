"""A private copy of a grid, on which a long search can finish whatever happens to the real one."""

from typing import Any

from ..._core.types import Floats, Integers
from ..._search.accelerator import Allowance, Backlog
from ..space import Mirror
from .boxes import differences, whole_map
from .edge_set import EdgeSet
from .links import costs_of_links
from .tables import GridTables


class GridMirror(Mirror):
    """A copy of a grid's costs, links and edges, with tables of its own. It can catch up a little at a time."""

    tables: GridTables

    def __init__(self, original: GridTables, costs: Floats, links: EdgeSet, edges: EdgeSet) -> None:
        """Start with a copy of these flat costs, and with these links and edges."""
        self.costs, self.links, self.edges = costs.copy(), links, edges
        self.tables = original.blank(self.costs).with_moves(costs_of_links(links.table()), edges)
        self.tables.fresh()
        self._original, self._version = original, original.version
        self._backlog = Backlog(0.1, 1)

    def paste(self, nodes: Integers, costs: Floats) -> None:
        if len(nodes):
            self.tables.retire()
            self.tables.write_cells(nodes, costs)

    def paste_moves(self, links: EdgeSet, edges: EdgeSet) -> None:
        if changes := costs_of_links(self.links.changes_to(links)):
            self.tables.retire()
            self.tables.set_links(changes)
        if len(news := self.edges.changes_to(edges)):
            self.tables.retire()
            self.tables.set_edges(news)
        self.links, self.edges = links, edges

    def copy(self, snapshot: Any, allowance: Allowance) -> bool:
        lattice, costs = self.tables.lattice, snapshot.forward.costs
        boxes = self._original.changes_since(self._version) if self._version >= 0 else None
        self._version = -1  # If this is interrupted, the next copy looks at every cell.
        if boxes is None:
            self._backlog.clear()
        self._backlog.add(whole_map(lattice) if boxes is None else boxes)
        while self._backlog and allowance.left > 0:
            nodes = differences(lattice, self.costs, costs, self._backlog.take(allowance))
            self.paste(nodes, costs[nodes])
        self.paste_moves(snapshot.links, snapshot.edges)
        self._version = snapshot.version
        return not self._backlog
