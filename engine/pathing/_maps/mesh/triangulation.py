"""Triangulating ground, whole or only round an edit."""

import numpy as np
import shapely

from ..._core.types import Bounds, Floats, Nodes
from ...kernels.mesh.patches import INNER, OUTER, RIM, STALE, Patch
from .delaunay import Misfit, as_complex
from .doors import DoorLabels
from .ground import Ground, grown_box
from .joining import Linework, filled
from .seams import meeting, seams_in
from .tables import MeshTables

MISFITS = (Misfit, shapely.errors.GEOSException)


def whole_patch(ground: Ground, labels: DoorLabels) -> Patch:
    """All the ground's triangles.

    Rounding can leave walls that cross by a hair. Snapping every vertex, by far less than the tolerance, parts them.
    """
    for precision in (0, 1 / 64, 1 / 9):
        try:
            lines = ground.lines_in(None, labels, precision * ground.site.tolerance)
            return filled(lines, ground.site.tolerance, ground.paint_in(None, labels).of_triangles)
        except MISFITS as error:
            cause = error
    raise ValueError(f"this level could not be triangulated ({cause}); round its coordinates to fewer digits")


def _snapped(lines: Floats, known: Floats, tolerance: float) -> Floats:
    """Where two lines cross can come out differently by rounding, depending on what else is in the overlay."""
    if len(lines) and len(known):
        points, known = as_complex(lines).reshape(-1), np.sort(as_complex(known).reshape(-1))
        firsts, stops = (known.real.searchsorted(points.real + way * tolerance / 4) for way in (-1, 1))
        for index in np.flatnonzero(
            (firsts < stops) & (known[known.searchsorted(points).clip(max=len(known) - 1)] != points)
        ):
            close = known[firsts[index] : stops[index]]
            if len(close := close[abs(close.imag - points[index].imag) < tolerance / 4]):
                points[index] = close[0]
    return lines


def _unpaired(walls: Floats) -> Floats:
    """Those that do not also run the other way, as both sides of a hairline that has been shut do."""
    pairs = list(map(tuple, as_complex(walls).tolist()))
    known = set(pairs)
    return walls[[(head, tail) not in known for tail, head in pairs]]


def local_patch(ground: Ground, tables: MeshTables, box: Bounds) -> tuple[Nodes, Patch]:
    """The triangles that meet a box, and those that replace them after an edit which lies well inside it.

    The lines that meet the box are replaced by those of the ground as it now is, which is worked out from the shapes as
    they were given. So errors of rounding do not build up. Raises one of `MISFITS` if the new lines do not join the old.
    """
    surface = tables.surface
    old, seams = seams_in(surface, box)
    ends, kinds = np.ascontiguousarray(seams["ends"]), seams["kind"]
    outer, is_rim = ends[kinds == OUTER], kinds == RIM
    outer = outer if surface.pieces[old].all() else _unpaired(outer)

    reach = np.concatenate([ends[kinds == STALE].reshape(-1, 2), [box[:2], box[2:]]])
    (x0, y0), (x1, y1) = reach.min(axis=0).tolist(), reach.max(axis=0).tolist()
    window = grown_box((x0, y0, x1, y1), max(box[2] - box[0], box[3] - box[1]) / 16)
    lines = ground.lines_in(window, tables.labels)
    points = np.concatenate([ends.reshape(-1, 2), reach])
    paint = ground.paint_in((*points.min(axis=0), *points.max(axis=0)), tables.labels)
    walls, borders = (_snapped(meeting(each, box), ends[kinds != STALE], surface.tolerance) for each in lines)
    lines = Linework(np.concatenate([outer, walls]), np.concatenate([ends[kinds == INNER], borders]))
    return old, filled(lines, surface.tolerance, paint.of_triangles, ends[is_rim], seams["twin"][is_rim])
