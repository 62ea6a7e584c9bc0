"""Joining a list of triangles into a `Patch`, which a mesh's tables can take in."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.portable import length
from ..._core.types import NOWHERE, Floats, Nodes
from ..._search.calls import call
from ...kernels.mesh.joining import join_triangles
from ...kernels.mesh.patches import Patch
from ...kernels.mesh.triangles import HALF_EDGE
from .delaunay import TriangulationError, curve_order, triangles_within

NO_LINES: Floats = np.zeros((0, 2, 2))

Labeller = Callable[[Floats], tuple[Floats, Nodes]]  # From triangles to their costs and the labels of their doors


class Linework(NamedTuple):
    """The lines that some triangles must keep to, each `(k, 2, 2)`."""

    walls: Floats  # With the ground on their left
    borders: Floats  # Borders and door edges, each in both directions


def hash_table(items: int) -> Nodes:
    return np.full(1 << (3 * items // 2).bit_length(), -1, np.int32)


def even_ground(triangles: Floats) -> tuple[Floats, Nodes]:
    """The `Labeller` of ground that costs 1, and has no doors."""
    return np.ones(len(triangles)), np.zeros(len(triangles), np.int32)


def _joined(triangles: Floats, tolerance: float, rim: Floats) -> tuple[NDArray[Any], NDArray[np.bool_], float, int]:
    edges, is_live = np.empty(3 * len(triangles), HALF_EDGE), np.empty(len(triangles), bool)
    points, table = triangles.reshape(-1, 2), hash_table(len(edges))
    outline, joined = call(join_triangles, edges, is_live, points, rim, table, tolerance)
    return edges, is_live, outline, joined


def patch_of(triangles: Floats, tolerance: float, label: Labeller = even_ground) -> Patch:
    """Join a fresh array of triangles as they are."""
    edges, is_live, _, _ = _joined(triangles, tolerance, NO_LINES)
    return Patch(edges, is_live, *label(triangles), NOWHERE)


def filled(
    lines: Linework, tolerance: float, label: Labeller, rim: Floats = NO_LINES, beyond: Nodes = NOWHERE
) -> Patch:
    """Triangulate the ground within some lines and a rim, and join it to the edges `beyond` that rim.

    May raise `TriangulationError`.
    """
    outline = np.concatenate([rim, lines.walls])
    triangles = triangles_within(np.concatenate([outline, lines.borders]))
    triangles = triangles.take(curve_order(triangles), axis=0)
    edges, is_live, found, joined = _joined(triangles, tolerance, rim)
    if not math.isclose(found, length(*(outline[:, 1] - outline[:, 0]).T).sum(), rel_tol=1e-10) or joined != len(rim):
        raise TriangulationError("the triangles do not meet edge to edge")
    return Patch(edges, is_live, *label(triangles), beyond)
