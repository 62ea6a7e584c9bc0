"""A voxel world as fliers' searches see it between two edits, and the routers that number its voxels."""

import dataclasses
import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.checks import MAX_NODES
from ..._core.types import NO_COSTS, NOWHERE, Boxes, Floats, Nodes
from ..._search.accelerator import Allowance, Changes
from ..._search.calls import compiled_for_pins
from ..._search.snapshot import CostTraits, Snapshot
from ..._search.sparse import SparseRouter
from ..._search.tables import MapTables
from ...kernels.grid.steps import reopen
from ...kernels.runtime.compiler import entry_point
from ...kernels.search.workspace import new_workspace
from ...kernels.voxels.blocks import Blocks
from ...kernels.voxels.directions import ROOTS
from ...kernels.voxels.heuristics import Rates, SpaceDistance
from ...kernels.voxels.keys import ENTRY
from ...kernels.voxels.moves import CUBE, POOL, VOLUME, Cubes, FlierMoves, forget_cubes, number_voxels, reread_cubes
from ..edit_log import EditLog
from .cells import NO_BOXES_3D
from .links import Links, portals_for, turned_portals
from .regions import AirRegions
from .store import BlockStore

_RATES = Rates(1.0, ROOTS[2] - 1, ROOTS[3] - ROOTS[2], 0.0, 0.0)
_FIRST_CUBES = 512
_MOST_REREAD = 1 << 24  # Pairs of a cube and a box
_OPEN, _CUT_OFF = 1, 2  # The pieces, and the regions, that a router gives to the ends of a query
_REGIONS = np.arange(3, dtype=np.int32)


class SearchTooBig(ValueError):
    """A search has come to more voxels than can be numbered."""


@dataclasses.dataclass(eq=False)
class AirSnapshot(Snapshot):
    """A voxel world as fliers' searches see it between two edits.

    The world's own snapshot has no nodes, and its `forward` and `backward` are only tables of links. A router's `view`
    of it has nodes and moves.
    """

    has_cells = True
    step_band = 1 / 16  # Three lengths of move make so many ways nearly equal that a wide band would keep reopening.

    blocks: Blocks = dataclasses.field(kw_only=True)
    log: EditLog = dataclasses.field(kw_only=True)

    @functools.cached_property
    def turned(self) -> "AirSnapshot":
        """The same world with every link turned round."""
        heuristic = self.heuristic._replace(portals=turned_portals(self.heuristic.portals))
        return dataclasses.replace(
            self, forward=self.backward, backward=self.forward, heuristic=heuristic, multi_heuristic=heuristic
        )

    def cost_traits(self) -> CostTraits:
        return CostTraits(symmetric=not len(self.forward), whole=False, least=1.0)

    def move_costs(self) -> tuple[Floats, float]:
        return np.append(ROOTS[1:], self.forward["cost"]), 1.0

    def coordinates(self, nodes: Nodes) -> list[NDArray[Any]]:
        return []


