"""Choosing a mesh's landmarks."""

import numpy as np

from ..._search.calls import call
from ...kernels.mesh.lanes import NO_LANES, UNREACHED, value_corners
from ...kernels.mesh.triangles import WALL
from ...kernels.runtime.intrinsics import LANES
from .searcher import MeshSearcher
from .tables import MeshTables

LANDMARK_BYTES = 8 * LANES  # For each node
_SMALLEST_REGION = 32  # Nodes


def add_landmarks(tables: MeshTables) -> None:
    """Flood from nodes in each region that are as far apart as can be, with all doors open."""
    with tables.opened():
        tables.lanes, surface, nodes = NO_LANES, tables.surface, tables.nodes
        searcher, lanes = MeshSearcher(tables), np.full((len(surface.roles), LANES), UNREACHED)
        searcher.ignore_doors()
        seated = nodes[surface.corners["edge"][nodes] != WALL]
        regions = surface.regions[surface.pieces[surface.corners["edge"][seated] // 3]]
        for region in np.flatnonzero(np.bincount(regions) >= _SMALLEST_REGION):
            members = seated[regions == region]
            chosen, nearest = members[0], np.full(len(members), UNREACHED)
            for lane in range(-1, LANES):  # The first flood only finds a far node.
                searcher.run(surface.corners[chosen].item()[:2])
                lanes[members, lane] = np.minimum(searcher.lengths()[members], UNREACHED)
                lanes[chosen, lane] = 0
                nearest = np.minimum(nearest if lane else UNREACHED, lanes[members, lane])
                chosen = members[np.where(nearest < UNREACHED, nearest, -1).argmax()]
        call(value_corners, surface, tables.lookout, lanes, nodes)
        tables.lanes = lanes
        try:
            tables.relax(nodes)
        except BaseException:
            tables.lanes = NO_LANES
            raise
