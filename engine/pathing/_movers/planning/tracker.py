"""The planner's own view of the costs, and what has changed in it since the routes were last reviewed.

The grid's log says where to look, but it is coarser on a restored grid. So the verdict comes from comparing costs and
links, and is the same either way. A mover that stands fast is an edit too: a toll so high that routes go round it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.saving import Record, pack, unpack
from ..._core.types import NOWHERE, Nodes
from ..._maps.edges import ends_of, last_of_each, unsorted_edges
from ..._maps.grid.boxes import differences, whole_map
from ..._maps.grid.edge_set import EdgeSet
from ..._maps.grid.links import link_changes
from ..._maps.grid.space import GridSpace
from ..._search.snapshot import Snapshot
from ...kernels.grid.lattice import DX, DY
from ...kernels.grid.steps import Steps
from ...kernels.planning.arrays import Routes
from ...kernels.planning.edits import Edits, mark_edits, review
from ...kernels.search.sources import CLOSED
from .record import are_nodes, cells_and_values, lagging_from, lagging_record, links_from, links_record, require

_MOST_OPENINGS = 16
_NO_OPENINGS = np.zeros((0, 2), np.int64)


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
    """Keeps the map's costs, links and edges as the planner last saw them, with tolls, and has routes reviewed."""

    def __init__(self, space: GridSpace, snapshot: Snapshot, toll: float, record: Record | None) -> None:
        self._space, self._toll = space, toll
        self._version: int | None = snapshot.version  # None when only a look at the whole map can tell.
        self.costs, self.links = snapshot.forward.costs.copy(), snapshot.forward.links
        self.edges = self._untolled = snapshot.edges
        self.tolled = NOWHERE  # The cells that have a toll, in order
        self._in_review, self._next = _Batch(space.size), _Batch(space.size)
        if record:
            self._restore(record)

    @property
    def has_work(self) -> bool:
        return bool(self._in_review or self._next)

    def catch_up(self, snapshot: Snapshot, tolled: Nodes | None) -> tuple[Nodes, Nodes]:
        """Take in edits, and new tolls if any are given.

        Returns the cells whose costs have changed; and the places of edits, which are those whose tolls have not, and
        the ends of changed links and edges.
        """
        lattice, live, links = self._space.lattice, snapshot.forward.costs, snapshot.forward.links
        boxes = None if self._version is None else self._space.tables.changes_since(self._version)
        cells = differences(lattice, self.costs, live, whole_map(lattice) if boxes is None else boxes)
        is_same = tolled is None and self._version is not None and snapshot.edges is self._untolled
        moved = NOWHERE if tolled is None else np.setxor1d(self.tolled, tolled, assume_unique=True)
        cells, tolled = np.union1d(cells, moved), self.tolled if tolled is None else tolled
        new = live[cells]
        if len(tolled):
            new[tolled.take(tolled.searchsorted(cells), mode="clip") == cells] *= self._toll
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
        edges = self.edges if is_same else _tolled(snapshot.edges, tolled, self._toll, self._space)
        if len(news := self.edges.changes_to(edges)):
            dearer = np.append(dearer, news["head"][self.edges.costs(news) != CLOSED])
            eased = news[news["cost"] != CLOSED]
            openings = np.concatenate([_some(openings), _some(np.column_stack([eased["tail"], eased["head"]]))])
        batch, marked = self._next, np.empty(min(9 * len(dearer), len(live)), np.int32)
        if count := mark_edits(lattice, batch.marks, dearer, marked):
            batch.marked.append(marked[:count])
        if len(openings):
            batch.openings = _some(np.concatenate([batch.openings, _some(openings)]))
        self.costs[cells], self.links, self.tolled, self._version = new, links, tolled, snapshot.version
        self.edges, self._untolled = edges, snapshot.edges
        edited = cells = cells[new != old]
        if len(moved) or changes or len(news):
            edited = np.concatenate(
                [np.setdiff1d(cells, moved), np.array(list(changes), np.int32).ravel(), ends_of(news)]
            )
        return cells, edited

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

    def record(self, snapshot: Snapshot) -> Record:
        """Save the costs where they are not the map's, and the links and edges if they are not."""
        cells = np.flatnonzero(self.costs != snapshot.forward.costs)
        moves = {
            "links": links_record(self.links, snapshot.forward.links),
            "edges": lagging_record(self.edges, snapshot.edges),
        }
        return {
            "unseen": {"cells": pack(cells, "<i4"), "costs": pack(self.costs[cells], "<f8"), **moves},
            "tolled": pack(self.tolled, "<i4"),
            "reviews": [self._in_review.record(), self._next.record()],
        }

    def _restore(self, record: Record) -> None:
        self.tolled, self._version = unpack(record["tolled"], "<i4").astype(np.int32), None
        require(are_nodes(self.tolled, len(self.costs)) and (np.diff(self.tolled) > 0).all(), "edits")
        if unseen := record["unseen"]:
            cells, costs = cells_and_values(unseen, "costs", "<f8", len(self.costs))
            require((costs > 0).all(), "edits")
            self.costs[cells] = costs
            self.links = links_from(unseen["links"], self.links, len(self.costs))
            self.edges = lagging_from(unseen["edges"], self.edges, self._space)
        for batch, saved in zip((self._in_review, self._next), record["reviews"], strict=False):
            batch.restore(saved)
