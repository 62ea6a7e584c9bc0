"""The arrays that kernels read of one mesh, and the edits that rewrite them in place. It needs no Shapely."""

import contextlib
import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any, NamedTuple, Self

import numpy as np

from ..._core.types import NOWHERE, Bounds, Nodes
from ..._search.calls import call, compiled_for_pins, pinned
from ...kernels.mesh.landmarks import NO_POTENTIALS, UNREACHED, new_relaxation, relax_queue, value_corners
from ...kernels.mesh.nodes import MOST_PARTS, count_steiners
from ...kernels.mesh.patches import Patch, apply_patch
from ...kernels.mesh.regions import label_pieces, mend_pieces, switch_doors
from ...kernels.mesh.sights import Sights
from ...kernels.mesh.sweep import Sweeper, new_sweeper
from ...kernels.mesh.triangles import DOOR_EDGE, LINK_END, UNUSED, Surface
from ...kernels.mesh.viewers import BEAM, list_viewers
from ...kernels.runtime.compiler import entry_point
from . import surface as memory
from .doors import DoorLabels
from .edit_box import box_round
from .joining import hash_table
from .links import LinkRows, MaySnap, Pair, Row, never
from .sights import all_sights, new_sights, renewed_sights

_ALL_OPEN = np.zeros(0, np.uint8)
_SLICE = 1 << 14  # Nodes between looks for Ctrl-C
_BEAMS = 1024
_SPARE_NODES = 512  # An edit must have room for three to each triangle of its patch, though it takes far fewer.
_BOX = ["x0", "y0", "x1", "y1"]


class Measures(NamedTuple):
    """The lengths that a mesh is built with."""

    tolerance: float
    spacing: float = 1.0  # The greatest gap between Steiner points
    grain: float = 0.0  # The least gap between Steiner points
    reach: float = 0.0  # How far the end of a link may be moved onto the ground


