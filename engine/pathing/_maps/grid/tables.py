"""The tables derived from a grid's costs and links, and their repair after edits."""

import dataclasses
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.types import NOWHERE, Box, Floats, Integers, Nodes
from ..._search.accelerator import Changes
from ..._search.snapshot import CostTraits, Snapshot
from ..._search.tables import MapTables
from ...kernels.grid.extremes import new_tree, repair_extremes
from ...kernels.grid.heuristics import BoxDistance, Octile
from ...kernels.grid.jumps import MAX_JUMPS
from ...kernels.grid.lattice import COMPASS, EVEN_R, LINKED, PATTERN, SQUARE, Lattice, update_neighbours
from ...kernels.grid.regions import label_cells, labels_if_walled, new_fronts, repair_labels
from ...kernels.grid.steps import Steps
from ...kernels.search.workspace import NO_MOVE
from .boxes import EditLog, box_of, grown
from .jumps import JumpTable
from .links import LinkTables, RegionGraph, axial_coordinates
from .moves import hex_moves, square_moves
from .smoothing import DX, DY

_BOX_BURDEN = 128  # Repairing a box costs about as much as building this many cells, and four for each cell in it.
_LAST_LABEL = 2**30
_MOST_CHEAPENED = 1 << 16  # Cells that may become cheaper between two queries before they are no longer listed.


@dataclasses.dataclass(eq=False)
class GridSnapshot(Snapshot):
    has_cells = True

    region_graph: RegionGraph | None = None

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
        return np.append(self.forward.costs, self.forward.links["cost"]), self.forward.diagonal

    def cost_traits(self) -> CostTraits:
        steps, link_costs = self.forward, self.forward.links["cost"]
        return CostTraits(
            symmetric=steps.even_cost > 0 and steps.links.tolist() == self.backward.links.tolist(),
            whole=all(np.array_equal(part, np.floor(part)) for part in (steps.costs, link_costs, steps.diagonal)),
            least=float(link_costs[link_costs > 0].min(initial=self.step)),
        )

    def regions_from(self, start: int) -> Nodes:
        graph = self.region_graph
        return graph.reached_from(int(self.regions[start])) if graph else self.regions[start : start + 1]

    def components(self) -> Nodes:
        return self.region_graph.merged(self.regions) if self.region_graph else self.regions


