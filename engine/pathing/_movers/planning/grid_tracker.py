"""The planner's own view of a grid's costs, links and edges.

The grid's log of edits says where to look for changes, but the log is coarser on a restored grid. So what has changed
is decided by comparing costs and links, which gives the same answer either way.
"""

from typing import Any

import numpy as np

from ..._core.saving import Record
from ..._core.types import NOWHERE, Nodes
from ..._maps.edges import ends_of, last_of_each, unsorted_edges
from ..._maps.grid.boxes import differences, whole_map
from ..._maps.grid.edge_set import EdgeSet
from ..._maps.grid.space import GridSpace
from ..._maps.grid.tables import GridSnapshot
from ...kernels.grid.lattice import DX, DY
from ...kernels.planning.edits import mark_edits
from ...kernels.search.sources import CLOSED
from ...kernels.search.workspace import NO_MOVE
from .memory import PlanningMemory
from .record import Moves
from .tracker import EditTracker, is_among, merged, some_openings


def _moves_of(snapshot: GridSnapshot) -> Moves:
    return Moves(snapshot.forward.costs, snapshot.links, snapshot.edges)


def _tolled(edges: EdgeSet, held: Nodes, toll: float, space: GridSpace) -> EdgeSet:
    """Return the edges with a toll on each priced step into a `held` cell.

    A step with a price does not pay for the cell that it enters, so it needs a toll of its own.
    """
    if not edges.priced or not len(held):
        return edges
    y, x = np.divmod(held[:, None], space.width)
    beside = (y + DY[:8]) % space.height * space.width + (x + DX[:8]) % space.width
    tolls = last_of_each(unsorted_edges(beside.reshape(-1), held.repeat(8), 0))
    prices = edges.costs(tolls)
    tolls = tolls[prices < CLOSED]
    tolls["cost"] = (prices[prices < CLOSED] + 1) * toll
    return edges.changed(tolls)


class GridTracker(EditTracker):
    """Keeps a grid's costs, links and edges as the planner last saw them, with tolls."""

    def __init__(
        self, space: GridSpace, snapshot: GridSnapshot, toll: float, memory: PlanningMemory, record: Record | None
    ) -> None:
        super().__init__(toll, memory, record)
        self._space, self._edges_seen = space, None if record else snapshot.edges
        self._version = None if record else snapshot.version  # None when only a look at the whole map can tell.
        self.moves = _moves_of(snapshot).restored(record and record["unseen"], space)
        # Pruning takes the ground's costs for granted, so where there are tolls every legal move is tried.
        self._every_move = np.repeat(snapshot.forward.follow[NO_MOVE:], NO_MOVE + 1, axis=0)

    def tolled_steps(self, snapshot: Any) -> tuple[Any, Any]:
        forward = snapshot.forward
        steps = forward._replace(costs=self.moves.costs, even_cost=forward.even_cost * (not len(self.tolled)))
        return steps, steps._replace(even_cost=0.0, follow=self._every_move)

    def catch_up(self, snapshot: Any, tolled: Nodes | None) -> tuple[Nodes, Nodes]:
        (costs, links, edges), live, lattice = self.moves, _moves_of(snapshot), self._space.lattice
        boxes = None if self._version is None else self._space.tables.changes_since(self._version)
        if tolled is not None or live.edges is not self._edges_seen:
            edges = _tolled(live.edges, self.tolled if tolled is None else tolled, self.toll, self._space)
        moved = NOWHERE if tolled is None else np.setxor1d(self.tolled, tolled, assume_unique=True)
        cells = merged(differences(lattice, costs, live.costs, whole_map(lattice) if boxes is None else boxes), moved)
        tolled, old, new = self.tolled if tolled is None else tolled, costs[cells], live.costs[cells]
        if len(tolled):
            new[is_among(cells, tolled)] *= self.toll
        dearer, openings, changed = cells[new > old], cells[new < old].repeat(2).reshape(-1, 2), cells[new != old]
        edited = changed[~is_among(changed, moved)] if len(moved) else changed
        for news in (links.changes_to(live.links), self.moves.edges.changes_to(edges)):
            if len(news):
                eased, edited = news[news["cost"] != CLOSED], np.append(edited, ends_of(news))
                dearer = np.append(dearer, news["head"])
                openings = np.concatenate(
                    [some_openings(openings), some_openings(np.column_stack([eased["tail"], eased["head"]]))]
                )
        self._have_reviewed(dearer, openings)
        costs[cells], self.moves, self.tolled = new, Moves(costs, live.links, edges), tolled
        self._version, self._edges_seen = snapshot.version, live.edges
        return changed, edited

    def _mark(self, marks: Any, dearer: Nodes) -> Nodes:
        marked = np.empty(min(9 * len(dearer), len(marks)), np.int32)
        return marked[: mark_edits(self._space.lattice, marks, dearer, marked)]

    def _unseen(self, snapshot: Any) -> Record:
        return self.moves.record(_moves_of(snapshot))
