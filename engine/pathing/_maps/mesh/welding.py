"""Closing the cracks between shapes that were meant to touch."""

import numpy as np
import shapely

from ..._core.types import Floats
from .outlines import Shape, Shapes, as_area, graze, walls_of

# A few times what float32 rounding can open, as a share of the greatest coordinate. Far from the origin that could be a
# real gap, so it is also held to a share of the level's size: a greater one if the numbers are plainly float32.
_ROUNDING, _MOST, _MOST_IF_ROUNDED = 2.0**-21, 2.0**-18, 2.0**-10


def are_rounded(shapes: Shapes) -> bool:
    """Were some shapes stored as float32? If so every coordinate is a float32, and some use its last digits."""
    coordinates = shapely.get_coordinates(shapes)
    digits = np.frexp(coordinates)[0] * 2.0**24
    return bool((digits % 1 == 0).all() and (digits % 8 != 0).any() and (coordinates % 1 != 0).any())


def rounding_gap(floors: Shapes | Shape, is_rounded: bool) -> float:
    """The widest crack that float32 rounding leaves in a level with these floors."""
    points = shapely.get_coordinates(floors)
    if not len(points):
        return 0.0
    size = float(np.ptp(points, axis=0).max())
    return min(_ROUNDING * float(abs(points).max()), size * (_MOST_IF_ROUNDED if is_rounded else _MOST))


def _segments_of(shapes: Shapes) -> tuple[Shapes, np.ndarray]:
    """Each side of each polygon or line, and the shape that it belongs to."""
    parts, owners = shapely.get_parts(shapes, return_index=True)
    lines, part = shapely.get_parts(
        np.where(shapely.area(parts) > 0, shapely.boundary(parts), parts), return_index=True
    )
    points, line = shapely.get_coordinates(lines, return_index=True)
    firsts = np.flatnonzero(line[1:] == line[:-1])
    return shapely.linestrings(points[firsts[:, None] + (0, 1)]), owners[part[line[firsts]]]


def _snapped(shapes: Shapes, points: Floats, owners: np.ndarray, gap: float) -> Shapes:
    """Bend each shape's outline through those of the points that are its own, if they are within the gap."""
    shapes, order = shapes.copy(), owners.argsort(kind="stable")
    moved, groups = np.unique(owners[order], return_inverse=True)
    if len(moved):
        shapes[moved] = shapely.snap(shapes[moved], shapely.multipoints(points[order], indices=groups), gap)
    is_broken = ~shapely.is_valid(shapes[moved])
    shapes[moved[is_broken]] = shapely.make_valid(shapes[moved[is_broken]], method="structure")
    return shapes


def welded(shapes: Shapes, gap: float) -> Shapes:
    """Merge vertices that are within `gap` of each other, and put a vertex so near a side into that side."""
    if len(shapes) < 2 or not gap:
        return shapes
    points, owners = shapely.get_coordinates(shapes, return_index=True)
    near, others = shapely.STRtree(vertices := shapely.points(points)).query(vertices, "dwithin", gap)
    is_earlier = owners[others] < owners[near]
    np.minimum.at(firsts := np.arange(len(points)), near[is_earlier], others[is_earlier])
    while (firsts[firsts] != firsts).any():
        firsts = firsts[firsts]
    is_moved = (points[firsts] != points).any(axis=1)
    shapes = _snapped(shapes, points[firsts[is_moved]], owners[is_moved], 2 * gap)

    (points, owners), (sides, side_owners) = shapely.get_coordinates(shapes, return_index=True), _segments_of(shapes)
    near, others = shapely.STRtree(sides).query(vertices := shapely.points(points), "dwithin", gap)
    is_foreign = owners[near] != side_owners[others]
    is_off = is_foreign & ~shapely.intersects(vertices[near], sides[others])
    is_put = is_foreign & np.isin(others, others[is_off])  # A side that bends must keep the vertices that were on it.
    return _snapped(shapes, points[near[is_put]], side_owners[others[is_put]], gap)


def flush(areas: list[Shape], tolerance: float) -> list[Shape]:
    """Some areas, welded where they were drawn touching and only the last digits of their coordinates part them."""
    shapes, epsilon = np.array(areas, object), tolerance / 16
    return list(map(as_area, welded(shapes, epsilon))) if graze(walls_of(shapes)[0], epsilon) else areas


def fitted(shape: Shape, fixed: Shapes, gap: float) -> Shape:
    """A shape, made to meet the outlines of some others that cannot move, wherever it is within the gap of them."""
    x0, y0, x1, y1 = shape.bounds
    box = x0 - 4 * gap, y0 - 4 * gap, x1 + 4 * gap, y1 + 4 * gap
    outlines = shapely.get_parts(shapely.clip_by_rect(shapely.boundary(fixed), *box))
    if not len(outlines):
        return shape
    vertices, outline = shapely.points(shapely.get_coordinates(shape)), shapely.geometrycollections(outlines)
    feet = shapely.get_coordinates(shapely.shortest_line(outline, vertices[shapely.dwithin(vertices, outline, gap)]))[
        ::2
    ]
    points = np.concatenate([feet, shapely.get_coordinates(outline)])
    return _snapped(np.array([shape]), points, np.zeros(len(points), np.intp), gap)[0]
