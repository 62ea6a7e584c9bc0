"""Which backend each kind of map has."""

from .._core.types import Method
from .._maps.base import space_of
from .._maps.mesh.mesh import mesh_space_of
from .._maps.voxels.sparse_space import SparseSpace
from .backend import Backend
from .mesh.backend import MeshBackend
from .node_backend import NodeBackend
from .sparse.backend import SparseBackend


def backend_for(world: object, method: Method = "auto", *, budgeted: bool = False) -> Backend:
    if (mesh := mesh_space_of(world)) is not None:
        return MeshBackend(mesh, method, budgeted=budgeted)
    kind = SparseBackend if isinstance(space := space_of(world), SparseSpace) else NodeBackend
    return kind(space, method, budgeted=budgeted)
