"""Reading and checking the polygons that users give."""

from collections.abc import Iterable
from operator import length_hint
from typing import Any

import numpy as np
import shapely

from ..._core import checks
from ..._core.checks import show
from ..._core.types import Bounds, Drawn, Floats, Mask, Point
from .outlines import Shape, Shapes, polygons_in, thickened, united
from .points import check_range, is_one_point, points_of

MAX_VERTICES = 250_000
_SLIP = 0.05  # The most of a polygon's area that may be in doubt where it crosses itself
_POLYGON, _MULTIPOLYGON = int(shapely.GeometryType.POLYGON), int(shapely.GeometryType.MULTIPOLYGON)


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
    if len(rings) == 1:
        shapes[next(iter(rings))] = shapely.polygons(*rings.values())
    elif rings:
        owners = np.arange(len(rings)).repeat([len(ring) for ring in rings.values()])
        shapes[list(rings)] = shapely.polygons(shapely.linearrings(np.concatenate([*rings.values()]), indices=owners))
    return shapes, names


def _mended(polygon: Shape, name: str) -> Shape:
    """A valid version of a polygon, unless that would change its area.

    A ring may touch itself, as round a keyhole, or cross itself by a slip of the mouse, which spares its area.
    """
    mended = shapely.make_valid(polygon, method="structure")
    fault, _, place = shapely.is_valid_reason(polygon).rstrip("]").partition("[")
    crosses = "intersection" in fault
    if abs(mended.area - polygon.area) > 1e-12 * polygon.length**2 + _SLIP * mended.area * crosses:
        fault = "crosses itself" if crosses else f"is not a valid polygon ({fault.lower()})"
        raise ValueError(f"{name} {fault} at ({place.replace(' ', ', ')})")
    return mended


def _parts_of(shape: Shape) -> list[Shape]:
    return shapely.get_parts(shapely.get_parts(shape)).tolist()


def _are_areas(shapes: Shapes) -> Mask:
    kinds = shapely.get_type_id(shapes)
    return (kinds == _POLYGON) | (kinds == _MULTIPOLYGON)


def valid(shapes: Shapes, names: list[str]) -> Shapes:
    """Shapes that Shapely can overlay. A polygon with no area becomes a line."""
    shapes = shapes.copy()
    for index in np.flatnonzero(~(_are_areas(shapes) & shapely.is_valid(shapes))):
        parts, name = _parts_of(shapes[index]), names[index]
        parts = [_mended(part, name) if part.geom_type == "Polygon" and not part.is_valid else part for part in parts]
        shapes[index] = parts[0] if len(parts) == 1 else shapely.GeometryCollection(parts)
    return shapes


def check_areas(shapes: Shapes, names: list[str]) -> None:
    for index in np.flatnonzero((shapely.area(shapes) == 0) & ~shapely.is_empty(shapes)):
        raise ValueError(f"{names[index]} has no area")


def floors_of(shapes: Shapes, names: list[str]) -> Shapes:
    """The polygons of valid shapes, each of which must have an area."""
    check_areas(shapes, names)
    return polygons_in(shapely.get_parts(shapes))


def areas_alone(shapes: Shapes, names: list[str]) -> Shapes:
    """Valid shapes, each of which must have an area, less any lines and points."""
    check_areas(shapes, names)
    shapes = shapes.copy()
    for index in np.flatnonzero(~_are_areas(shapes)):
        shapes[index] = united(polygons_in(shapes[index]))
    return shapes


def _surroundings(floor: Bounds) -> tuple[Point, Point]:
    x0, y0, x1, y1 = floor
    side = max(x1 - x0, y1 - y0)
    return (x0 - side, y0 - side), (x1 + side, y1 + side)


def is_near(points: Floats, floor: Bounds) -> bool:
    """Would `clipped` keep all these points?"""
    low, high = _surroundings(floor)
    return bool(((points >= low) & (points <= high)).all())


def clipped(shapes: Shapes, floor: Bounds) -> Shapes:
    """Valid shapes, less what lies far from the floor. Out there, rounding is coarser than the floor's tolerance."""
    (low, high), bounds, shapes = _surroundings(floor), shapely.bounds(shapes), shapes.copy()
    for index in np.flatnonzero(((bounds[:, :2] < low) | (bounds[:, 2:] > high)).any(axis=1)):
        parts = shapely.intersection(_parts_of(shapes[index]), shapely.box(*low, *high)) if low != high else []
        shapes[index] = shapely.GeometryCollection(_parts_of(parts))
    return shapes


def solid(shapes: Shapes, tolerance: float) -> Shapes:
    """Valid shapes as areas: what has none becomes a thin wall."""
    shapes = shapes.copy()
    for index in np.flatnonzero(~_are_areas(shapes)):
        parts = [part if part.area else thickened(part, tolerance) for part in _parts_of(shapes[index])]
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
