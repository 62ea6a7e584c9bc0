"""Keeping a surface in step with the blocks and links that it is derived from."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.types import Boxes, Keys, Nodes
from ..._search.accelerator import Allowance, Changes
from ..._search.calls import call, compiled_for_pins, listing, pinned
from ..._search.envelope import CELLS, EDGES, LINKS, Edit
from ..._search.snapshot import Snapshot
from ...kernels.runtime.compiler import entry_point
from ...kernels.search.sources import EDGE
from ...kernels.search.workspace import new_workspace
from ...kernels.surface.nodes import TILE
from ...kernels.surface.survey import (
    FOOTING_CHANGE,
    list_columns,
    list_cost_changes,
    list_link_changes,
    list_step_changes,
    number_cells,
    scan_footings,
)
from ...kernels.voxels.blocks import BRICK
from ...kernels.voxels.heuristics import Rates
from ..edges import joined, last_of_each
from ..voxels.cells import cells_of
from ..voxels.links import Links
from ..voxels.store import BlockStore
from .footings import FootingStore
from .tables import SurfaceTables

_BATCH = 1 << 14  # The nodes whose steps are listed together


def _solid_columns(blocks: BlockStore) -> Boxes:
    """A box for each column of bricks that may hold a solid block, with those of a tile together."""
    x, y, z = cells_of(blocks.solid_bricks).astype(np.int64).T
    order = np.lexsort((z, x, y, x // TILE, y // TILE))
    x, y, z = x[order], y[order], z[order]
    firsts = np.flatnonzero(
        np.diff(x, prepend=x[:1] - 1) | np.diff(y, prepend=y[:1]) | (np.diff(z, prepend=z[:1]) > 4 * BRICK)
    )
    low, top = np.column_stack([x, y, z])[firsts], z[np.append(firsts, len(z))[1:] - 1]
    return np.column_stack([low, low[:, :2] + BRICK, top + BRICK])


class SurveyedTables(SurfaceTables):
    """The tables of a surface that follows a world.

    It takes in each edit at once, so its nodes' numbers depend on the edits alone, and not on the queries between.
    """

    def __init__(self, store: FootingStore, rates: Rates, blocks: BlockStore, links: Links) -> None:
        super().__init__(store, rates)
        self._blocks, self._links, self._has_had_links = blocks, links, False
        rules = store.footings.rules
        self._margin = math.ceil(rules.radius + 0.5 + rules.shift)  # An edit can change moves so many columns away.
        self._found = np.zeros((self._margin, self._margin), np.int64)
        self._ws, self._blocks_pin = pinned(new_workspace(0, 0)), pinned(blocks.blocks)
        self._nodes = np.zeros(0, np.int32)  # Scratch
        self._pending = [_solid_columns(blocks)]
        self.settle()

    def expect(self, boxes: Boxes) -> None:
        """Note that blocks or links inside some boxes are about to change."""
        self._pending.append(boxes)

    def settle(self) -> None:
        """Take in the changes that `expect` announced, once the snapshot is retired."""
        if not self._pending:
            return
        boxes = self._pending[0] if len(self._pending) == 1 else np.concatenate(self._pending)
        self._take(self._scan(boxes))
        if len(self._nodes) < self.size:
            self._nodes = np.empty(self.size, np.int32)
        nodes = self._nodes[: self.store.call(list_columns, boxes, self._margin, self._nodes)]
        changes = np.empty(len(nodes), EDGE)
        self.apply(Edit(CELLS, changes[: self.call(list_cost_changes, nodes, self._found, changes)]))
        for first in range(0, len(nodes), _BATCH):
            some = nodes[first : first + _BATCH]
            kernel = compiled_for_pins(entry_point, list_step_changes, self.forward, self._ws.bundle, some, changes)
            self.apply(Edit(EDGES, listing(kernel, self._pin, self._ws, some, likely=9 * len(some), dtype=EDGE)))
        self._has_had_links |= bool(self._links.costs)
        if self._has_had_links:
            sides = zip((self.forward, self.backward), self._links.tables, strict=True)
            found = [listing(call, list_link_changes, *side, nodes, likely=16, dtype=EDGE) for side in sides]
            self.apply(Edit(LINKS, last_of_each(joined(*found))))
        self._pending = []

    def number(self, keys: Keys) -> Nodes:
        """The nodes of some cells. One that has none is given one, which is closed. For a holder of the lock."""
        self.plain()
        if not (nodes := self.store.find(keys)).all():
            self.retire()
            changes = np.empty(len(keys), FOOTING_CHANGE)
            self._take(changes[: self.store.call(number_cells, keys, changes)], kept=keys)
            nodes = self.store.find(keys)
        return nodes

    def _scan(self, boxes: Boxes) -> NDArray[Any]:
        blocks, footings, lowest = self._blocks.blocks, self.store.footings, self._blocks.lowest
        if self._blocks_pin.bundle is not blocks:
            self._blocks_pin = pinned(blocks)
        scan = compiled_for_pins(
            entry_point, scan_footings, blocks, footings, boxes, lowest, np.zeros(0, FOOTING_CHANGE)
        )
        likely = 16 if len(boxes) == 1 and boxes[0, 3] - boxes[0, 0] == 1 else 1024 + 128 * min(len(boxes), 1 << 16)
        return listing(scan, self._blocks_pin, self.store.pin, boxes, lowest, likely=likely, dtype=FOOTING_CHANGE)

    def _take(self, changes: NDArray[Any], kept: Keys | None = None) -> None:
        if len(rest := self.store.take(changes, None)):
            is_kept = self.costs < math.inf
            if kept is not None:
                is_kept[self.store.find(kept)] = True
            self.store.take(rest, is_kept)
        self.follow_store()

    def _repair(self, allowance: Allowance) -> tuple[Snapshot, Changes]:
        self.settle()  # After an interrupt
        return super()._repair(allowance)
