"""Steps that between them call every kernel that agents need."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..._maps.mesh.searcher import MeshSearcher
from ..._queries.mesh.warm import sample_mesh
from ..._queries.warm import sample_grid
from ..._search.calls import call
from ...kernels.agents.arrays import NONE, ROW_FIELDS
from ...kernels.agents.decisions import decide
from ...kernels.agents.guidance import dispatch, guide
from ...kernels.agents.mesh_planning import plan_routes
from ...kernels.agents.mesh_routes import COLUMNS
from ...kernels.agents.terrain import WALL_PIECE
from ...kernels.agents.vehicles import drive
from ...kernels.agents.walls import gather_walls
from .agents import Agents
from .mesh_terrain import terrain_of
from .store import new_arrays


def _use_grid(cost: float, linked: bool) -> None:
    grid = sample_grid(cost, linked)
    agents = Agents(grid)
    ids = agents.add([(0, 1), (8, 8)], radius=[0.4, 0.9], turn_rate=[np.inf, 3])
    agents.push(ids, (0.1, 0))
    agents.nearest_enemy(ids, 1)
    agents.place(ids[0], (0, 2))
    agents.move_to(ids, (3, 3), queue=True)
    agents.step(0.1)
    grid.set_edge((0, 0), (1, 0), np.inf)
    grid.set_cost([(5, 0)], 0)
    agents.step(0.1)
    agents.path(ids[0])
    agents.place(ids[0], (0, 0))
    agents.move_to(ids[0], (grid.width - 1, grid.height - 1), within=2)
    agents.step(0.1)
    agents.stop(ids[agents.arrived])


def _use_mesh() -> None:
    """Call the kernels for a mesh with no `NavMesh`, so that this needs no Shapely."""
    tables, arrays, rows, cursors = sample_mesh(), new_arrays(1), np.zeros(1, np.int32), np.zeros(4, np.int64)
    arrays.agents[["radius", "speed", *ROW_FIELDS]] = (0.1, 1, *[NONE] * len(ROW_FIELDS))
    searcher, terrain = MeshSearcher(tables), terrain_of(tables, tables, False, np.zeros((0, COLUMNS)))
    call(dispatch, terrain, arrays, rows, cursors, 0, 0)
    call(decide, terrain, arrays, rows, cursors, 0)
    call(plan_routes, terrain, searcher.loop(), searcher.ws, arrays, rows, cursors, searcher.out, 0, 0)
    call(guide, terrain, arrays, rows, cursors, 0.1, 0.1, 0, True)
    call(gather_walls, terrain, arrays, rows, 0.1, np.zeros(8, WALL_PIECE))
    call(drive, terrain, arrays, rows, 0.1)


AGENT_STEPS: list[Callable[[], None]] = [
    *(partial(_use_grid, cost, linked) for cost, linked in ((1, False), (1, True), (2, False))),
    _use_mesh,
]
