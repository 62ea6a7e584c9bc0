"""Making a navigation mesh of a map file."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from .._core.types import Layout, Number
from .._maps.grid.placement import Placement
from .._maps.mesh.mesh import NavMesh, radius_of, require_shapely
from ._common import Drawing, MapData, blamed_on
from ._faces import read_faces
from ._load import MOVE_OPTIONS, ReadOptions, read_map

_GRID_OPTIONS = (*MOVE_OPTIONS, "fences", "kind_property")


class MeshOptions(ReadOptions, total=False):
    """The options of `load_map` that `load_mesh` takes too."""

    layout: Layout | None
    depth: int | None


def load_mesh(file: str | os.PathLike[str], *, radius: Number = 0.0, **options: Unpack[MeshOptions]) -> NavMesh:
    """Read a map file as a `NavMesh`. It may be a `.mesh` file, or any file that `load_map` reads.

    The mesh has the coordinates that `to_world` would give on the file's grid. Tiled's objects and collision shapes are
    taken as drawn, and not rounded to tiles. See docs/formats.md.

    Args:
        radius: The radius of the units, as for `NavMesh`.
        options: The options of `load_map`, except for its rules of movement, `fences` and `kind_property`. With `costs`
            or `cost_property`, the mesh has the costs and kinds that the grid would have, and `costs={}` keeps a file's
            own. With neither, all its ground costs 1.
    """
    return read_mesh(Path(file), radius, dict(options))[0]


def is_mesh_file(file: str | os.PathLike[str]) -> bool:
    return Path(file).suffix.lower() == ".mesh"


def read_mesh(file: Path, radius: Number, options: dict[str, Any]) -> tuple[NavMesh, MapData]:
    for name, value in options.items():
        if name not in (*MeshOptions.__annotations__, *_GRID_OPTIONS):
            raise TypeError(f"load_mesh() got an unexpected keyword argument {name!r}")
        if value is not None and (name in _GRID_OPTIONS or is_mesh_file(file)):
            raise ValueError(f"`{name}` does not apply to {'a mesh' if name in _GRID_OPTIONS else file.name}")
    if isinstance(depth := options.get("depth"), str):
        raise ValueError(f"a mesh is flat, so `depth` must be one number, not {depth!r}")
    radius = radius_of(radius)
    require_shapely()
    from .._maps.mesh.polygons import drawn_shapes
    from .._maps.mesh.tiled import Area, cell_areas, tiled_mesh
    from .._maps.mesh.tracing import open_ground

    if is_mesh_file(file):
        faces, drawn = read_faces(file)
        data = MapData(np.zeros((0, 0)), Placement(y_up=True), rule="the faces that are not walkable")
        with blamed_on(file):
            return NavMesh(drawn_shapes(faces), drawn_shapes(drawn), radius=radius), data
    data, grid = read_map(file, options, stacklevel=4)
    drawing = data.as_drawn() if data.as_drawn else Drawing.of_cells(grid.costs)
    is_open, layout = drawing.costs < np.inf, getattr(grid, "layout", None)
    with blamed_on(file):
        areas = []
        if options.get("costs") is not None or options.get("cost_property") is not None:
            areas = cell_areas(is_open, drawing.costs, data.kinds, drawing.depths, data.placement, layout)
        grain = min(data.placement.tile_size) if areas else 0.0
        # Each comes after the cells of its own depth, and so lies over them.
        shapes = drawn_shapes([outline for outline, _ in drawing.areas])
        areas += [Area(shape, drawing.areas[depth][1], 0, depth) for depth, shape in enumerate(shapes)]
        floor, walls = open_ground(is_open, data.placement, layout), drawn_shapes(drawing.walls)
        return tiled_mesh(NavMesh, floor, walls, areas, grain=grain, radius=radius, weld=0), data
