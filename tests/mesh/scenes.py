"""Seeded levels that are edited in every way that keeps paths exact, and what their meshes must then answer."""

import math

import numpy as np
import pytest
import shapely
from scipy.sparse import csgraph

from engine.pathing import NavMesh, Pathfinder, Status

from .levels import SIDE, Level, box
from .oracle import EPSILON, Oracle, as_shape, ground_of


def same(one, other):
    return (one.status, one.cost, one.points.tolist()) == (other.status, other.cost, other.points.tolist())


class LinkedOracle(Oracle):
    """Cheapest paths with links. An end where two grounds touch may serve either, so there are two bounds."""

    def __init__(self, ground, links, is_doubtful, thin_walls):
        self.thin_walls = shapely.MultiLineString(thin_walls)
        super().__init__(ground)
        self.links = {ends: cost for ends, cost in links.items() if all(map(self.contains, ends))}
        self.ends = list(dict.fromkeys(end for ends in self.links for end in ends))
        self._reach = {}
        walks = np.array([[self.walk(a, b) for b in self.ends] for a in self.ends]).reshape(2 * (len(self.ends),))
        is_sure = np.array([len(self._stand_ins(end)) == 1 and not is_doubtful(end) for end in self.ends], bool)
        for (a, b), cost in self.links.items():
            at = self.ends.index(a), self.ends.index(b)
            walks[at] = min(walks[at], cost)
        self.hops = [
            (keep, csgraph.dijkstra(csgraph.csgraph_from_dense(walks[keep][:, keep], np.inf)) if keep.any() else 0)
            for keep in (np.ones_like(is_sure), is_sure)
        ]

    def contains(self, point):
        return super().contains(point) and not self.thin_walls.distance(shapely.Point(point)) < 1e-12

    def _stand_ins(self, point):
        """The points that stand for a point, less those beyond a thin wall, which is far thinner than `EPSILON`."""
        near = super()._stand_ins(point)
        if (
            len(near) and self.thin_walls.distance(shapely.Point(point)) < EPSILON
        ):  # At its tip, both sides are one part.
            ring = shapely.get_coordinates(shapely.Point(point).buffer(50 * EPSILON, quad_segs=2))
            near = np.concatenate([near, ring[shapely.contains_xy(self.inner, *ring.T)]])
        return near[[not self.thin_walls.intersects(shapely.LineString([point, each])) for each in near]]

    def walk(self, start, goal):
        for point in {start, goal} - self._reach.keys():
            stand_ins = self._stand_ins(point)
            self._reach[point] = stand_ins, self._lines(stand_ins, self.vertices).min(axis=0, initial=np.inf)
        (starts, out), (goals, back) = self._reach[start], self._reach[goal]
        round_corners = (out[:, None] + self.between + back).min(initial=np.inf)
        return min(self._lines(starts, goals).min(initial=np.inf), round_corners)

    def bounds(self, start, goal):
        out, back = (np.array([self.walk(point, end) for end in self.ends]) for point in (start, goal))
        by_links = [(out[keep, None] + hops + back[keep]).min(initial=np.inf) for keep, hops in self.hops]
        return [min(cost, self.walk(start, goal)) for cost in by_links]

    def check_cost(self, cost, start, goal):
        least, most = self.bounds(start, goal)
        assert least - 1e-6 <= cost <= most + 1e-6, (start, goal)

    def check_walk(self, path, start):
        assert path[0] == start and np.diff(path.points, axis=0).any(axis=1).all(), path.points
        for a, b, is_link, cost in zip(path[:-1], path[1:], path.links, np.diff(path.costs), strict=True):
            if is_link:
                (price,) = [each for ends, each in self.links.items() if np.allclose(ends, (a, b), 0, 1e-11)]
            else:
                assert self.outer.covers(shapely.LineString([a, b])), path.points
            assert cost == pytest.approx(price if is_link else math.dist(a, b), abs=1e-9), path.points
        self.check_cost(path.cost, start, path[-1])

    def check(self, path, start, goal):
        if path or not (self.contains(start) and self.contains(goal)):
            super().check(path, start, goal)
        else:
            assert path.status == Status.NO_PATH
            self.check_cost(math.inf, start, goal)


