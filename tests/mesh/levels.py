"""Seeded levels: on a coarse lattice, where everything ties and touches, and off it."""

import numpy as np
import shapely

from engine.pathing import NavMesh

from .oracle import Oracle, ground_of

SIDE = 12


def box(x0, y0, x1, y1):
    return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]


class Level:
    """A random level of walkable polygons and obstacles, from a seed."""

    def __init__(self, seed, count=14):
        self.rng, self.is_lattice = np.random.default_rng(seed), seed % 2 == 0
        self.walkable = (
            [box(0, 0, SIDE, SIDE)] if seed % 3 else [box(0, 0, 8, SIDE), box(8, 3, 10, 9), box(11, 0, 13, 5)]
        )
        self.obstacles = [self.polygon() for _ in range(self.rng.integers(count + 1))]
        self.added = {}

    def mesh(self, **options):
        return NavMesh(self.walkable, self.obstacles, **options)

    def ground(self):
        return ground_of(self.walkable, [*self.obstacles, *self.added.values()])

    def oracle(self):
        return Oracle(self.ground())

    def polygon(self):
        """A random box, triangle or hollow shape, in either winding, which may reach past the border."""
        rng = self.rng
        while True:
            corner, points = rng.uniform(-1, SIDE, 2), rng.uniform(0, 4, (rng.integers(2, 6), 2))
            points = corner + (box(*points[0], *points[1]) if len(points) == 2 else points)
            points = np.round(points) if self.is_lattice else points
            if shapely.Polygon(points).is_valid and shapely.Polygon(points).area > 0.05:
                return points.tolist()

    def point(self):
        """A random point: anywhere, or just on a vertex or an edge."""
        rng, shapes = self.rng, [*self.walkable, *self.obstacles, *self.added.values()]
        if rng.random() < 0.3:
            shape = np.array(shapes[rng.integers(len(shapes))], float)
            at, share = rng.integers(len(shape)), rng.choice([0, 0.5, 0.3])
            return tuple((shape[at] + share * (shape[at - 1] - shape[at])).tolist())
        point = rng.uniform(0, SIDE, 2)
        return tuple((np.round(2 * point) / 2 if self.is_lattice else point).tolist())

    def points(self, count):
        return [self.point() for _ in range(count)]

    def edit(self, mesh):
        if self.added and self.rng.random() < 0.45:
            mesh.remove_obstacle(key := self.rng.choice(list(self.added)))
            del self.added[key]
        else:
            polygon = self.polygon()
            self.added[mesh.add_obstacle(polygon)] = polygon
