"""The planner's own view of the costs, and what has changed in it since the routes were last reviewed.

The grid's log says where to look, but it is coarser on a restored grid. So the verdict comes from comparing costs and
links, and is the same either way. A mover that stands fast is an edit too: a toll so high that routes go round it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.saving import Record, pack, unpack
from ..._core.types import NOWHERE, Mask, Nodes
from ..._maps.edges import ends_of, last_of_each, unsorted_edges
from ..._maps.grid.boxes import differences, whole_map
from ..._maps.grid.edge_set import EdgeSet
from ..._maps.grid.space import GridSpace
from ..._maps.grid.tables import GridSnapshot
from ...kernels.grid.lattice import DX, DY, Lattice
from ...kernels.grid.steps import Steps
from ...kernels.planning.arrays import Routes
from ...kernels.planning.edits import Edits, mark_edits, review
from ...kernels.search.sources import CLOSED
from .memory import PlanningMemory
from .record import Moves, are_nodes, cells_and_values, require

_MOST_OPENINGS = 16
_NO_OPENINGS, _NO_MARKS = np.zeros((0, 2), np.int64), np.zeros(0, np.uint8)


def merged(one: Nodes, other: Nodes) -> Nodes:
    """The distinct cells of two lists, in order. `np.union1d` takes several times as long."""
    cells = np.sort(np.concatenate([one, other]))
    return cells[np.diff(cells, prepend=-1) != 0]


def _is_among(cells: Nodes, ordered: Nodes) -> Mask:
    return ordered.searchsorted(cells, "right") > ordered.searchsorted(cells)


def _moves_of(snapshot: GridSnapshot) -> Moves:
    return Moves(snapshot.forward.costs, snapshot.links, snapshot.edges)


def _some(pairs: NDArray[Any]) -> NDArray[np.int64]:
    return np.ascontiguousarray(pairs[:: len(pairs) // (_MOST_OPENINGS + 1) + 1], np.int64).reshape(-1, 2)


def _tolled(edges: EdgeSet, held: Nodes, toll: float, space: GridSpace) -> EdgeSet:
    """A step with a price does not pay for the cell that it enters, so it needs a toll of its own."""
    if not edges.priced or not len(held):
        return edges
    y, x = np.divmod(held[:, None], space.width)
    beside = (y + DY[:8]) % space.height * space.width + (x + DX[:8]) % space.width
    tolls = last_of_each(unsorted_edges(beside.reshape(-1), held.repeat(8), 0))
    prices = edges.costs(tolls)
    tolls = tolls[prices < CLOSED]
    tolls["cost"] = (prices[prices < CLOSED] + 1) * toll
    return edges.changed(tolls)


class _Batch:
    """Edits that the routes are to be checked against. It has a table of marks only while it has marked a cell."""

    def __init__(self, memory: PlanningMemory, record: Record | None = None) -> None:
        self._memory, self.marks, self.openings = memory, _NO_MARKS, _NO_OPENINGS
        self.marked: list[Nodes] = []
        if record:
            cells, marks = cells_and_values(record, "marks", "u1", memory.size)
            if len(cells):
                self.marks, self.marked = memory.borrow_marks(), [cells]
                self.marks[cells] = marks
            self.openings = np.array(record["openings"], np.int64).reshape(-1, 2)
            require(are_nodes(self.openings, memory.size), "edits")

    def __bool__(self) -> bool:
        return bool(self.marked) or len(self.openings) > 0

    def mark(self, lattice: Lattice, dearer: Nodes) -> None:
        """Mark cells that have become dearer, and those beside them."""
        if not len(self.marks):
            self.marks = self._memory.borrow_marks()
        marked = np.empty(min(9 * len(dearer), len(self.marks)), np.int32)
        if count := mark_edits(lattice, self.marks, dearer, marked):
            self.marked.append(marked[:count])

    def clear(self) -> None:
        marks, marked = self.marks, self.marked
        self.marks, self.marked, self.openings = _NO_MARKS, [], _NO_OPENINGS
        for cells in marked:
            marks[cells] = 0
        if len(marks):
            self._memory.return_marks(marks)

    def record(self) -> Record:
        cells = np.flatnonzero(self.marks)
        return {"cells": pack(cells, "<i4"), "marks": pack(self.marks[cells], "u1"), "openings": self.openings.tolist()}


class EditTracker:
    """Keeps the map's costs, links and edges as the planner last saw them, with tolls, and has routes reviewed."""

    def __init__(
        self, space: GridSpace, snapshot: GridSnapshot, toll: float, memory: PlanningMemory, record: Record | None
    ) -> None:
        self._space, self.toll, self._edges_seen = space, toll, None if record else snapshot.edges
        self._version = None if record else snapshot.version  # None when only a look at the whole map can tell.
        self.moves = _moves_of(snapshot).restored(record and record["unseen"], space)
        self.tolled = unpack(record["tolled"], "<i4").astype(np.int32) if record else NOWHERE  # Cells, in order
        require(are_nodes(self.tolled, space.size) and (np.diff(self.tolled) > 0).all(), "edits")
        reviews = (record and record["reviews"]) or (None, None)
        self._in_review, self._next = (_Batch(memory, saved) for saved in reviews)

    @property
    def has_work(self) -> bool:
        return bool(self._in_review or self._next)

    def catch_up(self, snapshot: GridSnapshot, tolled: Nodes | None) -> tuple[Nodes, Nodes]:
        """Take in edits, and new tolls if any are given.

        Returns the cells whose costs have changed; and the places of edits, which are those whose tolls have not, and
        the ends of changed links and edges.
        """
        (costs, links, edges), live, lattice = self.moves, _moves_of(snapshot), self._space.lattice
        boxes = None if self._version is None else self._space.tables.changes_since(self._version)
        if tolled is not None or live.edges is not self._edges_seen:
            edges = _tolled(live.edges, self.tolled if tolled is None else tolled, self.toll, self._space)
        moved = NOWHERE if tolled is None else np.setxor1d(self.tolled, tolled, assume_unique=True)
        cells = merged(differences(lattice, costs, live.costs, whole_map(lattice) if boxes is None else boxes), moved)
        tolled, old, new = self.tolled if tolled is None else tolled, costs[cells], live.costs[cells]
        if len(tolled):
            new[_is_among(cells, tolled)] *= self.toll
        dearer, openings, changed = cells[new > old], cells[new < old].repeat(2).reshape(-1, 2), cells[new != old]
        edited = changed[~_is_among(changed, moved)] if len(moved) else changed
        for news in (links.changes_to(live.links), self.moves.edges.changes_to(edges)):
            if len(news):
                eased, edited = news[news["cost"] != CLOSED], np.append(edited, ends_of(news))
                dearer = np.append(dearer, news["head"])
                openings = np.concatenate([_some(openings), _some(np.column_stack([eased["tail"], eased["head"]]))])
        batch = self._next
        if len(dearer):
            batch.mark(lattice, dearer)
        if len(openings):
            batch.openings = _some(np.concatenate([batch.openings, _some(openings)]))
        costs[cells], self.moves, self.tolled = new, Moves(costs, live.links, edges), tolled
        self._version, self._edges_seen = snapshot.version, live.edges
        return changed, edited

    def review(self, routes: Routes, steps: Steps, budget: int) -> int:
        """Go on checking the routes, a batch of edits at a time. Returns the budget left."""
        while self.has_work and budget > 0:
            if not self._in_review:
                self._in_review, self._next, routes.progress["next_review"] = self._next, self._in_review, 0
            batch = self._in_review
            budget = review(routes, steps, Edits(batch.marks, batch.openings), bool(batch.marked), budget)
            if routes.progress["next_review"][0] >= len(routes.records):
                batch.clear()
        return budget

    def record(self, snapshot: GridSnapshot) -> Record:
        unseen, reviews = self.moves.record(_moves_of(snapshot)), [self._in_review.record(), self._next.record()]
        return {"unseen": unseen, "tolled": pack(self.tolled, "<i4"), "reviews": reviews}
