"""Converting between polygons and their walls. A wall is a pair of points, with the inside on its left when y is up.

Where edges all but coincide, each overlay is checked against one on a fine lattice.
"""

import struct
from collections.abc import Callable
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from ..._core.types import Floats
from ..._search.calls import call
from ...kernels.mesh.near_misses import any_grazes
from ...kernels.mesh.triangles import TOLERANCE
from .delaunay import as_complex

Shape = Any  # A Shapely geometry
Shapes = NDArray[np.object_]

_AREAS = {shapely.Polygon, shapely.MultiPolygon}
_HEADER, _COUNT, _WKB_POLYGON = struct.Struct("<xII").unpack_from, struct.Struct("<I").unpack_from, 3
_NEXT = np.arange(2)
_FEW_WALLS = 700  # Up to so many, trying every pair takes less than building a tree.


def polygons_in(shape: Shape) -> Shapes:
    """The polygons in a shape. An overlay may also leave lines and points where shapes touch."""
    if type(shape) is shapely.Polygon and not shape.is_empty:
        return np.array([shape], object)
    parts = shapely.get_parts(shapely.get_parts(shape))
    return parts[(shapely.get_type_id(parts) == shapely.GeometryType.POLYGON) & ~shapely.is_empty(parts)]


def graze(walls: Floats, epsilon: float) -> bool:
    """Is some vertex within `epsilon` of a wall, other than at its end or plainly on it?"""
    if len(walls) <= _FEW_WALLS:
        return bool(call(any_grazes, walls, epsilon))
    near, others = shapely.STRtree(shapely.linestrings(walls)).query(shapely.points(walls[:, 0]), "dwithin", epsilon)
    is_same = walls[others] == walls[near, :1]
    return not (is_same.all(axis=1) | is_same.all(axis=2)).any(axis=1).all()


def _checked(overlay: Shape, rounded: Callable[..., Shape], *operands: Any) -> Shape:
    """Return the result of an overlay, or the same overlay on a fine lattice if the first has lost a shape.

    Where edges almost coincide, an overlay in floats can lose a whole shape, and raise nothing. One on a fine lattice
    cannot, but it moves every vertex slightly. So it is used only if the areas disagree.
    """
    walls, _ = walls_of(np.hstack(operands))
    epsilon = TOLERANCE * float(abs(walls).max(initial=1e-100))
    if not graze(walls, epsilon):
        return overlay
    surer = rounded(*operands, grid_size=epsilon / 9)
    return overlay if abs(overlay.area - surer.area) <= epsilon * (overlay.length + surer.length) else surer


def united(shapes: Any) -> Shape:
    """The union of some shapes. Most obstacles touch no other, and need no overlay."""
    if len(shapes) == 1:
        return shapes[0]
    return _checked(shapely.disjoint_subset_union_all(shapes), shapely.union_all, shapes)


def less(shape: Shape, other: Shape) -> Shape:
    return _checked(shapely.difference(shape, other), shapely.difference, shape, other)


def without(ground: Shape, obstacles: Any) -> Shape:
    """Ground less some obstacles, as polygons alone."""
    return as_area(less(ground, united(obstacles)) if len(obstacles) else ground)


def as_area(shape: Shape) -> Shape:
    """A shape's polygons alone."""
    return shape if type(shape) in _AREAS else shapely.MultiPolygon(polygons_in(shape).tolist())


def plain(ground: Shape) -> Shape:
    """A shape with no vertex in the middle of a straight wall, where it would be a corner for every search to visit."""
    return shapely.simplify(ground, 0)


def _ring_sizes(data: bytes) -> list[int]:
    """The number of points in each ring of some flat polygons in WKB. Shapely takes far longer to hand out rings."""
    sizes, at = [], 0
    while at < len(data):
        kind, count = _HEADER(data, at)
        at += 9
        for _ in range(count if kind == _WKB_POLYGON else 0):  # The parts of a multipolygon follow its header.
            sizes.append(_COUNT(data, at)[0])
            at += 4 + 16 * sizes[-1]
    return sizes


def walls_of(shape: Shape) -> tuple[Floats, NDArray[np.intp]]:
    """`(n, 2, 2)` walls in order round each ring, and the ring that each is on."""
    shapes = np.array(shape, object, ndmin=1)
    shapes = shapely.orient_polygons(shapes if set(map(type, shapes)) <= _AREAS else polygons_in(shapes))
    points, sizes = shapely.get_coordinates(shapes), _ring_sizes(b"".join(shapely.to_wkb(shapes, byte_order=1)))
    ring, ends = np.arange(len(sizes)).repeat(sizes), as_complex(points)
    (firsts,) = ((ring[1:] == ring[:-1]) & (ends[1:] != ends[:-1])).nonzero()
    return points.take(firsts[:, None] + _NEXT, axis=0), ring[firsts]


def enclosed_by(walls: Floats) -> Shape:
    """The ground on the left of walls that meet only at their ends."""
    faces = shapely.orient_polygons(shapely.get_parts(shapely.polygonize(shapely.linestrings(walls))))
    rings, known = shapely.get_exterior_ring(faces), set(map(tuple, as_complex(walls).tolist()))
    firsts = (as_complex(shapely.get_coordinates(shapely.get_point(rings, at))).tolist() for at in (0, 1))
    return shapely.MultiPolygon(faces[[wall in known for wall in zip(*firsts, strict=True)]].tolist())


def thickened(lines: Shape, tolerance: float) -> Shape:
    """Lines as thin polygons, just thick enough to be walls with two sides."""
    return shapely.buffer(lines, 16 * tolerance, cap_style="square", join_style="mitre", mitre_limit=2)