class GridTables(MapTables):
    """A grid's costs and links, and everything that is computed from them."""

    def __init__(self, lattice: Lattice, costs: Floats, rule: str, diagonal: float) -> None:
        super().__init__(costs.size)
        self.lattice = lattice
        self.costs = costs
        self.link_costs: dict[tuple[int, int], float] = {}
        self._flat_costs = costs.reshape(-1)
        # With its last bits rounded off, sums of diagonals are exact, so equal routes tie instead of reopening cells.
        self._diagonal = round(diagonal * 2**32) / 2**32 if rule != "never" else 2.0
        is_square = lattice.layout == SQUARE
        self._follow = square_moves(rule, self._diagonal) if is_square else hex_moves(lattice.layout <= EVEN_R)
        self._around = np.zeros(self.size, np.uint16)
        self._pattern_counts = np.zeros(PATTERN + 1, np.int64)
        self._extremes = new_tree(self.size)
        self._labels: Nodes = np.zeros(self.size, np.int32)
        self._last_label = 0
        self._links = LinkTables(lattice, {})
        self._region_graph: RegionGraph | None = None
        self._cheapest = self._dearest = 1.0
        self._dirty: set[Box] = set()
        self._burden = math.inf  # Past the size of the map, everything is built afresh.
        self._links_are_dirty = False
        self._cheapened: set[int] = set()
        self._log = EditLog()
        # With diagonals as long as two steps, no order of moves can be preferred, and there is nothing to jump over.
        if is_square and not (lattice.wrap_x or lattice.wrap_y) and (rule == "never" or diagonal < 1.999):
            self.accelerators = {"jumps": JumpTable(rule, self._diagonal, self._pattern_counts), **self.accelerators}

    def write(self, box: Box, costs: Floats | float) -> None:
        """Change costs. For a holder of the lock, who has retired the snapshot."""
        cells = self.costs[box[1] : box[3], box[0] : box[2]]
        self.touch(box)
        if self.landmarks.table.live:
            y, x = np.nonzero(costs < cells)
            self.cheapen((y + box[1]) * self.lattice.width + x + box[0])
        self.version += 1
        cells[...] = costs

    def touch(self, box: Box, *, links: bool = False) -> None:
        """Note that costs, or the links that end there, are about to change inside a box."""
        self._links_are_dirty |= links
        if box not in self._dirty and not self._wants_rebuild():
            self._dirty.add(box)
            self._burden += _BOX_BURDEN + 4 * (box[2] - box[0]) * (box[3] - box[1])

    def cheapen(self, nodes: Integers) -> None:
        """Note that moves into or past these cells are about to become cheaper."""
        if self.landmarks.table.live:
            self._cheapened.update(nodes[: _MOST_CHEAPENED + 1 - len(self._cheapened)].tolist())

    def changes_since(self, version: int) -> NDArray[np.int64] | None:
        return self._log.since(version)

    def would_disconnect(self, walls: Nodes, sources: Nodes, targets: Nodes) -> bool:
        """Would walls on these distinct cells leave some source with no route to any target?"""
        with self.lock:
            self.fresh()
            self.retire()  # The labels are changed and put back, which no search may see.
            ends = [sources, targets, self._links.forward["tail"], self._links.forward["head"]]
            walls, labels = walls[self._labels[walls] != 0], np.concatenate(ends)
            walls, scratch = np.array([walls, self._labels[walls]]), new_fronts(self.size, len(walls))
            labels_if_walled(self.lattice, self._labels, walls, labels, scratch, self._last_label)
        from_labels, to_labels, *link_labels = np.split(labels, np.cumsum([len(nodes) for nodes in ends[:-1]]))
        graph, wanted = RegionGraph(*link_labels), set(to_labels.tolist()) - {0}
        return any(wanted.isdisjoint(graph.reached_from(label).tolist()) for label in set(from_labels.tolist()))

    def _repair(self) -> tuple[Snapshot, Changes | None]:
        changes = Changes(self._repair_cells(), self._cheaper_nodes()) if self._burden else None
        lattice, unit = self.lattice, self._cheapest
        share, portals = self._links.shortcuts(unit, self._diagonal)
        octile = Octile(share * unit, (self._diagonal - 1) * share * unit)
        to_boxes = BoxDistance(lattice, octile, portals)
        is_plain = lattice.layout == SQUARE and not (lattice.wrap_x or lattice.wrap_y or len(portals))
        snapshot = GridSnapshot(
            forward=self._steps(),
            backward=self._steps(backward=True),
            heuristic=octile if is_plain else to_boxes,
            multi_heuristic=to_boxes,
            step=unit,
            regions=self._labels,
            sealed=not self.link_costs,
            fan_out=MAX_JUMPS + self._links.fan_out,
            version=self.version,
            region_graph=self._region_graph,
        )
        return snapshot, changes

    def _forget_edits(self) -> None:
        self._dirty.clear()
        self._cheapened, self._links_are_dirty, self._burden = set(), False, 0

    def _wants_rebuild(self) -> bool:
        return self._burden > self.size + 4096 or self._last_label > _LAST_LABEL

    def _repair_cells(self) -> NDArray[np.int64] | None:
        """Returns boxes round the cells whose moves have changed, or None if everything was built afresh."""
        lattice, costs, rebuilds = self.lattice, self._flat_costs, self._wants_rebuild()
        area = int(min(self._burden / 4, self.size))  # No box has more cells.
        self._burden = math.inf  # If this is interrupted, the next repair starts from nothing.
        edited = [(0, 0, lattice.width, lattice.height)] if rebuilds else sorted(self._dirty)
        boxes, affected = np.array(edited), np.array(edited if rebuilds else grown(lattice, edited))
        if self._links_are_dirty:
            self._around[self._links.ends] &= 0xFFFF ^ LINKED
            self._links = LinkTables(lattice, self.link_costs)
            self._around[self._links.ends] |= LINKED
        update_neighbours(lattice, costs, self._around, self._pattern_counts, affected)
        cheapest, self._dearest = repair_extremes(costs, lattice.width, self._extremes, boxes)
        self._cheapest = cheapest if cheapest < math.inf else 1.0
        if rebuilds:
            self._last_label = label_cells(lattice, self._around, costs, self._labels)
        else:
            scratch = np.empty(area, np.int32), new_fronts(self.size, area)
            self._last_label = repair_labels(lattice, costs, self._labels, boxes, *scratch, self._last_label)
        self._region_graph = None
        if self.link_costs:
            self._region_graph = RegionGraph(*(self._labels[self._links.forward[end]] for end in ("tail", "head")))
            tails = self._links.tails_into(lattice.width, edited)
            affected = np.array([*affected, *(box_of(lattice, tail) for tail in tails.tolist())])
        self._log.note(self.version, affected)
        return None if rebuilds else affected

    def _cheaper_nodes(self) -> Nodes | None:
        if len(self._cheapened) > _MOST_CHEAPENED:
            return None
        if not self._cheapened:
            return NOWHERE
        width, height = self.lattice.width, self.lattice.height
        y, x = np.divmod(np.fromiter(self._cheapened, np.int32)[:, None], width)
        neighbours = (y + np.append(DY, 0)) % height * width + (x + np.append(DX, 0)) % width
        return np.union1d(neighbours, self._links.ends).astype(np.int32)

    def _steps(self, *, backward: bool = False) -> Steps:
        lattice, links = self.lattice, self._links.backward if backward else self._links.forward
        diagonal = self._diagonal if lattice.layout == SQUARE else 1.0
        even_cost = self._cheapest if self._cheapest == self._dearest else 0.0
        return Steps(lattice, self._flat_costs, even_cost, self._around, self._follow, diagonal, links, backward)
