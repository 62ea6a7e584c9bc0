"""Which nodes of a surface can reach which."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.types import EdgeTable
from ..._search.accelerator import Accelerator, Allowance, Changes
from ..._search.calls import compiled_for_pins, listing, pinned
from ...kernels.runtime.compiler import entry_point
from ...kernels.search.sources import EDGE
from ...kernels.surface.regions import UNLABELLED, UNLISTED, Labels, label_tiles, list_doors, list_links
from ..edges import joined, keys_of
from ..regions import RegionGraph

_TILE_WORK = 300  # In expansions
_MOST_AT_ONCE = 256  # Tiles between looks for Ctrl-C


class SurfaceRegions(RegionGraph, Accelerator):
    """The regions of a surface. Drops lead one way, so they are the strong components of its pieces and doors."""

    def __init__(self) -> None:
        super().__init__()
        self.chunks = Labels(np.zeros(0, np.int32), np.zeros(0, np.int32))  # What movers read of a grid's `Chunks`
        self._pin: Any = None
        self.recover()

    def recover(self) -> None:
        self._marks = np.zeros(0, np.uint8)  # Flags for each tile. Those past its end have them all.
        self._doors: dict[int, EdgeTable] = {}  # By tile. Those of tile 0 are the links.
        self._is_joined = False

    def marks_for(self, tiles: int) -> NDArray[np.uint8]:
        """The flags of at least so many tiles, which the surface sets as it is edited."""
        if len(self._marks) < tiles:
            self._marks = np.append(self._marks, np.full(tiles - len(self._marks), UNLABELLED | UNLISTED, np.uint8))
        return self._marks

    def note(self, snapshot: Any, changes: Changes) -> None:
        """Ignore the changes, since they name nodes that may now be other cells. The tiles' marks say more."""

    def repair(self, snapshot: Any, allowance: Allowance) -> bool:
        if self._pin is None or self._pin.bundle is not snapshot.forward:
            self._pin = pinned(snapshot.forward)
        if self.chunks.pieces is not snapshot.pieces:
            self._is_joined, self.chunks = False, Labels(snapshot.pieces, np.zeros(len(snapshot.pieces), np.int32))
        marks = self.marks_for(len(snapshot.forward.footings.corners))
        for flag, mend in ((UNLABELLED, self._label), (UNLISTED, self._list)):
            tiles = np.flatnonzero(marks & flag)
            while len(tiles):
                if allowance.left <= 0:
                    return False
                some, tiles = np.split(tiles, [min(allowance.whole(1 / _TILE_WORK) + 1, _MOST_AT_ONCE)])
                mend(some)
                allowance.left -= _TILE_WORK * len(some)
                marks[some] -= flag
        if not self._is_joined:
            allowance.left -= 2000 + self._join() // 2
        snapshot.connections, snapshot.regions, snapshot.has_regions = self, self.chunks.regions, True
        return True

    def of(self, nodes: Any) -> Any:
        return self.chunks.regions[self.chunks.pieces[nodes]]

    def _kernel(self, kernel: Any, *arguments: Any) -> Callable[..., Any]:
        return compiled_for_pins(entry_point, kernel, self._pin.bundle, *arguments)

    def _label(self, tiles: NDArray[Any]) -> None:
        self._kernel(label_tiles, tiles, self.chunks.pieces)(self._pin, tiles, self.chunks.pieces)

    def _list(self, tiles: NDArray[Any]) -> None:
        pieces, none = self.chunks.pieces, np.zeros(0, EDGE)
        for tile in tiles.tolist():
            kernel = self._kernel(list_doors if tile else list_links, pieces, tile, none)
            doors = listing(kernel, self._pin, pieces, tile, likely=256, dtype=EDGE)
            doors = (
                doors[np.unique(keys_of(doors), return_index=True)[1]] if not tile and len(doors) > 1 else doors.copy()
            )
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