class Scene(Level):
    """A level, and some meshes that are all given the same edits."""

    def __init__(self, seed, roles, count=8):
        super().__init__(seed, count)
        self.roles, self.role_of, self.open, self.links = roles, {}, set(), {}
        self.meshes = [self.mesh()]

    def shapes(self, role):
        return {key: shape for key, shape in self.added.items() if self.role_of[key] == role}

    def _shape(self, key):
        points = self.added[key]
        return shapely.LineString(points).buffer(1e-11, cap_style="square") if len(points) == 2 else as_shape(points)

    def ground(self, all_open=False):
        shut = [key for key in self.shapes("door") if key not in self.open and not all_open]
        solids = [*self.obstacles, *map(self._shape, [*self.shapes("obstacle"), *shut])]
        return ground_of([*self.walkable, *self.shapes("ground").values()], solids)

    def oracle(self, factors=None):
        factors, opened = factors or {}, Oracle(self.ground(all_open=True))
        doors = [self._shape(key) for key in self.shapes("door")]
        clear = opened.inner.difference(shapely.union_all(doors)) if doors else opened.inner

        def is_doubtful(end):
            near = shapely.distance(doors, point := shapely.Point(end)) < 1e-9
            return len(opened._stand_ins(end)) > 1 or (near.sum() > 1 and not clear.distance(point) < 1e-7)

        links = {ends: (cost, factors.get(kind, 1)) for ends, (cost, kind, _) in self.links.items()}
        links = {ends: cost * factor for ends, (cost, factor) in links.items() if factor}
        lines = [shape for key, shape in self.added.items() if len(shape) == 2 and key not in self.open]
        return LinkedOracle(self.ground(), links, is_doubtful, lines)

    def point(self):
        if self.links and self.rng.random() < 0.15:
            return list(self.links)[self.rng.integers(len(self.links))][self.rng.integers(2)]
        return super().point()

    def call(self, name, *arguments, **options):
        (result,) = {getattr(mesh, name)(*arguments, **options) for mesh in self.meshes}
        return result

    def edit(self, mesh=None):
        rng, role = self.rng, str(self.rng.choice(self.roles))
        keys = list(self.shapes("door" if role == "switch" else role))
        if role == "link":
            self._edit_link()
        elif role == "switch" and keys:
            self.open ^= {key := int(rng.choice(keys))}
            self.call("set_open", key, key in self.open)
        elif keys and rng.random() < 0.35:
            self.call(f"remove_{role}", key := int(rng.choice(keys)))
            del self.added[key]
        else:
            role = "door" if role == "switch" else role
            points = self._new_shape(role)
            traits = {"cost": rng.choice([0.5, 2, 5]), "kind": rng.integers(3)} if role == "area" else {}
            key = self.call(f"add_{role}", shapely.LineString(points) if len(points) == 2 else points, **traits)
            self.added[key], self.role_of[key] = points, role

    def _new_shape(self, role):
        rng, chance = self.rng, self.rng.random()
        if role == "door" and chance < 0.15 and len(set(ends := self.points(2))) == 2:
            return ends
        if role == "door" and chance < 0.4:
            x, y = rng.integers(SIDE - 2, size=2).tolist()
            return box(x, y, x + 1, y + 3)
        if role == "ground" and chance < 0.1:
            return box(5, 5, 6, 200 * rng.integers(1, 4))
        if role == "ground" and chance < 0.6:
            return (np.array(self.polygon()) * 2 - SIDE / 2).tolist()
        return self.polygon()

    def _edit_link(self):
        rng = self.rng
        if self.links and rng.random() < 0.25:
            self.call("remove_link", *(ends := list(self.links)[rng.integers(len(self.links))]))
            if self.links.pop(ends)[2]:
                del self.links[ends[::-1]]
        elif len(set(ends := tuple(self.points(2)))) == 2:
            cost, kind, two_way = float(rng.choice([0, 1, rng.uniform(0, 9)])), int(rng.integers(3)), rng.random() < 0.4
            self.call("add_link", *ends, cost, two_way=two_way, kind=kind)
            self.links[ends] = cost, kind, two_way
            if two_way or ends[::-1] in self.links:
                self.links[ends[::-1]] = self.links[ends] if two_way else (*self.links[ends[::-1]][:2], False)

    def check(self, mesh, factors=None, count=5):
        """Check every kind of query against the oracle."""
        oracle, finder = self.oracle(factors), Pathfinder(mesh)
        starts, goals = self.points(count), self.points(count)
        assert shapely.area(shapely.polygons(mesh.triangles)).sum() == pytest.approx(oracle.ground.area)
        assert mesh.contains(starts).tolist() == list(map(oracle.contains, starts))
        paths = [finder.find(*ends) for ends in zip(starts, goals, strict=True)]
        for path, start, goal in zip(paths, starts, goals, strict=True):
            oracle.check(path, start, goal)
        assert mesh.connected(starts, goals).tolist() == list(map(bool, paths))
        for single, batched in zip(paths, finder.find_many(starts, goals, threads=2), strict=True):
            assert same(single, batched) and single.links.tolist() == batched.links.tolist()
        if not oracle.inner.is_empty:
            self._check_probes(mesh, oracle, starts, goals)
            self._check_limits(finder, oracle, tuple(mesh.nearest_open(starts)[0].tolist()), goals)

    def _check_probes(self, mesh, oracle, starts, goals):
        moved = mesh.nearest_open(starts)
        gaps = shapely.distance(oracle.inner, shapely.points(starts))
        assert np.hypot(*(moved - starts).T) == pytest.approx(gaps, abs=1e-6)
        for start, goal, stop in zip(moved, goals, mesh.raycast(moved, goals), strict=True):
            if oracle.thin_walls.distance(shapely.MultiPoint([start, goal])) < 1e-9:
                continue  # The oracle cannot tell which side of it a ray takes.
            assert oracle.walk(tuple(start), tuple(stop)) == pytest.approx(math.dist(start, stop), abs=1e-6)
            if (left := math.dist(stop, goal)) > 1e-3:
                assert not mesh.line_of_sight(start, stop + (goal - stop) / left * 1e-3)
        for point in mesh.random_points(3, reachable_from=moved[0], seed=1).tolist():
            assert oracle.bounds(tuple(moved[0]), tuple(point))[0] < math.inf

    def _check_limits(self, finder, oracle, start, goals):
        targets = [*goals, *self.points(12)]
        costs = finder.distances(start, targets)[0]
        assert costs == pytest.approx(finder.find_many(start, targets).costs, abs=1e-9)
        assert finder.find_nearest(start, goals).cost == pytest.approx(costs[: len(goals)].min(), abs=1e-9)
        for goal, cost, most in zip(goals[:2], costs, (math.inf, self.rng.uniform(0, 6)), strict=False):
            assert bool(finder.find(start, goal, max_cost=most)) == (cost < math.inf and cost <= most)
            oracle.check_walk(path := finder.find(start, goal, partial=True, max_cost=most), start)
            reached = [start, *(at for at, each in zip(targets, costs, strict=True) if each < most)]
            assert path.cost <= most + 1e-9
            assert math.dist(path[-1], goal) <= min(math.dist(at, goal) for at in reached) + 1e-9
            oracle.check_walk(cut := path.up_to(budget := path.cost * 0.6), start)
            assert cut.cost <= budget + 1e-9

    def built_anew(self, radius):
        """A mesh of the level as it now is, which has never been patched."""
        copy = NavMesh.__new__(NavMesh)
        record = self.meshes[0].__reduce__()[1][0]
        copy._restore(record | {"tables": None, "radius": radius, "prepared": False})
        return copy


