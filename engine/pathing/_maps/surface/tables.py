"""The costs and moves of a surface, as edits of single nodes and moves change them."""

import dataclasses
import math
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..._core.types import NO_BOXES, NO_COSTS, Boxes, EdgeTable, Floats, Nodes
from ..._search.accelerator import Allowance, Changes
from ..._search.calls import call, compiled_for_pins, listing, pinned
from ..._search.envelope import CELLS, EDGES, LINKS, Edit
from ..._search.snapshot import CostTraits, Snapshot
from ..._search.sparse import SparseRouter
from ..._search.tables import MapTables
from ...kernels.grid.boxes import join_runs
from ...kernels.runtime.compiler import entry_point
from ...kernels.search.sources import EDGE
from ...kernels.search.workspace import new_workspace
from ...kernels.surface.edits import list_move_changes, list_touched, read_settings, write_costs, write_moves
from ...kernels.surface.moves import MORE, MOVES, SurfaceSteps
from ...kernels.surface.regions import mark_tiles
from ...kernels.voxels.directions import ROOTS
from ...kernels.voxels.heuristics import Rates, SpaceDistance
from ...kernels.voxels.links import LINK
from ..edges import last_of_each, unsorted_edges
from ..edit_log import EditLog
from ..voxels.links import portals_for
from .envelope import SurfaceEnvelope
from .footings import FootingStore, lengthened
from .regions import SurfaceRegions

_MOST_NOTED = 4096  # Edits between two queries, after which every node counts as changed
_ONE_REGION = np.ones(1, np.int32)


@dataclasses.dataclass(eq=False)
class SurfaceSnapshot(Snapshot):
    """A surface's tables as searches see them between two edits."""

    has_cells = True
    step_band = 1 / 8

    store: FootingStore = dataclasses.field(kw_only=True)
    has_links: bool = dataclasses.field(kw_only=True)

    @property
    def expansion_time(self) -> int:
        return 120

    def apart(self, one: int, other: int) -> int:
        cells = self.store.cells_at([one, other])
        return int(abs(cells[0] - cells[1]).max())

    def coordinates(self, nodes: Nodes) -> list[NDArray[Any]]:
        x, y, _ = self.store.cells_at(nodes).T
        return [y, x] if self.forward.footings.rules.ways < 3 else [y, x, x + y, x - y]

    def move_costs(self) -> tuple[Floats, float]:
        """The costs from which all moves' costs are made, and the length of a diagonal.

        A step costs one of them, or a diagonal's worth of one, plus a whole number of the last, which is the cost of a
        climb.
        """
        return np.concatenate([self.forward.costs, self._link_costs(), [self.forward.climb_cost]]), ROOTS[2]

    def cost_traits(self) -> CostTraits:
        links = self._link_costs()
        return CostTraits(symmetric=False, whole=False, least=float(links[links > 0].min(initial=self.step)))

    @property
    def has_only_steps(self) -> bool:
        return not self.has_links

    def regions_from(self, start: int) -> Nodes:
        return self.connections.reached_from(int(self.region_of(start))) if self.connections else _ONE_REGION

    def components(self) -> Nodes:
        return self.connections.components() if self.connections else self.region_of(slice(None))

    def _link_costs(self) -> Floats:
        more = self.forward.more
        return more["cost"][more["tail"] != 0]


class SurfaceRouter(SparseRouter):
    """A router on a surface, which has one set of numbers for all its routers."""

    def __init__(self, size: int, snapshot: SurfaceSnapshot) -> None:
        super().__init__(size, snapshot)
        self.store = snapshot.store

    def fit(self, snapshot: Snapshot) -> None:
        """Fit the router to a snapshot. If that has more nodes, the workspace is replaced, ending any paused search."""
        if 0 < len(self.ws.overlay) < len(snapshot.pieces):
            self._bindings.clear()
            self.ws = new_workspace(len(snapshot.pieces), snapshot.fan_out, len(self.ws.ends))
            self._extra, self._extra_nodes = NO_COSTS, self._extra_nodes[:0]
        super().fit(snapshot)

    def view(self, snapshot: Snapshot, *, keeps: bool = False) -> Snapshot:
        self.source = snapshot.forward
        return snapshot

    def nodes_of(self, places: Any, *, adds: bool = True) -> Nodes:
        return self.store.find(places)