class MeshTables:
    """A mesh's triangles, its graph and its landmarks.

    Args:
        patch: All its triangles.
        layout: The row of each, and the number of rows, if they are not to be evenly spread.
        links: What is in each row of its links.
    """

    surface: Surface
    sights: Sights
    _sweeper: Sweeper | None
    _pin: Any

    def __init__(
        self,
        measures: Measures,
        patch: Patch,
        *,
        layout: tuple[Nodes, int] | None = None,
        labels: DoorLabels | None = None,
        links: Sequence[Row | None] = (),
        may_snap: MaySnap = never,
    ) -> None:
        rows, count = layout or memory.spread_rows(len(patch.costs))
        self.labels, self.links, self.potentials = labels or DoorLabels(), LinkRows(measures.reach), NO_POTENTIALS
        self.surface = memory.empty_surface(count, *measures[:3])
        self._reset_scratch()
        self._make_room(self._nodes_for(patch) + 2 * len(links))
        call(apply_patch, self.surface, NOWHERE, patch, rows, hash_table(0))
        self._label_pieces()
        for row, link in enumerate(links):
            if link:
                self.surface = self.links.put(self.surface, link, may_snap, self.sweeper.containing, row)
        count = int(self.surface.state["nodes"][0])
        self.surface, self._sweeper = memory.trimmed(self.surface, count // 16 + _SPARE_NODES), None
        self.surface.roles["is_new"] = False
        self.set_costs(patch.costs.min(initial=np.inf), patch.costs.max(initial=0))
        nodes, has_doors = np.arange(count, dtype=np.int32), len(self.labels.sets) > 1
        self.sights = all_sights(self.surface, self.sweeper, nodes, has_doors)
        self._reset_scratch()
        self.switch_doors()

    @property
    def sweeper(self) -> Sweeper:
        """Scratch for the one thread that edits."""
        if self._sweeper is None:
            self._sweeper = new_sweeper(len(self.surface.pieces), len(self.surface.roles))
        return self._sweeper

    @property
    def has_borders(self) -> bool:
        return bool(self.surface.state["on_borders"][0])

    @property
    def nodes(self) -> Nodes:
        """The nodes that are in use, in an order that does not depend on their numbers."""
        places, roles = self.surface.corners, self.surface.roles
        order = np.lexsort(
            (roles["link"] * (roles["kind"] == LINK_END), places["y"], places["x"], places["edge"], roles["kind"])
        )
        return order[roles["kind"][order] != UNUSED].astype(np.int32)

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.surface, twin.potentials = memory.copied(self.surface), self.potentials.copy()
        twin.sights, used = new_sights(len(self.sights.pool), len(self.sights.doors) > 0), int(self.sights.used[0])
        twin.sights.pool[:used].view(np.uint8)[:], twin.sights.used[0] = self.sights.pool[:used].view(np.uint8), used
        twin.sights.doors[:used] = self.sights.doors[:used]
        twin.labels, twin.links = self.labels.copy(), self.links.copy()
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: getattr(self, name) for name in ("surface", "sights", "potentials", "labels", "links", "is_by_length")
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._reset_scratch()

    def set_costs(self, cheapest: float, dearest: float) -> None:
        """Record the least and the most that any ground may cost. Links and doors must already be in place."""
        is_even = dearest == 0 or cheapest == dearest == 1
        self.surface.state["cheapest"] = min(cheapest, dearest) or 1.0
        self.is_by_length = bool(is_even and not len(self.links))  # Does a leg cost just its length?
        self.surface.state["is_plain"] = is_even and not (
            len(self.links) or self.surface.piece_doors[: self._pieces].max() > 0
        )

    def switch(self, doors: Iterable[int], open_doors: Set[int]) -> None:
        """Open or shut some doors."""
        for door in doors:
            self.labels.switch(door, open_doors)
        self.switch_doors()

    def switch_doors(self, is_shut: Any = None) -> None:
        """Make the triangles agree with the labels, or with these values for them."""
        if self._pin is None or self._pin.bundle is not self.surface:
            self._pin = pinned(self.surface)
            self._switch = compiled_for_pins(entry_point, switch_doors, self.surface, _ALL_OPEN)
        self._switch(self._pin, self.labels.is_shut if is_shut is None else is_shut)

    @contextlib.contextmanager
    def opened(self) -> Iterator[None]:
        """Open all doors for a while. Triangles, links and landmarks are changed only then.

        If the change fails, the doors stay open: the tables are half done, so no kernel may read them.
        """
        if self.surface.state["door_edges"][0] or len(self.labels.sets) > 1:
            self.switch_doors(_ALL_OPEN)
        yield
        self.binding = object()
        self.switch_doors()

    def apply_patch(self, old: Nodes, patch: Patch, box: Bounds, may_snap: MaySnap) -> None:
        """Replace some triangles, whose ground differs from the patch's only well inside a box."""
        rows = memory.rows_near(self.surface, old, len(patch.costs))
        if rows is None:
            self.surface, moves = memory.with_more_rows(self.surface, old, len(patch.costs))
            old, self._sweeper = moves[old], None
            patch = patch._replace(beyond=3 * moves[patch.beyond // 3] + patch.beyond % 3)
            rows = memory.rows_near(self.surface, old, len(patch.costs))
            assert rows is not None
        self._make_room(self._nodes_for(patch))
        self.surface.state[_BOX] = box
        gone, labels = self.surface.pieces[old], self._labels_across(patch.beyond)
        old_nodes = len(old) * 3 * (MOST_PARTS if self.has_borders else 1)
        reach = box_round(memory.triangles_of(self.surface, old), box) if len(self.links) else None
        call(apply_patch, self.surface, old, patch, rows, hash_table(min(old_nodes, len(self.surface.roles))))
        is_same_rim = labels == self._labels_across(patch.beyond)  # Only a crack from rounding can change it.
        if is_same_rim and call(mend_pieces, self.surface, gone, rows, patch.beyond, self.sweeper.containing):
            self.switch_doors(_ALL_OPEN)
        else:
            self._label_pieces()
        if reach:
            self.links.place_again(self.surface, reach, may_snap, self.sweeper.containing)
        if len(self.labels.sets) > 1 and not len(self.sights.doors):
            self.sights = self.sights._replace(doors=np.zeros(len(self.sights.pool), np.int32))
        self.surface.state["is_plain"] &= bool((patch.costs == 1).all()) and not patch.doors.any()
        self._renew_sights(self._viewers(rows))

    def set_links(self, links: Mapping[Pair, tuple[float, float] | None], may_snap: MaySnap) -> None:
        """Add, change or remove links, given the cost from each end."""
        self._make_room(2 * len(links))
        self.surface.state["is_plain"] = False
        places = [place for pair in links for place in self.links.drop(self.surface, pair)]
        for pair, costs in links.items():
            if costs:
                self.surface = self.links.put(self.surface, (pair, costs), may_snap, self.sweeper.containing)
                places += self.links.places(self.surface, pair)
        viewers: dict[int, None] = {}
        for place in places:
            self.surface.state[_BOX] = place * 2
            viewers |= dict.fromkeys(self._viewers(NOWHERE).tolist())
        self._renew_sights(np.array(list(viewers), np.int32))

    def relax(self, nodes: Nodes) -> None:
        """Lower the landmarks' values until they keep their rule. Only these nodes may be breaking it."""
        work = new_relaxation(
            self.potentials, nodes, 1e-12 * memory.span_of(self.surface) * self.surface.state["cheapest"][0]
        )
        while not call(relax_queue, self.surface, self.sights.pool, work, _SLICE):
            pass

    @property
    def _pieces(self) -> int:
        return int(self.surface.state["pieces"][0]) + 1

    def _reset_scratch(self) -> None:
        self.binding = object()  # Replaced whenever a searcher must take up the arrays again
        self.readers: list[None] = []  # An item for each query that is reading, as in `space.py`
        self._sweeper = self._pin = None
        self._beams = np.empty(_BEAMS, BEAM)

    def _nodes_for(self, patch: Patch) -> int:
        return len(patch.edges) + call(count_steiners, self.surface.state, patch.edges, patch.costs)

    def _make_room(self, nodes: int) -> None:
        count = int(self.surface.state["nodes"][0])
        if count + nodes > len(self.surface.roles):
            self.surface = memory.with_more_nodes(self.surface, (count + nodes) * 9 // 8 + _SPARE_NODES)
            self._sweeper = None
            self.potentials = memory.resized(self.potentials, len(self.surface.roles) * (len(self.potentials) > 0))

    def _labels_across(self, edges: Nodes) -> list[int]:
        return self.surface.faces["door"][self.surface.edges["twin"][edges] // 3].tolist()

    def _label_pieces(self) -> None:
        call(label_pieces, self.surface, self.sweeper.containing)
        if (door_edges := int(self.surface.state["door_edges"][0])) > len(self.surface.door_edges):
            self.surface = self.surface._replace(door_edges=np.empty(2 * door_edges + 16, DOOR_EDGE))
            call(label_pieces, self.surface, self.sweeper.containing)
        self.surface.regions[: self._pieces] = np.arange(self._pieces)

    def _viewers(self, patched: Nodes) -> Nodes:
        """The nodes that may see into the state's box, and those of some triangles."""
        viewers = np.empty(len(self.surface.roles), np.int32)
        return viewers[: call(list_viewers, self.surface, patched, self._beams, viewers)]

    def _renew_sights(self, viewers: Nodes) -> None:
        """Renew the sights of some nodes, and the landmarks' values."""
        self.sights = renewed_sights(self.surface, self.sweeper, self.sights, viewers)
        new = viewers[self.surface.roles["is_new"][viewers] != 0]
        self.surface.roles["is_new"][new] = False
        if len(self.potentials):
            self.potentials[new] = UNREACHED
            call(value_corners, self.surface, self.sweeper, self.potentials, new)
            self.relax(viewers)
