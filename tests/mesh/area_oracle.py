"""The cheapest ways over areas, by Shapely and SciPy. It shares no code with the library."""

import numpy as np
import shapely
from scipy import optimize, sparse
from scipy.sparse.csgraph import dijkstra

EPSILON = 1e-9
_FAN = np.array([-2, -1, -0.6, -0.3, -0.1, 0, 0.1, 0.3, 0.6, 1, 2])  # Round an end's foot, in its distances from there


def shape_of(polygon):
    return polygon if isinstance(polygon, shapely.Geometry) else shapely.Polygon(polygon)


def refracted(widths, costs, rise):
    """The least cost of crossing parallel strips while going so far along them, if none is ridden along."""
    widths, costs = np.asarray(widths, float), np.asarray(costs, float)

    def overshoot(snell):
        return (widths * snell / np.sqrt(costs**2 - snell**2)).sum() - abs(rise)

    snell = optimize.brentq(overshoot, 0, costs.min() * (1 - 1e-15), xtol=1e-15)
    return snell * abs(rise) + (widths * np.sqrt(costs**2 - snell**2)).sum()


class AreaOracle:
    """Some ground, cut into faces of one cost each. `areas` are pairs of a polygon and a cost, the topmost last."""

    def __init__(self, ground, areas, bare=1.0):
        shapes = [shape_of(polygon) for polygon, _ in areas]
        faces = shapely.get_parts(shapely.polygonize([shapely.union_all(shapely.boundary([ground, *shapes]))]))
        middles = shapely.point_on_surface(faces)
        costs = np.where(shapely.contains(ground, middles), bare, np.inf)
        is_ground = shapely.contains(ground, middles)
        for shape, (_, cost) in zip(shapes, areas, strict=True):
            costs[is_ground & shapely.contains(shape, middles)] = cost
        self.faces, self.costs = faces[costs < np.inf], costs[costs < np.inf]
        self._padded = shapely.buffer(self.faces, EPSILON, join_style="mitre")
        shapely.prepare(self._padded)

    def rates_along(self, a, b):
        """The lengths and the costs of the parts of a leg. A border costs its cheaper side, and a wall inf."""
        line, spans = shapely.LineString([a, b]), []
        for face in np.flatnonzero(shapely.intersects(self._padded, line)):
            for part in shapely.get_parts(shapely.intersection(self._padded[face], line)):
                reach = np.linalg.norm(shapely.get_coordinates(part) - a, axis=1)
                spans += [(reach.min(), reach.max(), self.costs[face])] if len(reach) else []
        lows, highs, costs = np.reshape(spans, (-1, 3)).T
        cuts = np.unique([0, line.length, *lows, *highs])
        middles = (cuts[1:] + cuts[:-1])[:, None] / 2
        rates = np.where((lows <= middles) & (middles <= highs), costs, np.inf).min(axis=1, initial=np.inf)
        is_real = np.diff(cuts) > EPSILON / 1000
        return np.diff(cuts)[is_real], rates[is_real]

    def check(self, path):
        """A path costs what it says, and so does each leg, which is over ground of one cost."""
        slack = 100 * EPSILON * self.costs.max()
        for a, b, cost in zip(path.points[:-1], path.points[1:], np.diff(path.costs), strict=True):
            lengths, rates = self.rates_along(a, b)
            assert abs(lengths @ rates - cost) <= slack + 1e-7 * cost, (a, b, cost, lengths, rates)
            assert len(set(rates[lengths > 1e-5])) <= 1, (a, b, lengths, rates)
        assert abs(path.costs[-1] - path.cost) <= slack + 1e-9 * path.cost

    def cheapest(self, starts, goals, spacing):
        """For each pair, the cost of the best path that bends at vertices and at points so far apart on borders."""
        ends = np.concatenate([starts, goals])
        nodes = np.concatenate([ends, self._bends(ends, spacing)])
        weights = np.full((len(nodes), len(nodes)), np.inf)
        for face, padded, cost in zip(self.faces, self._padded, self.costs, strict=True):
            own = np.flatnonzero(shapely.intersects_xy(padded, *nodes.T))
            pairs = own[np.stack(np.triu_indices(len(own), 1), axis=1)]
            if face.convex_hull.area - face.area > EPSILON:
                pairs = pairs[~_are_cut(nodes, own, face)]
                pairs = pairs[shapely.covers(padded, shapely.linestrings(nodes[pairs]))]
            lengths = np.linalg.norm(nodes[pairs[:, 0]] - nodes[pairs[:, 1]], axis=1)
            weights[*pairs.T] = np.minimum(weights[*pairs.T], cost * lengths + 1e-300)
        pairs = np.nonzero(weights < np.inf)
        graph, rows = sparse.csr_array((weights[pairs], pairs), weights.shape), np.arange(len(starts))
        return dijkstra(graph, directed=False, indices=rows)[rows, rows + len(starts)]

    def _bends(self, ends, spacing):
        sides = np.concatenate([_sides_of(face) for face in self.faces])
        is_turned = (sides[:, 0] @ (1, np.pi)) > (sides[:, 1] @ (1, np.pi))
        sides[is_turned] = sides[is_turned, ::-1]
        sides, counts = np.unique(sides, axis=0, return_counts=True)
        points = [sides.reshape(-1, 2)]
        for a, b in sides[counts > 1]:
            length = np.linalg.norm(b - a)
            feet = (ends - a) @ (b - a) / length**2
            gaps = np.linalg.norm(a + feet.clip(0, 1)[:, None] * (b - a) - ends, axis=1)
            near = (feet[:, None] + gaps[:, None] * _FAN / length)[gaps < 3 * spacing].ravel()
            shares = np.append(np.linspace(0, 1, int(length / spacing) + 3), near)
            points.append(a + shares[(shares > 0) & (shares < 1), None] * (b - a))
        return np.unique(np.concatenate(points), axis=0)


def _sides_of(face):
    rings = map(shapely.get_coordinates, shapely.get_rings(face))
    return np.concatenate([np.stack([ring[:-1], ring[1:]], axis=1) for ring in rings])


def _are_cut(nodes, own, face):
    """For each pair of a face's nodes: does a side plainly cross their line? That spares Shapely most pairs."""
    (xs, ys), is_cut = nodes[own].T, np.zeros((len(own), len(own)), bool)
    for (ax, ay), (bx, by) in _sides_of(face):
        sides = (bx - ax) * (ys - ay) - (by - ay) * (xs - ax)
        left, right = np.ix_(sides > 1e-6, sides < -1e-6)
        at_a, at_b = (
            (xs[left] - x) * (ys[right] - y) - (ys[left] - y) * (xs[right] - x) for x, y in ((ax, ay), (bx, by))
        )
        is_cut[left, right] |= at_a * at_b < -1e-6
    return (is_cut | is_cut.T)[np.triu_indices(len(own), 1)]
