"""Making the terrain of a size class on a mesh. It needs no Shapely."""

import numpy as np

from ..._core.types import Floats
from ..._maps.mesh.probes import has_ground
from ..._maps.mesh.tables import MeshTables
from ...kernels.agents.mesh_lines import MeshTerrain
from ...kernels.agents.terrain import WALL_PIECE
from ...kernels.mesh.legs import WAYPOINT


def terrain_of(walls: MeshTables, ground: MeshTables, has_costs: bool, pool: Floats) -> MeshTerrain:
    """The terrain for a level's own mesh, and the one for a radius. It is good until either is edited."""
    found, others = np.empty((2, len(ground.surface.pieces)), np.int32)
    return MeshTerrain(
        walls.surface,
        ground.surface,
        has_ground(ground.surface),
        has_costs,
        np.zeros(ground.surface.state["pieces"][0] + 1, np.int64),
        np.zeros(0, WAYPOINT),
        found,
        others,
        np.empty(len(walls.surface.pieces), np.int32),
        np.empty(0, WALL_PIECE),
        pool,
    )
