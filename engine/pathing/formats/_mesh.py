"""Making a navigation mesh of a map file."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypedDict, Unpack

from .._core.types import Layout, Number
from .._maps.mesh.mesh import NavMesh, radius_of, require_shapely
from ._common import CostTable, MapData, MapFormatError
from ._load import MOVE_OPTIONS, read_map


class MeshOptions(TypedDict, total=False):
    layout: Layout | None
    costs: CostTable | None
    wall_property: str | None
    wall_layers: str | Iterable[str] | None
    wall_shapes: bool | None
    cost_property: str | None
    world: str | int | None
    level: str | int | None
    layer: str | int | None
    threshold: float | None
    header: bool | None
    empty: int | str | None


def load_mesh(file: str | os.PathLike[str], *, radius: Number = 0.0, **options: Unpack[MeshOptions]) -> NavMesh:
    """Read any file that `load_map` reads as a mesh, in the coordinates that its grid's `to_world` gives.

    Tiled's objects and collision shapes are taken as drawn, not rounded to tiles. The options are those of `load_map`
    that say where the walls are.
    """
    return read_mesh(Path(file), radius, dict(options))[0]


def read_mesh(file: Path, radius: Number, options: dict[str, Any]) -> tuple[NavMesh, MapData]:
    for name, value in options.items():
        if name not in (*MeshOptions.__annotations__, *MOVE_OPTIONS):
            raise TypeError(f"load_mesh() got an unexpected keyword argument {name!r}")
        if name in MOVE_OPTIONS and value is not None:
            raise ValueError(f"`{name}` does not apply to a mesh")
    radius = radius_of(radius)
    require_shapely()
    from .._maps.mesh.polygons import drawn_shapes
    from .._maps.mesh.tracing import open_ground

    data, grid = read_map(file, options, stacklevel=4)
    is_open, drawn = data.as_drawn() if data.as_drawn else (grid.costs < float("inf"), [])
    try:
        floor = open_ground(is_open, data.placement, getattr(grid, "layout", None))
        return NavMesh(floor, drawn_shapes(drawn), radius=radius), data
    except ValueError as error:
        raise MapFormatError(file, str(error)) from None
