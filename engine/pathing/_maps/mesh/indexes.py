"""Finding the shapes, and the parts of a floor, that lie near a box."""

import contextlib
import math
from typing import Any

import numpy as np
import shapely

from ..._core.types import Bounds, Floats, Mask
from .outlines import Shape, as_area, polygons_in


def _meet(bounds: Floats, box: Any) -> Mask:
    """For `(4, n)` bounds: does each meet a box?"""
    return (bounds[0] <= box[2]) & (bounds[1] <= box[3]) & (bounds[2] >= box[0]) & (bounds[3] >= box[1])


class ShapeIndex:
    """An index of the bounding boxes of shapes, which are added and removed by key."""

    def __init__(self) -> None:
        self._bounds, self._keys = np.full((4, 16), math.nan), np.zeros(16, np.int64)
        self._columns: dict[int, int] = {}
        self._unused = list(range(16))

    def add(self, key: int, shape: Shape) -> None:
        if not self._unused:
            self._unused = list(range(len(self._keys), 2 * len(self._keys)))
            self._bounds, self._keys = np.hstack([self._bounds, self._bounds * math.nan]), np.tile(self._keys, 2)
        column = self._columns[key] = self._unused.pop()
        self._bounds[:, column], self._keys[column] = shapely.bounds(shape), key

    def discard(self, key: int) -> None:
        if (column := self._columns.pop(key, None)) is not None:
            self._bounds[:, column] = math.nan
            self._unused.append(column)

    def near(self, box: Any) -> list[int]:
        """The keys of the shapes whose boxes meet this one, in order."""
        return sorted(self._keys[_meet(self._bounds, box)].tolist()) if self._columns else []


class Floor:
    """Ground that never changes, indexed by its rings so that the part near a box is quick to find."""

    def __init__(self, shape: Shape) -> None:
        self.whole = shape
        self._rings, self._parts = shapely.get_rings(polygons_in(shape), return_index=True)
        self._bounds = shapely.bounds(self._rings).T.copy()

    def near(self, box: Any) -> Shape:
        """Ground that is the same as the whole within a box."""
        (near,) = _meet(self._bounds, box).nonzero()  # An outer ring's box holds those of its holes.
        rings, parts = self._rings[near], self._parts[near]
        if not len(near):
            return shapely.MultiPolygon()
        if parts[0] == parts[-1]:
            return shapely.polygons(rings[0], rings[1:] if len(near) > 1 else None)
        return shapely.multipolygons(shapely.polygons(rings, indices=np.cumsum(np.diff(parts, prepend=parts[0]) != 0)))

    def inside(self, box: Bounds | None) -> Shape:
        """The part within a box, or the whole."""
        return self.whole if box is None else within(self.near(box), box)


def within(shape: Shape, box: Bounds | None) -> Shape:
    """The polygons of a shape's part within a box, if there is one."""
    if box is None:
        return shape
    with contextlib.suppress(shapely.errors.GEOSException):  # Clipping is quicker than an overlay, but can fail.
        part = shapely.clip_by_rect(shape, *box)
        if isinstance(part, shapely.Polygon | shapely.MultiPolygon) and shapely.is_valid(part):
            return part
    return as_area(shapely.intersection(shape, shapely.box(*box)))