class SurfaceTables(MapTables):
    """The costs and moves of a surface.

    Every edit is written as it comes. Only the regions and the prepared tables are left to the next query.
    """

    def __init__(self, store: FootingStore, rates: Rates) -> None:
        super().__init__(1)
        self.store, self._rates, self._epoch = store, rates, store.epoch
        self.costs, self._pieces = np.full(1, np.inf), np.zeros(1, np.int32)
        self._moves, self._more = [np.zeros(1, MOVES), np.zeros(1, MOVES)], np.zeros(1, MORE)
        self._longest = 0  # No node has had a longer list of further moves.
        self._portals: NDArray[Any] | None = None  # None once links have changed
        self._noted: list[Boxes] | None = None  # Since the last snapshot; None if any node may have changed
        self._log = EditLog()
        self._regions = SurfaceRegions()
        self.accelerators.insert(0, self._regions)
        self._lengthen()

    def new_router(self, snapshot: Any) -> SurfaceRouter:
        return SurfaceRouter(self.size, snapshot)

    def joined(self) -> Snapshot:
        return self.unprepared()

    def copy(self) -> Self:
        twin: Any = SurfaceTables(self.store, self._rates)
        twin.take_all(self.forward, self._pieces, self._longest)
        return twin

    def take_all(self, steps: SurfaceSteps, pieces: Nodes, longest: int) -> None:
        """Copy another surface's steps and pieces into these tables, which must be new."""
        for own, given in zip((*self._moves, self.costs, self._pieces), (*steps[:2], steps.costs, pieces), strict=True):
            own.view(np.uint8)[:] = given.view(np.uint8)
        self._more, self._longest = lengthened(steps.more, len(steps.more)), longest
        self._bind()

    def new_envelope(self) -> SurfaceEnvelope:
        return SurfaceEnvelope(self)

    def changes_since(self, version: int) -> Boxes | None:
        return self._log.since(version)

    def call(self, kernel: Any, *arguments: Any) -> Any:
        """Call a kernel whose first argument is the forward steps."""
        return compiled_for_pins(entry_point, kernel, self.forward, *arguments)(self._pin, *arguments)

    def settings(self, pairs: EdgeTable, are_links: bool) -> Floats:
        """The present steps or links between pairs of nodes, as the costs that an edit would give to make them."""
        self.call(read_settings, pairs, are_links, costs := np.empty(len(pairs)))
        return costs

    def edits_to(self, other: "SurfaceTables", nodes: Nodes | None = None, costs: Floats | None = None) -> list[Edit]:
        """The edits that would make these tables the same as some others.

        Given some nodes, only their costs and the moves from them are compared. `costs` stand in for the other's.
        """
        costs = other.costs if costs is None else costs
        nodes = np.arange(self.size, dtype=np.int32) if nodes is None else nodes
        repriced = nodes[self.costs[nodes] != costs[nodes]]
        edits = [Edit(CELLS, unsorted_edges(repriced, repriced, costs[repriced]))]
        for kind in (EDGES, LINKS):
            changes = listing(call, list_move_changes, self.forward, other.forward, nodes, kind == LINKS, dtype=EDGE)
            edits.append(Edit(kind, changes))
        return [Edit(kind, last_of_each(changes)) for kind, changes in edits if len(changes)]

    def accepts(self, edit: Edit) -> bool:
        kind, changes = edit
        ends = np.append(changes["tail"], changes["head"])
        across = abs(self.store.cells_at(changes["tail"]) - self.store.cells_at(changes["head"]))[:, :2].max(axis=1)
        is_cell = changes["tail"] == changes["head"]
        fits = {CELLS: is_cell & (changes["cost"] > 0), EDGES: across == 1, LINKS: ~is_cell}.get(kind, False)
        return bool(np.all(fits) and self.store.footings.nodes["ground"][ends].all())

    def apply(self, edit: Edit) -> Boxes:
        kind, changes = edit
        self.follow_store()
        if not len(changes):
            return NO_BOXES
        if self.preparation:
            self.preparation.before_edit(self, Edit(kind, last_of_each(changes)))
        nodes = np.empty(min(len(changes) * (9 + self._longest if kind == CELLS else 2), self.size), np.int32)
        nodes = nodes[: self.call(list_touched, changes, kind == CELLS, nodes)]
        nodes.sort()
        self.call(mark_tiles, nodes, self._regions.marks_for(len(self.store.footings.corners)))
        boxes = np.empty((len(nodes), 4), np.int64)
        boxes = boxes[: call(join_runs, self.size, nodes.astype(np.int64), boxes)].copy()
        self.version += 1
        self._log.note(self.version, boxes)
        if self._noted is not None:
            self._noted.append(boxes)
            self._noted = self._noted if len(self._noted) < _MOST_NOTED else None
        if kind == CELLS:
            self.call(write_costs, self._pieces, changes)
        else:
            self._portals = None if kind == LINKS else self._portals
            self._write_moves(changes, kind == LINKS)
        return boxes

    def follow_store(self) -> None:
        """Take in the store's new arrays. If it has numbered nodes anew, all that was prepared is built again."""
        if self._epoch != self.store.epoch:
            preparation = self.preparation
            self.restore_preparation(
                {"prepared": preparation.has_landmarks, "hierarchy": preparation.max_bytes, "envelope": None}
            )
            self.version += 1
            self._log.forget(self.version)
            self._noted = None
            self._lengthen()
            self._epoch = self.store.epoch
        elif self.forward.footings is not self.store.footings:
            self._bind()

    def _write_moves(self, changes: EdgeTable, are_links: bool) -> None:
        while True:
            longest, done = self.call(write_moves, changes, are_links)
            self._longest = max(self._longest, longest)
            if not len(changes := changes[done:]):
                return
            had, more = len(self._more), lengthened(self._more, 2 * len(self._more) + 64)
            more["next"][had:], more["next"][0] = [*range(had + 1, len(more)), more["next"][0]], had
            self._more = more
            self._bind()

    def _lengthen(self) -> None:
        if self.size < (size := self.store.size):
            moves, costs = [lengthened(each, size) for each in self._moves], lengthened(self.costs, size, math.inf)
            self._moves, self.costs, self._pieces, self.size = moves, costs, lengthened(self._pieces, size), size
        self._one_region = np.minimum(np.arange(size, dtype=np.int32), 1)
        self._bind()

    def _bind(self) -> None:
        rest = self._moves[0], self._moves[1], self._more, self.costs, 0.0, ROOTS[2], self._rates.rise
        forward = SurfaceSteps(*rest, False, self.store.footings, NO_COSTS)
        self.backward = forward._replace(own=forward.opposite, opposite=forward.own, backward=True)
        self._pin, self.forward = pinned(forward), forward
        self._last: SurfaceSnapshot | None = None

    def _repair(self, allowance: Allowance) -> tuple[Snapshot, Changes]:
        if self._portals is None or self._last is None:
            self._last = self._new_snapshot()
        snapshot = object.__new__(SurfaceSnapshot)  # Its parts are the last one's, which searches then keep pinned.
        snapshot.__dict__ = self._last.__dict__.copy()
        snapshot.version, snapshot.fan_out = self.version, 8 + self._longest
        return snapshot, None if self._noted is None else np.concatenate([NO_BOXES, *self._noted])

    def _forget_edits(self) -> None:
        self._noted = []

    def _new_snapshot(self) -> SurfaceSnapshot:
        more = self._more[self._more["tail"] != 0]
        links = np.zeros(len(more), LINK)
        links["cost"], links["tail"], links["head"] = (
            more["cost"],
            *map(self.store.keys_at, (more["tail"], more["end"])),
        )
        self._portals = portals_for(np.sort(links, order=["tail", "head"]), self._rates)
        heuristic = SpaceDistance(self.forward, self._rates, self._portals)
        moves = self.forward, self.backward, heuristic, heuristic, self._rates.longest
        labels = self._pieces, self._one_region, False
        return SurfaceSnapshot(
            *moves, *labels, 0, 0, None, None, has_regions=False, store=self.store, has_links=len(links) > 0
        )
