"""Triangulating the ground between walls, and ordering triangles to keep neighbours together. It needs no Shapely.

Shapely's own triangulation takes a time that grows with the square of the holes.
"""

import numpy as np
from numpy.typing import NDArray

from ..._core.types import Floats
from ..._search.calls import call
from ...kernels.mesh.delaunay import EDGE, FAILED, NO_EDGE, Triangulation, triangulate
from ...kernels.mesh.joining import curve_keys

_AROUND = np.array([(-4.0, -2.0), (5.0, -2.0), (0.5, 6.0)])  # A triangle that is well clear of the unit square


class TriangulationError(ArithmeticError):
    """Raised when triangles do not tile the ground that they were made for."""


def as_complex(points: Floats) -> NDArray[np.complex128]:
    """Each point as one number, which can be sorted and hashed."""
    return np.ascontiguousarray(points, np.float64).view(np.complex128)[..., 0]


def _square_round(points: Floats) -> tuple[float, float, float]:
    """The square round some points, as its least x and y and its side."""
    axes = points.reshape(-1, 2).T.copy()
    (x0, y0), (x1, y1) = axes.min(axis=1).tolist(), axes.max(axis=1).tolist()
    return x0, y0, max(x1 - x0, y1 - y0)


def curve_order(triangles: Floats) -> NDArray[np.intp]:
    """The order of some triangles along a Hilbert curve. Neighbours then share cache lines, and branches of a tree."""
    keys = np.empty(len(triangles), np.int32)
    if len(keys) and call(curve_keys, triangles, *_square_round(triangles), keys):
        raise TriangulationError("a triangle is inside out")
    return keys.argsort(kind="stable")


def triangles_within(walls: Floats) -> Floats:
    """Triangulate the ground on the left of `(m, 2, 2)` walls. Returns `(n, 3, 2)` points, anticlockwise with y up.

    A line that is given in both directions has ground on both sides, and no triangle crosses it.
    """
    if not len(walls):
        return np.zeros((0, 3, 2))
    distinct, ends = np.unique(as_complex(walls + 0.0).reshape(-1), return_inverse=True)
    points = distinct.view(np.float64).reshape(-1, 2)
    order, numbers = curve_order(points[:, None].repeat(3, axis=1)), np.empty(len(points), np.int64)
    numbers[order] = np.arange(len(order))
    (x0, y0, side), count = _square_round(points), 2 * len(points) + 1
    points = np.concatenate([points[order], _AROUND * max(side, 1e-9 * (abs(x0) + abs(y0))) + (x0, y0)])
    lists = np.full(len(points), NO_EDGE, np.int32), np.empty(3 * count, np.int32)
    work, out = Triangulation(points, np.zeros(3 * count, EDGE), *lists), np.empty((count, 3, 2))
    if (count := call(triangulate, work, numbers[ends].reshape(-1, 2), out)) == FAILED:
        raise TriangulationError("its walls cross, or do not enclose it")
    return out[:count]
