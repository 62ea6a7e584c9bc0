"""Shortest paths by brute force: Shapely tests every line between vertices. It shares no code with the library."""

import math

import numpy as np
import pytest
import shapely
from scipy.sparse import csgraph

EPSILON = 1e-9


def as_shape(polygon):
    return polygon if isinstance(polygon, shapely.Geometry) else shapely.Polygon(polygon)


def ground_of(walkable, obstacles):
    floor = shapely.union_all([as_shape(each) for each in walkable])
    return floor.difference(shapely.union_all([as_shape(each) for each in obstacles])) if len(obstacles) else floor


class Oracle:
    """Shortest paths on some ground, which is shrunk by `EPSILON` to shut the gaps that have no width."""

    def __init__(self, ground):
        self.ground, self.inner = ground, ground.buffer(-EPSILON, join_style="mitre")
        self.outer = ground.buffer(EPSILON, join_style="mitre")
        shapely.prepare([self.inner, self.outer])
        self.vertices = np.unique(shapely.get_coordinates(self.inner), axis=0)
        lines = self._lines(self.vertices, self.vertices)
        self.between = csgraph.dijkstra(csgraph.csgraph_from_dense(lines, np.inf)) if len(lines) else lines

    def _lines(self, ones, others):
        pairs = np.stack(np.broadcast_arrays(ones[:, None], others[None]), axis=2).reshape(-1, 2, 2)
        lengths = np.hypot(*(pairs[:, 0] - pairs[:, 1]).T)
        is_clear = (lengths == 0) | shapely.covers(self.inner, shapely.linestrings(pairs))
        return np.where(is_clear, lengths, np.inf).reshape(len(ones), len(others))

    def _stand_ins(self, point):
        """The points of the shrunk ground that stand for a point. Where two obstacles touch, there is one each side."""
        if not self.contains(point):
            return np.zeros((0, 2))
        near = self.inner.intersection(shapely.Point(point).buffer(100 * EPSILON, cap_style="square"))
        return shapely.get_coordinates(shapely.point_on_surface(shapely.get_parts(near)))

    def contains(self, point):
        return self.outer.covers(shapely.Point(point))

    def length(self, start, goal):
        starts, goals = self._stand_ins(start), self._stand_ins(goal)
        out, back = (self._lines(ends, self.vertices).min(axis=0, initial=np.inf) for ends in (starts, goals))
        return min(
            self._lines(starts, goals).min(initial=np.inf), (out[:, None] + self.between + back).min(initial=np.inf)
        )

    def check_walk(self, path, start):
        points = path.points
        assert tuple(points[0]) == tuple(start)
        assert len(points) == 1 or self.outer.covers(shapely.LineString(points)), points
        assert path.cost == pytest.approx(np.hypot(*np.diff(points, axis=0).T).sum(), rel=1e-12)
        assert path.cost == pytest.approx(self.length(start, points[-1]), rel=1e-6, abs=1e-6), points

    def check(self, path, start, goal):
        if not self.contains(start) or not self.contains(goal):
            assert path.status.name == ("GOAL_BLOCKED" if self.contains(start) else "START_BLOCKED")
        elif path:
            assert path.status.name == "FOUND" and tuple(path.points[-1]) == tuple(goal)
            self.check_walk(path, start)
        else:
            assert (path.status.name, self.length(start, goal)) == ("NO_PATH", math.inf)
