"""Which backend each kind of map has."""

from .._core.types import Method
from .._maps.base import space_of
from .._maps.mesh.mesh import mesh_space_of
from .backend import Backend
from .mesh.backend import MeshBackend
from .node_backend import NodeBackend


def backend_for(world: object, method: Method = "auto", *, budgeted: bool = False) -> Backend:
    if (mesh := mesh_space_of(world)) is not None:
        return MeshBackend(mesh, method, budgeted=budgeted)
    return NodeBackend(space_of(world), method, budgeted=budgeted)
