"""The tables derived from a graph's edges, and their repair after edits."""

import dataclasses
import math
from collections.abc import Generator, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.results import Moves
from ..._core.types import NO_BOXES, NO_COSTS, Boxes, EdgeTable, Floats, Nodes
from ..._search.accelerator import Allowance, Changes
from ..._search.envelope import EDGES, Edit, Envelope, Lowering, saving_of
from ..._search.pricing import MapPricing, QueryPricing
from ..._search.snapshot import CostTraits, Snapshot
from ..._search.tables import MapTables
from ...kernels.graph.edges import Edges, write_costs
from ...kernels.graph.heuristics import Euclidean
from ...kernels.search.edge_tables import mark_present
from ...kernels.search.plan import Plan
from ...kernels.search.sources import CLOSED
from ..edges import NO_EDGES, changes_between, connected_labels, costs_in, edge_table, ends_of, merged, unsorted_edges
from ..edit_log import EditLog

_LARGEST_CLUSTER = 64  # The most nodes that may be joined by edges which cost far less than the band step
_NO_HEURISTIC = Euclidean(np.zeros((0, 2)), 0.0)


def _csr(size: int, tails: Nodes, heads: Nodes, costs: Floats) -> Edges:
    edges = edge_table(tails, heads, costs)
    return Edges(np.searchsorted(edges["tail"], np.arange(size + 1)).astype(np.int64), edges, NO_COSTS)


def _band_step(size: int, tails: Nodes, heads: Nodes, costs: Floats) -> float:
    """Choose the cost that sets the width of a search's bands.

    Few edges cost less than it, and no large cluster of nodes is joined by edges that cost far less. Such a cluster
    would lie within one band, where nodes are taken in no order and are expanded again and again.
    """
    if not (costs > 0).any():
        return 1.0
    step = float(np.quantile(costs[costs > 0], 0.1))
    while (is_cheap := (costs > 0) & (costs < step / 4)).sum() > _LARGEST_CLUSTER:
        if np.bincount(connected_labels(size, tails[is_cheap], heads[is_cheap])).max() <= _LARGEST_CLUSTER:
            break
        step = float(np.quantile(costs[is_cheap], 0.1))
    return max(step, 1e-100)


class _GraphPricing(MapPricing):
    """The costs of a graph's edges at one version: its original edges, and the edits that had been made by then."""

    def __init__(self, original: EdgeTable, edits: EdgeTable) -> None:
        self._original, self._edits = original, edits

    def costs(self, pairs: EdgeTable) -> Floats:
        """The cost of the cheapest edge between each pair of nodes."""
        costs = costs_in(self._edits, pairs)
        costs = np.where(costs == np.inf, costs_in(self._original, pairs), costs)
        return np.where(costs == CLOSED, np.inf, costs)

    def price_for(self, query: QueryPricing, tails: Nodes, heads: Nodes) -> Moves:
        return self.costs(unsorted_edges(tails, heads, 0)) + query.extra_at(heads), np.zeros(len(heads), bool)


@dataclasses.dataclass(eq=False)
class GraphSnapshot(Snapshot):
    """A graph's tables at one version, as searches read them."""

    has_cells = False

    positions: Floats | None = None

    def coordinates(self, nodes: Nodes) -> list[NDArray[Any]]:
        return [] if self.positions is None else list(self.positions[nodes].T)

    def plan(self, *arguments: Any, **options: Any) -> Plan:
        """Plan a search, leaving out the heuristic of positions if there are landmarks.

        Positions add next to nothing to what landmarks know, and reading them is a cache miss for each node.
        """
        plan = super().plan(*arguments, **options)
        return plan._replace(heuristic=_NO_HEURISTIC) if plan.landmarks.live else plan

    def move_costs(self) -> tuple[Floats, float]:
        return self.forward.edges["cost"], 1.0

    def cost_traits(self) -> CostTraits:
        costs = self.forward.edges["cost"]
        least = float(costs[costs > 0].min(initial=self.step))
        return CostTraits(self.forward is self.backward, np.array_equal(costs, np.floor(costs)), least)


