"""Steps that between them call every kernel of meshes. Their triangles are written out, so they need no Shapely."""

from collections.abc import Callable

import numpy as np

from ..._maps.mesh.delaunay import triangles_within
from ..._maps.mesh.landmarks import with_landmarks
from ..._maps.mesh.snapshot import MeshSnapshot
from ..._maps.mesh.space import MeshSpace
from ..options import Options
from .backend import MeshBackend

_ELBOW = np.array([[(0, 0), (3, 0), (1, 1)], [(0, 0), (1, 1), (0, 3)]], np.float64)
_START, _GOAL, _OUTSIDE = (3.0, 0.0), (0.0, 3.0), (3.0, 3.0)


def sample_mesh() -> MeshSnapshot:
    return MeshSnapshot.of(1e-12, _ELBOW)


def _edit() -> None:
    sample_mesh().edited((2.0, -1.0, 4.0, 1.0), triangles_within(_ELBOW[0, [(0, 1), (1, 2), (2, 0)]]))


def _look() -> None:
    snapshot, ends = sample_mesh(), np.array([_START + _GOAL])
    snapshot.walkable_shares(ends)
    snapshot.are_connected(ends)
    snapshot.move_onto(np.array([_OUTSIDE]))


def _search() -> None:
    MeshBackend(MeshSpace(with_landmarks(sample_mesh())), "auto").distances(_START, _GOAL)


def _flood() -> None:
    backend = MeshBackend(MeshSpace(sample_mesh()), "auto")
    backend.find(_START, _OUTSIDE, Options(partial=True, bound=1.0, max_cost=1.0))
    backend.distances(_START, [_GOAL] * 64)


MESH_STEPS: list[Callable[[], None]] = [_edit, _look, _search, _flood]
