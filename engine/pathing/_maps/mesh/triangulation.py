"""Triangulating ground, whole or only round an edit."""

import numpy as np
import shapely

from ..._core.types import Bounds, Floats, Nodes
from ...kernels.mesh.patches import INNER, OUTER, RIM, STALE, Patch
from .delaunay import TriangulationError, as_complex
from .doors import DoorLabels
from .edit_box import box_round, meeting, old_edges_in, snapped
from .ground import Ground, grown_box
from .joining import Linework, filled
from .tables import MeshTables

TRIANGULATION_ERRORS = (TriangulationError, shapely.errors.GEOSException)


def whole_patch(ground: Ground, labels: DoorLabels) -> Patch:
    """Triangulate all of the ground.

    Rounding can leave walls that barely cross. Snapping every vertex, by far less than the tolerance, parts them.
    """
    for precision in (0, 1 / 64, 1 / 9):
        try:
            lines = ground.lines_in(None, labels, precision * ground.base.tolerance)
            return filled(lines, ground.base.tolerance, ground.layers_in(None, labels).of_triangles)
        except TRIANGULATION_ERRORS as error:
            cause = error
    raise ValueError(f"this level could not be triangulated ({cause}); round its coordinates to fewer digits")


def _unpaired(walls: Floats) -> Floats:
    """The walls that do not also run the other way, as both sides of a crack that has been shut do."""
    pairs = list(map(tuple, as_complex(walls).tolist()))
    known = set(pairs)
    return walls[[(head, tail) not in known for tail, head in pairs]]


def local_patch(ground: Ground, tables: MeshTables, box: Bounds) -> tuple[Nodes, Patch]:
    """The triangles that meet a box, and those that replace them after an edit which lies well inside it.

    The lines that meet the box are replaced by those of the ground as it now is, which is worked out from the shapes as
    they were given. So errors of rounding do not build up. Raises one of `TRIANGULATION_ERRORS` if old and new do not
    join.
    """
    surface = tables.surface
    old, old_edges = old_edges_in(surface, box)
    ends, kinds = np.ascontiguousarray(old_edges["ends"]), old_edges["kind"]
    outer, is_rim, is_stale = ends[kinds == OUTER], kinds == RIM, kinds == STALE
    outer = outer if surface.pieces[old].all() else _unpaired(outer)

    window = grown_box(box_round(ends[is_stale], box), max(box[2] - box[0], box[3] - box[1]) / 16)
    lines, layers = ground.lines_in(window, tables.labels), ground.layers_in(box_round(ends, box), tables.labels)
    walls, borders = snapped([meeting(each, box) for each in lines], ends[~is_stale], surface.tolerance / 4)
    lines = Linework(np.concatenate([outer, walls]), np.concatenate([ends[kinds == INNER], borders]))
    return old, filled(lines, surface.tolerance, layers.of_triangles, ends[is_rim], old_edges["twin"][is_rim])
