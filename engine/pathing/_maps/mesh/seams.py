"""What an edit within a box finds there: the triangles that it replaces, and the lines that it keeps or draws again."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.types import Bounds, Floats, Nodes
from ..._search.calls import call, listing
from ...kernels.mesh.hairlines import snap_points
from ...kernels.mesh.patches import SEAM, list_in_box, list_seams, mark_meeting
from ...kernels.mesh.triangles import Surface
from .delaunay import as_complex


def seams_in(surface: Surface, box: Bounds) -> tuple[Nodes, NDArray[Any]]:
    """The triangles that meet a box, and a SEAM for each of their edges that is more than a diagonal."""
    triangles = listing(lambda out: call(list_in_box, surface, box, out))
    seams = np.empty(3 * len(triangles), SEAM)
    return triangles, seams[: call(list_seams, surface, box, triangles, seams)]


def meeting(lines: Floats, box: Bounds) -> Floats:
    """A fresh array of those `(k, 2, 2)` lines that meet a box."""
    if not len(lines):
        return np.zeros((0, 2, 2))
    call(mark_meeting, lines := np.ascontiguousarray(lines), box, is_meeting := np.empty(len(lines), bool))
    return lines[is_meeting]


def box_round(points: Floats, box: Bounds) -> Bounds:
    """The box round an array of points and another box."""
    values = points.ravel().tolist() + list(box)
    return min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2])


def snapped(lines: list[Floats], known: Floats, hair: float) -> list[Floats]:
    """Some fresh arrays of lines, whose ends have been moved onto any known points within a hair.

    Where two lines cross can come out differently by rounding, depending on what else is in the overlay.
    """
    points = np.sort(as_complex(known), axis=None).view(np.float64).reshape(-1, 2)
    for each in lines:
        call(snap_points, each.reshape(-1, 2), points, hair)
    return lines
