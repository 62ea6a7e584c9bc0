"""Laying areas and doors on the ground: the lines between them, and the cost and the doors of each triangle."""

from typing import NamedTuple

import numpy as np
import shapely

from ..._core.portable import length
from ..._core.types import Floats, Nodes
from .delaunay import as_complex
from .doors import DoorLabels
from .joining import NO_LINES, Linework
from .outlines import Shape, Shapes, walls_of
from .probes import areas_of


class GroundLayers(NamedTuple):
    """The areas and doors that lie over some ground, which give each point its cost and its label of doors."""

    bare: float  # The cost of ground with no area
    areas: list[tuple[Shape, float]]  # Each with its cost, the topmost last
    doors: dict[int, Shape]
    labels: DoorLabels
    crack_width: float

    @property
    def shapes(self) -> list[Shape]:
        return [shape for shape, _ in self.areas] + list(self.doors.values())

    def at(self, points: Floats, are_slivers: np.ndarray) -> tuple[Floats, Nodes]:
        """The cost and the label of doors at some points.

        A point in a sliver takes the dearest area beside it. Otherwise a crack between two swamps would be a road.
        """
        costs, labels = np.full(len(points), self.bare), np.zeros(len(points), np.int32)
        if not self.shapes:
            return costs, labels
        spots = shapely.points(points)
        shape, point = shapely.STRtree(spots).query(self.shapes, "intersects")
        is_area, prices = shape < len(self.areas), np.array([cost for _, cost in self.areas] + [self.bare])
        np.maximum.at(top := np.full(len(points), -1), point[is_area], shape[is_area])
        costs = prices[top]
        if self.areas and len(thin := np.flatnonzero(are_slivers)):
            beside, which = shapely.STRtree(spots[thin]).query(
                self.shapes[: len(self.areas)], "dwithin", self.crack_width
            )
            np.maximum.at(dearest := np.zeros(len(points)), thin[which], prices[beside])
            costs = np.where(dearest > 0, np.maximum(dearest, costs), costs)
        keys = list(self.doors)
        for door, index in zip((shape[~is_area] - len(self.areas)).tolist(), point[~is_area].tolist(), strict=True):
            labels[index] = self.labels.with_door(int(labels[index]), keys[door])
        return costs, labels

    def of_triangles(self, triangles: Floats) -> tuple[Floats, Nodes]:
        """The cost and the label of doors of each triangle. This method is a `Labeller`."""
        if not self.shapes:
            return self.at(triangles[:, 0], np.zeros(0, bool))
        longest = length(*(triangles - np.roll(triangles, 1, axis=1)).T).max(axis=0)
        middles = (triangles[:, 0] + triangles[:, 1] + triangles[:, 2]) / 3
        return self.at(middles, 2 * areas_of(triangles) < self.crack_width * longest)


def _middles_of(faces: Shapes, crack_width: float) -> Floats:
    """A point inside each face. Rounding can give a face a spike of no width, in which the point must not lie."""
    middles = shapely.point_on_surface(faces)
    for index in np.flatnonzero(shapely.dwithin(shapely.boundary(faces), middles, crack_width / 2)):
        with np.errstate(all="ignore"):  # A spike's mitre is at infinity.
            core = shapely.buffer(faces[index], -crack_width, join_style="mitre")
        if not core.is_empty:
            middles[index] = core.point_on_surface()
    return shapely.get_coordinates(middles)


def lines_between(ground: Shape, layers: GroundLayers, precision: float) -> Linework:
    """The walls of some ground, and the lines on it between different costs or doors. They meet only at their ends."""
    outlines = shapely.union_all(shapely.boundary([ground, *layers.shapes]), grid_size=precision or None)
    faces = shapely.get_parts(shapely.polygonize([outlines]))
    middles = _middles_of(faces, layers.crack_width)
    shapely.prepare(ground)
    is_ground = shapely.contains_xy(ground, *middles.T)
    if not is_ground.any():
        return Linework(NO_LINES, NO_LINES)
    (sides, ring), faces = walls_of(faces[is_ground]), faces[is_ground]
    face = np.arange(len(faces)).repeat(shapely.get_num_interior_rings(faces) + 1)[ring]
    costs, labels = layers.at(middles[is_ground], np.zeros(0, bool))
    vertices, ends = np.unique(as_complex(sides + 0.0).reshape(-1), return_inverse=True)
    keys, reverses = ends[::2] * len(vertices) + ends[1::2], ends[1::2] * len(vertices) + ends[::2]
    order = keys.argsort(kind="stable")
    twin = order[keys[order].searchsorted(reverses).clip(max=len(keys) - 1)]
    is_wall, other = keys[twin] != reverses, face[twin]
    return Linework(sides[is_wall], sides[~is_wall & ((costs[face] != costs[other]) | (labels[face] != labels[other]))])
