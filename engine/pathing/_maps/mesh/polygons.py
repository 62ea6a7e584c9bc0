"""Reading and checking the polygons that users give."""

from collections.abc import Iterable
from operator import length_hint
from typing import Any

import numpy as np
import shapely

from ..._core import checks
from ..._core.checks import show
from ..._core.types import Drawn, Floats
from .outlines import Shape, Shapes, polygons_in, thickened, united
from .points import check_range, is_one_point, points_of

MAX_VERTICES = 250_000
_AREAS = (shapely.GeometryType.POLYGON, shapely.GeometryType.MULTIPOLYGON)


def check_vertices(count: int, what: str) -> None:
    if count > MAX_VERTICES:
        raise ValueError(f"{what} has over {MAX_VERTICES:,} vertices, which is the limit for a mesh")


def listed(polygons: Any, role: str) -> tuple[list[Any], bool]:
    """One polygon or many as a list, and whether it was one."""
    if isinstance(polygons, shapely.Geometry):
        return [polygons], True
    if isinstance(polygons, str | bytes) or not isinstance(polygons, Iterable):
        raise TypeError(f"{role} must be a polygon or many: lists of points or Shapely shapes, not {show(polygons)}")
    items = polygons if isinstance(polygons, np.ndarray) else list(polygons)
    return ([items], True) if len(items) and is_one_point(items[0]) else (list(items), False)


def _ring_of(polygon: Any, name: str) -> Floats:
    if len(points := points_of(polygon, name)) < 3:
        raise ValueError(f"{name} needs at least 3 points, not {len(points)}")
    return points


def shapes_of(polygons: Any, role: str) -> tuple[Shapes, list[str]]:
    """Shapely shapes, which may not be valid, and the name of each for errors."""
    items, is_one = listed(polygons, role)
    names = [role] if is_one else [f"{role}[{index}]" for index in range(len(items))]
    shapes, rings, vertices = np.empty(len(items), object), {}, 0
    for index, (item, name) in enumerate(zip(items, names, strict=True)):
        item = checks.listed(item)
        vertices += shapely.count_coordinates(item) if isinstance(item, shapely.Geometry) else length_hint(item)
        check_vertices(vertices, role)
        if isinstance(item, shapely.Geometry):
            check_range(shapely.get_coordinates(item), name)
            shapes[index] = shapely.force_2d(item)
        else:
            rings[index] = _ring_of(item, name)
    if rings:
        owners = np.arange(len(rings)).repeat([len(ring) for ring in rings.values()])
        shapes[list(rings)] = shapely.polygons(shapely.linearrings(np.concatenate([*rings.values()]), indices=owners))
    return shapes, names


def _mended(polygon: Shape, name: str) -> Shape:
    """A ring may touch itself, as it does round a keyhole or along a spike. If it crosses itself, its area is off."""
    mended = shapely.make_valid(polygon, method="structure")
    if abs(mended.area - polygon.area) > 1e-12 * polygon.length**2:
        fault, _, place = shapely.is_valid_reason(polygon).rstrip("]").partition("[")
        fault = "crosses itself" if "intersection" in fault else f"is not a valid polygon ({fault.lower()})"
        raise ValueError(f"{name} {fault} at ({place.replace(' ', ', ')})")
    return mended


def solid(shapes: Shapes, names: list[str], tolerance: float | None) -> Shapes:
    """Valid shapes. Given a tolerance, what has no area becomes a thin wall; otherwise it is refused."""
    shapes = shapes.copy()
    is_plain = np.isin(shapely.get_type_id(shapes), _AREAS) & shapely.is_valid(shapes)
    for index in np.flatnonzero(~is_plain):
        parts, name = shapely.get_parts(shapely.get_parts(shapes[index])).tolist(), names[index]
        parts = [_mended(part, name) if part.geom_type == "Polygon" and not part.is_valid else part for part in parts]
        if tolerance is not None:
            parts = [part if part.area else thickened(part, tolerance) for part in parts]
        elif parts and not any(part.area for part in parts):
            raise ValueError(f"{name} has no area")
        shapes[index] = united(polygons_in(parts or shapely.Polygon()))
    return shapes


def drawn_shapes(drawn: list[Drawn]) -> list[Shape]:
    """Each copy of each outline from a file."""
    check_vertices(sum(len(each.points) * len(each.places) for each in drawn), "this level")
    shapes = []
    for name, points, is_closed, places in drawn:
        check_range((copies := points + places[:, None]).reshape(-1, 2), name)
        if len(points) > 1:
            shapes += (shapely.polygons if is_closed and len(points) > 2 else shapely.linestrings)(copies).tolist()
            if not (first := shapes[-len(copies)]).is_valid and first.geom_type == "Polygon":
                _mended(first, name)
    return shapes


def welded(shapes: Shapes, tolerance: float) -> Shapes:
    """Close the hairline cracks that rounding leaves where one shape's vertex was drawn on another's slanting edge."""
    if len(shapes) < 2:
        return shapes
    shapes, (points, owners) = shapes.copy(), shapely.get_coordinates(shapes, return_index=True)
    points = shapely.points(points)
    near, others = shapely.STRtree(shapes).query(points, "dwithin", tolerance)
    is_other = owners[near] != others
    near, others = near[is_other], others[is_other]
    is_off = ~shapely.touches(points[near], shapes[others])
    for one, other in sorted(set(zip(owners[near[is_off]].tolist(), others[is_off].tolist(), strict=True))):
        for moved, still in ((one, other), (other, one)):
            if (snapped := shapely.snap(shapes[moved], shapes[still], tolerance)).is_valid:
                shapes[moved] = snapped
    return shapes
