"""The crowd's own view of the costs, and what has changed in it since the routes were last reviewed.

The grid's log says where to look, but it is coarser on a restored grid. So the verdict comes from comparing costs and
links, and is the same either way. A unit that stands fast is an edit too: a toll so high that routes go round it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.saving import Record, pack
from ..._core.types import NOWHERE, Nodes
from ..._maps.edges import last_of_each, unsorted_edges
from ..._maps.grid.boxes import differences, whole_map
from ..._maps.grid.edge_set import EdgeSet
from ..._maps.grid.links import link_changes
from ..._maps.grid.space import GridSpace
from ..._search.snapshot import Snapshot
from ...kernels.crowd.arrays import NONE, CrowdArrays
from ...kernels.crowd.edits import Edits, mark_edits, review
from ...kernels.grid.lattice import DX, DY
from ...kernels.grid.steps import Steps
from ...kernels.search.sources import CLOSED
from .record import are_nodes, cells_and_values, lagging_from, lagging_record, links_from, links_record, require

_MOST_OPENINGS = 16
_NO_OPENINGS = np.zeros((0, 2), np.int64)


def _some(pairs: NDArray[Any]) -> NDArray[np.int64]:
    return np.ascontiguousarray(pairs[:: len(pairs) // (_MOST_OPENINGS + 1) + 1], np.int64).reshape(-1, 2)


def _tolled(edges: EdgeSet, held: Nodes, space: GridSpace) -> EdgeSet:
    """A step with a price does not pay for the cell that it enters, so it needs a toll of its own."""
    if not edges.priced or not len(held):
        return edges
    y, x = np.divmod(held[:, None], space.width)
    beside = (y + DY[:8]) % space.height * space.width + (x + DX[:8]) % space.width
    tolls = last_of_each(unsorted_edges(beside.reshape(-1), held.repeat(8), 0))
    prices = edges.costs(tolls)
    tolls = tolls[prices < CLOSED]
    tolls["cost"] = (prices[prices < CLOSED] + 1) * space.size
    return edges.changed(tolls)


class _Batch:
    """Edits that the routes are to be checked against."""

    def __init__(self, size: int) -> None:
        self.marks = np.full(size, 0, np.uint8)
        self.marked: list[Nodes] = []
        self.openings = _NO_OPENINGS

    def __bool__(self) -> bool:
        return bool(self.marked) or len(self.openings) > 0

    def clear(self) -> None:
        for cells in self.marked:
            self.marks[cells] = 0
        self.marked, self.openings = [], _NO_OPENINGS

    def record(self) -> Record:
        cells = np.flatnonzero(self.marks)
        return {"cells": pack(cells, "<i4"), "marks": pack(self.marks[cells], "u1"), "openings": self.openings.tolist()}

    def restore(self, record: Record) -> None:
        cells, marks = cells_and_values(record, "marks", "u1", len(self.marks))
        self.marks[cells], self.marked = marks, [cells] if len(cells) else []
        self.openings = np.array(record["openings"], np.int64).reshape(-1, 2)
        require(are_nodes(self.openings, len(self.marks)), "edits")


class EditTracker:
    def __init__(self, space: GridSpace, snapshot: Snapshot) -> None:
        self._space = space
        self.version: int | None = snapshot.version  # None when only a look at the whole map can tell.
        self.costs, self.links = snapshot.forward.costs.copy(), snapshot.forward.links
        self.edges = self._untolled = snapshot.edges
        self.held = NOWHERE  # The cells that have a toll
        self._in_review, self._next = _Batch(space.size), _Batch(space.size)

    @property
    def has_work(self) -> bool:
        return bool(self._in_review or self._next)

    def catch_up(self, snapshot: Snapshot, arrays: CrowdArrays, holds_changed: bool) -> tuple[Nodes, bool]:
        """Returns the cells whose costs have changed, and whether any link or edge has."""
        lattice, live, links = self._space.lattice, snapshot.forward.costs, snapshot.forward.links
        boxes = None if self.version is None else self._space.tables.changes_since(self.version)
        cells = differences(lattice, self.costs, live, whole_map(lattice) if boxes is None else boxes)
        held = arrays.units["cell"][arrays.units["holds"] != 0] if holds_changed else self.held
        cells = np.unique(np.concatenate([cells, self.held, held]) if holds_changed else cells)
        new = live[cells]
        if len(held):
            occupants = arrays.reservations["occupant"][cells]
            new[(occupants != NONE) & (arrays.units["holds"][occupants] != 0)] *= self._space.size
        old = self.costs[cells]
        dearer, cheaper = cells[new > old], cells[new < old]
        openings = np.column_stack([cheaper, cheaper])
        if changes := link_changes(self.links, links):
            before = link_changes(links, self.links)
            dearer = np.append(dearer, [pair[1] for pair, cost in changes.items() if cost > before[pair]]).astype(
                np.int32
            )
            opened = np.array([pair for pair, cost in changes.items() if cost < before[pair]], np.int32)
            openings = np.concatenate([_some(openings), _some(opened.reshape(-1, 2))])
        is_same = snapshot.edges is self._untolled and not holds_changed
        edges = self.edges if is_same else _tolled(snapshot.edges, held, self._space)
        if len(news := self.edges.changes_to(edges)):
            dearer = np.append(dearer, news["head"][self.edges.costs(news) != CLOSED])
            eased = news[news["cost"] != CLOSED]
            openings = np.concatenate([_some(openings), _some(np.column_stack([eased["tail"], eased["head"]]))])
        batch, marked = self._next, np.empty(min(9 * len(dearer), len(live)), np.int32)
        if count := mark_edits(lattice, batch.marks, dearer, marked):
            batch.marked.append(marked[:count])
        if len(openings):
            batch.openings = _some(np.concatenate([batch.openings, _some(openings)]))
        self.costs[cells], self.links, self.held, self.version = new, links, held, snapshot.version
        self.edges, self._untolled = edges, snapshot.edges
        return cells[new != old], bool(changes) or len(news) > 0

    def review(self, arrays: CrowdArrays, steps: Steps, budget: int) -> int:
        """Go on checking the routes, a batch of edits at a time. Returns the budget left."""
        while self.has_work and budget > 0:
            if not self._in_review:
                self._in_review, self._next, arrays.clock["next_review"] = self._next, self._in_review, 0
            batch = self._in_review
            budget = review(arrays, steps, Edits(batch.marks, batch.openings), bool(batch.marked), budget)
            if arrays.clock["next_review"][0] >= len(arrays.units):
                batch.clear()
        return budget

    def record(self, snapshot: Snapshot) -> Record:
        """Its costs where they are not the map's, and its links and edges if they are not."""
        cells = np.flatnonzero(self.costs != snapshot.forward.costs)
        moves = {
            "links": links_record(self.links, snapshot.forward.links),
            "edges": lagging_record(self.edges, snapshot.edges),
        }
        return {
            "unseen": {"cells": pack(cells, "<i4"), "costs": pack(self.costs[cells], "<f8"), **moves},
            "reviews": [self._in_review.record(), self._next.record()],
        }

    def restore(self, record: Record) -> None:
        if unseen := record["unseen"]:
            cells, costs = cells_and_values(unseen, "costs", "<f8", len(self.costs))
            require((costs > 0).all(), "edits")
            self.costs[cells], self.version = costs, None
            self.links = links_from(unseen["links"], self.links, len(self.costs))
            self.edges = lagging_from(unseen["edges"], self.edges, self._space)
        for batch, saved in zip((self._in_review, self._next), record["reviews"], strict=False):
            batch.restore(saved)