class FlierRouter(SparseRouter):
    """A router that numbers voxels from its own pool of cubes, which doubles whenever a search outgrows it."""

    _numbered: Cubes
    _view: AirSnapshot | None

    def __init__(self, snapshot: AirSnapshot) -> None:
        super().__init__(0, snapshot)
        self.partner: FlierRouter | None = None  # It searches from the other end.
        self._snapshot = snapshot
        self._reread: Nodes | None = None
        self._make_pool(_FIRST_CUBES)

    def view(self, snapshot: Any, *, keeps: bool = False) -> Snapshot:
        if keeps and self._view is not None and snapshot.version == self._snapshot.version:
            self._reread = NOWHERE
            return self._view
        if snapshot.blocks is not self._numbered.blocks:
            self._numbered, self._view = self._numbered._replace(blocks=snapshot.blocks), None
        self._reread = self._read_again(snapshot) if keeps else None
        if self._reread is None:
            self._call(forget_cubes)
        if self._view is None or snapshot.forward is not self._snapshot.forward:
            self._view = self._new_view(snapshot)
        self._snapshot, self.source = snapshot, self._view.forward
        return self._view

    def nodes_of(self, places: Any, *, adds: bool = True) -> Nodes:
        self._call(number_voxels, places, adds, self._pieces, nodes := np.empty(len(places), np.int32))
        return nodes

    def cut_off(self, start: int) -> None:
        """Tell the kernels that no goal can be reached from a node."""
        self._pieces[start] *= _CUT_OFF

    def make_numbers(self) -> bool:
        if not self._pool["is_full"]:
            return False
        if len(self._pieces) >= MAX_NODES:
            self._make_pool(_FIRST_CUBES)
            raise SearchTooBig(f"this search came to more than {MAX_NODES:,} voxels; limit it with max_cost")
        self._make_pool(2 * len(self._numbered.cubes))
        return True

    def reopen_edited(self) -> bool | None:
        """Have a paused search expand again the nodes that it has reached in cubes that edits have touched.

        Returns None if the last `view` could not take in the edits.
        """
        if self._reread is None:
            return None
        firsts = self._reread.astype(np.int64) * VOLUME
        return reopen(self.ws, 0, np.column_stack([firsts, 0 * firsts, firsts + VOLUME, 0 * firsts + 1]))

    def reached(self) -> Any:
        """The keys of all that the last search has come to."""
        markers = self.ws.nodes["marker"][: self._pool["used"] * VOLUME]
        return self.places_of(np.flatnonzero(markers == self.ws.run["generation"][0]).astype(np.int32))

    def _call(self, kernel: Any, *arguments: Any) -> Any:
        return compiled_for_pins(entry_point, kernel, self._numbered, *arguments)(self._pin(self._numbered), *arguments)

    def _read_again(self, snapshot: AirSnapshot) -> Nodes | None:
        """Take in the edits since the last view, and return the cubes that they touch. None if that cannot be done."""
        boxes = snapshot.log.since(self._snapshot.version)
        if boxes is None or self._pool["used"] == 1 or len(boxes) * self._pool["used"] > _MOST_REREAD:
            return None
        slots = np.empty(self._pool["used"], np.int32)
        return slots[: self._call(reread_cubes, boxes, slots)]

    def _make_pool(self, count: int) -> None:
        arrays = np.zeros(count, CUBE), np.zeros(2 * count, ENTRY), np.array([(1, 0)], POOL)
        self._bindings.clear()
        ws = new_workspace(count * VOLUME, len(self.ws.children), len(self.ws.ends))
        self.ws, self._pieces, self._extra, self._extra_nodes = (
            ws,
            np.zeros(count * VOLUME, np.int32),
            NO_COSTS,
            NOWHERE,
        )
        self._numbered, self._pool = Cubes(self._snapshot.blocks, *arrays), arrays[2][0]
        self._view = None

    def _new_view(self, snapshot: AirSnapshot) -> AirSnapshot:
        forward, backward = (
            FlierMoves(self._numbered, links, NO_COSTS) for links in (snapshot.forward, snapshot.backward)
        )
        heuristic = snapshot.heuristic._replace(source=forward)
        parts = {"forward": forward, "backward": backward, "heuristic": heuristic, "multi_heuristic": heuristic}
        return dataclasses.replace(snapshot, **parts, pieces=self._pieces)


class AirTables(MapTables):
    """The tables of a fliers' map. Fliers search the blocks as they are, so only the regions ever need repair."""

    def __init__(self, store: BlockStore, links: Links) -> None:
        super().__init__(MAX_NODES)
        self._store, self._links, self._log = store, links, EditLog(NO_BOXES_3D)
        self._regions = AirRegions(store, links)
        self.accelerators = [self._regions]
        self._last: AirSnapshot | None = None

    def new_router(self, snapshot: Any) -> FlierRouter:
        return FlierRouter(snapshot)

    def note(self, boxes: Boxes, *, is_sky_lost: bool = False) -> None:
        """Note an edit inside some boxes that is about to be made, once the snapshot is retired."""
        self._regions.note(self._last, None if is_sky_lost else boxes)
        self._log.note(self.version + 1, boxes)
        self.version += 1

    def changes_since(self, version: int) -> Boxes | None:
        """The nodes that edits have changed. It is always None, since each router has its own nodes."""
        return None

    def _repair(self, allowance: Allowance) -> tuple[Snapshot, Changes]:
        (forward, backward), last = self._links.tables, self._last
        if last is None or last.forward is not forward:
            heuristic = SpaceDistance(None, _RATES, portals_for(forward, _RATES))
            most = max(
                int(np.unique(side["tail"], return_counts=True)[1].max(initial=0)) for side in (forward, backward)
            )
            moves = forward, backward, heuristic, heuristic, 1.0, NOWHERE, _REGIONS, True, 26 + most
            last = self._last = AirSnapshot(*moves, 0, None, None, blocks=self._store.blocks, log=self._log)
        return dataclasses.replace(last, version=self.version, blocks=self._store.blocks), NO_BOXES_3D

    def _forget_edits(self) -> None:
        """Do nothing, since the regions are told of each edit as it is made."""
