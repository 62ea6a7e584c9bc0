"""The tables derived from a grid's costs, links and edges, and their repair after edits."""

import dataclasses
import functools
import math
from collections.abc import Mapping
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ..._core.types import NO_BOXES, NO_COSTS, Box, Boxes, EdgeTable, Floats, Integers, Nodes
from ..._search.accelerator import Allowance, Backlog, Changes
from ..._search.calls import compiled_for_pins, pinned
from ..._search.envelope import CELLS, EDGES, LINKS, Edit
from ..._search.snapshot import CostTraits, Snapshot
from ..._search.tables import MapTables
from ...kernels.grid.extremes import new_tree
from ...kernels.grid.heuristics import BoxDistance, Octile
from ...kernels.grid.jumps import MAX_JUMPS
from ...kernels.grid.lattice import COMPASS, EVEN_R, PATTERN, SQUARE, Lattice
from ...kernels.grid.repair import PlainTables, repair_cells
from ...kernels.grid.rules import WAYS_NEEDED
from ...kernels.grid.steps import Steps
from ...kernels.runtime.compiler import entry_point
from ...kernels.search.sources import CLOSED, EDGE
from ...kernels.search.workspace import NO_MOVE
from ..edges import changes_between, edge_table, ends_of, unsorted_edges
from ..edit_log import EditLog
from .boxes import box_of, boxes_of, grown, nodes_in, room_to_grow, whole_map
from .edge_set import NO_EDGE_SET, EdgeSet
from .envelope import GridEnvelope
from .jumps import JumpTable
from .links import LinkTables, axial_coordinates, costs_of_links, table_of_links
from .moves import hex_moves, square_moves
from .pricing import GridPricing, UndoLog
from .regions import Regions
from .rules import EdgeRules

_BOX_WORK = 32  # Repairing a box costs about as much as building this many cells, and four for each cell in it.
_MOST_LISTED = 1024  # The most boxes, or links, that are taken in between two pauses


@dataclasses.dataclass(eq=False)
class GridSnapshot(Snapshot):
    """A grid's tables at one version, as searches read them."""

    has_cells = True

    connections: Regions = dataclasses.field(kw_only=True)
    links: EdgeSet = dataclasses.field(kw_only=True)  # Later edits change those of `forward`, but not these.

    @property
    def width(self) -> int:
        return self.forward.lattice.width

    def coordinates(self, nodes: Nodes) -> list[NDArray[Any]]:
        steps = self.forward
        u, v = axial_coordinates(steps.lattice, nodes).T
        if steps.lattice.layout != SQUARE:
            return [v, u, u + v]
        return [v, u] if steps.follow[NO_MOVE, COMPASS] == COMPASS else [v, u, u + v, u - v]  # No step crosses those.

    def move_costs(self) -> tuple[Floats, float]:
        return np.append(self.forward.costs, self._own_costs()), self.forward.diagonal

    def cost_traits(self) -> CostTraits:
        steps, edges, link_costs = self.forward, self.edges.table(), self._own_costs()
        reverses = (steps.links, self.backward.links), (edges, edge_table(edges["head"], edges["tail"], edges["cost"]))
        return CostTraits(
            symmetric=steps.even_cost > 0 and not any(len(changes_between(*tables)) for tables in reverses),
            whole=all(np.array_equal(part, np.floor(part)) for part in (steps.costs, link_costs, steps.diagonal)),
            least=float(link_costs[link_costs > 0].min(initial=self.step)),
        )

    @property
    def has_only_steps(self) -> bool:
        return not len(self.forward.links) and not self.edges.priced

    @property
    def is_reversible(self) -> bool:
        return self.forward.even_cost > 0 and not len(self.forward.links) and not len(self.edges)

    def _own_costs(self) -> Floats:
        """The costs of the moves that do not pay for the cell that they enter."""
        costs = self.edges.table()["cost"]
        return np.append(self.forward.links["cost"], costs[costs < CLOSED])

    def regions_from(self, start: int) -> Nodes:
        return super().regions_from(start) if self.sealed else self.connections.reached_from(int(self.region_of(start)))

    def components(self) -> Nodes:
        return self.connections.components()


