"""Choosing a mesh's landmarks."""

import numpy as np

from ..._search.calls import call
from ...kernels.mesh.landmarks import NO_POTENTIALS, UNREACHED, value_corners
from ...kernels.mesh.triangles import WALL
from ...kernels.runtime.intrinsics import POTENTIALS
from .searcher import MeshSearcher
from .tables import MeshTables

LANDMARK_BYTES = 8 * POTENTIALS  # For each node
_SMALLEST_REGION = 32  # Nodes


def add_landmarks(tables: MeshTables) -> None:
    """Flood from nodes in each region that are as far apart as can be, with all doors open."""
    with tables.opened():
        tables.potentials, surface, nodes = NO_POTENTIALS, tables.surface, tables.nodes
        searcher, potentials = MeshSearcher(tables), np.full((len(surface.roles), POTENTIALS), UNREACHED)
        searcher.ignore_doors()
        placed = nodes[surface.corners["edge"][nodes] != WALL]
        regions = surface.regions[surface.pieces[surface.corners["edge"][placed] // 3]]
        for region in np.flatnonzero(np.bincount(regions) >= _SMALLEST_REGION):
            members = placed[regions == region]
            chosen, nearest = members[0], np.full(len(members), UNREACHED)
            for column in range(-1, POTENTIALS):  # The first flood only finds a far node.
                searcher.run(surface.corners[chosen].item()[:2])
                potentials[members, column] = np.minimum(searcher.lengths()[members], UNREACHED)
                potentials[chosen, column] = 0
                nearest = np.minimum(nearest if column else UNREACHED, potentials[members, column])
                chosen = members[np.where(nearest < UNREACHED, nearest, -1).argmax()]
        call(value_corners, surface, tables.sweeper, potentials, nodes)
        tables.potentials = potentials
        try:
            tables.relax(nodes)
        except BaseException:
            tables.potentials = NO_POTENTIALS
            raise
