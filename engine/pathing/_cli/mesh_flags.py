"""Reading a map as a navigation mesh."""

import argparse
from pathlib import Path
from typing import cast

from .._core.types import Floats
from .._maps.mesh.mesh import NavMesh, mesh_space_of
from .._maps.mesh.probes import are_walkable
from .._maps.mesh.space import MeshSpace
from ..formats._common import MapData
from ..formats._flags import options_in
from ..formats._mesh import is_mesh_file, read_mesh


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("navigation mesh").add_argument
    add("--mesh", action="store_true", help="read the map as a mesh, in its world's coordinates")
    add("--radius", type=float, metavar="R", help="the same, for a disc of this radius; or a walker's radius")


def is_wanted(args: argparse.Namespace) -> bool:
    return args.mesh or args.radius is not None or is_mesh_file(args.map)


def load(args: argparse.Namespace) -> tuple[NavMesh, MapData]:
    return read_mesh(Path(args.map), args.radius or 0.0, options_in(args))


def triangle_costs(mesh: NavMesh) -> Floats:
    """The cost of each of `mesh.triangles`."""
    with cast(MeshSpace, mesh_space_of(mesh)).reading() as tables:
        return tables.surface.faces["cost"][are_walkable(tables.surface)]