class GridTables(MapTables):
    """A grid's costs, links and edges, and everything that is computed from them."""

    def __init__(self, lattice: Lattice, costs: Floats, rule: str, diagonal: float) -> None:
        super().__init__(costs.size)
        self.lattice = lattice
        self.costs = costs.reshape(lattice.height, lattice.width)
        self.link_costs: dict[tuple[int, int], float] = {}
        self.rules = EdgeRules(lattice, WAYS_NEEDED[rule])
        self._flat_costs = costs.reshape(-1)
        # With its last bits rounded off, sums of diagonals are exact, so equal routes tie instead of reopening cells.
        self.diagonal = round(diagonal * 2**32) / 2**32 if rule != "never" else 2.0
        is_square = lattice.layout == SQUARE
        self._follow = square_moves(rule, self.diagonal) if is_square else hex_moves(lattice.layout <= EVEN_R)
        self.edits = 0  # Unlike `version`, this also counts edits that changed nothing.
        self.blank = functools.partial(GridTables, lattice, rule=rule, diagonal=self.diagonal)  # Takes new costs
        self._pattern_counts = np.zeros(PATTERN + 1, np.int64)
        self._extremes = new_tree(self.size)
        self._cheapest = self._dearest = 1.0
        self._dirty: list[Box] = []  # Edited boxes that wait for repair
        self._backlog = Backlog(0.3, 6)  # More such boxes, in arrays that can be taken a part at a time
        self._repaired_boxes: list[Boxes] = []  # Since the last snapshot
        self._changed_links: set[tuple[int, int]] = set()
        self._log, self._undo_log = EditLog(), UndoLog(self._flat_costs)
        self._start_afresh()
        # With diagonals as long as two steps, no order of moves can be preferred, and there is nothing to jump over.
        if is_square and not (lattice.wrap_x or lattice.wrap_y) and (rule == "never" or diagonal < 1.999):
            self.accelerators.insert(0, JumpTable(rule, self.diagonal, self._pattern_counts))

    def plain(self) -> GridSnapshot:
        return cast(GridSnapshot, super().plain())

    def with_moves(self, link_costs: Mapping[tuple[int, int], float], edges: EdgeSet) -> "GridTables":
        """Give new tables their links and edges."""
        self.set_links(link_costs)
        if len(edges):
            self.set_edges(edges.table())
        return self

    def copy(self) -> "GridTables":
        return self.blank(self._flat_costs.copy()).with_moves(self.link_costs, self.rules.edges)

    def link_table(self) -> EdgeTable:
        return table_of_links(self.link_costs)

    def edits_to(self, other: "GridTables") -> list[Edit]:
        nodes = np.flatnonzero(self.costs != other.costs)
        edits = (
            Edit(CELLS, unsorted_edges(nodes, nodes, other.costs.reshape(-1)[nodes])),
            Edit(LINKS, changes_between(self.link_table(), other.link_table())),
            Edit(EDGES, self.rules.edges.changes_to(other.rules.edges)),
        )
        return [edit for edit in edits if len(edit.changes)]

    def accepts(self, edit: Edit) -> bool:
        kind, changes = edit
        if kind == EDGES:
            return self.rules.non_step(changes) is None
        is_cell = changes["tail"] == changes["head"]
        return bool((is_cell & (changes["cost"] > 0)).all()) if kind == CELLS else kind == LINKS and not is_cell.any()

    def new_envelope(self) -> GridEnvelope:
        return GridEnvelope(self)

    # The writers are for a holder of the lock, who has retired the snapshot.

    def write(self, box: Box, costs: Floats) -> None:
        cells, nodes = self.costs[box[1] : box[3], box[0] : box[2]], nodes_in(self.lattice, box)
        if self.preparation:
            self.preparation.before_edit(self, Edit(CELLS, unsorted_edges(nodes, nodes, costs.ravel())))
        if self._repair_work <= self.size:
            self._dirty.append(box)
            self._repair_work += _BOX_WORK + 4 * (box[2] - box[0]) * (box[3] - box[1])
        self.version += 1
        self._undo_log = self._undo_log.before_writing(nodes)
        cells[...] = costs

    def write_cell(self, node: int, cost: float) -> None:
        y, x = divmod(node, self.lattice.width)
        if self.preparation:
            self.preparation.before_edit(self, Edit(CELLS, np.array([(cost, node, node)], EDGE)))
        if self._repair_work <= self.size:
            self._dirty.append((x, y, x + 1, y + 1))
            self._repair_work += _BOX_WORK + 4
        self.version += 1
        self._undo_log = self._undo_log.before_writing(node)
        self._flat_costs[node] = cost

    def write_cells(self, nodes: Integers, costs: Floats) -> None:
        if self.preparation:
            self.preparation.before_edit(self, Edit(CELLS, unsorted_edges(nodes, nodes, costs)))
        if self._repair_work <= self.size:
            self._backlog.add(boxes := boxes_of(self.lattice, nodes))
            self._repair_work += _BOX_WORK * len(boxes) + 4 * len(nodes)
        self.version += 1
        self._undo_log = self._undo_log.before_writing(nodes)
        self._flat_costs[nodes] = costs

    def set_links(self, changes: Mapping[tuple[int, int], float]) -> None:
        """Set the costs of links, where inf removes one."""
        if self.preparation:
            self.preparation.before_edit(self, Edit(LINKS, table_of_links(changes)))
        self._changed_links.update(changes)
        self.version += 1
        for pair, cost in changes.items():
            if cost < math.inf:
                self.link_costs[pair] = cost
            else:
                self.link_costs.pop(pair, None)

    def set_edges(self, changes: EdgeTable) -> None:
        if self.preparation:
            self.preparation.before_edit(self, Edit(EDGES, changes))
        self.version += 1
        self.rules.write(changes)

    def apply(self, edit: Edit) -> Boxes:
        """Make an edit, and return boxes that cover the cells that it names and their neighbours."""
        kind, changes = edit
        if kind == CELLS and len(changes) == 1:  # The commonest, by a quicker way
            cost, node, _ = changes[0].item()
            self.write_cell(node, cost)
            return grown(self.lattice, np.array([box_of(self.lattice, node)]))
        if kind == CELLS:
            self.write_cells(changes["tail"], changes["cost"])
        elif kind == LINKS:
            self.set_links(costs_of_links(changes))
        else:
            self.set_edges(changes)
        return grown(self.lattice, boxes_of(self.lattice, np.unique(ends_of(changes))))

    def changes_since(self, version: int) -> Boxes | None:
        return self._log.since(version)

    def would_disconnect(self, walls: Nodes, sources: Nodes, targets: Nodes) -> bool:
        """Would walls on these distinct cells leave some source with no route to any target?"""
        with self.lock:
            self.plain()
            self.retire()
            self._is_half_written = True
            answer = self._regions.would_disconnect(self._links.forward, walls, sources, targets)
            self._is_half_written = False
            return answer

    def _start_afresh(self) -> None:
        self._around = np.zeros(self.size, np.uint16)
        self._pattern_counts[:] = 0
        self._links = LinkTables(self.lattice, self.diagonal, self._around)
        self._regions = Regions(self.lattice, self._around)
        self._changed_links.update(self.link_costs)
        self._edges = NO_EDGE_SET  # The edges that the other tables have been repaired for
        self._pin_plain_tables()
        self._last: tuple[tuple[Any, ...], GridSnapshot] | None = None  # A snapshot, and what its parts depend on
        self._repair_work = math.inf  # The repair that waits, in cells. Past the map's size, all of it is rebuilt.
        self._is_rebuilding = self._is_half_written = False

    def _pin_plain_tables(self) -> None:
        arrays = (self._flat_costs, self.rules.cells, self._around, self._pattern_counts, self._extremes)
        self._plain_tables = PlainTables(self.lattice, *arrays, self._regions.chunks)
        self._pin: Any = None  # Made at the first repair

    def _repair(self, allowance: Allowance) -> tuple[Snapshot, Changes] | None:
        if self._is_half_written:  # An interrupt cut the last repair short.
            self._start_afresh()
        self._is_half_written = True
        if self.rules.edges is not self._edges:
            self._repair_edges(allowance)
        is_ready = (not self._changed_links or self._repair_links(allowance)) and self._repair_cells(allowance)
        is_ready = is_ready and self._regions.settle(self._links.forward, allowance)
        self._is_half_written = False
        if not is_ready:
            return None
        traits = (self._cheapest, self._cheapest == self._dearest, len(self._regions.exits) == 0)
        if self._last is None or self._last[0] != traits:
            self._last = traits, self._new_snapshot()
        snapshot = object.__new__(GridSnapshot)  # Most edits change none of its parts, which searches then keep pinned.
        snapshot.__dict__ = self._last[1].__dict__.copy()
        snapshot.version, snapshot.pricing = (
            self.version,
            GridPricing(snapshot.forward, snapshot.links, self._edges, self._undo_log),
        )
        return snapshot, self._changes()

    def _new_snapshot(self) -> GridSnapshot:
        lattice, unit, chunks = self.lattice, self._cheapest, self._regions.chunks
        share, portals = self._links.shortcuts(unit)
        octile = Octile(share * unit, (self.diagonal - 1) * share * unit)
        to_boxes = BoxDistance(lattice, octile, portals)
        is_plain = lattice.layout == SQUARE and not (lattice.wrap_x or lattice.wrap_y or len(portals))
        return GridSnapshot(
            forward=(forward := self._steps()),
            backward=self._steps(backward=True),
            heuristic=octile if is_plain else to_boxes,
            multi_heuristic=to_boxes,
            step=min(unit, self.rules.low_price()),
            pieces=chunks.pieces,
            regions=chunks.regions,
            sealed=not len(self._regions.exits),
            fan_out=MAX_JUMPS + self._links.fan_out,
            version=self.version,
            connections=self._regions,
            links=self._links.links,
            edges=self._edges,
            pricing=GridPricing(forward, self._links.links, self._edges, self._undo_log),
        )

    def _repair_edges(self, allowance: Allowance) -> None:
        edges = self.rules.edges
        changes = self._edges.changes_to(edges)
        before, after = changes.copy(), changes["cost"]
        before["cost"] = self._edges.costs(changes)
        self._links.note_edges(edges, changes, before[before["cost"] < np.inf])
        if len(cuts := changes[(before["cost"] == CLOSED) | (after == CLOSED)]):
            self._regions.note_cuts(self.rules.cells, cuts, self.rules.one_way_changes(cuts))
        self._backlog.add(boxes := boxes_of(self.lattice, np.unique(ends_of(changes))))
        self._repair_work += _BOX_WORK * len(boxes)
        self._edges, self._last = edges, None
        self._pin_plain_tables()
        allowance.left -= 3000 + len(changes)

    def _repair_links(self, allowance: Allowance) -> bool:
        while self._changed_links:
            if allowance.left <= 0:
                return False
            pairs = sorted(self._changed_links)
            pairs = pairs if allowance.left == math.inf else pairs[:_MOST_LISTED]
            added, removed = self._links.apply({pair: self.link_costs.get(pair, math.inf) for pair in pairs})
            self._regions.note_links(added, removed)
            self._backlog.add(boxes_of(self.lattice, np.array(pairs).reshape(-1)))
            self._changed_links.difference_update(pairs)
            self._last = None
            allowance.left -= 1000 + 10 * len(pairs) + len(self.link_costs) // 64
        return True

    def _repair_cells(self, allowance: Allowance) -> bool:
        lattice, backlog = self.lattice, self._backlog
        if self._repair_work > self.size:
            backlog.clear()
            backlog.add(whole_map(lattice))
            self._dirty, self._repaired_boxes, self._is_rebuilding = [], [], True
        if self._pin is None:
            self._repair_boxes = compiled_for_pins(entry_point, repair_cells, self._plain_tables, NO_BOXES, NO_BOXES)
            self._pin = pinned(self._plain_tables)
        self._repair_work = 0
        while self._dirty or backlog:
            if allowance.left <= 0:
                return False
            if self._dirty and allowance.left == math.inf:
                boxes, self._dirty = np.array(self._dirty), []
            else:
                if not backlog:
                    backlog.add(np.array(self._dirty[-_MOST_LISTED:]))
                    del self._dirty[-_MOST_LISTED:]
                boxes = backlog.take(allowance)
            count, cheapest, self._dearest = self._repair_boxes(self._pin, boxes, out := room_to_grow(lattice, boxes))
            self._cheapest = cheapest if cheapest < math.inf else 1.0
            if not self._is_rebuilding:
                self._repaired_boxes.append(out if count == len(out) else out[:count])
                if self.link_costs and len(tails := self._links.joined_to(boxes, backward=True)):
                    self._repaired_boxes.append(boxes_of(lattice, tails))
        return True

    def _changes(self) -> Changes:
        parts = [whole_map(self.lattice)] if self._is_rebuilding else self._repaired_boxes
        if not parts:
            return NO_BOXES
        self._log.note(self.version, boxes := parts[0] if len(parts) == 1 else np.concatenate(parts))
        return None if self._is_rebuilding else boxes

    def _forget_edits(self) -> None:
        self._repaired_boxes, self._is_rebuilding = [], False

    def _steps(self, *, backward: bool = False) -> Steps:
        lattice, links = self.lattice, self._links.backward if backward else self._links.forward
        diagonal = self.diagonal if lattice.layout == SQUARE else 1.0
        even_cost = self._cheapest if self._cheapest == self._dearest else 0.0
        costs, rules = self._flat_costs, self.rules
        plain = (lattice, costs, even_cost, self._around, self._follow, diagonal, links, backward)
        return Steps(*plain, rules.cells, rules.prices, rules.ways, costs, NO_COSTS)
