"""Compiling or loading kernels ahead of time."""

import importlib.util
from collections.abc import Callable
from typing import Literal

from ._core import checks
from ._movers.agents.warm import AGENT_STEPS
from ._movers.crowd.warm import CROWD_STEPS
from ._movers.voxel_warm import VOXEL_MOVER_STEPS
from ._queries.mesh.warm import MESH_STEPS
from ._queries.sparse.warm import VOXEL_STEPS
from ._queries.warm import GRAPH_HIERARCHY_STEPS, GRAPH_STEPS, GRID_HIERARCHY_STEPS, GRID_STEPS

Part = Literal["grid", "graph", "crowd", "mesh", "agents", "voxels"]

STEPS: dict[str, list[Callable[[], None]]] = {
    "grid": GRID_STEPS + GRID_HIERARCHY_STEPS,
    "graph": GRAPH_STEPS + GRAPH_HIERARCHY_STEPS,
    "crowd": CROWD_STEPS,
    "mesh": MESH_STEPS,
    "agents": CROWD_STEPS + AGENT_STEPS,  # They have the planner in common.
    "voxels": VOXEL_STEPS + VOXEL_MOVER_STEPS,
}


def warm_up(*parts: Part, progress: Callable[[int, int], object] | None = None) -> None:
    """Load the library's compiled code, or compile it if need be, so that no later call stalls.

    Call it on a loading screen; see docs/shipping.md.

    Args:
        parts: Any of `"grid"` (which covers hexagons and floors too), `"graph"`, `"voxels"` (with the crowds and agents
            on them), `"crowd"`, `"mesh"` and `"agents"`. For agents on a mesh, name both. With none, it does all of
            them, but meshes only if Shapely is installed.
        progress: A function to call as `progress(done, total)`, before the first step and after each. It is called on
            the caller's thread.
    """
    usable = [name for name in STEPS if name != "mesh" or importlib.util.find_spec("shapely")]
    names = dict.fromkeys(checks.choice(part, "a part", STEPS) for part in parts or usable)
    if progress is not None and not callable(progress):
        raise TypeError(f"progress must be a function of (done, total), not {checks.show(progress)}")
    steps = list(dict.fromkeys(step for name in names for step in STEPS[name]))
    for done, step in enumerate([lambda: None, *steps]):
        step()
        if progress is not None:
            progress(done, len(steps))