class _GraphEnvelope(Envelope):
    """A graph's lower envelope: the least cost that each edge has had since `prepare`."""

    def __init__(self, tables: "GraphTables") -> None:
        super().__init__()
        self._origin, self._edges = tables.copy(), tables.edges

    def copy_origin(self) -> Generator[float, None, Any]:
        yield 0
        return self._origin.copy()

    def take_in(self, edit: Edit) -> None:
        """Take in an edit, with its costs written out.

        An edge that is given back its first cost may be new to the origin.
        """
        changes = edit.changes.copy()
        changes["cost"] = self._costs_under(changes, changes)
        super().take_in(Edit(EDGES, changes))

    def _costs_under(self, edits: EdgeTable, pairs: EdgeTable) -> Floats:
        return _GraphPricing(self._origin.original().forward.edges, edits).costs(pairs)

    def _lower(self, edit: Edit) -> Iterator[Lowering]:
        before = self._costs_under(self._edges, changes := edit.changes)
        if len(changes := changes[is_lower := changes["cost"] < before]):
            yield Lowering(Edit(EDGES, changes), saving_of(before[is_lower], changes["cost"]))
            self._edges = merged(self._edges, changes)[0]


def _boxes_at(edges: EdgeTable) -> Boxes:
    """A box for each end of some edges. The nodes of a graph lie along one row."""
    ends = np.unique(ends_of(edges)).astype(np.int64)
    return np.column_stack([ends, 0 * ends, ends + 1, 0 * ends + 1])