def play(seed, roles, factors=None):
    """Edit a level, which is prepared at some point or never, and check it as it goes."""
    scene = Scene(seed, roles)
    (mesh,) = scene.meshes
    watched = mesh.for_costs(factors) if factors else mesh
    for turn in range(4):
        if turn == seed % 5:
            mesh.prepare()
        for _ in range(5):
            scene.edit()
        scene.check(watched, factors)


def play_with_radius(seed, roles):
    """A mesh that has followed the edits must keep its disc clear, and answer as one that is made after them."""
    scene = Scene(seed, roles, 5)
    wide = scene.meshes[0].for_radius(radius := float(scene.rng.choice([0.11, 0.31, 0.62])))
    if seed % 4 < 2:
        scene.meshes[0].prepare()
    for _ in range(3):
        for _ in range(5):
            scene.edit()
        ground, points = scene.ground(), scene.rng.uniform(0, SIDE, (14, 2))
        gaps = shapely.distance(shapely.polygons(wide.triangles), ground.boundary)
        assert gaps.min(initial=radius) >= radius * (1 - 1e-9)
        assert wide.contains(shapely.get_coordinates(ground.buffer(-radius * 1.009, quad_segs=64))).all()
        ends, fresh = (points.repeat(14, axis=0), np.tile(points, (14, 1))), scene.built_anew(radius)
        paths = Pathfinder(wide).find_many(*ends)
        assert paths.costs == pytest.approx(Pathfinder(fresh).find_many(*ends).costs, abs=1e-7)
        assert wide.connected(*ends).tolist() == (paths.costs < math.inf).tolist()
        for path in filter(None, list(paths)[::5]):
            assert (wide.line_of_sight(path.points[:-1], path.points[1:]) | path.links).all()
