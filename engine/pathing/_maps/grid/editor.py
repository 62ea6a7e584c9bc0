"""Edits of a grid, and of the derived grids that follow it."""

import math
import weakref
from collections.abc import Iterable, Mapping

import numpy as np

from ..._core.types import NO_COSTS, NOWHERE, Box, EdgeTable, Floats, Integers, Kinds, Mask, one_node
from ..._search.hierarchy.table import TooBig
from ..edges import NO_EDGES
from .boxes import box_of, nodes_in
from .derivation import MOST_BOXES, Change, Derivation
from .kinds import GridKinds
from .tables import GridTables

Link = tuple[int, int, float, int]  # Its tail, head, cost and kind

_SPARSE = 16  # A paste is written cell by cell if it changes at most one cell in this many, and at most MOST_BOXES.


def _box_round(mask: Mask) -> Box:
    """The least box that holds the cells that are set in a mask. There must be one."""
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1


class GridEditor:
    """Writes checked edits into a grid's tables, and passes them on to its dependents: the grids derived from it.

    Each edit retires every snapshot that it may change before it writes anything, since retiring can be refused.
    """

    def __init__(self, tables: GridTables, kinds: GridKinds) -> None:
        self.tables, self._kinds = tables, kinds
        # The editors of derived grids, each with its rule, for as long as anything uses them
        self._dependents: weakref.WeakKeyDictionary[GridEditor, Derivation] = weakref.WeakKeyDictionary()
        self._has_dependents = False  # Has it ever had one? This is quicker to test than the weak dictionary.
        self.two_way: set[tuple[int, int]] = set()  # Both directions of the links that were added as one.

    def add_dependent(self, dependent: "GridEditor", derivation: Derivation) -> None:
        """Give a new derived grid its edges, links and preparation, and keep it in step from now on.

        It must have its costs already. The two grids then share one lock.
        """
        tables, own = self.tables, dependent.tables
        own.lock, own.edits = tables.lock, tables.edits
        whole = Change(edges=tables.rules.edges.table(), cover=[(0, 0, tables.lattice.width, tables.lattice.height)])
        if len(edges := derivation.new_edges(tables, own, whole)):
            own.set_edges(edges)
        own.set_links(dependent.links_from(derivation, tables.link_costs))
        own.prepare_like(tables)
        self._dependents[dependent], self._has_dependents = derivation, True

    def descendants(self) -> list[GridTables]:
        """The tables of every grid that is derived from this one, directly or not. Each comes after its parent."""
        found: list[GridTables] = []
        for dependent in self._dependents if self._has_dependents else ():
            found += [dependent.tables, *dependent.descendants()]
        return found

    def prepare_dependents(self, hierarchy: bool, max_bytes: int) -> None:
        """Prepare the derived grids. One whose hierarchy would be too big does without."""
        for tables in self.descendants():
            try:
                tables.prepare(hierarchy, max_bytes)
            except TooBig:
                tables.prepare_like(self.tables)

    def write_cell(self, node: int, cost: float) -> None:
        tables = self.tables
        with tables.lock:
            if tables.costs.item(node) != cost:
                self._retire_all()
                tables.write_cell(node, cost)
                if self._has_dependents:
                    self._pass_on(Change(one_node(node), cover=[box_of(tables.lattice, node)]))
            self._count_edit()

    def write(self, box: Box, costs: Floats, kinds: Kinds | None) -> None:
        """Paste costs, and any kinds, into a box. Only the cells that this changes count as edited."""
        tables = self.tables
        with tables.lock:
            differs = tables.costs[box[1] : box[3], box[0] : box[2]] != costs
            if count := int(np.count_nonzero(differs)):
                self._retire_all()
            rekinded = NOWHERE if kinds is None else self._write_kinds(nodes_in(tables.lattice, box), kinds.ravel())
            change = self._paste(box, costs, differs, count) if count else Change()
            self._pass_on(Change(np.union1d(change.nodes, rekinded)) if len(rekinded) else change)
            self._count_edit()

    def write_cells(self, nodes: Integers, costs: Floats) -> None:
        """Give new costs to some nodes, which are sorted and distinct."""
        tables = self.tables
        with tables.lock:
            differs = tables.costs.reshape(-1)[nodes] != costs
            if len(nodes := nodes[differs]):
                self._retire_all()
                tables.write_cells(nodes, costs[differs])
                self._pass_on(Change(nodes))
            self._count_edit()

    def write_kinds(self, nodes: Integers, kinds: Kinds) -> None:
        """Give new kinds to some nodes, which are sorted and distinct. The grid's own searches are not disturbed."""
        with self.tables.lock:
            self._pass_on(Change(self._write_kinds(nodes, kinds)))
            self._count_edit()

    def set_edges(self, changes: EdgeTable) -> None:
        tables = self.tables
        with tables.lock:
            if len(changes := tables.rules.real_changes(changes)):
                self._retire_all()
                tables.set_edges(changes)
                self._pass_on(Change(edges=changes))
            self._count_edit()

    def add_links(self, links: Iterable[Link], two_way: bool) -> None:
        news = {pair: (cost, kind) for a, b, cost, kind in links for pair in [(a, b), (b, a)][: 1 + two_way]}
        with self.tables.lock:
            self._set_links(news)
            self.two_way.update(news if two_way else ())

    def remove_links(self, pairs: list[tuple[int, int]]) -> None:
        with self.tables.lock:
            back = [(b, a) for a, b in pairs if (a, b) in self.two_way]
            self._set_links(dict.fromkeys(pairs + back, (math.inf, 0)))

    def follow(self, source: GridTables, derivation: Derivation, change: Change) -> None:
        """Take in an edit of the grid that this one is derived from, which has retired its snapshot."""
        tables, has_cells = self.tables, len(change.nodes) + len(change.edges) > 0
        nodes, costs = derivation.new_costs(source, tables, change) if has_cells else (NOWHERE, NO_COSTS)
        if len(nodes):
            tables.write_cells(nodes, costs)
        if len(edges := derivation.new_edges(source, tables, change) if has_cells else NO_EDGES):
            tables.set_edges(edges)
        if links := self.links_from(derivation, change.links):
            tables.set_links(links)
        if self._has_dependents:
            self._pass_on(Change(nodes, edges, links))

    def links_from(
        self, derivation: Derivation, links: Mapping[tuple[int, int], float]
    ) -> dict[tuple[int, int], float]:
        """The changes that this grid's links need, if those of the grid that it is derived from have these costs."""
        costs, own = ((pair, derivation.link_cost(pair, cost)) for pair, cost in links.items()), self.tables.link_costs
        return {pair: cost for pair, cost in costs if cost != own.get(pair, math.inf)}

    def _paste(self, box: Box, costs: Floats, differs: Mask, count: int) -> Change:
        """Write the `count` costs that differ. The change lists their nodes only if a dependent may want them."""
        tables, (left, top, right, bottom) = self.tables, _box_round(differs)
        box, part = (box[0] + left, box[1] + top, box[0] + right, box[1] + bottom), np.s_[top:bottom, left:right]
        costs, differs = costs[part], differs[part]
        if count <= min(MOST_BOXES, costs.size // _SPARSE):
            rows, columns = np.nonzero(differs)
            tables.write_cells(nodes := (rows + box[1]) * tables.lattice.width + columns + box[0], costs[differs])
            return Change(nodes)
        tables.write(box, costs)
        return Change(nodes_in(tables.lattice, box)[differs.ravel()] if self._has_dependents else NOWHERE, cover=[box])

    def _write_kinds(self, nodes: Integers, kinds: Kinds) -> Integers:
        """Write kinds, and return the nodes to which they are new."""
        table = self._kinds.cells.reshape(-1)
        differs = table[nodes] != kinds
        if len(nodes := nodes[differs]):
            for tables in self.descendants():
                tables.retire()
            table[nodes] = kinds[differs]
        return nodes

    def _set_links(self, links: dict[tuple[int, int], tuple[float, int]]) -> None:
        """Give links a cost and a kind each. A cost of inf removes one."""
        costs, kinds = self.tables.link_costs, self._kinds.links
        if news := {pair: link for pair, link in links.items() if link != (costs.get(pair), kinds.get(pair))}:
            self._retire_all()
            for pair, (cost, kind) in news.items():
                kinds[pair] = kind
                if cost == math.inf:
                    del kinds[pair]
            if repriced := {pair: cost for pair, (cost, _) in news.items() if cost != costs.get(pair)}:
                self.tables.set_links(repriced)
            self._pass_on(Change(links={pair: cost for pair, (cost, _) in news.items()}))
        self.two_way.difference_update(links, [(b, a) for a, b in links])
        self._count_edit()

    def _pass_on(self, change: Change) -> None:
        if self._has_dependents and (len(change.nodes) or len(change.edges) or change.links):
            for dependent, derivation in list(self._dependents.items()):
                dependent.follow(self.tables, derivation, change)

    def _retire_all(self) -> None:
        self.tables.retire()
        for tables in self.descendants() if self._has_dependents else ():
            tables.retire()

    def _count_edit(self) -> None:
        self.tables.edits += 1
        for tables in self.descendants() if self._has_dependents else ():
            tables.edits += 1