class GraphTables(MapTables):
    """A graph's edges, and everything that is computed from them.

    The tables of the graph as it was made never change. The first edit makes a copy, and all edits go into that.
    """

    def __init__(self, size: int, pairs: Nodes, costs: Floats, directed: bool, positions: Floats | None) -> None:
        super().__init__(size)
        self.pairs, self.costs = pairs, costs
        self.edges = NO_EDGES  # What `set_edge` has done, listed both ways on an undirected graph
        self._directed, self._positions = directed, positions
        self._original: GraphSnapshot | None = None
        self._latest: GraphSnapshot | None = None  # For the `edges` that every accelerator has been told of
        self._unsettled: GraphSnapshot | None = None  # What `_latest` becomes once they have all been told
        self._repairing = NO_EDGES  # Changes that an interrupted repair may have half written
        self._log = EditLog()

    def original(self) -> GraphSnapshot:
        self._original = self._original or self._build_tables()
        return self._original

    def copy(self) -> "GraphTables":
        twin = GraphTables(self.size, self.pairs, self.costs, self._directed, self._positions)
        twin._original, twin.edges = self.original(), self.edges
        return twin

    def edits_to(self, other: "GraphTables") -> list[Edit]:
        return [Edit(EDGES, changes)] if len(changes := changes_between(self.edges, other.edges)) else []

    def accepts(self, edit: Edit) -> bool:
        return edit.kind == EDGES and self.first_missing(edit.changes) is None

    def new_envelope(self) -> Envelope:
        return _GraphEnvelope(self)

    def apply(self, edit: Edit) -> Boxes:
        self.set_edges(edit.changes)
        return _boxes_at(edit.changes)

    def first_missing(self, wanted: EdgeTable) -> tuple[int, int] | None:
        """The ends of the first entry of `wanted` that is not an edge of the graph, or None if all are."""
        edges, loops = self.original().forward.edges, wanted["tail"] == wanted["head"]
        mark_present(edges, wanted, exists := np.empty(len(wanted), bool))
        if loops.any():
            exists[loops] = np.isin(wanted["tail"][loops], self.pairs[self.pairs[:, 0] == self.pairs[:, 1], 0])
        return None if exists.all() else wanted[["tail", "head"]][exists.argmin()].item()

    def set_edges(self, changes: EdgeTable) -> None:
        with self.lock:
            if len(changes := changes[costs_in(self.edges, changes) != changes["cost"]]):
                self.retire()
                if self.preparation:
                    self.preparation.before_edit(self, Edit(EDGES, changes))
                self.version += 1
                self.edges = merged(self.edges, changes)[0]

    def changes_since(self, version: int) -> Boxes | None:
        return self._log.since(version)

    def _repair(self, allowance: Allowance) -> tuple[Snapshot, Changes]:
        tables, changes = self._latest or self.original(), NO_BOXES
        if tables.edges is not self.edges or len(self._repairing):
            news = self._repairing = np.concatenate(
                [self._repairing, changes_between(tables.edges, self.edges)], dtype=NO_EDGES.dtype
            )
            tables, changes = self._edited(tables, news), _boxes_at(news)
            self._log.note(self.version, changes)
            allowance.left -= 1000 + len(self.edges) // 8 + len(news)
        self._unsettled = tables
        return dataclasses.replace(tables, multi_heuristic=tables.heuristic, version=self.version), changes

    def _forget_edits(self) -> None:
        self._latest, self._repairing = self._unsettled, NO_EDGES

    def _edited(self, tables: GraphSnapshot, news: EdgeTable) -> GraphSnapshot:
        original, forward, backward, pieces = self.original(), tables.forward, tables.backward, tables.pieces
        if forward is original.forward:
            forward = forward._replace(edges=forward.edges.copy())
            backward = backward._replace(edges=backward.edges.copy()) if self._directed else forward
        tails, heads = news["tail"].copy(), news["head"].copy()
        pricing = _GraphPricing(original.forward.edges, self.edges)
        before, after = _GraphPricing(original.forward.edges, tables.edges).costs(news), pricing.costs(news)
        write_costs(forward, tails, heads, after)
        write_costs(backward, heads, tails, after)
        if np.where(after == np.inf, before < np.inf, pieces[tails] != pieces[heads]).any():
            is_open = forward.edges["cost"] < np.inf
            pieces = connected_labels(self.size, forward.edges["tail"][is_open], forward.edges["head"][is_open])
        rate = self._least_rate(self.edges["tail"], self.edges["head"], self.edges["cost"])
        return dataclasses.replace(
            tables,
            forward=forward,
            backward=backward,
            heuristic=self._heuristic(min(original.heuristic.scale, rate)),
            pieces=pieces,
            regions=tables.regions if pieces is tables.pieces else np.arange(pieces.max() + 1, dtype=np.int32),
            edges=self.edges,
            pricing=pricing,
        )

    def _build_tables(self) -> GraphSnapshot:
        is_useful = self.pairs[:, 0] != self.pairs[:, 1]
        tails, heads, costs = self.pairs[is_useful, 0], self.pairs[is_useful, 1], self.costs[is_useful]
        if self._directed:
            forward, backward = _csr(self.size, tails, heads, costs), _csr(self.size, heads, tails, costs)
        else:
            forward = backward = _csr(self.size, np.append(tails, heads), np.append(heads, tails), np.tile(costs, 2))
        tails, heads, costs = (column[costs < np.inf] for column in (tails, heads, costs))
        heuristic = self._heuristic(self._least_rate(tails, heads, costs))
        pieces = connected_labels(self.size, tails, heads)
        return GraphSnapshot(
            forward=forward,
            backward=backward,
            heuristic=heuristic,
            multi_heuristic=heuristic,
            step=_band_step(self.size, tails, heads, costs),
            pieces=pieces,
            regions=np.arange(pieces.max(initial=0) + 1, dtype=np.int32),
            sealed=True,
            fan_out=int(max(np.diff(forward.first).max(), np.diff(backward.first).max())),
            version=0,
            edges=NO_EDGES,
            pricing=_GraphPricing(forward.edges, NO_EDGES),
            positions=self._positions,
        )

    def _heuristic(self, scale: float) -> Euclidean:
        return (
            _NO_HEURISTIC if self._positions is None else Euclidean(self._positions, scale if scale < math.inf else 0.0)
        )

    def _least_rate(self, tails: Nodes, heads: Nodes, costs: Floats) -> float:
        """The least cost that any of these edges has for its length."""
        if self._positions is None:
            return 0.0
        # The margins cover rounding, and lengths too small to square.
        lengths = np.linalg.norm(self._positions[tails] - self._positions[heads], axis=1)
        counts = (self._positions[tails] != self._positions[heads]).any(axis=1) & (costs < CLOSED)
        return float((costs[counts] / (lengths[counts] + 1e-150)).min(initial=math.inf)) * (1 - 1e-12)
