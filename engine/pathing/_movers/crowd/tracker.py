"""What has changed on the map since the crowd last looked.

The grid's log says where to look, but it is coarser on a restored grid. So the verdict comes from a copy of the costs
and links, and is the same either way.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.saving import pack, unpack
from ..._core.types import Integers
from ..._maps.grid.boxes import nodes_in
from ..._maps.grid.space import GridSpace
from ..._search.snapshot import Snapshot
from ...kernels.crowd.arrays import CrowdArrays
from ...kernels.crowd.edits import DEARER, NEARBY, Edits, review
from .record import are_nodes, require

_MOST_OPENINGS = 16
_MOST_BOXES = 256  # With more, it is quicker to look at the whole map.

Links = dict[tuple[int, int], float]


def _links_of(snapshot: Snapshot) -> Links:
    return {(tail, head): cost for cost, tail, head in snapshot.forward.links.tolist()}


def _some(pairs: NDArray[Any]) -> NDArray[np.int64]:
    return pairs[:: len(pairs) // _MOST_OPENINGS + 1].astype(np.int64).reshape(-1, 2)


class EditTracker:
    def __init__(self, space: GridSpace, snapshot: Snapshot) -> None:
        self._space = space
        self.version: int | None = snapshot.version  # None when only a look at the whole map can tell.
        self.costs = snapshot.forward.costs.copy()
        self.links = _links_of(snapshot)

    def catch_up(self, snapshot: Snapshot, arrays: CrowdArrays) -> None:
        """Tell the units about the edits that they have not seen."""
        marks = np.zeros(len(self.costs), np.uint8)
        cells = self._suspects(snapshot)
        old, new = self.costs[cells], snapshot.forward.costs[cells]
        marks[cells] = np.where(new > old, DEARER, NEARBY)
        links = _links_of(snapshot)
        marks[[head for (tail, head), cost in self.links.items() if links.get((tail, head), np.inf) > cost]] = DEARER
        opened = np.array([pair for pair, cost in links.items() if cost < self.links.get(pair, np.inf)])
        cheaper = cells[new < old]
        openings = np.concatenate([_some(np.column_stack([cheaper, cheaper])), _some(opened)])
        review(arrays, snapshot.forward, Edits(marks, openings))
        self.costs[cells], self.links, self.version = new, links, snapshot.version

    def unseen(self, snapshot: Snapshot) -> dict[str, Any] | None:
        """How the map used to be, where it has changed since the crowd last looked."""
        if self.version == snapshot.version:
            return None
        cells = np.flatnonzero(self.costs != snapshot.forward.costs)
        links = [(*pair, cost) for pair, cost in self.links.items()]
        return {"cells": pack(cells, "<i4"), "costs": pack(self.costs[cells], "<f8"), "links": links}

    def forget(self, unseen: dict[str, Any]) -> None:
        """The reverse of `unseen`."""
        cells, costs = unpack(unseen["cells"], "<i4"), unpack(unseen["costs"], "<f8")
        require(len(cells) == len(costs) and are_nodes(cells, len(self.costs)), "edits")
        self.costs[cells], self.version = costs, None
        self.links = {(tail, head): cost for tail, head, cost in unseen["links"]}

    def _suspects(self, snapshot: Snapshot) -> Integers:
        """In order, cells that include every one whose cost or moves have changed."""
        boxes = None if self.version is None else self._space.tables.changes_since(self.version)
        if (
            boxes is None
            or len(boxes) > _MOST_BOXES
            or np.prod(boxes[:, 2:] - boxes[:, :2], 1).sum() > len(self.costs) / 8
        ):
            return np.arange(len(self.costs))
        return nodes_in(self._space.width, boxes)
