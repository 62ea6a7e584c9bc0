"""Finding what lies in an edit's box: the triangles that it replaces, and the lines that it keeps or draws again."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.types import Bounds, Floats, Nodes
from ..._search.calls import call, listing
from ...kernels.mesh.near_misses import snap_points
from ...kernels.mesh.patches import OLD_EDGE, list_in_box, list_old_edges, mark_meeting
from ...kernels.mesh.triangles import Surface
from .delaunay import as_complex


def old_edges_in(surface: Surface, box: Bounds) -> tuple[Nodes, NDArray[Any]]:
    """The triangles that meet a box, and a OLD_EDGE for each edge of theirs that is rim, wall, border or door edge."""
    triangles = listing(lambda out: call(list_in_box, surface, box, out))
    old_edges = np.empty(3 * len(triangles), OLD_EDGE)
    return triangles, old_edges[: call(list_old_edges, surface, box, triangles, old_edges)]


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


def snapped(lines: list[Floats], known: Floats, epsilon: float) -> list[Floats]:
    """Move the ends of some fresh arrays of lines onto any known points within `epsilon`, and return the arrays.

    Where two lines cross can come out differently by rounding, depending on what else is in the overlay.
    """
    points = np.sort(as_complex(known), axis=None).view(np.float64).reshape(-1, 2)
    for each in lines:
        call(snap_points, each.reshape(-1, 2), points, epsilon)
    return lines
