"""The faces of a model: checking what users give, and cutting polygons into triangles."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core import checks
from ..._core.checks import show
from ..._core.types import Floats

Indices = NDArray[np.int64]

_WANTED = "an (n, 3) or (n, 4) array of vertex indices, or a list of polygons"


def triangles_of(faces: Any, vertices: Floats) -> Indices:
    """`(n, 3)` indices of triangles that cover some polygons, and are wound as those are."""
    parts = [np.zeros((0, 3), np.int64)]
    for polygons in _by_length(checks.listed(faces)):
        if polygons.ndim != 2:
            raise ValueError(f"faces must be {_WANTED}, but its shape is {polygons.shape}")
        if polygons.shape[1] < 3:
            raise ValueError(f"a face needs at least three vertices, not {show(polygons[0].tolist())}")
        if polygons.min() < 0 or polygons.max() >= len(vertices):
            wrong = polygons[(polygons < 0) | (polygons >= len(vertices))][0]
            raise ValueError(f"faces has the index {wrong}, but there are {len(vertices):,} vertices, counted from 0")
        parts.append(_cut(polygons.astype(np.int64, copy=False), vertices))
    return np.ascontiguousarray(np.concatenate(parts))


def _by_length(faces: Any) -> list[NDArray[Any]]:
    """An array for each number of corners that some faces have."""
    groups = [faces]
    if isinstance(faces, list | tuple) or (isinstance(faces, np.ndarray) and faces.dtype.kind == "O" and faces.ndim):
        try:
            groups = [list(group) for _, group in itertools.groupby(sorted(faces, key=len), len)]
        except TypeError:
            raise TypeError(f"faces must be {_WANTED}, not {show(faces)}") from None
    return [array for group in groups if (array := checks.integers_of(group, "faces", _WANTED)).shape[:1] != (0,)]


def _cut(polygons: Indices, vertices: Floats) -> Indices:
    """Cut polygons of one length into triangles: as a fan if the first corner sees it all, or by ear clipping."""
    if (length := polygons.shape[1]) == 3:
        return polygons
    spokes = vertices[polygons[:, 1:]] - vertices[polygons[:, :1]]
    blades = np.cross(spokes[:, :-1], spokes[:, 1:])
    normals = np.add.accumulate(blades, axis=1)[:, -1]
    rows, axes = np.arange(len(polygons)), abs(normals).argmax(axis=1)
    signs = np.sign(normals[rows, axes])
    is_fan = (blades[rows, :, axes] * signs[:, None] >= 0).all(axis=1)
    parts = [polygons[is_fan][:, [(0, corner, corner + 1) for corner in range(1, length - 1)]].reshape(-1, 3)]
    for polygon, axis, sign in zip(polygons[~is_fan], axes[~is_fan], signs[~is_fan], strict=True):
        corners = vertices[polygon] - vertices[polygon[0]]
        parts.append(polygon[_ears(corners[:, (axis + 1) % 3], corners[:, (axis + 2) % 3] * sign)])
    return np.concatenate(parts)


def _ears(x: Floats, y: Floats) -> Indices:
    """The triangles of an anticlockwise polygon, by ear clipping. One that crosses itself is cut somehow."""
    ring, triangles, at, misses = list(range(len(x))), [], 0, 0

    def side(a: int, b: int, points: Any) -> Any:
        return (x[b] - x[a]) * (y[points] - y[a]) - (y[b] - y[a]) * (x[points] - x[a])

    while len(ring) > 2:
        at %= len(ring)
        a, b, c = ring[at - 1], ring[at], ring[(at + 1) % len(ring)]
        if (turn := side(a, b, c)) > 0:
            rest = np.array(ring)
            for corner in (a, b, c):
                rest = rest[(x[rest] != x[corner]) | (y[rest] != y[corner])]
            is_ear = not ((side(a, b, rest) >= 0) & (side(b, c, rest) >= 0) & (side(c, a, rest) >= 0)).any()
        else:
            is_ear = turn == 0
        if is_ear or misses > len(ring):
            triangles.append((a, ring.pop(at), c))
            misses = 0 if is_ear else misses
        else:
            at, misses = at + 1, misses + 1
    return np.array(triangles, np.int64)
