"""Which nodes of a surface can reach which."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.types import NO_BOXES, EdgeTable
from ..._search.accelerator import Accelerator, Allowance, Changes
from ..._search.calls import call, compiled_for_pins, listing, pinned
from ...kernels.grid.boxes import list_nodes
from ...kernels.runtime.compiler import entry_point
from ...kernels.search.sources import EDGE
from ...kernels.surface.regions import Labels, label_tiles, list_doors, list_links, mark_tiles
from ..edges import joined, keys_of
from ..regions import RegionGraph

_MOST_NOTED = 4096  # Edits, after which every tile is looked at again
_TILE_WORK = 300  # In expansions
_MOST_AT_ONCE = 256  # Tiles between looks for Ctrl-C


class SurfaceRegions(RegionGraph, Accelerator):
    """The regions of a surface. Drops lead one way, so they are the strong components of its pieces and doors."""

    def __init__(self) -> None:
        super().__init__()
        self.chunks = Labels(np.zeros(0, np.int32), np.zeros(0, np.int32))  # The part of a grid's that movers read
        self._pin: Any = None
        self.recover()

    def recover(self) -> None:
        self._noted: list[NDArray[Any]] | None = None  # Boxes of nodes whose moves have changed; None for all
        self._unlabelled: list[int] = []  # Tiles whose pieces are to be found,
        self._unlisted: list[int] = []  # and those whose doors are.
        self._doors: dict[int, EdgeTable] = {}  # By tile. Those of tile 0 are the links.
        self._is_joined = False

    def note(self, snapshot: Any, changes: Changes) -> None:
        if changes is None or self._noted is None or len(self._noted) > _MOST_NOTED:
            self.recover()
        else:
            self._noted.append(changes)

    def repair(self, snapshot: Any, allowance: Allowance) -> bool:
        if self._pin is None or self._pin.bundle is not snapshot.forward:
            self._pin = pinned(snapshot.forward)
        if self._noted is None or self._noted:
            self._find_stale(snapshot)
        for tiles, mend in ((self._unlabelled, self._label), (self._unlisted, self._list)):
            while tiles:
                if allowance.left <= 0:
                    return False
                some = tiles[-min(allowance.whole(1 / _TILE_WORK) + 1, _MOST_AT_ONCE) :]
                mend(some)
                allowance.left -= _TILE_WORK * len(some)
                del tiles[-len(some) :]
        if not self._is_joined:
            allowance.left -= 2000 + self._join() // 2
        snapshot.connections, snapshot.regions, snapshot.has_regions = self, self.chunks.regions, True
        return True

    def of(self, nodes: Any) -> Any:
        return self.chunks.regions[self.chunks.pieces[nodes]]

    def _kernel(self, kernel: Any, *arguments: Any) -> Callable[..., Any]:
        return compiled_for_pins(entry_point, kernel, self._pin.bundle, *arguments)

    def _find_stale(self, snapshot: Any) -> None:
        if self.chunks.pieces is not snapshot.pieces:
            self.chunks = Labels(snapshot.pieces, np.zeros(len(snapshot.pieces), np.int32))
        nodes = listing(call, list_nodes, 0, np.concatenate([NO_BOXES, *(self._noted or ())]))
        for margin, tiles in enumerate((self._unlabelled, self._unlisted)):
            is_stale = np.full(len(snapshot.forward.footings.corners), self._noted is None)
            self._kernel(mark_tiles, nodes, margin, is_stale)(self._pin, nodes, margin, is_stale)
            is_stale[tiles], is_stale[0] = True, margin
            tiles[:] = np.flatnonzero(is_stale).tolist()
        self._noted = []

    def _label(self, tiles: list[int]) -> None:
        arguments = np.array(tiles), self.chunks.pieces
        self._kernel(label_tiles, *arguments)(self._pin, *arguments)

    def _list(self, tiles: list[int]) -> None:
        pieces, none = self.chunks.pieces, np.zeros(0, EDGE)
        for tile in tiles:
            kernel = self._kernel(list_doors if tile else list_links, pieces, tile, none)
            doors = listing(kernel, self._pin, pieces, tile, likely=256, dtype=EDGE)
            doors = doors[np.unique(keys_of(doors), return_index=True)[1]] if len(doors) > 1 else doors.copy()
            if doors.tobytes() != self._doors.get(tile, none).tobytes():
                self._is_joined, self._doors[tile] = False, doors

    def _join(self) -> int:
        """Give each piece its region, and return the number of doors."""
        doors, regions = joined(*self._doors.values()), self.chunks.regions
        pieces = doors["tail"][doors["tail"] == doors["head"]]
        regions[pieces] = np.arange(1, len(pieces) + 1)
        if (names := self._condense(self.chunks, len(pieces), doors)) is not None:
            regions[pieces] = names[1:-1]
        self._is_joined = True
        return len(doors)
