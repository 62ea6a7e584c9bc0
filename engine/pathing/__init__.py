"""Fast, exact pathfinding for games.

>>> path = Pathfinder(Grid([[1, 1, 1], [1, 0, 3], [1, 1, 1]])).find((0, 0), (2, 2))
>>> path.cost, list(path)
(4.0, [(0, 0), (0, 1), (0, 2), (1, 2), (2, 2)])

A cell is `(x, y)`. An array with an item for each cell is called map-shaped, and is indexed `[y, x]`. In three
dimensions these are `(x, y, z)` and `[z, y, x]`. A mask is an array of booleans.

The names in `__all__` are the whole public interface, and programs written against them keep working in later releases.
Anything that starts with an underscore is private, and so are the `kernels` and `formats` packages.

A type checker knows each option's values, and what each map calls a place. A `Pathfinder[Grid]` gives a
`Path[tuple[int, int]]`, a `Pathfinder[Graph[int]]` gives a `Path[int]`, and `Graph.from_networkx` makes a
`Graph[Hashable]`.

Types:
    CellLike: One cell, as a tuple, list or array of integers.
    CellsLike: One cell or many. Many cells may be a list, an array, a `Path` or a map-shaped mask.
    PointLike: One point, as a tuple, list or array of numbers.
    PointsLike: One point or many.
"""

from . import jit
from ._core.results import Path, PathBatch, Stats, Status
from ._core.types import CellLike, CellsLike, PointLike, PointsLike
from ._maps.graph.graph import Graph
from ._maps.grid.floors import Floors
from ._maps.grid.grid import Grid
from ._maps.grid.hexgrid import HexGrid
from ._maps.mesh.mesh import NavMesh
from ._maps.surface.walker_map import WalkerMap
from ._maps.voxels.voxel_grid import VoxelGrid
from ._movers.agents import Agents
from ._movers.crowd import Crowd
from ._queries.finder import Pathfinder
from ._queries.flow import FlowField
from ._queries.queue import PathQueue, Ticket
from ._queries.reach import Reach
from ._queries.trace import SearchTrace
from ._warm import warm_up
from .formats import MapFlags, MapFormatError, MapWarning, Scenarios, load_map, load_mesh, load_scenarios, load_voxels

__all__ = [
    "Agents",
    "CellLike",
    "CellsLike",
    "Crowd",
    "Floors",
    "FlowField",
    "Graph",
    "Grid",
    "HexGrid",
    "MapFlags",
    "MapFormatError",
    "MapWarning",
    "NavMesh",
    "Path",
    "PathBatch",
    "PathQueue",
    "Pathfinder",
    "PointLike",
    "PointsLike",
    "Reach",
    "Scenarios",
    "SearchTrace",
    "Stats",
    "Status",
    "Ticket",
    "VoxelGrid",
    "WalkerMap",
    "jit",
    "load_map",
    "load_mesh",
    "load_scenarios",
    "load_voxels",
    "warm_up",
]

# A pickle names its classes by module. Naming this one leaves the private modules free to move.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
