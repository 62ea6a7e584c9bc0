"""Warm-up steps that between them call every mesh kernel. Their triangles are written out, so they need no Shapely."""

from collections.abc import Callable

import numpy as np

from ..._core.types import NOWHERE
from ..._maps.mesh import probes
from ..._maps.mesh.edit_box import meeting, old_edges_in, snapped
from ..._maps.mesh.joining import NO_LINES, Linework, even_ground, filled, patch_of
from ..._maps.mesh.landmarks import add_landmarks
from ..._maps.mesh.links import never
from ..._maps.mesh.sights import repacked
from ..._maps.mesh.space import MeshSpace
from ..._maps.mesh.surface import with_more_rows
from ..._maps.mesh.tables import Measures, MeshTables
from ..._search.calls import call
from ...kernels.mesh.near_misses import any_grazes
from ..options import Options
from .backend import MeshBackend

_ELBOW = np.array([[(0, 0), (3, 0), (1, 1)], [(0, 0), (1, 1), (0, 3)]], np.float64)
_START, _GOAL, _OUTSIDE = (3.0, 0.0), (0.0, 3.0), (3.0, 3.0)
_TOLERANCE = 1e-12


def sample_mesh() -> MeshTables:
    return MeshTables(Measures(_TOLERANCE), patch_of(_ELBOW.copy(), _TOLERANCE))


def _edit() -> None:
    tables, box = sample_mesh(), (-1.0, -1.0, 4.0, 4.0)
    walls = meeting(_ELBOW[0, [(0, 1), (1, 2), (2, 0)]], box)
    call(any_grazes, snapped([walls], _ELBOW, _TOLERANCE)[0], _TOLERANCE)
    tables.apply_patch(
        old_edges_in(tables.surface, box)[0], filled(Linework(walls, NO_LINES), _TOLERANCE, even_ground), box, never
    )
    for costs in ((1.0, 1.0), None):
        tables.set_links({((1.0, 0.5), _START): costs}, never)
    repacked(with_more_rows(tables.surface, NOWHERE, 1)[0], tables.sights, 1.0)


def _look() -> None:
    surface, ends = sample_mesh().surface, np.array([_START + _GOAL])
    for probe in (probes.walkable_shares, probes.are_connected, probes.priced_legs):
        probe(surface, ends)
    probes.are_reached(surface, _START)
    probes.moved_onto(surface, np.array([_OUTSIDE]))


def _search() -> None:
    add_landmarks(tables := sample_mesh())
    MeshBackend(MeshSpace(tables), "auto").distances(_START, _GOAL)


def _flood() -> None:
    backend = MeshBackend(MeshSpace(sample_mesh()), "auto")
    backend.find(_START, _OUTSIDE, Options(partial=True, bound=1.0, max_cost=1.0))
    backend.distances(_START, [_GOAL] * 64)


MESH_STEPS: list[Callable[[], None]] = [_edit, _look, _search, _flood]
