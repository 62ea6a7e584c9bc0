"""Seeded levels with areas, in the shapes that editors make."""

import numpy as np
import shapely
from shapely import affinity

from engine.pathing import NavMesh

from .area_oracle import AreaOracle

SIDE = 12
MILD, HARSH = (0.5, 0.8, 1.5, 2, 3, 5), (0.1, 0.3, 4, 30, 1000)


def blob(rng, least=1, most=4):
    """A convex polygon, which may stick out of the level."""
    return shapely.MultiPoint(
        rng.uniform(0, SIDE, 2) + rng.uniform(-1, 1, (6, 2)) * rng.uniform(least, most)
    ).convex_hull


def blobs(rng):
    return [blob(rng) for _ in range(6)]


def roads(rng):
    lines = [shapely.LineString(rng.uniform(-1, SIDE + 1, (3, 2))) for _ in range(2)]
    return [
        blob(rng),
        blob(rng),
        *(line.buffer(rng.uniform(0.05, 0.4), cap_style="flat", join_style="bevel") for line in lines),
    ]


def boxes(rng):
    """Random boxes on a lattice, which share borders, meet at corners and in T-junctions, and lie along walls."""
    corners = rng.integers(-1, SIDE - 1, (9, 2))
    return list(shapely.box(*corners.T, *(corners + rng.integers(1, 6, (9, 2))).T))


def cells(rng):
    """Random Voronoi cells, which cover everything and share slanting borders exactly."""
    seeds = shapely.MultiPoint(rng.uniform(0, SIDE, (12, 2)))
    return list(shapely.voronoi_polygons(seeds, extend_to=shapely.box(0, 0, SIDE, SIDE)).geoms)


def rings(rng):
    outers = [blob(rng, 3, 6) for _ in range(3)]
    return [outer.difference(affinity.scale(outer, 0.6, 0.6, origin="centroid")) for outer in outers]


SHAPES = {each.__name__: each for each in (blobs, roads, boxes, cells, rings)}


class Terrain:
    """A random level with obstacles and areas, from a seed."""

    def __init__(self, seed, shapes="blobs", costs=MILD):
        self.rng = rng = np.random.default_rng([seed, len(costs), *shapes.encode()])
        self.floor = shapely.box(0, 0, SIDE, SIDE)
        if shapes == "boxes":  # No two walls touch, for the oracle would slip between them.
            self.obstacles = [shapely.box(x, y, x + 2, y + 1) for x, y in 1 + 3 * rng.integers(0, 3, (3, 2))]
        else:
            self.obstacles = [blob(rng, 0.5, 2) for _ in range(rng.integers(6))]
        self.ground = self.floor.difference(shapely.union_all(self.obstacles))
        self.areas = [(shape, float(rng.choice(costs))) for shape in SHAPES[shapes](rng)]

    def mesh(self, span=0):
        """The level's mesh. With a span, a far island makes the level big, and so its Steiner points sparse."""
        mesh = NavMesh([self.floor, *[shapely.box(span / 2, span / 2, span, span)] * (span > 0)], self.obstacles)
        mesh.add_area([shape for shape, _ in self.areas], [cost for _, cost in self.areas])
        return mesh

    def oracle(self):
        return AreaOracle(self.ground, self.areas)

    def trips(self, count, ground=None):
        """Starts and goals. Every second trip is short, and every fourth begins close to a border."""
        ground, rng, pairs = self.ground if ground is None else ground, self.rng, []
        while len(pairs) < count:
            start, goal = rng.uniform(0, SIDE, (2, 2))
            if len(pairs) % 4 == 1:
                outline = self.areas[rng.integers(len(self.areas))][0].boundary
                start = np.array(outline.interpolate(rng.random(), normalized=True).coords[0]) + rng.normal(0, 0.05, 2)
            if len(pairs) % 2:
                goal = start + rng.normal(0, 1, 2) * rng.choice([0.1, 0.4, 1.5])
            if shapely.contains_xy(ground, *np.transpose([start, goal])).all():
                pairs.append((start, goal))
        return np.array(pairs).transpose(1, 0, 2)
