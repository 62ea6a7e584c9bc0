"""What the moves of a grid cost at some past version.

Pricing reads the present costs, and undoes later edits from an `UndoLog` of the values that they overwrote.
"""

import math

import numpy as np

from ..._core.results import Moves
from ..._core.types import NO_COSTS, NOWHERE, Floats, Integers, Nodes
from ..._search.pricing import MapPricing, QueryPricing
from ...kernels.grid.lattice import SQUARE
from ...kernels.grid.rules import first_non_step
from ...kernels.grid.steps import Steps
from ...kernels.search.sources import CLOSED
from ..edges import unsorted_edges
from .edge_set import EdgeSet
from .stacking import in_lattice

_LEAST_ROOM = 1 << 14


class UndoLog:
    """The costs that edits have overwritten. When it is full it takes a copy of the map, and another is begun.

    So an edit copies nothing but its own cells, and a path that is kept holds on to a bounded amount of memory.
    """

    def __init__(self, costs: Floats) -> None:
        self.count, self._room = 0, max(len(costs) // 4, _LEAST_ROOM)
        self._costs, self._nodes, self._old = costs, NOWHERE, NO_COSTS

    def before_writing(self, nodes: Integers | int) -> "UndoLog":
        """Note the costs that an edit is about to overwrite. Returns the log to use from now on."""
        count, first, live = 1 if isinstance(nodes, int) else len(nodes), self.count, self._costs
        if first + count > self._room:
            successor, self._costs = UndoLog(live), live.copy()
            return successor
        if not len(self._old):
            self._nodes, self._old = np.empty(self._room, np.int32), np.empty(self._room)
        rows = first if isinstance(nodes, int) else slice(first, first + count)
        self._nodes[rows], self._old[rows] = nodes, live[nodes]
        self.count += count
        return self

    def costs_at(self, nodes: Integers, count: int) -> Floats:
        """The costs that some nodes had when the log had `count` entries.

        This needs no lock, since each entry is written before its edit.
        """
        distinct, places = np.unique(nodes, return_inverse=True)
        table = None
        while table is not self._costs:
            costs = (table := self._costs)[distinct]
        stop = self.count
        entries = count + np.flatnonzero(np.isin(self._nodes[count:stop], distinct))
        edited, earliest = np.unique(self._nodes[entries], return_index=True)
        costs[distinct.searchsorted(edited)] = self._old[entries[earliest]]
        return costs[places]


class GridPricing(MapPricing):
    """The costs of a grid's moves at one version, for pricing the paths that were found then."""

    def __init__(self, steps: Steps, links: EdgeSet, edges: EdgeSet, undo_log: UndoLog) -> None:
        self._lattice, self._diagonal, self._ways, self._links = steps.lattice, steps.diagonal, steps.ways, links
        self._edges, self._undo_log, self._count = edges, undo_log, undo_log.count

    @property
    def minds_walls(self) -> bool:
        """Do walls matter to a price? They decide whether a diagonal move was the step or a link beside it."""
        return self._links.priced > 0

    def price_for(self, query: QueryPricing, tails: Nodes, heads: Nodes) -> Moves:
        tails, heads = in_lattice(self._lattice, tails), in_lattice(self._lattice, heads)
        width, is_slanted = self._lattice.width, (tails != heads).all(axis=1)
        pairs = unsorted_edges(tails[:, 1] * width + tails[:, 0], heads[:, 1] * width + heads[:, 0], 0)
        ground = self._undo_log.costs_at(pairs["head"], self._count) + query.extra_at(pairs["head"])
        steps, links = self._edges.costs(pairs), self._links.costs(pairs)
        steps = np.where(steps < math.inf, steps, ground * np.where(is_slanted, self._diagonal, 1))
        for index in np.flatnonzero((steps <= links) & (links < math.inf)).tolist():
            _, tail, head = pairs[index].item()
            if first_non_step(self._lattice, self._ways, pairs[index : index + 1]) == 0 or (
                is_slanted[index] and not self._has_ways_round(tail, head, query)
            ):
                steps[index] = math.inf
        return np.minimum(steps, links), links < steps

    def _has_ways_round(self, tail: int, head: int, query: QueryPricing) -> bool:
        """Are enough of the two cells beside a diagonal step open, and unfenced, for the step to be legal?"""
        if self._lattice.layout != SQUARE:
            return True
        shift = head % self._lattice.width - tail % self._lattice.width
        sides = np.array([tail + shift, head - shift])
        is_open = (self._undo_log.costs_at(sides, self._count) < math.inf) & ~query.are_blocked(sides)
        for pairs in (unsorted_edges([tail] * 2, sides, 0), unsorted_edges(sides, head, 0)):
            is_open &= self._edges.costs(pairs) != CLOSED
        return bool(is_open.sum() >= self._ways)
